//! Dates in the patterns of Java, as ARFF declares them.

use jiff::civil::Date;

use super::{Calendar, Readings, days_since_1970};

/// The names of time zones that Java commonly writes. Of a name that several share, it reads the American one.
const ZONES: [(&str, &str); 30] = [
    ("Z", "+0000"),
    ("UTC", "+0000"),
    ("GMT", "+0000"),
    ("WET", "+0000"),
    ("WEST", "+0100"),
    ("BST", "+0100"),
    ("CET", "+0100"),
    ("CEST", "+0200"),
    ("EET", "+0200"),
    ("EEST", "+0300"),
    ("MSK", "+0300"),
    ("IST", "+0530"),
    ("SGT", "+0800"),
    ("HKT", "+0800"),
    ("JST", "+0900"),
    ("KST", "+0900"),
    ("AEST", "+1000"),
    ("AEDT", "+1100"),
    ("NZST", "+1200"),
    ("NZDT", "+1300"),
    ("BRT", "-0300"),
    ("EDT", "-0400"),
    ("EST", "-0500"),
    ("CDT", "-0500"),
    ("CST", "-0600"),
    ("MDT", "-0600"),
    ("MST", "-0700"),
    ("PDT", "-0700"),
    ("PST", "-0800"),
    ("HST", "-1000"),
];

/// The text with an offset in place of the name of a time zone.
fn with_plain_offset(text: &str) -> String {
    let text = text.replace("GMT+", "+").replace("GMT-", "-");
    let words = text.as_bytes().chunk_by(|a, b| a.is_ascii_alphabetic() == b.is_ascii_alphabetic());
    let offset =
        |word| ZONES.iter().find(|zone| zone.0.as_bytes() == word).map_or(word, |zone| zone.1.as_bytes());
    String::from_utf8_lossy(&Vec::from_iter(words.map(offset)).concat()).into_owned()
}

/// The form of an ARFF date attribute, given as a pattern of Java's `SimpleDateFormat`.
pub(crate) struct DatePattern {
    /// The pattern as it is written for `strptime`.
    strptime: Option<String>,
}

impl DatePattern {
    /// `None` is ARFF's default, ISO 8601.
    pub(crate) fn new(java: Option<&str>) -> Self {
        let translate = |java: &str| {
            let letters: Vec<char> = java.chars().collect();
            let (mut pattern, mut literal) = (String::new(), false);
            for run in letters.chunk_by(|a, b| a == b) {
                let directive = match (run[0], run.len()) {
                    ('\'', length) => {
                        literal ^= length % 2 == 1;
                        pattern.push_str(&"'".repeat(length / 2));
                        continue;
                    }
                    _ if literal => "",
                    ('y', 2) => "%y",
                    ('y' | 'Y', _) => "%Y",
                    ('M', 1 | 2) => "%m",
                    ('M', 3) => "%b",
                    ('M', _) => "%B",
                    ('d', _) => "%d",
                    ('D', _) => "%j",
                    ('u', _) => "%u",
                    ('H' | 'k', _) => "%H",
                    ('h' | 'K', _) => {
                        if java.contains('a') {
                            "%I"
                        } else {
                            "%H"
                        }
                    }
                    ('m', _) => "%M",
                    ('s', _) => "%S",
                    ('S', _) => "%f",
                    ('a', _) => "%p",
                    ('E', 1..=3) => "%a",
                    ('E', _) => "%A",
                    ('Z' | 'X' | 'z', _) => "%z",
                    _ => "",
                };
                pattern.push_str(&if directive.is_empty() {
                    String::from_iter(run).replace('%', "%%")
                } else {
                    directive.into()
                });
            }
            pattern
        };
        Self { strptime: java.map(translate) }
    }

    /// Reads by the pattern, else in any form that leaves no doubt: the days since 1970 in UTC, and those by which its
    /// local time is ahead.
    pub(crate) fn read(&self, text: &str) -> Option<(f64, f64)> {
        let by_pattern = || {
            let pattern = self.strptime.as_ref()?;
            let text = if pattern.contains("%z") { with_plain_offset(text) } else { text.to_owned() };
            let forms = ["%z", "%:z", "%:::z"].into_iter();
            let fields = forms
                .filter_map(|form| jiff::fmt::strtime::parse(pattern.replace("%z", form), &text).ok())
                .next()?;
            let of_parts = || {
                Date::new(
                    fields.year().unwrap_or(1970),
                    fields.month().unwrap_or(1),
                    fields.day().unwrap_or(1),
                )
            };
            let date = fields.to_date().or_else(|_| of_parts()).ok()?;
            let clock = fields.to_time().ok()?.duration_since(jiff::civil::Time::midnight()).as_secs_f64();
            let offset = fields.offset().map_or(0, |offset| offset.seconds());
            Some((
                days_since_1970(date) + (clock - f64::from(offset)) / 86_400.0,
                f64::from(offset) / 86_400.0,
            ))
        };
        by_pattern().or_else(|| {
            let days = |calendar| {
                Readings::under(text, calendar).filter(|own| own.day_first == own.month_first)?.day_first
            };
            let local = days(Calendar::USUAL)?;
            let in_utc = days(Calendar::OF_FORMAT_1).unwrap_or(local);
            Some((in_utc, local - in_utc))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 4 March 2021.
    const DAY: f64 = 18_690.0;

    #[test]
    fn java_patterns() {
        let cases = [
            (Some("MM/dd/yyyy"), "03/04/2021", DAY),
            (Some("yyyyMMdd'T'HH"), "20210304T12", DAY + 0.5),
            (Some("dd MMM yy hh:mm a"), "04 Mar 21 06:00 PM", DAY + 0.75),
            (None, "2021-03-04T06:00:00", DAY + 0.25),
            (Some("EEE MMM dd HH:mm:ss zzz yyyy"), "Thu Mar 04 07:00:00 CET 2021", DAY + 0.25),
            (Some("MM/dd/yyyy'T'HHX"), "03/04/2021T06Z", DAY + 0.25),
            (Some("MM/dd/yyyy HH XXX"), "03/04/2021 01 -05:00", DAY + 0.25),
            (Some("yyyy.DDD"), "2021.063", DAY),
            (Some("d MMM ''yy"), "4 Mar '21", DAY),
        ];
        for (pattern, text, days) in cases {
            assert_eq!(DatePattern::new(pattern).read(text).map(|own| own.0), Some(days), "{text}");
        }
        assert_eq!(DatePattern::new(None).read("2021-03-04T12:00:00+06:00"), Some((DAY + 0.25, 0.25)));
    }
}

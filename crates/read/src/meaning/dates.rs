//! Dates and times, as days since 1970.

use jiff::civil::Date;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// What a cell means with the day first and with the month first. Most forms mean the same either way.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Readings {
    pub day_first: Option<f64>,
    pub month_first: Option<f64>,
}

impl Readings {
    /// `None` if the cell is no date, no date with a time, and no time of day.
    pub(super) fn of(cell: &str) -> Option<Self> {
        if cell.len() > 48 || !cell.bytes().any(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let (date, time) = match cell.find(':') {
            Some(colon) => {
                let (date, time) = cell
                    .split_at(cell[..colon].trim_end_matches(|letter: char| letter.is_ascii_digit()).len());
                (date.trim_end_matches([' ', 'T', ',']), time_of_day(time)?)
            }
            None => (cell, 0.0),
        };
        let parts: Vec<&str> =
            date.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty()).collect();
        let is_name = |part: &str| part.starts_with(|letter: char| letter.is_ascii_alphabetic());
        let spaced = date.contains(' ') && !date.contains(". ");
        let (day_first, month_first) = match parts[..] {
            [] if date.is_empty() => (Some(0.0), Some(0.0)),
            [day, month, year] if is_name(month) && day.len() <= 2 => {
                (days(year, month, day), days(year, month, day))
            }
            [month, day, year] if is_name(month) => (days(year, month, day), days(year, month, day)),
            _ if spaced || date.contains(',') => return None,
            [year, month, day] if year.len() == 4 => (days(year, month, day), days(year, month, day)),
            [year, month] if year.len() == 4 && month.len() == 2 && date.contains('-') => {
                (days(year, month, "1"), days(year, month, "1"))
            }
            // Where dots are used, the day comes first. Version numbers such as 1.2.10 are no dates.
            [day, month, year] if date.contains('.') => {
                let reading =
                    days(year, month, day).filter(|_| year.len() == 4 || day.len() + month.len() == 4);
                (reading, reading)
            }
            [first, second, year] => (days(year, second, first), days(year, first, second)),
            _ => return None,
        };
        day_first.or(month_first)?;
        Some(Self {
            day_first: day_first.map(|days| days + time),
            month_first: month_first.map(|days| days + time),
        })
    }
}

fn days(year: &str, month: &str, day: &str) -> Option<f64> {
    let year = match (year.len(), year.parse::<i16>().ok()?) {
        (4, year) => year,
        (2, year) => year + if year < 69 { 2000 } else { 1900 },
        _ => return None,
    };
    let named = || {
        let name = month.to_lowercase();
        MONTHS
            .iter()
            .position(|month| name.len() >= 3 && month.starts_with(&name))
            .map(|index| index as i8 + 1)
    };
    let day = day.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']).parse().ok()?;
    Some(days_since_1970(Date::new(year, month.parse().ok().or_else(named)?, day).ok()?))
}

/// Days since 1970 in ISO 8601, to the millisecond, and without a time if it is midnight.
pub fn as_text(days: f64) -> Option<String> {
    let elapsed = jiff::SignedDuration::from_millis((days * 86_400_000.0).round() as i64);
    let moment = jiff::civil::date(1970, 1, 1).at(0, 0, 0, 0).checked_add(elapsed).ok()?;
    Some(if days.fract() == 0.0 { moment.date().to_string() } else { moment.to_string() })
}

fn days_since_1970(date: Date) -> f64 {
    date.duration_since(jiff::civil::date(1970, 1, 1)).as_secs_f64() / 86_400.0
}

/// `8:30`, `08:30:15.5`, `8:30 PM` or `08:30:00+02:00` as a share of the day, in UTC if it has an offset.
fn time_of_day(text: &str) -> Option<f64> {
    let (clock, suffix) = text
        .split_at(text.find(|letter: char| !matches!(letter, '0'..='9' | ':' | '.')).unwrap_or(text.len()));
    let parts: Vec<&str> = clock.split(':').collect();
    let (hours, minutes, seconds) = match parts[..] {
        [hours, minutes] => (hours, minutes, "0"),
        [hours, minutes, seconds] => (hours, minutes, seconds),
        _ => return None,
    };
    let (hours, seconds) = (f64::from(hours.parse::<u8>().ok()?), seconds.parse::<f64>().ok()?);
    let minutes =
        minutes.parse::<u8>().ok().filter(|&count| minutes.len() == 2 && count < 60 && hours <= 24.0)?;
    let hours = match &*suffix.trim().to_uppercase() {
        "" | "Z" | "UTC" | "GMT" => hours,
        "AM" => hours % 12.0,
        "PM" => hours % 12.0 + 12.0,
        offset if offset.starts_with(['+', '-']) => {
            let digits = offset.replace(':', "");
            let hundredths = digits.parse::<i16>().ok().filter(|number| number.unsigned_abs() <= 1400)?;
            let hundredths = if digits.len() <= 3 { 100 * hundredths } else { hundredths };
            hours - f64::from(hundredths / 100) - f64::from(hundredths % 100) / 60.0
        }
        _ => return None,
    };
    Some((hours * 3600.0 + f64::from(minutes) * 60.0 + seconds) / 86_400.0)
}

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

    /// Reads by the pattern, else in any form that leaves no doubt.
    pub(crate) fn read(&self, text: &str) -> Option<f64> {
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
            Some(days_since_1970(date) + (clock - f64::from(offset)) / 86_400.0)
        };
        by_pattern().or_else(|| {
            Readings::of(text).filter(|readings| readings.day_first == readings.month_first)?.day_first
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 4 March 2021.
    const DAY: f64 = 18_690.0;

    #[test]
    fn forms_that_leave_no_doubt() {
        let cases = [
            ("2021-03-04", DAY),
            ("2021/3/4", DAY),
            ("04.03.2021", DAY),
            ("4 Mar 2021", DAY),
            ("04-Mar-21", DAY),
            ("March 4th, 2021", DAY),
            ("2021-03", DAY - 3.0),
            ("2021-03-04T06:00:00Z", DAY + 0.25),
            ("2021-03-04 08:00:00.000+02:00", DAY + 0.25),
            ("Mar 4, 2021 6:00 PM", DAY + 0.75),
            ("12:00", 0.5),
        ];
        for (cell, days) in cases {
            assert_eq!(
                Readings::of(cell),
                Some(Readings { day_first: Some(days), month_first: Some(days) }),
                "{cell}"
            );
        }
        for cell in ["10-19", "1.2.10", "2021-02-30", "1 2 2021", "a-b-c", "3:1", "May", "10.0.0.1"] {
            assert_eq!(Readings::of(cell), None, "{cell}");
        }
    }

    #[test]
    fn slashes_read_either_way() {
        assert_eq!(
            Readings::of("04/03/2021"),
            Some(Readings { day_first: Some(DAY), month_first: Some(DAY + 30.0) })
        );
        assert_eq!(
            Readings::of("3/14/21"),
            Some(Readings { day_first: None, month_first: Some(DAY + 10.0) })
        );
    }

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
            assert_eq!(DatePattern::new(pattern).read(text), Some(days), "{text}");
        }
    }
}

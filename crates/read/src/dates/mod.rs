//! Dates and times, as days since 1970 by the clock on which they were written.

mod digits;
pub(crate) mod durations;
mod java;

pub use digits::Digits;
pub(crate) use java::DatePattern;

use jiff::civil::Date;
use metakin_core::numeric::statistics::argmax;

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
pub(crate) struct Readings {
    pub day_first: Option<f64>,
    pub month_first: Option<f64>,
}

/// What a cell leaves open, beside the order of day and month.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Calendar {
    /// The first of the hundred years that two digits stand for.
    first_year: i16,
    /// Whether an offset is taken off its time, and other zones are unknown.
    is_utc: bool,
}

impl Calendar {
    pub(crate) const USUAL: Self = Self { first_year: 1969, is_utc: false };
    pub(crate) const OF_FORMAT_1: Self = Self { is_utc: true, ..Self::USUAL };

    /// The one whose century has these days since 1970 in its middle.
    pub(crate) fn around(days: f64) -> Self {
        Self { first_year: (1920.5 + days / 365.25).clamp(0.0, 9000.0) as i16, ..Self::USUAL }
    }

    /// The one under which these cells' years lie closest together. If all have two digits, their middle is from 1940
    /// to 2039.
    pub(crate) fn suiting<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let days = |cell: &str, first_year: i16| {
            Readings::under(cell, Self { first_year, ..Self::USUAL })
                .and_then(|own| own.day_first.or(own.month_first))
        };
        let (mut short, mut long) = (Vec::new(), Vec::new());
        for (early, late) in cells.take(2000).filter_map(|cell| days(cell, 1900).zip(days(cell, 2000))) {
            if early == late { &mut long } else { &mut short }.push(early);
        }
        if short.is_empty() || long.len() > short.len() {
            return long.get(long.len() / 2).map_or(Self::USUAL, |&days| Self::around(days));
        }
        const CENTURY: f64 = 36_525.0;
        short.sort_by(f64::total_cmp);
        short.push(short[0] + CENTURY);
        let gaps = Vec::from_iter(short.windows(2).map(|pair| pair[1] - pair[0]));
        let widest = argmax(&gaps);
        let (middle, earliest) = (short[widest] + (gaps[widest] + CENTURY) / 2.0, -0.3 * CENTURY);
        Self::around(earliest + (middle - earliest).rem_euclid(CENTURY))
    }
}

/// A date and time without its weekday and its zone, and with its year before its time; `None` if it has none of those.
fn plainly(cell: &str) -> Option<String> {
    const WEEKDAYS: [&str; 7] =
        ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
    let mut words = Vec::from_iter(cell.split(['(', '[']).next()?.split_whitespace());
    let (first, n_words) = (words.first()?.trim_end_matches([',', '.']).to_lowercase(), words.len());
    if first.len() >= 3 && WEEKDAYS.iter().any(|day| day.starts_with(&first)) {
        words.remove(0);
    }
    let is_zone = |word: &str| {
        let name = word.split(['+', '-']).next().unwrap_or_default();
        let is_short = (3..=5).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_uppercase());
        let is_place = name.starts_with(|letter: char| letter.is_ascii_uppercase()) && name.contains('/');
        is_short || is_place || matches!(name, "" | "ET" | "CT" | "MT" | "PT")
    };
    if let Some(clock) = words.iter().position(|word| word.contains(':')) {
        let mut after = words.split_off(clock + 1);
        after.retain(|word| !is_zone(word));
        let year = after.pop_if(|word| word.len() == 4 && word.parse::<u16>().is_ok());
        words.splice(clock..clock, year);
        words.append(&mut after);
    }
    let plain = words.join(" ");
    (plain != cell && n_words > 1).then_some(plain)
}

impl Readings {
    /// `None` if the cell is no date, no date with a time, and no time of day.
    pub(crate) fn of(cell: &str) -> Option<Self> {
        Self::under(cell, Calendar::USUAL)
    }

    /// The readings of a cell under a calendar.
    pub(crate) fn under(cell: &str, calendar: Calendar) -> Option<Self> {
        let with_zone = || {
            if calendar.is_utc || cell.len() > 96 || !cell.contains(|letter: char| letter.is_ascii_digit()) {
                return None;
            }
            let pieces = cell.ends_with(']').then(|| jiff::fmt::temporal::Pieces::parse(cell).ok()).flatten();
            let local = pieces.and_then(|pieces| Some(pieces.date().to_datetime(pieces.time()?).to_string()));
            Self::of_plain(&local.or_else(|| plainly(cell))?, calendar)
        };
        Self::of_plain(cell, calendar).or_else(with_zone)
    }

    fn of_plain(cell: &str, calendar: Calendar) -> Option<Self> {
        let days = |year, month, day| days(year, month, day, calendar.first_year);
        if cell.len() > 48 || !cell.bytes().any(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let (date, time) = match cell.find(':') {
            Some(colon) => {
                let (date, time) = cell
                    .split_at(cell[..colon].trim_end_matches(|letter: char| letter.is_ascii_digit()).len());
                (date.trim_end_matches([' ', 'T', ',']), time_of_day(time, calendar.is_utc)?)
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

fn days(year: &str, month: &str, day: &str, first_year: i16) -> Option<f64> {
    let year = match (year.len(), year.parse::<i16>().ok()?) {
        (4, year) => year,
        (2, year) => first_year + (year - first_year).rem_euclid(100),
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

pub(crate) fn days_since_1970(date: Date) -> f64 {
    date.duration_since(jiff::civil::date(1970, 1, 1)).as_secs_f64() / 86_400.0
}

/// `8:30`, `08:30:15.5`, `8:30 PM` or `08:30:00+02:00` as a share of the day: by its own clock, or else in UTC.
fn time_of_day(text: &str, in_utc: bool) -> Option<f64> {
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
            if in_utc {
                hours - f64::from(hundredths / 100) - f64::from(hundredths % 100) / 60.0
            } else {
                hours
            }
        }
        _ => return None,
    };
    Some((hours * 3600.0 + f64::from(minutes) * 60.0 + seconds) / 86_400.0)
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
            ("2021-03-04 06:00:00.000+02:00", DAY + 0.25),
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
    fn a_time_keeps_its_local_hour_in_any_zone() {
        for cell in [
            "2021-03-04T06:00:00-08:00",
            "2021-03-04T06:00:00+01:00[Europe/Paris]",
            "2021-03-04 06:00:00 EST",
            "2021-03-04 06:00:00 +0100 CET",
            "2021-03-04 06:00 America/New_York",
            "4 Mar 2021 6:00 AM PDT",
            "Thu, 04 Mar 2021 06:00:00 +0900",
            "Thu Mar 04 06:00:00 CET 2021",
            "Thu Mar 04 2021 06:00:00 GMT+0100 (Central European Standard Time)",
        ] {
            assert_eq!(Readings::of(cell).and_then(|own| own.day_first), Some(DAY + 0.25), "{cell}");
        }
        let in_utc = Readings::under("2021-03-04 08:00:00.000+02:00", Calendar::OF_FORMAT_1);
        assert_eq!(in_utc.and_then(|own| own.day_first), Some(DAY + 0.25));
    }

    #[test]
    fn years_of_two_digits_lie_together() {
        let years = |cells: &[&str]| {
            let calendar = Calendar::suiting(cells.iter().copied());
            let year = |cell: &&str| as_text(Readings::under(cell, calendar)?.day_first?);
            Vec::from_iter(cells.iter().map(|cell| year(cell).unwrap()[..4].to_owned()))
        };
        assert_eq!(years(&["01-Feb-45", "01-Feb-72", "01-Feb-03"]), ["1945", "1972", "2003"]);
        assert_eq!(years(&["01-Feb-19", "01-Feb-31"]), ["2019", "2031"]);
    }
}

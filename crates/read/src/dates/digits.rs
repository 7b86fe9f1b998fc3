//! Dates that are written as whole numbers.

use jiff::civil::Date;
use metakin_core::data::names::words_of;
use serde::{Deserialize, Serialize};

use super::days_since_1970;

/// The years 1900 and 2100, in days since 1970.
const YEARS: (f64, f64) = (-25_567.0, 47_482.0);

/// A count since 1970 shows its unit only from 1980 on, since an earlier one may be a later one of a coarser unit.
const CLEAR_FROM: f64 = 3652.0;

const MILLISECONDS: f64 = 86_400_000.0;

/// How a whole number stands for a date.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Digits {
    /// Year and month, as in 202307.
    Month,
    /// Year, month and day, as in 20230714.
    Day,
    /// Year, month, day, hour, minute and second, as in 20230714083000.
    Second,
    /// A count since 1970 of a unit of which a day has this many.
    Epoch(f64),
}

/// Whether a name is like `order_date`, `ts` or `createdAt`.
fn is_named_as_a_date(name: &str) -> bool {
    const WORDS: [&str; 20] = [
        "dt", "ts", "day", "time", "month", "period", "epoch", "unix", "unixtime", "utc", "created",
        "updated", "modified", "when", "dob", "datum", "fecha", "ymd", "yyyymm", "yyyymmdd",
    ];
    const ENDINGS: [&str; 4] = ["date", "datetime", "timestamp", "birthday"];
    const OF_OTHER_THINGS: [&str; 9] =
        ["per", "elapsed", "duration", "total", "cpu", "candidate", "mandate", "amount", "count"];
    let words = words_of(name);
    let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
    let closes_so = matches!(&words[..], [_, .., last] if last == "at" || last == "on");
    let has_ending = words.iter().any(|word| ENDINGS.iter().any(|ending| word.ends_with(ending)));
    (has(&WORDS) || has_ending || closes_so) && !has(&OF_OTHER_THINGS)
}

impl Digits {
    const ALL: [Self; 7] = [
        Self::Month,
        Self::Day,
        Self::Second,
        Self::Epoch(MILLISECONDS / 1e3),
        Self::Epoch(MILLISECONDS),
        Self::Epoch(MILLISECONDS * 1e3),
        Self::Epoch(MILLISECONDS * 1e6),
    ];

    /// The form of a column's numbers, if its name and its values agree that they are dates. Midnights in milliseconds,
    /// which is how pandas writes dates in JSON, need no such name. Zeros and a few others may stand for missing dates.
    pub(crate) fn of_column(name: &str, values: &[f64]) -> Option<Self> {
        let filled = || values.iter().copied().filter(|value| !value.is_nan() && *value != 0.0);
        if filled()
            .all(|value| value % MILLISECONDS == 0.0 && Self::Epoch(MILLISECONDS).days(value).is_some())
        {
            return filled()
                .any(|value| value.abs() >= CLEAR_FROM * MILLISECONDS)
                .then_some(Self::Epoch(MILLISECONDS));
        }
        let sample =
            is_named_as_a_date(name).then(|| Vec::from_iter(filled().step_by(values.len() / 5000 + 1)))?;
        let suits = |form: &Self| {
            let days = || sample.iter().filter_map(|&value| form.days(value));
            let is_clear = !matches!(form, Self::Epoch(_))
                || 10 * days().filter(|&days| days >= CLEAR_FROM).count() > 9 * sample.len();
            is_clear && 20 * days().count() > 19 * sample.len()
        };
        Self::ALL.into_iter().find(suits)
    }

    /// A number as days since 1970, if only one form makes a likely date of it.
    pub(crate) fn days_in_any_form(value: f64) -> Option<f64> {
        if value != 0.0
            && value % MILLISECONDS == 0.0
            && let Some(days) = Self::Epoch(MILLISECONDS).days(value)
        {
            return Some(days);
        }
        let likely = |form: Self| {
            form.days(value).filter(|&days| !matches!(form, Self::Epoch(_)) || days >= CLEAR_FROM)
        };
        Self::ALL.into_iter().find_map(likely)
    }

    /// A number in this form as days since 1970, if it is a date from 1900 to 2099.
    pub(crate) fn days(self, value: f64) -> Option<f64> {
        let of_day = |digits: i64| {
            let date = Date::new(
                i16::try_from(digits / 10_000).ok()?,
                (digits / 100 % 100) as i8,
                (digits % 100) as i8,
            );
            date.ok().map(days_since_1970)
        };
        let whole = value as i64;
        let days = match self {
            Self::Epoch(units) => value / units,
            _ if value.fract() != 0.0 || !(0.0..1e15).contains(&value) => return None,
            Self::Month => of_day(100 * whole + 1)?,
            Self::Day => of_day(whole)?,
            Self::Second => {
                let [hour, minute, second] = [10_000, 100, 1].map(|unit| (whole / unit % 100) as i8);
                let time = jiff::civil::Time::new(hour, minute, second, 0).ok()?;
                of_day(whole / 1_000_000)?
                    + time.duration_since(jiff::civil::Time::midnight()).as_secs_f64() / 86_400.0
            }
        };
        Some(days).filter(|days| (YEARS.0..YEARS.1).contains(days))
    }
}

impl std::fmt::Display for Digits {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match *self {
            Self::Month => "YYYYMM",
            Self::Day => "YYYYMMDD",
            Self::Second => "YYYYMMDDhhmmss",
            Self::Epoch(..1e5) => "seconds since 1970",
            Self::Epoch(..1e8) => "milliseconds since 1970",
            Self::Epoch(..1e11) => "microseconds since 1970",
            Self::Epoch(_) => "nanoseconds since 1970",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_gives_the_same_moment() {
        // By GNU date, 1614837600 is 2021-03-04 06:00 UTC, and that day is the 18,690th.
        for value in
            [20_210_304_060_000.0, 1_614_837_600.0, 1_614_837_600e3, 1_614_837_600e6, 1_614_837_600e9]
        {
            assert_eq!(Digits::days_in_any_form(value), Some(18_690.25), "{value}");
        }
        assert_eq!(Digits::days_in_any_form(20_210_304.0), Some(18_690.0));
        for value in [0.0, 44_259.0, 2021.0, 20_210_230.0] {
            assert_eq!(Digits::days_in_any_form(value), None, "{value}");
        }
    }

    #[test]
    fn name_and_values_must_agree() {
        let (days, seconds) = ([20_230_714.0, 0.0, 20_221_231.0], [1.6e9 + 1.0, 1.7e9 + 7.0]);
        assert_eq!(Digits::of_column("OrderDate", &days), Some(Digits::Day));
        assert_eq!(Digits::of_column("created_at", &seconds), Some(Digits::Epoch(86_400.0)));
        assert_eq!(Digits::of_column("revenue", &days), None);
        assert_eq!(Digits::of_column("elapsed_time", &seconds), None);
        assert_eq!(Digits::of_column("order_date", &[20_230_714.0, 20_231_477.0]), None);
        assert_eq!(Digits::of_column("time", &[12.0, 340.0]), None);
    }
}

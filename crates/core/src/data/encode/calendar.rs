//! The parts of a date that repeat.

use jiff::Timestamp;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

use crate::numeric::graph::Tensor;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) enum Cycle {
    Month,
    Day,
    Weekday,
    Hour,
}

impl Cycle {
    pub(super) const ALL: [Self; 4] = [Self::Month, Self::Day, Self::Weekday, Self::Hour];

    /// This part, counted from 0, of a date in days since 1970. It is NaN if the calendar has no such date.
    pub(super) fn of(self, days: f64) -> f64 {
        let moment = Timestamp::from_second((days * 86_400.0).round() as i64).ok().filter(|_| !days.is_nan());
        moment.map(|moment| Offset::UTC.to_datetime(moment)).map_or(f64::NAN, |date| match self {
            Self::Month => f64::from(date.month() - 1),
            Self::Day => f64::from(date.day() - 1),
            Self::Weekday => f64::from(date.weekday().to_monday_zero_offset()),
            Self::Hour => f64::from(date.hour()),
        })
    }

    /// This part of a date, in an ONNX graph. Months and days follow Hinnant's `civil_from_days`, in years that start in March.
    pub(super) fn export(self, days: Tensor<'_>) -> Tensor<'_> {
        fn quotient(values: Tensor<'_>, divisor: f64) -> Tensor<'_> {
            ((values + 0.5) / divisor).map("Floor")
        }
        fn remainder(values: Tensor<'_>, divisor: f64) -> Tensor<'_> {
            values - quotient(values, divisor) * divisor
        }
        let seconds = (days * 86_400.0 + 0.5).map("Floor");
        let days = quotient(seconds, 86_400.0);
        let of_era = remainder(days + 719_468.0, 146_097.0);
        let leaps = quotient(of_era, 1460.0) - quotient(of_era, 36_524.0) + quotient(of_era, 146_096.0);
        let year = quotient(of_era - leaps, 365.0);
        let of_year = of_era - (year * 365.0 + quotient(year, 4.0) - quotient(year, 100.0));
        let month = quotient(of_year * 5.0 + 2.0, 153.0);
        match self {
            Self::Month => remainder(month + 2.0, 12.0),
            Self::Day => of_year - quotient(month * 153.0 + 2.0, 5.0),
            Self::Weekday => remainder(days + 3.0, 7.0),
            Self::Hour => quotient(remainder(seconds, 86_400.0), 3600.0),
        }
    }

    pub(super) fn name(self) -> &'static str {
        ["month", "day", "weekday", "hour"][self as usize]
    }

    pub(super) fn length(self) -> f64 {
        [12.0, 31.0, 7.0, 24.0][self as usize]
    }
}

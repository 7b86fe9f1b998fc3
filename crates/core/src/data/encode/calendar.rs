//! The parts of a date that repeat.

use jiff::Timestamp;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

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

    pub(super) fn length(self) -> f64 {
        [12.0, 31.0, 7.0, 24.0][self as usize]
    }
}

//! Lengths of time, as days.

use jiff::{Span, SpanRelativeTo, Unit};

/// The days of `2 days 07:34:15`, `36:10:05`, `1h 30m` or `PT5M`. Months and years have no one length, and are none.
pub(crate) fn days(cell: &str, pairs_are_minutes: bool) -> Option<f64> {
    if cell.len() > 64 || !cell.contains(|letter: char| letter.is_ascii_digit()) {
        return None;
    }
    // pandas and Python give only the days a sign: `-1 days +23:00:00` is an hour before.
    if let Some((whole, clock)) = cell.split_once(" day").filter(|(_, clock)| clock.contains(':')) {
        let clock = clock.trim_start_matches(['s', ',', ' ', '+']);
        return Some(f64::from(whole.parse::<i32>().ok()?) + days(clock, false)?);
    }
    let full = match cell.matches(':').count() {
        1 => format!("{cell}:00"),
        _ => cell.to_owned(),
    };
    let days = full.parse::<Span>().ok()?.total((Unit::Day, SpanRelativeTo::days_are_24_hours())).ok()?;
    Some(if pairs_are_minutes && full != cell { days / 60.0 } else { days })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_forms_of_pandas_python_iso_and_people() {
        let cases = [
            ("2 days 06:00:00", 2.25),
            ("-1 days +18:00:00", -0.25),
            ("1 day, 6:00:00", 1.25),
            ("36:00:00", 1.5),
            ("36:00", 1.5),
            ("1d 12h", 1.5),
            ("90 min", 0.0625),
            ("P1DT6H", 1.25),
        ];
        for (cell, due) in cases {
            assert_eq!(days(cell, false), Some(due), "{cell}");
        }
        assert_eq!(days("90:00", true), Some(0.0625));
        for cell in ["3 months", "12", "day", "12 kg"] {
            assert_eq!(days(cell, false), None, "{cell}");
        }
    }
}

//! What a column's name says of its part in a table.

use crate::data::names::{SOURCES, words_of};

/// A name with one of these words is that of a point in time, whatever the order of the rows.
const MOMENTS: [&str; 5] = ["date", "datetime", "timestamp", "unixtime", "dt"];

/// A name with one of these may as well be that of a duration or of a place in a cycle.
const UNITS: [&str; 16] = [
    "time", "year", "yr", "quarter", "month", "week", "day", "days", "hour", "minute", "period", "epoch",
    "season", "step", "t", "ts",
];

/// These words make a name that of an identifier.
const IDS: [&str; 6] = ["id", "uuid", "guid", "identifier", "userid", "pid"];

/// These may stand beside the name of a source, as in `patient_no`.
const LABELS: [&str; 8] = ["name", "no", "nr", "nbr", "num", "number", "key", "code"];

fn has_any(name: &str, wanted: &[&str]) -> bool {
    words_of(name).iter().any(|word| wanted.contains(&word.as_str()))
}

/// Whether the name is like `order_date`.
pub(super) fn is_moment(name: &str) -> bool {
    has_any(name, &MOMENTS)
}

/// Whether the name is like `week` or `half_hour`.
pub(super) fn has_unit_of_time(name: &str) -> bool {
    has_any(name, &UNITS)
}

/// Whether the name is like `year` or `sale_yr`.
pub(super) fn is_year(name: &str) -> bool {
    has_any(name, &["year", "yr"])
}

/// Whether the name is that of a date which says how old something is, and not when its row arose.
pub(super) fn is_birth(name: &str) -> bool {
    has_any(name, &["birth", "born", "dob", "birthdate", "built", "build", "founded", "renovated", "remod"])
}

/// Whether the name is like `patient`, `store_no` or `walk_id`, and unlike `patient_age` or `age_group`.
pub(super) fn is_source(name: &str) -> bool {
    let words = words_of(name);
    let mut rest = words.iter().map(String::as_str).filter(|word| !LABELS.contains(word));
    has_any(name, &IDS) || (rest.next().is_some_and(|word| SOURCES.contains(&word)) && rest.next().is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_is_named_alone_or_with_a_word_for_its_label() {
        for name in ["patient", "Subject ID", "subject#", "store_no", "walkId", "Group"] {
            assert!(is_source(name), "{name}");
        }
        for name in ["patient_age", "age group", "education-num", "number of rooms", "acid", ""] {
            assert!(!is_source(name), "{name}");
        }
    }
}

//! Columns that are no features: empty, constant, identifiers and free text.

use super::Imputation;
use crate::data::table::{Column, Values};
use crate::data::{names, words};
use crate::numeric::statistics::{counts, extremes, quantile, sorted};

pub(super) const CONSTANT: &str = "constant";
pub(super) const FREE_TEXT: &str = "free text";

/// Why the column can tell no row from another under this policy, if so.
pub(super) fn uninformative(column: &Column, imputation: Imputation) -> Option<&'static str> {
    let has_missing = || column.n_missing() > 0;
    if (0..column.n_rows()).all(|row| column.is_missing(row)) {
        return Some("empty");
    }
    let constant = match &column.values {
        Values::Numeric(values) => {
            let mut present = values.iter().filter(|value| !value.is_nan());
            let first = present.next();
            present.all(|value| Some(value) == first)
        }
        Values::Categorical { levels, .. } => {
            levels.len() == 1 && (imputation != Imputation::Level || !has_missing())
        }
    };
    if constant {
        return Some(CONSTANT);
    }
    (imputation == Imputation::Drop && has_missing()).then_some("has missing values")
}

/// Why the column names rows rather than describes them, if so.
pub(super) fn identifier(column: &Column) -> Option<&'static str> {
    match &column.values {
        Values::Numeric(values) => numeric_identifier(&column.name, values),
        Values::Categorical { codes, levels } => {
            let counts = counts(codes.iter().copied(), levels.len());
            let present: usize = counts.iter().sum();
            let distinct = counts.iter().filter(|&&count| count > 0).count();
            let n_words: usize =
                levels.iter().zip(&counts).map(|(level, count)| words::count(level) * count).sum();
            if distinct >= 10
                && 2 * distinct > present
                && (n_words >= 4 * present || words::are_lists(levels) || words::are_sequences(levels))
            {
                Some(FREE_TEXT)
            } else if distinct == present && (2 * present > codes.len() || present >= 20) {
                Some("identifier: all-distinct text")
            } else {
                (distinct >= 50 && 20 * distinct >= 19 * present)
                    .then_some("identifier: nearly all-distinct text")
            }
        }
    }
}

fn numeric_identifier(name: &str, values: &[f64]) -> Option<&'static str> {
    let present = || values.iter().copied().filter(|value| !value.is_nan());
    if !present().all(|value| value.fract() == 0.0) {
        return None;
    }
    let (least, greatest) = extremes(present());
    let counts_rows = (least == 0.0 || least == 1.0) && greatest - least + 1.0 == values.len() as f64;
    let reason = if counts_rows && present().count() == values.len() {
        "identifier: counts the rows"
    } else if names::is_id_like(name)
// Ids are issued evenly, while most quantities crowd at their low end.
|| (names::may_number_things(name) && quantile(&sorted(present()), 0.5) - least >= (greatest - least) / 5.0)
    {
        "identifier: all-distinct integers under such a name"
    } else {
        return None;
    };
    sorted(present()).windows(2).all(|pair| pair[0] != pair[1]).then_some(reason)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_are_identifiers_if_they_count_or_are_named_so() {
        let verdict = |name, values: &[f64]| numeric_identifier(name, values).is_some();
        assert!(verdict("x", &[2.0, 0.0, 1.0, 3.0]));
        assert!(verdict("id", &[20.0, 7.0, 11.0, 3.0]));
        assert!(!verdict("x", &[20.0, 7.0, 11.0, 3.0]));
        assert!(!verdict("x", &[0.0, 1.0, 1.0, 3.0]));
        assert!(!verdict("id", &[0.5, 1.0, 2.0, 3.0]));
        let (even, crowded) = ([110.0, 340.0, 520.0, 790.0, 900.0], [11.0, 34.0, 52.0, 790.0, 9000.0]);
        assert!(verdict("customer_number", &even) && verdict("customer_number", &crowded));
        assert!(!verdict("Reynolds number", &even));
        assert!(verdict("docket_number", &even) && !verdict("swirl_number", &crowded));
    }
}

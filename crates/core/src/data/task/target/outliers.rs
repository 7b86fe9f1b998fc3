//! Which targets of a regression are outliers, such as typing errors and codes for "unknown".
//!
//! Being far from the rest is not enough. A far target is learned if many other values share its scale, or if a feature
//! singles out the rows of that scale.

use rayon::prelude::*;

use crate::data::table::Column;
use crate::numeric::statistics::{extremes, sorted};

/// A target is far if it lies this many times the span of the middle nine tenths beyond them. That takes so many rows.
const FAR_SPANS: f64 = 50.0;
const MIN_ROWS_TO_TELL: usize = 20;

/// A target shares the scale of a farther one if its distance from the middle is at least this share of that one's.
const SAME_SCALE: f64 = 0.1;

/// A scale is common if it has this many distinct values, and one for each so many rows. A code has only one value.
const MIN_VALUES: usize = 8;
const ROWS_PER_VALUE: usize = 1000;

/// A level or a range of a feature singles out rows if it holds half of them and this many, if they are this share of
/// all its rows, and if the chance of that is below this.
const MIN_SINGLED_OUT: usize = 3;
const MIN_PRECISION: f64 = 0.25;
const MAX_CHANCE: f64 = 1e-3;

/// The least and the greatest of the values that are no outliers.
pub(super) fn span_without_outliers(values: &[f64], features: &[Column]) -> (f64, f64) {
    let mut rising = sorted(values.iter().copied());
    // A value that most rows have, as zero may be, says nothing of how the others spread.
    let middle = rising[rising.len() / 2];
    if 2 * rising.iter().filter(|&&value| value == middle).count() > rising.len() {
        rising.dedup_by(|a, b| *a == middle && *b == middle);
    }
    let tail = rising.len() / 20;
    let (low, high) = (rising[tail], rising[rising.len() - 1 - tail]);
    if rising.len() < MIN_ROWS_TO_TELL || low == high {
        return extremes(rising);
    }
    let end = |edge: f64, sign: f64| {
        let distances = values.iter().map(|value| sign * (value - edge) / (high - low));
        let mut beyond = Vec::from_iter(distances.zip(0..).filter(|&(distance, _)| distance > 0.0));
        beyond.sort_by(|a, b| b.0.total_cmp(&a.0));
        farthest_learned(&beyond, values.len(), features).map_or(edge, |row| values[row])
    };
    (end(low, -1.0), end(high, 1.0))
}

/// The first row that is no outlier, among `(distance in spans, row)` pairs from the farthest to the nearest.
fn farthest_learned(beyond: &[(f64, usize)], n_rows: usize, features: &[Column]) -> Option<usize> {
    let (many, mut last_tried) = (MIN_VALUES.max(n_rows / ROWS_PER_VALUE), f64::INFINITY);
    let mut rest = beyond;
    while let Some(&(distance, row)) = rest.first() {
        let peers = &rest[..rest.partition_point(|peer| peer.0 >= SAME_SCALE * distance)];
        if distance <= FAR_SPANS || peers.chunk_by(|a, b| a.0 == b.0).nth(many - 1).is_some() {
            return Some(row);
        }
        // A try reads every feature, so among many peers it is not repeated for nearly the same ones.
        if peers.len() >= MIN_SINGLED_OUT && (peers.len() <= MIN_VALUES || distance < last_tried / 2.0) {
            last_tried = distance;
            let rows = Vec::from_iter(peers.iter().map(|peer| peer.1));
            let chance = features.par_iter().map(|feature| chance(feature, &rows)).reduce(|| 1.0, f64::min);
            if chance * (features.len().max(1) as f64) < MAX_CHANCE {
                return Some(row);
            }
        }
        rest = &rest[rest.partition_point(|peer| peer.0 >= distance)..];
    }
    None
}

/// A bound on the chance that random rows gather as these do, in a level or a range that holds the first of them. It is
/// 1 if no level or range singles them out.
fn chance(feature: &Column, rows: &[usize]) -> f64 {
    let cell = |row: usize| Some(feature.cell(row)).filter(|cell| !cell.is_nan()).unwrap_or(f64::INFINITY);
    let (first, own) = (cell(rows[0]), sorted(rows.iter().map(|&row| cell(row))));
    let needed = MIN_SINGLED_OUT.max(own.len().div_ceil(2));
    let place = own.partition_point(|&other| other < first);
    let range = |before: usize| {
        let start = place.saturating_sub(before).min(own.len() - needed);
        own[start]..=own[start + needed - 1]
    };
    let ranges = match feature.is_numeric() {
        true => vec![range(0), range(needed / 2), range(needed - 1)],
        false => vec![first..=first],
    };
    let chances = ranges.into_iter().filter_map(|range| {
        let held = own.iter().filter(|&cell| range.contains(cell)).count();
        let all = (0..feature.n_rows()).filter(|&row| range.contains(&cell(row))).count();
        // The first row chose the range. Any `held - 1` of the others fall in it with at most this chance.
        let share = all as f64 / feature.n_rows() as f64;
        let logs = (1..held).map(|drawn| (share * (own.len() - drawn) as f64 / drawn as f64).ln());
        (held >= needed && held as f64 >= MIN_PRECISION * all as f64).then(|| logs.sum::<f64>().exp())
    });
    chances.fold(1.0, f64::min)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A thousand ordinary values, from 0 to 99, and then these.
    fn with(far: &[f64]) -> Vec<f64> {
        (0..1000).map(|row| f64::from(row % 100)).chain(far.iter().copied()).collect()
    }

    /// A feature that has nothing to do with the target.
    fn idle(n_rows: usize) -> Column {
        Column::numeric("idle", (0..n_rows).map(|row| (row * 389 % 1009) as f64).collect())
    }

    fn buyers(n_rows: usize, is_fleet: impl Fn(usize) -> bool) -> Column {
        let buyer = |row| Some(if is_fleet(row) { "fleet" } else { "private" });
        Column::categorical("buyer", (0..n_rows).map(buyer))
    }

    #[test]
    fn only_values_far_beyond_the_rest_are_outliers() {
        assert_eq!(span_without_outliers(&with(&[900.0, 1e9, -1e7]), &[]), (0.0, 900.0));
        assert_eq!(span_without_outliers(&with(&[0.0; 50_000]), &[]), (0.0, 99.0), "among many zeros");
    }

    #[test]
    fn a_code_that_nothing_explains_is_an_outlier_however_often_it_occurs() {
        let values = with(&[999_999.0; 30]);
        let features = [idle(1030), buyers(1030, |row| row >= 500)];
        assert_eq!(span_without_outliers(&values, &features), (0.0, 99.0));
    }

    #[test]
    fn a_scale_that_many_values_share_is_learned() {
        let far = Vec::from_iter((0..10).map(|step| -50_000.0 - 1000.0 * f64::from(step)).chain([-1e9]));
        assert_eq!(span_without_outliers(&with(&far), &[]), (-59_000.0, 99.0));
    }

    #[test]
    fn a_few_far_values_are_learned_if_a_feature_singles_them_out() {
        let values = with(&[50_000.0, 50_000.0, 52_000.0, 48_000.0]);
        let size = Column::numeric("size", (0..1004).map(f64::from).collect());
        for cause in [buyers(1004, |row| row >= 1000), size] {
            assert_eq!(span_without_outliers(&values, &[idle(1004), cause]), (0.0, 52_000.0));
        }
        assert_eq!(span_without_outliers(&values, &[idle(1004)]), (0.0, 99.0));
    }

    #[test]
    fn a_typing_error_among_explained_values_is_an_outlier() {
        let values = with(&[50_000.0, 51_000.0, 52_000.0, 48_000.0, 4.9e7]);
        assert_eq!(span_without_outliers(&values, &[buyers(1005, |row| row >= 1000)]), (0.0, 52_000.0));
    }
}

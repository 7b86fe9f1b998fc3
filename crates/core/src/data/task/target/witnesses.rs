//! What the features say of a target's numbers. Rows with near values of a quantity are near each other, whereas rows
//! with near codes differ as much as any.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::TaskKind;
use crate::data::table::{Column, Values};
use crate::numeric::statistics::{counts, mean, mean_ranks, variance};

/// Each value lends about an equal part of this many rows, within these bounds.
const SAMPLE_ROWS: usize = 8000;
const ROWS_PER_VALUE: (usize, usize) = (4, 40);

/// A column of categories testifies by its commonest levels, if they have so many rows.
const MAX_LEVELS: usize = 8;
const MIN_LEVEL_ROWS: usize = 5;

/// A feature tells the values apart if its variance between them is this many standard errors above chance.
const MIN_SEPARATION: f64 = 5.0;

/// Codes show a trend in one of their features with about this chance.
const TREND_CHANCE: f64 = 1e-3;

/// The roughness is the squared difference between neighbouring values' mean features, as a share of that between any
/// two values': about 0 for a quantity and 1 for codes. Below the first bound it shows one, and above the second the other.
const ROUGHNESS: (f64, f64) = (0.3, 0.45);

/// The kind of task that the features show, if they show one. `rows_of` lists the rows of each value, in rising order
/// of the values, of which there are several.
pub(super) fn testimony(rows_of: &[&[usize]], features: &[Column]) -> Option<TaskKind> {
    let most = (SAMPLE_ROWS / rows_of.len()).clamp(ROWS_PER_VALUE.0, ROWS_PER_VALUE.1);
    let sizes = Vec::from_iter(rows_of.iter().map(|rows| rows.len().min(most)));
    let spread = rows_of.iter().zip(&sizes);
    let sample = Vec::from_iter(
        spread.flat_map(|(rows, &size)| (0..size).map(move |step| rows[step * rows.len() / size])),
    );
    let profiles: Vec<Profile> = (features.par_iter())
        .flat_map_iter(|feature| scores(feature, &sample))
        .filter_map(|scores| Profile::of(&scores, &sizes))
        .collect();
    let clear_trend = (2.0 * (profiles.len() as f64 / TREND_CHANCE).ln()).sqrt();
    if profiles.iter().any(|profile| profile.trend > clear_trend) {
        return Some(TaskKind::Regression);
    }
    let telling = Vec::from_iter(profiles.iter().filter(|profile| profile.separation > MIN_SEPARATION));
    let separation = telling.iter().map(|profile| profile.separation).reduce(f64::max)?;
    let weighted = |part: fn(&Profile) -> f64| telling.iter().map(|own| own.between * part(own)).sum::<f64>();
    let roughness = weighted(|profile| profile.adjacent) / weighted(|profile| profile.between);
    // The roughness of a quantity has a standard error of about 1 / separation.
    if roughness < ROUGHNESS.0 {
        Some(TaskKind::Regression)
    } else {
        (roughness > ROUGHNESS.1.max(3.0 / separation)).then_some(TaskKind::Classification)
    }
}

/// The feature in these rows as numbers without outliers: its ranks, or an indicator for each of its commonest levels.
fn scores(feature: &Column, rows: &[usize]) -> Vec<Vec<f64>> {
    match &feature.values {
        Values::Numeric(values) => {
            let cell = |&row: &usize| if values[row].is_nan() { f64::MIN } else { values[row] + 0.0 };
            vec![mean_ranks(&Vec::from_iter(rows.iter().map(cell)))]
        }
        Values::Categorical { codes, levels } => {
            let counts = counts(rows.iter().map(|&row| codes[row]), levels.len());
            let mut common = Vec::from_iter((0..levels.len()).filter(|&own| counts[own] >= MIN_LEVEL_ROWS));
            common.sort_by_key(|&level| Reverse(counts[level]));
            let indicator =
                |level| rows.iter().map(|&row| f64::from(u8::from(codes[row] as usize == level))).collect();
            common.into_iter().take(MAX_LEVELS).map(indicator).collect()
        }
    }
}

/// How the mean of one standardised feature moves from value to value, by a one-way analysis of variance.
struct Profile {
    /// The variance of the values' means, less what the noise within the values explains.
    between: f64,
    /// Half the mean squared difference between neighbouring values' means, less the same.
    adjacent: f64,
    /// The standard errors by which the variance between the values exceeds chance.
    separation: f64,
    /// The size of the means' linear trend, in the standard errors that it has if the values' order is random.
    trend: f64,
}

impl Profile {
    /// The scores come value by value, `sizes` of each. `None` if they are constant, or no value repeats.
    fn of(scores: &[f64], sizes: &[usize]) -> Option<Self> {
        let (centre, scale) = (mean(scores), variance(scores).sqrt());
        if scale == 0.0 || scores.len() == sizes.len() {
            return None;
        }
        let mut rest = scores;
        let groups = Vec::from_iter(sizes.iter().map(|&size| {
            let own;
            (own, rest) = rest.split_at(size);
            (size as f64, (mean(own) - centre) / scale)
        }));
        let (n_rows, n_values) = (scores.len() as f64, sizes.len() as f64);
        let sum = |term: &dyn Fn(f64, f64, f64) -> f64| {
            groups
                .iter()
                .zip(0..)
                .map(|(&(size, mean), place)| term(size, mean, f64::from(place)))
                .sum::<f64>()
        };
        let squares = sum(&|size, mean, _| size * mean * mean);
        let (among, within) = (squares / (n_values - 1.0), (n_rows - 1.0 - squares) / (n_rows - n_values));
        let usual_size = (n_rows - sum(&|size, _, _| size * size) / n_rows) / (n_values - 1.0);

        let (mut steps, mut weights) = (0.0, 0.0);
        for (&(size, mean), &(next_size, next_mean)) in groups.iter().zip(&groups[1..]) {
            let weight = size * next_size / (size + next_size);
            steps += weight * (next_mean - mean).powi(2) - within;
            weights += weight;
        }

        let middle = sum(&|size, _, place| size * place) / n_rows;
        let slope = sum(&|size, mean, place| size * mean * (place - middle));
        let between = (among - within) / usual_size;
        let noise = |size: f64| size * (within + size * between.max(0.0));
        Some(Self {
            between,
            adjacent: steps / weights / 2.0,
            separation: (among - 1.0) / (2.0 / (n_values - 1.0) * (1.0 - n_values / n_rows)).sqrt(),
            trend: slope.abs() / sum(&|size, _, place| noise(size) * (place - middle).powi(2)).sqrt(),
        })
    }
}

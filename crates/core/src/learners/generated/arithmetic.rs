//! Candidates that need no labels: arithmetic of numbers, and their standing within categories.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::{Candidate, Findings, best};
use crate::base::random::stream;
use crate::data::encode::generated::{Feature, Operation};
use crate::data::table::Column;
use crate::numeric::linalg::dot;
use crate::numeric::statistics::{deviation, mean_ranks, sorted};

/// All pairs are tried of so many leading numbers, and of the second count of those with as many categories.
const PAIRED: usize = 20;
const WITHIN_LEVELS: usize = 6;

/// So many features of two or three columns are drawn, by the columns' importance.
const DRAWN: usize = 500;

/// So many candidates are offered for what they explain alone, and so many drawn ones beside, which may help only together.
const SCREENED: usize = 70;
const UNSCREENED: usize = 90;

/// A feature is judged in so many bins, whose cuts and whose likeness to others are found on the second number of rows.
const BINS: usize = 16;
const GLANCED: usize = 256;

/// A feature whose ranks correlate more than this with those of a column or a candidate adds nothing.
const MAX_CORRELATION: f64 = 0.995;

pub(super) fn candidates(findings: &Findings<'_>) -> Vec<Candidate> {
    let numbers = findings.leading(PAIRED, Column::is_numeric);
    let glanced =
        Vec::from_iter(findings.judged.iter().copied().step_by(findings.judged.len().div_ceil(GLANCED)));
    let (mut all, drawn) = arithmetic(findings, &numbers);
    for category in findings.leading(WITHIN_LEVELS, |column| !column.is_numeric()) {
        let within =
            |&number: &usize| Feature::within_level([number, category], &findings.columns, findings.rows);
        all.extend(numbers.iter().take(WITHIN_LEVELS).map(within));
    }
    let scored = |feature: Feature| {
        (explained(&feature.values(&findings.columns, &findings.judged), &findings.gradients), feature)
    };
    all.extend_from_slice(&drawn);
    let screened = best(all.into_par_iter().map(scored).collect(), usize::MAX);

    let mut known = Vec::from_iter(
        numbers.iter().map(|&own| unit_ranks(glanced.iter().map(|&row| findings.columns[own].cell(row)))),
    );
    let mut is_new = |feature: &Feature| {
        let ranks = unit_ranks(feature.values(&findings.columns, &glanced).into_iter());
        let is_new =
            ranks[0].is_finite() && !known.iter().any(|other| dot(&ranks, other).abs() > MAX_CORRELATION);
        known.extend(is_new.then_some(ranks));
        is_new
    };
    let mut offered = Vec::from_iter(screened.into_iter().filter(&mut is_new).take(SCREENED));
    offered.extend(drawn.into_iter().filter(&mut is_new).take(UNSCREENED));
    offered.into_iter().map(|feature| Candidate { feature, own: None }).collect()
}

/// The features of each pair of these columns, and drawn ones.
fn arithmetic(findings: &Findings<'_>, numbers: &[usize]) -> (Vec<Feature>, Vec<Feature>) {
    if numbers.len() < 2 {
        return Default::default();
    }
    let mut spreads = vec![0.0; findings.columns.len()];
    for &number in numbers {
        let cells = findings.judged.iter().map(|&row| findings.columns[number].cell(row));
        spreads[number] = deviation(&Vec::from_iter(cells.filter(|cell| !cell.is_nan())));
    }
    // Columns of like spread may share a unit. Others are brought to one spread.
    let operations = |first: usize, other: usize| {
        let ratio = spreads[first] / spreads[other];
        let factor = if (0.33..3.0).contains(&ratio) || !ratio.is_normal() { 1.0 } else { ratio };
        [Operation::Add(factor), Operation::Add(-factor), Operation::Multiply, Operation::Divide]
    };
    let mut pairs = Vec::new();
    for (place, &first) in numbers.iter().enumerate() {
        for &other in &numbers[..place] {
            pairs.extend(
                operations(first, other)
                    .map(|operation| Feature::Arithmetic { first, steps: vec![(operation, other)] }),
            );
        }
    }
    let mut random = stream(0, "arithmetic", 0);
    let draw = |index: usize| {
        let chosen = numbers.sample_weighted(&mut random, 2 + index % 2, |&own| findings.importances[own]);
        let chosen = Vec::from_iter(chosen.expect("importances are above 0").copied());
        // After a product or a quotient, the spread is no longer the first column's, so no sum follows.
        let mut from = 0;
        let step = |&other: &usize| {
            let kind = random.random_range(from..4);
            from = kind & 2;
            (operations(chosen[0], other)[kind], other)
        };
        Feature::Arithmetic { first: chosen[0], steps: chosen[1..].iter().map(step).collect() }
    };
    (pairs, (0..DRAWN).map(draw).collect())
}

/// The sum of the gradients' squares that the means within bins of these values explain.
fn explained(values: &[f64], gradients: &[Vec<f32>]) -> f64 {
    let rising = sorted(
        values.iter().copied().step_by(values.len().div_ceil(GLANCED)).filter(|value| !value.is_nan()),
    );
    if rising.is_empty() {
        return 0.0;
    }
    let cuts: [f64; BINS] =
        std::array::from_fn(|cut| if cut == 0 { f64::MIN } else { rising[cut * rising.len() / BINS] });
    // A missing value exceeds no cut, and so has bin 0 to itself.
    let bins =
        Vec::from_iter(values.iter().map(|value| cuts.iter().map(|cut| u8::from(value > cut)).sum::<u8>()));
    let of_output = |gradients: &Vec<f32>| {
        let mut sums = [(0.0, 1.0); BINS + 1];
        for (&bin, gradient) in bins.iter().zip(gradients) {
            sums[usize::from(bin)] = (sums[usize::from(bin)].0 + gradient, sums[usize::from(bin)].1 + 1.0);
        }
        sums.iter().map(|(sum, count)| f64::from(sum * sum / count)).sum::<f64>()
    };
    gradients.iter().map(of_output).sum()
}

/// The values' ranks, centred and of length 1; or NaN if all are equal. Missing values come first.
fn unit_ranks(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut ranks =
        mean_ranks(&Vec::from_iter(values.map(|value| if value.is_nan() { f64::MIN } else { value })));
    let middle = ranks.iter().sum::<f64>() / ranks.len() as f64;
    ranks.iter_mut().for_each(|rank| *rank -= middle);
    let length = dot(&ranks, &ranks).sqrt();
    ranks.iter().map(|rank| rank / length).collect()
}

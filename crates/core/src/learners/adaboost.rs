//! SAMME (Zhu et al., 2009) over Gini stumps, as scikit-learn's `AdaBoostClassifier`.

use super::{Boundary, Fitted, Learner, PLAIN, Quirk, RankedColumn, TableSize, Training};
use crate::base::random::{permutation, stream};
use crate::numeric::statistics::argmax;
use crate::predictors::Shape;
use crate::predictors::trees::{Stump, Stumps};

const ROUNDS: usize = 50;

pub(super) const ADABOOST: Learner = Learner {
    id: "adaboost",
    revision: 1,
    scikit_learn: Some(("ensemble", "AdaBoostClassifier()")),
    quirks: &[Quirk::Narrows],
    boundary: Boundary::Additive,
    classify: Some(|training, _, seed| fit(training, seed)),
    cost: |shape, _, _| cost(shape),
    ..PLAIN
};

fn cost(shape: TableSize) -> f64 {
    // Both are for one row in all rounds.
    const REWEIGHTING: f64 = 2000.0;
    const SWEEPING_A_COLUMN: f64 = 60.0;
    shape.rows * (REWEIGHTING + SWEEPING_A_COLUMN * shape.features)
}

fn fit(training: &Training, seed: u64) -> Fitted {
    let (x, labels) = (&training.x, training.labels());
    let n_classes = training.n_classes() as f64;
    let (mut weights, mut stumps) =
        (Vec::from_iter((0..labels.len()).map(|row| training.weight(row) / labels.len() as f64)), Vec::new());
    let mut random = stream(seed, "adaboost", 0);
    for _ in 0..ROUNDS {
        crate::base::runtime::checkpoint();
        let stump = best_stump(training, &weights, &permutation(x.n_columns(), &mut random));
        let wrong: Vec<bool> =
            x.rows().zip(labels).map(|(row, &label)| stump.class_of(row) != label as usize).collect();
        let error: f64 = weights.iter().zip(&wrong).map(|(weight, &wrong)| weight * f64::from(wrong)).sum();
        if error <= 0.0 {
            stumps.push(stump);
            break;
        }
        let boost = (1.0 - error) / error * (n_classes - 1.0);
        if boost <= 1.0 {
            break;
        }
        stumps.push(Stump { weight: boost.ln(), ..stump });
        let total = 1.0 - error + boost * error;
        weights.iter_mut().zip(wrong).for_each(|(weight, wrong)| {
            *weight = (*weight * if wrong { boost } else { 1.0 } / total).max(f64::EPSILON)
        });
    }
    Ok(Shape::from(Stumps { stumps, n_classes: training.n_classes() }))
}

/// The stump of least weighted Gini impurity; on a tie, that of the column that comes first in `order`.
fn best_stump(training: &Training, weights: &[f64], order: &[usize]) -> Stump {
    let mut totals = vec![0.0; training.n_classes()];
    training.labels().iter().zip(weights).for_each(|(&label, weight)| totals[label as usize] += weight);
    let samples: Vec<(u32, f64)> = training.labels().iter().copied().zip(weights.iter().copied()).collect();
    let (mut best, mut right) = ((0.0, 0, f64::INFINITY), totals.clone());
    for &index in order {
        let column = &training.ranked()[index];
        if let Some((purity, rank)) = sweep(column, &samples, &totals, &mut right, best.0) {
            best = (purity, index, column.midpoint(rank, rank + 1));
        }
    }
    let (_, column, threshold) = best;
    let mut sides = [vec![0.0; totals.len()], vec![0.0; totals.len()]];
    for (value, &(label, weight)) in training.x.column(column).zip(&samples) {
        sides[usize::from(value > threshold)][label as usize] += weight;
    }
    Stump { column, threshold, classes: sides.map(|side| argmax(&side)), weight: 1.0 }
}

/// The purity and last left rank of the column's best cut, if it beats `to_beat`.
///
/// It sweeps down from the top, so it never visits the rows of the lowest value: most rows of an indicator.
fn sweep(
    column: &RankedColumn,
    samples: &[(u32, f64)],
    totals: &[f64],
    right: &mut [f64],
    mut to_beat: f64,
) -> Option<(f64, u32)> {
    right.fill(0.0);
    let (mut left_squares, mut left_weight) =
        (totals.iter().map(|total| total * total).sum::<f64>(), totals.iter().sum::<f64>());
    let (mut right_squares, mut right_weight, mut best) = (0.0, 0.0, None);
    let mut previous = column.levels.len() as u32 - 1;
    for &(row, rank) in column.sorted.iter().rev() {
        let purity = left_squares * right_weight + right_squares * left_weight;
        // What is left of a side's weight may be rounding alone.
        if (rank != previous) & (purity > to_beat * left_weight * right_weight) & (left_weight > 1e-9) {
            to_beat = purity / (left_weight * right_weight);
            best = Some((to_beat, rank));
        }
        if rank == 0 {
            break;
        }
        let (class, weight) = (samples[row as usize].0 as usize, samples[row as usize].1);
        left_squares -= weight * (2.0 * (totals[class] - right[class]) - weight);
        right_squares += weight * (2.0 * right[class] + weight);
        right[class] += weight;
        (left_weight, right_weight, previous) = (left_weight - weight, right_weight + weight, rank);
    }
    best
}

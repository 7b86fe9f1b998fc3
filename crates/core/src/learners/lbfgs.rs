//! Limited-memory BFGS (Nocedal and Wright, algorithm 7.5) for smooth convex functions.

use std::collections::VecDeque;

use crate::numeric::linalg::{add_scaled, dot};

/// The steps that it remembers.
const MEMORY: usize = 10;

/// The most trial points of one line search.
const MAX_TRIALS: usize = 25;

/// A past step, the change in the gradient over it, and 1 / their dot product.
struct Pair {
    step: Vec<f64>,
    change: Vec<f64>,
    inverse: f64,
}

/// The minimum, from zero on, until no partial derivative exceeds `tolerance`.
///
/// `objective(point, gradient)` writes the gradient and returns the value.
pub(super) fn minimise(
    mut objective: impl FnMut(&[f64], &mut [f64]) -> f64,
    dimensions: usize,
    tolerance: f64,
    max_iterations: usize,
) -> Vec<f64> {
    let (mut point, mut gradient) = (vec![0.0; dimensions], vec![0.0; dimensions]);
    let (mut trial, mut trial_gradient) = (point.clone(), gradient.clone());
    let mut value = objective(&point, &mut gradient);
    let mut pairs = VecDeque::<Pair>::new();
    for _ in 0..max_iterations {
        crate::base::runtime::checkpoint();
        if gradient.iter().all(|slope| slope.abs() <= tolerance) {
            break;
        }
        let mut step = descent(&gradient, &pairs);
        let accepted = (0..MAX_TRIALS).find_map(|_| {
            trial.copy_from_slice(&point);
            add_scaled(&mut trial, 1.0, &step);
            let (trial_value, before) = (objective(&trial, &mut trial_gradient), dot(&gradient, &step));
            let after = dot(&trial_gradient, &step);
            // A convex function that still falls has fallen, even if rounding hides it in the values.
            if trial_value <= value + 1e-4 * before || after <= 0.0 {
                return Some(trial_value);
            }
            let shrink = (before / (before - after)).clamp(0.1, 0.6);
            step.iter_mut().for_each(|part| *part *= shrink);
            None
        });
        let Some(lower) = accepted else { break };
        let change: Vec<f64> = trial_gradient.iter().zip(&gradient).map(|(new, old)| new - old).collect();
        let curvature = dot(&step, &change);
        if curvature > 0.0 {
            pairs.truncate(MEMORY - 1);
            pairs.push_front(Pair { step, change, inverse: 1.0 / curvature });
        }
        value = lower;
        std::mem::swap(&mut point, &mut trial);
        std::mem::swap(&mut gradient, &mut trial_gradient);
    }
    point
}

/// The quasi-Newton step, by the two-loop recursion. The newest pair comes first.
fn descent(gradient: &[f64], pairs: &VecDeque<Pair>) -> Vec<f64> {
    let mut direction: Vec<f64> = gradient.iter().map(|slope| -slope).collect();
    let mut shares = Vec::with_capacity(MEMORY);
    for pair in pairs {
        let share = pair.inverse * dot(&pair.step, &direction);
        add_scaled(&mut direction, -share, &pair.change);
        shares.push(share);
    }
    let scale = pairs.front().map_or_else(
        || dot(gradient, gradient).sqrt(),
        |newest| newest.inverse * dot(&newest.change, &newest.change),
    );
    direction.iter_mut().for_each(|part| *part /= scale);
    for (pair, share) in pairs.iter().zip(shares).rev() {
        let correction = share - pair.inverse * dot(&pair.change, &direction);
        add_scaled(&mut direction, correction, &pair.step);
    }
    direction
}

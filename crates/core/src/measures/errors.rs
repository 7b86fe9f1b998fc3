//! The measures of regression.

use super::{Loss, Scored, TrueNumbers};

use crate::numeric::statistics::weighted_mean;

/// The weighted mean of a term for each row.
fn mean_of(truth: &TrueNumbers, terms: impl Iterator<Item = f64> + Clone) -> Scored {
    let (pairs, total) = (terms.zip(truth.weights.iter().copied()), truth.weights.iter().sum::<f64>());
    let score = weighted_mean(pairs.clone());
    Scored { score, influences: pairs.map(|(term, weight)| weight * (term - score) / total).collect() }
}

fn errors<'a>(truth: &'a TrueNumbers, predicted: &'a [f64]) -> impl Iterator<Item = f64> + Clone {
    predicted.iter().zip(&truth.values).map(|(predicted, number)| predicted - number)
}

pub(super) fn mean_absolute(truth: &TrueNumbers, predicted: &[f64]) -> Scored {
    mean_of(truth, errors(truth, predicted).map(f64::abs))
}

pub(super) fn root_mean_square(truth: &TrueNumbers, predicted: &[f64]) -> Scored {
    root(mean_of(truth, errors(truth, predicted).map(|error| error * error)))
}

/// The mean of a loss, or for squared logarithms its root. It is undefined if the loss cannot take a row's number.
pub(super) fn of_loss(loss: Loss, truth: &TrueNumbers, predicted: &[f64]) -> Scored {
    let term = |(&number, &own): (&f64, &f64)| {
        loss.objection(number).map_or_else(|| loss.of_number(number, own), |_| f64::NAN)
    };
    let mean = mean_of(truth, truth.values.iter().zip(predicted).map(term));
    if loss == Loss::SquaredLog { root(mean) } else { mean }
}

fn root(Scored { score, influences }: Scored) -> Scored {
    let slope = if score > 0.0 { 0.5 / score.sqrt() } else { 0.0 };
    Scored { score: score.sqrt(), influences: influences.iter().map(|influence| slope * influence).collect() }
}

/// It is undefined if all rows have the same number.
pub(super) fn explained(truth: &TrueNumbers, predicted: &[f64]) -> Scored {
    let centre = truth.mean();
    let left = mean_of(truth, errors(truth, predicted).map(|error| error * error));
    let all = mean_of(truth, truth.values.iter().map(|number| (number - centre).powi(2)));
    let share = if all.score > 0.0 { left.score / all.score } else { f64::NAN };
    let influences =
        left.influences.iter().zip(&all.influences).map(|(own, of_all)| (share * of_all - own) / all.score);
    Scored { score: 1.0 - share, influences: influences.collect() }
}

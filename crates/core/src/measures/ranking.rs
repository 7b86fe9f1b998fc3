//! The measures of probabilities.

use super::{Scored, TrueClasses};
use crate::numeric::Matrix;

/// As in scikit-learn, a probability is held within this of 0 and of 1.
const LEAST_PROBABILITY: f64 = f64::EPSILON;

pub(super) fn log_loss(truth: &TrueClasses, probabilities: &Matrix) -> Scored {
    let loss = |(row, &label): (&[f64], &u32)| {
        -row[label as usize].clamp(LEAST_PROBABILITY, 1.0 - LEAST_PROBABILITY).ln()
    };
    let (losses, total) = (
        Vec::from_iter(probabilities.rows().zip(&truth.labels).map(loss)),
        truth.weights.iter().sum::<f64>(),
    );
    let score = crate::numeric::linalg::dot(&losses, &truth.weights) / total;
    let influences = losses.iter().zip(&truth.weights).map(|(loss, weight)| weight * (loss - score) / total);
    Scored { score, influences: influences.collect() }
}

/// Rows that have one probability of a class: the weight of those in the class, and of the others.
#[derive(Clone, Copy, Default)]
struct Tie {
    inside: f64,
    outside: f64,
}

/// A class's score from its ties, the most probable first, and the weight of all. With it comes, for each tie, the
/// score's derivative by either weight.
type OfClass = fn(&[Tie], Tie) -> (f64, Vec<Tie>);

/// The influences are those of DeLong, DeLong and Clarke-Pearson (1988).
pub(super) fn roc_auc(truth: &TrueClasses, probabilities: &Matrix) -> Scored {
    against_the_rest(truth, probabilities, |ties, all| {
        let (mut above, mut score) = (Tie::default(), 0.0);
        // For each tie, the share of the other side that its rows are ranked rightly against.
        let mut shares = Vec::with_capacity(ties.len());
        for tie in ties {
            let inside = 1.0 - (above.outside + tie.outside / 2.0) / all.outside;
            shares.push(Tie { inside, outside: (above.inside + tie.inside / 2.0) / all.inside });
            score += tie.inside * inside;
            above = Tie { inside: above.inside + tie.inside, outside: above.outside + tie.outside };
        }
        score /= all.inside;
        let slope = |share: &Tie| Tie {
            inside: (share.inside - score) / all.inside,
            outside: (share.outside - score) / all.outside,
        };
        (score, shares.iter().map(slope).collect())
    })
}

pub(super) fn average_precision(truth: &TrueClasses, probabilities: &Matrix) -> Scored {
    against_the_rest(truth, probabilities, |ties, all| {
        let so_far = |(inside, both): &mut (f64, f64), tie: &Tie| {
            (*inside, *both) = (*inside + tie.inside, *both + tie.inside + tie.outside);
            Some((*inside / *both, *both))
        };
        let precisions: Vec<(f64, f64)> = ties.iter().scan((0.0, 0.0), so_far).collect();
        let score = ties.iter().zip(&precisions).map(|(tie, at)| tie.inside * at.0).sum::<f64>() / all.inside;
        // A row changes the precision at its own probability, and at every lower one.
        let (mut below, mut slopes) = (Tie::default(), vec![Tie::default(); ties.len()]);
        for ((tie, &(precision, both)), slope) in ties.iter().zip(&precisions).zip(&mut slopes).rev() {
            below.inside += tie.inside * (1.0 - precision) / both;
            below.outside -= tie.inside * precision / both;
            *slope = Tie {
                inside: (precision - score + below.inside) / all.inside,
                outside: below.outside / all.inside,
            };
        }
        (score, slopes)
    })
}

/// The mean of the classes' scores. It is undefined unless each has rows, and not all of them.
fn against_the_rest(truth: &TrueClasses, probabilities: &Matrix, of_class: OfClass) -> Scored {
    let (sums, mut influences) = (truth.class_weights(), vec![0.0; truth.labels.len()]);
    let (classes, mut total) = (truth.scored_classes(|class| sums[class] > 0.0), 0.0);
    if sums.iter().filter(|&&sum| sum > 0.0).count() < 2 || classes.iter().any(|&class| sums[class] == 0.0) {
        return Scored { score: f64::NAN, influences };
    }
    for &class in &classes {
        crate::base::runtime::checkpoint();
        // The bits of numbers that are not negative sort as the numbers do.
        let mut order: Vec<(u64, usize)> =
            probabilities.column(class).map(|p| !(p + 0.0).to_bits()).zip(0..).collect();
        order.sort_unstable();
        let tied = || order.chunk_by(|a, b| a.0 == b.0);
        let is_inside = |row: usize| truth.labels[row] as usize == class;
        let add = |tie: Tie, &(_, row): &(u64, usize)| match is_inside(row) {
            true => Tie { inside: tie.inside + truth.weights[row], ..tie },
            false => Tie { outside: tie.outside + truth.weights[row], ..tie },
        };
        let ties = Vec::from_iter(tied().map(|rows| rows.iter().fold(Tie::default(), add)));
        let (score, slopes) = of_class(&ties, order.iter().fold(Tie::default(), add));
        total += score;
        for (rows, slope) in tied().zip(slopes) {
            for &(_, row) in rows {
                let slope = if is_inside(row) { slope.inside } else { slope.outside };
                influences[row] += truth.weights[row] * slope / classes.len() as f64;
            }
        }
    }
    Scored { score: (total / classes.len() as f64).clamp(0.0, 1.0), influences }
}

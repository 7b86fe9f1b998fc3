//! From probabilities to the class that suits a measure.

use serde::{Deserialize, Serialize};

use crate::data::Cutoff;
use crate::measures::Truth;
use crate::measures::most_probable;
use crate::measures::{Confusion, Measure, TrueClasses};
use crate::numeric::Matrix;
use crate::numeric::graph::Tensor;
use crate::numeric::statistics::{argmax, extremes};

/// The exponents among which [`Decision::Balanced`] is tuned.
const EXPONENTS: [f64; 6] = [0.0, 0.25, 0.5, 0.75, 1.0, 1.5];

/// A threshold counts e times less for each this many standard errors by which it trails the best one.
const TOLERANCE: f64 = 0.5;

/// The scale, in log odds, of the belief about a threshold before any row is seen.
const BELIEF_SCALE: f64 = 0.7;

/// How a row's class follows from its probabilities.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "rule", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Decision {
    /// The most probable class; the first on a tie.
    #[default]
    MostProbable,
    /// One class if its probability is above a threshold, and else the most probable of the others.
    Threshold {
        /// Its position among the classes.
        class: u32,
        /// The threshold.
        threshold: f64,
    },
    /// The class whose probability is greatest once it is divided by a power of the class's share of the rows.
    Balanced {
        /// Each class's share.
        shares: Vec<f64>,
        /// The power.
        exponent: f64,
    },
}

impl Decision {
    /// The decision that these out-of-fold probabilities give under the user's cutoff, or else under the measure.
    pub(crate) fn under(
        cutoff: Option<Cutoff>,
        measure: Measure,
        truth: &TrueClasses,
        probabilities: &Matrix,
    ) -> Self {
        let Some((cutoff, class)) = cutoff.zip(truth.positive) else {
            return Self::tune(measure, truth, probabilities);
        };
        Self::Threshold { class, threshold: wanted_threshold(cutoff, truth, probabilities, class) }
    }

    /// The decision that scores best on these out-of-fold probabilities.
    pub(crate) fn tune(measure: Measure, truth: &TrueClasses, probabilities: &Matrix) -> Self {
        let sums = truth.class_weights();
        if !measure.has_threshold() || sums.iter().filter(|&&sum| sum > 0.0).count() < 2 {
            return Self::MostProbable;
        }
        if let Some(class) = truth.positive.filter(|_| sums.len() == 2 || measure.has_positive()) {
            let found = (sums[class as usize] > 0.0).then(|| threshold(measure, truth, probabilities, class));
            return found.map_or(Self::MostProbable, |threshold| Self::Threshold { class, threshold });
        }
        // A class that these rows lack is taken to be as rare as the rarest that they have.
        let (least, total) =
            (extremes(sums.iter().copied().filter(|&sum| sum > 0.0)).0, sums.iter().sum::<f64>());
        let shares = Vec::from_iter(sums.iter().map(|sum| sum.max(least) / total));
        let decision = |exponent: f64| match exponent {
            0.0 => Self::MostProbable,
            exponent => Self::Balanced { shares: shares.clone(), exponent },
        };
        let score = |exponent| {
            measure.of_confusion(&Confusion::of(truth, &decision(exponent).decide(probabilities)), truth)
        };
        decision(EXPONENTS[argmax(&EXPONENTS.map(score))])
    }

    /// Each row's class.
    pub fn decide(&self, probabilities: &Matrix) -> Vec<u32> {
        match self {
            Self::MostProbable => most_probable(probabilities),
            &Self::Threshold { class, threshold } => {
                let decide = |row: &[f64]| {
                    if row[class as usize] > threshold { class } else { best_other(row, class) }
                };
                probabilities.rows().map(decide).collect()
            }
            Self::Balanced { shares, exponent } => {
                let factors = Vec::from_iter(shares.iter().map(|share| share.powf(-exponent)));
                let mut weighed = factors.clone();
                let decide = |row: &[f64]| {
                    weighed
                        .iter_mut()
                        .zip(row)
                        .zip(&factors)
                        .for_each(|((own, p), factor)| *own = p * factor);
                    argmax(&weighed) as u32
                };
                probabilities.rows().map(decide).collect()
            }
        }
    }

    /// Each row's class in an ONNX graph, as a column of whole numbers.
    pub fn export<'g>(&self, probabilities: Tensor<'g>, n_classes: usize) -> Tensor<'g> {
        let graph = probabilities.graph;
        match self {
            Self::MostProbable => probabilities,
            &Self::Threshold { class, threshold } => {
                // The class is put beyond every probability, or below.
                let push =
                    probabilities.columns([class as usize]).with("Greater", threshold).choose(2.0, -2.0);
                probabilities + push * graph.vector((0..n_classes as u32).map(|own| f64::from(own == class)))
            }
            Self::Balanced { shares, exponent } => {
                probabilities * graph.vector(shares.iter().map(|share| share.powf(-exponent)))
            }
        }
        .argmax()
    }

    /// Its threshold, if it has one.
    pub fn threshold(&self) -> Option<f64> {
        if let Self::Threshold { threshold, .. } = self { Some(*threshold) } else { None }
    }

    /// The power of the classes' shares, if it divides by one.
    pub fn exponent(&self) -> Option<f64> {
        if let Self::Balanced { exponent, .. } = self { Some(*exponent) } else { None }
    }

    /// The same decision for the classes in another order, in which class `i` is the one that was at `order[i]`.
    pub fn reordered(&self, order: &[usize]) -> Self {
        match self {
            Self::MostProbable => Self::MostProbable,
            &Self::Threshold { class, threshold } => {
                let place = order.iter().position(|&old| old == class as usize);
                place.map_or(Self::MostProbable, |class| Self::Threshold { class: class as u32, threshold })
            }
            Self::Balanced { shares, exponent } => {
                let least = extremes(shares.iter().copied()).0;
                let shares = order.iter().map(|&old| *shares.get(old).unwrap_or(&least)).collect();
                Self::Balanced { shares, exponent: *exponent }
            }
        }
    }

    /// Whether it can decide among this many classes.
    pub fn is_sound(&self, n_classes: usize) -> bool {
        match self {
            Self::MostProbable => true,
            &Self::Threshold { class, threshold } => {
                (class as usize) < n_classes && n_classes > 1 && (0.0..=1.0).contains(&threshold)
            }
            Self::Balanced { shares, exponent } => {
                shares.len() == n_classes
                    && shares.iter().all(|share| (f64::MIN_POSITIVE..=1.0).contains(share))
                    && (0.0..=EXPONENTS[EXPONENTS.len() - 1]).contains(exponent)
            }
        }
    }
}

fn best_other(row: &[f64], class: u32) -> u32 {
    let others = (0..row.len() as u32).filter(|&other| other != class);
    others
        .reduce(|best, other| if row[other as usize] > row[best as usize] { other } else { best })
        .unwrap_or(class)
}

/// The threshold of a cutoff, halfway between two rows. If none has the wanted precision, it is that of the most precise.
fn wanted_threshold(cutoff: Cutoff, truth: &TrueClasses, probabilities: &Matrix, class: u32) -> f64 {
    /// So many more rows count as false alarms, so that a few lucky ones do not make the most precise threshold.
    const DOUBT: f64 = 2.0;
    let mut falling = Vec::from_iter(probabilities.column(class as usize).zip(truth.rows()));
    falling.sort_by(|a, b| b.0.total_cmp(&a.0));
    // Each threshold, with the weight of the class's rows above it and that of all rows above it.
    let (mut points, mut passed, mut n_passed) = (Vec::new(), [0.0; 2], 0);
    for tied in falling.chunk_by(|a, b| a.0 == b.0) {
        for &(_, (label, weight)) in tied {
            passed = [passed[0] + weight * f64::from(label == class), passed[1] + weight];
        }
        n_passed += tied.len();
        points.push((tied[0].0.midpoint(falling.get(n_passed).map_or(0.0, |next| next.0)), passed));
    }
    let found = match cutoff {
        Cutoff::Threshold(threshold) => return threshold,
        Cutoff::Recall(recall) => points.iter().find(|(_, own)| own[0] >= recall * passed[0]),
        Cutoff::Precision(precision) => {
            points.iter().rfind(|(_, own)| own[0] >= precision * own[1]).or_else(|| {
                points.get(argmax(&Vec::from_iter(points.iter().map(|(_, own)| own[0] / (own[1] + DOUBT)))))
            })
        }
    };
    found.map_or(0.5, |point| point.0.clamp(0.0, 1.0))
}

/// The median of a belief about the best threshold. It starts around what theory gives for true probabilities, and
/// moves to the thresholds that score about best. The very best owes much to chance.
fn threshold(measure: Measure, truth: &TrueClasses, probabilities: &Matrix, class: u32) -> f64 {
    let others = Vec::from_iter(probabilities.rows().map(|row| best_other(row, class)));
    let mut falling: Vec<(f64, usize)> = probabilities.column(class as usize).zip(0..).collect();
    falling.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let mut confusion = Confusion::of(truth, &others);
    let oriented = |confusion: &Confusion| measure.oriented(measure.of_confusion(confusion, truth));
    // The oriented score of the thresholds below each of these tops, down to the next.
    let (mut tops, mut oriented_scores) = (vec![1.0], vec![oriented(&confusion)]);
    for tied in falling.chunk_by(|a, b| a.0 == b.0) {
        for &(_, row) in tied {
            confusion.add(truth.labels[row], others[row], -truth.weights[row]);
            confusion.add(truth.labels[row], class, truth.weights[row]);
        }
        tops.push(tied[0].0.min(1.0));
        oriented_scores.push(oriented(&confusion));
    }
    tops.push(0.0);
    let is_open = |span: usize| tops[span] > tops[span + 1];
    let best =
        extremes((0..oriented_scores.len()).filter(|&span| is_open(span)).map(|span| oriented_scores[span]))
            .1;
    let tolerance = (TOLERANCE
        * (best * (1.0 - best) / measure.effective_rows(&Truth::Classes(truth.clone()))).sqrt())
    .max(1e-12);
    let share = confusion.actual[class as usize] / confusion.actual.iter().sum::<f64>();
    let belief =
        Belief::around(if measure == Measure::BalancedAccuracy { share } else { share.midpoint(0.5) });
    let levels = Vec::from_iter(tops.iter().map(|&top| belief.below(top)));
    let mass = |span: usize| {
        ((oriented_scores[span] - best) / tolerance).min(0.0).exp() * (levels[span] - levels[span + 1])
    };
    let mut left = (0..oriented_scores.len()).map(mass).sum::<f64>() / 2.0;
    for span in (0..oriented_scores.len()).filter(|&span| mass(span) > 0.0) {
        if left <= mass(span) {
            let level = levels[span] - (levels[span] - levels[span + 1]) * left / mass(span);
            return belief.quantile(level).clamp(tops[span + 1], tops[span].next_down());
        }
        left -= mass(span);
    }
    belief.quantile(0.5)
}

/// A logistic distribution of a threshold's log odds.
struct Belief {
    centre: f64,
}

impl Belief {
    fn around(threshold: f64) -> Self {
        Self { centre: (threshold / (1.0 - threshold)).ln() }
    }

    fn below(&self, threshold: f64) -> f64 {
        1.0 / (1.0 + ((self.centre - (threshold / (1.0 - threshold)).ln()) / BELIEF_SCALE).exp())
    }

    fn quantile(&self, level: f64) -> f64 {
        1.0 / (1.0 + (-self.centre - BELIEF_SCALE * (level / (1.0 - level)).ln()).exp())
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::random::stream;

    /// Rows whose probabilities are true ones, with a rare second class.
    fn calibrated(n_classes: usize) -> (TrueClasses, Matrix) {
        let mut random = stream(0, "test", 0);
        let chances = Vec::from_iter((0..20_000).map(|_| random.random::<f64>().powi(7)));
        let rest = |row: usize| (1.0 - chances[row]) / (n_classes - 1) as f64;
        let probabilities =
            Matrix::from_fn(
                20_000,
                n_classes,
                |row, class| if class == 1 { chances[row] } else { rest(row) },
            );
        let label = |&chance: &f64| {
            if random.random::<f64>() < chance { 1 } else { 2 * random.random_range(0..n_classes as u32 - 1) }
        };
        let (labels, positive) = (chances.iter().map(label).collect(), (n_classes == 2).then_some(1));
        (TrueClasses { labels, weights: vec![1.0; 20_000], n_classes, positive }, probabilities)
    }

    /// For true probabilities, the best threshold is the class's share for balanced accuracy, and half the best F1.
    #[test]
    fn thresholds_are_near_those_of_theory() {
        let (truth, probabilities) = calibrated(2);
        for measure in [Measure::BalancedAccuracy, Measure::F1] {
            let decision = Decision::tune(measure, &truth, &probabilities);
            let score =
                measure.of_confusion(&Confusion::of(&truth, &decision.decide(&probabilities)), &truth);
            let due = if measure == Measure::F1 { score / 2.0 } else { 1.0 / 8.0 };
            assert!(
                matches!(decision, Decision::Threshold { class: 1, threshold } if (threshold - due).abs() < 0.04)
            );
        }
        assert_eq!(Decision::tune(Measure::Accuracy, &truth, &probabilities), Decision::MostProbable);
    }

    #[test]
    fn a_rare_class_among_many_is_favoured_in_any_order_of_classes() {
        let (truth, probabilities) = calibrated(3);
        let decision = Decision::tune(Measure::BalancedAccuracy, &truth, &probabilities);
        assert!(matches!(decision, Decision::Balanced { exponent: 0.75.., .. }) && decision.is_sound(3));
        assert_eq!(decision.decide(&Matrix::new(1, 3, vec![0.45, 0.25, 0.3])), [1]);
        assert_eq!(decision.reordered(&[2, 0, 1]).decide(&Matrix::new(1, 3, vec![0.3, 0.45, 0.25])), [2]);
    }

    #[test]
    fn classes_that_lie_apart_are_cut_in_the_gap() {
        let truth =
            TrueClasses { labels: vec![0, 0, 0, 1], weights: vec![1.0; 4], n_classes: 2, positive: Some(1) };
        let probabilities = Matrix::new(4, 2, vec![1.0, 0.0, 0.875, 0.125, 1.0, 0.0, 0.625, 0.375]);
        assert!(
            (0.125..0.375)
                .contains(&Decision::tune(Measure::Mcc, &truth, &probabilities).threshold().unwrap())
        );
    }
}

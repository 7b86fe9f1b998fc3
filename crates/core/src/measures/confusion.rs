//! The measures of predicted classes.

use super::{Scored, TrueClasses};
use crate::numeric::linalg::dot;

/// For each class: the weight of its rows, of the rows predicted to be it, and of those that are both.
#[derive(Debug, Clone)]
pub(crate) struct Confusion {
    pub actual: Vec<f64>,
    pub predicted: Vec<f64>,
    pub hits: Vec<f64>,
}

impl Confusion {
    fn zeros(n_classes: usize) -> Self {
        Self { actual: vec![0.0; n_classes], predicted: vec![0.0; n_classes], hits: vec![0.0; n_classes] }
    }

    /// A prediction beyond the classes is wrong, and counts for none of them.
    pub(crate) fn of(truth: &TrueClasses, predicted: &[u32]) -> Self {
        let mut confusion = Self { actual: truth.class_weights(), ..Self::zeros(truth.n_classes) };
        truth.rows().zip(predicted).for_each(|((label, weight), &class)| confusion.add(label, class, weight));
        confusion
    }

    /// Counts a prediction, or with a negative weight takes it back.
    pub(crate) fn add(&mut self, label: u32, class: u32, weight: f64) {
        if let Some(predicted) = self.predicted.get_mut(class as usize) {
            *predicted += weight;
            self.hits[class as usize] += if class == label { weight } else { 0.0 };
        }
    }
}

/// A score, and its derivative by each sum of a [`Confusion`].
pub(super) struct Sloped {
    pub score: f64,
    slopes: Confusion,
}

impl Sloped {
    fn flat(score: f64, n_classes: usize) -> Self {
        Self { score, slopes: Confusion::zeros(n_classes) }
    }

    pub(super) fn for_rows(self, truth: &TrueClasses, predicted: &[u32]) -> Scored {
        let Confusion { actual, predicted: of_predicted, hits } = &self.slopes;
        let influence = |((label, weight), &class): ((u32, f64), &u32)| {
            let hit = if class == label { hits[label as usize] } else { 0.0 };
            weight * (actual[label as usize] + of_predicted.get(class as usize).unwrap_or(&0.0) + hit)
        };
        Scored { score: self.score, influences: truth.rows().zip(predicted).map(influence).collect() }
    }
}

pub(super) fn accuracy(Confusion { actual, hits, .. }: &Confusion, _: &TrueClasses) -> Sloped {
    let total: f64 = actual.iter().sum();
    let mut sloped = Sloped::flat(hits.iter().sum::<f64>() / total, actual.len());
    sloped.slopes.hits.fill(1.0 / total);
    sloped.slopes.actual.fill(-sloped.score / total);
    sloped
}

pub(super) fn mean_recall(Confusion { actual, hits, .. }: &Confusion, _: &TrueClasses) -> Sloped {
    let present = || (0..actual.len()).filter(|&class| actual[class] > 0.0);
    let (mut sloped, n_present) = (Sloped::flat(0.0, actual.len()), present().count() as f64);
    for class in present() {
        let recall = hits[class] / actual[class];
        sloped.score += recall;
        sloped.slopes.hits[class] = 1.0 / (n_present * actual[class]);
        sloped.slopes.actual[class] = -recall / (n_present * actual[class]);
    }
    Sloped { score: sloped.score / n_present, ..sloped }
}

/// A class that neither occurs nor is predicted is left out of the mean, and as the class of interest scores 0.
pub(super) fn f1(Confusion { actual, predicted, hits }: &Confusion, truth: &TrueClasses) -> Sloped {
    let size = |class: usize| actual[class] + predicted[class];
    let (classes, mut sloped) =
        (truth.scored_classes(|class| size(class) > 0.0), Sloped::flat(0.0, actual.len()));
    for &class in classes.iter().filter(|&&class| size(class) > 0.0) {
        let (own, part) = (2.0 * hits[class] / size(class), 1.0 / (classes.len() as f64 * size(class)));
        sloped.score += own;
        sloped.slopes.hits[class] = 2.0 * part;
        (sloped.slopes.actual[class], sloped.slopes.predicted[class]) = (-own * part, -own * part);
    }
    Sloped { score: sloped.score / classes.len() as f64, ..sloped }
}

/// Gorodkin's (2004) form for any number of classes. It is 0 if either side has one class.
pub(super) fn correlation(Confusion { actual, predicted, hits }: &Confusion, _: &TrueClasses) -> Sloped {
    let (total, right): (f64, f64) = (actual.iter().sum(), hits.iter().sum());
    let [of_actual, of_predicted] = [actual, predicted].map(|sums| total * total - dot(sums, sums));
    // What is left of a spread may be rounding alone.
    if of_actual.min(of_predicted) <= 1e-12 * total * total {
        return Sloped::flat(if total > 0.0 { 0.0 } else { f64::NAN }, actual.len());
    }
    let scale = (of_actual * of_predicted).sqrt();
    let mut sloped = Sloped::flat((right * total - dot(actual, predicted)) / scale, actual.len());
    sloped.slopes.hits.fill(total / scale);
    for class in 0..actual.len() {
        let spreads = (total - actual[class]) / of_actual + total / of_predicted;
        sloped.slopes.actual[class] = (right - predicted[class]) / scale - sloped.score * spreads;
        sloped.slopes.predicted[class] =
            sloped.score * predicted[class] / of_predicted - actual[class] / scale;
    }
    sloped
}

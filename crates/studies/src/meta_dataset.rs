//! The meta-datasets of Chen et al., and allNN under their cross-validation.

use std::time::Instant;

use anyhow::Result;
use metakin_core::base::Runtime;
use metakin_core::data::Task;
use metakin_core::data::strata::Split;
use metakin_core::learners::Portfolio;
use metakin_core::meta::benchmark::Benchmarking;
use metakin_core::meta::experience::Part;
use metakin_core::meta::experience::ProfileSettings;
use metakin_core::meta::selectors::evaluation::{Verdict, accuracies};
use metakin_core::meta::selectors::{Space, vote_on_labels};
use metakin_core::numeric::statistics::{argmax, counts};
use metakin_core::validation::SUPERIOR;
use metakin_core::validation::TTest;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(crate) const LABELS: usize = SUPERIOR.len();
pub(crate) const FOLDS: usize = 10;

/// A task with a meta-label.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Instance {
    pub label: u8,
    /// The β-frequencies, and the conventional meta-features; and the seconds that each took on one thread.
    features: [Vec<Option<f64>>; 2],
    seconds: [f64; 2],
}

/// The meta-label by 10×10 cross-validation and the paper's t-test; `None` for a contradiction.
pub(crate) fn meta_label(task: &Task, seed: u64) -> Result<Option<u8>> {
    let mut request = Benchmarking::default();
    (request.portfolio, request.t_test, request.seed) = (Portfolio::Paper, TTest::Paper, seed);
    Ok(request.run(task)?.meta_label)
}

impl Instance {
    pub(crate) fn new(task: &Task, label: u8, seed: u64) -> Result<Self> {
        let timed = |part: Part| -> Result<_> {
            let start = Instant::now();
            let values = part.compute(task, ProfileSettings::default(), seed)?;
            Ok((
                values.into_iter().map(|value| Some(value).filter(|value| value.is_finite())).collect(),
                start.elapsed().as_secs_f64(),
            ))
        };
        // On a thread of its own, which can take on no other work while the clock runs.
        let both = || Runtime::new(1).run(|| [timed(Part::Beta), timed(Part::Conventional)]);
        let [beta, conventional] =
            std::thread::scope(|scope| scope.spawn(both).join()).expect("describing does not panic")?;
        let (beta, conventional) = (beta?, conventional?);
        Ok(Self { label, features: [beta.0, conventional.0], seconds: [beta.1, conventional.1] })
    }
}

pub(crate) fn label_counts<'a>(instances: impl IntoIterator<Item = &'a Instance>) -> Vec<usize> {
    counts(instances.into_iter().map(|instance| instance.label.into()), LABELS)
}

/// Rows of each label's count beside the published one.
pub(crate) fn frequency_rows(instances: &[Instance], published: [usize; LABELS]) -> Vec<Value> {
    let rows = label_counts(instances).into_iter().zip(published).enumerate();
    rows.map(|(label, (ours, published))| json!({"label": label, "datasets": ours, "published": published}))
        .collect()
}

/// A row of the time that each set of meta-features took, beside the published times.
pub(crate) fn cost_row(instances: &[Instance], published_seconds: [f64; 2]) -> Value {
    let [beta, conventional] =
        [0, 1].map(|set| instances.iter().map(|instance| instance.seconds[set]).sum::<f64>());
    json!({
        "beta_seconds": beta, "conventional_seconds": conventional, "ratio": conventional / beta,
        "published_seconds": published_seconds, "published_ratio": published_seconds[1] / published_seconds[0],
    })
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MetaLearner {
    Beta,
    Conventional,
    /// Always the training side's most frequent label.
    Majority,
}

pub(crate) const MODELS: [(MetaLearner, &str); 3] = [
    (MetaLearner::Beta, "beta"),
    (MetaLearner::Conventional, "conventional"),
    (MetaLearner::Majority, "majority label"),
];

/// One repeat's results.
pub(crate) struct Repeat {
    pub weighted: f64,
    pub unweighted: f64,
    /// The accuracy within each label; NaN if it has no instances.
    pub by_label: Vec<f64>,
}

impl MetaLearner {
    /// Predicts each instance from the other folds.
    pub(crate) fn cross_validate(self, instances: &[&Instance], folds: &[u32]) -> Repeat {
        let vector = |index: &usize| -> Vec<f64> {
            instances[*index].features[usize::from(self == Self::Conventional)]
                .iter()
                .map(|value| value.unwrap_or(f64::NAN))
                .collect()
        };
        let of_fold = |fold: usize| {
            let Split { train, test } = Split::holding_out(fold, folds);
            let majority = argmax(&label_counts(train.iter().map(|&index| instances[index]))) as u8;
            let vectors: Vec<Vec<f64>> = train.iter().map(vector).collect();
            let space = if self == Self::Conventional {
                Space::scaled(&vectors)
            } else {
                Space::as_they_are(&vectors)
            };
            let predict = |index: &usize| match self {
                Self::Majority => Some(majority),
                _ => vote_on_labels(
                    train.iter().map(|&other| instances[other].label).zip(space.euclidean(&vector(index))),
                ),
            };
            let verdict = |index: &usize| Verdict {
                truth: instances[*index].label.into(),
                right: predict(index) == Some(instances[*index].label),
                weight: 1.0,
            };
            test.iter().map(verdict).collect::<Vec<_>>()
        };
        let verdicts: Vec<Verdict> = (0..FOLDS).into_par_iter().flat_map(of_fold).collect();
        let of_label = |label: usize| {
            accuracies(&verdicts.iter().copied().filter(|verdict| verdict.truth == label).collect::<Vec<_>>())
                .0
        };
        let (unweighted, weighted) = accuracies(&verdicts);
        Repeat { weighted, unweighted, by_label: (0..LABELS).map(of_label).collect() }
    }

    /// The paper's stratified 10×10 cross-validation.
    pub(crate) fn as_published(self, instances: &[&Instance], repeats: usize, seed: u64) -> Vec<Repeat> {
        let labels: Vec<u32> = instances.iter().map(|instance| instance.label.into()).collect();
        let folds =
            |repeat| metakin_core::data::strata::stratified_folds(&labels, LABELS, FOLDS, seed, repeat);
        (0..repeats).map(|repeat| self.cross_validate(instances, &folds(repeat))).collect()
    }
}

pub(crate) fn weighted(repeats: &[Repeat]) -> Vec<f64> {
    repeats.iter().map(|repeat| repeat.weighted).collect()
}

/// The mean of one figure over the repeats that have it.
pub(crate) fn average<'a>(
    repeats: impl IntoIterator<Item = &'a Repeat>,
    figure: impl Fn(&Repeat) -> f64,
) -> f64 {
    metakin_core::numeric::statistics::mean(
        &repeats.into_iter().map(figure).filter(|value| !value.is_nan()).collect::<Vec<_>>(),
    )
}

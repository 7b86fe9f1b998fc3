//! Landmarkers as Chen et al. define them: any learner, paired with any metric of its model.
//!
//! Metrics are taken on out-of-fold predictions. That includes (a, β), the paper's future work: β with a
//! learner's predictions in place of the labels.

use std::rc::Rc;

use super::beta::{Betas, binned};
use super::{
    Computed, Cost, Group, MetaFeature, NOT_NEGATIVE, Range, Reason, SIGNED_UNIT, Section, UNIT, View, many,
    one, ratio,
};
use crate::base::random;
use crate::data::Encoding;
use crate::learners::{Learner, Portfolio};
use crate::measures::Measure;
use crate::measures::most_probable;
use crate::meta::beta::beta;
use crate::numeric::Matrix;
use crate::numeric::statistics::counts;
use crate::validation::{Candidate, CrossValidation, Fold, Resampling};

const FOLDS: usize = 5;

/// The learners that are cheap enough to be in the group. Any other is computed when named.
const IN_GROUP: [&str; 4] = ["decision_tree", "lda", "naive_bayes", "knn"];

/// A probability below this counts as this, so that one sure mistake does not make the loss infinite.
const MIN_PROBABILITY: f64 = 1e-15;

type Metric = fn(&View<'_>, &HeldOut) -> Computed;

const METRICS: [(&str, Range, bool, &str, Metric); 8] = [
    ("accuracy", UNIT, false, "The accuracy of", |view, fitted| {
        one(Measure::Accuracy.score(view.task.labels(), &fitted.predicted))
    }),
    ("balanced_accuracy", UNIT, false, "The balanced accuracy of", |view, fitted| {
        one(Measure::BalancedAccuracy.score(view.task.labels(), &fitted.predicted))
    }),
    ("kappa", SIGNED_UNIT, false, "Cohen's κ of", |view, fitted| {
        let predicted = counts(fitted.predicted.iter().copied(), view.task.n_classes());
        let by_chance =
            view.task.class_counts().iter().zip(predicted).map(|(&a, b)| (a * b) as f64).sum::<f64>()
                / view.n_rows().powi(2);
        ratio(
            Measure::Accuracy.score(view.task.labels(), &fitted.predicted) - by_chance,
            1.0 - by_chance,
            "there is one class",
        )
    }),
    ("log_loss", NOT_NEGATIVE, false, "The cross-entropy, in nats, of", |view, fitted| {
        let losses = fitted
            .probabilities
            .rows()
            .zip(view.task.labels())
            .map(|(row, &label)| -row[label as usize].max(MIN_PROBABILITY).ln());
        one(losses.sum::<f64>() / view.n_rows())
    }),
    (
        "size",
        NOT_NEGATIVE,
        false,
        "The mean number of leaves, stored rows or parameters in the models of",
        |_, fitted| one(fitted.size),
    ),
    ("beta", UNIT, true, "(a, β) of each row, where a is", |view, fitted| {
        many(betas(view, fitted).0.clone())
    }),
    ("beta.bin", UNIT, false, "The share of rows in each bin of (a, β), where a is", |view, fitted| {
        binned(&betas(view, fitted).0, view)
    }),
    (
        "beta_difference",
        SIGNED_UNIT,
        true,
        "(a, β) less the true β of each row, where a is",
        |view, fitted| {
            many(
                betas(view, fitted)
                    .0
                    .iter()
                    .zip(&view.get::<Betas>().0)
                    .map(|(predicted, truth)| predicted - truth),
            )
        },
    ),
];

pub(super) fn register(entries: &mut Vec<MetaFeature>) {
    let mut section =
        Section::new(entries, Group::LearnerMetric, "Chen et al. (2020), sections 3.1 and 7", Cost::Model);
    for learner in Portfolio::FIXED.iter().flat_map(|portfolio| portfolio.learners()) {
        for (name, range, summarised, meaning, metric) in METRICS {
            section.cost = if name.starts_with("beta") { Cost::Quadratic } else { Cost::Model };
            let entry = section.add(
                &format!("landmark.{}.{name}", learner.id),
                range,
                &format!("{meaning} {}", learner.id),
                move |view| {
                    metric(
                        view,
                        view.get_keyed(learner.id, || HeldOut::new(view, learner))
                            .as_ref()
                            .as_ref()
                            .map_err(|reason| *reason)?,
                    )
                },
            );
            (entry.summarised, entry.in_group) = (summarised, IN_GROUP.contains(&learner.id));
        }
    }
}

/// What a learner says of each row when the row's fold is held out.
struct HeldOut {
    learner: &'static str,
    probabilities: Matrix,
    predicted: Vec<u32>,
    size: f64,
}

/// A learner with one seed for every fold. It gives its probabilities and the size of its model.
struct Seeded(&'static Learner, u64);

impl Candidate for Seeded {
    type Output = Option<(Matrix, usize)>;

    fn encoding(&self) -> Encoding {
        self.0.encoding
    }

    fn run_fold(&self, fold: &Fold) -> Self::Output {
        let model = self.0.fit(&fold.training, self.1).ok()?;
        Some((model.outputs(&fold.test), model.size()))
    }
}

impl HeldOut {
    fn new(view: &View<'_>, learner: &'static Learner) -> Result<Self, Reason> {
        let (task, seed) = (view.task, random::derive(view.seed, "learner metric", 0));
        let resampling = Resampling { folds: FOLDS.min(task.n_rows()), repeats: 1, seed };
        let folds =
            CrossValidation::of_any_size(task, resampling).run_all("landmarking", &[&Seeded(learner, seed)]);
        if folds.iter().map(|fold| fold.test_rows.len()).sum::<usize>() < task.n_rows() {
            return Err("with an order, the earlier rows are never tested");
        }
        let n_folds = folds.len() as f64;
        let (mut probabilities, mut size) = (Matrix::zeros(task.n_rows(), task.n_classes()), 0.0);
        for mut fold in folds {
            let (of_rows, model_size) = fold.outputs.remove(0).ok_or("the learner could not be fitted")?;
            for (&row, values) in fold.test_rows.iter().zip(of_rows.rows()) {
                probabilities.row_mut(row).copy_from_slice(values);
            }
            size += model_size as f64 / n_folds;
        }
        Ok(Self { learner: learner.id, predicted: most_probable(&probabilities), probabilities, size })
    }
}

fn betas(view: &View<'_>, fitted: &HeldOut) -> Rc<Betas> {
    view.get_keyed(fitted.learner, || Betas(beta(view.x(), &fitted.predicted)))
}

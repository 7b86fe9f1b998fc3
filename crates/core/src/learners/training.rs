//! The rows that learners learn from.

use std::sync::OnceLock;

use super::{Failure, Fitted, RankedColumn};
use crate::data::bins::Binned;
use crate::data::dependence::Dependence;
use crate::data::encode::ScoredTexts;
use crate::data::{Encoder, Encoding, Loss, Targets, Task, TaskKind};
use crate::numeric::Matrix;
use crate::numeric::linalg::{add_scaled, class_means};
use crate::numeric::statistics::{centre_and_scale, counts, mean, weighted_quantile};
use crate::predictors::{Classes, Curve, Output, Predictor, Transform};

/// A training set: encoded rows with their targets, and what several learners derive from them, computed once.
pub struct Training {
    /// Under the native encoding it has no columns, since the bins hold them in an eighth of the memory.
    pub(crate) x: Matrix,
    /// Labels are positions among the classes that have rows, so a learner never meets one without.
    pub(crate) targets: Targets,
    /// For each of those classes, its rows and its position among the task's. A regression has none.
    pub(crate) class_counts: Vec<usize>,
    pub(crate) seen_classes: Vec<usize>,
    pub(crate) n_task_classes: usize,
    /// Each row's stratum, by which a learner can hold rows out.
    pub(super) strata: Vec<u32>,
    /// Above 0, with a mean of 1; `None` if all are equal.
    pub(crate) weights: Option<Vec<f32>>,
    pub(super) dependence: Dependence,
    /// The loss that learners should train on, unless that is their usual one.
    pub(super) loss: Option<Loss>,
    /// For each column: 1 or −1 if the score must rise or fall with it, and else 0. It is empty if all are 0.
    pub(super) directions: Vec<i8>,
    /// See [`reads_as`](Self::reads_as). It is empty if each column stands for itself.
    pub(super) readings: Vec<Option<usize>>,
    ranked: OnceLock<Vec<RankedColumn>>,
    binned: OnceLock<Vec<Binned>>,
}

impl Training {
    /// Rows of finite numbers, with labels below `n_classes`.
    ///
    /// # Panics
    /// If there is no row, or not one such label for each.
    pub fn new(x: Matrix, labels: &[u32], n_classes: usize) -> Self {
        Self::of(x, Targets::Labels(labels.to_vec()), n_classes)
    }

    /// Rows with these targets, in a task of so many classes.
    pub(crate) fn of(x: Matrix, mut targets: Targets, n_task_classes: usize) -> Self {
        assert!(x.n_rows() == targets.len() && x.n_rows() > 0, "there are rows, and each has a target");
        let (mut class_counts, mut seen_classes, mut strata) = (Vec::new(), Vec::new(), vec![0; x.n_rows()]);
        if let Targets::Labels(labels) = &mut targets {
            let all_counts = counts(labels.iter().copied(), n_task_classes).into_iter().enumerate();
            (seen_classes, class_counts) = all_counts.filter(|&(_, count)| count > 0).unzip();
            for label in labels.iter_mut() {
                *label = seen_classes.binary_search(&(*label as usize)).expect("labels are below n_classes")
                    as u32;
            }
            strata.clone_from(labels);
        }
        Self {
            x,
            targets,
            class_counts,
            seen_classes,
            n_task_classes,
            strata,
            weights: None,
            dependence: Dependence::default(),
            loss: None,
            directions: Vec::new(),
            readings: Vec::new(),
            ranked: OnceLock::new(),
            binned: OnceLock::new(),
        }
    }

    pub(crate) fn kind(&self) -> TaskKind {
        match self.targets {
            Targets::Labels(_) => TaskKind::Classification,
            Targets::Numbers(_) => TaskKind::Regression,
        }
    }

    /// Each row's class, for a learner's `classify`.
    pub(crate) fn labels(&self) -> &[u32] {
        let Targets::Labels(labels) = &self.targets else {
            unreachable!("only a classification is classified")
        };
        labels
    }

    /// Each row's number, for a learner's `regress`.
    pub(super) fn numbers(&self) -> &[f64] {
        let Targets::Numbers(numbers) = &self.targets else { unreachable!("only a regression is regressed") };
        numbers
    }

    /// These rows of a task without generated features, and the encoder that was fitted on them alone.
    pub(super) fn of_given_columns(
        task: &Task,
        rows: &[usize],
        encoding: Encoding,
        texts: &ScoredTexts,
    ) -> (Encoder, Self) {
        let (encoder, x, binned) = match encoding {
            Encoding::Plain(scaling) => {
                let encoder = task.encoder(rows.iter().copied(), scaling);
                let x = encoder.encode(task.features(), rows);
                (encoder, x, OnceLock::new())
            }
            Encoding::Native | Encoding::Generated => {
                let (encoder, binned) = Encoder::fit_rich(&task.source(rows), encoding, texts, Binned::new);
                (encoder, Matrix::zeros(rows.len(), 0), binned.into())
            }
            Encoding::Rich | Encoding::Robust => {
                let (encoder, columns) =
                    Encoder::fit_rich(&task.source(rows), encoding, texts, |values, _| values.to_vec());
                (
                    encoder,
                    Matrix::from_fn(rows.len(), columns.len(), |row, column| columns[column][row]),
                    OnceLock::new(),
                )
            }
        };
        let training = Self { binned, ..Self::of(x, task.targets(rows), task.n_classes()) };
        let weights = task.learning_weights(rows).map(|own| {
            let mean = mean(&own);
            own.iter().map(|weight| (weight / mean) as f32).collect()
        });
        let strata = task.strata().subset(rows).of_rows().to_vec();
        (
            encoder,
            Self {
                weights,
                strata,
                loss: task.aim.loss,
                dependence: task.dependence.select(rows),
                ..training
            },
        )
    }

    /// These of its rows in other binned columns, which have those rows alone.
    pub(super) fn part_in_bins(&self, places: &[usize], binned: Vec<Binned>) -> Self {
        let weights = self.weights.as_ref().map(|all| places.iter().map(|&place| all[place]).collect());
        let unweighted =
            Self::of(Matrix::zeros(places.len(), 0), self.targets.select(places), self.n_classes());
        Self { weights, loss: self.loss, binned: binned.into(), ..unweighted }
    }

    /// Adds further columns to a set that is in bins.
    pub(super) fn add_binned(&mut self, columns: impl Iterator<Item = Binned>) {
        self.binned.get_mut().expect("the native encoding gives bins").extend(columns);
    }

    /// Makes a column of a set that is in bins constant, so that no learner uses it.
    pub(super) fn blank(&mut self, column: usize) {
        let constant = Binned::new(&vec![0.0; self.n_rows()], false);
        self.binned.get_mut().into_iter().for_each(|all| all[column] = constant.clone());
    }

    /// If a person can read this column: a number that it shares with the others that tell the same feature's level.
    pub(super) fn reads_as(&self, column: usize) -> Option<usize> {
        self.readings.get(column).copied().unwrap_or(Some(column))
    }

    pub(super) fn direction(&self, column: usize) -> i8 {
        self.directions.get(column).copied().unwrap_or(0)
    }

    /// The same rows in other columns.
    pub(super) fn with_columns(&self, x: Matrix) -> Self {
        Self {
            weights: self.weights.clone(),
            loss: self.loss,
            ..Self::of(x, self.targets.clone(), self.n_classes())
        }
    }

    /// Whether it has a column, and two classes or two different numbers.
    pub(super) fn is_learnable(&self) -> bool {
        let varies = match &self.targets {
            Targets::Labels(_) => self.n_classes() > 1,
            Targets::Numbers(numbers) => numbers.iter().any(|number| *number != numbers[0]),
        };
        varies && self.binned.get().map_or(self.x.n_columns(), Vec::len) > 0
    }

    pub(crate) fn n_rows(&self) -> usize {
        self.targets.len()
    }

    pub(crate) fn n_classes(&self) -> usize {
        self.class_counts.len()
    }

    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row].into())
    }

    /// Each class's share of the weight.
    pub(crate) fn priors(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.n_classes()];
        self.labels().iter().enumerate().for_each(|(row, &label)| sums[label as usize] += self.weight(row));
        let total: f64 = sums.iter().sum();
        sums.iter().map(|sum| sum / total).collect()
    }

    /// The scores that suit every row best, before anything is learned of the columns.
    pub(super) fn baselines(&self, curve: Curve) -> Vec<f32> {
        if let Targets::Numbers(numbers) = &self.targets {
            let of_quantile = |quantile: f64| {
                let scaled = self.transform(curve).apply(numbers).into_iter().enumerate();
                weighted_quantile(scaled.map(|(row, own)| (own, self.weight(row))).collect(), quantile) as f32
            };
            return vec![self.loss.and_then(Loss::quantile).map_or(0.0, of_quantile)];
        }
        match self.priors()[..] {
            [first, second] => vec![(second / first).ln() as f32],
            ref priors => priors.iter().map(|prior| prior.ln() as f32).collect(),
        }
    }

    /// For values that have a row for each of its rows: their weighted mean within each class.
    pub(super) fn class_means(&self, values: &Matrix) -> Matrix {
        if self.weights.is_none() {
            return class_means(values, self.labels(), &self.class_counts);
        }
        let (mut means, mut totals) =
            (Matrix::zeros(self.n_classes(), values.n_columns()), vec![0.0; self.n_classes()]);
        // A running mean, which is exact for a column that is constant within a class.
        let mut gaps = vec![0.0; values.n_columns()];
        for (row, (values, &label)) in values.rows().zip(self.labels()).enumerate() {
            totals[label as usize] += self.weight(row);
            gaps.copy_from_slice(values);
            add_scaled(&mut gaps, -1.0, means.row(label as usize));
            add_scaled(means.row_mut(label as usize), self.weight(row) / totals[label as usize], &gaps);
        }
        means
    }

    /// What `fit` makes of rows without weights: each row is repeated or left out in proportion to its weight, and
    /// each class keeps a row. It serves the learners that count rows.
    pub(crate) fn resampled<T>(&self, fit: impl FnOnce(&Self) -> T) -> T {
        let Some(weights) = &self.weights else { return fit(self) };
        let (mut owed, mut rows) = (vec![1.0; self.n_classes()], Vec::new());
        for (row, (&weight, &label)) in weights.iter().zip(self.labels()).enumerate() {
            let owed = &mut owed[label as usize];
            *owed += f64::from(weight);
            rows.extend(std::iter::repeat_n(row, *owed as usize));
            *owed = owed.fract();
        }
        let labels = Vec::from_iter(rows.iter().map(|&row| self.labels()[row]));
        fit(&Self::new(self.x.select_rows(&rows), &labels, self.n_classes()))
    }

    /// The predictor of the shape that `fit` gives, on this scale of a regression's target. `fit` is not called if
    /// there is nothing to learn.
    pub(super) fn predictor_on(
        &self,
        transform: impl FnOnce() -> Transform,
        fit: impl FnOnce() -> Fitted,
    ) -> Result<Predictor, Failure> {
        let output = match self.kind() {
            TaskKind::Classification => self.of_priors().output,
            TaskKind::Regression => Output::Number(transform()),
        };
        Ok(Predictor { shape: self.is_learnable().then(fit).transpose()?, output })
    }

    /// The predictor of the shape that `fit` gives. `fit` is not called if there is nothing to learn.
    pub(crate) fn predictor(&self, fit: impl FnOnce() -> Fitted) -> Result<Predictor, Failure> {
        self.predictor_on(|| self.transform(Curve::Raw), fit)
    }

    /// The predictor that gives every row the classes' shares.
    pub(crate) fn of_priors(&self) -> Predictor {
        let classes = Classes {
            seen: self.seen_classes.clone(),
            priors: self.priors(),
            n_in_task: self.n_task_classes,
        };
        Predictor { shape: None, output: Output::Probabilities(classes) }
    }

    /// The scale on which a learner sees its numbers.
    pub(super) fn transform(&self, curve: Curve) -> Transform {
        match self.loss {
            Some(Loss::SquaredLog) => Transform::of_log1p(self.numbers(), |row| self.weight(row)),
            _ => Transform::fit(self.numbers(), |row| self.weight(row), curve),
        }
    }

    /// The scale of a learner that trains on its loss. Under a deviance, scores are logarithms of the mean.
    pub(super) fn link(&self, curve: Curve) -> Transform {
        let Some(Loss::Deviance(_)) = self.loss else { return self.transform(curve) };
        let (mean, variation) = self.mean_and_variation();
        Transform::of_log_link(self.numbers(), mean, variation.min(1.0))
    }

    /// The mean of its numbers, which are not negative, and their standard deviation as a share of that.
    pub(super) fn mean_and_variation(&self) -> (f64, f64) {
        let (mean, deviation) =
            centre_and_scale(self.numbers().iter().enumerate().map(|(row, &own)| (own, self.weight(row))));
        let mean = mean.max(1e-150);
        (mean, (deviation / mean).clamp(1e-6, 1e6))
    }

    /// Each column in bins.
    pub(super) fn binned(&self) -> &[Binned] {
        let column = |column| Binned::new(&Vec::from_iter(self.x.column(column)), false);
        self.binned.get_or_init(|| (0..self.x.n_columns()).map(column).collect())
    }

    /// Each column, sorted.
    pub(crate) fn ranked(&self) -> &[RankedColumn] {
        // Not in parallel: a thread that waited here for others could steal work that needs this very value.
        self.ranked.get_or_init(|| RankedColumn::of_each(&self.x))
    }
}

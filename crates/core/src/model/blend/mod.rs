//! All that a model computes: a pipeline and a regression's intervals, or one such for each of two kinds of row.

mod gate;
mod replaced;
mod unknowns;

pub(crate) use gate::Gate;
pub use replaced::Replacement;
pub(crate) use unknowns::Unknowns;

use serde::{Deserialize, Serialize};

use super::intervals::{Intervals, Ranged};
use super::pipeline::Pipeline;
use super::terms::{Labelling, Terms};
use crate::data::table::{Column, ColumnKind, pick};
use crate::learners::Learner;
use crate::numeric::Matrix;
use crate::numeric::graph::{GraphColumn, Tensor};
use crate::numeric::statistics::argmax;
use crate::predictors::Output;

/// From a model's columns to each row's probabilities, or to its number and interval.
///
/// One that was read from a file must pass [`check`](Self::check) before it is used.
#[derive(Serialize, Deserialize)]
pub struct Blend {
    pub(super) pipeline: Pipeline,
    pub(super) intervals: Option<Intervals>,
    /// The position of a column that the pipeline and the intervals do without, since it only labels groups.
    pub(super) omitted: Option<usize>,
    /// Where groups or a time were found: the test for rows like the training rows, and the blend that serves those.
    pub(super) familiar: Option<(Gate, Box<Self>)>,
    #[serde(default)]
    pub(super) unknowns: Unknowns,
    /// Whether the model's last column is an exposure, which multiplies the pipeline's output.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) has_exposure: bool,
}

type Compute<'a> = dyn Fn(&[&Column], Option<&Column>) -> Matrix + 'a;

fn without<T: Clone>(items: &[T], omitted: Option<usize>) -> Vec<T> {
    items
        .iter()
        .enumerate()
        .filter(|(position, _)| Some(*position) != omitted)
        .map(|(_, item)| item.clone())
        .collect()
}

impl Blend {
    /// Whether it predicts numbers.
    pub fn is_regression(&self) -> bool {
        self.intervals.is_some()
    }

    /// Whether the last of its columns is an exposure.
    pub fn has_exposure(&self) -> bool {
        self.has_exposure
    }

    /// Whether predicting one row may use other threads than the caller's.
    pub fn may_use_threads(&self) -> bool {
        self.each().flat_map(|blend| blend.pipeline.fits()).any(|member| member.predictor.may_use_threads())
    }

    /// The position of the class that had the least weight in training; of equal ones, the last.
    pub fn rarest_class(&self) -> Option<usize> {
        let Output::Probabilities(classes) = &self.pipeline.parts.first()?.1.first()?.predictor.output else {
            return None;
        };
        classes
            .seen
            .iter()
            .zip(&classes.priors)
            .rev()
            .min_by(|a, b| a.1.total_cmp(b.1))
            .map(|(&class, _)| class)
    }

    /// What the pipeline reads of a model's so many columns, after which any words follow; and the exposure.
    fn read<T: Clone>(&self, all: &[T], n_columns: usize) -> (Vec<T>, Option<T>) {
        let exposure = self.has_exposure.then(|| n_columns - 1);
        (without(&without(all, exposure), self.omitted), exposure.map(|position| all[position].clone()))
    }

    /// For each column that the pipeline reads, the position of the one among the model's so many that it is, or has
    /// the words of.
    fn origins(&self, n_columns: usize) -> Vec<usize> {
        self.read(&Vec::from_iter((0..n_columns).chain(self.unknowns.worded())), n_columns).0
    }

    /// Its terms, if it is one additive or linear model. The `columns` have the model's kinds and levels, and `background`
    /// is their [`background`](super::training_summary::TrainingSummary::background).
    pub fn terms(
        &self,
        columns: &[Column],
        background: &[Column],
        labelling: Labelling<'_>,
    ) -> Option<Terms> {
        let positions = self.read(&Vec::from_iter(0..columns.len()), columns.len()).0;
        Terms::of(&self.pipeline, &positions, columns, background, labelling)
    }

    /// For each row: a base, and then each column's contribution, which sum to the output at this position. The base is the
    /// mean output on the `background`, times any exposure. The exposure itself contributes 0.
    pub fn contributions(&self, columns: &[&Column], background: &[Column], output: usize) -> Matrix {
        let n_columns = columns.len();
        let mut all = self.by_kind_of_row(columns, &|blend, columns| {
            let background = blend.unknowns.completed(background);
            let (background, _) = blend.read(&Vec::from_iter(&background), n_columns);
            let positions = blend.origins(n_columns);
            let read = |outputs: &[f64]| {
                blend.intervals.as_ref().map_or(outputs[output], |own| own.bounded(outputs[output]))
            };
            blend.averaged(columns, &|columns, exposure| {
                let found = blend.pipeline.contributions(columns, &background, &read);
                let mut own = Matrix::zeros(found.n_rows(), 1 + n_columns);
                for (row, found) in found.rows().enumerate() {
                    let (factor, places) = (
                        exposure.map_or(1.0, |own| own.cell(row)),
                        positions.iter().map(|position| 1 + position),
                    );
                    [0].into_iter()
                        .chain(places)
                        .zip(found)
                        .for_each(|(place, value)| own.row_mut(row)[place] += factor * value);
                }
                own
            })
        });
        // What rounding has left over goes to the largest contribution.
        for (row, outputs) in self.outputs(columns).rows().enumerate() {
            let own = all.row_mut(row);
            let largest = 1 + argmax(&Vec::from_iter(own[1..].iter().map(|value| value.abs())));
            own[largest] += outputs[output] - own.iter().sum::<f64>();
        }
        all
    }

    /// The pipeline's outputs, times any exposure.
    fn exposed(mut outputs: Matrix, exposure: Option<&Column>) -> Matrix {
        outputs
            .values_mut()
            .iter_mut()
            .zip(exposure.into_iter().flat_map(Column::cells))
            .for_each(|(own, factor)| *own *= factor);
        outputs
    }

    /// The pipeline's outputs, times any exposure and within the target's bounds.
    fn finished(&self, outputs: Matrix, exposure: Option<&Column>) -> Matrix {
        let mut outputs = Self::exposed(outputs, exposure);
        if let Some(intervals) = &self.intervals {
            outputs.values_mut().iter_mut().for_each(|own| *own = intervals.bounded(*own));
        }
        outputs
    }

    /// Each learner and its weight, the heaviest first. With two blends, they are those of the one that the estimate
    /// is about.
    pub fn members(&self) -> impl Iterator<Item = (&str, f64)> {
        // The folds' parts do not sum to their weight exactly.
        let rounded = |(id, (weight, _)): (_, (f64, _))| (id, (weight * 1e12).round() / 1e12);
        let mut weights = Vec::from_iter(self.pipeline.recipe().into_iter().map(rounded));
        weights.sort_by(|a, b| b.1.total_cmp(&a.1));
        weights.into_iter()
    }

    /// The features that it generates, in terms of its columns, which have these names. The most useful come first.
    pub fn generated_features(&self, names: &[&str]) -> Vec<String> {
        self.pipeline.generated_features(&without(names, self.omitted))
    }

    /// The blend for rows like the training rows, if it has one of its own for them.
    pub fn for_familiar_rows(&self) -> Option<&Self> {
        self.familiar.as_ref().map(|(_, blend)| &**blend)
    }

    fn each(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |blend| blend.for_familiar_rows())
    }

    /// The algorithms among its members that hold training rows.
    pub fn holders_of_rows(&self) -> Vec<&'static str> {
        let learners = self.each().flat_map(Self::members).filter_map(|(id, _)| Learner::named(id).ok());
        indexmap::IndexSet::<_>::from_iter(learners.filter(|own| own.holds_rows()).map(Learner::algorithm))
            .into_iter()
            .collect()
    }

    /// The positions of the columns by which it tells known groups, series or things that numbers name, in rising order.
    pub fn group_columns(&self) -> Vec<usize> {
        let of_blend = |blend: &Self| {
            let restored =
                |position: usize| position + usize::from(blend.omitted.is_some_and(|own| own <= position));
            let of_gate = blend.familiar.iter().flat_map(|(gate, _)| gate.group_columns());
            Vec::from_iter(blend.pipeline.id_columns().map(restored).chain(of_gate))
        };
        std::collections::BTreeSet::from_iter(self.each().flat_map(of_blend)).into_iter().collect()
    }

    /// Whether it reads any column beyond the first so many, which are its task's features.
    pub fn reads_beyond(&self, n_features: usize) -> bool {
        self.each().any(|blend| {
            let n_read =
                blend.pipeline.n_inputs().max(blend.intervals.as_ref().map_or(0, Intervals::n_inputs));
            n_read + usize::from(blend.omitted.is_some()) > n_features
        })
    }

    /// The positions of the categorical columns whose words it reads too.
    pub fn worded_columns(&self) -> Vec<usize> {
        self.unknowns.worded().collect()
    }

    /// For each row, the probability of each class of the task that it was fitted on; or its prediction.
    ///
    /// # Panics
    /// Unless the columns are equally long, and have the kinds and levels of that task's features.
    pub fn outputs(&self, columns: &[&Column]) -> Matrix {
        self.by_kind_of_row(columns, &|blend, columns| {
            blend.averaged(columns, &|columns, exposure| {
                blend.finished(blend.pipeline.outputs(columns), exposure)
            })
        })
    }

    /// What `compute` gives for the columns that the pipeline reads, with stand-ins for unknown cells, and any exposure.
    fn averaged(&self, columns: &[&Column], compute: &Compute<'_>) -> Matrix {
        self.unknowns.averaged(columns, self.omitted, &|all, _| {
            let (read, exposure) = self.read(all, columns.len());
            compute(&read, exposure)
        })
    }

    /// For each row of a regression, its prediction and an interval that holds this share of true numbers.
    pub fn with_intervals(&self, columns: &[&Column], level: f64) -> Vec<Ranged> {
        let all = self.by_kind_of_row(columns, &|blend, columns| {
            let around = |intervals: &Intervals| {
                let terms = |columns: &[&Column], exposure: Option<&Column>| {
                    intervals
                        .terms(Self::exposed(blend.pipeline.outputs(columns), exposure).values(), columns)
                };
                intervals.ends(&blend.averaged(columns, &terms), level)
            };
            let rows = blend.intervals.as_ref().map_or(Vec::new(), around);
            Matrix::new(
                rows.len(),
                3,
                rows.iter().flat_map(|own| [own.prediction, own.low, own.high]).collect(),
            )
        });
        all.rows().map(|own| Ranged { prediction: own[0], low: own[1], high: own[2] }).collect()
    }

    /// What `compute` gives for each row, from the blend that serves the row.
    fn by_kind_of_row(&self, columns: &[&Column], compute: &dyn Fn(&Self, &[&Column]) -> Matrix) -> Matrix {
        let own = |columns: &[&Column]| compute(self, columns);
        let Some((gate, familiar)) = &self.familiar else { return own(columns) };
        let n_rows = columns[0].n_rows();
        if n_rows == 1 {
            return if gate.admits(columns, 0) {
                familiar.by_kind_of_row(columns, compute)
            } else {
                own(columns)
            };
        }
        let (admitted, others): (Vec<usize>, Vec<usize>) =
            (0..n_rows).partition(|&row| gate.admits(columns, row));

        let first =
            familiar.by_kind_of_row(&Vec::from_iter(&pick(columns.iter().copied(), &admitted)), compute);
        let second = own(&Vec::from_iter(&pick(columns.iter().copied(), &others)));
        let mut all = Matrix::zeros(n_rows, first.n_columns());
        for (&row, values) in admitted.iter().zip(first.rows()).chain(others.iter().zip(second.rows())) {
            all.row_mut(row).copy_from_slice(values);
        }
        all
    }

    /// In a graph: the probabilities, or a regression's predictions and the two ends of their intervals. `None` if it
    /// reads words. The code of an unseen level is the one after that of a missing value.
    pub fn export<'g>(&self, inputs: &[GraphColumn<'g>], level: f64) -> Option<Vec<Tensor<'g>>> {
        self.unknowns.worded().next().is_none().then_some(())?;
        let blended = self.unknowns.export(inputs, self.omitted, &|inputs| {
            let (read, exposure) = self.read(inputs, inputs.len());
            let rates = self.pipeline.export(&read)?;
            let blended = exposure.map_or(rates, |(cells, _)| rates * cells);
            self.intervals.as_ref().map_or(Some(blended), |intervals| intervals.export_terms(blended, &read))
        })?;
        let own = self
            .intervals
            .as_ref()
            .map_or(vec![blended], |intervals| intervals.export_ends(blended, level).to_vec());
        let Some((gate, familiar)) = &self.familiar else { return Some(own) };
        let (is_admitted, first) = (gate.export(inputs), familiar.export(inputs, level)?);
        Some(first.into_iter().zip(own).map(|(first, own)| is_admitted.choose(first, own)).collect())
    }

    /// Checks that it suits columns of these kinds and levels and this many outputs, of which a regression has one.
    ///
    /// # Errors
    /// What is wrong, in words, unless every index and size in it is sound.
    pub fn check(&self, columns: &[Column], n_outputs: usize) -> Result<(), String> {
        self.each().try_for_each(|blend| {
            let Self { pipeline, intervals, omitted, familiar, unknowns, has_exposure } = blend;
            let can_be_exposed = n_outputs == 1
                && columns.len() > 1 + usize::from(omitted.is_some())
                && columns[columns.len() - 1].is_numeric();
            if *has_exposure != self.has_exposure || (*has_exposure && !can_be_exposed) {
                return Err("its exposure does not fit its columns".to_owned());
            }
            if intervals.is_some() != (n_outputs == 1) {
                return Err("its intervals cannot be read".to_owned());
            }
            if *omitted >= Some(columns.len() - usize::from(*has_exposure))
                || familiar.as_ref().is_some_and(|(gate, _)| !gate.is_sound(columns))
            {
                return Err("its groups or its time do not fit its columns".to_owned());
            }
            if !unknowns.is_sound(columns) || unknowns.worded().any(|position| Some(position) == *omitted) {
                return Err("its typical cells do not fit its columns".to_owned());
            }
            let words = unknowns.worded().map(|position| columns[position].clone().of_kind(ColumnKind::Text));
            let (read, _) = blend.read(&Vec::from_iter(columns.iter().cloned().chain(words)), columns.len());
            intervals.as_ref().map_or(Ok(()), |intervals| intervals.check(&read))?;
            pipeline.check(&read, n_outputs)
        })
    }
}

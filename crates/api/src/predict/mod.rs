//! `predict`: what are these rows?

mod formats;
mod record;
mod typed;

pub use formats::Format;
pub use record::Cell;

pub use crate::model::DEFAULT_LEVEL;

use arrow_schema::DataType;
use indexmap::IndexSet;
use metakin_core::data::TaskKind;
use metakin_core::data::table::{Column, find_column};
use metakin_core::model::explanation::reasons;
use metakin_core::model::fit::HeldOut;
use metakin_core::model::training_summary::DriftCounts;
use metakin_core::numeric::Matrix;
use metakin_core::validation::Decision;

pub use metakin_core::model::explanation::Reason;
pub use metakin_core::model::intervals::Ranged;

use crate::error::{Error, Result};
use crate::input::{Input, Listener, pass_on};
use crate::model::Model;
use crate::ranges;

/// Predicts each row of a table. A row's prediction depends on that row alone.
#[derive(Debug)]
#[non_exhaustive]
pub struct Request {
    /// The model.
    pub model: Model,
    /// The rows. The model's schema decides what cells mean, so of the options only these count: those that tell the
    /// file's layout, further marks for "missing", and a decimal mark or an order of dates that replaces the model's.
    pub input: Input,
    /// Columns of the input to carry through, such as an identifier.
    pub keep: Vec<String>,
    /// The columns to write, in this order; all if there are none. One that is not the model's own is carried through.
    pub columns: Vec<String>,

    /// For a regression: the share of true numbers that intervals should hold, as in 0.9, or the percentage, as in 90.
    pub level: Option<f64>,
    /// How many columns to name for each row, as those with the largest contributions.
    pub reasons: Option<usize>,
    /// Whether to give each column's contribution to each prediction, or to the probability of the class of interest.
    pub contributions: bool,
    /// The probability above which the class of interest is predicted, in place of the model's own threshold.
    pub threshold: Option<f64>,
    /// The class of those three; the model's class of interest if `None`.
    pub positive: Option<String>,
}

/// Predictions of consecutive rows.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Predictions {
    /// The model's classes; none for a regression.
    pub classes: Vec<String>,
    /// The input's rows before these.
    pub rows_before: usize,
    /// For each row, the probability of each class.
    pub probabilities: Matrix,
    /// For each row of a regression, its prediction and interval. Dates are days since 1970.
    pub numbers: Vec<Ranged>,
    /// The columns that were carried through, as text.
    pub kept: Vec<Column>,
    /// For each row, the columns that moved it most, if they were asked for.
    pub reasons: Vec<Vec<Reason>>,
    /// If they were asked for, each row's base and then each column's contribution, which sum to the prediction, or to the
    /// probability of the class of interest.
    pub contributions: Option<Matrix>,
    /// The type of each kept column in a typed source.
    kept_types: Vec<Option<DataType>>,
    /// The positions of the columns that were asked for, unless all were.
    selected: Option<Vec<usize>>,
    /// Each row's position in the table from 0, unless they are consecutive.
    positions: Vec<usize>,
    /// The names of the columns that contribute, if reasons or contributions were asked for; and how many reasons each row has.
    named: (Vec<String>, usize),
    decision: Decision,
    /// If the numbers are dates: whether they have times of day.
    has_times: Option<bool>,
}

impl Request {
    /// The request that carries no column through.
    pub fn new(model: Model, input: Input) -> Self {
        Self {
            model,
            input,
            keep: Vec::new(),
            columns: Vec::new(),
            level: None,
            reasons: None,
            contributions: false,
            threshold: None,
            positive: None,
        }
    }

    /// Hands `take` the predictions a batch at a time, in the input's order, so that memory does not grow with a
    /// file's rows. There is at least one batch.
    pub fn stream<E: From<Error>>(
        self,
        listener: Listener<'_>,
        mut take: impl FnMut(Predictions) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let model = &self.model.with_threshold(self.threshold, self.positive.as_deref())?;
        let (level, mut new_rows) = (level(self.level, model)?, DriftCounts::default());
        ranges::REASONS.check(self.reasons)?;
        let (is_explained, class) = (
            self.contributions || self.reasons.is_some(),
            model.class_of_interest(self.positive.as_deref())?,
        );
        let explained = model.explained_class(class);
        if let Some((_, name)) = explained.filter(|_| is_explained && class.is_none()) {
            listener(&format!(
                "each effect is on the probability of '{name}', the rarest class; --positive names another"
            ));
        }
        let features =
            model.schema().features.iter().filter(|&own| is_explained && Some(own) != model.exposure());
        let names = Vec::from_iter(features.map(|feature| feature.name.clone()));
        let named = (names.clone(), self.reasons.unwrap_or(0).min(names.len()));
        let (summary, location) = (model.training.summary.as_deref(), self.input.location());
        let wanted = Vec::from_iter(self.columns.iter().flat_map(|entry| entry.split(',')));
        let keep = with_wanted(self.keep, &wanted);
        self.input.stream(model.applier(), &keep, listener, |rows| {
            model.check_readable(&rows).map_err(|cause| Error::from(cause.of(&location)))?;
            let (probabilities, numbers) = model.outputs(&rows.features, level);
            summary.inspect(|summary| summary.count(&rows.features, &mut new_rows));
            let mut batch = Predictions {
                rows_before: rows.rows_before,
                kept: rows.kept,
                kept_types: rows.kept_types,
                named: named.clone(),
                ..Predictions::of(model, probabilities, numbers)
            };
            if is_explained {
                let all = model.contributions(&rows.features, explained.map_or(0, |own| own.0));
                batch.reasons = self
                    .reasons
                    .iter()
                    .flat_map(|&count| all.rows().map(move |row| reasons(&row[1..], count)))
                    .collect();
                batch.contributions = self.contributions.then_some(all);
            }
            if !wanted.is_empty() {
                let names = batch.columns();
                let position =
                    |name: &&str| find_column(names.iter().map(String::as_str), name).map_err(Error::from);
                batch.selected =
                    Some(wanted.iter().map(position).collect::<Result<IndexSet<_>>>()?.into_iter().collect());
            }
            take(batch)
        })?;
        pass_on(&model.drift_warning(&new_rows), listener);
        Ok(())
    }

    /// The predictions of all rows at once.
    pub fn run(self, listener: Listener<'_>) -> Result<Predictions> {
        let mut batches = Vec::new();
        self.stream(listener, |batch| {
            batches.push(batch);
            Ok::<(), Error>(())
        })?;
        let [first, _, ..] = &batches[..] else { return Ok(batches.remove(0)) };
        let joined = |part: fn(&Predictions) -> Option<&Matrix>| {
            let (all, width) = (batches.iter().filter_map(part), part(first)?.n_columns());
            Some(Matrix::new(
                all.clone().map(Matrix::n_rows).sum(),
                width,
                all.flat_map(Matrix::values).copied().collect(),
            ))
        };
        let kept = |(index, column): (usize, &Column)| {
            let cells = batches.iter().map(|batch| &batch.kept[index]);
            Column::categorical(
                &column.name,
                cells.flat_map(|cells| (0..cells.n_rows()).map(|row| cells.text(row))),
            )
        };
        Ok(Predictions {
            classes: first.classes.clone(),
            rows_before: 0,
            decision: first.decision.clone(),
            has_times: first.has_times,
            named: first.named.clone(),
            reasons: batches.iter().flat_map(|batch| &batch.reasons).cloned().collect(),
            probabilities: joined(|batch| Some(&batch.probabilities)).expect("every batch has them"),
            contributions: joined(|batch| batch.contributions.as_ref()),
            kept_types: first.kept_types.clone(),
            selected: first.selected.clone(),
            positions: Vec::new(),
            numbers: batches.iter().flat_map(|batch| &batch.numbers).copied().collect(),
            kept: first.kept.iter().enumerate().map(kept).collect(),
        })
    }
}

/// The columns to carry through, with those among the wanted ones that no model writes.
fn with_wanted(mut keep: Vec<String>, wanted: &[&str]) -> Vec<String> {
    const OWN: [&str; 5] = ["row", "prediction", "low", "high", "base"];
    const PREFIXES: [&str; 4] = ["probability.", "reason.", "effect.", "contribution."];
    for name in
        wanted.iter().filter(|name| !OWN.contains(name) && !PREFIXES.iter().any(|own| name.starts_with(own)))
    {
        let name = name.strip_prefix("input.").filter(|own| OWN.contains(own)).unwrap_or(name);
        if !keep.iter().flat_map(|entry| entry.split(',')).any(|own| own == name) {
            keep.push(name.to_owned());
        }
    }
    keep
}

/// The share that a level stands for, if this model can have one.
pub(crate) fn level(level: Option<f64>, model: &Model) -> Result<f64> {
    match level {
        None => Ok(DEFAULT_LEVEL),
        Some(level) if model.kind() != TaskKind::Regression => Err(Error::invalid(
            "level",
            level,
            "only a regression has intervals, and this model predicts classes",
        )),
        Some(share) if share > 0.0 && share < 1.0 => Ok(share),
        Some(percent) if percent > 1.0 && percent < 100.0 => Ok(percent / 100.0),
        Some(level) => {
            Err(Error::invalid("level", level, "give a share such as 0.9, or a percentage such as 90"))
        }
    }
}

impl Predictions {
    fn of(model: &Model, probabilities: Matrix, numbers: Vec<Ranged>) -> Self {
        Self {
            classes: model.classes().to_vec(),
            rows_before: 0,
            probabilities,
            numbers,
            kept: Vec::new(),
            reasons: Vec::new(),
            contributions: None,
            kept_types: Vec::new(),
            selected: None,
            positions: Vec::new(),
            named: Default::default(),
            decision: model.decision(),
            has_times: model.schema().predicts_dates().then_some(model.schema().target_has_times),
        }
    }

    /// A model's out-of-fold predictions.
    pub(crate) fn held_out(model: &Model, HeldOut { rows, probabilities, numbers, .. }: HeldOut) -> Self {
        Self { positions: rows, ..Self::of(model, model.in_order(&probabilities), numbers) }
    }

    /// The number of one of these rows in its table, from 1.
    pub fn row_number(&self, row: usize) -> usize {
        1 + self.positions.get(row).copied().unwrap_or(self.rows_before + row)
    }

    /// The names of the columns of [`contributions`](Self::contributions).
    pub fn contribution_names(&self) -> impl Iterator<Item = String> {
        let names = self.named.0.iter().map(|name| format!("contribution.{name}"));
        ["base".to_owned()].into_iter().chain(names).filter(|_| self.contributions.is_some())
    }

    fn contributions_of(&self, row: usize) -> &[f64] {
        self.contributions.as_ref().map_or(&[], |all| all.row(row))
    }

    /// If the target holds dates: the seconds since 1970 of a row's prediction, low and high. They are whole days unless
    /// the training rows had times of day.
    pub fn moments(&self, row: usize) -> Option<[i64; 3]> {
        let (unit, own) = (if self.has_times? { 1.0 } else { 86_400.0 }, self.numbers[row]);
        // The calendar runs from the year 1 to 9999.
        let seconds =
            |days: f64| ((days.clamp(-719_162.0, 2_932_896.0) * 86_400.0 / unit).round() * unit) as i64;
        Some([own.prediction, own.low, own.high].map(seconds))
    }

    /// A row's reasons: each column's name, and its effect.
    pub fn reasons_of(&self, row: usize) -> impl Iterator<Item = (&str, f64)> {
        self.reasons
            .get(row)
            .into_iter()
            .flatten()
            .map(|reason| (&*self.named.0[reason.column], reason.effect))
    }

    /// For each row, the position of its class: by the model's threshold if it has one, and else the most probable.
    pub fn choices(&self) -> impl Iterator<Item = usize> {
        let choices =
            if self.classes.is_empty() { Vec::new() } else { self.decision.decide(&self.probabilities) };
        choices.into_iter().map(|class| class as usize)
    }

    /// For each row, its class. A regression has [`numbers`](Self::numbers) in their place.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.choices().map(|class| &*self.classes[class])
    }

    /// The names of the command's columns. A kept column whose name is taken gets `input.` before it.
    pub fn columns(&self) -> Vec<String> {
        self.select(self.all_columns())
    }

    /// Of one item for each column, those that were asked for.
    fn select<T: Clone>(&self, all: Vec<T>) -> Vec<T> {
        match &self.selected {
            Some(positions) => positions.iter().map(|&own| all[own].clone()).collect(),
            None => all,
        }
    }

    fn all_columns(&self) -> Vec<String> {
        let ends = ["low", "high"].map(str::to_owned).into_iter().filter(|_| self.classes.is_empty());
        let own = self.classes.iter().map(|class| format!("probability.{class}")).chain(ends);
        let own = own
            .chain((1..=self.named.1).flat_map(|rank| [format!("reason.{rank}"), format!("effect.{rank}")]))
            .chain(self.contribution_names());
        let mut names = Vec::from_iter(["row".to_owned(), "prediction".to_owned()].into_iter().chain(own));
        for (index, column) in self.kept.iter().enumerate() {
            let mut name = column.name.clone();
            while names.contains(&name) {
                name.insert_str(0, "input.");
            }
            names.insert(1 + index, name);
        }
        names
    }
}

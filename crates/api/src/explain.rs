//! `explain`: how good is it on these rows, and what does it rest on?

use metakin_core::data::table::{Column, Values, find_column};
use metakin_core::measures::Measure;
use metakin_core::model::explanation::Explaining;
use metakin_core::model::training_summary::DriftCounts;

use metakin_core::numeric::statistics::counts;
use metakin_read::{Applier, Cause, Schema};
use serde::Serialize;

pub use metakin_core::model::explanation::{
    CalibrationBin, Contribution, Contributions, Curve, Dependence, Explanation, Group, Importance, RECALLS,
    Residuals, Slice, Threshold,
};

use crate::error::{Error, Result};
use crate::input::{Input, Listener};
use crate::model::{DEFAULT_LEVEL, Description, Expectation, Model};

use crate::ranges;
use crate::tabular::{Rows, Tabular, to_rows};

/// The name of the class that stands for all those which the model has not seen.
const UNSEEN: &str = "(unseen)";

/// From this share of training rows on, a warning says that the scores are optimistic.
const MIN_SEEN: f64 = 0.02;

/// Scores a model on labelled rows, and finds what it rests on and where it fails.
#[derive(Debug)]
#[non_exhaustive]
pub struct Request {
    /// The model.
    pub model: Model,
    /// The rows, which are read as for [`predict`](crate::predict::Request::input).
    pub input: Input,
    /// The labels, the weights, the class of interest, and how importances are taken.
    pub settings: Settings,
}

/// What a request may change.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Settings {
    /// The column of labels, if it has another name than the model's target.
    pub target: Option<String>,
    /// The column of row weights, for the scores; if `None`, the one that weighted the training rows, if these rows
    /// have it.
    pub weight_by: Option<String>,
    /// The class of interest; if `None`, the model's, or else the rarer of two.
    pub positive: Option<String>,
    /// The measure of the importances; the model's if `None`.
    pub measure: Option<Measure>,
    /// How often each column is shuffled; 5 if `None`.
    pub repeats: Option<usize>,
    /// The most rows that importances rest on; if `None`, 5,000, or fewer for over 100 columns.
    pub max_rows: Option<usize>,
    /// How many false alarms a missed row of the class of interest costs; the model's if `None`.
    pub miss_cost: Option<f64>,
    /// The column by whose values rows are scored apart. It need be no feature.
    pub by: Option<String>,
    /// The seed of every random choice.
    pub seed: u64,
}

/// The model on these rows.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The rows' name. It is not part of the JSON.
    #[serde(skip)]
    pub name: String,
    /// The model. It is not part of the JSON.
    #[serde(skip)]
    pub model: Description,
    /// `classification` or `regression`.
    pub task: &'static str,
    /// The labelled rows.
    pub rows: usize,
    /// Whether they have weights. It is not part of the JSON.
    #[serde(skip)]
    pub is_weighted: bool,
    /// The model's classes, and `(unseen)` if the rows have others; none for a regression.
    pub classes: Vec<String>,
    /// The class of interest, if there is one.
    pub positive: Option<String>,
    /// The estimate of `fit`, but with the baseline of these rows: the best answer that is the same for all of them.
    #[serde(flatten)]
    pub expectation: Expectation,
    /// The column of the `groups`, if one was named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// How many false alarms a miss costs, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub miss_cost: Option<f64>,
    /// About what share of the rows the model was fitted on; `None` if it keeps no summary of those.
    pub share_seen: Option<f64>,
    /// For a regression, the share of the true numbers that its 80% intervals hold.
    pub coverage: Option<f64>,
    /// What was found.
    #[serde(flatten)]
    pub explanation: Explanation,
    /// What should make the user doubt the scores or the model, the alarms of `fit` last.
    pub warnings: Vec<String>,
}

impl Settings {
    /// How the rows are read: the model's columns, then the target, then any weights.
    pub fn schema(&self, model: &Model) -> Schema {
        let target = self.target.as_ref().or(model.schema().target.as_ref()).map_or("", String::as_str);
        let schema = model.schema().clone().with_target(target, model.classes());
        self.weight_by.iter().fold(schema, |schema, name| schema.with_numbers(name))
    }
}

/// Labelled rows, as the model's schema reads them.
struct Labelled {
    columns: Vec<Column>,
    target: Column,
    weights: Vec<f64>,
    groups: Option<Column>,
}

impl Request {
    /// The request with the command's defaults.
    pub fn new(model: Model, input: Input) -> Self {
        Self { model, input, settings: Settings::default() }
    }

    /// Reads the rows and explains the model on them.
    pub fn run(self, listener: Listener<'_>) -> Result<Answer> {
        let (Self { model, input, settings }, mut new_rows) = (self, DriftCounts::default());
        ranges::SHUFFLES.check(settings.repeats)?;
        ranges::MAX_ROWS.check(settings.max_rows)?;
        ranges::miss_cost(settings.miss_cost)?;
        let (name, description) = (input.name(), model.describe());
        let measure = settings.measure.unwrap_or(description.expectation.measure).for_kind(model.kind())?;
        let Labelled { columns, target, weights, groups } =
            Labelled::read(&model, input, &settings, [measure, description.expectation.measure], listener)?;
        let is_weighted = settings.weight_by.is_some() || weights.iter().any(|&weight| weight != 1.0);
        let stored =
            model.training.interest.and_then(|class| model.explained_class(Some(class))).map(|own| own.1);
        let (classes, positive) = classes(&description, &target, settings.positive.as_ref().or(stored))?;
        if let Some(cost) = settings.miss_cost.filter(|_| positive.is_none()) {
            let problem = if classes.is_empty() {
                "a regression has no classes to miss"
            } else {
                "name the class that is missed with --positive"
            };
            return Err(Error::invalid("miss_cost", cost, problem));
        }
        let is_own_class = positive.map(|class| &classes[class]) == description.positive.as_ref();
        let miss_cost = settings.miss_cost.or(description.demands.miss_cost.filter(|_| is_own_class));
        let rarest =
            || classes.iter().position(|own| Some(own) == model.explained_class(None).map(|own| own.1));
        let explaining = Explaining {
            blend: model.blend(),
            class_order: model.class_order(),
            background: &model.background(),
            explained: positive.or_else(rarest),
            decision: model.decision(),
            columns: &columns,
            namings: model.namings(),
            classes: &classes,
            positive: positive.map(|class| class as u32),
            target: &target,
            weights,
            measure,
            fitted_for: (description.expectation.measure, description.demands.quantile.unwrap_or(0.5)),
            has_exposure: description.exposure.is_some(),
            miss_cost,
            groups: groups.as_ref(),
            repeats: settings.repeats.unwrap_or(5),
            max_rows: settings.max_rows,
            seed: settings.seed,
        };
        let (explanation, summary) = (explaining.run(), model.training.summary.as_deref());
        summary.inspect(|summary| summary.count(&columns, &mut new_rows));
        let share_seen = summary.map(|summary| summary.share_seen(&columns));
        let unweighted = model.weight_column().filter(|_| !is_weighted).map(|column| {
            format!(
                "the estimate is for rows weighted by '{column}', and these rows have no such weights; \
                 --weight-by names others"
            )
        });
        let positive = positive.map(|class| classes[class].clone());
        let is_as_estimated = scores_as_estimated(&description, positive.as_ref());
        let warnings = (share_seen.and_then(seen_warning).into_iter().chain(unweighted))
            .chain(shortfall(&description.expectation, &explanation).filter(|_| is_as_estimated))
            .chain(model.drift_warning(&new_rows))
            .chain(description.warnings.iter().cloned());
        let mut expectation = description.expectation;
        expectation.baseline = explaining.baseline(expectation.measure);
        Ok(Answer {
            name,
            task: description.task,
            rows: target.n_rows(),
            is_weighted,
            positive,
            expectation,
            by: groups.as_ref().map(|column| column.name.clone()),
            miss_cost,
            share_seen,
            coverage: coverage(&model, &columns, &target),
            warnings: warnings.collect(),
            explanation,
            classes,
            model: description,
        })
    }
}

impl Answer {
    /// Whether the estimate can be held against these scores. It cannot if it is for another class of interest.
    pub fn is_scored_as_estimated(&self) -> bool {
        scores_as_estimated(&self.model, self.positive.as_ref())
    }
}

fn scores_as_estimated(model: &Description, positive: Option<&String>) -> bool {
    let is_symmetric = model.expectation.measure == Measure::RocAuc && model.classes.len() == 2;
    !model.expectation.measure.has_positive() || is_symmetric || positive == model.positive.as_ref()
}

impl Labelled {
    fn read(
        model: &Model,
        input: Input,
        settings: &Settings,
        measures: [Measure; 2],
        listener: Listener<'_>,
    ) -> Result<Self> {
        let (by, mut groups) = (Vec::from_iter(settings.by.clone()), Vec::new());
        let (n_features, location) = (model.schema().features.len(), input.location());
        let (schema, mut columns) = (settings.schema(model), Vec::<Column>::new());
        let applier = match model.weight_column().filter(|_| settings.weight_by.is_none()) {
            Some(name) => Applier::new(schema.with_numbers(name)).with_optional_weights(),
            None => Applier::new(schema),
        };
        let applier = applier.with_labels_at(n_features);
        input.stream(&applier, &by, listener, |rows| {
            if rows.kept.len() > 1 {
                return Err(Error::invalid("by", &by[0], "name one column"));
            }
            groups
                .extend(rows.kept.iter().flat_map(|column| (0..column.n_rows()).map(|row| column.text(row))));
            model.check_readable(&rows).map_err(|cause| cause.of(&location))?;
            if columns.is_empty() {
                columns = rows.features;
            } else {
                columns.iter_mut().zip(rows.features).for_each(|(column, later)| column.append(later));
            }
            Ok::<(), Error>(())
        })?;
        let (weights, target) = (columns.split_off(n_features + 1).pop(), columns.remove(n_features));
        let refusal = |column: &Column, problem: String| {
            Error::from(Cause::Column { column: column.name.clone(), problem }.of(&location))
        };
        let weight = |row: usize| match weights.as_ref().map(|own| &own.values) {
            Some(Values::Numeric(weights)) => weights[row],
            _ => 1.0,
        };
        let mut rows = Vec::from_iter((0..target.n_rows()).filter(|&row| !target.is_missing(row)));
        if let Some((weights, row)) =
            weights.as_ref().zip(rows.iter().find(|&&row| !(0.0..f64::MAX).contains(&weight(row))))
        {
            return Err(refusal(weights, format!("the weight of row {} is missing or negative", row + 1)));
        }
        rows.retain(|&row| weight(row) > 0.0);
        if rows.is_empty() {
            return Err(refusal(
                &target,
                "no row has a label that counts; `predict` takes rows without".to_owned(),
            ));
        }
        for (measure, &row) in measures
            .into_iter()
            .filter(|own| own.is_trained_on())
            .flat_map(|own| rows.iter().map(move |row| (own, row)))
        {
            if let Values::Numeric(numbers) = &target.values
                && let Some(needed) = measure.objection(numbers[row])
            {
                return Err(refusal(
                    &target,
                    format!("{measure} needs {needed}, and row {} has {}", row + 1, numbers[row]),
                ));
            }
        }
        let groups =
            by.first().map(|name| Column::categorical(name, rows.iter().map(|&row| groups[row].as_ref())));
        if rows.len() < target.n_rows() {
            let (left_out, all) = (target.n_rows() - rows.len(), target.n_rows());
            let or_weight = if weights.is_some() { ", or a weight of 0" } else { "" };
            listener(&format!("left out {left_out} of {all} rows, which have no label{or_weight}"));
            columns.iter_mut().for_each(|column| *column = column.pick(&rows));
        }
        Ok(Self {
            columns,
            groups,
            target: target.pick(&rows),
            weights: rows.into_iter().map(weight).collect(),
        })
    }
}

/// The classes of the answer, and the position of that of interest.
fn classes(
    model: &Description,
    target: &Column,
    named: Option<&String>,
) -> Result<(Vec<String>, Option<usize>)> {
    let Values::Categorical { codes, .. } = &target.values else {
        let refusal = |class| Err(Error::invalid("positive", class, "a regression has no classes"));
        return named.map_or(Ok(Default::default()), refusal);
    };
    let (mut classes, counts) =
        (model.classes.clone(), counts(codes.iter().copied(), model.classes.len() + 1));
    let find = |class: &String| {
        let names = || classes.iter().map(String::as_str);
        find_column(names(), class).map_err(|_| metakin_core::base::Error::unknown("class", class, names()))
    };
    let named = named.or(model.positive.as_ref()).map(find).transpose()?;
    let positive = named.or((classes.len() == 2).then(|| usize::from(counts[1] <= counts[0])));
    classes.extend((counts[model.classes.len()] > 0).then(|| UNSEEN.to_owned()));
    Ok((classes, positive))
}

fn coverage(model: &Model, columns: &[Column], target: &Column) -> Option<f64> {
    let Values::Numeric(numbers) = &target.values else { return None };
    let (_, ranged) = model.outputs(columns, DEFAULT_LEVEL);
    let held = ranged.iter().zip(numbers).filter(|(own, number)| (own.low..=own.high).contains(number));
    Some(held.count() as f64 / numbers.len() as f64)
}

fn seen_warning(share: f64) -> Option<String> {
    let which = match share {
        ..MIN_SEEN => return None,
        0.995.. => "these are rows".to_owned(),
        _ => format!("about {:.0}% of these are rows", 100.0 * share),
    };
    Some(format!(
        "{which} that the model was fitted on, so the scores are optimistic; explain it on rows that it has not seen"
    ))
}

/// A warning, if the score is worse than the estimate's interval by more than the sampling of these rows explains.
fn shortfall(&Expectation { measure, low, high, .. }: &Expectation, found: &Explanation) -> Option<String> {
    let (score, noise) = (found.scores[&measure]?, 2.0 * found.standard_errors[&measure]?);
    let falls_short = if measure.is_maximised() { score + noise < low } else { score - noise > high };
    falls_short.then(|| {
        let [score, low, high] = [score, low, high].map(|own| measure.written(own));
        format!(
            "{} is {score} on these rows, clearly worse than the estimated {low} to {high}",
            measure.in_words()
        )
    })
}

impl Tabular for Answer {
    fn rows(&self) -> Rows<'_> {
        to_rows(&self.explanation.importances)
    }
}

//! What a model is, and which columns it needs.

use metakin_core::data::table::{Column, Dropped, OTHER_LEVEL, Values};
use metakin_core::learners::Learner;
use metakin_core::model::fit::Account;
use metakin_core::model::terms::Labelling;

use metakin_read::{DecimalMark, Feature, Rule};
use serde::Serialize;

use super::format::FORMAT;
use super::labels::LabelType;
use super::{Contents, Demands, Expectation, Model, Terms};

use crate::tabular::{Rows, Tabular, to_rows};

/// What `inspect` says of a model.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Description {
    /// The format in which this release writes it.
    pub format: u32,
    /// The release of metakin that fitted it.
    pub release: String,
    /// `classification` or `regression`.
    pub task: &'static str,
    /// The column that it predicts.
    pub target: Option<String>,
    /// The unit of its target, if that is known. It is not part of the JSON.
    #[serde(skip)]
    pub unit: Option<String>,
    /// Whether that holds dates. Its errors are then in days.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub predicts_dates: bool,
    /// The rows that it was fitted on.
    pub rows: usize,
    /// Its classes, in the order of its probabilities; none for a regression.
    pub classes: Vec<String>,
    /// What they are in a language that has types.
    pub label_type: LabelType,
    /// What to expect of it on new rows.
    #[serde(flatten)]
    pub expectation: Expectation,
    /// The class of interest, if the measure or its threshold has one.
    pub positive: Option<String>,
    /// The probability above which it answers that class, if it has a threshold.
    pub threshold: Option<f64>,
    /// If it favours rare classes among many: the power of each class's share by which its probability is divided.
    pub balance: Option<f64>,
    /// The column that its predictions are proportional to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exposure: Option<String>,
    /// What else was asked of it.
    #[serde(flatten)]
    pub demands: Demands,
    /// If it is one additive or linear model: its curves, tables and coefficients.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terms: Option<Terms>,
    /// The learners that it blends.
    pub members: Vec<Member>,
    /// Where groups, a time or many copies were found: the learners of the blend that serves rows like the training rows,
    /// if those have one of their own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members_for_training_like_rows: Vec<Member>,
    /// The features that it computes from several columns, in words, the most useful first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub generated_features: Vec<String>,
    /// What its search tried and skipped, and what more effort would gain, if experience guided that.
    pub search: Option<Account>,
    /// What it holds of its training table.
    pub holds: Contents,
    /// The columns that it needs.
    pub columns: Vec<NeededColumn>,
    /// The columns of its training table that it does not use.
    pub dropped: Vec<Dropped>,
    /// The cells that it takes as missing, besides the usual ones.
    pub missing: Vec<String>,
    /// Its size and speed, if those were measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<super::Cost>,
    /// The seed that it was fitted with.
    pub seed: u64,
    /// What should make the user doubt it.
    pub warnings: Vec<String>,
}

/// One learner of a model.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Member {
    /// Its id.
    pub learner: String,
    /// Its share in the blend.
    pub weight: f64,
    /// The kind of learner that it is, as a plural. It is not part of the JSON.
    #[serde(skip)]
    pub kind: &'static str,
    /// Its score alone on the folds, if the model has kept that. It is not part of the JSON.
    #[serde(skip)]
    pub alone: Option<f64>,
}

/// A column that a model needs.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct NeededColumn {
    /// Its name.
    pub name: String,
    /// `numeric`, `categorical` or `text`.
    pub kind: &'static str,
    /// How its cells are read, in words.
    pub read_as: String,
    /// The categories that the model knows.
    pub levels: Vec<String>,
    /// Whether it holds plain numbers of which some are not whole, so that a typed table has it as floats.
    pub has_fractions: bool,
    /// The unit of its numbers, if that is known. It is not part of the JSON.
    #[serde(skip)]
    pub unit: Option<String>,
}

fn unit(rule: &Rule) -> Option<String> {
    match rule {
        Rule::Numbers { unit, .. } => unit.clone(),
        Rule::Durations { .. } => Some("days".to_owned()),
        _ => None,
    }
}

impl NeededColumn {
    fn of((Feature { name, rule, levels, habits, .. }, typical): (&Feature, Column)) -> Self {
        let is_plain = *rule == Rule::Numbers { decimal: DecimalMark::Point, unit: None }
            && habits.blanks.is_empty()
            && !habits.has_percent_signs;
        let has_fractions = is_plain
            && matches!(typical.values, Values::Numeric(cells) if cells.iter().any(|cell| cell.fract().abs() > 0.0));
        let read_as = match rule {
            Rule::Numbers { decimal, unit: None } => format!("numbers, with a decimal {decimal}"),
            Rule::Numbers { decimal, unit: Some(unit) } => {
                format!("numbers in {unit}, with a decimal {decimal}")
            }
            Rule::Dates { order } => order.map_or("dates".to_owned(), |order| format!("dates, {order}")),
            Rule::Durations { .. } => "durations, in days".to_owned(),
            Rule::Text => "free text".to_owned(),
            _ => "categories".to_owned(),
        };
        let kind = match rule {
            Rule::Categories { .. } => "categorical",
            Rule::Text => "text",
            _ => "numeric",
        };
        Self {
            name: name.clone(),
            kind,
            read_as,
            has_fractions,
            unit: unit(rule),
            levels: levels.iter().filter(|level| *level != OTHER_LEVEL).cloned().collect(),
        }
    }
}

impl Model {
    /// Its [description](Self::describe) with its [cost](Self::cost), which differs a little from call to call.
    pub fn inspect(&self) -> Description {
        Description { cost: Some(self.cost()), ..self.describe() }
    }

    fn terms(&self) -> Option<Terms> {
        (self.blend.members().count() == 1).then_some(())?;
        let (columns, target) = (self.empty_columns(), self.schema().target.as_deref().unwrap_or_default());
        let labelling = Labelling {
            namings: &self.namings(),
            target,
            classes: &self.labels.unsorted(self.classes()),
            positive: self.class_of_interest(None).ok()?,
        };
        let mut terms = self.blend.terms(&columns, &self.background(), labelling)?;
        terms.scale.extend(self.exposure().map(|feature| format!(" for each unit of '{}'", feature.name)));
        Some(terms)
    }

    /// What it is, and which columns it needs.
    pub fn describe(&self) -> Description {
        let (schema, training) = (self.schema(), self.training.clone());
        let member = |(learner, weight): (&str, f64)| Member {
            learner: learner.to_owned(),
            weight,
            kind: Learner::named(learner).map_or("", Learner::kind_in_words),
            alone: self.training.alone.iter().find(|own| own.0 == learner).map(|own| own.1),
        };
        let familiar = self.blend.for_familiar_rows().into_iter();
        let mut missing = schema.missing.clone();
        missing.dedup();
        Description {
            format: FORMAT,
            release: training.release,
            task: self.kind().name(),
            target: schema.target.clone(),
            unit: schema.target_rule.as_ref().filter(|_| self.blend.is_regression()).and_then(unit),
            predicts_dates: schema.predicts_dates(),
            rows: training.rows,
            classes: self.classes().to_vec(),
            label_type: self.label_type(),
            expectation: training.expectation,
            positive: (self.class_order().iter().zip(self.classes()))
                .find(|(own, _)| Some(**own) == training.positive)
                .map(|(_, class)| class.clone()),
            threshold: training.decision.threshold(),
            balance: training.decision.exponent(),
            exposure: self.exposure().map(|feature| feature.name.clone()),
            demands: training.demands,
            terms: self.terms(),
            members: self.blend.members().map(member).collect(),
            members_for_training_like_rows: familiar.flat_map(|blend| blend.members()).map(member).collect(),
            generated_features: self
                .blend
                .generated_features(&Vec::from_iter(schema.features.iter().map(|own| &*own.name))),
            search: training.search,
            holds: self.contents(),
            columns: schema.features.iter().zip(self.background()).map(NeededColumn::of).collect(),
            dropped: schema.dropped.clone(),
            missing,
            cost: None,
            seed: training.seed,
            warnings: training.warnings,
        }
    }
}

impl Tabular for Description {
    fn rows(&self) -> Rows<'_> {
        to_rows(&self.columns)
    }
}

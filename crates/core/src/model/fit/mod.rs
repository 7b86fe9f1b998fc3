//! The answer to "give me the model".

mod account;
mod allowance;
mod blending;
mod findings;
mod gains;
mod holdout;
mod lesson;
mod members;
mod out_of_fold;
mod own_measure;
#[cfg(test)]
mod tests;

pub use account::{Account, Skipped};
pub use allowance::{Allowance, Pruning, StoredFit};
pub use findings::Findings;
pub use gains::Gains;
pub use lesson::{Learned, Lesson, WholeTable};
pub use out_of_fold::HeldOut;
pub use own_measure::{OwnScore, ScoredRows, Scorer};

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::blend::{Blend, Gate, Unknowns};
use super::training_summary::TrainingSummary;
use crate::base::Result;
use crate::data::table::{Column, Values};
use crate::data::{Cutoff, Task};
use crate::diagnostics::alarms::alarms;
use crate::diagnostics::new_rows::NewRows;
use crate::diagnostics::structure::{Structure, recent_baseline, repeats_are_easier};

use crate::measures::Measure;
use crate::validation::{Decision, Effort, Estimate, Guide, MIN_ROWS, Measured, Workers};
use blending::{BlendFitting, Blended};
use own_measure::OwnMeasure;

/// The share of a time limit that is kept for writing the model.
const FOR_WRITING: f64 = 0.05;

/// How to choose and fit a model.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Fitting {
    /// The measure that the model should be good at.
    pub measure: Measure,
    /// What a gain may cost; if `None`, `normal`, or with a deadline whatever the time allows.
    pub effort: Option<Effort>,
    /// When the model must be ready.
    pub deadline: Option<Instant>,
    /// Whether the model may hold levels that one row alone has.
    pub keeps_rows: bool,
    /// Whether to do without the words of categories, which ONNX can read only in levels that it knows.
    pub is_exportable: bool,
    /// Whether the model is to be read, and so must be one for all rows.
    pub is_readable: bool,
    /// The quantile of the pinball loss; the median if `None`.
    pub quantile: Option<f64>,
    /// How the threshold for the class of interest is set; as suits the measure if `None`.
    pub cutoff: Option<Cutoff>,
    /// How many false alarms a missed row of that class costs; 1 if `None`.
    pub miss_cost: Option<f64>,
    /// A measure of the caller's own, by which the members are chosen.
    pub scorer: Option<Arc<dyn Scorer>>,
    /// Whether to predict each training row by the fits that did not see it.
    pub keeps_predictions: bool,
    /// What the members may cost.
    pub allowance: Option<Allowance>,
    /// The seed of every random choice.
    pub seed: u64,
}

/// What to expect of a model on new rows.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Expectation {
    /// The measure of the scores.
    pub measure: Measure,
    /// Its score on new rows.
    pub expected_score: f64,
    /// The lower end of the 80% interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The score of the best answer that is the same for every row; for series, that of each one's recent mean.
    pub baseline: f64,
    /// The new rows that these scores are for.
    #[serde(default)]
    pub estimate_for: NewRows,
    /// Where groups or a time were found: the score on rows like the training rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub like_training_rows: Option<Estimate>,
}

/// One learner's result on the folds.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Raced {
    /// Its id.
    pub learner: &'static str,
    /// How it fared.
    #[serde(flatten)]
    pub measured: Measured,
}

/// A fitted blend, and how it was chosen.
#[non_exhaustive]
pub struct Fit {
    /// The blend.
    pub blend: Blend,
    /// For each feature, the levels that the blend knows, in the order of their codes.
    pub levels: Vec<Vec<String>>,
    /// What is kept of the training rows, to notice new ones that are unlike them.
    pub summary: TrainingSummary,
    /// How its probabilities become classes, which are the task's.
    pub decision: Decision,
    /// The class of interest, if the measure or its threshold has one.
    pub positive: Option<String>,
    /// What to expect of it.
    pub expectation: Expectation,
    /// The learners that ran, the best first.
    pub race: Vec<Raced>,
    /// What the search gained.
    pub gains: Gains,
    /// What it tried and skipped, if experience guided it.
    pub account: Option<Account>,
    /// What was asked for besides the model.
    pub findings: Findings,
    /// What should make the user doubt the model, or the question.
    pub warnings: Vec<String>,
    /// What was sampled or left out.
    pub notes: Vec<String>,
}

impl Fitting {
    /// Runs those of the guide's learners that are worth their work at this effort, and blends them. It has at least one.
    pub fn fit(&self, task: Task, guide: &dyn Guide) -> Result<Fit> {
        self.fit_with(task, guide, None, None)
    }

    /// As [`fit`](Self::fit). The `workers` run the search. With a `whole` table the task is a sample of it, and the members
    /// learn from all its rows.
    pub fn fit_with(
        &self,
        task: Task,
        guide: &dyn Guide,
        workers: Option<&dyn Workers>,
        whole: Option<&dyn WholeTable>,
    ) -> Result<Fit> {
        let task = if whole.is_some() { task } else { task.into_written_out() };
        task.require(MIN_ROWS, "a model")?;
        let (measure, seed) = (self.measure.for_kind(task.kind())?, self.seed);
        let mut task = measure.aimed(Cow::Owned(task), self.quantile)?.into_owned();
        self.cutoff.map_or(Ok(()), |cutoff| task.decide_by(cutoff))?;
        let own_measure = self.scorer.as_deref().map(|scorer| OwnMeasure::new(scorer, &task)).transpose()?;
        let deadline = share_of(self.deadline, 1.0 - FOR_WRITING);
        let structure = Structure::find(&task, measure, seed);
        let alarms = alarms(&task, &structure, measure, seed);
        task.find_codes();
        let mut worded = if self.is_exportable { Vec::new() } else { add_words(&mut task, &structure) };
        task.pool_lone_levels(self.keeps_rows);
        let summary = TrainingSummary::of(&task);
        let blending = BlendFitting {
            measure,
            effort: self.effort,
            deadline,
            seed,
            guide,
            own_measure: own_measure.as_ref(),
            miss_cost: self.miss_cost.unwrap_or(1.0),
            keeps_predictions: self.keeps_predictions,
            allowance: self.allowance,
            workers,
            whole: whole.map(|table| (table, &structure)),
        };
        let structured = structure.applied(&task);
        // A second blend for some rows would be a step in the columns that tell those.
        let allows = |gate: &Gate| {
            !self.is_readable
                && gate.columns().iter().all(|&own| task.aim.direction(&task.features()[own].name) == 0)
        };
        let (main, like_training_rows) = serve_both(&blending, &task, &structured, &structure, &allows)?;
        let Blended {
            mut blend,
            decision,
            estimate,
            baseline,
            race,
            gains,
            account,
            findings,
            warnings,
            notes,
            ..
        } = main;
        worded.retain(|_| blend.reads_beyond(task.features().len()));
        blend.unknowns = Unknowns::of(&task, &worded);
        if let Some((_, familiar)) = &mut blend.familiar {
            familiar.unknowns = blend.unknowns.clone();
        }
        let Estimate { expected_score, low, high } = estimate;
        let levels = |column: &Column| match &column.values {
            Values::Categorical { levels, .. } => levels.clone(),
            Values::Numeric(_) => Vec::new(),
        };
        Ok(Fit {
            blend,
            levels: task.features().iter().map(levels).collect(),
            summary,
            decision,
            positive: measure.positive_in(&task),
            expectation: Expectation {
                measure,
                expected_score,
                low,
                high,
                baseline: recent_baseline(&structured, measure).unwrap_or(baseline),
                estimate_for: NewRows::of(&structured),
                like_training_rows,
            },
            race,
            gains,
            account,
            warnings: [
                alarms,
                warnings,
                findings::contrary_columns(&task),
                Vec::from_iter(findings::unreached_precision(&task, findings.consequences)),
            ]
            .concat(),
            findings,
            notes,
        })
    }
}

/// Adds the categories whose words tell something as columns of text too, and gives their positions.
fn add_words(task: &mut Task, structure: &Structure) -> Vec<usize> {
    let has_words = |(_, column): &(usize, &Column)| {
        column.has_telling_words() && !structure.groups.contains(&column.name)
    };
    let found = task.features().iter().enumerate().filter(has_words);
    let (positions, texts): (Vec<usize>, Vec<Column>) =
        found.map(|(position, column)| (position, column.clone())).unzip();
    texts.into_iter().for_each(|text| task.add_text(text));
    positions
}

/// The blend with the estimate for `structured`, which is the task with all that was found; and if anything was, the
/// estimate for rows like the training rows.
///
/// Those rows get the blend that `--independent-rows` would fit. If a row's own cells show that it is of an unseen
/// group or later, it gets a blend that was chosen for such rows. If they cannot, as when the column is no feature,
/// the one blend serves all rows and is scored on both kinds.
fn serve_both(
    blending: &BlendFitting<'_>,
    task: &Task,
    structured: &Task,
    structure: &Structure,
    allows: &dyn Fn(&Gate) -> bool,
) -> Result<(Blended, Option<Estimate>)> {
    if !structure.is_found() {
        return Ok((serve_repeats(blending, structured, allows)?, None));
    }
    let of_time = || Gate::of_time(structure.time.as_ref()?, task.features());
    let gate = Gate::of_groups(&structure.groups, task.features()).or_else(of_time).filter(allows);
    let blending = if gate.is_some() { &blending.for_one_of_two() } else { blending };
    let familiar =
        BlendFitting { deadline: share_of(blending.deadline, 0.5), keeps_predictions: false, ..*blending }
            .run(task)?;
    let like_training_rows = Some(familiar.estimate);
    let Some(gate) = gate else { return Ok((blending.scored_on(familiar, structured)?, like_training_rows)) };
    let is_label = |column: &Column| structure.has_label && structure.groups.contains(&column.name);
    let label = task.features().iter().position(is_label);
    let unlabelled = label.and_then(|_| structured.retaining(|column| !is_label(column)));
    let mut main = blending.run(unlabelled.as_ref().unwrap_or(structured))?;
    main.blend.omitted = label.filter(|_| unlabelled.is_some());
    main.blend.familiar = Some((gate, Box::new(familiar.blend)));
    Ok((main, like_training_rows))
}

/// The blend for rows that repeat no training row. Where a quick model shows that repeats are far easier to predict, a
/// row that was repeated among the training rows gets the blend that `--independent-rows` would fit.
fn serve_repeats(
    blending: &BlendFitting<'_>,
    task: &Task,
    allows: &dyn Fn(&Gate) -> bool,
) -> Result<Blended> {
    let gate =
        repeats_are_easier(task, blending.measure, blending.seed).then(|| Gate::of_repeats(task.features()));
    let Some(gate) = gate.flatten().filter(allows) else { return blending.run(task) };
    let blending = &blending.for_one_of_two();
    let mut main = BlendFitting { deadline: share_of(blending.deadline, 0.5), ..*blending }.run(task)?;
    let familiar = BlendFitting { keeps_predictions: false, ..*blending }
        .run(&task.with_dependence(&Default::default()))?;
    main.blend.familiar = Some((gate, Box::new(familiar.blend)));
    Ok(main)
}

/// The moment at which this share of the time until the deadline has passed.
fn share_of(deadline: Option<Instant>, share: f64) -> Option<Instant> {
    deadline
        .map(|deadline| deadline - deadline.saturating_duration_since(Instant::now()).mul_f64(1.0 - share))
}

//! One blend for one way of dividing the rows: its search, its final fits and its estimate.

use std::time::{Duration, Instant};

use super::findings::{self, Findings};
use super::gains::additive_excess;
use super::members::{Members, take_chosen};
use super::out_of_fold::{HeldOut, refitted};
use super::own_measure::OwnMeasure;
use super::{Account, Allowance, Gains, Lesson, Raced, WholeTable, holdout, share_of};
use crate::base::Result;
use crate::data::Task;
use crate::diagnostics::alarms::pooling;
use crate::diagnostics::scores::{NEGLECT, imbalance, no_better_than_baseline};
use crate::diagnostics::structure::{Structure, possible_ids};
use crate::learners::{Learner, TableSize, text_work};
use crate::measures::Measure;
use crate::model::blend::Blend;
use crate::model::extrapolation::Trends;
use crate::model::intervals::Intervals;
use crate::model::pipeline::Pipeline;

use crate::validation::searching::SearchSettings;
use crate::validation::{
    CrossValidation, Decision, Effort, Estimate, Evidence, FoldScore, Guide, Holdout, OutOfFold, Search,
    Standings, Tried, Workers, searching,
};

/// The share of the time left that a search may take, if it sees all rows and if it sees a sample.
const FOR_SEARCHING: f64 = 0.85;
const FOR_SEARCHING_A_SAMPLE: f64 = 0.35;

/// A table is sampled only if it has this many times the rows of a sample, so that it can spare a holdout too.
const SAMPLED_FROM: f64 = 1.15;

/// Rows' intervals are at least this share of what the errors on the folds suggest.
const LEAST_SHRINKAGE: f64 = 0.8;

/// How to make a blend of a guide's learners.
#[derive(Clone, Copy)]
pub(super) struct BlendFitting<'a> {
    pub measure: Measure,
    pub effort: Option<Effort>,
    pub deadline: Option<Instant>,
    pub seed: u64,
    pub guide: &'a dyn Guide,
    /// If there is one, it chooses the members.
    pub own_measure: Option<&'a OwnMeasure<'a>>,
    /// How many false alarms a miss costs.
    pub miss_cost: f64,
    pub keeps_predictions: bool,
    pub allowance: Option<Allowance>,
    pub workers: Option<&'a dyn Workers>,
    /// If the task is a sample: the whole table, and what was found in the sample.
    pub whole: Option<(&'a dyn WholeTable, &'a Structure)>,
}

/// A blend, and what is known of it.
pub(super) struct Blended {
    pub blend: Blend,
    pub decision: Decision,
    pub estimate: Estimate,
    pub baseline: f64,
    pub race: Vec<Raced>,
    pub gains: Gains,
    pub account: Option<Account>,
    pub findings: Findings,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
    /// The search that it came from.
    searching: SearchSettings,
}

/// A blend's score on the folds, and how far that can be trusted.
struct OnFolds {
    score: f64,
    evidence: Evidence,
    rows: usize,
}

impl OnFolds {
    /// The folds are those of `table`, or of a sample of it.
    fn of(validation: CrossValidation<'_>, predictions: &OutOfFold, measure: Measure, table: &Task) -> Self {
        let standings = Standings::of(validation, measure, &[predictions]);
        let evidence = Evidence::of(&standings, measure, table);
        Self { score: standings.estimates(measure)[0], evidence, rows: validation.task.n_rows() }
    }

    /// The estimate, and all the evidence behind it.
    fn estimate(&self, measure: Measure, holdout: Option<Holdout>) -> (Estimate, Evidence) {
        let measured =
            FoldScore { oriented: measure.oriented(self.score), spread: 0.0, rows: self.rows as f64 };
        let (evidence, estimates) = self.evidence.estimates_with(&[measured], holdout);
        (estimates[0], evidence)
    }

    /// The factor by which a model with this estimate errs less than its fits on the folds.
    fn shrinkage(&self, measure: Measure, estimate: Estimate) -> f64 {
        (-measure.lead(estimate.expected_score, self.score)).exp().clamp(LEAST_SHRINKAGE, 1.0)
    }
}

impl BlendFitting<'_> {
    /// The same for each of a model's two blends.
    pub(super) fn for_one_of_two(&self) -> Self {
        Self { allowance: self.allowance.map(Allowance::halved), ..*self }
    }

    /// Searches on the task's folds, and fits the blend that they choose.
    pub(super) fn run(&self, task: &Task) -> Result<Blended> {
        let (&Self { measure, deadline, seed, .. }, mut shape) = (self, TableSize::with_text(task));
        shape.rows = self.whole.map_or(shape.rows, |(table, _)| table.size().1 as f64);
        let by_time = || deadline.map_or(Effort::Normal, |deadline| effort_within(deadline, shape));
        let (effort, is_bounded) =
            (self.effort.unwrap_or_else(by_time), self.effort.is_some() || deadline.is_none());
        let max_rows = effort.max_rows().min(rows_of_text(
            task,
            is_bounded.then(|| effort.text_budget(shape)),
            deadline,
        ));
        let is_sampled = self.whole.is_some() || task.n_rows() as f64 > SAMPLED_FROM * max_rows as f64;

        let searching = SearchSettings {
            measure,
            max_rows: if is_sampled { max_rows.min(task.n_rows()) } else { task.n_rows() },
            effort: is_bounded.then_some(effort),
            deadline: share_of(deadline, if is_sampled { FOR_SEARCHING_A_SAMPLE } else { FOR_SEARCHING }),
            seed,
        };
        let holdout = is_sampled.then(|| holdout::split(task, seed)).flatten();
        let budget = if is_bounded { effort.final_budget(shape) } else { f64::INFINITY };
        let members =
            Members { task, holdout: holdout.as_ref(), shape, budget, deadline, seed, keeps_one_fit: false };
        let sample = searching.sample(task, holdout.as_ref().map(|split| &split.train[..]));
        let admits = |learner: &Learner| !is_sampled || members.is_affordable(learner);
        searching.run(&sample, self.guide, &admits, self.workers, |search| {
            self.conclude(search, members, searching)
        })
    }

    fn conclude(
        &self,
        mut search: Search<'_>,
        mut members: Members<'_>,
        searching: SearchSettings,
    ) -> Result<Blended> {
        let (measure, task, validation, loss) = (self.measure, members.task, search.folds, search.loss);
        let (sample, (mut among, mut shares)) = (validation.task, members.choose(&search));
        let n_fits =
            |learner: &Learner| if members.is_refitted(learner, sample) { 1 } else { validation.n_folds() };
        let pruning = self.allowance.map(|own| own.prune(&mut search, (&mut among, &mut shares), n_fits));
        members.keeps_one_fit = pruning.is_some_and(|own| own.loss_increase.is_some());
        // Each fold by the shares and the calibration that the other folds choose.
        let cross_fitted;
        match self.own_measure {
            Some(own) => (shares, cross_fitted) = own.choose(&search, &among)?,
            None => cross_fitted = search.cross_fitted(&among),
        }
        // A single learner is calibrated already. What the caller's measure has chosen stays as it is, and so does what is to be read.
        let mut chosen = among
            .iter()
            .zip(&shares)
            .filter(|(_, share)| **share > 0.0)
            .map(|(&index, _)| search.finished[index].learner);
        let is_blend = chosen.clone().count() > 1;
        let is_fixed = self.own_measure.is_some() || chosen.all(Learner::is_readable);
        let calibrate = |predictions: &OutOfFold| {
            (is_blend && !is_fixed).then(|| predictions.cross_calibrated(sample, loss))
        };
        let blended = search.blended(&among, &shares);
        let calibration = calibrate(&blended).map(|(calibration, _)| calibration);
        let mut decision = blended.calibrated(calibration).decision(sample, measure);

        let honest =
            calibrate(&cross_fitted).map_or_else(|| cross_fitted.clone(), |(_, calibrated)| calibrated);
        let on_folds = OnFolds::of(validation, &honest, measure, task);
        let score = |measure| honest.pooled(sample, measure).score;
        let neglects_classes = measure == Measure::Accuracy
            && score(Measure::Accuracy) - score(Measure::BalancedAccuracy) >= NEGLECT;
        let mut warnings = pooling(task, search.finished.iter().map(|tried| tried.learner));
        let later = Vec::from_iter(
            imbalance(task, measure, neglects_classes).into_iter().chain(searching::failures(&search)),
        );
        let race = searching::measured(&search, measure).into_iter();
        let race = race.map(|(tried, measured)| Raced { learner: tried.learner.id, measured }).collect();
        // The guide's forecast is for its own loss and learners.
        let account = Account::of(&search, self.guide)
            .filter(|_| !task.aim.restricts_learners() && !members.keeps_one_fit);
        let (mut gains, mut notes) = (Gains::of(&search, &among, &cross_fitted, on_folds.score), Vec::new());

        if search.seen.runs.len() > 1 && searching.effort != Some(Effort::Quick) {
            gains.additive_excess = additive_excess(&search, &honest, self.deadline);
        }
        let chosen = among.into_iter().zip(shares);
        let mut pipeline = match self.whole {
            Some(whole) => {
                self.fit_on_shares(whole, &members, take_chosen(&mut search, chosen), &mut notes)?
            }
            None => members.fit(search, chosen, &mut notes)?,
        };
        let (trends, bounds) = Trends::of(task);
        pipeline.parts.iter_mut().for_each(|(encoder, _)| encoder.bound(&bounds));
        let mut held_out = members.holdout.map(|split| holdout::predictions(&pipeline, task, &split.test));
        let is_enough = held_out.as_ref().is_some_and(|own| holdout::is_enough(own, task, measure));
        pipeline.calibration = calibration;
        if let Some(own) = &mut held_out {
            let anew = (is_enough && !is_fixed).then(|| own.cross_calibrated_on(own.rows.len(), task, loss));
            if let Some((calibration, _)) = anew {
                (pipeline.calibration, decision) =
                    (Some(calibration), own.calibrated(Some(calibration)).decision(task, measure));
            }
            *own = anew.map_or_else(|| own.calibrated(calibration), |(_, calibrated)| calibrated);
        }
        let holdout = held_out.as_ref().map(|own| Holdout {
            evidence: OnFolds::of(CrossValidation { task, kept: None, ..validation }, own, measure, task)
                .evidence,
            // The members are not fitted again, so they gain nothing more.
            training_rows: self.whole.map_or(task.n_rows(), |(table, _)| table.size().0) as f64,
        });
        let (estimate, evidence) = on_folds.estimate(measure, holdout);
        warnings.extend(self.uselessness(&evidence, validation, &honest, task).into_iter().chain(later));
        let unseen = held_out.as_ref().filter(|_| is_enough).map_or((sample, &honest), |own| (task, own));
        let mut findings = Findings { pruning, ..self.findings(unseen.0, unseen.1)? };
        let intervals = measure.is_regression().then(|| {
            let mut intervals =
                Intervals::fit(validation, &honest, on_folds.shrinkage(measure, estimate), self.deadline);
            if let Some(own) = held_out.filter(|_| is_enough) {
                intervals.measure(&own, task, &Vec::from_iter(&holdout::inputs(task, &own.rows)));
            }
            intervals.within(task, trends)
        });
        let blend = Blend {
            pipeline,
            intervals,
            omitted: None,
            familiar: None,
            unknowns: Default::default(),
            has_exposure: task.aim.exposures.is_some(),
        };
        findings.held_out = self.held_out(&blend, &searching, task, &honest, sample.n_rows())?;
        Ok(Blended {
            blend,
            findings,
            decision,
            estimate,
            baseline: evidence.baseline,
            race,
            gains,
            account,
            warnings,
            notes,
            searching,
        })
    }

    /// The pipeline of these learners with these weights, fitted on shares of the whole table.
    fn fit_on_shares(
        &self,
        (table, found): (&dyn WholeTable, &Structure),
        members: &Members<'_>,
        chosen: Vec<(Tried, f64)>,
        notes: &mut Vec<String>,
    ) -> Result<Pipeline> {
        let (task, held_out) = (members.task, members.holdout.map(|split| &split.test[..]));
        let (has_copies, ids) = (task.dependence.copies.is_some(), possible_ids(task, table.identifiers()));
        let all = (has_copies && task.groups().is_none())
            .then(|| task.features().iter().map(|own| own.name.clone()).collect());
        let lesson = Lesson {
            groups: task.groups().map(|_| found.groups.clone()),
            time: task.times().and(found.time.clone()),
            keys: ids.iter().map(|name| vec![name.clone()]).chain(all).collect(),
            has_copies,
            task: task.select_with_codes(held_out.unwrap_or(&[0])),
            has_holdout: held_out.is_some(),
            members: chosen
                .into_iter()
                .map(|(tried, weight)| (tried.learner.id.to_owned(), weight, tried.calibration))
                .collect(),
            measure: self.measure,
            seed: self.seed,
        };
        let (pipeline, [n_rows, n_shares]) = lesson.taught(table)?;
        let measured = held_out.map(|own| format!(", and measured the model on {} others", own.len()));
        notes.push(format!(
            "searched on a sample of {} rows; fitted the members on {n_rows} rows in {n_shares} shares{}",
            task.n_rows(),
            measured.unwrap_or_default()
        ));
        Ok(pipeline)
    }

    /// The blend with the estimate and the intervals that the folds of `task` give, which has the same rows in other
    /// groups or another order. Its learners run on those folds with the weights and calibrations that they have.
    pub(super) fn scored_on(&self, mut blended: Blended, task: &Task) -> Result<Blended> {
        let (measure, pipeline) = (self.measure, &blended.blend.pipeline);
        let sample = blended.searching.sample(task, None);
        let validation = blended.searching.validation(&sample)?;
        let predictions = refitted(pipeline, validation)?;
        let on_folds = OnFolds::of(validation, &predictions, measure, task);
        let (estimate, evidence) = on_folds.estimate(measure, None);
        if measure.is_regression() {
            let intervals = Intervals::fit(
                validation,
                &predictions,
                on_folds.shrinkage(measure, estimate),
                self.deadline,
            );
            blended.blend.intervals = Some(intervals.within(task, Trends::of(task).0));
        }
        blended.findings =
            Findings { pruning: blended.findings.pruning, ..self.findings(&sample, &predictions)? };
        blended.findings.held_out =
            self.held_out(&blended.blend, &blended.searching, task, &predictions, sample.n_rows())?;
        let warning = self
            .uselessness(&evidence, validation, &predictions, task)
            .filter(|own| !blended.warnings.contains(own));
        blended.warnings.extend(warning);
        Ok(Blended { estimate, baseline: evidence.baseline, ..blended })
    }

    /// The warning that the blend is of no use, if it may be. The user's threshold may well cost accuracy, so under one the
    /// probabilities are judged.
    fn uselessness(
        &self,
        evidence: &Evidence,
        validation: CrossValidation<'_>,
        predictions: &OutOfFold,
        task: &Task,
    ) -> Option<String> {
        match task.aim.cutoff {
            Some(_) => no_better_than_baseline(
                &OnFolds::of(validation, predictions, Measure::LogLoss, task).evidence,
                Measure::LogLoss,
            ),
            None => no_better_than_baseline(evidence, self.measure),
        }
    }

    fn findings(&self, task: &Task, predictions: &OutOfFold) -> Result<Findings> {
        let own_score = self.own_measure.map(|own| own.estimate(task, predictions)).transpose()?;
        Ok(Findings {
            consequences: findings::consequences(task, predictions, self.miss_cost),
            own_score,
            held_out: None,
            pruning: None,
        })
    }

    /// The predictions of the task's rows, if those are wanted. The given ones are from folds of so many of its rows.
    fn held_out(
        &self,
        blend: &Blend,
        searching: &SearchSettings,
        task: &Task,
        given: &OutOfFold,
        n_rows: usize,
    ) -> Result<Option<HeldOut>> {
        Ok(match self.keeps_predictions {
            false => None,
            true if n_rows == task.n_rows() => Some(HeldOut::of(blend, task, given)),
            true => Some(HeldOut::of(blend, task, &refitted(&blend.pipeline, searching.validation(task)?)?)),
        })
    }
}

/// The most rows to search on, by the work of scoring their texts on every fold: it is held to its
/// budget, and to a share of the time.
fn rows_of_text(task: &Task, budget: Option<f64>, deadline: Option<Instant>) -> usize {
    const FOLDS: f64 = 5.0;

    const SHARE_OF_TIME: f64 = 0.12;
    // Fewer rows than these would choose badly. A time limit must be kept even so.
    const LEAST: [f64; 2] = [2000.0, 100.0];
    let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()).as_nanos() as f64);
    let (works, a_row) = ([budget, left.map(|own| SHARE_OF_TIME * own)], FOLDS * text_work(task));
    let rows = works
        .into_iter()
        .zip(LEAST)
        .filter_map(|(work, least)| Some((work.filter(|_| a_row > 0.0)? / a_row).max(least)));
    rows.fold(f64::INFINITY, f64::min) as usize
}

/// The greatest effort whose usual work on its sample would end by the deadline.
fn effort_within(deadline: Instant, shape: TableSize) -> Effort {
    let fits = |effort: &Effort| {
        let sample = TableSize { rows: shape.rows.min(effort.max_rows() as f64), ..shape };
        Instant::now() + Duration::from_nanos((effort.budget(sample) / FOR_SEARCHING_A_SAMPLE) as u64)
            < deadline
    };
    Effort::ALL.iter().copied().rfind(fits).unwrap_or(Effort::Quick)
}

//! Which learners a model can afford, and their final fits.

use std::collections::BTreeMap;
use std::time::Instant;

use crate::base::Result;
use crate::base::random::derive;
use crate::base::runtime::Progress;
use crate::data::encode::ScoredTexts;
use crate::data::strata::Split;
use crate::data::{Encoder, Encoding, Task};
use crate::learners::{Learner, TableSize, Training, TrainingJob, ValidationRows, text_work};
use crate::model::pipeline::{Member, Pipeline};
use crate::numeric::statistics::argmax;
use crate::validation::searching::cannot_fit;
use crate::validation::{Search, Tried};

/// On a table of more cells than this, only learners that keep them in bins are tried.
const MAX_DENSE_CELLS: f64 = 1e7;

/// A learner that can end at a deadline is fitted anew if there is time for this share of its usual work.
const WORTH_STARTING: f64 = 0.3;

/// The whole table, and the work and time that fitting on it may take.
#[derive(Clone, Copy)]
pub(super) struct Members<'a> {
    pub task: &'a Task,
    /// The rows that members learn from, and those held out, if any are.
    pub holdout: Option<&'a Split>,
    pub shape: TableSize,
    pub budget: f64,
    pub deadline: Option<Instant>,
    pub seed: u64,
    /// Whether every member is fitted anew, so that the model has one fit of each.
    pub keeps_one_fit: bool,
}

impl Members<'_> {
    /// The work of fitting a learner on all rows, if it takes as long as it did on the folds.
    fn work(&self, tried: &Tried) -> f64 {
        tried.length() * tried.learner.search_cost(self.shape)
    }

    /// Whether a learner is worth trying on a sample, since it could be fitted on all rows.
    pub(super) fn is_affordable(&self, learner: &Learner) -> bool {
        let has_room = matches!(learner.encoding, Encoding::Native | Encoding::Generated)
            || self.shape.rows * self.shape.width <= MAX_DENSE_CELLS;
        has_room && self.shape.encoding(learner.encoding) + learner.full_cost(self.shape) <= self.budget
    }

    /// The finished learners that the blend is chosen among, and their shares.
    ///
    /// After a search on a sample, members give way until the rest can be fitted on all rows within the budget: first
    /// those with the least share for their work.
    pub(super) fn choose(&self, search: &Search<'_>) -> (Vec<usize>, Vec<f64>) {
        let mut among = Vec::from_iter(0..search.finished.len());
        loop {
            let shares = search.blending(&among).select();
            let work = |(&index, &share): (&usize, &f64)| {
                if share > 0.0 { self.work(&search.finished[index]) } else { 0.0 }
            };
            let works = Vec::from_iter(among.iter().zip(&shares).map(work));
            if search.folds.task.n_rows() as f64 == self.shape.rows
                || works.iter().sum::<f64>() <= self.budget
                || shares.contains(&1.0)
            {
                return (among, shares);
            }
            among.remove(argmax(&Vec::from_iter(
                works.iter().zip(&shares).map(|(work, share)| work / (share * share + 1e-9)),
            )));
        }
    }

    /// Whether the model has one fit of this learner on all rows, in place of its fits on the folds of the sample.
    pub(super) fn is_refitted(&self, learner: &Learner, sample: &Task) -> bool {
        self.keeps_one_fit
            || sample.n_rows() < self.task.n_rows()
            || self.task.dependence.leaves_rows_out()
            || !learner.is_bagged()
    }

    /// The pipeline of these finished learners with these shares. Their blend is not yet calibrated.
    ///
    /// A bagged learner keeps its fits on the folds, unless those lack rows that matter: all beyond a sample, or the
    /// latest. Any other is fitted anew on all rows but the holdout, if there is time.
    pub(super) fn fit(
        &self,
        mut search: Search<'_>,
        shares: impl Iterator<Item = (usize, f64)>,
        notes: &mut Vec<String>,
    ) -> Result<Pipeline> {
        let (task, sample) = (self.task, search.folds.task);
        let is_sampled = sample.n_rows() < task.n_rows();
        let chosen = take_chosen(&mut search, shares);
        let is_refitted = |learner: &Learner| self.is_refitted(learner, sample);
        let all_work: f64 = chosen
            .iter()
            .filter(|(tried, _)| is_refitted(tried.learner))
            .map(|(tried, _)| self.work(tried))
            .sum();
        let progress = Progress::start("fitting on all rows", all_work as u64 + 1);

        // Members by encoding, and by fold unless they are fitted on all rows.
        let mut parts = BTreeMap::<(Encoding, Option<usize>), Vec<Member>>::new();
        let mut wholes = BTreeMap::<Encoding, (Encoder, Training)>::new();
        let rows = self.holdout.map_or_else(|| Vec::from_iter(0..task.n_rows()), |split| split.train.clone());
        let (mut late, texts) = (Vec::new(), ScoredTexts::default());
        for (tried, weight) in chosen {
            let (work, Tried { learner, bag, calibration, .. }) = (self.work(&tried), tried);
            let encoding = learner.encoding;
            let least = if wholes.is_empty() { self.shape.rows * text_work(task) } else { 0.0 }
                + if wholes.contains_key(&encoding) { 0.0 } else { self.shape.encoding(encoding) }
                + work * if learner.fits_folds_together() { WORTH_STARTING } else { 1.0 };
            if is_refitted(learner) && search.clock.allows(least, self.deadline) {
                let (encoder, training) = wholes
                    .entry(encoding)
                    .or_insert_with(|| Training::sharing(task, &rows, encoding, &texts));
                let held_out = self.holdout.filter(|_| learner.stops_early()).map(|split| &split.test);
                let held_out = held_out.map(|rows| (rows, encoder.encode(task.inputs(), rows)));
                let validation = held_out.as_ref().map(|(rows, x)| ValidationRows::of(task, rows, x));
                let job = TrainingJob { training, validation, seed: derive(self.seed, "model", 0) };
                let fitted = learner
                    .fit_each(&[job], self.deadline)
                    .map_err(|failure| cannot_fit(learner.id, &failure))?;
                let members = fitted.0.into_iter().map(|predictor| Member {
                    learner: learner.id.to_owned(),
                    weight,
                    calibration,
                    predictor,
                });
                parts.entry((encoding, None)).or_default().extend(members);
                progress.advance(work as u64);
                continue;
            }
            late.extend(is_refitted(learner).then_some(learner.id));
            let weight = weight / bag.predictors.len() as f64;
            for (fold, predictor) in bag.predictors.into_iter().enumerate() {
                parts.entry((encoding, Some(fold))).or_default().push(Member {
                    learner: learner.id.to_owned(),
                    weight,
                    calibration,
                    predictor,
                });
            }
        }
        if is_sampled {
            let measured =
                self.holdout.map(|split| format!(", and measured the model on {} others", split.test.len()));
            notes.push(format!(
                "searched on a stratified sample of {} of the {} rows{}",
                sample.n_rows(),
                task.n_rows(),
                measured.unwrap_or_default()
            ));
        }
        if !late.is_empty() {
            notes.push(format!(
                "there was no time to fit {} on all rows, so the model has the fits on the folds",
                late.join(", ")
            ));
        }
        let part = |((encoding, fold), members): ((Encoding, Option<usize>), _)| match fold {
            Some(fold) => (search.folds.encoder(fold, encoding), members),
            None => (wholes[&encoding].0.clone(), members),
        };
        Ok(Pipeline {
            parts: parts.into_iter().map(part).collect(),
            calibration: None,
            n_outputs: task.n_outputs(),
        })
    }
}

/// Takes from a search those finished learners that have a share, the heaviest first.
pub(super) fn take_chosen(
    search: &mut Search<'_>,
    shares: impl Iterator<Item = (usize, f64)>,
) -> Vec<(Tried, f64)> {
    let mut finished = Vec::from_iter(std::mem::take(&mut search.finished).into_iter().map(Some));
    let chosen = shares
        .filter(|&(_, share)| share > 0.0)
        .filter_map(|(index, share)| Some((finished[index].take()?, share)));
    let mut chosen = Vec::from_iter(chosen);
    chosen.sort_by(|a, b| b.1.total_cmp(&a.1));
    chosen
}

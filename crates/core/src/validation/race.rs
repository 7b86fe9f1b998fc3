//! The race: cross-validation in stages, from which candidates drop out once the evidence is against them.

use super::cross_validation::{Attempt, Candidate, CrossValidation, Predicted};
use crate::base::runtime::Progress;
use crate::learners::Failure;
use crate::measures::Measure;
use crate::numeric::statistics::{argmax, mean, quantile, sorted};

/// The rules of a race.
///
/// A candidate drops out when, under each measure, it trails the leader by `margin` plus some standard errors.
pub(crate) struct Race<'a> {
    /// What progress calls it.
    pub name: &'static str,
    /// The numbers of folds that are run together before losers drop out. No stage spans two repeats.
    pub stages: &'a [usize],
    /// The folds that are run even if one candidate is left.
    pub min_folds: usize,
    pub measures: &'a [Measure],
    pub margin: f64,
    /// How many standard errors, for a task of this many effective rows.
    pub standard_errors: fn(f64) -> f64,
    /// The candidates that stay in for the whole first repeat, however they fare.
    pub exempt: &'a [usize],
}

/// The predictions so far. A candidate has them for the first so many folds.
pub(crate) struct Standings {
    class_counts: Vec<usize>,
    truths: Vec<Vec<u32>>,
    predictions: Vec<Vec<Vec<u32>>>,
    /// For each candidate, the rows and probabilities that its attempts came with.
    pub probabilities: Vec<Vec<(usize, Vec<f64>)>>,
    /// For each candidate, why it first failed, if it has.
    pub failures: Vec<Option<Failure>>,
    /// The candidates that are still in.
    pub active: Vec<usize>,
}

impl Race<'_> {
    /// Runs stages until they end or one candidate is left.
    ///
    /// Before each, `affordable(standings, its folds)` is asked. A no ends the race once `min_folds` are done.
    pub(crate) fn run<C: Candidate<Output = Attempt> + ?Sized>(
        &self,
        validation: CrossValidation<'_>,
        candidates: &[&C],
        mut affordable: impl FnMut(&Standings, usize) -> bool,
    ) -> Standings {
        let mut standings = Standings::new(validation.task.class_counts(), candidates.len());
        let progress =
            Progress::start(self.name, (self.stages.iter().sum::<usize>() * candidates.len()) as u64);
        for &n_folds in self.stages {
            let (first, is_affordable) = (standings.n_folds(), affordable(&standings, n_folds));
            if first >= self.min_folds && (standings.active.len() < 2 || !is_affordable) {
                break;
            }
            let running: Vec<&C> = standings.active.iter().map(|&candidate| candidates[candidate]).collect();
            for fold in validation.run(first..first + n_folds, &running, &progress) {
                standings.record(validation.task.labels_of(&fold.test_rows), fold.outputs);
            }
            progress.advance((n_folds * (candidates.len() - running.len())) as u64);
            let exempt = if standings.n_folds() < validation.resampling.folds { self.exempt } else { &[] };
            standings.active = self.survivors(&standings, exempt);
        }
        standings
    }

    fn survivors(&self, standings: &Standings, exempt: &[usize]) -> Vec<usize> {
        let leaders: Vec<(Measure, usize)> =
            self.measures.iter().filter_map(|&measure| Some((measure, standings.leader(measure)?))).collect();
        let stays = |candidate: &usize| {
            exempt.contains(candidate)
                || leaders
                    .iter()
                    .any(|&(measure, leader)| !self.trails(standings, *candidate, leader, measure))
        };
        standings.active.iter().copied().filter(stays).collect()
    }

    /// A paired test on single rows: only those that one of the two gets right tell anything.
    fn trails(&self, standings: &Standings, candidate: usize, leader: usize, measure: Measure) -> bool {
        let Standings { class_counts, truths, predictions, .. } = standings;
        let weights = measure.row_weights(class_counts);
        let (mut sum, mut squares, mut n_rows) = (0.0, 0.0, 0.0);
        for ((truth, own), leaders) in truths.iter().zip(&predictions[candidate]).zip(&predictions[leader]) {
            for ((&truth, &own), &leaders) in truth.iter().zip(own).zip(leaders) {
                let difference =
                    weights[truth as usize] * (f64::from(leaders == truth) - f64::from(own == truth));
                (sum, squares, n_rows) = (sum + difference, squares + difference * difference, n_rows + 1.0);
            }
        }
        // Rows tell less when a few of them carry much of the weight.
        let effective_rows = class_counts.iter().sum::<usize>() as f64 / mean(&weights);
        sum > self.margin * n_rows + (self.standard_errors)(effective_rows) * squares.sqrt()
    }
}

impl Standings {
    fn new(class_counts: Vec<usize>, n_candidates: usize) -> Self {
        let (predictions, active) = (vec![Vec::new(); n_candidates], (0..n_candidates).collect());
        let (probabilities, failures) = (vec![Vec::new(); n_candidates], vec![None; n_candidates]);
        Self { class_counts, truths: Vec::new(), predictions, probabilities, failures, active }
    }

    /// Adds a fold: its labels, and the attempt of each candidate that is still in.
    fn record(&mut self, truth: Vec<u32>, attempts: Vec<Attempt>) {
        for (&candidate, attempt) in self.active.iter().zip(attempts) {
            let predicted = attempt.unwrap_or_else(|failure| {
                self.failures[candidate].get_or_insert(failure);
                // A fit that fails predicts no class, so it loses the fold.
                Predicted { labels: vec![u32::MAX; truth.len()], ..Predicted::default() }
            });
            self.predictions[candidate].push(predicted.labels);
            self.probabilities[candidate].extend(predicted.probabilities);
        }
        self.truths.push(truth);
    }

    /// The folds that have been run.
    pub(crate) fn n_folds(&self) -> usize {
        self.truths.len()
    }

    /// The folds that a candidate has lasted.
    pub(crate) fn folds_of(&self, candidate: usize) -> usize {
        self.predictions[candidate].len()
    }

    /// A candidate's score on each of its folds.
    pub(crate) fn scores(&self, candidate: usize, measure: Measure) -> Vec<f64> {
        let folds = self.truths.iter().zip(&self.predictions[candidate]);
        folds.map(|(truth, predicted)| measure.score(truth, predicted)).collect()
    }

    fn leader(&self, measure: Measure) -> Option<usize> {
        let means: Vec<f64> =
            self.active.iter().map(|&candidate| mean(&self.scores(candidate, measure))).collect();
        self.active.get(argmax(&means)).copied()
    }

    /// Each candidate's mean score, corrected for how easy the folds were that it did not see; NaN if it saw none.
    pub(crate) fn estimates(&self, measure: Measure) -> Vec<f64> {
        let by_fold: Vec<Vec<f64>> =
            (0..self.predictions.len()).map(|candidate| self.scores(candidate, measure)).collect();
        // Those still in tell how easy each fold is: by their median, since one may have failed on it.
        let ease = |fold: usize| {
            let gains =
                self.active.iter().map(|&candidate| by_fold[candidate][fold] - mean(&by_fold[candidate]));
            quantile(&sorted(gains), 0.5)
        };
        let ease: Vec<f64> = (0..self.n_folds()).map(ease).collect();
        by_fold
            .iter()
            .map(|own| (mean(own) + (mean(&ease) - mean(&ease[..own.len()]))).clamp(0.0, 1.0))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Task;
    use crate::numeric::Matrix;
    use crate::validation::{Fold, Resampling};

    const RACE: Race<'_> = Race {
        name: "test",
        stages: &[1, 1, 3],
        min_folds: 2,
        measures: &[Measure::Accuracy],
        margin: 0.003,
        standard_errors: |_| 2.0,
        exempt: &[],
    };

    /// Gets this many of the 100 test rows wrong on each fold; `None` fails.
    struct WrongOn([Option<usize>; 5]);

    impl Candidate for WrongOn {
        type Output = Attempt;

        fn run(&self, fold: &Fold<'_>) -> Attempt {
            let wrong = self.0[fold.index].ok_or("failed")?;
            let label = |(place, &row): (usize, &usize)| (row % 2) as u32 ^ u32::from(place < wrong);
            Ok(Predicted {
                labels: fold.test_rows.iter().enumerate().map(label).collect(),
                ..Predicted::default()
            })
        }
    }

    fn run(race: Race<'_>, errors: &[[Option<usize>; 5]], affordable: bool) -> Standings {
        let task = Task::from_matrix(&Matrix::zeros(500, 1), &[0, 1].repeat(250));
        let validation = CrossValidation::new(&task, Resampling { folds: 5, repeats: 1, seed: 0 }).unwrap();
        let candidates: Vec<WrongOn> = errors.iter().copied().map(WrongOn).collect();
        race.run(validation, &Vec::from_iter(&candidates), |_, _| affordable)
    }

    fn assert_estimates(standings: &Standings, due: &[f64]) {
        let found = standings.estimates(Measure::Accuracy);
        assert!(found.iter().zip(due).all(|(found, due)| (found - due).abs() < 1e-12), "{found:?}");
    }

    #[test]
    fn a_clear_loser_drops_out_and_is_not_flattered_by_its_easy_fold() {
        let errors = [[0, 20, 0, 0, 0], [4, 20, 0, 0, 0], [10, 0, 0, 0, 0]].map(|folds| folds.map(Some));
        let standings = run(RACE, &errors, false);
        assert_eq!((&standings.active[..], standings.n_folds(), standings.folds_of(2)), (&[0, 1][..], 2, 1));
        // The second fold is 18 points harder for the median survivor, and it is half of the folds.
        assert_estimates(&standings, &[0.9, 0.88, 0.81]);
    }

    #[test]
    fn one_candidate_that_fails_on_a_fold_does_not_make_the_fold_hard() {
        let failing = [Some(0), None, None, None, None];
        let race = Race { exempt: &[0], ..RACE };
        assert_estimates(
            &run(race, &[failing, [Some(0); 5], [Some(0); 5], [Some(50); 5]], false),
            &[0.5, 1.0, 1.0, 0.5],
        );
    }

    #[test]
    fn it_ends_with_one_candidate_left_unless_a_loser_is_exempt() {
        let errors = [[Some(0); 5], [Some(30); 5]];
        let standings = run(RACE, &errors, true);
        assert_eq!([standings.folds_of(0), standings.folds_of(1)], [2, 1]);
        let standings = run(Race { exempt: &[1], ..RACE }, &errors, true);
        assert_eq!((standings.folds_of(1), standings.active), (5, vec![0]));
    }
}

//! The race: cross-validation in stages, from which candidates drop out once the evidence is against them.

use super::cross_validation::{Attempt, Candidate, CrossValidation};
use super::standings::Standings;
use crate::base::runtime::Progress;
use crate::measures::Measure;

/// The rules of a race.
///
/// A candidate drops out when, under each measure, it trails the leader by `margin` plus some standard errors.
pub(crate) struct Race<'a> {
    /// What progress calls it.
    pub name: &'static str,
    /// The numbers of folds that are run together before losers drop out. After the first repeat, each is a whole one.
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

impl Race<'_> {
    /// Runs stages until they end or one candidate is left. Rows in an order alone have one repeat.
    ///
    /// Before each, `affordable(standings, its folds)` is asked. A no ends the race once `min_folds` are done.
    pub(crate) fn run<'t, C: Candidate<Output = Attempt> + ?Sized>(
        &self,
        validation: CrossValidation<'t>,
        candidates: &[&C],
        mut affordable: impl FnMut(&Standings<'_>, usize) -> bool,
    ) -> Standings<'t> {
        let (task, one_repeat) = (validation.task, validation.resampling.folds);
        let mut standings = Standings::new(validation, self.measures, candidates.len());
        let progress =
            Progress::start(self.name, (self.stages.iter().sum::<usize>() * candidates.len()) as u64);
        let mut first = 0;
        for &n_folds in self.stages {
            let goes_on = affordable(&standings, n_folds) && standings.active.len() > 1;
            let is_spent = first >= one_repeat && task.times().is_some() && task.groups().is_none();
            if is_spent || (first >= self.min_folds && standings.n_folds() > 0 && !goes_on) {
                break;
            }
            let running: Vec<&C> = standings.active.iter().map(|&candidate| candidates[candidate]).collect();
            standings.record(validation.run(first..first + n_folds, &running, &progress));
            progress.advance((n_folds * (candidates.len() - running.len())) as u64);
            first += n_folds;
            if standings.n_folds() > 0 {
                standings.active =
                    self.survivors(&standings, if first < one_repeat { self.exempt } else { &[] });
            }
        }
        standings
    }

    fn survivors(&self, standings: &Standings<'_>, exempt: &[usize]) -> Vec<usize> {
        let mut survivors = Vec::from(exempt);
        for &measure in self.measures {
            let (leader, errors) =
                (standings.leader(measure), (self.standard_errors)(standings.effective_rows(measure)));
            survivors.extend(standings.active.iter().filter(|&&candidate| {
                let (gap, error) = standings.gap(leader, candidate, measure);
                gap <= self.margin + errors * error
            }));
        }
        standings.active.iter().copied().filter(|candidate| survivors.contains(candidate)).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use super::*;
    use crate::data::Task;
    use crate::measures::Predictions;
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

        fn run_fold(&self, fold: &Fold) -> Attempt {
            let wrong = self.0[fold.index].ok_or("failed")?;
            let label = |(place, &row): (usize, &usize)| (row % 2) as u32 ^ u32::from(place < wrong);
            Ok(Predictions::of_labels(fold.test_rows.iter().enumerate().map(label).collect()).into())
        }
    }

    fn validation() -> CrossValidation<'static> {
        static TASK: LazyLock<Task> =
            LazyLock::new(|| Task::from_matrix(&Matrix::zeros(500, 1), &[0, 1].repeat(250)));
        CrossValidation::new(&TASK, Resampling { folds: 5, repeats: 6, seed: 0 })
            .unwrap()
            .under(Measure::Accuracy)
    }

    fn run(race: Race<'_>, errors: &[[Option<usize>; 5]], affordable: bool) -> Standings<'static> {
        let validation = validation();
        let candidates: Vec<WrongOn> = errors.iter().copied().map(WrongOn).collect();
        race.run(validation, &Vec::from_iter(&candidates), |_, _| affordable)
    }

    fn assert_estimates(standings: &Standings<'_>, due: &[f64]) {
        let found = standings.estimates(Measure::Accuracy);
        assert!(found.iter().zip(due).all(|(found, due)| (found - due).abs() < 1e-12), "{found:?}");
    }

    #[test]
    fn a_clear_loser_drops_out_and_gains_nothing_from_its_easy_fold() {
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

    /// Gets the rows below this number wrong, in whichever fold they are.
    struct WrongBelow(usize);

    impl Candidate for WrongBelow {
        type Output = Attempt;

        fn run_fold(&self, fold: &Fold) -> Attempt {
            let labels =
                fold.test_rows.iter().map(|&row| (row % 2) as u32 ^ u32::from(row < self.0)).collect();
            Ok(Predictions::of_labels(labels).into())
        }
    }

    #[test]
    fn the_same_three_rows_are_no_more_evidence_in_six_repeats_than_in_one() {
        let race = Race { stages: &[5; 6], ..RACE };
        let standings = race.run(validation(), &[&WrongBelow(0), &WrongBelow(3)], |_, _| true);
        let (gap, error) = standings.gap(0, 1, Measure::Accuracy);
        assert_eq!((standings.n_folds(), standings.active.len()), (30, 2));
        assert!((gap - 3.0 / 500.0).abs() < 1e-12 && (error - 3f64.sqrt() / 500.0).abs() < 1e-9);
    }
}

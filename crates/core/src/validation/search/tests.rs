//! Which learners a search runs, and what it makes of them.

use std::time::Instant;

use super::*;
use crate::base::random::{normal, stream};
use crate::measures::Measure;
use crate::validation::Resampling;

/// Rows whose class is whether two columns have the same sign, which no line can tell.
fn crossed(n_rows: usize) -> Task {
    let random = &mut stream(0, "test", 0);
    let mut x = Matrix::zeros(n_rows, 2);
    x.values_mut().fill_with(|| normal(random));
    let labels = Vec::from_iter(x.rows().map(|row| u32::from(row[0] * row[1] > 0.0)));
    Task::from_matrix(&x, &labels)
}

fn search<'a>(task: &'a Task, ids: &[&str], budget: f64, deadline: Option<Instant>) -> Search<'a> {
    let order = Vec::from_iter(ids.iter().map(|id| Learner::named(id).unwrap()));
    let resampling = Resampling::of(crate::learners::Portfolio::Tuned, None, None, 0);
    let limits = Limits { budget, deadline, ..Limits::NONE };
    Search::run(CrossValidation::of_any_size(task, resampling), &order, limits, Loss::Log)
}

fn ids(tried: &[Tried]) -> Vec<&str> {
    tried.iter().map(|tried| tried.learner.id).collect()
}

#[test]
fn with_no_budget_or_no_time_only_the_first_learner_that_works_runs() {
    let task = crossed(300);
    for (budget, deadline) in [(0.0, None), (f64::INFINITY, Some(Instant::now()))] {
        // A regressor fails on classes.
        let found = search(&task, &["ridge", "lda", "knn", "decision_tree"], budget, deadline);
        assert_eq!((ids(&found.finished), found.skipped.len()), (vec!["lda"], 2));
        assert_eq!(found.failures[0].0, "ridge");
    }
}

#[test]
fn a_cheap_learner_runs_after_one_that_the_budget_has_no_room_for() {
    let task = crossed(300);
    let budget = 1.01 * search(&task, &["lda", "knn"], f64::INFINITY, None).clock.work;
    let found = search(&task, &["lda", "random_forest", "knn"], budget, None);
    assert_eq!((ids(&found.finished), found.skipped.len()), (vec!["lda", "knn"], 1));
    assert!(found.clock.work <= budget);
}

#[test]
fn the_worthiest_learner_runs_next_and_each_other_has_its_reason() {
    struct Promising;
    impl Guide for Promising {
        fn prospects(&self, _: &Seen) -> Vec<Prospect> {
            let all = [
                ("naive_bayes", 1e-9, 1.0),
                ("decision_tree", 0.01, 1.0),
                ("lda", 1.0, 1.0),
                ("knn", 0.1, 1.0),
                ("mlp", 1e3, 1e6),
                ("adaboost", 0.1, 1.0),
            ];
            all.map(|(id, gain, length)| Prospect { learner: Learner::named(id).unwrap(), gain, length })
                .to_vec()
        }
    }
    let task = crossed(300);
    let folds =
        CrossValidation::of_any_size(&task, Resampling::of(crate::learners::Portfolio::Tuned, None, None, 0));
    let limits = Limits { budget: 1e9, price: 1e-14, admits: &|own| own.id != "adaboost", ..Limits::NONE };
    let found = Search::run(folds, &Promising, limits, Loss::Log);
    assert_eq!(ids(&found.finished), ["lda", "knn", "decision_tree"]);
    let skipped = Vec::from_iter(found.skipped.iter().map(|(learner, why)| (learner.id, *why)));
    assert_eq!(
        skipped,
        [("adaboost", Obstacle::Size), ("mlp", Obstacle::Budget), ("naive_bayes", Obstacle::LittleGain)]
    );
}

#[test]
fn a_costly_learner_without_hope_is_dropped_after_its_first_folds() {
    let task = crossed(1500);
    let found = search(&task, &["knn", "logistic_regression"], f64::INFINITY, None);
    assert_eq!((ids(&found.finished), ids(&found.dropped)), (vec!["knn"], vec!["logistic_regression"]));
    assert_eq!(found.dropped[0].bag.predictors.len(), FIRST_FOLDS);
}

#[test]
fn a_poor_learner_has_hope_if_a_little_of_it_helps() {
    // The blend is confidently wrong on every twentieth row. An even guess loses more, yet softens those.
    let blend = Vec::from_iter((0..4000).map(|row| if row % 20 == 0 { 0.001 } else { 0.999 }));
    assert!(!is_hopeless(&[0.5; 4000], &blend, Loss::Log));
    assert!(is_hopeless(&[0.5; 4000], &[0.9; 4000], Loss::Log));
}

#[test]
fn a_blend_loses_no_more_than_its_best_member_and_choosing_it_on_other_folds_costs_a_little() {
    let task = crossed(300);
    let found = search(&task, &["decision_tree", "knn", "random_forest"], f64::INFINITY, None);
    let all = Vec::from_iter(0..found.finished.len());
    let loss = |predictions: &OutOfFold| predictions.pooled(&task, Measure::LogLoss).score;
    let best = found.finished.iter().map(|tried| loss(&tried.bag.out_of_fold)).fold(f64::MAX, f64::min);
    let chosen = loss(&found.blended(&all, &found.blending(&all).select()));
    let honest = loss(&found.cross_fitted(&all));
    assert!(all.len() > 1 && chosen <= best + 1e-6, "{chosen} against {best}");
    assert!(chosen < honest && honest < 1.5 * chosen, "{chosen} against {honest}");
}

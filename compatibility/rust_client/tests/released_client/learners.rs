//! Learners, measures and the benchmark.

use std::cmp::Ordering;

use metakin_core::benchmark::{Benchmark, Benchmarking, LearnerResult};
use metakin_core::learners::{Failure, Learner, Model, Training};
use metakin_core::{Error, Measure, Portfolio, Scale, TTest};

#[test]
fn measures_score_labels() {
    let score: fn(Measure, &[u32], &[u32]) -> f64 = Measure::score;
    assert_eq!(score(Measure::Accuracy, &[0, 0, 0, 1], &[0, 0, 0, 0]), 0.75);
    assert_eq!(score(Measure::BalancedAccuracy, &[0, 0, 0, 1], &[0, 0, 0, 0]), 0.5);
    let name: &'static str = Measure::BalancedAccuracy.name();
    assert_eq!((name, name.parse()), ("balanced-accuracy", Ok(Measure::BalancedAccuracy)));
    assert_eq!(Measure::default().to_string(), "accuracy");
    assert_eq!((Measure::ALL[0], Measure::NAMES[0]), (Measure::Accuracy, "accuracy"));
}

#[test]
fn a_t_test_compares_scores() {
    let (high, low) = ([0.9, 0.91, 0.92, 0.9], [0.5, 0.52, 0.5, 0.51]);
    assert_eq!(TTest::Corrected.compare(&high, &low, 2), Ordering::Greater);
    assert!(TTest::Paper.p_value(&high, &low, 2).is_some_and(|p_value| p_value < 0.05));
}

#[test]
fn portfolios_list_static_learners() {
    let ids: Vec<&'static str> = metakin_core::learners::Portfolio::Paper.ids();
    assert_eq!(ids, ["weighted_knn", "discretised_bayes", "gain_ratio_tree"]);
    let learners: &'static [Learner] = Portfolio::Standard.learners();
    assert_eq!((learners.len(), Portfolio::Standard.folds_and_repeats()), (11, (5, 2)));
    let svm: &'static Learner = Learner::named("rbf_svm").unwrap();
    let id: &'static str = svm.id;
    assert_eq!((id, svm.scikit_learn), ("rbf_svm", Some(("svm", "SVC()"))));
    assert!(matches!(Learner::named("absent"), Err(Error::Unknown { what: "learner", .. })));
}

#[test]
fn a_learner_fits_and_predicts() -> Result<(), Failure> {
    let task = crate::penguins();
    let x = task.matrix(Scale::MinMax).unwrap();
    let training = Training::new(x.clone(), task.labels(), task.n_classes());
    let model: Model = Learner::named("decision_tree").unwrap().fit(&training, 0)?;
    assert!(Measure::Accuracy.score(task.labels(), &model.predict(&x)) > 0.99);
    let probabilities = model.probabilities(&x);
    assert_eq!((probabilities.n_rows(), probabilities.n_columns()), (344, 3));
    assert!(model.size() > 1);
    Ok(())
}

#[test]
fn a_benchmark_ranks_learners() -> metakin_core::Result<()> {
    let mut request = Benchmarking::default();
    request.learners = vec!["naive_bayes".to_owned(), "lda".to_owned()];
    (request.folds, request.repeats, request.timings) = (Some(3), Some(2), true);
    let chosen: Vec<&'static Learner> = request.chosen()?;
    let Benchmark { results, superior, folds, repeats, .. } = request.run(&crate::penguins())?;
    let LearnerResult { learner, mean, ref scores, fit_seconds, ref failed, .. } = results[0];
    let (best, superior): (&'static str, Vec<&'static str>) = (learner, superior);
    assert_eq!((chosen.len(), best, scores.len(), folds * repeats), (2, "lda", 6, 6));
    assert!(mean > Some(0.97) && fit_seconds.is_some() && failed.is_none() && superior.is_empty());
    Ok(())
}

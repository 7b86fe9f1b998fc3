//! Hand-worked scores, and influences against numerical derivatives. The Python tests compare with scikit-learn.

use rand::RngExt;

use super::*;
use crate::base::random::stream;

fn truth(labels: &[u32], positive: Option<u32>) -> TrueClasses {
    let n_classes = *labels.iter().max().unwrap() as usize + 1;
    TrueClasses { labels: labels.to_vec(), weights: vec![1.0; labels.len()], n_classes, positive }
}

fn judge(measure: Measure, truth: &TrueClasses, labels: &[u32], probabilities: &Matrix) -> Scored {
    let predictions =
        Predictions::Classes { labels: labels.to_vec(), probabilities: Some(probabilities.clone()) };
    measure.judge(&Truth::Classes(truth.clone()), &predictions)
}

#[test]
fn balanced_accuracy_weighs_present_classes_equally() {
    let (truth, predicted) = ([0, 0, 0, 0, 2], [0, 0, 0, 1, 0]);
    assert_eq!(Measure::Accuracy.score(&truth, &predicted), 0.6);
    assert_eq!(Measure::BalancedAccuracy.score(&truth, &predicted), 0.375);
}

/// From the most probable down, the rows are positive, negative, one of each tied, and negative.
#[test]
fn hand_worked_scores_and_baselines() {
    let (truth, chances) = (truth(&[1, 0, 1, 0, 0], Some(1)), [0.9, 0.8, 0.4, 0.4, 0.1]);
    let probabilities = Matrix::from_fn(5, 2, |row, class| [1.0 - chances[row], chances[row]][class]);
    let log_loss = -(0.9f64 * 0.2 * 0.4 * 0.6 * 0.9).ln() / 5.0;
    let entropy = -(0.4 * 0.4f64.ln() + 0.6 * 0.6f64.ln());
    let due = [
        (0.6, 0.6),
        (7.0 / 12.0, 0.5),
        (4.5 / 6.0, 0.5),
        (0.75, 0.4),
        (log_loss, entropy),
        (0.5, 4.0 / 7.0),
        (1.0 / 6.0, 0.0),
    ];
    for (&measure, (score, baseline)) in Measure::ALL.iter().zip(due) {
        assert!(
            (judge(measure, &truth, &[1, 1, 0, 0, 0], &probabilities).score - score).abs() < 1e-12,
            "{measure}"
        );
        assert!((measure.baseline(&Truth::Classes(truth.clone())) - baseline).abs() < 1e-12, "{measure}");
        assert!((measure.score_of(measure.oriented(score)) - score).abs() < 1e-12, "{measure}");
    }
}

#[test]
fn an_influence_is_the_derivative_of_the_score() {
    const STEP: f64 = 1e-6;
    for (n_classes, positive) in [(2, Some(0)), (4, None), (4, Some(2))] {
        let mut random = stream(0, "test", n_classes as usize);
        let mut classes = || Vec::from_iter((0..40).map(|_| random.random_range(0..n_classes)));
        let (mut truth, predicted) = (truth(&classes(), positive), classes());
        truth.weights.fill_with(|| random.random_range(0.2..3.0));
        let probabilities =
            Matrix::from_fn(40, truth.n_classes, |_, _| f64::from(random.random_range(1..9)) / 10.0);
        for &measure in Measure::of(TaskKind::Classification) {
            let Scored { score, influences } = judge(measure, &truth, &predicted, &probabilities);
            for (row, influence) in influences.iter().enumerate() {
                let mut moved = truth.clone();
                moved.weights[row] *= 1.0 + STEP;
                let slope = (judge(measure, &moved, &predicted, &probabilities).score - score) / STEP;
                assert!((slope - influence).abs() < 1e-6, "{measure}, {positive:?}: {slope} and {influence}");
            }
        }
    }
}

#[test]
fn few_rows_of_a_class_that_matters_are_few_rows() {
    let truth = truth(&[vec![0; 90], vec![1; 10]].concat(), Some(1));
    let rows = [Measure::Accuracy, Measure::BalancedAccuracy, Measure::F1]
        .map(|measure| measure.effective_rows(&Truth::Classes(truth.clone())));
    assert!(rows.iter().zip([100.0, 36.0, 36.0]).all(|(found, due)| (found - due).abs() < 1e-9), "{rows:?}");
}

//! The reasons and warnings of a recommendation, in plain words.

use super::Ranked;
use crate::answers::similar::Neighbour;
use crate::data::Task;
use crate::features::landmarks::Landmarks;
use crate::learners::{Boundary, Learner, Portfolio};
use crate::measures::Measure;
use crate::numeric::statistics::extremes;

/// With fewer known tables, ranges and chances rest on too little.
const FEW_TABLES: usize = 20;

pub(super) struct Facts<'a> {
    pub task: &'a Task,
    pub measure: Measure,
    pub landmarks: Option<Landmarks<'a>>,
    pub ranking: &'a [Ranked],
    pub neighbours: &'a [Neighbour],
}

/// The best score in trial runs among the learners that are wanted; −∞ if none has one.
fn best_of(landmarks: Landmarks<'_>, measure: Measure, wanted: &dyn Fn(&Learner) -> bool) -> f64 {
    let scores = Portfolio::Standard.learners().iter().zip(landmarks.scores(measure));
    extremes(scores.filter(|(learner, _)| wanted(learner)).map(|(_, score)| score)).1
}

impl Facts<'_> {
    pub(super) fn reasons(&self) -> Vec<String> {
        let first = &self.ranking[0].learner;
        let mut reasons = self.landmarks.map(|landmarks| self.trial_reasons(landmarks)).unwrap_or_default();
        let agreeing =
            self.neighbours.iter().filter(|neighbour| neighbour.appropriate.contains(first)).count();
        if 2 * agreeing > self.neighbours.len() {
            reasons.push(format!(
                "It was among the best on {agreeing} of the {} nearest known tables.",
                self.neighbours.len()
            ));
        }
        reasons
    }

    fn trial_reasons(&self, landmarks: Landmarks<'_>) -> Vec<String> {
        let points = |wanted: &dyn Fn(&Learner) -> bool| 100.0 * best_of(landmarks, self.measure, wanted);
        let (first, rows, baseline) =
            (&*self.ranking[0].learner, landmarks.sampled_rows(), 100.0 * landmarks.baseline(self.measure));
        let (who, score) = match points(&|learner| learner.id == first) {
            score if score.is_finite() && self.ranking[0].scikit_learn.is_some() => (first, score),
            _ => ("the best built-in learner", points(&|_| true)),
        };
        let mut reasons = vec![format!(
            "In trial runs on {rows} rows {who} scored {score:.1}%; always the largest class scores {baseline:.1}%."
        )];
        let [linear, trees, smooth] = [Boundary::Linear, Boundary::Trees, Boundary::Smooth]
            .map(|boundary| points(&|learner| learner.boundary == boundary));
        reasons.push(match trees.max(smooth) - linear {
            lead if lead > 1.0 => {
                format!("Linear models trail by {lead:.1} points, so straight boundaries do not suffice.")
            }
            _ => format!(
                "A linear model reaches {linear:.1}%, and flexible ones add little or nothing to that."
            ),
        });
        match trees - smooth {
            lead if lead > 1.5 && trees > linear => reasons.push(format!(
                "Trees lead kNN, the SVM and the network by {lead:.1} points, a sign of thresholds, skew or \
                 idle columns."
            )),
            lead if lead < -1.5 && smooth > linear => reasons.push(format!(
                "Smooth models lead trees by {:.1} points, a sign that many columns matter together.",
                -lead
            )),
            _ => {}
        }
        reasons
    }

    pub(super) fn warnings(&self, is_outlier: bool, n_known: usize) -> Vec<String> {
        let mut warnings = Vec::new();
        if is_outlier {
            warnings.push(
                "This table is unlike all that the knowledge base holds, so trust the advice \
             less; --race measures it."
                    .to_owned(),
            );
        }
        if n_known < FEW_TABLES {
            warnings.push(format!(
                "The knowledge base has only {n_known} such tables, so ranges and chances are rough."
            ));
        }
        let mut neglects_small_classes = false;
        if let Some(landmarks) = self.landmarks {
            let best = |measure| best_of(landmarks, measure, &|_| true);
            let baseline = landmarks.baseline(self.measure);
            // The best of many learners exceeds the baseline by chance alone, by up to about two standard errors.
            if best(self.measure)
                <= baseline + 2.0 * (baseline * (1.0 - baseline) / landmarks.tested_rows()).sqrt()
            {
                warnings.push(no_better_than(baseline));
            }
            neglects_small_classes = best(Measure::Accuracy) - best(Measure::BalancedAccuracy) >= 0.1;
        }
        warnings.extend(imbalance(self.task, self.measure, neglects_small_classes));
        warnings
    }
}

pub(crate) fn no_better_than(baseline: f64) -> String {
    format!("Nothing clearly beats always answering the majority class ({:.1}%).", 100.0 * baseline)
}

/// The warning that accuracy may mislead, if one class dominates or learners are seen to neglect much smaller ones.
pub(crate) fn imbalance(task: &Task, measure: Measure, neglects_small_classes: bool) -> Option<String> {
    let (smallest, largest) =
        extremes(task.class_counts().iter().map(|&count| count as f64 / task.n_rows() as f64));
    let is_imbalanced = largest >= 0.75 || (largest >= 5.0 * smallest && neglects_small_classes);
    (is_imbalanced && measure == Measure::Accuracy).then(|| {
        format!(
            "The classes are imbalanced ({:.1}% of rows against {:.1}%); if the small ones matter, use \
             --measure balanced-accuracy.",
            100.0 * largest,
            100.0 * smallest
        )
    })
}

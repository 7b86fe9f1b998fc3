//! The reasons and warnings of a recommendation, in plain words.

use super::Ranked;
use crate::data::Task;
use crate::diagnostics::scores::{NEGLECT, imbalance, no_better_than_baseline};
use crate::learners::{Boundary, Learner, Portfolio};
use crate::measures::Measure;
use crate::meta::experience::{Part, Profile, landmarks_of};
use crate::meta::landmarks::Landmarks;
use crate::meta::similar::Neighbour;
use crate::numeric::statistics::extremes;
use crate::validation::Evidence;

/// With fewer known tables, intervals and chances rest on too little.
const FEW_TABLES: usize = 20;

pub(super) struct Facts<'a> {
    pub task: &'a Task,
    pub measure: Measure,
    pub profile: &'a Profile,
    /// The evidence of the race, or else of the trial runs.
    pub evidence: Option<Evidence>,
    pub ranking: &'a [Ranked],
    pub neighbours: &'a [Neighbour],
}

/// The best score in trial runs among the learners that are wanted, negated if lower is better; −∞ if none has one.
fn best_of(landmarks: &Landmarks<'_>, measure: Measure, wanted: &dyn Fn(&Learner) -> bool) -> f64 {
    let scores = Portfolio::Standard.of(measure.kind()).iter().zip(&landmarks.scores);
    extremes(scores.filter(|(learner, _)| wanted(learner)).map(|(_, &score)| measure.upward(score))).1
}

impl Facts<'_> {
    pub(super) fn reasons(&self) -> Vec<String> {
        let first = &self.ranking[0].learner;
        let mut reasons = landmarks_of(self.profile, self.measure)
            .map(|landmarks| self.trial_reasons(&landmarks))
            .unwrap_or_default();
        reasons.extend(
            self.ranking[0]
                .nearest
                .iter()
                .map(|nearest| format!("Elsewhere, the nearest to the first choice is {nearest}.")),
        );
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

    fn trial_reasons(&self, landmarks: &Landmarks<'_>) -> Vec<String> {
        let (measure, first, rows) = (self.measure, &*self.ranking[0].learner, landmarks.sampled_rows());
        let best = |wanted: &dyn Fn(&Learner) -> bool| best_of(landmarks, measure, wanted);
        let written = |upward: f64| measure.written(measure.upward(upward));
        let lead = |lead: f64| match measure.is_regression() {
            true => format!("{:.0}% of the error", 100.0 * measure.regret(lead)),
            false => measure.digits(lead) + if measure.is_percentage() { " points" } else { "" },
        };
        let gap = |first: f64, second: f64| measure.lead(measure.upward(first), measure.upward(second));
        // Errors differ by more percent than accuracies do by points.
        let (unit, straight, kernel) = match measure.is_regression() {
            true => (3.0, "a straight line does", "the kernel"),
            false => (1.0, "straight boundaries do", "the SVM"),
        };
        let (who, score) = match best(&|learner| learner.id == first) {
            score
                if score.is_finite()
                    && (self.ranking[0].scikit_learn.is_some() || self.ranking[0].nearest.is_some()) =>
            {
                (first, score)
            }
            _ => ("the best built-in learner", best(&|_| true)),
        };
        let mut reasons = vec![format!(
            "In trial runs on {rows} rows {who} scored {}; {} scores {}.",
            written(score),
            measure.baseline_answer(),
            measure.written(self.evidence.map_or(landmarks.baseline, |evidence| evidence.baseline)),
        )];
        let [linear, trees, smooth] = [Boundary::Linear, Boundary::Trees, Boundary::Smooth]
            .map(|boundary| best(&|learner| learner.boundary == boundary));
        // Differences among learners that have learned nothing are chance.
        if self.evidence.is_some_and(|evidence| !evidence.beats_baseline()) {
            return reasons;
        }
        reasons.push(match gap(trees.max(smooth), linear) {
            gap if gap > 0.01 * unit => {
                format!("Linear models trail by {}, so {straight} not suffice.", lead(gap))
            }
            _ => format!(
                "A linear model reaches {}, and flexible ones add little or nothing to that.",
                written(linear)
            ),
        });
        match gap(trees, smooth) {
            gap if gap > 0.015 * unit && trees > linear => reasons.push(format!(
                "Trees lead kNN, {kernel} and the network by {}, a sign of thresholds, skew or idle columns.",
                lead(gap)
            )),
            gap if gap < -0.015 * unit && smooth > linear => reasons.push(format!(
                "Smooth models lead trees by {}, a sign that many columns matter together.",
                lead(-gap)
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
                "The knowledge base has only {n_known} such tables, so intervals and chances are rough."
            ));
        }
        warnings.extend(self.evidence.and_then(|evidence| no_better_than_baseline(&evidence, self.measure)));
        let neglects_small_classes = self.profile.get(&Part::Landmarks).is_some_and(|values| {
            let best = |measure| best_of(&Landmarks::of_classes(values, measure), measure, &|_| true);
            best(Measure::Accuracy) - best(Measure::BalancedAccuracy) >= NEGLECT
        });
        warnings.extend(imbalance(self.task, self.measure, neglects_small_classes));
        warnings
    }
}

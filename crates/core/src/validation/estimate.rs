//! From a cross-validated score to what new rows from the same source will give.
//!
//! Four things part the two. The best of many scores owes something to chance; the final model learns from more rows than
//! a fold does; a small lead over the baseline may be no lead at all; and the table is itself a sample. All is worked
//! out on the scale of [`Measure::oriented`]. The constants were fitted on draws from large tables: see
//! docs/reference/fit.md.

use serde::{Deserialize, Serialize};

use super::optimism::optimism;
use super::standings::Standings;
use crate::data::Task;
use crate::measures::{Measure, TrueClasses, TrueNumbers, Truth};
use crate::numeric::statistics::extremes;

/// The standard normal quantile that leaves a tenth on each side.
pub(crate) const Z: f64 = 1.281_551_565_544_600_4;

/// Folds share training rows, so a score varies more than independent rows would make it (Bates, Hastie and
/// Tibshirani, 2021). It does so by the second factor if it rests on the order of the probabilities, which folds pool
/// from different fits, or on errors without bounds.
const INFLATION: f64 = 1.1;
const HIGH_INFLATION: f64 = 1.25;

/// When the rows grow by a factor of e, this share of the room for improvement is gained, give or take the second.
const GAIN: f64 = 0.12;
const GAIN_SPREAD: f64 = 0.1;

/// The gain is expected only until the rows have grown by this factor, since the room that is left may all be noise.
/// More must be measured on a [`Holdout`].
const MAX_GROWTH: f64 = 2.0;

/// A fold trains on this share of the rows.
const TRAINED: f64 = 0.8;

/// This share of a forecast's error bears on new rows. The rest is the noise of the folds that it was judged by.
const OF_FORECAST: f64 = 0.5;

/// A lead over the baseline counts from this many standard errors, once the optimism of being chosen is taken from it.
const LEAD_ERRORS: f64 = 1.4;

/// A score counts as worse than guessing from this many standard errors.
const SHORTFALL_ERRORS: f64 = 3.0;

/// The variance of a score of probabilities may be this many times less than a share's would be on as many rows.
const SMOOTHNESS: f64 = 3.0;

/// In a regression, the room for improvement is the lead over the baseline, up to this.
const MAX_ROOM: f64 = 2.5;
/// However alike its errors seem, the variance of a regression's oriented score is at least this for one row.
const LEAST_VARIANCE: f64 = 0.3;
/// Large errors are rare, so a table more likely has too few than too many. The worse end of a regression's range is
/// this many times as far.
const SKEW: f64 = 1.3;

/// The score to expect on new rows, in the measure's own units, with its 80% interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The score to expect.
    pub expected_score: f64,
    /// The lower end of the interval.
    pub low: f64,
    /// The upper end of the interval.
    pub high: f64,
}

/// A learner's cross-validated score, as measured or as forecast.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FoldScore {
    pub oriented: f64,
    /// For a forecast, its standard error.
    pub spread: f64,
    /// The rows of the task or sample whose folds it is about.
    pub rows: f64,
}

/// What a model that learned from more rows than the folds' did has scored on rows that it had not seen.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Holdout {
    pub evidence: Evidence,
    pub training_rows: f64,
}

/// What a race says of how far its scores can be trusted.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Evidence {
    measure: Measure,
    /// The score of the best answer that is the same for every row.
    pub baseline: f64,
    /// The share of the leader's lead over that to believe in; 0 if it may well be chance.
    trust: f64,
    /// The oriented score of guessing, and the shortfall from it that chance can explain.
    guessing: (f64, f64),
    leader: f64,
    /// How much of the leader's oriented score comes from being chosen as the best.
    optimism: f64,
    /// A share that is counted on this many rows would vary as the leader's oriented score does. A regression's oriented score has a
    /// variance of 1 over this.
    rows: f64,
    table_rows: f64,
    /// Whether new rows are later ones. More of the earlier rows are not expected to help with those.
    is_ordered: bool,
}

impl Evidence {
    /// The race ran on `table`, or on a sample of it.
    pub(crate) fn of(standings: &Standings<'_>, measure: Measure, table: &Task) -> Self {
        if measure.is_regression() {
            return Self::of_regression(standings, measure, table);
        }
        let (task, leader) = (standings.task(), standings.leader(measure));
        let (score, influences) = (standings.score(leader, measure), standings.influences(leader, measure));
        let (tested, all) =
            (TrueClasses::of(task, standings.tested().iter().copied()), Truth::of(table, 0..table.n_rows()));
        let (oriented, slope) = (measure.oriented(score), measure.oriented_slope(score));
        let (variance, n_clusters) = standings.variance(&influences);
        let within = standings.variance(&within_classes(influences, standings.tested(), &tested)).0;
        // A sample and its folds are stratified, so the classes' shares are as sure as the whole table makes them.
        let is_stratified = !task.dependence.is_given() && table.weights().is_none();
        let share = if is_stratified { tested.labels.len() as f64 / table.n_rows() as f64 } else { 1.0 };
        let tested = Truth::Classes(tested);
        let variance = slope * slope * (within + (variance - within).max(0.0) * share) * for_few(n_clusters);

        let effective_rows = measure.effective_rows(&tested);
        let most_rows = match measure {
            Measure::Accuracy => measure.effective_rows(&all).min(effective_rows / share),
            _ if measure.has_threshold() => effective_rows,
            _ => SMOOTHNESS * effective_rows,
        };
        // With an order, new rows have the classes' shares of the later ones.
        let baseline =
            Some(measure.baseline(&tested)).filter(|own| task.times().is_some() && own.is_finite());
        let baseline = baseline.unwrap_or_else(|| measure.baseline(&all));
        let optimism = optimism(standings, measure);
        let lead = oriented - optimism - measure.oriented(baseline);
        let lead_error = (slope * slope * within * for_few(n_clusters) + effective_rows.powi(-2)).sqrt();
        let guessing = match measure {
            Measure::Accuracy => 1.0 / task.n_classes() as f64,
            Measure::LogLoss | Measure::F1 => 0.0,
            _ => measure.oriented(baseline),
        };
        Self {
            measure,
            baseline,
            trust: beyond(lead, LEAD_ERRORS * lead_error),
            guessing: (
                guessing,
                SHORTFALL_ERRORS * (guessing * (1.0 - guessing) / effective_rows.min(n_clusters)).sqrt(),
            ),
            leader: oriented,
            optimism,
            rows: match oriented * (1.0 - oriented) {
                // One cluster shows no variance, and says no more than one row.
                _ if n_clusters < 2.0 => 1.0,
                ..1e-12 => most_rows,
                of_one_row => (of_one_row / variance).max(1.0).min(most_rows),
            },
            table_rows: table.n_rows() as f64,
            is_ordered: task.dependence.leaves_rows_out(),
        }
    }

    fn of_regression(standings: &Standings<'_>, measure: Measure, table: &Task) -> Self {
        let (task, leader) = (standings.task(), standings.leader(measure));
        let (score, tested) =
            (standings.score(leader, measure), TrueNumbers::of(task, standings.tested().iter().copied()));
        let (oriented, slope, constant) =
            (measure.oriented(score), measure.oriented_slope(score), measure.of_constant(&tested));
        let variance = |influences: &[f64]| {
            let (variance, n_clusters) = standings.variance(influences);
            if n_clusters < 2.0 { 1.0 } else { variance * for_few(n_clusters) }
        };
        let mut influences =
            Vec::from_iter(standings.influences(leader, measure).iter().map(|own| slope * own));
        let rows = (1.0 / variance(&influences))
            .min(measure.effective_rows(&Truth::Numbers(tested)) / LEAST_VARIANCE);
        for (&row, of_constant) in standings.tested().iter().zip(&constant.influences) {
            influences[row] -= measure.oriented_slope(constant.score) * of_constant;
        }
        // With an order, new rows are like the later ones.
        let baseline = match task.times().is_some() && constant.score.is_finite() {
            true => constant.score,
            false => measure.baseline(&Truth::of(table, 0..table.n_rows())),
        };
        let optimism = optimism(standings, measure);
        Self {
            measure,
            baseline,
            trust: beyond(
                oriented - optimism - measure.oriented(constant.score),
                LEAD_ERRORS * variance(&influences).sqrt(),
            ),
            guessing: (f64::NEG_INFINITY, 0.0),
            leader: oriented,
            optimism,
            rows,
            table_rows: table.n_rows() as f64,
            is_ordered: task.dependence.leaves_rows_out(),
        }
    }

    /// Whether some learner clearly beats the baseline.
    pub(crate) fn beats_baseline(&self) -> bool {
        self.trust > 0.0
    }

    fn inflation(&self) -> f64 {
        let is_high = self.measure.needs_probabilities() && !self.measure.has_threshold();
        if is_high { HIGH_INFLATION } else { INFLATION }
    }

    /// The standard error of the leader's oriented score.
    pub(crate) fn error(&self) -> f64 {
        (if self.measure.is_regression() { 1.0 } else { self.leader * (1.0 - self.leader) } / self.rows)
            .sqrt()
    }

    /// The estimate of each learner that the choice was among. They keep their order.
    fn estimates(&self, scores: &[FoldScore]) -> Vec<Estimate> {
        let best = extremes(scores.iter().map(|score| score.oriented)).1;
        let estimate = |score: &FoldScore| {
            let (oriented, further) = self.grown(*score, best, self.table_rows);
            self.estimate(oriented, further)
        };
        scores.iter().map(estimate).collect()
    }

    /// The estimates of learners whose first may also have been scored on a holdout, and all the evidence together.
    ///
    /// What the folds forecast for the holdout and what it gave are weighed by their precisions, so a holdout with few
    /// rows of a rare class counts for little. The other learners keep their distances from the first.
    pub(crate) fn estimates_with(
        &self,
        scores: &[FoldScore],
        holdout: Option<Holdout>,
    ) -> (Self, Vec<Estimate>) {
        let Some((Holdout { evidence: seen, training_rows }, &first)) = holdout.zip(scores.first()) else {
            return (*self, self.estimates(scores));
        };
        let best = extremes(scores.iter().map(|score| score.oriented)).1;
        let (forecast, further) = self.grown(first, best, training_rows);
        // Both variances are those of a score between the two, since a perfect score shows none.
        let middle = forecast.midpoint(seen.leader);
        let of_one_row =
            if self.measure.is_regression() { 1.0 } else { (middle * (1.0 - middle)).max(1e-12) };
        let forecast_rows = 1.0 / (self.inflation().powi(2) / self.rows + further.powi(2) / of_one_row);
        let rows = forecast_rows + seen.rows;
        let leader = forecast + seen.rows / rows * (seen.leader - forecast);
        let both = Self { leader, rows, optimism: 0.0, trust: self.trust.max(seen.trust), ..*self };
        let estimate = |&FoldScore { oriented, spread, .. }: &FoldScore| {
            let moved = self.measure.possible(leader + oriented - first.oriented);
            let room = both.room(moved, self.table_rows / training_rows);
            // The learning curve goes on, at half the slope that was seen.
            let slope = (leader - first.oriented) / (training_rows / (TRAINED * first.rows)).ln().max(1.0);
            let gain =
                (0.5 * slope * (self.table_rows / training_rows).ln().min(1.0)).clamp(0.0, GAIN * room);
            let spread = if oriented == first.oriented { 0.0 } else { OF_FORECAST * spread };
            both.estimate(moved + gain, spread.hypot(gain))
        };
        (both, scores.iter().map(estimate).collect())
    }

    /// The room for improvement of a learner with this oriented score, times the logarithm of the rows' growth.
    fn room(&self, oriented: f64, growth: f64) -> f64 {
        let most = if self.measure.is_regression() { MAX_ROOM } else { 1.0 - oriented };
        growth.ln().max(0.0) * (oriented - self.measure.oriented(self.baseline)).clamp(0.0, most)
    }

    /// A learner's oriented score without its optimism once it learns from this many rows, and the standard error of that
    /// which the rows' own leaves out.
    fn grown(
        &self,
        FoldScore { oriented, spread, rows }: FoldScore,
        best: f64,
        training_rows: f64,
    ) -> (f64, f64) {
        // The further a learner trails, the less its score owes to being among the best.
        let optimism = self.optimism * (-(best - oriented) / (2.0 * self.optimism).max(1e-12)).exp();
        let growth = training_rows / (TRAINED * rows);
        let gain = if self.is_ordered { 0.0 } else { GAIN * self.room(oriented, growth.min(MAX_GROWTH)) };
        let further = (OF_FORECAST * spread).hypot(GAIN_SPREAD * self.room(oriented, growth));
        (self.measure.possible(oriented - optimism + gain), further)
    }

    fn estimate(&self, corrected: f64, further: f64) -> Estimate {
        let baseline = self.measure.oriented(self.baseline);
        let (guessing, by_chance) = self.guessing;
        let expected = if corrected > baseline {
            baseline + self.trust * (corrected - baseline)
        } else {
            corrected + (guessing - corrected).max(0.0) * (1.0 - beyond(guessing - corrected, by_chance))
        };
        let (low, high) =
            (self.end(expected, further, -1.0), self.end(expected.max(corrected), further, 1.0));
        let [low, high] = [low, high].map(|end| self.measure.score_of(end));
        let expected_score =
            if expected == baseline { self.baseline } else { self.measure.score_of(expected) };
        Estimate {
            expected_score,
            low: low.min(high).min(expected_score),
            high: low.max(high).max(expected_score),
        }
    }

    /// An end of Wilson's interval, or for a regression of the normal one, widened by a `further` standard error
    /// that is independent of the rows'.
    fn end(&self, oriented: f64, further: f64, side: f64) -> f64 {
        if self.measure.is_regression() {
            return oriented
                + side
                    * Z
                    * (self.inflation() * self.error() * if side < 0.0 { SKEW } else { 1.0 }).hypot(further);
        }
        let unit = (Z * self.inflation()).powi(2) / self.rows;
        let reach = (unit * (oriented * (1.0 - oriented) + unit / 4.0)).sqrt();
        let end = (oriented + unit / 2.0 + side * reach) / (1.0 + unit);
        oriented + side * (end - oriented).hypot(Z * further)
    }
}

/// The share of a difference to believe in: none up to what chance explains, and soon after nearly all.
fn beyond(difference: f64, by_chance: f64) -> f64 {
    if difference > by_chance { 1.0 - (by_chance / difference).powi(4) } else { 0.0 }
}

/// The factor for a variance that few clusters have shown: Bessel's, and about that of Student's t at 80%.
fn for_few(n_clusters: f64) -> f64 {
    let degrees = (n_clusters - 1.0).max(1.0);
    (1.0 + 1.0 / degrees) * (1.0 + 0.8 / degrees).powi(2)
}

/// The influences that are left if the classes' shares are held fixed. The baseline has none.
fn within_classes(mut influences: Vec<f64>, rows: &[usize], truth: &TrueClasses) -> Vec<f64> {
    let (weights, mut sums) = (truth.class_weights(), vec![0.0; truth.n_classes]);
    rows.iter().zip(&truth.labels).for_each(|(&row, &label)| sums[label as usize] += influences[row]);
    for (&row, (label, weight)) in rows.iter().zip(truth.rows()) {
        influences[row] -= weight * sums[label as usize] / weights[label as usize];
    }
    influences
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::stream;
    use crate::measures::Predictions;
    use crate::numeric::Matrix;
    use crate::validation::{Attempt, Candidate, CrossValidation, Fold, Race, Resampling};
    use rand::RngExt;

    /// Gets each row right with this chance, by a stream of this seed.
    struct Noisy(f64, u64);

    impl Candidate for Noisy {
        type Output = Attempt;

        fn run_fold(&self, fold: &Fold) -> Attempt {
            let label =
                |&row: &usize| (row % 2) as u32 ^ u32::from(!stream(self.1, "test", row).random_bool(self.0));
            Ok(Predictions::of_labels(fold.test_rows.iter().map(label).collect()).into())
        }
    }

    /// The best score of ten learners that are each right with this chance on 200 rows, and the estimate for it.
    fn best_of_ten(chance: f64, seed: u64) -> (f64, Estimate) {
        let task = Task::from_matrix(&Matrix::zeros(200, 1), &[0, 1].repeat(100));
        let validation = CrossValidation::new(&task, Resampling { folds: 5, repeats: 1, seed }).unwrap();
        let (measures, exempt) = (&[Measure::Accuracy], &[]);
        let race = Race {
            name: "",
            stages: &[5],
            min_folds: 5,
            measures,
            margin: 1.0,
            standard_errors: |_| 0.0,
            exempt,
        };
        let learners = Vec::from_iter((0..10).map(|learner| Noisy(chance, 10 * seed + learner)));
        let standings =
            race.run(validation.under(Measure::Accuracy), &Vec::from_iter(&learners), |_, _| true);
        let oriented = extremes(standings.estimates(Measure::Accuracy)).1;
        // These learners gain nothing from more rows.
        let score = FoldScore { oriented, spread: 0.0, rows: 250.0 };
        (oriented, Evidence::of(&standings, Measure::Accuracy, &task).estimates(&[score])[0])
    }

    #[test]
    fn the_best_of_equal_learners_is_expected_to_do_what_each_can() {
        for chance in [0.5, 0.8] {
            let (scores, estimates): (Vec<f64>, Vec<Estimate>) =
                (0..100).map(|seed| best_of_ten(chance, seed)).unzip();
            let expected = estimates.iter().map(|estimate| estimate.expected_score).sum::<f64>() / 100.0;
            assert!(
                scores.iter().sum::<f64>() / 100.0 > chance + 0.04 && (expected - chance).abs() < 0.01,
                "{expected}"
            );
            let held =
                estimates.iter().filter(|estimate| (estimate.low..=estimate.high).contains(&chance)).count();
            assert!(held >= 75, "{held}");
        }
    }

    #[test]
    fn a_perfect_score_is_not_certain() {
        let Estimate { expected_score, low, high } = best_of_ten(1.0, 0).1;
        assert!(expected_score > 0.999 && high == 1.0 && (0.98..0.995).contains(&low), "{low}");
    }
}

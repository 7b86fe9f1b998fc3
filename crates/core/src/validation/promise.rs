//! From a cross-validated score to what new rows from the same source will give.
//!
//! Four things part the two. The best of many scores owes something to luck; the final model learns from more rows than
//! a fold does; a small lead over the baseline may be no lead at all; and the table is itself a sample. All is worked
//! out on the scale of [`Measure::merit`]. The constants were fitted on draws from large tables: see docs/scores.md.

use super::optimism::optimism;
use super::standings::Standings;
use crate::data::Task;
use crate::measures::{Measure, Truth};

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

/// This share of a forecast's error bears on new rows. The rest is the luck of the folds that it was judged by.
const OF_FORECAST: f64 = 0.5;

/// A lead over the baseline counts from this many standard errors, once the luck of being chosen is taken from it.
const LEAD_ERRORS: f64 = 1.4;

/// A score counts as worse than guessing from this many standard errors.
const SHORTFALL_ERRORS: f64 = 3.0;

/// The variance of a score of probabilities may be this many times less than a share's would be on as many rows.
const SMOOTHNESS: f64 = 3.0;

/// In a regression, the room for improvement is the lead over the baseline, up to this.
const MAX_ROOM: f64 = 2.5;
/// However alike its errors seem, the variance of a regression's merit is at least this for one row.
const LEAST_VARIANCE: f64 = 0.3;
/// Large errors are rare, so a table more likely has too few than too many. The worse end of a regression's range is
/// this many times as far.
const SKEW: f64 = 1.3;

/// What to expect on new rows, in the measure's own units. `low` and `high` are the ends of an 80% range.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Promise {
    pub expected_score: f64,
    pub low: f64,
    pub high: f64,
}

/// A learner's cross-validated score, as measured or as forecast.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Estimate {
    pub merit: f64,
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
    /// The share of the leader's lead over that to believe in; 0 if it may well be luck.
    trust: f64,
    /// The merit of guessing, and the shortfall from it that luck can explain.
    guessing: (f64, f64),
    leader: f64,
    /// How much of the leader's merit comes from being chosen as the best.
    optimism: f64,
    /// A share that is counted on this many rows would vary as the leader's merit does. A regression's merit has a
    /// variance of 1 over this.
    rows: f64,
    table_rows: f64,
    /// Whether new rows are later ones. More of the earlier rows are not expected to help with those.
    is_ordered: bool,
}

impl Evidence {
    /// The race ran on `table`, or on a sample of it.
    pub(crate) fn of(standings: &Standings<'_>, measure: Measure, table: &Task) -> Self {
        if measure.is_of_numbers() {
            return Self::of_numbers(standings, measure, table);
        }
        let (task, leader) = (standings.task(), standings.leader(measure));
        let (score, influences) = (standings.score(leader, measure), standings.influences(leader, measure));
        let (tested, all) =
            (Truth::of(task, standings.tested().iter().copied()), Truth::of(table, 0..table.n_rows()));
        let (merit, slope) = (measure.merit(score), measure.merit_slope(score));
        let (variance, n_clusters) = standings.variance(&influences);
        let within = standings.variance(&within_classes(influences, standings.tested(), &tested)).0;
        // A sample and its folds are stratified, so the classes' shares are as sure as the whole table makes them.
        let is_stratified = !task.dependence.is_given() && table.weights().is_none();
        let share = tested.labels.len() as f64
            / if is_stratified { table.n_rows() } else { tested.labels.len() } as f64;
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
        let lead = merit - optimism - measure.merit(baseline);
        let lead_error = (slope * slope * within * for_few(n_clusters) + effective_rows.powi(-2)).sqrt();
        let guessing = match measure {
            Measure::Accuracy => 1.0 / task.n_classes() as f64,
            Measure::LogLoss | Measure::F1 => 0.0,
            _ => measure.merit(baseline),
        };
        Self {
            measure,
            baseline,
            trust: beyond(lead, LEAD_ERRORS * lead_error),
            guessing: (
                guessing,
                SHORTFALL_ERRORS * (guessing * (1.0 - guessing) / effective_rows.min(n_clusters)).sqrt(),
            ),
            leader: merit,
            optimism,
            rows: match merit * (1.0 - merit) {
                // One cluster shows no variance, and says no more than one row.
                _ if n_clusters < 2.0 => 1.0,
                ..1e-12 => most_rows,
                of_one_row => (of_one_row / variance).max(1.0).min(most_rows),
            },
            table_rows: table.n_rows() as f64,
            is_ordered: task.times().is_some(),
        }
    }

    fn of_numbers(standings: &Standings<'_>, measure: Measure, table: &Task) -> Self {
        let (task, leader) = (standings.task(), standings.leader(measure));
        let (score, tested) =
            (standings.score(leader, measure), Truth::of(task, standings.tested().iter().copied()));
        let (merit, slope, constant) =
            (measure.merit(score), measure.merit_slope(score), measure.of_constant(&tested));
        let variance = |influences: &[f64]| {
            let (variance, n_clusters) = standings.variance(influences);
            if n_clusters < 2.0 { 1.0 } else { variance * for_few(n_clusters) }
        };
        let mut influences =
            Vec::from_iter(standings.influences(leader, measure).iter().map(|own| slope * own));
        let rows = (1.0 / variance(&influences)).min(measure.effective_rows(&tested) / LEAST_VARIANCE);
        for (&row, of_constant) in standings.tested().iter().zip(&constant.influences) {
            influences[row] -= measure.merit_slope(constant.score) * of_constant;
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
                merit - optimism - measure.merit(constant.score),
                LEAD_ERRORS * variance(&influences).sqrt(),
            ),
            guessing: (f64::NEG_INFINITY, 0.0),
            leader: merit,
            optimism,
            rows,
            table_rows: table.n_rows() as f64,
            is_ordered: task.times().is_some(),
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

    /// The standard error of the leader's merit.
    pub(crate) fn error(&self) -> f64 {
        (if self.measure.is_of_numbers() { 1.0 } else { self.leader * (1.0 - self.leader) } / self.rows)
            .sqrt()
    }

    /// The promise of each learner that the choice was among. They keep their order.
    fn promises(&self, estimates: &[Estimate]) -> Vec<Promise> {
        let best = extremes(estimates.iter().map(|estimate| estimate.merit)).1;
        let promise = |estimate: &Estimate| {
            let (merit, further) = self.grown(*estimate, best, self.table_rows);
            self.promise(merit, further)
        };
        estimates.iter().map(promise).collect()
    }

    /// The promises of learners whose first may also have been scored on a holdout, and all the evidence together.
    ///
    /// What the folds forecast for the holdout and what it gave are weighed by their precisions, so a holdout with few
    /// rows of a rare class counts for little. The other learners keep their distances from the first.
    pub(crate) fn promises_with(
        &self,
        estimates: &[Estimate],
        holdout: Option<Holdout>,
    ) -> (Self, Vec<Promise>) {
        let Some((Holdout { evidence: seen, training_rows }, &first)) = holdout.zip(estimates.first()) else {
            return (*self, self.promises(estimates));
        };
        let best = extremes(estimates.iter().map(|estimate| estimate.merit)).1;
        let (forecast, further) = self.grown(first, best, training_rows);
        // Both variances are those of a score between the two, since a perfect score shows none.
        let middle = forecast.midpoint(seen.leader);
        let of_one_row =
            if self.measure.is_of_numbers() { 1.0 } else { (middle * (1.0 - middle)).max(1e-12) };
        let forecast_rows = 1.0 / (self.inflation().powi(2) / self.rows + further.powi(2) / of_one_row);
        let rows = forecast_rows + seen.rows;
        let leader = forecast + seen.rows / rows * (seen.leader - forecast);
        let both = Self { leader, rows, optimism: 0.0, trust: self.trust.max(seen.trust), ..*self };
        let promise = |&Estimate { merit, spread, .. }: &Estimate| {
            let moved = self.measure.possible(leader + merit - first.merit);
            let room = both.room(moved, self.table_rows / training_rows);
            // The learning curve goes on, at half the slope that was seen.
            let slope = (leader - first.merit) / (training_rows / (TRAINED * first.rows)).ln().max(1.0);
            let gain =
                (0.5 * slope * (self.table_rows / training_rows).ln().min(1.0)).clamp(0.0, GAIN * room);
            let spread = if merit == first.merit { 0.0 } else { OF_FORECAST * spread };
            both.promise(moved + gain, spread.hypot(gain))
        };
        (both, estimates.iter().map(promise).collect())
    }

    /// The room for improvement of a learner with this merit, times the logarithm of the rows' growth.
    fn room(&self, merit: f64, growth: f64) -> f64 {
        let most = if self.measure.is_of_numbers() { MAX_ROOM } else { 1.0 - merit };
        growth.ln().max(0.0) * (merit - self.measure.merit(self.baseline)).clamp(0.0, most)
    }

    /// A learner's merit without its optimism once it learns from this many rows, and the standard error of that
    /// which the rows' own leaves out.
    fn grown(&self, Estimate { merit, spread, rows }: Estimate, best: f64, training_rows: f64) -> (f64, f64) {
        // The further a learner trails, the less its score owes to being among the best.
        let optimism = self.optimism * (-(best - merit) / (2.0 * self.optimism).max(1e-12)).exp();
        let growth = training_rows / (TRAINED * rows);
        let gain = if self.is_ordered { 0.0 } else { GAIN * self.room(merit, growth.min(MAX_GROWTH)) };
        let further = (OF_FORECAST * spread).hypot(GAIN_SPREAD * self.room(merit, growth));
        (self.measure.possible(merit - optimism + gain), further)
    }

    fn promise(&self, corrected: f64, further: f64) -> Promise {
        let baseline = self.measure.merit(self.baseline);
        let (guessing, by_luck) = self.guessing;
        let expected = if corrected > baseline {
            baseline + self.trust * (corrected - baseline)
        } else {
            corrected + (guessing - corrected).max(0.0) * (1.0 - beyond(guessing - corrected, by_luck))
        };
        let (low, high) =
            (self.end(expected, further, -1.0), self.end(expected.max(corrected), further, 1.0));
        let [low, high] = [low, high].map(|end| self.measure.score_of(end));
        let expected_score =
            if expected == baseline { self.baseline } else { self.measure.score_of(expected) };
        Promise {
            expected_score,
            low: low.min(high).min(expected_score),
            high: low.max(high).max(expected_score),
        }
    }

    /// An end of Wilson's interval, or for a regression of the normal one, widened by a `further` standard error
    /// that is independent of the rows'.
    fn end(&self, merit: f64, further: f64, side: f64) -> f64 {
        if self.measure.is_of_numbers() {
            return merit
                + side
                    * Z
                    * (self.inflation() * self.error() * if side < 0.0 { SKEW } else { 1.0 }).hypot(further);
        }
        let unit = (Z * self.inflation()).powi(2) / self.rows;
        let reach = (unit * (merit * (1.0 - merit) + unit / 4.0)).sqrt();
        let end = (merit + unit / 2.0 + side * reach) / (1.0 + unit);
        merit + side * (end - merit).hypot(Z * further)
    }
}

/// The share of a difference to believe in: none up to what luck explains, and soon after nearly all.
fn beyond(difference: f64, by_luck: f64) -> f64 {
    if difference > by_luck { 1.0 - (by_luck / difference).powi(4) } else { 0.0 }
}

/// The factor for a variance that few clusters have shown: Bessel's, and about that of Student's t at 80%.
fn for_few(n_clusters: f64) -> f64 {
    let degrees = (n_clusters - 1.0).max(1.0);
    (1.0 + 1.0 / degrees) * (1.0 + 0.8 / degrees).powi(2)
}

/// The influences that are left if the classes' shares are held fixed. The baseline has none.
fn within_classes(mut influences: Vec<f64>, rows: &[usize], truth: &Truth) -> Vec<f64> {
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
    use crate::numeric::Matrix;
    use crate::validation::{Attempt, Candidate, CrossValidation, Fold, Predicted, Race, Resampling};
    use rand::RngExt;

    /// Gets each row right with this chance, by a stream of this seed.
    struct Lucky(f64, u64);

    impl Candidate for Lucky {
        type Output = Attempt;

        fn run(&self, fold: &Fold<'_>) -> Attempt {
            let label =
                |&row: &usize| (row % 2) as u32 ^ u32::from(!stream(self.1, "test", row).random_bool(self.0));
            Ok(Predicted { labels: fold.test_rows.iter().map(label).collect(), ..Predicted::default() })
        }
    }

    /// The best score of ten learners that are each right with this chance on 200 rows, and the promise for it.
    fn best_of_ten(chance: f64, seed: u64) -> (f64, Promise) {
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
        let learners = Vec::from_iter((0..10).map(|learner| Lucky(chance, 10 * seed + learner)));
        let standings =
            race.run(validation.under(Measure::Accuracy), &Vec::from_iter(&learners), |_, _| true);
        let merit = extremes(standings.estimates(Measure::Accuracy)).1;
        // These learners gain nothing from more rows.
        let estimate = Estimate { merit, spread: 0.0, rows: 250.0 };
        (merit, Evidence::of(&standings, Measure::Accuracy, &task).promises(&[estimate])[0])
    }

    #[test]
    fn the_best_of_equal_learners_promises_what_each_can_do() {
        for chance in [0.5, 0.8] {
            let (scores, promises): (Vec<f64>, Vec<Promise>) =
                (0..100).map(|seed| best_of_ten(chance, seed)).unzip();
            let promised = promises.iter().map(|promise| promise.expected_score).sum::<f64>() / 100.0;
            assert!(
                scores.iter().sum::<f64>() / 100.0 > chance + 0.04 && (promised - chance).abs() < 0.01,
                "{promised}"
            );
            let held =
                promises.iter().filter(|promise| (promise.low..=promise.high).contains(&chance)).count();
            assert!(held >= 75, "{held}");
        }
    }

    #[test]
    fn a_perfect_score_is_not_certain() {
        let Promise { expected_score, low, high } = best_of_ten(1.0, 0).1;
        assert!(expected_score > 0.999 && high == 1.0 && (0.98..0.995).contains(&low), "{low}");
    }
}

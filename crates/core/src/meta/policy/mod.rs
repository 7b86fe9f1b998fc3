//! The policy, which tells from known tasks what each `tuned` learner would add to a table's blend, and at what cost.
//!
//! After each learner, every known task is replayed with the learners that have run on the table. A ridge regression
//! across those tasks then leads from a task's size and its results so far to each other learner's gain and length.
//! Nothing is trained beforehand, so a task that is added to the knowledge base counts at once.

mod comparison;
mod hints;
mod lessons;
mod order;
mod replay;
mod ridge;
#[cfg(test)]
mod tests;

pub use comparison::{Comparison, ForecastCheck, OrderResult, compare};
pub use hints::PARTS;

use crate::learners::{Learner, TableSize, drawn_learners};
use crate::measures::Measure;
use crate::meta::experience::KnownTrials;
use crate::numeric::statistics::{descending_order, weighted_quantile};
use crate::validation::{Effort, FurtherGain, Guide, Prospect, Seen};
use lessons::{Lesson, Lessons};
use replay::{Replay, badness};
use ridge::Ridge;

/// Differences in badness are compressed beyond these, so that a few tasks do not decide: a learner's lag behind the
/// blend, its gain, and the gain of all further learners.
const LAG_SCALE: f64 = 0.02;
const GAIN_SCALE: f64 = 0.04;
const FURTHER_SCALE: f64 = 0.003;

/// A straight line overshoots where gains are small, so a forecast is at least this share of the learner's mean gain.
const FLOOR: f64 = 0.3;

/// Each learner is granted the gain that one more known task would add if it gained this much there. So where few
/// tasks are known, more learners are tried.
const HOPE: f64 = 0.01;

/// What known tasks of one kind teach about the `tuned` learners.
#[derive(Debug, Clone)]
pub struct Policy {
    lessons: Lessons,
    /// The learners in the form in which they are to run, and whether that form may hold training rows.
    learners: Vec<&'static Learner>,
    keeps_rows: bool,
    /// Each known task's meta-features, if any are used.
    hints: Vec<Vec<f64>>,
}

/// Each known task's blend of the learners that have run on a new one, and the regression that leads to the new one.
struct Outlook<'a> {
    blends: Vec<Option<Replay<'a>>>,
    ridge: Ridge<'a>,
}

/// What the regression knows of a task. `losses` are those of the learners that have run; `length` is the first one's.
fn features(
    shape: TableSize,
    [baseline, blend]: [f64; 2],
    length: f64,
    losses: impl Iterator<Item = f64>,
) -> Vec<f64> {
    let blend = badness(shape, blend);
    let of_task = [
        shape.rows.ln(),
        shape.features.ln(),
        shape.classes.ln(),
        1.0 - shape.numeric / shape.features,
        blend - badness(shape, baseline),
        length.ln(),
    ];
    let lag =
        |loss: f64| if loss.is_nan() { loss } else { ((badness(shape, loss) - blend) / LAG_SCALE).asinh() };
    of_task.into_iter().chain(losses.map(lag)).collect()
}

impl Policy {
    /// The policy that these tasks teach, which are of one kind; `None` if there are none.
    pub fn new(tasks: &[KnownTrials]) -> Option<Self> {
        (!tasks.is_empty())
            .then(|| Self::of(Lessons::new(&Vec::from_iter(tasks)), vec![Vec::new(); tasks.len()]))
    }

    fn of(lessons: Lessons, hints: Vec<Vec<f64>>) -> Self {
        Self { learners: lessons.learners.clone(), keeps_rows: true, lessons, hints }
    }

    /// The policy with each learner in the form that holds no training rows.
    #[must_use]
    pub fn without_rows(mut self) -> Self {
        self.learners.iter_mut().for_each(|learner| *learner = learner.without_rows());
        Self { keeps_rows: false, ..self }
    }

    /// How many tasks it has learned from.
    pub fn n_tasks(&self) -> usize {
        self.lessons.tasks.len()
    }

    /// The one order that does best on its known tasks of up to 4,000 rows, or on those of more, whatever the results.
    pub fn fixed_order(&self, is_large: bool) -> Vec<&'static Learner> {
        order::greedy(&order::of_size(&self.lessons, is_large))
            .into_iter()
            .map(|learner| self.learners[learner])
            .collect()
    }

    fn outlook(&self, seen: &Seen, hints: &[f64]) -> Outlook<'_> {
        let place = |learner: &Learner| self.learners.iter().position(|own| own.id == learner.id);
        let (ran, runs): (Vec<_>, Vec<_>) =
            seen.runs.iter().filter_map(|run| Some((place(run.learner)?, *run))).unzip();
        let blends = Vec::from_iter(self.lessons.tasks.iter().map(|task| task.replay(&ran)));
        let of_known = |((task, blend), hints): ((&Lesson, &Option<Replay<'_>>), &Vec<f64>)| {
            let losses =
                [task.trials.baseline, blend.as_ref().map_or(task.trials.baseline, |own| own.on_folds)];
            let length = ran.first().map_or(f64::NAN, |&first| task.length(first));
            let mut own =
                features(task.shape(), losses, length, ran.iter().map(|&learner| task.loss(learner)));
            own.extend(hints);
            own
        };
        let known = Vec::from_iter(self.lessons.tasks.iter().zip(&blends).zip(&self.hints).map(of_known));
        let length = runs.first().map_or(f64::NAN, |first| first.length);
        let mut new =
            features(seen.shape, [seen.baseline, seen.blend], length, runs.iter().map(|run| run.loss));
        new.extend(hints);
        Outlook { ridge: Ridge::new(&known, &self.lessons.weights, &new), blends }
    }

    /// The prospects of a task with these meta-features.
    fn prospects_with(&self, seen: &Seen, hints: &[f64]) -> Vec<Prospect> {
        let (Outlook { blends, ridge }, tasks) = (self.outlook(seen, hints), &self.lessons.tasks);
        let hope = HOPE / self.lessons.weights.iter().sum::<f64>();

        let prospect = |learner: usize| {
            let gain = |(task, blend): (&Lesson, &Option<Replay<'_>>)| match (blend, task.places[learner]) {
                _ if seen.runs.is_empty() => -task.lag(learner),
                (Some(blend), Some(place)) => blend.gain(place),
                _ => f64::NAN,
            };
            let gains =
                Vec::from_iter(tasks.iter().zip(&blends).map(gain).map(|gain| (gain / GAIN_SCALE).asinh()));
            let length =
                ridge.forecast(&Vec::from_iter(tasks.iter().map(|task| task.log_lengths[learner]))).exp();
            let (forecast, mean) = ridge.forecast_and_mean(&gains);
            let gain = if seen.runs.is_empty() { forecast } else { forecast.max(FLOOR * mean) };
            Prospect { learner: self.learners[learner], gain: GAIN_SCALE * gain + hope, length }
        };
        let untried = (0..self.learners.len()).filter(|&learner| !seen.has_run(self.learners[learner]));
        let prospects = Vec::from_iter(untried.map(prospect));
        if seen.runs.is_empty() { self.as_first(seen, &prospects) } else { prospects }
    }

    /// Every learner as the first, the best at the price of `quick` foremost.
    fn as_first(&self, seen: &Seen, prospects: &[Prospect]) -> Vec<Prospect> {
        let merit = |(learner, own): (usize, &Prospect)| match self.lessons.can_start(learner) {
            true => own.gain - Effort::Quick.price(seen.shape) * seen.work(own.learner, own.length),
            false => f64::NEG_INFINITY,
        };
        let order = descending_order(&Vec::from_iter(prospects.iter().enumerate().map(merit)));
        order.into_iter().map(|learner| Prospect { gain: f64::INFINITY, ..prospects[learner] }).collect()
    }
}

impl Guide for Policy {
    fn prospects(&self, seen: &Seen) -> Vec<Prospect> {
        self.prospects_with(seen, &[])
    }

    fn reserve(&self) -> Vec<&'static Learner> {
        let drawn = drawn_learners(self.lessons.tasks[0].trials.kind()).iter();
        drawn.map(|learner| if self.keeps_rows { learner } else { learner.without_rows() }).collect()
    }

    fn further_gain(&self, seen: &Seen) -> Option<FurtherGain> {
        let Outlook { blends, ridge } = self.outlook(seen, &[]);
        let gain = |(task, blend): (&Lesson, &Option<Replay<'_>>)| {
            blend
                .as_ref()
                .map_or(f64::NAN, |own| ((own.badness() - task.best_badness()) / FURTHER_SCALE).asinh())
        };
        let gains = Vec::from_iter(self.lessons.tasks.iter().zip(&blends).map(gain));
        let (centre, residuals) = (ridge.forecast(&gains), ridge.residuals(&gains));
        let [expected, low, high] = [0.5, 0.1, 0.9].map(|level| {
            -(-FURTHER_SCALE * (centre + weighted_quantile(residuals.clone(), level)).sinh()).exp_m1()
        });
        let measure = if seen.shape.is_regression() { Measure::Rmse } else { Measure::LogLoss };
        expected.is_finite().then_some(FurtherGain { measure, expected, low, high })
    }
}

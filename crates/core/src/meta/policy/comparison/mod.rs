//! Fixed orders and policies, compared at equal cost on tasks whose families they have not seen.

mod paths;

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::hints::{Hints, PARTS};
use super::lessons::{Lesson, Lessons};
use super::{Policy, order};
use crate::base::random::{permutation, stream};
use crate::base::runtime::Progress;
use crate::base::{Error, Result};
use crate::data::TaskKind;
use crate::measures::Measure;
use crate::meta::dissimilarity::Matching;
use crate::meta::experience::{Case, Experience, KnownTrials, family_folds};
use crate::numeric::statistics::{deviation, mean, quantile, sorted};
use paths::{Outcome, Path, forecast_and_truth};

/// The budgets, as multiples of that of `normal`, and the place of 1 among them.
const BUDGETS: [f64; 4] = [0.25, 0.5, 1.0, 2.0];
const NORMAL: usize = 2;

/// The fixed orders, and the place of the best among them.
const ORDERS: [&str; 3] = ["random", "average", "greedy"];
const GREEDY: usize = 2;

/// So many random orders are averaged.
const RANDOM_ORDERS: usize = 4;

/// How good each way of choosing learners is.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The loss by which blends are compared.
    pub measure: Measure,
    /// The tasks that were held out in turn.
    pub datasets: usize,
    /// Their families. Each weighs the same.
    pub families: usize,
    /// A result for each way and budget, beside `greedy` at the budget of `normal`.
    pub orders: Vec<OrderResult>,
    /// A result for each group of meta-features and budget, beside `first-results` at the same budget.
    pub meta_features: Vec<OrderResult>,
    /// The forecasts of what more effort than `normal` gains: all of them, and then by thirds from the lowest.
    pub forecasts: Vec<ForecastCheck>,
}

/// One way of choosing, at one budget.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct OrderResult {
    /// A fixed order: `random`, `average` (best alone first) or `greedy`. Or the policy: `first-results` with the size
    /// and the results so far alone; `beta`, `complexity`, `dissimilarity` or `conventional` with those meta-features too.
    pub order: &'static str,
    /// The budget of a fixed order, as a multiple of that of `normal`. A policy has the price of a gain at which its
    /// mean work is no more than that of `greedy`.
    pub budget: f64,
    /// The mean work that it took, as such a multiple.
    pub work: f64,
    /// The share by which its blend's loss on test rows exceeds that of the way that it is set beside.
    pub excess_loss: f64,
    /// The lower end of the 95% interval of that.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// Some forecasts of the share by which all further learners lower the loss, and what they did.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ForecastCheck {
    /// The tasks.
    pub tasks: usize,
    /// The median forecast.
    pub expected: f64,
    /// The median gain on the test rows.
    pub found: f64,
    /// The share of the gains that lie in their 80% intervals.
    pub coverage: f64,
}

/// What happened on one held-out task.
struct Judged<'a> {
    family: &'a str,
    /// For each fixed order, at each budget.
    orders: [[Outcome; BUDGETS.len()]; ORDERS.len()],
    /// For each group of meta-features.
    paths: Vec<Path>,
    forecast: Option<([f64; 3], f64)>,
}

/// A task with its profile.
type Entry<'a> = (&'a KnownTrials, &'a Case<'a>);

/// Learns every way of choosing from some tasks, and tries it on the others.
fn judge<'a>(
    known: Vec<Entry<'a>>,
    new: Vec<Entry<'a>>,
    matching: Matching,
    seed: u64,
    progress: &Progress,
) -> Vec<Judged<'a>> {
    let ((known, known_cases), (new, new_cases)): ((Vec<_>, Vec<_>), (Vec<_>, Vec<_>)) =
        (known.into_iter().unzip(), new.into_iter().unzip());
    let lessons = Lessons::new(&known);
    let orders = [false, true]
        .map(|is_large| order::of_size(&lessons, is_large))
        .map(|own| [order::by_average(&own), order::greedy(&own)]);
    let policies = Hints::ALL.map(|group| {
        let [of_known, of_new] = group.of(&known_cases, &new_cases, matching);
        (group, Policy::of(lessons.clone(), of_known), of_new)
    });
    let judged = |(index, own): (usize, &&'a KnownTrials)| {
        let task = &Lesson::new(&own.trials, &lessons.learners);
        let outcomes = |order: &[usize]| BUDGETS.map(|budget| Outcome::of_order(task, order, budget));
        let drawn =
            |draw| outcomes(&permutation(lessons.learners.len(), &mut stream(seed, &own.known.name, draw)));
        let random: [_; RANDOM_ORDERS] = std::array::from_fn(drawn);
        let random = std::array::from_fn(|budget| Outcome {
            badness: mean(&random.map(|own| own[budget].badness)),
            work: mean(&random.map(|own| own[budget].work)),
        });
        let [average, greedy] =
            orders[usize::from(order::is_large(task))].each_ref().map(|order| outcomes(order));
        let paths = policies
            .iter()
            .map(|(group, policy, hints)| Path::of(policy, task, *group, &hints[index]))
            .collect();
        progress.advance(1);
        Judged {
            family: &own.known.family,
            orders: [random, average, greedy],
            paths,
            forecast: forecast_and_truth(&policies[0].1, task),
        }
    };
    new.par_iter().enumerate().map(judged).collect()
}

/// Each family's mean of a quantity.
fn by_family(judged: &[Judged<'_>], values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut families = BTreeMap::<&str, Vec<f64>>::new();
    judged.iter().zip(values).for_each(|(task, value)| families.entry(task.family).or_default().push(value));
    families.values().map(|own| mean(own)).collect()
}

fn mean_work(judged: &[Judged<'_>], outcomes: &[Outcome]) -> f64 {
    mean(&by_family(judged, outcomes.iter().map(|own| own.work)))
}

/// A policy's outcomes at the lowest price that holds it to this mean work. No loss has a part in finding that price.
fn at_work(judged: &[Judged<'_>], group: Hints, work: f64) -> Vec<Outcome> {
    let at = |log_price: f64| {
        Vec::from_iter(judged.iter().map(|task| task.paths[group as usize].at(log_price.exp())))
    };
    let (_, high) = (0..24).fold((-20.0, 20.0), |(low, high), _| {
        let middle = f64::midpoint(low, high);
        if mean_work(judged, &at(middle)) > work { (middle, high) } else { (low, middle) }
    });
    at(high)
}

fn result(
    judged: &[Judged<'_>],
    order: &'static str,
    budget: f64,
    [own, other]: [&[Outcome]; 2],
) -> OrderResult {
    let excesses = by_family(judged, own.iter().zip(other).map(|(own, other)| own.badness - other.badness));
    let (centre, reach) = (mean(&excesses), 1.96 * deviation(&excesses) / (excesses.len() as f64).sqrt());
    let [excess_loss, low, high] = [centre, centre - reach, centre + reach].map(f64::exp_m1);
    OrderResult { order, budget, work: mean_work(judged, own), excess_loss, low, high }
}

fn forecast_checks(judged: &[Judged<'_>]) -> Vec<ForecastCheck> {
    let mut all = Vec::from_iter(judged.iter().filter_map(|task| task.forecast));
    all.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]));
    let check = |some: &[([f64; 3], f64)]| ForecastCheck {
        tasks: some.len(),
        expected: quantile(&sorted(some.iter().map(|own| own.0[0])), 0.5),
        found: quantile(&sorted(some.iter().map(|own| own.1)), 0.5),
        coverage: some.iter().filter(|([_, low, high], found)| (low..=high).contains(&found)).count() as f64
            / some.len() as f64,
    };
    let thirds = all.chunks(all.len().div_ceil(3).max(1));
    [&all[..]].into_iter().chain(thirds).filter(|some| !some.is_empty()).map(check).collect()
}

/// Holds out the families in this many folds. Each task's orders and policies are learned from the other folds.
pub fn compare(tasks: &[KnownTrials], n_folds: usize, matching: Matching, seed: u64) -> Result<Comparison> {
    let tasks = Vec::from_iter(
        tasks.iter().filter(|task| PARTS.iter().all(|part| task.known.profile.contains_key(part))),
    );
    let Some(first) = tasks.first() else {
        let problem = "the knowledge base has no trials of the 'tuned' learners; \
                       `metakin learn TABLES --portfolio tuned --knowledge FILE` makes them";
        return Err(Error::LacksKnowledge(problem.to_owned()));
    };
    let measure = if first.trials.kind() == TaskKind::Regression { Measure::Rmse } else { Measure::LogLoss };
    let experience = &Experience::default();
    let cases = Vec::from_iter(tasks.iter().map(|task| Case {
        known: &task.known,
        experience,
        measure,
        scores: Vec::new(),
        meta_label: None,
    }));
    let (folds, families) = family_folds(&Vec::from_iter(&cases), n_folds, seed)?;
    let progress = Progress::start("evaluating", tasks.len() as u64);
    let of_fold = |fold: usize| {
        let side = |is_held_out: bool| {
            (0..tasks.len())
                .filter(|&task| (folds[task] == fold) == is_held_out)
                .map(|task| (tasks[task], &cases[task]))
                .collect()
        };
        judge(side(false), side(true), matching, seed, &progress)
    };
    let judged = &(0..n_folds.min(families)).into_par_iter().flat_map(of_fold).collect::<Vec<_>>();

    let of_order = |order: usize| {
        Vec::from_iter(
            (0..BUDGETS.len())
                .map(|budget| Vec::from_iter(judged.iter().map(|task| task.orders[order][budget]))),
        )
    };
    let mut ways =
        Vec::from_iter(ORDERS.into_iter().enumerate().map(|(order, name)| (name, of_order(order))));
    let works = Vec::from_iter(ways[GREEDY].1.iter().map(|own| mean_work(judged, own)));
    ways.extend(
        Hints::ALL
            .map(|group| (group.name(), works.iter().map(|&work| at_work(judged, group, work)).collect())),
    );
    let results = |from: usize, other: &dyn Fn(usize) -> (usize, usize)| {
        let pairs = ways[from..].iter().flat_map(|way| (0..BUDGETS.len()).map(move |budget| (way, budget)));
        let beside = |budget: usize| &ways[other(budget).0].1[other(budget).1][..];
        pairs
            .map(|((name, own), budget)| {
                result(judged, name, BUDGETS[budget], [&own[budget], beside(budget)])
            })
            .collect()
    };
    Ok(Comparison {
        measure,
        datasets: judged.len(),
        families,
        orders: results(0, &|_| (GREEDY, NORMAL)),
        meta_features: results(ORDERS.len() + 1, &|budget| (ORDERS.len(), budget)),
        forecasts: forecast_checks(judged),
    })
}

//! Ways of ordering the learners, compared at equal cost on tables whose families they have not seen.

use rayon::prelude::*;
use serde::Serialize;

use super::greedy::{self, badness, badness_of, even_weights, mean_badness};
use crate::base::random::{permutation, stream};
use crate::base::runtime::Progress;
use crate::base::{Error, Result};
use crate::measures::Measure;
use crate::meta::dissimilarity::Matching;
use crate::meta::experience::{
    Case, Dissimilarity, Experience, Part, Performances, SELECTOR_PAIRS, family_folds,
};
use crate::meta::selectors::Space;
use crate::numeric::statistics::{descending_order, mean, weighted_mean};
use crate::validation::{Blending, Effort};

/// The budgets, as multiples of that of `normal`.
const BUDGETS: [f64; 4] = [1.0 / 9.0, 1.0 / 3.0, 1.0, 3.0];

/// The random orders that are averaged, the length of a learned one, and the learners that give the first results.
const RANDOM_ORDERS: usize = 8;
const LENGTH: usize = 30;
const FIRST_RESULTS: usize = 4;

const NAMES: [&str; 7] =
    ["random", "average", "greedy", "beta", "dissimilarity", "conventional", "first-results"];
const GREEDY: usize = 2;

/// The parts of a profile that the orders read.
pub const PARTS: [Part; 4] = [Part::Beta, Part::Conventional, Part::General, Part::Columns];

/// How good each way of ordering is.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The loss by which blends are compared.
    pub measure: Measure,
    /// The tables that were held out in turn.
    pub datasets: usize,
    /// Their families.
    pub families: usize,
    /// A result for each order and budget.
    pub orders: Vec<OrderResult>,
}

/// One way of ordering, at one budget.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct OrderResult {
    /// `random`, `average` (best alone first), `greedy`, or greedy with known tables weighted by nearness in `beta`,
    /// `dissimilarity`, `conventional` meta-features or `first-results`.
    pub order: &'static str,
    /// The budget, as a multiple of that of `normal`.
    pub budget: f64,
    /// The share by which its blend's loss on test rows exceeds that of `greedy` at `normal`.
    pub excess_loss: f64,
    /// The lower end of the 95% interval of that.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// The badness on the test rows of the blend that this order gives within a budget, or of its cheapest learner.
fn outcome(table: &Performances, order: &[usize], budget: f64) -> f64 {
    let (mut left, possible) = (
        budget * Effort::Normal.share(),
        order.iter().filter_map(|&learner| table.of_learners[learner].as_ref()),
    );
    let affordable = possible.filter(|own| {
        let fits = own.cost <= left;
        left -= if fits { own.cost } else { 0.0 };
        fits
    });
    let mut run = Vec::from_iter(affordable);
    run.extend(
        table
            .of_learners
            .iter()
            .flatten()
            .min_by(|a, b| a.cost.total_cmp(&b.cost))
            .filter(|_| run.is_empty()),
    );
    let loss = table.loss();
    let shares =
        Blending { loss, candidates: run.iter().map(|own| &own.out_of_fold[..]).collect(), weights: None }
            .select();
    badness(
        loss,
        Blending { loss, candidates: run.iter().map(|own| &own.test[..]).collect(), weights: None }
            .loss(&shares),
    )
}

/// The orders that some known tables teach.
struct Teachers<'a> {
    tables: Vec<&'a Performances>,
    weights: Vec<f64>,
    by_average: Vec<usize>,
    greedy: Vec<usize>,
    beta: Space,
    conventional: Space,
    first_results: Space,
    dissimilarity: Dissimilarity,
}

/// How the first learners of an order fared out of fold, beside each other.
fn first_results(table: &Performances, order: &[usize]) -> Vec<f64> {
    let own = order[..FIRST_RESULTS].iter().map(|&learner| {
        table.of_learners[learner].as_ref().map_or(f64::NAN, |own| badness_of(own.loss, &own.out_of_fold))
    });
    let centre = mean(&Vec::from_iter(own.clone().filter(|badness| !badness.is_nan())));
    own.map(|badness| badness - centre).chain([centre]).collect()
}

impl<'a> Teachers<'a> {
    fn new(known: Vec<(&'a Performances, &Case<'_>)>, matching: Matching) -> Self {
        let (tables, cases): (Vec<_>, Vec<_>) = known.into_iter().unzip();
        let weights = even_weights(&tables);
        let greedy = greedy::order(&tables, &weights, &[], LENGTH);
        let vectors = |part: Part| Vec::from_iter(cases.iter().map(|case| case.part(part).to_vec()));
        Self {
            by_average: descending_order(&mean_badness(&tables, &weights)).into_iter().rev().collect(),
            beta: Space::as_they_are(&vectors(Part::Beta)),
            conventional: Space::scaled(&vectors(Part::Conventional)),
            first_results: Space::scaled(&Vec::from_iter(
                tables.iter().map(|table| first_results(table, &greedy)),
            )),
            dissimilarity: Dissimilarity::fit(&cases, matching),
            tables,
            weights,
            greedy,
        }
    }

    /// For each way of ordering and each budget, the outcome on this table.
    fn outcomes(&self, table: &Performances, seed: u64) -> Vec<[f64; BUDGETS.len()]> {
        let (profile, outcomes) =
            (&table.known.profile, |order: &[usize]| BUDGETS.map(|budget| outcome(table, order, budget)));
        let random = Vec::from_iter((0..RANDOM_ORDERS).map(|index| {
            outcomes(&permutation(table.of_learners.len(), &mut stream(seed, &table.known.name, index)))
        }));
        // As in allNN, each known table weighs 1 over its distance.
        let by_nearness = |distances: Vec<f64>, start: &[usize]| {
            let weights = Vec::from_iter(
                self.weights.iter().zip(distances).map(|(weight, distance)| weight / (distance + 1e-6)),
            );
            outcomes(&greedy::order(&self.tables, &weights, start, LENGTH))
        };
        let query = self.dissimilarity.normalise(profile);
        let dissimilarities = self
            .dissimilarity
            .known()
            .iter()
            .map(|known| self.dissimilarity.between(&query, known, SELECTOR_PAIRS));
        vec![
            std::array::from_fn(|budget| mean(&Vec::from_iter(random.iter().map(|own| own[budget])))),
            outcomes(&self.by_average),
            outcomes(&self.greedy),
            by_nearness(self.beta.euclidean(&profile[&Part::Beta]), &[]),
            by_nearness(dissimilarities.collect(), &[]),
            by_nearness(self.conventional.euclidean(&profile[&Part::Conventional]), &[]),
            by_nearness(
                self.first_results.euclidean(&first_results(table, &self.greedy)),
                &self.greedy[..FIRST_RESULTS],
            ),
        ]
    }
}

/// Holds out the families in this many folds. Each table's orders are learned from the other folds' tables of its size.
pub fn compare(tables: &[Performances], n_folds: usize, matching: Matching, seed: u64) -> Result<Comparison> {
    let tables = Vec::from_iter(
        tables.iter().filter(|table| PARTS.iter().all(|part| table.known.profile.contains_key(part))),
    );
    let experience = &Experience::default();
    let cases = Vec::from_iter(tables.iter().map(|table| Case {
        known: &table.known,
        experience,
        measure: table.loss().measure(),
        scores: Vec::new(),
        meta_label: None,
    }));
    if cases.is_empty() {
        let problem = "the knowledge base has no predictions of the 'tuned' learners; \
                       `metakin learn TABLES --portfolio tuned --knowledge FILE` makes them";
        return Err(Error::LacksKnowledge(problem.to_owned()));
    }
    let (folds, families) = family_folds(&Vec::from_iter(&cases), n_folds, seed)?;
    let (progress, mut results) = (Progress::start("evaluating", tables.len() as u64), Vec::new());
    for (fold, is_large) in (0..n_folds).flat_map(|fold| [(fold, false), (fold, true)]) {
        let (held_out, others): (Vec<usize>, Vec<usize>) =
            (0..tables.len()).partition(|&table| folds[table] == fold);
        let of_size = |all: &[usize]| {
            Vec::from_iter(all.iter().copied().filter(|&table| tables[table].is_large() == is_large))
        };
        let (tests, teachers) =
            (of_size(&held_out), Some(of_size(&others)).filter(|own| !own.is_empty()).unwrap_or(others));
        if !tests.is_empty() {
            let teachers = Teachers::new(
                teachers.iter().map(|&table| (tables[table], &cases[table])).collect(),
                matching,
            );
            let judged =
                tests.par_iter().map(|&table| (tables[table], teachers.outcomes(tables[table], seed)));
            results.par_extend(judged.inspect(|_| progress.advance(1)));
        }
    }
    let (judged, outcomes): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    let (weights, normal) =
        (even_weights(&judged), BUDGETS.iter().position(|&budget| budget == 1.0).expect("one is normal"));
    let result = |(order, budget): (usize, usize)| {
        let excesses =
            outcomes.iter().map(|own| own[order][budget] - own[GREEDY][normal]).zip(weights.iter().copied());
        let centre = weighted_mean(excesses.clone());
        let variance = weighted_mean(excesses.map(|(excess, weight)| ((excess - centre).powi(2), weight)));
        let reach = 1.96 * (variance / (families - 1) as f64).sqrt();
        let [excess_loss, low, high] = [centre, centre - reach, centre + reach].map(f64::exp_m1);
        OrderResult { order: NAMES[order], budget: BUDGETS[budget], excess_loss, low, high }
    };
    let pairs = (0..NAMES.len()).flat_map(|order| (0..BUDGETS.len()).map(move |budget| (order, budget)));
    Ok(Comparison {
        measure: cases[0].measure,
        datasets: judged.len(),
        families,
        orders: pairs.map(result).collect(),
    })
}

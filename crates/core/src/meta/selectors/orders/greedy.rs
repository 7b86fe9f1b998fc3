//! The order in which each learner adds most to the blend of those before it, for its cost.
//!
//! On each table, a learner gets the share in the blend that is best out of fold, and the gain is counted on the test
//! rows. So a learner gains nothing from its optimism on the folds.

use rayon::prelude::*;

use crate::learners::Portfolio;
use crate::measures::Loss;
use crate::meta::experience::{Performance, Performances, weights_of_families};
use crate::numeric::simd::mixture::mix;
use crate::numeric::statistics::{argmax, descending_order, extremes, weighted_mean};
use crate::validation::Effort;

/// Losses are compared by their ratio, after this is added. It keeps tables that are all but solved from deciding.
const LOG_LOSS_OFFSET: f64 = 0.02;
const SQUARED_ERROR_OFFSET: f64 = 1e-3;

/// What any learner costs beside its work, in references.
const OVERHEAD: f64 = 0.004;

/// The first learner may have a loss higher by this share for each `quick` budget that it saves.
const PRICE_OF_THE_FIRST: f64 = 0.02;

/// After each choice, the gains of this many of the most promising learners are computed anew, until the best is fresh.
const REFRESHED: usize = 16;

/// The scale on which losses are averaged over tables: the logarithm of the log loss, or of the RMSE.
pub(super) fn badness(loss: Loss, mean: f64) -> f64 {
    if loss == Loss::Log { (mean + LOG_LOSS_OFFSET).ln() } else { (mean + SQUARED_ERROR_OFFSET).ln() / 2.0 }
}

pub(super) fn badness_of(loss: Loss, results: &[f32]) -> f64 {
    badness(loss, loss.mixed(results, results, 0.0, None))
}

pub(super) fn even_weights(tables: &[&Performances]) -> Vec<f64> {
    weights_of_families(tables.iter().map(|table| &table.known))
}

/// Each learner's mean badness alone. Where it has no performance, it is as bad as the worst that has.
pub(super) fn mean_badness(tables: &[&Performances], weights: &[f64]) -> Vec<f64> {
    let of_table = |table: &&Performances| {
        let own = table
            .of_learners
            .iter()
            .map(|own| own.as_ref().map_or(f64::NAN, |own| badness_of(own.loss, &own.test)));
        let own = Vec::from_iter(own);
        let worst = extremes(own.iter().copied()).1;
        own.into_iter().map(|badness| badness.min(worst)).collect()
    };
    let by_table: Vec<Vec<f64>> = tables.par_iter().map(of_table).collect();
    (0..by_table[0].len())
        .map(|learner| weighted_mean(by_table.iter().map(|own| own[learner]).zip(weights.iter().copied())))
        .collect()
}

/// The blend on one table, and its badness.
struct TableBlend {
    out_of_fold: Vec<f32>,
    test: Vec<f32>,
    badness: f64,
}

impl TableBlend {
    fn of(Performance { out_of_fold, test, loss, .. }: &Performance) -> Self {
        Self { out_of_fold: out_of_fold.clone(), test: test.clone(), badness: badness_of(*loss, test) }
    }

    /// The learner's share, and the badness with it.
    fn with(&self, learner: &Performance) -> (f32, f64) {
        match learner.loss.best_share(&self.out_of_fold, &learner.out_of_fold) {
            0.0 => (0.0, self.badness),
            share => {
                (share, badness(learner.loss, learner.loss.mixed(&self.test, &learner.test, share, None)))
            }
        }
    }

    fn add(&mut self, learner: &Performance) {
        let share;
        (share, self.badness) = self.with(learner);
        mix(&mut self.out_of_fold, &learner.out_of_fold, share);
        mix(&mut self.test, &learner.test, share);
    }
}

/// The positions of at most `length` learners, after those of `start`. There is at least one table.
///
/// The first runs on every table whatever the budget, so it is one that scales to any size and can end at a deadline.
/// When no learner adds anything, those that are best alone follow.
pub(super) fn order(tables: &[&Performances], weights: &[f64], start: &[usize], length: usize) -> Vec<usize> {
    let (learners, alone) = (Portfolio::Tuned.of(tables[0].kind()), mean_badness(tables, weights));
    let mean_cost = |learner: usize| {
        let costs =
            tables.iter().map(|table| table.of_learners[learner].as_ref().map_or(0.0, |own| own.cost));
        weighted_mean(costs.zip(weights.iter().copied()))
    };
    let costs = Vec::from_iter((0..learners.len()).map(mean_cost));
    let as_first = |learner: usize| {
        (
            learners[learner].fits_folds_together(),
            -alone[learner] - PRICE_OF_THE_FIRST * costs[learner] / Effort::Quick.share(),
        )
    };
    let mut order = Vec::from(start);
    order.extend(start.is_empty().then(|| argmax(&Vec::from_iter((0..learners.len()).map(as_first)))));

    let mut blends = Vec::from_iter(tables.iter().map(|_| None::<TableBlend>));
    let (mut worth, mut n_added) = (vec![f64::INFINITY; learners.len()], 0);
    while order.len() < length {
        for &learner in &order[n_added..] {
            worth[learner] = f64::NEG_INFINITY;
            for (blend, own) in blends
                .iter_mut()
                .zip(tables)
                .filter_map(|(blend, table)| Some((blend, table.of_learners[learner].as_ref()?)))
            {
                blend.get_or_insert_with(|| TableBlend::of(own)).add(own);
            }
        }
        n_added = order.len();
        let worth_of = |&learner: &usize| {
            crate::base::runtime::checkpoint();
            let gain = |(blend, table): (&Option<TableBlend>, &&Performances)| {
                blend
                    .as_ref()
                    .zip(table.of_learners[learner].as_ref())
                    .map_or(0.0, |(blend, own)| blend.badness - blend.with(own).1)
            };
            (
                learner,
                weighted_mean(blends.iter().zip(tables).map(gain).zip(weights.iter().copied()))
                    / (costs[learner] + OVERHEAD),
            )
        };
        // Gains mostly fall as the blend grows, so an old one that trails a fresh one need not be computed again.
        let mut is_fresh = Vec::from_iter(worth.iter().map(|&worth| worth == f64::NEG_INFINITY));
        while !is_fresh[argmax(&worth)] {
            let stale = Vec::from_iter(
                descending_order(&worth).into_iter().filter(|&learner| !is_fresh[learner]).take(REFRESHED),
            );
            for (learner, own) in stale.par_iter().map(worth_of).collect::<Vec<_>>() {
                (worth[learner], is_fresh[learner]) = (own, true);
            }
        }
        let Some(best) = Some(argmax(&worth)).filter(|&best| worth[best] > 0.0) else { break };
        order.push(best);
    }
    let rest =
        Vec::from_iter(descending_order(&alone).into_iter().rev().filter(|learner| !order.contains(learner)));
    order.into_iter().chain(rest).take(length).collect()
}

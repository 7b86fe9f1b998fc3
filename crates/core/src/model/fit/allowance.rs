//! A blend that is held to a size, or to a time for one row.
//!
//! A blend that is over its allowance first keeps one fit of each member, in place of one for each fold. Members are then
//! chosen anew, among the learners that ran and some small boosters, for as long as there is room.

use std::hint::black_box;
use std::time::Instant;

use serde::Serialize;

use crate::data::Encoder;
use crate::learners::Learner;
use crate::numeric::statistics::argmax;
use crate::predictors::Predictor;
use crate::validation::{Search, Tried};

/// From larger to smaller.
const SMALL_LEARNERS: [&str; 4] = [
    "boosting:leaves=16:rate=0.1:trees=300",
    "boosting:leaves=16:rate=0.2:trees=80",
    "boosting:leaves=8:rate=0.3:trees=30",
    "boosting:leaves=4:rate=0.5:trees=8",
];

/// A row is timed so often, and the least time counts.
const TIMINGS: usize = 15;

/// What the members of a blend may cost.
#[derive(Debug, Clone, Copy)]
pub struct Allowance {
    /// Their bytes, and their seconds for one row.
    pub most: [f64; 2],
    /// The bytes that a fit takes in a file.
    pub size_of: fn(&StoredFit<'_>) -> usize,
}

/// One fit with its encoder.
#[derive(Serialize)]
pub struct StoredFit<'a>(&'a Encoder, &'a Predictor);

/// What an allowance has done to a blend.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Pruning {
    /// The bytes and the seconds that its members were expected to take.
    pub spent: [f64; 2],
    /// Whether even the cheapest learner was over the allowance.
    pub is_least: bool,
    /// If it was pruned: the share by which that raised the loss on the folds.
    pub loss_increase: Option<f64>,
}

impl Allowance {
    /// The allowance of each of two blends.
    pub(super) fn halved(self) -> Self {
        Self { most: [self.most[0] / 2.0, self.most[1]], ..self }
    }

    fn cost(&self, search: &Search<'_>, tried: &Tried) -> [f64; 2] {
        let (encoder, predictor) =
            (search.folds.encoder(0, tried.learner.encoding), &tried.bag.predictors[0]);
        let seconds = |_| {
            let start = Instant::now();
            black_box(predictor.portable_outputs(&encoder.encode(search.folds.task.inputs(), &[0])));
            start.elapsed().as_secs_f64()
        };
        [
            (self.size_of)(&StoredFit(&encoder, predictor)) as f64,
            (0..TIMINGS).map(seconds).fold(f64::INFINITY, f64::min),
        ]
    }

    /// The greatest share of either limit that a cost takes.
    fn share(&self, cost: [f64; 2]) -> f64 {
        (cost[0] / self.most[0]).max(cost[1] / self.most[1])
    }

    /// Leaves in `among` the finished learners that there is room for, with their `shares`. `n_fits` tells how many fits of a
    /// learner a blend keeps unless it is pruned.
    pub(super) fn prune(
        &self,
        search: &mut Search<'_>,
        (among, shares): (&mut Vec<usize>, &mut Vec<f64>),
        n_fits: impl Fn(&Learner) -> usize,
    ) -> Pruning {
        let members = among
            .iter()
            .zip(&*shares)
            .filter(|(_, share)| **share > 0.0)
            .map(|(&index, _)| &search.finished[index]);
        let usual = total(
            members.map(|tried| self.cost(search, tried).map(|own| own * n_fits(tried.learner) as f64)),
        );
        if self.share(usual) <= 1.0 {
            return Pruning { spent: usual, is_least: false, loss_increase: None };
        }
        let n_before = search.finished.len();
        // A learner that the user has named is not replaced.
        if search.seen.runs.len() + search.skipped.len() > 1 {
            for id in SMALL_LEARNERS {
                search.also_try(Learner::named(id).expect("these settings are valid"));
            }
        }
        let costs = Vec::from_iter(search.finished.iter().map(|tried| self.cost(search, tried)));
        let cost_of = |chosen: &[usize]| total(chosen.iter().map(|&index| costs[index]));
        let loss_of = |chosen: &[usize]| {
            let blending = search.blending(chosen);
            blending.loss(&blending.select())
        };
        let candidates = Vec::from_iter(among.iter().copied().chain(n_before..costs.len()));
        let (mut chosen, mut least) = (Vec::new(), f64::INFINITY);
        loop {
            let larger = candidates
                .iter()
                .filter(|own| !chosen.contains(*own))
                .map(|&own| [&chosen[..], &[own]].concat());
            let larger = larger.filter(|own| self.share(cost_of(own)) <= 1.0).map(|own| (loss_of(&own), own));
            let Some(better) = larger.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|own| own.0 < least) else {
                break;
            };
            (least, chosen) = better;
        }
        let is_least = chosen.is_empty();
        if is_least {
            chosen.push(
                candidates[argmax(&Vec::from_iter(candidates.iter().map(|&own| -self.share(costs[own]))))],
            );
        }
        let honest = |chosen: &[usize]| {
            search.cross_fitted(chosen).pooled(search.folds.task, search.loss.measure()).score
        };
        let loss_increase =
            Some(honest(&chosen) / honest(among) - 1.0).map(|own| if own.is_finite() { own } else { 0.0 });
        (*shares, *among) = (search.blending(&chosen).select(), chosen);
        Pruning { spent: cost_of(among), is_least, loss_increase }
    }
}

fn total(costs: impl Iterator<Item = [f64; 2]>) -> [f64; 2] {
    costs.fold([0.0; 2], |sum, own| [sum[0] + own[0], sum[1] + own[1]])
}

//! The classifiers of Wang et al. (2009), asked for each learner: "is it appropriate here?".
//!
//! Both rest on pairs of a positive and a negative known task, and on which of the two a new task is nearer to.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::{Advice, Adviser, Tuning};
use crate::base::random::{Stream, permutation, stream};
use crate::meta::experience::{Case, Dissimilarity, Profile, SELECTOR_PAIRS, family_weights};
use crate::numeric::statistics::descending_order;

/// The pairs that the simple classifier draws.
const VOTING_PAIRS: usize = 1000;

/// DBoost draws its pairs from this many known tasks, since it needs their distance to all others.
const ANCHORS: usize = 48;
const ROUNDS: usize = 40;
const PAIRS_A_ROUND: usize = 10;

/// Says "appropriate" with this weight if the negative task is farther than the positive one by over a threshold.
struct Vote {
    positive: usize,
    negative: usize,
    threshold: f64,
    strength: f64,
}

impl Vote {
    fn margin(&self, distances: &[f64]) -> f64 {
        distances[self.negative] - distances[self.positive]
    }

    fn sign(&self, distances: &[f64]) -> f64 {
        f64::from(self.margin(distances) > self.threshold)
            - f64::from(self.margin(distances) < self.threshold)
    }
}

/// For each learner, votes; or how it always fares, if known tasks show only one side.
pub(super) struct Voters {
    dissimilarity: Dissimilarity,
    /// The known tasks that votes refer to.
    anchors: Vec<usize>,
    learners: Vec<Result<Vec<Vote>, f64>>,
}

impl Voters {
    /// The simple classifier: the majority of random pairs.
    pub(super) fn pair_vote(cases: &[&Case<'_>], tuning: Tuning) -> Self {
        let mut voters = Self::without_votes(cases, tuning, (0..cases.len()).collect());
        voters.fill(cases, tuning.seed, |_, [positives, negatives], random| {
            let mut draw = |side: &[usize]| *side.choose(random).expect("both sides have tasks");
            (0..VOTING_PAIRS)
                .map(|_| Vote {
                    positive: draw(positives),
                    negative: draw(negatives),
                    threshold: 0.0,
                    strength: 1.0,
                })
                .collect()
        });
        voters
    }

    /// DBoost: AdaBoost over pairs with a fitted threshold.
    pub(super) fn boosted(cases: &[&Case<'_>], tuning: Tuning) -> Self {
        let anchors = permutation(cases.len(), &mut stream(tuning.seed, "anchors", 0))
            .into_iter()
            .take(ANCHORS)
            .collect();
        let mut voters = Self::without_votes(cases, tuning, anchors);
        let distances: Vec<Vec<f64>> =
            voters.dissimilarity.known().par_iter().map(|table| voters.to_anchors(table)).collect();
        let weights = family_weights(cases);
        voters.fill(cases, tuning.seed, |labels, sides, random| {
            boost(&distances, labels, weights.clone(), sides, random)
        });
        voters
    }

    fn without_votes(cases: &[&Case<'_>], tuning: Tuning, anchors: Vec<usize>) -> Self {
        Self { dissimilarity: Dissimilarity::fit(cases, tuning.matching), anchors, learners: Vec::new() }
    }

    /// `votes` gets each case's label, and the positive and the negative anchors.
    fn fill(
        &mut self,
        cases: &[&Case<'_>],
        seed: u64,
        votes: impl Fn(&[bool], [&[usize]; 2], &mut Stream) -> Vec<Vote>,
    ) {
        let appropriate: Vec<Vec<bool>> = cases.iter().map(|case| case.appropriate()).collect();
        for learner in 0..appropriate[0].len() {
            let labels: Vec<bool> = appropriate.iter().map(|of_case| of_case[learner]).collect();
            let (positives, negatives): (Vec<usize>, Vec<usize>) =
                (0..self.anchors.len()).partition(|&anchor| labels[self.anchors[anchor]]);
            self.learners.push(match positives.is_empty() || negatives.is_empty() {
                true => Err(f64::from(negatives.is_empty())),
                false => Ok(votes(&labels, [&positives, &negatives], &mut stream(seed, "pairs", learner))),
            });
        }
    }

    fn to_anchors(&self, table: &crate::meta::dissimilarity::Normalised) -> Vec<f64> {
        let known = self.dissimilarity.known();
        self.anchors
            .par_iter()
            .map(|&anchor| self.dissimilarity.between(table, &known[anchor], SELECTOR_PAIRS))
            .collect()
    }
}

fn boost(
    distances: &[Vec<f64>],
    labels: &[bool],
    mut weights: Vec<f64>,
    [positives, negatives]: [&[usize]; 2],
    random: &mut Stream,
) -> Vec<Vote> {
    let mut votes = Vec::new();
    for _ in 0..ROUNDS {
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        let mut draw = |side: &[usize]| side[random.random_range(0..side.len())];
        let candidates = (0..PAIRS_A_ROUND)
            .map(|_| with_best_threshold(draw(positives), draw(negatives), distances, labels, &weights));
        let (error, vote) = candidates.min_by(|a, b| a.0.total_cmp(&b.0)).expect("pairs were drawn");
        let strength = 0.5 * ((1.0 - error) / error.max(1e-6)).ln().max(0.0);
        for ((weight, distances), &label) in weights.iter_mut().zip(distances).zip(labels) {
            *weight *= (strength * vote.sign(distances) * if label { -1.0 } else { 1.0 }).exp();
        }
        votes.push(Vote { strength, ..vote });
    }
    votes
}

/// The weighted error of a pair at its best threshold, and its vote.
fn with_best_threshold(
    positive: usize,
    negative: usize,
    distances: &[Vec<f64>],
    labels: &[bool],
    weights: &[f64],
) -> (f64, Vote) {
    let vote = Vote { positive, negative, threshold: f64::INFINITY, strength: 1.0 };
    let margins: Vec<f64> = distances.iter().map(|distances| vote.margin(distances)).collect();
    let order = descending_order(&margins);
    let mut error: f64 = labels.iter().zip(weights).map(|(&label, weight)| f64::from(label) * weight).sum();
    let mut best = (error, f64::INFINITY);
    for (place, &task) in order.iter().enumerate() {
        error += if labels[task] { -weights[task] } else { weights[task] };
        let next = order.get(place + 1).map_or(f64::NEG_INFINITY, |&next| margins[next]);
        if error < best.0 && next < margins[task] {
            best = (error, (next + margins[task]) / 2.0);
        }
    }
    (best.0, Vote { threshold: best.1, ..vote })
}

impl Adviser for Voters {
    fn advise(&self, profile: &Profile) -> Advice {
        let distances = self.to_anchors(&self.dissimilarity.normalise(profile));
        let share = |votes: &Vec<Vote>| {
            let (sum, all) = votes.iter().fold((0.0, 0.0), |(sum, all), vote| {
                (sum + vote.strength * vote.sign(&distances), all + vote.strength)
            });
            if all > 0.0 { 0.5 + 0.5 * sum / all } else { 0.5 }
        };
        let votes: Vec<f64> =
            self.learners.iter().map(|votes| votes.as_ref().map_or_else(|&always| always, share)).collect();
        Advice { preferences: votes.clone(), appropriate_votes: Some(votes), ..Advice::default() }
    }
}

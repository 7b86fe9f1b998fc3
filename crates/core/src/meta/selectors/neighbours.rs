//! Selectors in which known tasks vote, each with weight 1 / its distance.

use super::{Advice, Adviser, Space};
use crate::meta::dissimilarity::Matching;
use crate::meta::experience::{Case, Dissimilarity, Part, Profile, SELECTOR_PAIRS};
use crate::numeric::statistics::argmax;
use crate::validation::SUPERIOR;

/// How many tasks vote by the dissimilarity.
const NEAREST: usize = 15;

/// Every known task votes, by the Euclidean distance between one part of the profiles.
pub(super) struct AllNn<'a> {
    cases: &'a [&'a Case<'a>],
    part: Part,
    space: Space,
}

impl<'a> AllNn<'a> {
    pub(super) fn new(cases: &'a [&'a Case<'a>], part: Part, space: fn(&[Vec<f64>]) -> Space) -> Self {
        Self {
            cases,
            part,
            space: space(&cases.iter().map(|case| case.part(part).to_vec()).collect::<Vec<_>>()),
        }
    }
}

impl Adviser for AllNn<'_> {
    fn advise(&self, profile: &Profile) -> Advice {
        vote(self.cases, &self.space.euclidean(&profile[&self.part]))
    }
}

/// The nearest tasks by the dissimilarity vote.
pub(super) struct Nearest<'a> {
    cases: &'a [&'a Case<'a>],
    dissimilarity: Dissimilarity,
}

impl<'a> Nearest<'a> {
    pub(super) fn new(cases: &'a [&'a Case<'a>], matching: Matching) -> Self {
        Self { cases, dissimilarity: Dissimilarity::fit(cases, matching) }
    }
}

impl Adviser for Nearest<'_> {
    fn advise(&self, profile: &Profile) -> Advice {
        let nearest =
            self.dissimilarity.nearest(&self.dissimilarity.normalise(profile), NEAREST, SELECTOR_PAIRS);
        let (cases, distances): (Vec<_>, Vec<_>) =
            nearest.into_iter().map(|(case, distance)| (self.cases[case], distance)).unzip();
        vote(&cases, &distances)
    }
}

fn vote(cases: &[&Case<'_>], distances: &[f64]) -> Advice {
    let labelled =
        cases.iter().zip(distances).filter_map(|(case, &distance)| Some((case.meta_label?, distance)));
    Advice {
        meta_label: vote_on_labels(labelled),
        ..Advice::of_cases(cases, &inverse_distance_weights(distances))
    }
}

/// 1 / each distance. Those at distance zero, if there are any, share all the weight.
fn inverse_distance_weights(distances: &[f64]) -> Vec<f64> {
    let any_identical = distances.contains(&0.0);
    distances
        .iter()
        .map(|&distance| if any_identical { f64::from(distance == 0.0) } else { 1.0 / distance })
        .collect()
}

/// The meta-label with the most weight among `(label, distance)` pairs; the lowest on a tie.
pub fn vote_on_labels(labelled: impl Iterator<Item = (u8, f64)>) -> Option<u8> {
    let (labels, distances): (Vec<u8>, Vec<f64>) = labelled.unzip();
    let mut votes = [0.0; SUPERIOR.len()];
    labels
        .iter()
        .zip(inverse_distance_weights(&distances))
        .for_each(|(&label, weight)| votes[label as usize] += weight);
    (!labels.is_empty()).then(|| argmax(&votes) as u8)
}

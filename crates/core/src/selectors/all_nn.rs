//! allNN: every known task votes, with weight 1/d between meta-feature vectors.

use super::{Advice, Adviser, mean_regrets};
use crate::experience::Case;
use crate::profile::{Part, Profile};
use crate::significance::SUPERIOR;
use crate::simd::squared_distance;
use crate::statistics::argmax;

pub(super) struct AllNn<'a> {
    cases: &'a [&'a Case<'a>],
    part: Part,
}

impl<'a> AllNn<'a> {
    pub(super) fn unscaled(cases: &'a [&'a Case<'a>], part: Part) -> Self {
        Self { cases, part }
    }
}

impl Adviser for AllNn<'_> {
    fn advise(&self, profile: &Profile) -> Advice {
        let distance = |case: &&Case<'_>| squared_distance(case.part(self.part), &profile[&self.part]).sqrt();
        vote(self.cases, &self.cases.iter().map(distance).collect::<Vec<_>>())
    }
}

/// The advice of cases that vote with weight 1 / distance. Cases at distance zero, if there are any, decide alone.
pub(super) fn vote(cases: &[&Case<'_>], distances: &[f64]) -> Advice {
    let weights = |distances: &[f64]| -> Vec<f64> {
        let any_identical = distances.contains(&0.0);
        distances
            .iter()
            .map(|&distance| if any_identical { f64::from(distance == 0.0) } else { 1.0 / distance })
            .collect()
    };
    let (labels, labelled_distances): (Vec<u8>, Vec<f64>) = cases
        .iter()
        .zip(distances)
        .filter_map(|(case, &distance)| Some((case.meta_label?, distance)))
        .unzip();
    let mut votes = [0.0; SUPERIOR.len()];
    labels
        .iter()
        .zip(weights(&labelled_distances))
        .for_each(|(&label, weight)| votes[label as usize] += weight);
    Advice {
        regrets: mean_regrets(cases, &weights(distances)),
        meta_label: (!labels.is_empty()).then(|| argmax(&votes) as u8),
    }
}

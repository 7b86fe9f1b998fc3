//! allNN: every known task votes, with weight 1/d between meta-feature vectors.

use super::{Advice, Adviser, Space, mean_regrets};
use crate::experience::Case;
use crate::profile::Profile;
use crate::significance::SUPERIOR;
use crate::statistics::argmax;

pub(super) struct AllNn<'a> {
    pub cases: &'a [&'a Case<'a>],
    pub space: Space,
}

impl Adviser for AllNn<'_> {
    fn advise(&self, profile: &Profile) -> Advice {
        vote(self.cases, &self.space.euclidean(profile))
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

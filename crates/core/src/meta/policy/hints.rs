//! The groups of meta-features that a policy may be given, and what they cost.

use crate::learners::TableSize;
use crate::meta::dissimilarity::Matching;
use crate::meta::experience::{Case, Dissimilarity, Part, SELECTOR_PAIRS};
use crate::numeric::statistics::sorted;

/// The parts of a profile that the groups read.
pub const PARTS: [Part; 4] = [Part::Beta, Part::Conventional, Part::General, Part::Columns];

/// The conventional meta-features begin with this many measures of complexity.
const COMPLEXITY: usize = 22;

/// A task is described by its dissimilarities to this many known ones.
const LANDMARKS: usize = 16;

/// The work of meta-features is that for a sample of this many rows.
const SAMPLED: f64 = 1000.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Hints {
    None,
    Beta,
    Complexity,
    Dissimilarity,
    Conventional,
}

impl Hints {
    pub(super) const ALL: [Self; 5] =
        [Self::None, Self::Beta, Self::Complexity, Self::Dissimilarity, Self::Conventional];

    /// The name of the policy that has them.
    pub(super) fn name(self) -> &'static str {
        ["first-results", "beta", "complexity", "dissimilarity", "conventional"][self as usize]
    }

    /// The work of computing them.
    pub(super) fn work(self, shape: TableSize) -> f64 {
        let (starting, a_cell) =
            [(0.0, 0.0), (1e6, 60.0), (1e6, 500.0), (3e6, 100.0), (1e6, 650.0)][self as usize];
        starting + a_cell * shape.rows.min(SAMPLED) * shape.width
    }

    /// Their values for the known cases and for the new ones. Each is a rank among the known ones, from 0 to 1.
    pub(super) fn of(self, known: &[&Case<'_>], new: &[&Case<'_>], matching: Matching) -> [Vec<Vec<f64>>; 2] {
        let dissimilarity = (self == Self::Dissimilarity).then(|| Dissimilarity::fit(known, matching));
        let values = |case: &&Case<'_>| match (self, &dissimilarity) {
            (_, Some(fitted)) => {
                let (own, landmarks) = (fitted.normalise(&case.known.profile), fitted.known().iter());
                let landmarks = landmarks.step_by(known.len().div_ceil(LANDMARKS));
                landmarks.map(|landmark| fitted.between(&own, landmark, SELECTOR_PAIRS)).collect()
            }
            (Self::Beta, _) => case.part(Part::Beta).to_vec(),
            (Self::Complexity, _) => case.part(Part::Conventional)[..COMPLEXITY].to_vec(),
            (Self::Conventional, _) => case.part(Part::Conventional).to_vec(),
            _ => Vec::new(),
        };
        let both = [known, new].map(|cases| Vec::<Vec<f64>>::from_iter(cases.iter().map(values)));
        let rising =
            |column: usize| sorted(both[0].iter().map(|own| own[column]).filter(|value| !value.is_nan()));
        let columns = Vec::from_iter((0..both[0][0].len()).map(rising));
        let rank = |(value, rising): (f64, &Vec<f64>)| {
            if value.is_nan() {
                value
            } else {
                rising.partition_point(|own| *own < value) as f64 / rising.len() as f64
            }
        };
        both.map(|all| all.into_iter().map(|own| own.into_iter().zip(&columns).map(rank).collect()).collect())
    }
}

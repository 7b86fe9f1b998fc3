//! Known tasks as points, by one part of their profiles.

use crate::Matrix;
use crate::experience::Case;
use crate::profile::{Part, Profile};
use crate::simd::squared_distance;
use crate::statistics::{extremes, quantile, sorted};

/// The cases' values of one part, and the map that was fitted on them alone.
pub struct Space {
    part: Part,
    /// For each value: what stands in for an undefined one, then the offset and the factor.
    axes: Vec<(f64, f64, f64)>,
    pub(super) points: Matrix,
}

impl Space {
    /// The values unchanged.
    pub fn as_they_are(cases: &[&Case<'_>], part: Part) -> Self {
        Self::new(cases, part, vec![(0.0, 0.0, 1.0); cases[0].part(part).len()])
    }

    /// Each value scaled to span 0 to 1 over the cases, with the median where it is undefined.
    pub fn scaled(cases: &[&Case<'_>], part: Part) -> Self {
        let axis = |index: usize| {
            let rising =
                sorted(cases.iter().map(|case| case.part(part)[index]).filter(|value| !value.is_nan()));
            match extremes(rising.iter().copied()) {
                (least, greatest) if least < greatest => {
                    (quantile(&rising, 0.5), least, 1.0 / (greatest - least))
                }
                _ => (0.0, 0.0, 0.0),
            }
        };
        Self::new(cases, part, (0..cases[0].part(part).len()).map(axis).collect())
    }

    fn new(cases: &[&Case<'_>], part: Part, axes: Vec<(f64, f64, f64)>) -> Self {
        let mut space = Self { part, points: Matrix::zeros(cases.len(), axes.len()), axes };
        for (index, case) in cases.iter().enumerate() {
            let point = space.point(&case.known.profile);
            space.points.row_mut(index).copy_from_slice(&point);
        }
        space
    }

    pub(super) fn point(&self, profile: &Profile) -> Vec<f64> {
        let place = |(&value, &(fill, offset, factor)): (&f64, &(f64, f64, f64))| {
            (if value.is_nan() { fill } else { value } - offset) * factor
        };
        profile[&self.part].iter().zip(&self.axes).map(place).collect()
    }

    /// The Euclidean distance to each case.
    pub fn euclidean(&self, profile: &Profile) -> Vec<f64> {
        let point = self.point(profile);
        self.points.rows().map(|other| squared_distance(&point, other).sqrt()).collect()
    }

    /// The Manhattan distance to each case.
    pub fn manhattan(&self, profile: &Profile) -> Vec<f64> {
        let point = self.point(profile);
        self.points.rows().map(|other| point.iter().zip(other).map(|(a, b)| (a - b).abs()).sum()).collect()
    }
}

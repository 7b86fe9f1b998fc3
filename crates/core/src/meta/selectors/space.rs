//! Known tasks as points.

use crate::numeric::Matrix;
use crate::numeric::simd::squared_distance;
use crate::numeric::statistics::{extremes, quantile, sorted};

/// Vectors of meta-features, and the scaling that was fitted on them alone.
pub struct Space {
    /// For each value: what stands in for an undefined one, then the offset and the factor.
    axes: Vec<(f64, f64, f64)>,
    points: Matrix,
}

impl Space {
    /// The vectors unchanged. There is at least one.
    pub fn as_they_are(vectors: &[Vec<f64>]) -> Self {
        Self::new(vectors, vec![(0.0, 0.0, 1.0); vectors[0].len()])
    }

    /// Each value scaled to span 0 to 1 over the vectors, with the median where it is NaN.
    pub fn scaled(vectors: &[Vec<f64>]) -> Self {
        let axis = |index: usize| {
            let rising = sorted(vectors.iter().map(|vector| vector[index]).filter(|value| !value.is_nan()));
            match extremes(rising.iter().copied()) {
                (least, greatest) if least < greatest => {
                    (quantile(&rising, 0.5), least, 1.0 / (greatest - least))
                }
                _ => (0.0, 0.0, 0.0),
            }
        };
        Self::new(vectors, (0..vectors[0].len()).map(axis).collect())
    }

    fn new(vectors: &[Vec<f64>], axes: Vec<(f64, f64, f64)>) -> Self {
        let mut space = Self { points: Matrix::zeros(0, 0), axes };
        space.points = Matrix::new(
            vectors.len(),
            space.axes.len(),
            vectors.iter().flat_map(|vector| space.point(vector)).collect(),
        );
        space
    }

    /// The scaled vectors that it was fitted on.
    pub fn points(&self) -> &Matrix {
        &self.points
    }

    /// Any vector, scaled.
    pub fn point(&self, vector: &[f64]) -> Vec<f64> {
        let place = |(&value, &(fill, offset, factor)): (&f64, &(f64, f64, f64))| {
            (if value.is_nan() { fill } else { value } - offset) * factor
        };
        vector.iter().zip(&self.axes).map(place).collect()
    }

    /// The Euclidean distance to each point.
    pub fn euclidean(&self, vector: &[f64]) -> Vec<f64> {
        let point = self.point(vector);
        self.points.rows().map(|other| squared_distance(&point, other).sqrt()).collect()
    }

    /// The Manhattan distance to each point.
    pub fn manhattan(&self, vector: &[f64]) -> Vec<f64> {
        let point = self.point(vector);
        self.points.rows().map(|other| point.iter().zip(other).map(|(a, b)| (a - b).abs()).sum()).collect()
    }
}

//! The plain maps of one column: scaling and filling in for numbers, and indicators for categories.

use serde::{Deserialize, Serialize};

use crate::data::table::MISSING;
use crate::named;
use crate::numeric::Matrix;
use crate::numeric::graph::Tensor;
use crate::numeric::statistics::{argmax, counts, extremes, quantile, sorted};

/// A column with more levels than this keeps its `LEVEL_CAP - 1` most frequent ones and pools the rest.
///
/// Levels that tie at the cut share one fate, so that neither names nor row order decide it: they all stay
/// if they occur more than once and at most four times the cap remain.
pub(crate) const LEVEL_CAP: usize = 32;

/// A scaled value outside the fitted rows is held within this, so that its square fits an `f32`.
const MAX_SCALED: f64 = 1e15;

named! {
    /// The three policies for missing values of Chen et al., section 4.3.2.
    #[derive(Default)]
    pub enum Imputation as "missing-value policy" {
        /// The mean for numbers, and a level of its own for categories.
        #[default]
        Level = "level",
        /// The mean for numbers, and the most frequent level for categories.
        Mode = "mode",
        /// Columns with a missing value are dropped.
        Drop = "drop",
    }
}

named! {
    /// How numbers are scaled before distances and statistics are taken.
    #[derive(Default)]
    pub enum Scale as "scale" {
        /// Each column spans 0 to 1.
        #[default]
        MinMax = "minmax",
        /// Columns keep their units.
        None = "none",
    }
}

/// The scales that users choose, and those that learners add.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Scaling {
    /// From 0 to 1.
    MinMax,
    /// A mean of 0 and a standard deviation of 1.
    Standard,
    /// A median of 0 and a typical deviation of 1. However far out one value is, the others stay apart in an `f32`.
    Robust,
    /// The column's own units.
    None,
}

impl From<Scale> for Scaling {
    fn from(scale: Scale) -> Self {
        match scale {
            Scale::MinMax => Self::MinMax,
            Scale::None => Self::None,
        }
    }
}

/// The map from one numeric column to its scaled values.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Affine {
    /// A power of two that brings the column near 1, so that its range and squares neither overflow nor vanish.
    factor: f64,
    offset: f64,
    spread: f64,
    limit: f64,
    /// What a missing value becomes: the scaled mean.
    fill: f64,
    /// The least and the greatest that a value counts as, in its own units.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) bounds: Option<[f64; 2]>,
}

impl Affine {
    pub(crate) fn fit(values: impl Iterator<Item = f64> + Clone, scaling: Scaling) -> Self {
        let present = || values.clone().filter(|value| !value.is_nan());
        let (least, greatest) = extremes(present());
        if least > greatest {
            return Self { factor: 0.0, offset: 0.0, spread: 1.0, limit: 0.0, fill: 0.0, bounds: None };
        }
        let exponent = least.abs().max(greatest.abs()).log2().floor().clamp(-1000.0, 1000.0);
        let factor = if scaling == Scaling::None { 1.0 } else { 2f64.powi(-exponent as i32) };
        let (least, greatest) = (least * factor, greatest * factor);
        let (sum, count) =
            present().fold((0.0, 0.0), |(sum, count), value| (sum + (value * factor - least), count + 1.0));
        let mean = least + sum / count;
        let (offset, spread, limit) = match scaling {
            Scaling::None => (0.0, 1.0, f64::MAX),
            // A column that is constant on the fitted rows has no unit, and says nothing about other rows.
            _ if least == greatest => (least, 1.0, 0.0),
            Scaling::MinMax => (least, greatest - least, MAX_SCALED),
            Scaling::Robust => {
                let median = quantile(&sorted(present().map(|value| value * factor)), 0.5);
                let deviations = present().map(|value| (value * factor - median).abs());
                (median, quantile(&sorted(deviations.filter(|&deviation| deviation > 0.0)), 0.5), MAX_SCALED)
            }
            Scaling::Standard => {
                let squares: f64 = present().map(|value| (value * factor - mean).powi(2)).sum();
                (mean, (squares / values.clone().count() as f64).sqrt(), MAX_SCALED)
            }
        };
        Self {
            factor,
            offset,
            spread,
            limit,
            fill: ((mean - offset) / spread).clamp(-limit, limit),
            bounds: None,
        }
    }

    /// Whether it makes finite numbers of any.
    pub(super) fn is_sound(&self) -> bool {
        let Self { factor, offset, spread, limit, fill, .. } = *self;
        [factor, offset, spread, fill].iter().all(|value| value.is_finite())
            && spread > 0.0
            && (fill.abs()..=MAX_SCALED).contains(&limit)
    }

    #[inline]
    pub(crate) fn apply(&self, value: f64) -> f64 {
        if value.is_nan() {
            return self.fill;
        }
        let value = self.bounds.map_or(value, |[least, greatest]| value.max(least).min(greatest));
        ((value * self.factor - self.offset) / self.spread).clamp(-self.limit, self.limit)
    }

    /// The scaled numbers, in an ONNX graph.
    pub(super) fn export<'g>(&self, values: Tensor<'g>) -> Tensor<'g> {
        let near = self.bounds.map_or(values, |[least, greatest]| values.clamp(least, greatest));
        let scaled = ((near * self.factor - self.offset) / self.spread).clamp(-self.limit, self.limit);
        values.map("IsNaN").choose(self.fill, scaled)
    }
}

/// The map from one categorical column to its indicator columns.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Levels {
    /// For each level, then for "missing": its indicator, or [`MISSING`] if it has none.
    pub(super) slots: Vec<u32>,
    pub(crate) width: usize,
}

impl Levels {
    pub(crate) fn fit(codes: impl Iterator<Item = u32>, n_levels: usize, imputation: Imputation) -> Self {
        let mut counts = counts(codes.map(|code| code.min(n_levels as u32)), n_levels + 1);
        let mode = (imputation == Imputation::Mode && n_levels > 0).then(|| argmax(&counts[..n_levels]));
        if let Some(mode) = mode {
            counts[mode] += std::mem::take(&mut counts[n_levels]);
        }
        let rarest_kept = rarest_kept(&counts);
        let n_kept = counts.iter().filter(|&&count| count >= rarest_kept).count();
        let pools = counts.iter().any(|count| (1..rarest_kept).contains(count));
        let mut next = 0..;
        let slot = |&count: &usize| match count {
            count if count >= rarest_kept => next.next().expect("the range has no end"),
            _ if pools => n_kept as u32,
            _ => MISSING,
        };
        let mut slots: Vec<u32> = counts.iter().map(slot).collect();
        if let Some(mode) = mode {
            slots[n_levels] = slots[mode];
        }
        Self { slots, width: n_kept + usize::from(pools) }
    }

    /// Whether it suits a column of this many levels.
    pub(super) fn is_sound(&self, n_levels: usize) -> bool {
        self.slots.len() == n_levels + 1
            && self.width <= self.slots.len()
            && self.slots.iter().all(|&slot| slot == MISSING || (slot as usize) < self.width)
    }

    /// The indicator of this code, or [`MISSING`] for a level that the fitted rows did not have.
    #[inline]
    pub(crate) fn slot(&self, code: u32) -> u32 {
        self.slots[(code as usize).min(self.slots.len() - 1)]
    }

    /// In a graph: the number of each code's indicator, or NaN.
    pub(super) fn exported_slots<'g>(&self, codes: Tensor<'g>) -> Tensor<'g> {
        let slots = self.slots.iter().map(|&slot| if slot == MISSING { f64::NAN } else { slot.into() });
        codes.rows_of(&Matrix::new(self.slots.len(), 1, slots.collect()))
    }

    /// The indicators, in a graph.
    pub(super) fn export<'g>(&self, codes: Tensor<'g>) -> Tensor<'g> {
        let slots = codes.graph.integers(self.slots.iter().map(|&slot| slot.into())).at(codes);
        slots.with("Equal", codes.graph.integers(0..self.width as i64)).doubles()
    }
}

/// How many levels of a column share the one indicator of the rare ones, and how many rows those have.
pub(crate) fn pooled(codes: &[u32], n_levels: usize, imputation: Imputation) -> (usize, usize) {
    let fitted = Levels::fit(codes.iter().copied(), n_levels, imputation);
    let pool = fitted.width as u32 - 1;
    let in_pool = |&code: &u32| fitted.slot(code) == pool;
    ((0..n_levels as u32).filter(in_pool).count(), codes.iter().copied().filter(in_pool).count())
}

/// The least count of a level that keeps its own indicator. See [`LEVEL_CAP`].
fn rarest_kept(counts: &[usize]) -> usize {
    let mut falling: Vec<usize> = counts.iter().copied().filter(|&count| count > 0).collect();
    if falling.len() <= LEVEL_CAP {
        return 1;
    }
    falling.sort_unstable_by(|a, b| b.cmp(a));
    let cut = falling[LEVEL_CAP - 2];
    let with_ties = falling.partition_point(|&count| count >= cut);
    if cut > 1 && with_ties <= 4 * LEVEL_CAP { cut } else { cut + 1 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extreme_magnitudes_scale_like_ordinary_ones() {
        for unit in [1e-300, 1.0, 1.5e308] {
            let values = [-unit, 0.0, unit];
            let scaled = |scaling| values.map(|value| Affine::fit(values.into_iter(), scaling).apply(value));
            assert_eq!(scaled(Scaling::MinMax), [0.0, 0.5, 1.0]);
            assert!((scaled(Scaling::Standard)[2] - 1.5f64.sqrt()).abs() < 1e-12);
        }
    }

    #[test]
    fn robust_scaling_keeps_values_apart_in_f32_beside_a_huge_one() {
        let values = [1e12, 0.1, 0.2, 0.3, 0.4];
        let narrow =
            |scaling| values.map(|value| Affine::fit(values.into_iter(), scaling).apply(value) as f32);
        assert_eq!(narrow(Scaling::Standard)[1], narrow(Scaling::Standard)[4]);
        // The median is 0.3, and the median of the other deviations 0.15.
        assert_eq!(narrow(Scaling::Robust)[1..], [-4.0 / 3.0, -2.0 / 3.0, 0.0, 2.0 / 3.0]);
    }

    #[test]
    fn rare_levels_are_pooled_and_ties_stay_together() {
        let width = |counts: Vec<usize>| {
            let codes = counts.iter().enumerate().flat_map(|(code, &count)| vec![code as u32; count]);
            Levels::fit(codes, counts.len(), Imputation::Level).width
        };
        assert_eq!(width((1..=32).collect()), 32);
        assert_eq!(width((1..=90).collect()), 32);
        assert_eq!(width(vec![3; 50]), 50);
        assert_eq!(width([vec![9; 4], vec![1; 60]].concat()), 5);
    }
}

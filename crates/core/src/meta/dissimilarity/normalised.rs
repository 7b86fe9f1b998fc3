//! Tables as points: every descriptor placed between the bounds that known tables set.

use super::Matching;
use super::descriptors::{DESCRIPTORS, GENERAL, expand};

/// The position of the mean among the descriptors. All before it have a neutral value.
const MEAN: usize = DESCRIPTORS.len() - 1;

/// The first this many general meta-features have no upper bound, and are compared by their logarithms.
const UNBOUNDED: usize = 9;

/// The two terms.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Terms {
    pub general: f64,
    pub column: f64,
}

/// The least and the greatest value of one descriptor among known tables.
#[derive(Clone, Copy)]
struct Span(f64, f64);

impl Span {
    const EMPTY: Self = Self(f64::INFINITY, f64::NEG_INFINITY);

    fn include(&mut self, value: f64) {
        *self = Self(self.0.min(value), self.1.max(value));
    }

    /// 0 to 1 within the span. A value that lies e spans outside it is placed e / (1 + e) outside, so that
    /// distinct values stay distinct and no outlier can cost more than three ordinary differences.
    fn place(self, value: f64) -> f64 {
        let (least, width) =
            if self.0 < self.1 { (self.0, self.1 - self.0) } else { (self.0.min(f64::MAX), 1.0) };
        let position = (value - least) / width;
        let inside = position.clamp(0.0, 1.0);
        inside + (1.0 - 1.0 / (1.0 + (position - inside).abs())).copysign(position - inside)
    }
}

pub(crate) fn general_value(index: usize, value: f64) -> f64 {
    if index < UNBOUNDED { value.ln_1p() } else { value }
}

/// The count of distinct values is compared by its logarithm too.
fn column_value(index: usize, value: f64) -> f64 {
    match index {
        _ if value.is_nan() => DESCRIPTORS[index].1,
        1 => value.ln_1p(),
        _ => value,
    }
}

/// The spans of all descriptors.
pub(crate) struct Bounds {
    general: [Span; GENERAL.len()],
    columns: [Span; DESCRIPTORS.len()],
}

/// A column's placed descriptors, less those of an empty column.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Point {
    values: [f32; 20],
    /// NaN if the column has none.
    mean: f32,
}

impl Point {
    const EMPTY: Self = Self { values: [0.0; 20], mean: f32::NAN };

    #[inline]
    pub(crate) fn cost(&self, other: &Self) -> f32 {
        let mut sums = [0.0; 4];
        for (a, b) in self.values.as_chunks::<4>().0.iter().zip(other.values.as_chunks::<4>().0) {
            for lane in 0..4 {
                sums[lane] += (a[lane] - b[lane]).abs();
            }
        }
        (sums[0] + sums[1]) + (sums[2] + sums[3]) + gap(self.mean.into(), other.mean.into()) as f32
    }

    fn order(&self, other: &Self) -> std::cmp::Ordering {
        let bits = |point: &Self| (point.values.map(f32::to_bits), point.mean.abs().to_bits());
        bits(self).cmp(&bits(other))
    }
}

/// The cost of two values that have no neutral one: 0 if both are undefined, 1 if one is.
#[inline]
fn gap(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::from(a.is_nan() != b.is_nan()) } else { (a - b).abs() }
}

/// A table's descriptors on the scale of the known tables, ready to be compared.
pub struct Normalised {
    general: [f64; GENERAL.len()],
    target: Point,
    /// In an order that depends on the descriptors alone, each with its position among the features.
    columns: Vec<(Point, usize)>,
    /// The sums over columns of each value's positive and negative part, and of the columns that have a mean.
    sums: [f64; 2 * MEAN + 1],
}

impl Bounds {
    /// The spans among tables, each given as its general meta-features and its stored column descriptors.
    pub(crate) fn of<'a>(tables: impl Iterator<Item = (&'a [f64], &'a [f64])>) -> Self {
        let mut bounds = Self { general: [Span::EMPTY; _], columns: [Span::EMPTY; _] };
        let empty = [f64::NAN; DESCRIPTORS.len()];
        for (general, columns) in tables {
            for (index, (span, &value)) in bounds.general.iter_mut().zip(general).enumerate() {
                span.include(general_value(index, value));
            }
            for column in expand(columns).chain([&empty[..]]) {
                bounds
                    .columns
                    .iter_mut()
                    .zip(column)
                    .enumerate()
                    .for_each(|(index, (span, &value))| span.include(column_value(index, value)));
            }
        }
        bounds
    }

    /// Places these general meta-features, and the target's and then each feature's descriptors, within the spans.
    pub(crate) fn normalise<'a>(
        &self,
        general: &[f64],
        mut columns: impl Iterator<Item = &'a [f64]>,
    ) -> Normalised {
        let place = |index: usize, value| self.columns[index].place(column_value(index, value));
        let empty: [f64; MEAN] = std::array::from_fn(|index| place(index, f64::NAN));
        let point = |column: &[f64]| Point {
            values: std::array::from_fn(|index| {
                if index < MEAN { (place(index, column[index]) - empty[index]) as f32 } else { 0.0 }
            }),
            mean: place(MEAN, column[MEAN]) as f32,
        };
        let target = columns.next().map_or(Point::EMPTY, point);
        let mut columns: Vec<(Point, usize)> = columns.map(point).zip(0..).collect();
        columns.sort_by(|a, b| a.0.order(&b.0));
        let mut sums = [0.0; _];
        for (point, _) in &columns {
            for (index, &value) in point.values[..MEAN].iter().enumerate() {
                sums[2 * index + usize::from(value < 0.0)] += f64::from(value);
            }
            sums[2 * MEAN] += f64::from(!point.mean.is_nan());
        }
        let general =
            std::array::from_fn(|index| self.general[index].place(general_value(index, general[index])));
        Normalised { general, target, columns, sums }
    }
}

/// One line of a pairing: a feature of each table or an empty column, and their cost.
pub(crate) type Pairing = (Option<usize>, Option<usize>, f64);

impl Normalised {
    /// G, before it is divided by its maximum.
    pub(crate) fn general_cost(&self, other: &Self) -> f64 {
        self.general.iter().zip(&other.general).map(|(&a, &b)| gap(a, b)).sum()
    }

    pub(crate) fn width(&self, other: &Self) -> f64 {
        self.columns.len().max(other.columns.len()).max(1) as f64
    }

    pub(crate) fn target_cost(&self, other: &Self) -> f64 {
        self.target.cost(&other.target).into()
    }

    /// Terms that the true ones never fall below: however columns are paired, their differences add up to at
    /// least the difference of the sums.
    pub(crate) fn lower_bound(&self, other: &Self) -> Terms {
        const ROUNDING: f64 = 1.0 - 1e-5;
        let columns: f64 = self.sums.iter().zip(&other.sums).map(|(a, b)| (a - b).abs()).sum();
        Terms {
            general: self.general_cost(other),
            column: ROUNDING * (columns + self.target_cost(other)) / self.width(other),
        }
    }

    /// G and F, before they are divided by their maxima, and the pairing.
    ///
    /// If the columns make more than `max_pairs` pairs, both are thinned evenly by the same factor.
    pub(crate) fn compare(
        &self,
        other: &Self,
        matching: Matching,
        max_pairs: usize,
    ) -> (Terms, Vec<Pairing>) {
        // The same table takes the same side whichever way round they are given.
        let by_content = || {
            self.columns.iter().zip(&other.columns).map(|(a, b)| a.0.order(&b.0)).find(|order| order.is_ne())
        };
        let swapped = self
            .columns
            .len()
            .cmp(&other.columns.len())
            .then_with(|| by_content().unwrap_or(std::cmp::Ordering::Equal))
            .is_gt();
        let (narrow, wide) = if swapped { (other, self) } else { (self, other) };
        let step =
            ((narrow.columns.len() * wide.columns.len()) as f64 / max_pairs as f64).sqrt().ceil().max(1.0)
                as usize;
        let [narrow, wide] =
            [narrow, wide].map(|table| table.columns.iter().copied().step_by(step).collect::<Vec<_>>());

        let alone: Vec<f64> = wide.iter().map(|column| column.0.cost(&Point::EMPTY).into()).collect();
        let mut pairs: Vec<Pairing> =
            wide.iter().zip(&alone).map(|(column, &cost)| (None, Some(column.1), cost)).collect();
        for (column, partner) in
            narrow.iter().zip(matching.partners(narrow.len(), &alone, |a, b| narrow[a].0.cost(&wide[b].0)))
        {
            pairs[partner] = (Some(column.1), Some(wide[partner].1), column.0.cost(&wide[partner].0).into());
        }
        let column = pairs.iter().map(|pair| pair.2).sum::<f64>() / pairs.len().max(1) as f64
            + self.target_cost(other) / self.width(other);
        if swapped {
            pairs.iter_mut().for_each(|pair| *pair = (pair.1, pair.0, pair.2));
        }
        (Terms { general: self.general_cost(other), column }, pairs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_beyond_the_bounds_are_drawn_in() {
        assert_eq!(
            [-30.0, 10.0, 15.0, 20.0, 30.0].map(|value| Span(10.0, 20.0).place(value)),
            [-0.8, 0.0, 0.5, 1.0, 1.5]
        );
    }
}

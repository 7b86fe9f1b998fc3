//! A column's distribution in bins, and how far other cells are from it.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::data::table::{Column, Values};
use crate::numeric::statistics::{counts, sorted};

/// Further levels share these bins, by their codes. Which share one must not depend on their counts, or the bins of
/// levels that were common by chance would seem to shrink.
const LEVEL_BINS: usize = 32;

/// Bins in which fewer rows than this are expected are tested as one.
const MIN_EXPECTED: f64 = 5.0;

/// The counts of a column's cells. Bin 0 holds the missing values.
///
/// Numbers have a bin below each cut, one at it, and one above the last.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Sketch {
    /// `None` for categories.
    cuts: Option<Vec<f64>>,
    counts: Vec<usize>,
    /// For categories, each bin's rows whose level would be unknown without that row.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    once: Vec<usize>,
}

/// How far two samples are apart.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Distance {
    /// From 0 to 1.
    pub shift: f64,
    /// The chance of so great a difference between samples from one source.
    pub chance: f64,
}

impl Sketch {
    /// Numbers are cut at this many quantiles, the ends included; or at every value if there are no more than that.
    pub(crate) fn of(column: &Column, n_cuts: usize) -> Self {
        match &column.values {
            Values::Numeric(values) => Self::of_numbers(
                &sorted(values.iter().copied().filter(|value| !value.is_nan())),
                values.len(),
                n_cuts,
            ),
            Values::Categorical { codes, levels } => Self::of_levels(codes, levels.len(), 1),
        }
    }

    /// That of a column of so many levels, in which a level is known from `min_rows` on.
    pub(crate) fn of_levels(codes: &[u32], n_levels: usize, min_rows: usize) -> Self {
        let mut bins = vec![0; 1 + n_levels.min(LEVEL_BINS)];
        let mut once = bins.clone();
        for (code, count) in counts(codes.iter().copied(), n_levels).into_iter().enumerate() {
            bins[1 + code % LEVEL_BINS] += count;
            once[1 + code % LEVEL_BINS] += if count <= min_rows { count } else { 0 };
        }
        bins[0] = codes.len() - bins.iter().sum::<usize>();
        Self { cuts: None, counts: bins, once }
    }

    /// That of a column of so many rows, whose filled cells are these numbers in rising order.
    pub(crate) fn of_numbers(rising: &[f64], n_rows: usize, n_cuts: usize) -> Self {
        let n_cuts = n_cuts.min(rising.len());
        let mut cuts =
            Vec::from_iter((0..n_cuts).map(|cut| rising[cut * (rising.len() - 1) / (n_cuts - 1).max(1)]));
        cuts.dedup();
        let ends = cuts.iter().flat_map(|&cut| {
            [rising.partition_point(|&own| own < cut), rising.partition_point(|&own| own <= cut)]
        });
        let (mut counts, mut start) = (vec![n_rows - rising.len()], 0);
        counts.extend(ends.chain([rising.len()]).map(|end| end - std::mem::replace(&mut start, end)));
        Self { counts, cuts: Some(cuts), once: Vec::new() }
    }

    /// For numbers: its cuts, from the least to the greatest.
    pub(crate) fn cuts(&self) -> Option<&[f64]> {
        self.cuts.as_deref()
    }

    /// Its bins, without any rows.
    pub(crate) fn blank(&self) -> Vec<usize> {
        vec![0; self.counts.len()]
    }

    /// Adds numbers, or codes of its own column, to such bins. NaN is a missing value or an unseen level.
    pub(crate) fn count(&self, cells: impl Iterator<Item = f64>, counts: &mut [usize]) {
        for cell in cells {
            counts[match &self.cuts {
                _ if cell.is_nan() => 0,
                Some(cuts) => {
                    let below = cuts.partition_point(|&cut| cut < cell);
                    1 + 2 * below + usize::from(cuts.get(below) == Some(&cell))
                }
                None => 1 + cell as usize % LEVEL_BINS,
            }] += 1;
        }
    }

    /// For categories, the total variation distance with Pearson's test. For numbers, the greater of that between the
    /// shares of missing values and Kolmogorov and Smirnov's between the values.
    pub(crate) fn distance(&self, other: &[usize]) -> Distance {
        if self.cuts.is_none() {
            return between_shares(&self.expecting_unseen(other), other);
        }
        let [own_missing, other_missing] =
            [&self.counts[..], other].map(|bins| [bins[0], bins[1..].iter().sum()]);
        let (missing, values) =
            (between_shares(&own_missing, &other_missing), between_ranks(&self.counts[1..], &other[1..]));
        Distance { shift: missing.shift.max(values.shift), chance: 2.0 * missing.chance.min(values.chance) }
    }

    /// The counts, with the rarest known levels moved to bin 0 as far as they explain the other's cells there. Their
    /// share is about that of the unseen levels among further rows (Good, 1953), and the same rows again have none.
    fn expecting_unseen(&self, other: &[usize]) -> Vec<usize> {
        let mut counts = self.counts.clone();
        let Some([n, m]) = totals(&counts, other) else { return counts };
        let unexplained = other[0] as f64 / m * n - counts[0] as f64;
        let n_once: f64 = self.once.iter().map(|&once| once as f64).sum();
        let share = (unexplained / n_once.max(1.0)).clamp(0.0, 1.0);
        for (bin, &once) in (0..counts.len()).zip(&self.once) {
            let moved = ((share * once as f64).round() as usize).min(counts[bin]);
            counts[bin] -= moved;
            counts[0] += moved;
        }
        counts
    }

    /// Whether it suits a column of this kind and these levels.
    pub(crate) fn is_sound(&self, column: &Column) -> bool {
        let n_bins = match (&self.cuts, &column.values) {
            (Some(cuts), Values::Numeric(_)) => 2 * cuts.len() + 2,
            (None, Values::Categorical { levels, .. }) => 1 + levels.len().min(LEVEL_BINS),
            _ => return false,
        };
        self.counts.len() == n_bins && self.counts.iter().all(|&count| count <= u32::MAX as usize)
    }
}

const ALIKE: Distance = Distance { shift: 0.0, chance: 1.0 };

fn totals(a: &[usize], b: &[usize]) -> Option<[f64; 2]> {
    Some([a, b].map(|bins| bins.iter().sum::<usize>() as f64)).filter(|totals| !totals.contains(&0.0))
}

fn between_ranks(a: &[usize], b: &[usize]) -> Distance {
    let Some([n, m]) = totals(a, b) else { return ALIKE };
    let (mut lead, mut shift) = (0.0, 0.0f64);
    for (&a, &b) in a.iter().zip(b) {
        lead += a as f64 / n - b as f64 / m;
        shift = shift.max(lead.abs());
    }
    Distance { shift: shift.min(1.0), chance: 2.0 * (-2.0 * shift * shift * n * m / (n + m)).exp() }
}

fn between_shares(a: &[usize], b: &[usize]) -> Distance {
    let Some([n, m]) = totals(a, b) else { return ALIKE };
    let mut bins = Vec::from_iter(a.iter().zip(b).map(|(&a, &b)| [a as f64, b as f64]));
    let shift = bins.iter().map(|[a, b]| (a / n - b / m).abs()).sum::<f64>() / 2.0;
    bins.sort_by(|a, b| (b[0] + b[1]).total_cmp(&(a[0] + a[1])));
    let is_sparse = |[a, b]: &[f64; 2]| (a + b) * n.min(m) / (n + m) < MIN_EXPECTED;
    while let [.., before, last] = &mut bins[..]
        && (is_sparse(before) || is_sparse(last))
    {
        *before = [before[0] + last[0], before[1] + last[1]];
        bins.pop();
    }
    let statistic: f64 = bins.iter().map(|[a, b]| (a / n - b / m).powi(2) * n * m / (a + b)).sum();
    Distance { shift, chance: ChiSquared::new(bins.len() as f64 - 1.0).map_or(1.0, |law| law.sf(statistic)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distances_are_those_of_the_textbook() {
        // χ² = 2·(10²/40 + 10²/60) = 8.33, of which SciPy's tail is 0.003892.
        let shares = between_shares(&[30, 70], &[50, 50]);
        assert!((shares.shift - 0.2).abs() < 1e-12 && (shares.chance - 0.003892).abs() < 1e-6);

        // Below 3 lie a half of the first sample and none of the second.
        let sketch = Sketch::of(&Column::numeric("", vec![1.0, 2.0, 3.0, 4.0]), usize::MAX);
        let mut other = sketch.blank();
        sketch.count([3.0, 3.5, 4.0, 9.0].into_iter(), &mut other);
        assert_eq!(sketch.distance(&other).shift, 0.5);
    }
}

//! Columns cut into at most 255 bins, and one for missing values.

use serde::{Deserialize, Serialize};

use crate::numeric::simd::{ROWS, Strip};
use crate::numeric::statistics::{counts, sorted};

pub(crate) const MAX_BINS: usize = 255;

/// The cuts of a taller column are found from this many of its rows.
const MAX_SORTED: usize = 50_000;

/// From so many values on, it pays to search for their bins in step.
const MANY_VALUES: usize = 512;

/// The map from a column's values to its bins. Bin 0 holds the missing values, if the training rows had any.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Cuts {
    /// Bin b + 1 holds the values up to cut b, and the last bin the rest.
    uppers: Vec<f64>,
    of_missing: u8,
}

/// One column of the training rows.
#[derive(Clone)]
pub(crate) struct Binned {
    pub cuts: Cuts,
    /// Each row's bin. The last strip is filled up with zeros.
    pub strips: Vec<Strip>,
    /// The rows in each bin.
    counts: Vec<usize>,
    /// Whether its bins are levels, which have no order.
    pub is_category: bool,
}

/// Joins neighbours of these sizes into at most `most` runs of about equal size. Returns the start of each run but
/// the first.
fn run_starts(sizes: &[usize], most: usize) -> Vec<usize> {
    let (mut rows_left, mut starts, mut filled) = (sizes.iter().sum::<usize>(), Vec::new(), 0);
    for (index, &size) in sizes.iter().enumerate() {
        let runs_left = most - starts.len();
        let is_full = (2 * filled + size) * runs_left > 2 * rows_left || sizes.len() - index < runs_left;
        if filled > 0 && runs_left > 1 && is_full {
            starts.push(index);
            rows_left -= std::mem::take(&mut filled);
        }
        filled += size;
    }
    starts
}

impl Cuts {
    pub(crate) fn bin(&self, value: f64) -> u8 {
        if value.is_nan() {
            self.of_missing
        } else {
            1 + self.uppers.partition_point(|&upper| upper < value) as u8
        }
    }

    pub(crate) fn strips(&self, values: impl ExactSizeIterator<Item = f64>) -> Vec<Strip> {
        if values.len() >= MANY_VALUES {
            return self.many_strips(values);
        }
        let mut strips = vec![[0; ROWS]; values.len().div_ceil(ROWS)];
        for (bin, value) in strips.as_flattened_mut().iter_mut().zip(values) {
            *bin = self.bin(value);
        }
        strips
    }

    /// The same bins, by the searches of eight values in step, so that none waits for its own last read.
    fn many_strips(&self, mut values: impl ExactSizeIterator<Item = f64>) -> Vec<Strip> {
        let (mut uppers, n_values) = ([f64::INFINITY; 256], values.len());
        uppers[..self.uppers.len()].copy_from_slice(&self.uppers);
        let (first, mut strips) =
            ((self.uppers.len() + 1).next_power_of_two() / 2, vec![[0; ROWS]; n_values.div_ceil(ROWS)]);
        for bins in strips.as_flattened_mut().as_chunks_mut::<8>().0 {
            let eight: [f64; 8] = std::array::from_fn(|_| values.next().unwrap_or(0.0));
            let (mut below, mut step) = ([0; 8], first);
            while step > 0 {
                for (below, value) in below.iter_mut().zip(eight) {
                    *below += step * usize::from(uppers[(*below + step - 1) % 256] < value);
                }
                step /= 2;
            }
            *bins = std::array::from_fn(|lane| {
                if eight[lane].is_nan() { self.of_missing } else { 1 + below[lane] as u8 }
            });
        }
        strips.as_flattened_mut()[n_values..].fill(0);
        strips
    }

    pub(crate) fn uppers(&self) -> &[f64] {
        &self.uppers
    }

    pub(crate) fn of_missing(&self) -> u8 {
        self.of_missing
    }

    pub(crate) fn is_sound(&self) -> bool {
        self.uppers.len() < MAX_BINS
    }
}

impl Binned {
    /// NaN is a missing value. In a column of numbers that has none, a later one goes with the median.
    pub(crate) fn new(values: &[f64], is_category: bool) -> Self {
        let sample =
            values.iter().step_by(if is_category { 1 } else { values.len().div_ceil(MAX_SORTED) | 1 });
        let rising = sorted(sample.copied().filter(|value| !value.is_nan()));
        let (levels, sizes): (Vec<f64>, Vec<usize>) =
            rising.chunk_by(|a, b| a == b).map(|same| (same[0], same.len())).unzip();
        let upper = |start: usize| {
            let (low, high) = (levels[start - 1], levels[start]);
            Some(low.midpoint(high)).filter(|&middle| middle < high).unwrap_or(low)
        };
        let mut cuts =
            Cuts { uppers: run_starts(&sizes, MAX_BINS).into_iter().map(upper).collect(), of_missing: 0 };
        if !is_category && !values.iter().any(|value| value.is_nan()) {
            cuts.of_missing = cuts.strips([rising[rising.len() / 2]].into_iter())[0][0];
        }
        let strips = cuts.strips(values.iter().copied());
        let counts = counts(
            strips.as_flattened()[..values.len()].iter().map(|&bin| bin.into()),
            cuts.uppers.len() + 2,
        );
        Self { cuts, strips, counts, is_category }
    }

    /// These of its rows, in the same bins.
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let mut bins = Vec::from_iter(rows.iter().map(|&row| self.strips.as_flattened()[row]));
        let counts = counts(bins.iter().map(|&bin| bin.into()), self.n_bins());
        bins.resize(rows.len().next_multiple_of(ROWS), 0);
        Self {
            cuts: self.cuts.clone(),
            strips: bins.as_chunks().0.to_vec(),
            counts,
            is_category: self.is_category,
        }
    }

    /// Its bins, with that of the missing values.
    pub(crate) fn n_bins(&self) -> usize {
        self.counts.len()
    }

    pub(crate) fn has_missing(&self) -> bool {
        self.counts[0] > 0
    }

    /// Whether any rows differ.
    pub(crate) fn varies(&self) -> bool {
        self.counts.iter().filter(|&&count| count > 0).count() > 1
    }

    /// The same numbers in at most this many bins beside that of the missing values; `None` if it has no more, or has levels.
    pub(crate) fn coarser(&self, most: usize) -> Option<Self> {
        if self.is_category || self.n_bins() <= most + 1 {
            return None;
        }
        let starts = run_starts(&self.counts[1..], most);
        let joined: [u8; 256] = std::array::from_fn(|bin| {
            if bin == 0 { 0 } else { 1 + starts.partition_point(|&start| start < bin) as u8 }
        });
        let mut counts = vec![0; starts.len() + 2];
        self.counts.iter().zip(joined).for_each(|(count, bin)| counts[usize::from(bin)] += count);
        let uppers = starts.iter().map(|&start| self.cuts.uppers[start - 1]).collect();
        Some(Self {
            cuts: Cuts { uppers, of_missing: joined[usize::from(self.cuts.of_missing)] },
            strips: self.strips.iter().map(|strip| strip.map(|bin| joined[usize::from(bin)])).collect(),
            counts,
            is_category: false,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_values_get_the_bins_that_each_gets_alone() {
        for n_levels in [1, 2, 3, 64, 128, 129, 255, 900] {
            let cuts =
                Binned::new(&Vec::from_iter((0..900).map(|row| f64::from(row % n_levels))), false).cuts;
            let values =
                Vec::from_iter((-9..1810).map(|half| f64::from(half) / 2.0).chain([f64::NAN, f64::INFINITY]));
            let alone = Vec::from_iter(values.iter().map(|&value| cuts.strips([value].into_iter())[0][0]));
            assert_eq!(
                cuts.strips(values.iter().copied()).as_flattened()[..alone.len()],
                alone,
                "{n_levels}"
            );
        }
    }

    fn bins(binned: &Binned, values: &[f64]) -> Vec<u8> {
        binned.cuts.strips(values.iter().copied())[0][..values.len()].to_vec()
    }

    #[test]
    fn few_values_get_a_bin_each_and_missing_values_their_own_if_there_were_any() {
        let queries = [f64::NAN, -9.0, 1.4, 1.6, 99.0];
        assert_eq!(bins(&Binned::new(&[1.0, 2.0, 2.0, 5.0], false), &queries), [2, 1, 1, 2, 3]);
        assert_eq!(bins(&Binned::new(&[1.0, 2.0, f64::NAN, 5.0], false), &queries), [0, 1, 1, 2, 3]);
    }

    #[test]
    fn coarser_bins_are_even_and_agree_with_their_cuts() {
        let values = Vec::from_iter((0..2550).map(|row| if row % 2 == 0 { 0.0 } else { f64::from(row) }));
        let coarse = Binned::new(&values, false).coarser(6).unwrap();
        assert_eq!(coarse.strips, coarse.cuts.strips(values.iter().copied()));
        assert_eq!(coarse.counts[..2], [0, 1275]);
        assert!(coarse.counts[2..].iter().all(|count| count.abs_diff(255) <= 6), "{:?}", coarse.counts);
    }
}

//! Tells rows that were copied, as by oversampling or a join, from rows that repeat because few are possible.
//!
//! A row that repeats by chance has neighbours that differ from it in one column, or is made of common values. A
//! copy is neither. The table is *coarse* if most of its repeated rows are explained so, or if a handful of rows
//! make up all of it many times over.

use rayon::prelude::*;

use crate::data::dependence::n_sets;
use crate::data::table::{Column, MISSING, Values, renumber};
use crate::numeric::statistics::counts;

/// At most this many repeated rows are looked into.
const MAX_PROBED: usize = 100;

/// A row's repeats are explained if its neighbours predict this share of them. Its values alone predict far too few
/// where columns go together, so by them the second share is enough.
const BY_NEIGHBOURS: f64 = 0.15;
const BY_VALUES: f64 = 0.01;

/// A handful of rows is up to this many, and many times is at least the second figure.
const HANDFUL: usize = 32;
const MANY_TIMES: usize = 20;

/// So many columns of fractions mostly tell all rows apart, which spares a look at the others.
const FINE_COLUMNS: usize = 4;

/// So many rows' hashes stay in a cache while the columns pass.
const HASHED_AT_ONCE: usize = 1 << 14;

/// The rows that have the features of an earlier one.
pub(super) struct Repeats {
    pub count: usize,
    /// For each row, a number that it shares with its copies; `None` if no row repeats, or the table is coarse.
    pub copies: Option<Vec<u32>>,
}

/// Rows are compared by 64-bit hashes.
pub(super) fn repeats(features: &[Column]) -> Repeats {
    let is_fine =
        |column: &&Column| matches!(&column.values, Values::Numeric(values) if values[0].fract().abs() > 0.0);
    let fine = Vec::from_iter(features.iter().filter(is_fine).take(FINE_COLUMNS));
    if fine.len() == FINE_COLUMNS {
        let mut hashes = row_hashes(&fine);
        hashes.par_sort_unstable();
        if hashes.windows(2).all(|pair| pair[0] != pair[1]) {
            return Repeats { count: 0, copies: None };
        }
    }
    let hashes = row_hashes(&Vec::from_iter(features));
    let mut keyed: Vec<(u64, u32)> = hashes.iter().copied().zip(0..).collect();
    keyed.par_sort_unstable();
    let mut firsts = vec![0; hashes.len()];
    for equal in keyed.chunk_by(|a, b| a.0 == b.0) {
        equal.iter().for_each(|&(_, row)| firsts[row as usize] = equal[0].1);
    }
    let (ids, first_rows) = renumber(firsts.into_iter(), hashes.len());
    let sizes = first_rows.into_iter().zip(counts(ids.iter().copied(), n_sets(&ids)));
    let repeated: Vec<(usize, usize)> = sizes.filter(|&(_, size)| size > 1).collect();
    let probed = Vec::from_iter(repeated.iter().copied().step_by(repeated.len().div_ceil(MAX_PROBED).max(1)));
    let is_handful = n_sets(&ids) <= HANDFUL.min(hashes.len() / MANY_TIMES);
    Repeats {
        count: hashes.len() - n_sets(&ids),
        copies: (!probed.is_empty() && !is_handful && !is_coarse(features, &hashes, &probed)).then_some(ids),
    }
}

/// A hash of each row. There is at least one column. Model files hold such hashes, so they must stay as they are.
pub(crate) fn row_hashes(features: &[&Column]) -> Vec<u64> {
    let mut hashes = vec![0u64; features[0].n_rows()];
    hashes.par_chunks_mut(HASHED_AT_ONCE).enumerate().for_each(|(chunk, hashes)| {
        for (index, column) in features.iter().enumerate() {
            for (row, hash) in (chunk * HASHED_AT_ONCE..).zip(&mut *hashes) {
                *hash = hash.wrapping_add(term(column, index, row));
            }
        }
    });
    hashes
}

/// What a cell adds to its row's hash.
#[inline]
fn term(column: &Column, index: usize, row: usize) -> u64 {
    let cell = match &column.values {
        Values::Numeric(values) if values[row].is_nan() => u64::MAX,
        Values::Numeric(values) => (values[row] + 0.0).to_bits(),
        Values::Categorical { .. } if column.is_missing(row) => MISSING.into(),
        Values::Categorical { codes, .. } => codes[row].into(),
    };
    let mix = |value: u64| {
        let product = u128::from(value ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    mix(mix(cell).wrapping_add(index as u64))
}

/// `probed` has some repeated rows, each with how often it occurs.
fn is_coarse(features: &[Column], hashes: &[u64], probed: &[(usize, usize)]) -> bool {
    let n_rows = hashes.len() as f64;
    // For each column and probed row: the rows that have its value, and those that have all its other values.
    let of_column = |(index, column): (usize, &Column)| {
        crate::base::runtime::checkpoint();
        let own = |row: usize| term(column, index, row);
        let mut values = Tally::of(probed.iter().map(|&(row, _)| own(row)));
        let mut rests = Tally::of(probed.iter().map(|&(row, _)| hashes[row].wrapping_sub(own(row))));
        for (row, hash) in hashes.iter().enumerate() {
            values.add(own(row));
            rests.add(hash.wrapping_sub(own(row)));
        }
        let found = |&(row, _): &(usize, usize)| {
            (values.count(own(row)), rests.count(hashes[row].wrapping_sub(own(row))))
        };
        Vec::from_iter(probed.iter().map(found))
    };
    let by_column: Vec<Vec<(f64, f64)>> = features.par_iter().enumerate().map(of_column).collect();
    let is_explained = |&(place, &(_, size)): &(usize, &(usize, usize))| {
        let (size, found) = (size as f64, by_column.iter().map(|column| column[place]));
        let by_values: f64 =
            found.clone().map(|(same, _)| (same - size) / (n_rows - size).max(1.0)).product();
        // A row that is alone with its value says nothing of how likely that value is, unless there is no other column.
        let own = if features.len() == 1 { 0.0 } else { size };
        let by_neighbours =
            |(same, rest): (f64, f64)| (rest - size) * (same - own) / (n_rows - same).max(1.0);
        size == n_rows
            || n_rows * by_values >= BY_VALUES * (size - 1.0)
            || found.map(by_neighbours).any(|expected| expected >= BY_NEIGHBOURS * (size - 1.0))
    };
    2 * probed.iter().enumerate().filter(is_explained).count() > probed.len()
}

/// Counts how often each of a few hashes occurs.
struct Tally {
    keys: Vec<u64>,
    counts: Vec<u32>,
    /// Whether a key starts with these bits, which spares most searches.
    has_prefix: Vec<bool>,
}

impl Tally {
    const PREFIX_BITS: u32 = 12;

    fn of(keys: impl Iterator<Item = u64>) -> Self {
        let (mut keys, mut has_prefix) = (Vec::from_iter(keys), vec![false; 1 << Self::PREFIX_BITS]);
        keys.sort_unstable();
        keys.dedup();
        keys.iter().for_each(|&key| has_prefix[Self::prefix(key)] = true);
        Self { counts: vec![0; keys.len()], keys, has_prefix }
    }

    fn prefix(key: u64) -> usize {
        (key >> (u64::BITS - Self::PREFIX_BITS)) as usize
    }

    fn add(&mut self, key: u64) {
        if self.has_prefix[Self::prefix(key)]
            && let Ok(place) = self.keys.binary_search(&key)
        {
            self.counts[place] += 1;
        }
    }

    fn count(&self, key: u64) -> f64 {
        self.keys.binary_search(&key).map_or(0.0, |place| self.counts[place].into())
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::random::stream;

    /// Rows of columns with these numbers of equally likely values, all of it `times` over.
    fn table(n_rows: usize, levels: &[u32], times: usize) -> Vec<Column> {
        let mut random = stream(0, "test", 0);
        let column = |&levels: &u32| {
            let values = Vec::from_iter((0..n_rows).map(|_| f64::from(random.random_range(0..levels))));
            Column::numeric("", values.repeat(times))
        };
        levels.iter().map(column).collect()
    }

    #[test]
    fn rows_of_a_fine_table_repeat_only_as_copies() {
        for levels in [&[1_000_000; 2][..], &[2; 30], &[2, 3, 80, 5, 300]] {
            let found = repeats(&table(300, levels, 3));
            let copies = found.copies.unwrap_or_else(|| panic!("{levels:?}"));
            assert!(found.count >= 600 && copies[..300] == copies[600..]);
        }
        assert_eq!(repeats(&table(300, &[1_000_000; 2], 1)).count, 0);
    }

    #[test]
    fn rows_of_a_coarse_table_repeat_by_chance() {
        for levels in [&[5][..], &[2; 4], &[2; 12], &[40, 40], &[3, 4, 5, 6, 7]] {
            let mut columns = table(1000, levels, 1);
            let found = repeats(&columns);
            assert!(found.count > 50 && found.copies.is_none(), "{levels:?}");
            columns.push(columns[0].clone());
            assert!(repeats(&columns).copies.is_none(), "{levels:?}, with one column twice");
        }
    }
}

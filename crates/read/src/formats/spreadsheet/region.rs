//! Which of a sheet's cells make its table.

use std::collections::{BTreeMap, BTreeSet};

use calamine::{Data, Dimensions};

use crate::Limits;
use crate::error::Result;

/// The cells that are not empty, each with its row and column, in that order.
pub(super) type Filled = Vec<((u32, u32), Data)>;

/// Gives the value of a cell that is merged downwards to each of its rows that has any other cell. Returns how many
/// cells that adds.
pub(super) fn unmerge(filled: &mut Filled, merged: &[Dimensions], limits: Limits) -> Result<usize> {
    let (rows, mut added) = (BTreeSet::from_iter(filled.iter().map(|(at, _)| at.0)), Filled::new());
    for &Dimensions { start, end } in merged.iter().filter(|own| own.end.0 > own.start.0) {
        if let Ok(first) = filled.binary_search_by_key(&start, |(at, _)| *at) {
            added.extend(
                rows.range(start.0 + 1..=end.0).map(|&row| ((row, start.1), filled[first].1.clone())),
            );
            limits.check(added.len(), 1)?;
        }
    }
    let before = filled.len();
    filled.append(&mut added);
    filled.sort_by_key(|(at, _)| *at);
    filled.dedup_by_key(|(at, _)| *at);
    Ok(filled.len() - before)
}

/// Takes out the cells that stand beside the table, past an empty column, in under half as many rows as it has. Those
/// under a name that `is_wanted` stay.
pub(super) fn take_side_notes(filled: &mut Filled, is_wanted: impl Fn(&str) -> bool) -> Filled {
    // For each column, the first of its run of columns without a gap.
    let mut block_of = BTreeMap::from_iter(filled.iter().map(|(at, _)| (at.1, at.1)));
    let mut last: Option<(u32, u32)> = None;
    for (&column, block) in &mut block_of {
        *block = last.filter(|last| last.0 + 1 == column).map_or(column, |last| last.1);
        last = Some((column, *block));
    }
    let mut rows = BTreeMap::<u32, BTreeSet<u32>>::new();
    let mut wanted = BTreeSet::new();
    for ((row, column), data) in filled.iter() {
        let own = rows.entry(block_of[column]).or_default();
        own.insert(*row);
        wanted.extend(
            matches!(data, Data::String(name) if own.len() < 20 && is_wanted(name)).then(|| block_of[column]),
        );
    }
    let tallest = rows.values().map(BTreeSet::len).max().unwrap_or(0);
    let is_aside = |block: u32| 2 * rows[&block].len() < tallest && !wanted.contains(&block);
    filled.extract_if(.., |(at, _)| is_aside(block_of[&at.1])).collect()
}

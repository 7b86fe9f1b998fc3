//! Series: groups that recur through the whole period with a target that varies, as shops do week after week.

use super::groups::is_whole;
use super::pairs::{Pairs, agreement, mean_over};
use super::{all_columns, names};
use crate::base::random::{permutation, stream};
use crate::data::dependence::{Series, joined, n_sets, share_seen_before};
use crate::data::table::Column;
use crate::data::{Task, groups_of};

/// Groups recur if those of this share of the latest rows occur in the earlier half too.
const RECURRING: f64 = 0.7;

/// The target varies within groups if two rows of one differ at least this share as often as any two rows.
const VARYING: f64 = 0.2;

/// A series has at least this many times, on average.
const MIN_LENGTH: usize = 8;

/// Columns are screened on a sample of this many cells, and so many of them are then looked at in full.
const CELLS: usize = 400_000;
const MAX_CANDIDATES: usize = 4;

/// Whether these groups recur through the whole period, and the target varies within them.
pub(super) fn are_series(task: &Task, ids: &[u32], times: &[u32], seed: u64) -> bool {
    let (rows, mut last) = (permutation(ids.len(), &mut stream(seed, "series", 0)), vec![None; n_sets(ids)]);
    let within =
        Vec::from_iter(rows.iter().filter_map(|&row| Some([last[ids[row] as usize].replace(row)?, row])));
    let apart = Vec::from_iter(rows.windows(2).map(|pair| [pair[0], pair[1]]));
    let differ = |a: usize, b: usize| f64::from(task.target_cell(a) != task.target_cell(b));
    share_seen_before(ids, times) >= RECURRING
        && n_sets(&joined(ids, times)) >= MIN_LENGTH * n_sets(ids)
        && mean_over(&within, differ) >= VARYING * mean_over(&apart, differ)
}

/// The series of a table with these times. One column or two name them, if they bear on the target and leave one row
/// for each time. Failing that, and unless `needs_key`, it is a column that is named like a source or `is_likely`.
pub(super) fn find(
    task: &Task,
    times: &[u32],
    needs_key: bool,
    is_likely: impl Fn(&Column) -> bool,
    seed: u64,
) -> Option<Series> {
    let may_label = |column: &&Column| {
        !column.is_date()
            && (names::is_source(&column.name) || !names::has_unit_of_time(&column.name))
            && is_whole(column)
    };
    let columns = Vec::from_iter(all_columns(task).filter(may_label));
    let mut rows = permutation(task.n_rows(), &mut stream(seed, "series", 1));
    rows.truncate((CELLS / columns.len().max(1)).max(500));
    let judge = |column| {
        let pairs = Pairs::of(column, &rows)?;
        let is_entity = names::is_source(&column.name) || is_likely(column);
        Some((is_entity, agreement(task, &pairs.within, &pairs.apart)?, column))
    };
    let mut ranked = Vec::from_iter(columns.into_iter().filter_map(judge));
    ranked.sort_by(|a, b| (b.0, !b.2.is_numeric()).cmp(&(a.0, !a.2.is_numeric())).then(b.1.total_cmp(&a.1)));
    let singles = Vec::from_iter(ranked.iter().take(MAX_CANDIDATES).map(|&(is_entity, _, column)| {
        (is_entity, Series { columns: vec![column.name.clone()], ids: groups_of(column) })
    }));
    let pairs = singles.iter().enumerate().flat_map(|(place, (_, first))| {
        singles[place + 1..].iter().map(|(_, second)| Series {
            columns: [&first.columns[..], &second.columns].concat(),
            ids: joined(&first.ids, &second.ids),
        })
    });
    // Each time has rows of many series, and no series has it twice.
    let is_key = |Series { ids, .. }: &Series| {
        let n_cells = n_sets(&joined(ids, times)) as f64;
        n_cells >= 0.98 * ids.len() as f64 && n_cells >= 0.6 * n_sets(ids) as f64 * n_sets(times) as f64
    };
    let keys = singles.iter().map(|(_, series)| series.clone()).chain(pairs).filter(is_key);
    let entities = singles.iter().filter(|(is_entity, _)| *is_entity && !needs_key);
    keys.chain(entities.map(|(_, series)| series.clone()))
        .find(|series| are_series(task, &series.ids, times, seed))
}

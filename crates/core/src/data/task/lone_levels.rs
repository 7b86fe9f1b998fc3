//! Levels that one row alone has. Such a level may be a name or an address, so a model need not hold it.

use super::Task;
use crate::data::LEVEL_CAP;
use crate::data::table::{MISSING, OTHER_LEVEL, Values};
use crate::numeric::statistics::counts;

impl Task {
    /// Pools each feature's levels that one row alone has, as [`OTHER_LEVEL`]. Encoders then keep no statistics of a
    /// pair of levels that one row alone has, either.
    ///
    /// With `keeps_names` nothing is pooled. Either way a feature of many levels has that level, for the unseen ones.
    pub(crate) fn pool_lone_levels(&mut self, keeps_names: bool) {
        self.pools_lone_levels = !keeps_names;
        for column in self.features_mut() {
            let Values::Categorical { codes, levels } = &mut column.values else { continue };
            let (counts, mut next) = (counts(codes.iter().copied(), levels.len()), 0..);
            let keeps = |(level, count): (&String, usize)| (count > 1 || keeps_names) && level != OTHER_LEVEL;
            let new = Vec::from_iter(
                levels.iter().zip(counts).map(|own| if keeps(own) { next.next() } else { None }),
            );
            let mut is_kept = new.iter().map(Option::is_some);
            levels.retain(|_| is_kept.next() == Some(true));
            for code in codes.iter_mut().filter(|code| **code != MISSING) {
                *code = new[*code as usize].unwrap_or(levels.len() as u32);
            }
            levels.extend((new.contains(&None) || new.len() > LEVEL_CAP).then(|| OTHER_LEVEL.to_owned()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::table::Column;

    #[test]
    fn only_levels_of_two_rows_or_more_keep_their_names() {
        let town = |cells: [Option<&str>; 6]| Column::categorical("town", cells);
        let cells = [Some("Ys"), Some("Rome"), None, Some("Oslo"), Some("Rome"), Some("Oslo")];
        let mut task = Task::from_columns(vec![town(cells)], &[0, 1, 0, 1, 0, 1]);
        task.pool_lone_levels(false);
        let Values::Categorical { codes, levels } = &task.features()[0].values else { unreachable!() };
        assert_eq!(*codes, [2, 0, MISSING, 1, 0, 1]);
        assert_eq!(*levels, ["Rome", "Oslo", OTHER_LEVEL]);
    }
}

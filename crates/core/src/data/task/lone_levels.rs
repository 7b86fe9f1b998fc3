//! Levels that one row alone has. Such a level may be a name or an address, so a model need not hold it.

use super::Task;
use crate::data::table::{MISSING, Values};
use crate::numeric::statistics::counts;

impl Task {
    /// Pools each feature's levels that one row alone has with its missing values, as which unseen levels count too.
    /// Encoders then keep no statistics of a pair of levels that one row alone has, either.
    pub(crate) fn pool_lone_levels(&mut self) {
        self.pools_lone_levels = true;
        for column in self.features_mut() {
            let Values::Categorical { codes, levels } = &mut column.values else { continue };
            let (counts, mut next) = (counts(codes.iter().copied(), levels.len()), 0..);
            let new = Vec::from_iter(counts.iter().map(|&count| if count > 1 { next.next() } else { None }));
            let mut is_kept = new.iter().map(Option::is_some);
            levels.retain(|_| is_kept.next() == Some(true));
            codes
                .iter_mut()
                .for_each(|code| *code = new.get(*code as usize).copied().flatten().unwrap_or(MISSING));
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
        task.pool_lone_levels();
        assert_eq!(
            task.features(),
            [town([None, Some("Rome"), None, Some("Oslo"), Some("Rome"), Some("Oslo")])]
        );
    }
}

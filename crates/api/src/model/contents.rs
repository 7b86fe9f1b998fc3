//! What a model holds of its training table.

use metakin_core::data::table::OTHER_LEVEL;
use metakin_read::{Feature, Rule};
use serde::Serialize;

use super::Model;

/// What someone who gets a model's file can learn from it, beyond the names of its columns and classes.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Contents {
    /// The algorithms among its members that hold training rows.
    pub training_rows: Vec<String>,
    /// The columns whose levels it holds by name, with statistics of the target for each.
    pub levels: Vec<String>,
    /// Whether those include levels that one row alone has.
    pub lone_levels: bool,
    /// The numeric columns by which it tells known groups, series, things or repeated rows. It holds each one's cells, or a hash of them.
    pub ids: Vec<String>,
    /// The columns of text or phrases, for which it holds weights of hashed words that two rows or more have.
    pub words: Vec<String>,
}

impl Model {
    pub(super) fn contents(&self) -> Contents {
        let features = &self.schema().features;
        let named = |is_wanted: &dyn Fn(usize, &Feature) -> bool| {
            let wanted = features.iter().enumerate().filter(|(position, own)| is_wanted(*position, own));
            Vec::from_iter(wanted.map(|(_, own)| own.name.clone()))
        };
        let (levels, of_groups) = (
            named(&|_, own| own.levels.iter().any(|level| level != OTHER_LEVEL)),
            self.blend.group_columns(),
        );
        let worded = self.blend.worded_columns();
        Contents {
            training_rows: self.blend.holders_of_rows().into_iter().map(str::to_owned).collect(),
            lone_levels: !self.training.pools_lone_levels && !levels.is_empty(),
            levels,
            ids: named(&|position, own| own.levels.is_empty() && of_groups.contains(&position)),
            words: named(&|position, own| own.rule == Rule::Text || worded.contains(&position)),
        }
    }
}

//! Finds which of a schema's levels a new cell is.

use std::collections::HashMap;

use metakin_core::data::table::MISSING;

use crate::cells::read_number;
use crate::meaning::categories;
use crate::{Feature, Joining, Rule};

/// The ways to find the levels of one feature.
#[derive(Debug, Default)]
pub(super) struct Levels {
    by_spelling: HashMap<String, u32>,
    by_key: HashMap<String, u32>,
    /// By the bits of its number, for a level such as `007`; [`MISSING`] if several have that number.
    by_number: HashMap<u64, u32>,
}

impl Levels {
    pub(super) fn of(feature: &Feature) -> Self {
        let Rule::Categories { joining } = feature.rule else { return Self::default() };
        let mut levels = Self::default();
        for (level, code) in feature.levels.iter().zip(0..) {
            levels.by_spelling.insert(level.clone(), code);
            levels.by_key.insert(categories::key(level, joining), code);
            if let Ok(number) = level.parse::<f64>() {
                levels
                    .by_number
                    .entry((number + 0.0).to_bits())
                    .and_modify(|code| *code = MISSING)
                    .or_insert(code);
            }
        }
        levels
    }

    /// `is_typed` says that the cell was a number, which has lost its spelling.
    pub(super) fn find(&self, spelling: &str, is_typed: bool, joining: Joining) -> Option<u32> {
        let number =
            || Some(spelling).filter(|text| !text.is_empty()).and_then(|text| read_number(text.as_bytes()));
        let as_number = || number().map(|(value, written)| categories::number_as_level(value, written));
        let found = (self.by_spelling.get(spelling).or_else(|| self.by_spelling.get(spelling.trim())))
            .or_else(|| self.by_spelling.get(&as_number()?))
            .or_else(|| self.by_key.get(&categories::key(spelling, joining)))
            .or_else(|| {
                self.by_number.get(&(spelling.parse::<f64>().ok().filter(|_| is_typed)? + 0.0).to_bits())
            });
        found.copied().filter(|&code| code != MISSING)
    }
}

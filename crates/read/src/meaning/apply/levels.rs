//! Finds which of a schema's levels a new cell is.

use std::collections::HashMap;
use std::hash::Hash;

use metakin_core::data::table::{MISSING, OTHER_LEVEL};

use crate::meaning::misspellings::Spelt;
use crate::meaning::{categories, rules};
use crate::number::read_number;
use crate::{Feature, Joining, Rule};

/// The ways to find the levels of one feature. A key that several levels share has the code [`MISSING`].
#[derive(Debug, Default)]
pub(super) struct Levels {
    by_spelling: HashMap<String, u32>,
    by_key: HashMap<String, u32>,
    /// By the bits of its number, for a level such as `007`.
    by_number: HashMap<u64, u32>,
    /// Without its letter case and padding.
    by_letters: HashMap<String, u32>,
    /// If every level is a word for "true" or for "false".
    by_truth: HashMap<bool, u32>,
    /// Every level, if the training rows often misspelt them.
    spelt: Vec<Spelt>,
    /// Whether it has a few named levels and knows no number for any, so that a number is a code of unknown meaning.
    pub has_only_words: bool,
}

fn add<K: Hash + Eq>(codes: &mut HashMap<K, u32>, key: K, code: u32) {
    codes.entry(key).and_modify(|code| *code = MISSING).or_insert(code);
}

impl Levels {
    pub(super) fn of(feature: &Feature, is_of_format_1: bool) -> Self {
        let Rule::Categories { joining } = feature.rule else { return Self::default() };
        let mut levels = Self::default();
        for (level, code) in feature.levels.iter().zip(0..) {
            levels.by_spelling.insert(level.clone(), code);
            levels.by_key.insert(categories::key(level, joining), code);
            if let Ok(number) = level.parse::<f64>() {
                add(&mut levels.by_number, (number + 0.0).to_bits(), code);
            }
        }
        if is_of_format_1 {
            return levels;
        }
        for (alias, level) in &feature.habits.aliases {
            if let Some(&code) = levels.by_spelling.get(level) {
                levels.by_spelling.entry(alias.clone()).or_insert(code);
            }
        }
        let named = || feature.levels.iter().zip(0..).filter(|(level, _)| *level != OTHER_LEVEL);
        if joining != Joining::Exact {
            named().for_each(|(level, code)| add(&mut levels.by_letters, categories::folded(level), code));
        }
        let truths: Option<Vec<_>> =
            named().map(|(level, code)| Some((rules::truth(level)?, code))).collect();
        truths.into_iter().flatten().for_each(|(truth, code)| add(&mut levels.by_truth, truth, code));
        if feature.habits.has_misspellings {
            levels.spelt = feature.levels.iter().map(|level| Spelt::new(level)).collect();
        }
        levels.has_only_words = !feature.levels.is_empty()
            && levels.by_spelling.keys().all(|level| level != OTHER_LEVEL && level.parse::<f64>().is_err());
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
            })
            .or_else(|| self.by_letters.get(&categories::folded(spelling)))
            .or_else(|| self.by_truth.get(&rules::truth(spelling)?));
        let misspelt = || (!self.spelt.is_empty()).then(|| Spelt::new(spelling).nearest(&self.spelt))?;
        found.copied().or_else(|| misspelt().map(|code| code as u32)).filter(|&code| code != MISSING)
    }
}

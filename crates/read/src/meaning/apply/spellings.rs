//! What a schema makes of cells, as lists for a runtime that can only look strings and numbers up.

use indexmap::IndexMap;
use metakin_core::data::table::MISSING;

use super::Applier;
use crate::meaning::numbers::MISSING_MARKS;
use crate::{Feature, Rule};

/// The levels of a column with more than this many get no padded forms, which would make the lists long.
const FEW_LEVELS: usize = 100;

fn capitalised(word: &str) -> String {
    let (first, rest) = word.split_at(word.ceil_char_boundary(1));
    first.to_uppercase() + &rest.to_lowercase()
}

impl Applier {
    /// The common spellings by which a feature's levels are found, with their codes. Marks for "missing" have [`MISSING`].
    pub fn spellings(&self, feature: usize) -> Vec<(String, u32)> {
        let Feature { rule: Rule::Categories { joining }, levels, habits, .. } =
            &self.schema.features[feature]
        else {
            return Vec::new();
        };
        let ends: &[(&str, &str)] = if levels.len() <= FEW_LEVELS {
            &[("", ""), (" ", ""), ("", " "), ("", ".")]
        } else {
            &[("", "")]
        };
        let variants = |level: &str| {
            let cases = [
                level.to_owned(),
                level.to_lowercase(),
                level.to_uppercase(),
                capitalised(level),
                level.split_inclusive(' ').map(capitalised).collect(),
                level.parse::<i64>().map_or(level.to_owned(), |whole| format!("{whole}.0")),
            ];
            cases
                .into_iter()
                .flat_map(|case| ends.iter().map(move |(before, after)| format!("{before}{case}{after}")))
        };
        let written = levels.iter().chain(habits.aliases.iter().map(|(alias, _)| alias)).map(String::as_str);
        let candidates = written.chain(["true", "false", "yes", "no", "1", "0"]).flat_map(variants);
        let found = |spelling: String| {
            let code = self.levels[feature].find(&spelling, false, *joining)?;
            Some((spelling, code))
        };
        let mut all: IndexMap<String, u32> = candidates.filter_map(found).collect();
        for mark in MISSING_MARKS.iter().chain(&[""]) {
            all.entry((*mark).to_owned()).or_insert(MISSING);
        }
        all.extend(self.schema.missing.iter().flat_map(|mark| {
            let as_float = mark.trim().parse::<i64>().ok().map(|whole| format!("{whole}.0"));
            as_float.into_iter().chain([mark.trim().to_owned()]).map(|mark| (mark, MISSING))
        }));
        all.into_iter().collect()
    }

    /// The numbers that mean "missing".
    pub fn missing_numbers(&self) -> Vec<f64> {
        self.schema.missing.iter().filter_map(|mark| mark.trim().parse().ok()).collect()
    }
}

//! Reads a column as categories, and decides which spellings are one.

use std::collections::HashMap;

use indexmap::IndexMap;
use metakin_core::data::table::{Column, MISSING, Values};
use metakin_core::numeric::statistics::counts;

use super::Remarks;
use super::numbers::narrowed;
use crate::cells::Spelling;
use crate::error::excerpt;
use crate::{Cells, Declared, Joining};
use unicode_normalization::UnicodeNormalization;

/// The spellings that are one in a column of this type and role.
pub(super) fn joining(declared: Declared, is_target: bool, case_sensitive: bool) -> Joining {
    match declared {
        _ if case_sensitive => Joining::Exact,
        Declared::Nominal => Joining::Booleans,
        _ if is_target => Joining::All,
        _ => Joining::Words,
    }
}

/// What the spellings of one level have in common.
pub(super) fn key(spelling: &str, joining: Joining) -> String {
    match (folded(spelling), joining) {
        (_, Joining::Exact) => spelling.to_owned(),
        (folded, _) if matches!(&*folded, "true" | "false") => folded,
        (folded, Joining::All) => folded,
        (folded, Joining::Words) if is_plain_word(spelling, &folded) => folded,
        _ => spelling.to_owned(),
    }
}

pub(super) fn read(cells: &Cells, joining: Joining, remarks: &mut Remarks) -> Column {
    let (mut codes, spellings) = spellings(cells);
    let counts = counts(codes.iter().copied(), spellings.len());
    let (of_words, of_numbers) = counts.split_at(cells.words.len());
    if !of_numbers.is_empty() && of_words.iter().any(|&count| count > 0) {
        remarks.quirk = Some("mixes numbers with words");
    }

    // Each level goes by its most frequent spelling.
    let mut levels = IndexMap::<String, usize>::new();
    let (mut level_of, mut merged) = (vec![MISSING; spellings.len()], None);
    for spelling in (0..spellings.len()).filter(|&spelling| counts[spelling] > 0) {
        let entry = levels.entry(key(&spellings[spelling], joining));
        level_of[spelling] = entry.index() as u32;
        let name = entry.or_insert(spelling);
        if spellings[*name] != spellings[spelling] {
            merged.get_or_insert((*name, spelling));
        }
        if counts[spelling] > counts[*name] {
            *name = spelling;
        }
    }
    codes.iter_mut().filter(|code| **code != MISSING).for_each(|code| *code = level_of[*code as usize]);
    let levels: Vec<String> = levels.into_values().map(|spelling| spellings[spelling].clone()).collect();

    let level = |spelling: usize| levels.get(level_of[spelling] as usize);
    let repeated = (0..spellings.len()).filter(|&own| counts[own] > 1 && level(own) != Some(&spellings[own]));
    let of_spellings = repeated.filter_map(|own| Some((spellings[own].clone(), level(own)?.clone())));
    let of_codes = cells.labelled_codes.iter().filter_map(|(code, label)| {
        Some((code.clone(), level(cells.words.get_index_of(&**label)?)?.clone()))
    });
    remarks.habits.aliases = of_spellings.chain(of_codes).collect();

    let name = &cells.name;
    if let Some((a, b)) = merged {
        remarks.quirk = Some("spells a level in several ways");
        remarks.notes.push(format!(
            "in column '{name}', spellings that differ only in letter case, padding or a closing dot are one, such as '{}' and '{}'; \
             --case-sensitive keeps them apart",
            excerpt(&spellings[a]),
            excerpt(&spellings[b])
        ));
    } else if let Some((a, b)) = near_duplicates(&levels).filter(|_| joining != Joining::Exact) {
        let (a, b) = (excerpt(a), excerpt(b));
        remarks.notes.push(format!(
            "in column '{name}', '{a}' and '{b}' differ only in letter case or padding, and are kept apart"
        ));
    }
    Column::new(name, Values::Categorical { codes, levels })
}

/// A spelling without its letter case, padding, closing dot and choice of Unicode form.
pub(super) fn folded(spelling: &str) -> String {
    let lower = match spelling.is_ascii() {
        true => spelling.to_ascii_lowercase(),
        false => narrowed(spelling).nfc().collect::<String>().to_lowercase(),
    };
    lower.split_whitespace().collect::<Vec<_>>().join(" ").trim_end_matches('.').to_owned()
}

/// Whether case is a matter of typing here. In short or mixed-case codes it is not: `AA`, `Aa` and `aa` are genotypes.
fn is_plain_word(spelling: &str, folded: &str) -> bool {
    let mixed = |word: &str| {
        word.chars().skip(1).any(char::is_uppercase) && word.chars().skip(1).any(char::is_lowercase)
    };
    matches!(folded, "yes" | "no")
        || (folded.chars().count() >= 4 && !spelling.split([' ', '-', '_']).any(mixed))
}

/// The one spelling of all cells that are this number.
pub(super) fn number_as_level(value: f64, spelling: Spelling) -> String {
    match spelling {
        Spelling::CommaOrGroup => format!("{value:.3}").replace('.', ","),
        Spelling::Comma => (value + 0.0).to_string().replace('.', ","),
        _ => (value + 0.0).to_string(),
    }
}

/// Each cell's position in a list of spellings. Equal numbers have one spelling.
pub(super) fn spellings(cells: &Cells) -> (Vec<u32>, Vec<String>) {
    let mut spellings: Vec<String> = cells.words.iter().map(|word| word.to_string()).collect();
    let mut of_number = HashMap::new();
    let code = |(&value, &spelling): (&f64, &Spelling)| match spelling {
        Spelling::Missing => MISSING,
        Spelling::Word | Spelling::Literal => value as u32,
        _ => {
            let with_comma = matches!(spelling, Spelling::Comma | Spelling::CommaOrGroup);
            *of_number.entry(((value + 0.0).to_bits(), with_comma)).or_insert_with(|| {
                spellings.push(number_as_level(value, spelling));
                spellings.len() as u32 - 1
            })
        }
    };
    (cells.values.iter().zip(&cells.spellings).map(code).collect(), spellings)
}

/// Two levels that differ only in letter case or padding.
fn near_duplicates(levels: &[String]) -> Option<(&str, &str)> {
    let mut seen = HashMap::new();
    levels.iter().take(10_000).find_map(|level| Some((seen.insert(folded(level), &**level)?, &**level)))
}

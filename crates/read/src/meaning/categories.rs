//! Reads a column as categories, and decides which spellings are one.

use std::collections::HashMap;

use indexmap::IndexMap;
use metakin_core::numeric::statistics::counts;
use metakin_core::table::{Column, MISSING, Values};

use super::Remarks;
use super::numbers::narrowed;
use super::roles::Role;
use crate::cells::Spelling;
use crate::error::excerpt;
use crate::{Cells, Declared, Options};
use unicode_normalization::UnicodeNormalization;

pub(super) fn read(cells: &Cells, role: &Role, options: &Options, remarks: &mut Remarks) -> Column {
    let (mut codes, spellings) = spellings(cells);
    let counts = counts(codes.iter().copied(), spellings.len());
    let key = |spelling: &str| match (folded(spelling), cells.declared) {
        _ if options.case_sensitive => spelling.to_owned(),
        (folded, _) if matches!(&*folded, "true" | "false") => folded,
        // A format that declares its levels means each of them.
        (_, Declared::Nominal) => spelling.to_owned(),
        (folded, _) if role.is_target || is_plain_word(spelling, &folded) => folded,
        _ => spelling.to_owned(),
    };

    // Each level goes by its most frequent spelling.
    let mut levels = IndexMap::<String, usize>::new();
    let (mut level_of, mut merged) = (vec![MISSING; spellings.len()], None);
    for spelling in (0..spellings.len()).filter(|&spelling| counts[spelling] > 0) {
        let entry = levels.entry(key(&spellings[spelling]));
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

    let name = &cells.name;
    if let Some((a, b)) = merged {
        remarks.notes.push(format!(
            "in column '{name}', spellings that differ only in letter case, padding or a closing dot are one, such as '{}' and '{}'; \
             --case-sensitive keeps them apart",
            excerpt(&spellings[a]),
            excerpt(&spellings[b])
        ));
    } else if let Some((a, b)) = near_duplicates(&levels).filter(|_| !options.case_sensitive) {
        let (a, b) = (excerpt(a), excerpt(b));
        remarks.notes.push(format!(
            "in column '{name}', '{a}' and '{b}' differ only in letter case or padding, and are kept apart"
        ));
    }
    Column { name: name.clone(), values: Values::Categorical { codes, levels } }
}

/// A spelling without its letter case, padding, closing dot and choice of Unicode form.
fn folded(spelling: &str) -> String {
    let lower = narrowed(spelling).nfc().collect::<String>().to_lowercase();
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

/// Each cell's position in a list of spellings. Equal numbers have one spelling.
fn spellings(cells: &Cells) -> (Vec<u32>, Vec<String>) {
    let mut spellings: Vec<String> = cells.words.iter().map(|word| word.to_string()).collect();
    let mut of_number = HashMap::new();
    let code = |(&value, &spelling): (&f64, &Spelling)| match spelling {
        Spelling::Missing => MISSING,
        Spelling::Word | Spelling::Literal => value as u32,
        _ => {
            let with_comma = matches!(spelling, Spelling::Comma | Spelling::CommaOrGroup);
            *of_number.entry(((value + 0.0).to_bits(), with_comma)).or_insert_with(|| {
                let text = if spelling == Spelling::CommaOrGroup {
                    format!("{value:.3}")
                } else {
                    (value + 0.0).to_string()
                };
                spellings.push(if with_comma { text.replace('.', ",") } else { text });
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

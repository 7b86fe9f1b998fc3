//! The value labels of statistics packages, by which codes stand for categories.

use std::collections::{HashMap, HashSet};

use crate::batches::Batches;
use crate::cells::Spelling;
use crate::error::excerpt;
use crate::meaning::{position, same_name};
use crate::{Cells, Declared, Options, Rule, Sheet};

/// A column's labels, by the text of each code. A number's is that of `f64::to_string`.
pub(super) type ValueLabels = HashMap<String, String>;

/// The days from the epoch of SAS and Stata, 1960, to 1970.
pub(super) const DAYS_FROM_1960: f64 = 3653.0;

fn code(cells: &Cells, row: usize) -> Option<String> {
    let number =
        || Some(cells.values[row] + 0.0).filter(|value| !value.is_nan()).map(|value| value.to_string());
    cells.word_at(row).map(|word| cells.words[word].to_string()).or_else(number)
}

/// The sheet of these columns. One is categorical if most of its distinct codes have labels; a quantity may have a few,
/// as for "refused". The user's word, or that of a model's schema, comes first.
pub(super) fn sheet(
    format: &str,
    columns: Vec<(Cells, ValueLabels)>,
    options: &Options,
    batches: Option<&Batches<'_>>,
) -> Sheet {
    let (mut sheet, schema) = (Sheet::default(), batches.map(|batches| batches.schema));
    let names = Vec::from_iter(columns.iter().map(|(cells, _)| Cells::new(&cells.name, cells.declared)));
    let chosen = |list: &[String]| {
        let each = list.iter().flat_map(|entry| entry.split(',').chain([&**entry]));
        HashSet::<usize>::from_iter(each.filter_map(|name| position(&names, name).ok()))
    };
    let (categorical, numeric) = (chosen(&options.categorical), chosen(&options.numeric));
    for (index, (mut cells, labels)) in columns.into_iter().enumerate() {
        let codes: HashSet<String> =
            (0..cells.len()).filter(|_| !labels.is_empty()).filter_map(|row| code(&cells, row)).collect();
        let mut labelled = Vec::from_iter(codes.iter().filter_map(|code| labels.get_key_value(code)));
        labelled.sort();
        let feature =
            schema.and_then(|schema| schema.features.iter().find(|own| same_name(&own.name, &cells.name)));
        let is_nominal = match feature {
            // A model that learned the codes keeps them.
            Some(feature) => {
                let knows = |text: &str| feature.levels.iter().any(|level| level == text.trim());
                let knows_codes = schema.is_some_and(|schema| !schema.is_of_format_1)
                    && labels.keys().any(|code| knows(code))
                    && !labels.values().any(|label| knows(label));
                matches!(feature.rule, Rule::Categories { .. }) && !knows_codes
            }
            None => {
                categorical.contains(&index)
                    || (!numeric.contains(&index) && 2 * labelled.len() > codes.len())
            }
        };
        match labelled.first() {
            Some(_) if is_nominal => cells = with_labels(&cells, &labels),
            Some((code, label)) if feature.is_none() && !numeric.contains(&index) => sheet.notes.push(format!(
                "in column '{}', only some codes have labels, such as {code} for '{}', so all count as they are; --missing \
                 leaves codes out",
                cells.name,
                excerpt(label)
            )),
            _ => {}
        }
        sheet.columns.push(cells);
    }
    sheet.quirk = Some("it is a statistics package's file");
    sheet.guess("format", format, "");
    sheet
}

/// Codes that share a label stay apart.
fn with_labels(cells: &Cells, labels: &ValueLabels) -> Cells {
    let (mut uses, mut named) = (HashMap::<&str, usize>::new(), Cells::new(&cells.name, Declared::Nominal));
    labels.values().for_each(|label| *uses.entry(label).or_default() += 1);
    let mut words = HashMap::new();
    for row in 0..cells.len() {
        let word = *words.entry((cells.values[row].to_bits(), cells.word_at(row))).or_insert_with(|| {
            let code = code(cells, row)?;
            let word = match labels.get(&code).filter(|label| !label.trim().is_empty()) {
                Some(label) if uses[&**label] == 1 => label.trim().to_owned(),
                Some(label) => format!("{} ({code})", label.trim()),
                None => return Some(named.intern(&code)),
            };
            named.labelled_codes.push((code, word.clone()));
            Some(named.intern(&word))
        });
        match word {
            Some(word) => named.push(word as f64, Spelling::Literal),
            None => named.push_missing(),
        }
    }
    named
}

/// An empty column of strings, or of numbers that may be dates.
pub(super) fn column(name: &str, declared: Declared, batches: Option<&Batches<'_>>) -> Cells {
    let mut cells = Cells::new(name, declared);
    cells.written_numbers = (declared == Declared::Nothing).then(Default::default);
    if let Some(batches) = batches.filter(|_| declared == Declared::Nothing) {
        batches.declare(std::slice::from_mut(&mut cells));
    }
    cells
}

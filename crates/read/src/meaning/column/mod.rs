//! Decides whether one column holds numbers, dates, durations or categories.

mod census;
mod times;

use std::collections::{HashMap, HashSet};

use metakin_core::data::TaskKind;
use metakin_core::data::table::Column;

use self::census::Census;
use super::codes::{are_lettered_ids, are_named_ids, is_letter_of_ids, padded_code, repeated_words};
use super::labels::{Twins, case_matters, has_long_integer};
use super::marks::Marks;
use super::numbers::{FEW_NUMBERS, shared_unit};
use super::roles::Role;
use super::{Remarks, categories, is_missing_mark, misspellings, numbers, rules};
use crate::cells::Spelling;
use crate::error::{Result, excerpt};
use crate::{Cells, DecimalMark, Declared, Digits, Joining, Options, Rule};

/// The marks for "missing" that pandas knows as well.
const PANDAS_MARKS: [&str; 12] =
    ["NA", "N/A", "n/a", "NaN", "nan", "-nan", "-NaN", "null", "NULL", "<NA>", "#N/A", "#NA"];

/// A schema keeps this many of the words that a numeric column has in place of numbers.
const MAX_BLANKS: usize = 20;

/// What the whole sheet lends to the reading of each column.
pub(super) struct Interpreter<'a> {
    pub options: &'a Options,
    pub lines: &'a [u32],
    pub quotes_everything: bool,
    /// Whether the cells come from lines of text, in which pandas finds the usual marks for "missing" too.
    pub is_text: bool,
    /// The decimal mark that the sheet's cells show, and the one that its dialect suggests.
    pub file_decimal: Option<DecimalMark>,
    pub likely_decimal: Option<DecimalMark>,
}

/// For each number among the labels, as a task names it, how it was first written.
fn written_labels(cells: &Cells, worth: &[Option<f64>], mark: DecimalMark) -> HashMap<String, String> {
    let numbers = cells
        .written_numbers
        .iter()
        .flatten()
        .filter_map(|(_, text)| Some((rules::number(text, mark, None)?, text)));
    let words = worth.iter().zip(&cells.words).filter_map(|(worth, word)| Some(((*worth)?, word)));
    let mut labels = HashMap::new();
    for (value, text) in numbers.chain(words) {
        labels.entry((value + 0.0).to_string()).or_insert_with(|| text.to_string());
    }
    labels
}

/// Whether a column of one number and blanks tells rows apart by those blanks: a survey writes the number of a choice
/// where it is ticked. Any other such column is constant, unless the user keeps it.
fn is_tick_box(cells: &Cells, census: &Census, role: &Role, remarks: &mut Remarks) -> bool {
    if census.n_distinct != 1
        || census.n_numbers == cells.len()
        || census.has_words
        || cells.declared.is_time()
    {
        return false;
    }
    let tick = cells.values.iter().copied().find(|value| !value.is_nan()).unwrap_or_default();
    let is_box = role.is_kept
        || (tick.fract() == 0.0 && (1.0..100.0).contains(&tick) && census.n_numbers + 1 < cells.len());
    if is_box {
        let name = &cells.name;
        remarks.notes.push(format!("column '{name}' holds {tick} or nothing, as a tick box does, so it is categorical; --ignore drops it"));
        remarks.quirk = Some("is a tick box");
    }
    is_box
}

/// Records the span of a column's values. A feature's infinities go just beyond that, and any others are missing.
fn settle_infinities(name: &str, values: &mut [f64], role: &Role, remarks: &mut Remarks) {
    let n_infinite;
    (remarks.habits.span, n_infinite) = rules::span(values);
    if n_infinite == 0 {
        return;
    }
    rules::replace_infinities(values, remarks.habits.infinities().filter(|_| role.is_feature()));
    let fate =
        if role.is_feature() { "just beyond its other values; --missing leaves them out" } else { "missing" };
    remarks.notes.push(format!("column '{name}' has {n_infinite} infinite value(s), which count as {fate}"));
    remarks.quirk = Some("has infinite values");
}

impl<'a> Interpreter<'a> {
    /// One that takes nothing from the rest of a sheet.
    pub(super) fn plain(options: &'a Options, lines: &'a [u32]) -> Self {
        Self {
            options,
            lines,
            quotes_everything: false,
            is_text: false,
            file_decimal: None,
            likely_decimal: None,
        }
    }

    pub(super) fn read(
        &self,
        mut cells: Cells,
        role: &Role,
        marks: Marks,
    ) -> Result<(Column, Rule, Remarks)> {
        metakin_core::base::runtime::checkpoint();
        let mut remarks = Remarks::default();
        cells.check_computed(|row| self.place(row))?;
        cells.localise();
        self.blank_missing(&mut cells, &mut remarks);
        if role.told.unwrap_or(cells.declared) == Declared::Nominal {
            return Ok(self.categories(cells, role, remarks));
        }
        if let Some(code) =
            padded_code(&cells).filter(|_| !role.is_target && role.told.is_none() && !role.is_needed)
        {
            let name = &cells.name;
            remarks.notes.push(format!(
                "column '{name}' has codes with leading zeros, such as {}, so it is categorical; --numeric reads them as numbers",
                excerpt(code)
            ));
            remarks.quirk = Some("has codes with leading zeros");
            return Ok(self.categories(cells, role, remarks));
        }
        let task = self.options.preparation.task;
        let may_hold_classes = role.is_target && task != Some(TaskKind::Regression);
        // Labels such as `10mg` name classes, unless they are too many for that.
        let is_quantity = !may_hold_classes || (task.is_none() && 2 * cells.words.len() > cells.len());
        let unit = shared_unit(&cells)
            .filter(|unit| is_quantity && (role.told.is_some() || !is_letter_of_ids(&cells, unit)))
            .map(str::to_owned);
        let mark = self.decimal_mark(marks);
        let mut worth: Vec<Option<f64>> =
            cells.words.iter().map(|word| rules::number(word, mark, unit.as_deref())).collect();
        let mut time = match cells.declared {
            Declared::Date => Some(Rule::Dates { order: self.options.dates }),
            Declared::Duration => Some(Rule::Durations { pairs_are_minutes: false }),
            _ => None,
        };
        let most_distinct = if role.is_target { usize::MAX } else { 2 * FEW_NUMBERS };
        let mut census = Census::of(&cells, &worth, most_distinct);
        if census.strays.len() > census.n_numbers
            && !role.is_target
            && let Some((rule, days)) = self.times(&cells, &census)?
        {
            cells.declared =
                if matches!(rule, Rule::Dates { .. }) { Declared::Date } else { Declared::Duration };
            (census, worth, time) = (Census::of(&cells, &days, most_distinct), days, Some(rule));
        }
        let is_free = role.told.is_none() && time.is_none();
        if is_free
            && role.is_feature()
            && unit.is_none()
            && census.n_numbers > 0
            && are_named_ids(&cells, &census.strays)
        {
            remarks.guess(&cells.name, "numbers that name things, as categories", "--numeric");
            return Ok(self.categories(cells, role, remarks));
        }
        let is_quantity = !may_hold_classes || 2 * census.n_distinct > census.n_numbers;
        if is_quantity && time.is_none() && (census.n_distinct > FEW_NUMBERS || role.told.is_some()) {
            let censored =
                Vec::from_iter(cells.words.iter().map(|word| rules::censored(word, mark, unit.as_deref())));
            let is_censored = |row: &usize| cells.word_at(*row).is_some_and(|word| censored[word].is_some());
            let rows = Vec::from_iter(census.strays.iter().copied().filter(is_censored));
            if !rows.is_empty() {
                remarks.notes.push(format!(
                    "in column '{}', {} cell(s) are beyond a limit ({}); one below counts as half of it, and one above as \
                     the limit; --missing leaves them out",
                    cells.name,
                    rows.len(),
                    self.name_cells(&cells, &rows)
                ));
                worth.iter_mut().zip(censored).for_each(|(worth, censored)| *worth = worth.or(censored));
                census = Census::of(&cells, &worth, most_distinct);
            }
        }
        let holds_classes =
            may_hold_classes && (!is_quantity || census.n_distinct <= FEW_NUMBERS || task.is_some());
        if role.told.is_none() && census.strays.is_empty() {
            let are_names = match role.is_target {
                true => holds_classes && self.labels_are_text(&cells, &mut remarks),
                false => !role.is_needed && is_tick_box(&cells, &census, role, &mut remarks),
            };
            if are_names {
                return Ok(self.categories(cells, role, remarks));
            }
        }
        let name = &cells.name;
        if (!census.is_numeric(&cells, may_hold_classes)
            || (!role.is_target && are_lettered_ids(&cells, &census.strays)))
            && is_free
        {
            if census.n_numbers > census.strays.len() && !role.is_target {
                remarks.notes.push(format!(
                    "column '{name}' mixes numbers with words ({}), so it is categorical; --numeric makes \
                     the words missing",
                    self.name_cells(&cells, &census.strays)
                ));
            }
            return Ok(self.categories(cells, role, remarks));
        }
        if !census.strays.is_empty() {
            remarks.habits.blanks = repeated_words(&cells, &census.strays)
                .into_iter()
                .take(MAX_BLANKS)
                .map(str::to_owned)
                .collect();
            remarks.notes.push(format!(
                "column '{name}' is numeric, so {} cell(s) that are no numbers are missing ({}); --categorical keeps \
                 them, and --missing accepts them",
                census.strays.len(),
                self.name_cells(&cells, &census.strays)
            ));
        }
        if let Some(unit) = &unit {
            remarks.guess(name, &format!("numbers in {unit}"), "--categorical");
        }
        match time {
            Some(Rule::Dates { .. }) => remarks.of_dates(
                name,
                "dates, as days since 1970 by their own clock",
                "--dates, --categorical",
            ),
            Some(_) => {
                remarks.guess(name, "durations, in days", "--categorical");
                remarks.quirk = Some("holds durations");
            }
            None => {
                self.remark_on_spelling(&cells, marks, &mut remarks);
                if census.has_words
                    || marks.comma + marks.comma_or_group > 0
                    || (mark == DecimalMark::Comma && marks.point_or_group > 0)
                {
                    remarks.quirk = Some("has cells that are no plain numbers");
                }
            }
        }
        if role.is_target {
            remarks.written_labels = written_labels(&cells, &worth, mark);
        }
        remarks.habits.has_percent_signs = cells.words.iter().any(|word| numbers::is_percentage(word));
        let (name, only_words) = (cells.name.clone(), time.is_some() && !worth.is_empty());
        let mut values = rules::numbers(cells, &worth, mark, only_words);
        if is_free
            && !role.is_target
            && let Some(digits) = Digits::of_column(&name, &values)
        {
            let days = |value: f64| digits.days(value).filter(|_| value != 0.0).unwrap_or(f64::NAN);
            values.iter_mut().for_each(|value| *value = days(*value));
            remarks.of_dates(&name, &format!("dates, written as {digits}"), "--numeric");
            (remarks.habits.digits, time) = (Some(digits), Some(Rule::Dates { order: self.options.dates }));
        }
        settle_infinities(&name, &mut values, role, &mut remarks);
        let rule = time.unwrap_or(Rule::Numbers { decimal: mark, unit });
        Ok((Column::numeric(name, values).of_kind(rule.kind()), rule, remarks))
    }

    /// Whether labels that are all numbers must be told apart by their text.
    fn labels_are_text(&self, cells: &Cells, remarks: &mut Remarks) -> bool {
        let Some(Twins { texts: [a, b], differ }) = Twins::among(cells, !self.quotes_everything) else {
            return has_long_integer(cells);
        };
        let (name, verdict) = (
            &cells.name,
            if differ { "two; --numeric joins them" } else { "one; --categorical keeps them apart" },
        );
        remarks.notes.push(format!(
            "in column '{name}', the labels '{}' and '{}' are {verdict}",
            excerpt(&a),
            excerpt(&b)
        ));
        differ
    }

    fn categories(&self, mut cells: Cells, role: &Role, mut remarks: Remarks) -> (Column, Rule, Remarks) {
        let mut joining = categories::joining(cells.declared, role.is_target, self.options.case_sensitive);
        if joining == Joining::All && (role.letters_differ || case_matters(&cells)) {
            joining = Joining::Booleans;
        }
        if cells.written_numbers.is_some() && Twins::among(&cells, true).is_some() {
            cells.spell_out();
        }
        if role.is_target {
            remarks.written_labels =
                written_labels(&cells, &vec![None; cells.words.len()], DecimalMark::Point);
        }
        let mut column = categories::read(&cells, joining, &mut remarks);
        if role.is_feature() && joining != Joining::Exact && role.told.is_none() {
            misspellings::mend(&mut column, &mut remarks);
        }
        (column, Rule::Categories { joining }, remarks)
    }

    /// Makes missing the cells that mean so.
    pub(super) fn blank_missing(&self, cells: &mut Cells, remarks: &mut Remarks) {
        let Options { missing, not_missing, .. } = self.options;
        let is_listed = |list: &[String], word: &str| list.iter().any(|entry| entry.trim() == word.trim());
        let missing_numbers: Vec<f64> =
            missing.iter().filter_map(|entry| entry.trim().parse().ok()).collect();
        if cells.words.is_empty() && missing_numbers.is_empty() {
            return;
        }
        let always: Vec<bool> =
            cells.words.iter().map(|word| word.trim().is_empty() || is_listed(missing, word)).collect();
        let if_bare: Vec<bool> =
            cells.words.iter().map(|word| is_missing_mark(word) && !is_listed(not_missing, word)).collect();
        let mut doubted = None;
        for (value, spelling) in cells.values.iter_mut().zip(&mut cells.spellings) {
            let word = *value as usize;
            let is_missing = match spelling {
                Spelling::Word => always[word] || if_bare[word],
                Spelling::Literal if self.quotes_everything && if_bare[word] && !always[word] => {
                    doubted = Some(word);
                    true
                }
                Spelling::Literal => always[word],
                _ => missing_numbers.contains(value),
            };
            if is_missing {
                let is_usual = matches!(spelling, Spelling::Word | Spelling::Literal)
                    && self.is_text
                    && PANDAS_MARKS.contains(&&*cells.words[word]);
                if !is_usual {
                    remarks.quirk = Some("has marks for missing values");
                }
                (*value, *spelling) = (f64::NAN, Spelling::Missing);
            }
        }
        if let Some(word) = doubted.map(|word| &cells.words[word]) {
            remarks.notes.push(format!(
                "the file quotes every cell, so \"{word}\" in column '{}' is missing; --not-missing makes it a value",
                cells.name
            ));
        }
    }

    /// The user's word, else the column's own evidence, else the sheet's, else what the dialect suggests.
    fn decimal_mark(&self, marks: Marks) -> DecimalMark {
        let suggested = self.likely_decimal.filter(|_| marks.comma_or_group > 0);
        self.options
            .decimal
            .or(marks.decided())
            .or(self.file_decimal)
            .or(suggested)
            .unwrap_or(DecimalMark::Point)
    }

    fn remark_on_spelling(&self, cells: &Cells, marks: Marks, remarks: &mut Remarks) {
        let (name, mark) = (&cells.name, self.decimal_mark(marks));
        let mut guess = |value: &str, flag| remarks.guess(name, value, flag);
        let groups = if mark == DecimalMark::Point { marks.comma_or_group } else { marks.point_or_group };
        if mark == DecimalMark::Comma && marks.comma + marks.comma_or_group > 0 {
            guess("decimal commas", "--decimal");
        } else if groups > 0 {
            guess("grouped thousands", "--decimal");
        }
        let in_doubt = marks.decided().is_none()
            && self.options.decimal.is_none()
            && match self.file_decimal {
                Some(_) => groups > 0,
                None => {
                    marks.comma_or_group > 0
                        || (marks.point_or_group > 0 && self.likely_decimal == Some(DecimalMark::Comma))
                }
            };
        if in_doubt {
            let example = if marks.comma_or_group > 0 { "1,234" } else { "1.234" };
            let reading = numbers::read(example, mark).unwrap_or_default();
            remarks.notes.push(format!(
                "in column '{name}', numbers like {example} are ambiguous and read \
             as {reading}; --decimal settles it"
            ));
        } else if marks.point > 0 && marks.comma > 0 {
            remarks.notes.push(format!(
                "column '{name}' mixes decimal points and commas; --categorical keeps the cells as they are"
            ));
        }
    }

    fn place(&self, row: usize) -> String {
        self.lines.get(row).map_or_else(|| format!("in row {}", row + 1), |line| format!("on line {line}"))
    }

    /// The first few distinct words of these rows, each with its place.
    fn name_cells(&self, cells: &Cells, rows: &[usize]) -> String {
        const NAMED: usize = 5;
        let mut seen = HashSet::new();
        let words = rows.iter().filter_map(|&row| Some((row, cells.word_at(row)?)));
        let mut named: Vec<String> =
            (words.filter(|&(_, word)| rows.len() <= NAMED || seen.insert(word)).take(NAMED))
                .map(|(row, word)| format!("'{}' {}", excerpt(&cells.words[word]), self.place(row)))
                .collect();
        if rows.len() > named.len() {
            named.push("…".to_owned());
        }
        named.join(", ")
    }
}

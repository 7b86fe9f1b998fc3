//! Decides whether one column holds numbers, dates or categories.

use std::collections::{BTreeSet, HashMap, HashSet};

use metakin_core::data::TaskKind;
use metakin_core::data::table::Column;

use super::codes::{are_lettered_ids, is_letter_of_ids, padded_code, repeated_words};
use super::dates::Readings;
use super::labels::{Twins, case_matters, has_long_integer};
use super::marks::Marks;
use super::numbers::{FEW_NUMBERS, shared_unit};
use super::roles::Role;
use super::{Remarks, categories, is_missing_mark, numbers, rules};
use crate::cells::Spelling;
use crate::error::{Cause, Result, excerpt};
use crate::{Cells, DateOrder, DecimalMark, Declared, Guess, Joining, Options, Rule};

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

/// How a column's cells divide into numbers and words, given what each word is worth.
struct Census {
    n_numbers: usize,
    /// Counted up to twice [`FEW_NUMBERS`], or fully for a target.
    n_distinct: usize,
    /// The rows of words that are no numbers.
    strays: Vec<usize>,
    stray_words: HashSet<usize>,
    /// Whether any cell is a word, a number or not.
    has_words: bool,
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
        || cells.declared == Declared::Date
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

impl Census {
    fn of(cells: &Cells, worth: &[Option<f64>], most_distinct: usize) -> Self {
        let (mut distinct, mut strays, mut stray_words) = (BTreeSet::new(), Vec::new(), HashSet::new());
        let has_words = cells.count(Spelling::Word) + cells.count(Spelling::Literal) > 0;
        for row in (0..cells.len()).filter(|&row| cells.spellings[row] != Spelling::Missing) {
            match cells.word_at(row).map_or(Ok(cells.values[row]), |word| worth[word].ok_or(word)) {
                Ok(number) if distinct.len() < most_distinct => _ = distinct.insert(number.to_bits()),
                Ok(_) if has_words => {}
                Ok(_) => break,
                Err(word) => {
                    strays.push(row);
                    stray_words.insert(word);
                }
            }
        }
        let n_numbers = cells.len() - cells.count(Spelling::Missing) - strays.len();
        Self { n_numbers, n_distinct: distinct.len(), strays, stray_words, has_words }
    }

    /// Whether the column is one of numbers, whatever words stand among them.
    fn is_numeric(&self, cells: &Cells, may_hold_classes: bool) -> bool {
        let placeholders =
            || self.stray_words.iter().all(|&word| numbers::is_placeholder(&cells.words[word]));
        let n_strays = self.strays.len();
        if n_strays == 0 {
            true
        } else if may_hold_classes {
            let only_dots = self.stray_words.iter().all(|&word| numbers::is_dot(&cells.words[word]));
            (only_dots && self.n_distinct > 1)
                || (self.n_distinct > FEW_NUMBERS && 2 * self.n_distinct > self.n_numbers + n_strays)
        } else if self.n_distinct > FEW_NUMBERS {
            4 * n_strays <= self.n_numbers || self.stray_words.len() <= 3
        } else {
            self.n_distinct > 1 && placeholders()
        }
    }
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
        let mut order = self.options.dates;
        let most_distinct = if role.is_target { usize::MAX } else { 2 * FEW_NUMBERS };
        let mut census = Census::of(&cells, &worth, most_distinct);
        if census.strays.len() > census.n_numbers
            && !role.is_target
            && let Some(shown) = self.date_order(&cells, &census)?
        {
            order = shown;
            let days: Vec<Option<f64>> = cells.words.iter().map(|word| rules::days(word, order)).collect();
            (census, worth) = (Census::of(&cells, &days, most_distinct), days);
            cells.declared = Declared::Date;
        }
        let is_quantity = !may_hold_classes || 2 * census.n_distinct > census.n_numbers;
        if is_quantity
            && cells.declared != Declared::Date
            && (census.n_distinct > FEW_NUMBERS || role.told.is_some())
        {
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
            && role.told.is_none()
            && cells.declared != Declared::Date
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
            remarks.blanks = repeated_words(&cells, &census.strays)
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
            let (subject, value) = (format!("column '{name}'"), format!("numbers in {unit}"));
            remarks.guesses.push(Guess { subject, value, flag: "--categorical" });
        }
        self.remark_on_spelling(&cells, marks, &mut remarks);
        let is_dates = cells.declared == Declared::Date;
        if is_dates {
            remarks.quirk = Some("holds dates");
        } else if census.has_words
            || marks.comma + marks.comma_or_group > 0
            || (mark == DecimalMark::Comma && marks.point_or_group > 0)
        {
            remarks.quirk = Some("has cells that are no plain numbers");
        }
        if role.is_target {
            remarks.written_labels = written_labels(&cells, &worth, mark);
        }
        let (name, only_words) = (cells.name.clone(), is_dates && !worth.is_empty());
        let (values, n_infinite) = rules::numbers(cells, &worth, mark, only_words);
        if n_infinite > 0 {
            remarks
                .notes
                .push(format!("column '{name}' has {n_infinite} infinite value(s), which count as missing"));
            remarks.quirk = Some("has infinite values");
        }
        let rule = if is_dates { Rule::Dates { order } } else { Rule::Numbers { decimal: mark, unit } };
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
        if joining == Joining::All && case_matters(&cells) {
            joining = Joining::Booleans;
        }
        if cells.written_numbers.is_some() && Twins::among(&cells, true).is_some() {
            cells.spell_out();
        }
        if role.is_target {
            remarks.written_labels =
                written_labels(&cells, &vec![None; cells.words.len()], DecimalMark::Point);
        }
        (categories::read(&cells, joining, &mut remarks), Rule::Categories { joining }, remarks)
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
        let mut guess = |value: &str, flag| {
            remarks.guesses.push(Guess {
                subject: format!("column '{name}'"),
                value: value.to_owned(),
                flag,
            });
        };
        if cells.declared == Declared::Date {
            return guess("dates, as days since 1970", "--dates, --categorical");
        }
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

    /// If most of the column's cells are dates: the order of day and month, where the user or a cell tells it.
    fn date_order(&self, cells: &Cells, census: &Census) -> Result<Option<Option<DateOrder>>> {
        let readings: Vec<Option<Readings>> = cells.words.iter().map(|word| Readings::of(word)).collect();
        let dated = || census.strays.iter().filter_map(|&row| Some((row, readings[cells.word_at(row)?]?)));
        let is_placeholder = |row: &&usize| {
            cells.word_at(**row).is_some_and(|word| numbers::is_placeholder(&cells.words[word]))
        };
        let n_dates = dated().count();
        if n_dates == 0
            || 5 * n_dates
                < 4 * (census.n_numbers + census.strays.len()
                    - census.strays.iter().filter(is_placeholder).count())
        {
            return Ok(None);
        }
        let first =
            |test: fn(Readings) -> bool| dated().find(|&(_, readings)| test(readings)).map(|(row, _)| row);
        let (day_only, month_only) =
            (first(|date| date.month_first.is_none()), first(|date| date.day_first.is_none()));
        let order = match (
            self.options.dates,
            day_only,
            month_only,
            first(|date| date.day_first != date.month_first),
        ) {
            (Some(order), ..) => Some(order),
            (.., None) => None,
            (_, Some(_), None, _) => Some(DateOrder::DayFirst),
            (_, None, Some(_), _) => Some(DateOrder::MonthFirst),
            (.., Some(row)) => {
                let rows = day_only.zip(month_only).map_or(vec![row], |(day, month)| vec![day, month]);
                let problem = format!(
                    "its dates are ambiguous ({}); pass --dates day-first or --dates month-first",
                    self.name_cells(cells, &rows)
                );
                return Err(Cause::Column { column: cells.name.clone(), problem });
            }
        };
        Ok(Some(order))
    }

    /// The first few distinct words of these rows, each with its place.
    fn name_cells(&self, cells: &Cells, rows: &[usize]) -> String {
        const NAMED: usize = 5;
        let mut seen = HashSet::new();
        let words = rows.iter().filter_map(|&row| Some((row, cells.word_at(row)?)));
        let mut named: Vec<String> =
            (words.filter(|&(_, word)| rows.len() <= NAMED || seen.insert(word)).take(NAMED))
                .map(|(row, word)| match self.lines.get(row) {
                    Some(line) => format!("'{}' on line {line}", excerpt(&cells.words[word])),
                    None => format!("'{}' in row {}", excerpt(&cells.words[word]), row + 1),
                })
                .collect();
        if rows.len() > named.len() {
            named.push("…".to_owned());
        }
        named.join(", ")
    }
}

//! Reads new rows by a schema. Nothing is guessed, so what a cell is worth depends on no other cell.

mod levels;
mod quantities;
mod spellings;
mod unused;

use std::collections::HashSet;

use metakin_core::data::table::{Column, MISSING, UNSEEN, Values, find_column};

use self::levels::Levels;
use self::quantities::Quantity;
use self::unused::Problem;
pub use self::unused::Unused;
use super::column::Interpreter;
use super::marks::Marks;
use super::roles::Role;
use super::{Remarks, categories, is_missing_mark, misspellings, numbers, rules};
use crate::cells::UNCOMPUTED;
use crate::error::{Cause, Result, excerpt};
use crate::{Cells, Declared, Feature, Habits, Joining, Options, Rule, Schema, Sheet};

/// New rows, as a schema reads them.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Rows {
    /// The schema's features. A categorical one has the schema's codes, or one from [`UNSEEN`] up.
    pub features: Vec<Column>,
    /// The columns that were to be carried through, as text.
    pub kept: Vec<Column>,
    /// The type of each, if the source is Parquet or Arrow.
    pub kept_types: Vec<Option<arrow_schema::DataType>>,
    /// The rows of the source before these.
    pub rows_before: usize,
    /// The features that have filled cells in the source so far, of which none could be read: each one's position, and
    /// the problem in words.
    pub unreadable: Vec<(usize, String)>,
}

/// A schema, made ready to read one batch of rows after another.
#[derive(Debug)]
pub struct Applier {
    schema: Schema,
    levels: Vec<Levels>,
    /// The position of the feature that holds labels, if one does.
    labels: Option<usize>,
    /// Whether its last feature is 1 in rows that lack that column.
    has_optional_weights: bool,
}

/// The features' cells, taken from the sheet.
fn take_features(schema: &Schema, sheet: &mut Sheet) -> Result<Vec<Cells>> {
    let n_rows = sheet.n_rows();
    if n_rows == 0 && sheet.columns.is_empty() {
        return Ok(schema
            .features
            .iter()
            .map(|feature| Cells::new(&feature.name, Declared::Nothing))
            .collect());
    }
    if sheet.omits_zeros {
        // Such a source names its columns by their indices, and an index that no row has is zero in all.
        let present: HashSet<String> = sheet.columns.iter().map(|cells| cells.name.clone()).collect();
        let is_omitted = |name: &&String| {
            !present.contains(*name)
                && name.strip_prefix('f').is_some_and(|index| index.parse::<usize>().is_ok())
        };
        let omitted = schema.features.iter().map(|feature| &feature.name).filter(is_omitted);
        sheet
            .columns
            .extend(omitted.map(|name| Cells::from_numbers(name, Declared::Numeric, vec![0.0; n_rows])));
    }
    let positions =
        schema.locate(&Vec::from_iter(sheet.columns.iter().map(Cells::written_name)), !sheet.is_unnamed)?;
    let take = |(feature, position): (&Feature, usize)| {
        let cells = Cells { name: feature.name.clone(), ..std::mem::take(&mut sheet.columns[position]) };
        if cells.len() != n_rows {
            let problem = cells.set_aside.map_or_else(
                || format!("it has {} rows, and others have {n_rows}", cells.len()),
                |reason| format!("the model needs it, and it cannot be read ({reason})"),
            );
            return Err(Cause::Column { column: cells.name, problem });
        }
        cells.check_computed(|row| sheet.place(row))?;
        Ok(cells)
    };
    schema.features.iter().zip(positions).map(take).collect()
}

/// A column as it was written, to be carried through.
fn as_text(cells: &Cells, n_rows: usize) -> Result<Column> {
    if cells.len() != n_rows {
        let problem = format!("it cannot be kept ({})", cells.set_aside.unwrap_or("its length differs"));
        return Err(Cause::Column { column: cells.name.clone(), problem });
    }
    let text = |row: usize| match (cells.word_at(row), cells.values[row]) {
        (Some(word), _) => Some(cells.words[word].to_string()).filter(|word| word != UNCOMPUTED),
        (_, value) if value.is_nan() => None,
        (_, days) if cells.declared == Declared::Date => crate::dates::as_text(days),
        (_, value) => Some(categories::number_as_level(value, cells.spellings[row])),
    };
    Ok(Column::categorical(cells.written_name(), (0..n_rows).map(text)))
}

impl Schema {
    /// The marks for "missing" of the schema and of the user, as options.
    fn marks(&self, told: &Options) -> Options {
        let both = |own: &[String], told: &[String]| [own, told].concat();
        Options {
            missing: both(&self.missing, &told.missing),
            not_missing: both(&self.not_missing, &told.not_missing),
            ..Options::default()
        }
    }

    /// For each feature, whether its cells speak against its decimal mark. If they show none, the other columns speak.
    fn doubted_marks(&self, all: &[Cells], told: &Options) -> Vec<bool> {
        let differs = |(feature, cells): (&Feature, &Cells)| match feature.rule {
            Rule::Numbers { decimal, .. } if told.decimal.is_none() => {
                Marks::of(cells).decided().map(|shown| shown != decimal)
            }
            _ => Some(false),
        };
        let own = Vec::from_iter(self.features.iter().zip(all).map(differs));
        let any_differs = own.contains(&Some(true));
        own.into_iter().map(|differs| differs.unwrap_or(any_differs)).collect()
    }

    /// Completes a schema from training rows: each categorical feature's levels, and the rule of each of the
    /// `undecided` features within its kind. Other rules stand.
    pub fn learn(&mut self, mut sheet: Sheet, undecided: &[bool]) -> Result<Vec<Column>> {
        let (options, all) = (self.marks(&Options::default()), take_features(self, &mut sheet)?);
        let interpreter = Interpreter::plain(&options, &sheet.lines);
        let mut columns = Vec::new();
        for ((feature, mut cells), &undecided) in self.features.iter_mut().zip(all).zip(undecided) {
            let column = match &mut feature.rule {
                Rule::Categories { joining } => {
                    if undecided {
                        *joining = categories::joining(cells.declared, false, false);
                    }
                    let (joining, mut remarks) = (*joining, Remarks::default());
                    interpreter.blank_missing(&mut cells, &mut remarks);
                    let mut column = categories::read(&cells, joining, &mut remarks);
                    if joining != Joining::Exact {
                        misspellings::mend(&mut column, &mut remarks);
                    }
                    feature.habits = remarks.habits;
                    column
                }
                Rule::Text => as_text(&cells, cells.len())?,
                rule if undecided => {
                    cells.declared =
                        if cells.declared.is_time() { cells.declared } else { Declared::Nothing };
                    let (role, marks) =
                        (Role { told: Some(Declared::Numeric), ..Role::default() }, Marks::of(&cells));
                    let (column, remarks);
                    (column, *rule, remarks) = interpreter.read(cells, &role, marks)?;
                    feature.habits = remarks.habits;
                    column
                }
                _ => {
                    interpreter.blank_missing(&mut cells, &mut Remarks::default());
                    let has_percent_signs = cells.words.iter().any(|word| numbers::is_percentage(word));
                    feature.habits = Habits::default();
                    let mut values = Quantity { feature, told: &options, is_of_format_1: false }.read(
                        cells,
                        false,
                        |_, _, _| (),
                    );
                    (feature.habits.span, feature.habits.has_percent_signs) =
                        (rules::span(&values).0, has_percent_signs);
                    rules::replace_infinities(&mut values, feature.habits.infinities());
                    Column::numeric(&feature.name, values)
                }
            };
            if let Values::Categorical { levels, .. } = &column.values {
                feature.levels.clone_from(levels);
            }
            columns.push(column);
        }
        Ok(columns)
    }
}

impl Applier {
    /// Makes a schema ready.
    pub fn new(schema: Schema) -> Self {
        let levels =
            schema.features.iter().map(|feature| Levels::of(feature, schema.is_of_format_1)).collect();
        Self { levels, schema, labels: None, has_optional_weights: false }
    }

    /// Has a level of this feature that the schema lacks get the code after the last, since an unseen class is not missing.
    pub fn with_labels_at(self, feature: usize) -> Self {
        Self { labels: Some(feature), ..self }
    }

    /// Has its last feature, which holds weights, be 1 in rows that lack that column.
    pub fn with_optional_weights(self) -> Self {
        Self { has_optional_weights: true, ..self }
    }

    /// The schema.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Reads a sheet's rows. A cell that cannot be read is missing. Those and the levels that the schema lacks are
    /// counted in `unused`.
    ///
    /// Of the options, the marks for "missing" add to the schema's, and a decimal mark or an order of dates replaces
    /// the schema's. `keep` names the columns to carry through.
    pub fn apply(
        &self,
        mut sheet: Sheet,
        told: &Options,
        keep: &[String],
        unused: &mut Unused,
    ) -> Result<Rows> {
        let kept = |name: &String| {
            if sheet.columns.is_empty() && !name.contains(',') {
                return Ok(Column::categorical(name, None::<Option<&str>>));
            }
            let position = find_column(sheet.columns.iter().map(|cells| &*cells.name), name)?;
            as_text(&sheet.columns[position], sheet.n_rows())
        };
        let each = |name: &String| {
            kept(name)
                .map(|column| vec![column])
                .or_else(|_| name.split(',').map(|part| kept(&part.to_owned())).collect())
        };
        let kept = keep.iter().map(each).collect::<Result<Vec<Vec<Column>>>>()?.concat();
        let type_of = |column: &Column| {
            sheet.columns.iter().find(|cells| cells.written_name() == column.name)?.stored_as.clone()
        };
        let kept_types = kept.iter().map(type_of).collect();
        if let Some(weights) =
            self.schema.features.last().filter(|_| self.has_optional_weights && !sheet.is_unnamed)
            && !sheet.columns.is_empty()
            && !sheet.names().any(|name| super::same_name(name, &weights.name))
        {
            sheet.columns.push(Cells::from_numbers(
                &weights.name,
                Declared::Numeric,
                vec![1.0; sheet.n_rows()],
            ));
        }
        let (marks, all) = (self.schema.marks(told), take_features(&self.schema, &mut sheet)?);
        let interpreter = Interpreter::plain(&marks, &sheet.lines);
        let doubted = self.schema.doubted_marks(&all, told);
        let mut features = Vec::with_capacity(all.len());
        for (index, (mut cells, feature)) in all.into_iter().zip(&self.schema.features).enumerate() {
            let report = |problem: Problem, row: usize, cell: &dyn Fn() -> String| {
                let first = || (0, format!("'{}' {}", excerpt(&cell()), sheet.place(row)));
                unused.cells.entry((index, problem)).or_insert_with(first).0 += 1;
            };
            interpreter.blank_missing(&mut cells, &mut Remarks::default());
            let (values, is_readable) = match feature.rule {
                Rule::Categories { joining } => self.codes(index, &cells, joining, report),
                Rule::Text => {
                    let (codes, levels) = categories::spellings(&cells);
                    (Values::Categorical { codes, levels }, true)
                }
                _ => {
                    let quantity = Quantity { feature, told, is_of_format_1: self.schema.is_of_format_1 };
                    if let Some((row, problem)) = quantity.percentage_in_doubt(&cells) {
                        let problem = format!("{}, {problem}", sheet.place(row));
                        return Err(Cause::Column { column: cells.name, problem });
                    }
                    let is_known = feature.habits.blanks.iter().any(|blank| cells.words.contains(&**blank));
                    let mut numbers = quantity.read(cells, doubted[index], report);
                    let is_readable = is_known || numbers.iter().any(|number| !number.is_nan());
                    rules::replace_infinities(&mut numbers, feature.habits.infinities());
                    (Values::Numeric(numbers), is_readable)
                }
            };
            unused.readable.extend(is_readable.then_some(index));
            features.push(Column::new(&feature.name, values).of_kind(feature.rule.kind()));
        }
        Ok(Rows {
            features,
            kept,
            kept_types,
            rows_before: sheet.rows_before,
            unreadable: self.unreadable(unused),
        })
    }

    /// The cells of the categorical feature at this position, and whether any may be a level.
    fn codes(
        &self,
        index: usize,
        cells: &Cells,
        joining: Joining,
        mut report: impl FnMut(Problem, usize, &dyn Fn() -> String),
    ) -> (Values, bool) {
        let ((mut codes, spellings), levels) = (categories::spellings(cells), &self.levels[index]);
        let mut unseen = Vec::new();
        let find = |(position, spelling): (usize, &String)| match levels.find(
            spelling,
            position >= cells.words.len(),
            joining,
        ) {
            Some(code) => (code, None),
            None if is_missing_mark(spelling) => (MISSING, None),
            None if self.labels == Some(index) => {
                (self.schema.features[index].levels.len() as u32, Some(Problem::UnseenClass))
            }
            None if self.schema.is_of_format_1 => (MISSING, Some(Problem::UnseenLevel)),
            None => {
                unseen.push(spelling.clone());
                (UNSEEN + unseen.len() as u32 - 1, Some(Problem::UnseenLevel))
            }
        };
        let (found, mut is_readable) =
            (Vec::from_iter(spellings.iter().enumerate().map(find)), !levels.has_only_words);
        for (row, code) in codes.iter_mut().enumerate().filter(|(_, code)| **code != MISSING) {
            let (spelling, problem) = (&spellings[*code as usize], found[*code as usize].1);
            problem.inspect(|&problem| report(problem, row, &|| spelling.clone()));
            is_readable =
                is_readable || problem != Some(Problem::UnseenLevel) || spelling.parse::<f64>().is_err();
            *code = found[*code as usize].0;
        }
        (Values::Categorical { codes, levels: unseen }, is_readable)
    }
}

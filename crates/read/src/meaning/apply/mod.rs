//! Reads new rows by a schema. Nothing is guessed, so what a cell is worth depends on no other cell.

mod levels;
mod unused;

use std::collections::HashSet;

use metakin_core::data::table::{Column, MISSING, Values, find_column};

use self::levels::Levels;
use self::unused::Problem;
pub use self::unused::Unused;
use super::column::Interpreter;
use super::marks::Marks;
use super::roles::Role;
use super::{Remarks, categories, is_missing_mark, numbers, rules};
use crate::cells::Spelling;
use crate::error::{Cause, Result, excerpt};
use crate::{Cells, DateOrder, DecimalMark, Declared, Feature, Options, Rule, Schema, Sheet};

/// New rows, as a schema reads them.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Rows {
    /// The schema's features. A categorical one has the schema's codes, and leaves its levels to the schema.
    pub features: Vec<Column>,
    /// The columns that were to be carried through, as text.
    pub kept: Vec<Column>,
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
}

/// The features' cells, taken from the sheet.
fn take_features(schema: &Schema, sheet: &mut Sheet) -> Result<Vec<Cells>> {
    let n_rows = sheet.n_rows();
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
        (Some(word), _) => Some(cells.words[word].to_string()),
        (_, value) if value.is_nan() => None,
        (_, days) if cells.declared == Declared::Date => super::dates::as_text(days),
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
                    interpreter.blank_missing(&mut cells, &mut Remarks::default());
                    categories::read(&cells, *joining, &mut Remarks::default())
                }
                Rule::Text => as_text(&cells, cells.len())?,
                rule if undecided => {
                    cells.declared =
                        if cells.declared == Declared::Date { Declared::Date } else { Declared::Nothing };
                    let (role, marks) =
                        (Role { told: Some(Declared::Numeric), ..Role::default() }, Marks::of(&cells));
                    let column;
                    (column, *rule, _) = interpreter.read(cells, &role, marks)?;
                    column
                }
                rule => {
                    interpreter.blank_missing(&mut cells, &mut Remarks::default());
                    Column::numeric(&feature.name, read_numbers(cells, rule, &options, false, |_, _, _| ()))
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

/// The cells under a rule for numbers or dates. `report(problem, row, cell)` hears of each that is lost or in doubt.
fn read_numbers(
    cells: Cells,
    rule: &Rule,
    told: &Options,
    is_doubted: bool,
    mut report: impl FnMut(Problem, usize, &dyn Fn() -> String),
) -> Vec<f64> {
    let (mark, unit, order): (DecimalMark, Option<&str>, Option<Option<DateOrder>>) = match rule {
        Rule::Numbers { decimal, unit } => (told.decimal.unwrap_or(*decimal), unit.as_deref(), None),
        Rule::Dates { order } => (DecimalMark::Point, None, Some(told.dates.or(*order))),
        Rule::Categories { .. } | Rule::Text => unreachable!("categories and text are read apart"),
    };
    let number = |word: &str| rules::number(word, mark, unit).or_else(|| rules::censored(word, mark, unit));
    let worth_of = |word: &str| order.map_or_else(|| number(word), |order| rules::days(word, order));
    let worth: Vec<Option<f64>> = cells.words.iter().map(|word| worth_of(word)).collect();
    let only_words = order.is_some() && cells.declared != Declared::Date;
    for (row, (&value, &spelling)) in cells.values.iter().zip(&cells.spellings).enumerate() {
        let text = || {
            cells.word_at(row).map_or_else(
                || categories::number_as_level(value, spelling),
                |word| cells.words[word].to_string(),
            )
        };
        let is_lost = match cells.word_at(row) {
            Some(word) => {
                !worth[word].is_some_and(f64::is_finite) && !numbers::is_placeholder(&cells.words[word])
            }
            None => spelling != Spelling::Missing && (only_words || value.is_infinite()),
        };
        if is_lost {
            report(Problem::Unreadable, row, &text);
        } else if is_doubted && matches!(spelling, Spelling::PointOrGroup | Spelling::CommaOrGroup) {
            report(Problem::Doubtful, row, &text);
        }
    }
    rules::numbers(cells, &worth, mark, only_words).0
}

impl Applier {
    /// Makes a schema ready.
    pub fn new(schema: Schema) -> Self {
        Self { levels: schema.features.iter().map(Levels::of).collect(), schema, labels: None }
    }

    /// Has a level of this feature that the schema lacks get the code after the last, since an unseen class is not missing.
    pub fn with_labels_at(self, feature: usize) -> Self {
        Self { labels: Some(feature), ..self }
    }

    /// The levels of a feature with their codes, and the common other spellings by which it finds them.
    pub fn spellings(&self, feature: usize) -> Vec<(String, u32)> {
        let Feature { rule: Rule::Categories { joining }, levels, .. } = &self.schema.features[feature]
        else {
            return Vec::new();
        };
        let variants = |level: &String| {
            let (first, rest) = level.split_at(level.ceil_char_boundary(1));
            let whole = level.parse::<i64>().map(|whole| format!("{whole}.0")).unwrap_or_default();
            [
                level.clone(),
                level.to_lowercase(),
                level.to_uppercase(),
                first.to_uppercase() + &rest.to_lowercase(),
                whole,
            ]
        };
        let found =
            |spelling: String| Some((self.levels[feature].find(&spelling, false, *joining)?, spelling));
        let all = levels.iter().flat_map(variants).filter_map(found).map(|(code, spelling)| (spelling, code));
        all.collect::<indexmap::IndexMap<_, _>>().into_iter().collect()
    }

    /// The schema.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Reads a sheet's rows. A cell that cannot be read, or is a level that the schema lacks, is missing, and is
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
            let position = find_column(sheet.columns.iter().map(|cells| &*cells.name), name)?;
            as_text(&sheet.columns[position], sheet.n_rows())
        };
        let each = |name: &String| {
            kept(name)
                .map(|column| vec![column])
                .or_else(|_| name.split(',').map(|part| kept(&part.to_owned())).collect())
        };
        let kept = keep.iter().map(each).collect::<Result<Vec<Vec<Column>>>>()?.concat();
        let (marks, all) = (self.schema.marks(told), take_features(&self.schema, &mut sheet)?);
        let interpreter = Interpreter::plain(&marks, &sheet.lines);
        let doubted = self.schema.doubted_marks(&all, told);
        let mut features = Vec::with_capacity(all.len());
        for (index, (mut cells, Feature { name, rule, blanks, .. })) in
            all.into_iter().zip(&self.schema.features).enumerate()
        {
            let mut report = |problem: Problem, row: usize, cell: &dyn Fn() -> String| {
                let first = || (0, format!("'{}' {}", excerpt(&cell()), sheet.place(row)));
                unused.cells.entry((index, problem)).or_insert_with(first).0 += 1;
            };
            interpreter.blank_missing(&mut cells, &mut Remarks::default());
            let values = match *rule {
                Rule::Categories { joining } => {
                    let (mut codes, spellings) = categories::spellings(&cells);
                    let find = |(position, spelling): (usize, &String)| {
                        self.levels[index].find(spelling, position >= cells.words.len(), joining)
                    };
                    let found: Vec<Option<u32>> = spellings.iter().enumerate().map(find).collect();
                    for (row, code) in codes.iter_mut().enumerate().filter(|(_, code)| **code != MISSING) {
                        let spelling = &spellings[*code as usize];
                        *code = found[*code as usize].unwrap_or_else(|| {
                            if is_missing_mark(spelling) {
                                return MISSING;
                            }
                            if self.labels == Some(index) {
                                report(Problem::UnseenClass, row, &|| spelling.clone());
                                return self.schema.features[index].levels.len() as u32;
                            }
                            report(Problem::UnseenLevel, row, &|| spelling.clone());
                            MISSING
                        });
                    }
                    Values::Categorical { codes, levels: Vec::new() }
                }
                Rule::Text => {
                    let (codes, levels) = categories::spellings(&cells);
                    Values::Categorical { codes, levels }
                }
                _ => {
                    let is_known = cells.values.iter().any(|value| value.is_infinite())
                        || cells.words.iter().any(|word| blanks.iter().any(|blank| **blank == **word));
                    let numbers = read_numbers(cells, rule, told, doubted[index], report);
                    if is_known || numbers.iter().any(|number| !number.is_nan()) {
                        unused.readable.insert(index);
                    }
                    Values::Numeric(numbers)
                }
            };
            features.push(Column::new(name, values).of_kind(rule.kind()));
        }
        Ok(Rows { features, kept, rows_before: sheet.rows_before, unreadable: self.unreadable(unused) })
    }
}

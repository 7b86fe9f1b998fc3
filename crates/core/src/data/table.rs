//! A table: typed columns, as they were read.

use serde::{Deserialize, Serialize};

use crate::base::{Error, Result};

/// The code of a missing category.
pub const MISSING: u32 = u32::MAX;

/// In rows that a schema has read, the first code of the levels that it lacks. The column's own levels are their
/// spellings. Only a model tells them from missing values.
pub const UNSEEN: u32 = 1 << 31;

/// The level under which a model knows all that were too rare to keep their names.
pub const OTHER_LEVEL: &str = "(other)";

/// The cells of a column.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Values {
    /// Finite numbers, with NaN for a missing one.
    Numeric(Vec<f64>),
    /// Categories.
    Categorical {
        /// For each row, a position in `levels`, or [`MISSING`].
        codes: Vec<u32>,
        /// The names of the categories.
        levels: Vec<String>,
    },
}

/// What a column's cells stand for. Encoders and messages go by this, and arithmetic by the column's [`Values`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ColumnKind {
    /// A quantity.
    Number,
    /// A moment, held as the number of days since 1970.
    Date,
    /// A length of time, held as a number of days.
    Duration,
    /// A whole number whose values each tell something of their own, as those of shops do.
    Code,
    /// One of some levels.
    Category,
    /// Free text, held as a level for each distinct text.
    Text,
}

/// A named column.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// The name, unique in its table.
    pub name: String,
    /// What the cells stand for.
    pub kind: ColumnKind,
    /// The cells.
    pub values: Values,
}

/// A column that is no feature, and why.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Dropped {
    /// The column's name.
    pub name: String,
    /// The reason, in words.
    pub reason: String,
}

/// Columns of equal length, with what their reader has to say about them.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Table {
    /// The columns, in the source's order.
    pub columns: Vec<Column>,
    /// The position of the target among the columns; `None` for a table without labels.
    pub target: Option<usize>,
    /// For each row, the line of the source on which it starts. Empty if the source has no lines.
    pub lines: Vec<u32>,
    /// Columns that are no features, but may give or show the groups, the order or the weights.
    pub spare: Vec<Column>,
    /// Columns that the reader has left out already.
    pub dropped: Vec<Dropped>,
    /// What the user should know about how the cells were understood.
    pub notes: Vec<String>,
}

impl Table {
    /// A table whose last column is the target.
    pub fn new(columns: Vec<Column>) -> Self {
        Self { target: columns.len().checked_sub(1), columns, ..Self::default() }
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.columns.first().map_or(0, Column::n_rows)
    }
}

/// The position of `wanted` among `names`: an exact match, else the only one but for letter case and padding.
pub fn find_column<'a>(names: impl Iterator<Item = &'a str> + Clone, wanted: &str) -> Result<usize> {
    if let Some(exact) = names.clone().position(|name| name == wanted) {
        return Ok(exact);
    }
    let loose = wanted.trim().to_lowercase();
    let matches: Vec<(usize, &str)> =
        names.clone().enumerate().filter(|(_, name)| name.trim().to_lowercase() == loose).collect();
    match matches[..] {
        [(position, _)] => Ok(position),
        [] => Err(Error::unknown("column", wanted, names)),
        [(_, a), (_, b), ..] => {
            Err(Error::Setting(format!("'{wanted}' could mean column '{a}' or '{b}'; type the name exactly")))
        }
    }
}

impl Values {
    /// `numeric` or `categorical`.
    pub fn name(&self) -> &'static str {
        if matches!(self, Self::Numeric(_)) { "numeric" } else { "categorical" }
    }
}

impl Column {
    /// A column of plain numbers or categories, whichever these values are.
    pub fn new(name: impl Into<String>, values: Values) -> Self {
        let kind =
            if matches!(values, Values::Numeric(_)) { ColumnKind::Number } else { ColumnKind::Category };
        Self { name: name.into(), kind, values }
    }

    /// The column with cells that stand for this kind of thing.
    pub fn of_kind(self, kind: ColumnKind) -> Self {
        Self { kind, ..self }
    }

    /// A column of the same name and kind with other cells.
    pub(crate) fn with_values(&self, values: Values) -> Self {
        Self { name: self.name.clone(), kind: self.kind, values }
    }

    /// A column of numbers, in which NaN is a missing value.
    pub fn numeric(name: impl Into<String>, values: Vec<f64>) -> Self {
        Self::new(name, Values::Numeric(values))
    }

    /// A column of categories, in which `None` is a missing value.
    pub fn categorical<T: AsRef<str>>(
        name: impl Into<String>,
        cells: impl IntoIterator<Item = Option<T>>,
    ) -> Self {
        let mut levels = indexmap::IndexSet::<String>::new();
        let mut code_of = |cell: &str| match levels.get_index_of(cell) {
            Some(code) => code as u32,
            None => levels.insert_full(cell.to_owned()).0 as u32,
        };
        let codes =
            cells.into_iter().map(|cell| cell.map_or(MISSING, |cell| code_of(cell.as_ref()))).collect();
        Self::new(name, Values::Categorical { codes, levels: levels.into_iter().collect() })
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        match &self.values {
            Values::Numeric(values) => values.len(),
            Values::Categorical { codes, .. } => codes.len(),
        }
    }

    /// Whether the cells are held as numbers, as those of dates are too.
    pub fn is_numeric(&self) -> bool {
        matches!(self.values, Values::Numeric(_))
    }

    /// Whether the column holds dates.
    pub fn is_date(&self) -> bool {
        self.kind == ColumnKind::Date
    }

    /// Whether the column holds free text.
    pub fn is_text(&self) -> bool {
        self.kind == ColumnKind::Text
    }

    /// Whether this row has no value.
    pub fn is_missing(&self, row: usize) -> bool {
        match &self.values {
            Values::Numeric(values) => values[row].is_nan(),
            Values::Categorical { codes, .. } => codes[row] >= UNSEEN,
        }
    }

    /// The number of rows without a value.
    pub fn n_missing(&self) -> usize {
        match &self.values {
            Values::Numeric(values) => values.iter().filter(|value| value.is_nan()).count(),
            Values::Categorical { codes, .. } => codes.iter().filter(|&&code| code >= UNSEEN).count(),
        }
    }

    /// The cell of this row as text; `None` if it is missing.
    pub fn text(&self, row: usize) -> Option<String> {
        (!self.is_missing(row)).then(|| match &self.values {
            Values::Numeric(values) => (values[row] + 0.0).to_string(),
            Values::Categorical { codes, levels } => levels[codes[row] as usize].clone(),
        })
    }

    /// A copy of these rows. Its levels are those that occur, in order of first appearance, so that nothing
    /// computed from it depends on their names.
    pub fn select(&self, rows: &[usize]) -> Self {
        let values = match &self.values {
            Values::Numeric(values) => Values::Numeric(rows.iter().map(|&row| values[row]).collect()),
            Values::Categorical { codes, levels } => {
                let (codes, used) = renumber(rows.iter().map(|&row| codes[row]), levels.len());
                Values::Categorical { codes, levels: used.iter().map(|&old| levels[old].clone()).collect() }
            }
        };
        self.with_values(values)
    }
}

/// Columns as a schema reads them: categories have the schema's codes, and levels only for those from [`UNSEEN`] up.
/// Text has its own.
impl Column {
    /// A copy of these rows, in which categories keep their codes and leave their levels to the schema.
    pub fn pick(&self, rows: &[usize]) -> Self {
        match &self.values {
            Values::Categorical { codes, levels } if !self.is_text() => {
                let mut unseen = Vec::new();
                let code = |&row: &usize| match codes[row]
                    .checked_sub(UNSEEN)
                    .and_then(|own| levels.get(own as usize))
                {
                    Some(spelling) => {
                        unseen.push(spelling.clone());
                        UNSEEN + unseen.len() as u32 - 1
                    }
                    None => codes[row],
                };
                let codes = rows.iter().map(code).collect();
                self.with_values(Values::Categorical { codes, levels: unseen })
            }
            _ => self.select(rows),
        }
    }

    /// Adds a later batch of the same column.
    pub fn append(&mut self, later: Self) {
        let first_own = if self.is_text() { 0 } else { UNSEEN };
        match (&mut self.values, later.values) {
            (Values::Numeric(values), Values::Numeric(later)) => values.extend(later),
            (Values::Categorical { codes, levels }, Values::Categorical { codes: later, levels: texts }) => {
                let moved = |&code: &u32| {
                    if code >= first_own { code.saturating_add(levels.len() as u32) } else { code }
                };
                codes.extend(later.iter().map(moved));
                levels.extend(texts);
            }
            _ => unreachable!("a schema gives each batch the same kinds of column"),
        }
    }

    /// A cell as a number or a code; NaN if it is missing.
    pub(crate) fn cell(&self, row: usize) -> f64 {
        match &self.values {
            Values::Numeric(values) => values[row] + 0.0,
            Values::Categorical { codes, .. } if codes[row] >= UNSEEN => f64::NAN,
            Values::Categorical { codes, .. } => codes[row].into(),
        }
    }

    /// The number of its levels, of which a column of numbers has none.
    pub(crate) fn n_levels(&self) -> usize {
        if let Values::Categorical { levels, .. } = &self.values { levels.len() } else { 0 }
    }

    pub(crate) fn cells(&self) -> impl ExactSizeIterator<Item = f64> + Clone {
        (0..self.n_rows()).map(|row| self.cell(row))
    }

    /// A column of its kind, with one such [`cell`](Self::cell) in every row.
    pub(crate) fn filled(&self, cell: f64, n_rows: usize) -> Self {
        self.with_cells(std::iter::repeat_n(cell, n_rows))
    }

    /// A column of its kind with these [`cell`](Self::cell)s.
    pub(crate) fn with_cells(&self, cells: impl Iterator<Item = f64>) -> Self {
        let code = |cell: f64| if cell.is_nan() { MISSING } else { cell as u32 };
        let values = match self.values {
            Values::Numeric(_) => Values::Numeric(cells.collect()),
            _ => Values::Categorical { codes: cells.map(code).collect(), levels: Vec::new() },
        };
        self.with_values(values)
    }
}

/// What [`Column::pick`] gives for each of these columns.
pub(crate) fn pick<'a>(columns: impl IntoIterator<Item = &'a Column>, rows: &[usize]) -> Vec<Column> {
    columns.into_iter().map(|column| column.pick(rows)).collect()
}

/// Numbers the codes anew by first appearance. Returns the new codes and, for each, the old one.
pub(crate) fn renumber(codes: impl Iterator<Item = u32>, n_codes: usize) -> (Vec<u32>, Vec<usize>) {
    let mut new_of_old = vec![MISSING; n_codes];
    let mut old_of_new = Vec::new();
    let renumbered = codes.map(|old| {
        let Some(new) = new_of_old.get_mut(old as usize) else { return MISSING };
        if *new == MISSING {
            *new = old_of_new.len() as u32;
            old_of_new.push(old as usize);
        }
        *new
    });
    (renumbered.collect(), old_of_new)
}

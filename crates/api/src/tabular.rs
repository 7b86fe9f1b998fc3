//! Answers as rows of a table.

use serde::Serialize;
use serde_json::Value;

use crate::escape::csv_cell;

/// Rows made one at a time, since there may be millions. Each is a JSON object.
pub type Rows<'a> = Box<dyn Iterator<Item = Value> + 'a>;

/// An answer that can be laid out as a table.
pub trait Tabular {
    /// The rows of the command's CSV. The keys of the first are its columns.
    fn rows(&self) -> Rows<'_>;

    /// The command's CSV. It leaves out the lists and objects within a row.
    fn csv(&self) -> String {
        csv(self.rows())
    }
}

pub(crate) fn to_row(item: &impl Serialize) -> Value {
    serde_json::to_value(item).expect("answers have string keys only")
}

pub(crate) fn to_rows(items: &[impl Serialize]) -> Rows<'_> {
    Box::new(items.iter().map(to_row))
}

/// The table of an answer that is a single row.
pub fn one_row(item: &impl Serialize) -> Rows<'static> {
    Box::new(std::iter::once(to_row(item)))
}

pub(crate) fn csv(rows: Rows<'_>) -> String {
    const IN_MEMORY: &str = "records of equal length can be written to memory";
    let mut rows = rows.peekable();
    let Some(mut columns) = rows.peek().and_then(Value::as_object).cloned() else { return String::new() };
    columns.retain(|_, value| !value.is_array() && !value.is_object());
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(columns.keys().map(|name| csv_cell(name))).expect(IN_MEMORY);
    for row in rows {
        let cells = columns.keys().map(|name| match &row[name] {
            Value::Null => String::new(),
            Value::String(text) => csv_cell(text),
            other => other.to_string(),
        });
        writer.write_record(cells).expect(IN_MEMORY);
    }
    String::from_utf8(writer.into_inner().expect(IN_MEMORY)).expect("every cell is UTF-8")
}

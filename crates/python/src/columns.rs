//! Columns that Python names by an integer.
//!
//! In a frame, an integer is the column with that label if there is one, and else a position counted from 0. The reader
//! takes only text, in which a number is a position from 1, so integers are resolved before it sees them.

use metakin_api::Cause;

/// The columns of a table in memory, in order.
pub(crate) struct Header(pub Vec<FrameColumn>);

pub(crate) struct FrameColumn {
    /// The user's label as text. Several columns may share one.
    pub label: String,
    /// The name under which the reader gets it.
    pub name: String,
    /// False for a sparse matrix's column of zeros, which the reader never gets.
    pub is_stored: bool,
}

impl Header {
    /// The text by which the reader finds the column; `None` for one that it never gets.
    pub(crate) fn resolve(&self, keyword: &str, number: i64) -> Result<Option<String>, Cause> {
        let (Self(columns), label) = (self, number.to_string());
        let refusal = |problem: String| Cause::NoTable(format!("{keyword}={number}: {problem}"));
        let labelled: Vec<usize> =
            (0..columns.len()).filter(|&index| columns[index].label == label).collect();
        let index = match labelled[..] {
            [] => usize::try_from(number).ok().filter(|&position| position < columns.len()).ok_or_else(
                || {
                    let last = columns.len().saturating_sub(1);
                    refusal(format!("no column has this label, and positions count from 0 to {last}"))
                },
            )?,
            [index] => index,
            [index, ..] => {
                let name = &columns[index].name;
                return Err(refusal(format!(
                    "several columns have this label; give a name such as '{name}'"
                )));
            }
        };
        Ok(match &columns[index] {
            FrameColumn { is_stored: false, .. } => None,
            FrameColumn { name, .. } if !name.is_empty() => Some(name.clone()),
            _ => Some(from_one(index, |text| columns.iter().any(|column| column.name == text))),
        })
    }
}

/// A position as the reader counts it. The reader tries names first, so zeros go in front until it is no name.
fn from_one(position: usize, is_name: impl Fn(&str) -> bool) -> String {
    let mut text = (position + 1).to_string();
    while is_name(&text) {
        text.insert(0, '0');
    }
    text
}

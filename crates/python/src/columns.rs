//! Columns that Python names by an integer.
//!
//! An integer is the column with that label if there is one, and else a position counted from 0. The reader takes
//! only text, in which a number is a position from 1, so integers are resolved before it sees them.

use metakin_api::{Cause, Input, Result};

/// The columns of a table, as far as they are known.
pub(crate) enum Header {
    /// A table in memory: each column in order.
    Frame(Vec<FrameColumn>),
    /// A file's names, in any order.
    File(Vec<String>),
    /// A pipe, which cannot be read ahead. Integers are positions.
    Unknown,
}

pub(crate) struct FrameColumn {
    /// The user's label as text. Several columns may share one.
    pub label: String,
    /// The name under which the reader gets it.
    pub name: String,
    /// False for a sparse matrix's column of zeros, which the reader never gets.
    pub is_stored: bool,
}

impl Header {
    pub(crate) fn of_file(input: &Input) -> Result<Self> {
        Ok(input.file_column_names()?.map_or(Self::Unknown, Self::File))
    }

    /// The text by which the reader finds the column; `None` for one that it never gets.
    pub(crate) fn resolve(&self, keyword: &str, number: i64) -> std::result::Result<Option<String>, Cause> {
        let label = number.to_string();
        let refusal = |problem: String| Cause::NoTable(format!("{keyword}={number}: {problem}"));
        let position = |count: Option<usize>| {
            let position =
                usize::try_from(number).ok().filter(|&position| count.is_none_or(|count| position < count));
            let end = count.map_or(String::new(), |count| format!(" to {}", count.saturating_sub(1)));
            position
                .ok_or_else(|| refusal(format!("no column has this label, and positions count from 0{end}")))
        };
        match self {
            Self::Frame(columns) => {
                let labelled: Vec<usize> =
                    (0..columns.len()).filter(|&index| columns[index].label == label).collect();
                let index = match labelled[..] {
                    [] => position(Some(columns.len()))?,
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
            Self::File(names) if names.contains(&label) => Ok(Some(label)),
            Self::File(names) => {
                Ok(Some(from_one(position(Some(names.len()))?, |text| names.iter().any(|name| name == text))))
            }
            Self::Unknown => Ok(Some(from_one(position(None)?, |_| false))),
        }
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

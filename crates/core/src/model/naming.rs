//! The cells of a model's columns as text.

/// How the cells of one of a model's columns are named.
#[derive(Debug, Clone, Copy)]
pub enum Naming<'a> {
    /// As numbers.
    Numbers,
    /// As dates, by this function of the days since 1970.
    Dates(fn(f64) -> String),
    /// As these levels.
    Levels(&'a [String]),
    /// Not at all: it is free text.
    Text,
}

impl Naming<'_> {
    pub(super) fn name(self, cell: f64) -> String {
        match self {
            _ if cell.is_nan() => "(missing)".to_owned(),
            Self::Dates(name) => name(cell),
            Self::Levels(levels) => levels[cell as usize].clone(),
            _ => crate::base::digits::significant(cell),
        }
    }
}

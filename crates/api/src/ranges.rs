//! The values that settings allow. Every request checks its own before it does any work.

use crate::error::{Error, Result};

/// The values that a count may have.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Range {
    /// The setting's name.
    pub setting: &'static str,
    /// The least value.
    pub least: u64,
    /// The greatest value.
    pub most: u64,
}

/// The divisions of the classes from which `learn` makes binary tasks.
pub const AUGMENT: Range = Range { setting: "augment", least: 1, most: 1000 };
/// The tasks that are derived from each table.
pub const DERIVE: Range = Range { setting: "derive", least: 1, most: 1000 };
/// The bins of the β-frequencies.
pub const BINS: Range = Range { setting: "bins", least: 1, most: 1000 };
/// The resamples behind a description's intervals.
pub const BOOTSTRAP: Range = Range { setting: "bootstrap", least: 2, most: 100_000 };
/// The folds of one repeat.
pub const FOLDS: Range = Range { setting: "folds", least: 2, most: 100_000 };
/// The line of a header.
pub const HEADER_ROW: Range = Range { setting: "header_row", least: 1, most: u32::MAX as u64 };
/// The limit on a line's length.
pub const MAX_LINE_BYTES: Range = Range { setting: "max_line_bytes", least: 1, most: 1 << 31 };
/// The size of a sample.
pub const MAX_ROWS: Range = Range { setting: "max_rows", least: 10, most: u64::MAX };
/// The known tables that `similar` lists.
pub const NEIGHBOURS: Range = Range { setting: "top", least: 1, most: u64::MAX };
/// The reasons that `predict` gives for a row.
pub const REASONS: Range = Range { setting: "reasons", least: 1, most: u64::MAX };
/// The repeats of cross-validation.
pub const REPEATS: Range = Range { setting: "repeats", least: 1, most: 1000 };
/// How often `explain` shuffles each column.
pub const SHUFFLES: Range = Range { setting: "repeats", least: 2, most: 1000 };
/// The threads that a user may ask for.
pub const THREADS: Range = Range { setting: "threads", least: 1, most: 1024 };

impl Range {
    /// Refuses a value outside the range. One that is unset passes.
    pub fn check(self, value: impl Into<Option<usize>>) -> Result<()> {
        let Self { setting, least, most } = self;
        match value.into() {
            Some(value) if !(least..=most).contains(&(value as u64)) => Err(match most {
                u64::MAX => Error::invalid(setting, value, format_args!("give {least} or more")),
                _ => Error::invalid(setting, value, format_args!("give {least} to {most}")),
            }),
            _ => Ok(()),
        }
    }
}

/// Refuses a probability or a share that is not above 0 and below 1. One that is unset passes.
pub(crate) fn share(setting: &str, value: Option<f64>) -> Result<()> {
    let outside = value.filter(|&own| !(own > 0.0 && own < 1.0));
    outside.map_or(Ok(()), |own| Err(Error::invalid(setting, own, "give a number above 0 and below 1")))
}

/// Refuses a cost of a miss that is not above 0, or is absurd. One that is unset passes.
pub(crate) fn miss_cost(value: Option<f64>) -> Result<()> {
    let outside = value.filter(|own| !(1e-9..=1e9).contains(own));
    outside.map_or(Ok(()), |own| {
        Err(Error::invalid(
            "miss_cost",
            own,
            "give the number of false alarms that one miss costs, from 1e-9 to 1e9",
        ))
    })
}

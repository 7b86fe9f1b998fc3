//! The answer of the actions that write.

use serde::{Serialize, Serializer};

use crate::tabular::{Rows, Tabular, one_row};

/// How many tables an action concerned. It serialises as, for example, `{"merged": 3}`.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Changed {
    /// What was done.
    pub action: Action,
    /// The number of tables.
    pub datasets: usize,
}

/// What was done to tables.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// They were forgotten.
    Removed,
    /// They were added from other knowledge bases.
    Merged,
    /// They were added from other people's results.
    Imported,
    /// They were written for other programs.
    Exported,
}

impl Action {
    /// The word for it, which is also the key in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Removed => "removed",
            Self::Merged => "merged",
            Self::Imported => "imported",
            Self::Exported => "exported",
        }
    }
}

impl Serialize for Changed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([(self.action.name(), self.datasets)])
    }
}

impl Tabular for Changed {
    fn rows(&self) -> Rows<'_> {
        one_row(self)
    }
}

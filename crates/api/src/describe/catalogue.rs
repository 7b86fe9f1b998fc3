//! `describe --list`: the meta-features that there are.

use metakin_core::meta::features::{Query, catalogue};
use serde::Serialize;

pub use metakin_core::meta::features::{Cost, Group, MetaFeature};

use crate::error::Result;
use crate::tabular::{Rows, Tabular, to_rows};

/// Lists meta-features. With no groups and no features, it lists the members of every group.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Request {
    /// Only these groups or presets.
    pub groups: Vec<String>,
    /// Only these meta-features.
    pub features: Vec<String>,
    /// Whether to list only those that need no target.
    pub no_target: bool,
}

/// Entries of the catalogue.
#[derive(Clone, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The entries, in the catalogue's order.
    pub features: Vec<&'static MetaFeature>,
}

impl Request {
    /// Looks the names up.
    pub fn run(self) -> Result<Answer> {
        let narrowed = !self.groups.is_empty() || !self.features.is_empty();
        let mut query = Query::default();
        (query.groups, query.features) = (self.groups, self.features);
        let entries = query.entries(!self.no_target)?;
        let wanted = |entry: &&MetaFeature| match narrowed {
            true => entries.iter().any(|wanted| wanted.id == entry.id),
            false => entry.in_group && !(self.no_target && entry.needs_target),
        };
        Ok(Answer { features: catalogue().iter().filter(wanted).collect() })
    }
}

impl Tabular for Answer {
    fn rows(&self) -> Rows<'_> {
        to_rows(&self.features)
    }
}

//! One number that tells a row's group, such as its patient or its shop, from the row's own cells.

use std::borrow::Borrow;

use serde::{Deserialize, Serialize};

use crate::data::table::{Column, Values};
use crate::numeric::graph::{Element, GraphColumn, Tensor};
use crate::numeric::statistics::extremes;

/// The span of a numeric column is cut into this many steps.
const STEPS: f64 = (1u64 << 36) as f64;

/// The factor and the prime modulus of the hash. Their product fits in an `i64`.
const FACTOR: i64 = 2_097_143;
const MODULUS: i64 = 2_199_023_255_531;

/// A hash of some columns' cells. It uses only arithmetic that ONNX has too.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct GroupKey {
    parts: Vec<Part>,
}

/// How the cells of one column become whole numbers from 0. A missing value becomes 0.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Part {
    position: usize,
    origin: f64,
    scale: f64,
}

impl GroupKey {
    /// The key of the columns with these names; `None` unless all are among `columns`.
    pub(crate) fn of(names: &[String], columns: &[impl Borrow<Column>]) -> Option<Self> {
        let position = |name: &String| columns.iter().position(|column| column.borrow().name == *name);
        Self::at_positions(names.iter().map(position).collect::<Option<Vec<_>>>()?.into_iter(), columns)
    }

    /// The key of the columns at these positions; `None` if there is none, or if one is a constant number.
    pub(crate) fn at_positions(
        positions: impl Iterator<Item = usize>,
        columns: &[impl Borrow<Column>],
    ) -> Option<Self> {
        let part = |position: usize| {
            let Values::Numeric(values) = &columns[position].borrow().values else {
                return Some(Part { position, origin: 0.0, scale: 1.0 });
            };
            let (origin, greatest) = extremes(values.iter().copied());
            Some(Part { position, origin, scale: STEPS / (greatest - origin) })
                .filter(|part| part.scale.is_normal())
        };
        Some(Self { parts: positions.map(part).collect::<Option<_>>()? }).filter(|key| !key.parts.is_empty())
    }

    /// The positions of its columns.
    pub(crate) fn positions(&self) -> impl Iterator<Item = usize> {
        self.parts.iter().map(|part| part.position)
    }

    /// The key of one row.
    pub(crate) fn at(&self, columns: &[&Column], row: usize) -> u64 {
        let add = |hash: i64, Part { position, origin, scale }: &Part| {
            let step = ((columns[*position].cell(row) - origin) * scale + 2.5).floor();
            (hash * FACTOR + if step.is_nan() { 0 } else { step.clamp(1.0, STEPS + 3.0) as i64 }) % MODULUS
        };
        self.parts.iter().fold(0, add) as u64
    }

    /// In a graph: the position of each row's key among `keys`, or else their count.
    pub(crate) fn export<'g>(&self, inputs: &[GraphColumn<'g>], keys: &[u64]) -> Tensor<'g> {
        let graph = inputs[0].0.graph;
        let add = |hash: Tensor<'g>, &Part { position, origin, scale }: &Part| {
            let (cells, n_levels) = (inputs[position].0.doubles(), inputs[position].1.map(<[String]>::len));
            let is_missing =
                n_levels.map_or_else(|| cells.map("IsNaN"), |n| cells.with("Greater", n as f64 - 0.5));
            let step = ((cells - origin) * scale + 2.5).map("Floor").clamp(1.0, STEPS + 3.0);
            (hash * graph.integers([FACTOR]) + is_missing.choose(0.0, step).cast(Element::Int64))
                .with("Mod", graph.integers([MODULUS]))
        };
        self.parts
            .iter()
            .fold(graph.integers([0]), add)
            .position_among(keys.iter().map(|&key| key as i64).collect())
    }

    /// Whether it suits a table of this many columns.
    pub(crate) fn is_sound(&self, n_columns: usize) -> bool {
        !self.parts.is_empty() && self.positions().all(|position| position < n_columns)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_share_a_key_only_if_they_share_every_cell() {
        let shops = Column::categorical("shop", [Some("a"), Some("b"), Some("a"), Some("a"), None]);
        let items = Column::numeric("item", vec![1e12, 1e12, 1e12 + 1.0, 1e12, 1e12]);
        let columns = [&shops, &items];
        let key = GroupKey::of(&["shop".to_owned(), "item".to_owned()], &columns).unwrap();
        let keys = Vec::from_iter((0..5).map(|row| key.at(&columns, row)));
        assert_eq!(keys[0], keys[3]);
        assert_eq!(std::collections::BTreeSet::from_iter(&keys).len(), 4);
        // Numbers beyond the span are no known ones.
        let beyond = Column::numeric("item", vec![0.0, 0.0, 2e12, f64::NAN, 0.0]);
        assert!((0..4).all(|row| !keys.contains(&key.at(&[&shops, &beyond], row))));
    }
}

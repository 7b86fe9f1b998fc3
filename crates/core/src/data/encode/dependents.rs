//! The encoded columns that come from each original one, so that one column can be encoded again alone.

use super::generated::Feature;
use super::pieces::Piece;
use super::{Encoder, Rule};
use crate::data::table::Column;

/// What makes a run of encoded columns.
enum Maker<'a> {
    /// Of the column at this position.
    Piece(usize, std::borrow::Cow<'a, Piece>),
    Generated(&'a Feature),
}

/// An encoder, by the columns that it reads.
pub(crate) struct Dependents<'a> {
    /// Each with its first encoded column.
    makers: Vec<(usize, Maker<'a>)>,
    /// For each original column, the positions of the makers that read it.
    of_column: Vec<Vec<usize>>,
}

impl<'a> Dependents<'a> {
    /// Those of an encoder, but for the ones that make no column of which `is_wanted` is true.
    pub(crate) fn of(encoder: &'a Encoder, is_wanted: &[bool]) -> Self {
        use std::borrow::Cow::{Borrowed, Owned};
        let of_rules = encoder.rules.iter().enumerate().flat_map(|(position, rule)| {
            let pieces = match rule {
                Rule::Numeric(affine) => vec![Owned(Piece::Scaled(*affine))],
                Rule::Categorical(levels) => vec![Owned(Piece::Indicators(levels.clone()))],
                Rule::Pieces(pieces) => pieces.iter().map(Borrowed).collect(),
            };
            pieces.into_iter().map(move |piece| {
                (piece.width(), piece.origin(position).sources, Maker::Piece(position, piece))
            })
        });
        let generated =
            encoder.generated.iter().map(|own| (own.width(), own.positions(), Maker::Generated(own)));
        let (mut found, mut first) =
            (Self { makers: Vec::new(), of_column: vec![Vec::new(); encoder.n_inputs()] }, 0);
        for (width, sources, maker) in of_rules.chain(generated) {
            if is_wanted[first..first + width].contains(&true) {
                for source in sources {
                    found.of_column.resize(found.of_column.len().max(source + 1), Vec::new());
                    found.of_column[source].push(found.makers.len());
                }
                found.makers.push((first, maker));
            }
            first += width;
        }
        found
    }

    /// Whether anything comes from the column at this position.
    pub(crate) fn reads(&self, position: usize) -> bool {
        self.of_column.get(position).is_some_and(|makers| !makers.is_empty())
    }

    /// Each encoded column that comes from one at these positions, with its values for these rows.
    pub(crate) fn encode(
        &self,
        positions: &[usize],
        columns: &[&Column],
        rows: &[usize],
    ) -> Vec<(usize, Vec<f64>)> {
        let makers = positions.iter().filter_map(|&position| self.of_column.get(position)).flatten();
        let mut encoded = Vec::new();
        for &index in std::collections::BTreeSet::from_iter(makers) {
            let (first, maker) = &self.makers[index];
            let values = match maker {
                Maker::Piece(position, piece) => piece.values(columns[*position], columns, rows),
                Maker::Generated(feature) => feature.values(columns, rows),
            };
            encoded.extend((*first..).zip(values.chunks(rows.len()).map(<[f64]>::to_vec)));
        }
        encoded
    }
}

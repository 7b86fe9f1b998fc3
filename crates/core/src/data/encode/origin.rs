//! Where each encoded column comes from.

use super::pieces::Piece;
use super::{Encoder, Rule};
use crate::data::table::Column;
use crate::numeric::Matrix;

/// How a person would read an encoded column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    /// It is its column's number, perhaps shifted and scaled.
    Number,
    /// It is 1 where its column has no value.
    IsMissing,
    /// It is this part of a date, counted from 0.
    Calendar(&'static str),
    /// It follows from its column's level.
    Level,
    /// It has no simple reading.
    Derived,
}

#[derive(Debug, Clone)]
pub(crate) struct Origin {
    /// The positions of the columns that it is computed from.
    pub sources: Vec<usize>,
    pub reading: Reading,
}

impl Piece {
    pub(super) fn origin(&self, position: usize) -> Origin {
        let (sources, reading) = match self {
            Self::Raw | Self::Scaled(_) => (vec![position], Reading::Number),
            Self::IsMissing => (vec![position], Reading::IsMissing),
            Self::Part(cycle) => (vec![position], Reading::Calendar(cycle.name())),
            Self::Code(_) | Self::Indicators(_) | Self::Statistics(None, _) => {
                (vec![position], Reading::Level)
            }
            Self::Statistics(Some(other), _) | Self::Since(other, _) => {
                (vec![position, *other], Reading::Derived)
            }
            Self::Recent(recent) => (recent.key.positions().collect(), Reading::Derived),
            Self::Clipped(_) | Self::Wave(_) | Self::ByValue(_) | Self::Text(_) => {
                (vec![position], Reading::Derived)
            }
        };
        Origin { sources, reading }
    }
}

impl Encoder {
    /// The origin of each column that it makes.
    pub(crate) fn origins(&self) -> Vec<Origin> {
        let mut origins = Vec::new();
        for (position, rule) in self.rules.iter().enumerate() {
            let plain = |reading| vec![Origin { sources: vec![position], reading }; rule.width()];
            origins.extend(match rule {
                Rule::Numeric(_) => plain(Reading::Number),
                Rule::Categorical(_) => plain(Reading::Level),
                Rule::Pieces(pieces) => {
                    pieces.iter().flat_map(|piece| vec![piece.origin(position); piece.width()]).collect()
                }
            });
        }
        let generated = self.generated.iter().flat_map(|feature| {
            vec![Origin { sources: feature.positions(), reading: Reading::Derived }; feature.width()]
        });
        origins.into_iter().chain(generated).collect()
    }

    /// What it makes of these cells of the column at one position, with zeros for what has no simple reading. Numbers
    /// are taken as they are, however far out.
    pub(crate) fn encode_alone(&self, position: usize, cells: &Column) -> Matrix {
        let rows = Vec::from_iter(0..cells.n_rows());
        let alone = |rule: Rule| {
            let mut encoder = Self { rules: vec![rule], generated: Vec::new() };
            encoder.bound(&[None]);
            encoder.encode(&[cells], &rows)
        };
        let Rule::Pieces(pieces) = &self.rules[position] else { return alone(self.rules[position].clone()) };
        let of_piece = |piece: &Piece| match piece.origin(position).reading {
            Reading::Derived => Matrix::zeros(rows.len(), piece.width()),
            _ => alone(Rule::Pieces(vec![piece.clone()])),
        };
        let parts = Vec::from_iter(pieces.iter().filter(|piece| piece.width() > 0).map(of_piece));
        let values = rows.iter().flat_map(|&row| parts.iter().flat_map(move |part| part.row(row))).copied();
        Matrix::new(rows.len(), self.rules[position].width(), values.collect())
    }
}

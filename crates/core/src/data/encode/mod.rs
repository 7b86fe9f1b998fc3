//! From columns to numbers.
//!
//! The plain encoding scales, fills in and one-hot encodes. The others make several pieces of a column, some of which
//! learn from the labels.

mod calendar;
mod dependents;
pub(crate) mod generated;
mod inner;
mod origin;
mod pieces;
mod plain;
mod rich;
pub(crate) mod screening;
mod series;
mod statistics;
#[cfg(test)]
mod tests;
mod text;

pub(crate) use dependents::Dependents;
pub(crate) use inner::{FOLDS as INNER_FOLDS, Inner};
pub(crate) use origin::{Origin, Reading};
pub(crate) use plain::{Affine, LEVEL_CAP, pooled};
pub use plain::{Imputation, Scale, Scaling};
pub(crate) use rich::{Encoding, Source};
pub(crate) use text::{MAX_LETTERS, ScoredTexts};

use std::borrow::Borrow;

use serde::{Deserialize, Serialize};

use crate::data::table::{Column, MISSING, Values};
use crate::numeric::Matrix;
use crate::numeric::graph::{GraphColumn, Tensor};
use generated::Feature;
use pieces::Piece;
use plain::Levels;

#[derive(Debug, Clone, Serialize, Deserialize)]
enum Rule {
    Numeric(Affine),
    Categorical(Levels),
    Pieces(Vec<Piece>),
}

/// A fitted map from a table's rows to rows of numbers.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Encoder {
    rules: Vec<Rule>,
    /// Their values follow those of the rules.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) generated: Vec<Feature>,
}

impl Encoder {
    /// Fits on these rows alone.
    pub fn fit(
        columns: &[Column],
        rows: impl Iterator<Item = usize> + Clone,
        scaling: Scaling,
        imputation: Imputation,
    ) -> Self {
        let rules = columns.iter().map(|column| match &column.values {
            Values::Numeric(values) => {
                Rule::Numeric(Affine::fit(rows.clone().map(|row| values[row]), scaling))
            }
            Values::Categorical { codes, levels } => {
                Rule::Categorical(Levels::fit(rows.clone().map(|row| codes[row]), levels.len(), imputation))
            }
        });
        Self { rules: rules.collect(), generated: Vec::new() }
    }

    /// The encoder of these rows, and what `take(values, is_category)` makes of each column of their encoding.
    ///
    /// What a piece learns from labels, it tells a row from the labels of other rows alone. So these values are not
    /// those that [`encode`](Self::encode) gives the same rows.
    pub(crate) fn fit_rich<T: Send>(
        source: &Source<'_>,
        encoding: Encoding,
        texts: &ScoredTexts,
        take: impl Fn(&[f64], bool) -> T + Sync,
    ) -> (Self, Vec<T>) {
        let (pieces, taken): (Vec<_>, Vec<_>) = source.fit(encoding, texts, take).into_iter().unzip();
        (
            Self { rules: pieces.into_iter().map(Rule::Pieces).collect(), generated: Vec::new() },
            taken.into_iter().flatten().collect(),
        )
    }

    /// Whether it makes NaN of some cells, and numbers of any size of others.
    pub(crate) fn leaves_missing(&self) -> bool {
        !self.generated.is_empty()
            || self
                .rules
                .iter()
                .any(|rule| matches!(rule, Rule::Pieces(pieces) if pieces.iter().any(Piece::leaves_missing)))
    }

    /// The positions of the columns by whose cells it tells series, things that numbers name, or rows that agree.
    pub(crate) fn id_columns(&self) -> impl Iterator<Item = usize> {
        let subsets = self.generated.iter().filter(|feature| matches!(feature, Feature::Subset { .. }));
        let of_rules = self.rules.iter().enumerate().flat_map(|(position, rule)| {
            let pieces = if let Rule::Pieces(pieces) = rule { &pieces[..] } else { &[] };
            pieces.iter().flat_map(move |piece| match piece {
                Piece::Recent(recent) => recent.key.positions().collect(),
                Piece::ByValue(_) => vec![position],
                _ => Vec::new(),
            })
        });
        of_rules.chain(subsets.flat_map(Feature::positions))
    }

    /// Has the numbers of each column that has bounds count as no further out than those.
    pub(crate) fn bound(&mut self, bounds: &[Option<[f64; 2]>]) {
        for (rule, &bounds) in self.rules.iter_mut().zip(bounds) {
            match rule {
                Rule::Numeric(affine) => affine.bounds = bounds,
                Rule::Pieces(pieces) => {
                    for piece in pieces {
                        if let Piece::Scaled(affine) | Piece::Clipped(affine) = piece {
                            affine.bounds = bounds;
                        }
                    }
                }
                Rule::Categorical(_) => {}
            }
        }
    }

    /// The number of columns that it reads, which are the first so many.
    pub(crate) fn n_inputs(&self) -> usize {
        self.rules.len()
    }

    /// The number of columns that it makes.
    pub(crate) fn width(&self) -> usize {
        self.widths().chain(self.generated.iter().map(Feature::width)).sum()
    }

    /// The number of columns that it makes of each one.
    pub(crate) fn widths(&self) -> impl Iterator<Item = usize> {
        self.rules.iter().map(Rule::width)
    }

    /// Whether it can encode columns of these kinds and levels, and makes finite numbers of them.
    pub fn is_sound(&self, columns: &[Column]) -> bool {
        let fits = |(rule, column): (&Rule, &Column)| match (rule, &column.values) {
            (Rule::Numeric(affine), Values::Numeric(_)) => affine.is_sound(),
            (Rule::Categorical(fitted), Values::Categorical { levels, .. }) => fitted.is_sound(levels.len()),
            (Rule::Pieces(pieces), _) => pieces.iter().all(|piece| piece.is_sound(column, columns)),
            _ => false,
        };
        (1..=columns.len()).contains(&self.rules.len())
            && self.generated.iter().all(|feature| {
                feature
                    .is_sound(&columns[..columns.partition_point(|own| !own.is_text()).min(self.rules.len())])
            })
            && self.rules.iter().zip(columns).all(fits)
    }

    /// For a plain encoder, the name of each column that it makes: `size`, `colour=red`, `colour=(missing)` or
    /// `colour=(other)`.
    pub fn names(&self, columns: &[Column]) -> Vec<String> {
        let mut names = Vec::new();
        for (rule, column) in self.rules.iter().zip(columns) {
            let (Rule::Categorical(fitted), Values::Categorical { levels, .. }) = (rule, &column.values)
            else {
                names.push(column.name.clone());
                continue;
            };
            names.extend((0..fitted.width as u32).map(|slot| {
                let mut members = levels.iter().zip(&fitted.slots).filter(|(_, own)| **own == slot);
                let level = match (members.next(), members.next()) {
                    (None, _) => "(missing)",
                    (Some((level, _)), None) => level,
                    _ => "(other)",
                };
                format!("{}={level}", column.name)
            }));
        }
        names
    }

    /// Encodes some rows of columns like those that it was fitted on.
    pub fn encode(&self, columns: &[impl Borrow<Column>], rows: &[usize]) -> Matrix {
        self.encode_borrowed(&Vec::from_iter(columns.iter().map(Borrow::borrow)), rows)
    }

    /// The encoded rows, in an ONNX graph; `None` if it reads text.
    pub(crate) fn export<'g>(&self, inputs: &[GraphColumn<'g>]) -> Option<Tensor<'g>> {
        let mut parts = Vec::new();
        for (position, rule) in self.rules.iter().enumerate().filter(|(_, rule)| rule.width() > 0) {
            match rule {
                Rule::Numeric(affine) => parts.push(affine.export(inputs[position].0)),
                Rule::Categorical(levels) => parts.push(levels.export(inputs[position].0)),
                Rule::Pieces(pieces) => {
                    for piece in pieces.iter().filter(|piece| piece.width() > 0) {
                        parts.push(piece.export(position, inputs)?);
                    }
                }
            }
        }
        parts.extend(self.generated.iter().map(|feature| feature.export(inputs)));
        // Without columns, a learner gives every row the same, and only needs to know how many there are.
        Some(if parts.is_empty() { inputs[0].0 } else { inputs[0].0.graph.join(&parts) })
    }

    fn encode_borrowed(&self, columns: &[&Column], rows: &[usize]) -> Matrix {
        // Few enough rows that the block stays in cache while each column is written across it.
        const BLOCK: usize = 128;
        let width = self.width();
        let mut matrix = Matrix::zeros(rows.len(), width);
        for (block, rows) in matrix.values_mut().chunks_mut(BLOCK * width.max(1)).zip(rows.chunks(BLOCK)) {
            let mut first = 0;
            for (rule, column) in self.rules.iter().zip(columns) {
                let cells = block.chunks_exact_mut(width).zip(rows);
                match (rule, &column.values) {
                    (Rule::Numeric(affine), Values::Numeric(values)) => {
                        cells.for_each(|(out, &row)| out[first] = affine.apply(values[row]));
                    }
                    (Rule::Categorical(levels), Values::Categorical { codes, .. }) => {
                        for (out, &row) in cells {
                            let slot = levels.slot(codes[row]);
                            if slot != MISSING {
                                out[first + slot as usize] = 1.0;
                            }
                        }
                    }
                    (Rule::Pieces(pieces), _) => {
                        let values = Vec::from_iter(
                            pieces.iter().flat_map(|piece| piece.values(column, columns, rows)),
                        );
                        for (place, (out, _)) in cells.enumerate() {
                            let own = values.iter().skip(place).step_by(rows.len());
                            out[first..].iter_mut().zip(own).for_each(|(out, &value)| *out = value);
                        }
                    }
                    _ => unreachable!("an encoder serves the columns that it was fitted on"),
                }
                first += rule.width();
            }
        }
        let generated = self.generated.iter().flat_map(|feature| feature.values(columns, rows));
        let places = (self.widths().sum()..width)
            .flat_map(|column: usize| (0..rows.len()).map(move |row| row * width + column));
        places.zip(generated).for_each(|(place, value)| matrix.values_mut()[place] = value);
        matrix
    }
}

impl Rule {
    fn width(&self) -> usize {
        match self {
            Self::Numeric(_) => 1,
            Self::Categorical(levels) => levels.width,
            Self::Pieces(pieces) => pieces.iter().map(Piece::width).sum(),
        }
    }
}

//! The pieces that rich encodings make of a column. Each gives one column of numbers, or a few.

use serde::{Deserialize, Serialize};

use super::calendar::Cycle;
use super::plain::{Affine, Levels};
use super::series::RecentStatistics;
use super::statistics::Statistics;
use super::text::Scorer;
use crate::data::table::{Column, MISSING, Values};
use crate::numeric::Matrix;
use crate::numeric::graph::{Element, GraphColumn, Tensor};

/// A normal column's standard deviation, in typical deviations from its median.
const DEVIATIONS: f64 = 1.5;

/// A clipped number approaches this many standard deviations.
const CLIP: f64 = 3.0;

/// One way to make numbers of a column.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Piece {
    /// The number itself, with NaN for a missing value.
    Raw,
    Scaled(Affine),
    /// Scaled by median and typical deviation, and smoothly bounded (Holzmüller et al., 2024). A missing value is the median.
    Clipped(Affine),
    /// 1 for a missing value.
    IsMissing,
    /// A part of a date as a number, with NaN for a missing value.
    Part(Cycle),
    /// A part of a date as a point on a circle.
    Wave(Cycle),
    /// The number of a level's indicator, with NaN if it has none.
    Code(Levels),
    Indicators(Levels),
    /// Of the column's levels, or of their pairs with those of the column at this position.
    Statistics(Option<usize>, Statistics),
    /// Of the values of a column of whole numbers.
    ByValue(Statistics),
    /// The days since the date in the column at this position: scaled, or else with NaN for a missing value.
    Since(usize, Option<Affine>),
    /// Of the series that the column names, alone or with another.
    Recent(RecentStatistics),
    Text(Scorer),
}

fn codes(column: &Column) -> &[u32] {
    match &column.values {
        Values::Categorical { codes, .. } => codes,
        Values::Numeric(_) => unreachable!("a piece serves the kind of column that it was fitted on"),
    }
}

/// Each row's level, or pair of levels, as one number.
pub(super) fn keys(column: &Column, partner: Option<&Column>, rows: &[usize]) -> Vec<u64> {
    let (own, other) = (codes(column), partner.map(codes));
    rows.iter()
        .map(|&row| u64::from(own[row]) | other.map_or(0, |other| u64::from(other[row]) << 32))
        .collect()
}

/// A whole number is its own key up to this size, and a missing one has the next.
const MAX_WHOLE: f64 = 1e15;

/// Each row's whole number, as a key.
pub(super) fn whole_keys(column: &Column, rows: &[usize]) -> Vec<u64> {
    let key = |cell: f64| if cell.is_nan() { MAX_WHOLE + 1.0 } else { cell.clamp(-MAX_WHOLE, MAX_WHOLE) };
    rows.iter().map(|&row| key(column.cell(row)) as i64 as u64).collect()
}

/// Each row's text; an empty one for a missing value.
pub(super) fn texts<'a>(column: &'a Column, rows: &[usize]) -> Vec<&'a str> {
    let Values::Categorical { codes, levels } = &column.values else {
        unreachable!("text is held as levels")
    };
    rows.iter().map(|&row| levels.get(codes[row] as usize).map_or("", String::as_str)).collect()
}

impl Piece {
    pub(super) fn width(&self) -> usize {
        match self {
            Self::Wave(_) => 2,
            Self::Indicators(levels) => levels.width,
            Self::Statistics(_, statistics) | Self::ByValue(statistics) => statistics.width,
            Self::Recent(recent) => recent.width(),
            Self::Text(scorer) => scorer.width(),
            _ => 1,
        }
    }

    /// Its values for these rows of `column`, which is one of `all`: column after column.
    pub(super) fn values(&self, column: &Column, all: &[&Column], rows: &[usize]) -> Vec<f64> {
        match (self, &column.values) {
            (Self::Statistics(partner, statistics), _) => {
                statistics.values(&keys(column, partner.map(|partner| all[partner]), rows))
            }
            (Self::ByValue(statistics), _) => statistics.values(&whole_keys(column, rows)),
            (Self::Since(earlier, affine), _) => {
                let days = rows.iter().map(|&row| column.cell(row) - all[*earlier].cell(row));
                days.map(|days| affine.map_or(days, |affine| affine.apply(days))).collect()
            }
            (Self::Recent(recent), _) => recent.values(all, rows),
            (Self::Text(scorer), _) => scorer.values(&texts(column, rows)),
            (Self::Code(levels), _) => {
                let slots = rows.iter().map(|&row| levels.slot(codes(column)[row]));
                slots.map(|slot| if slot == MISSING { f64::NAN } else { slot.into() }).collect()
            }
            (Self::Indicators(levels), _) => {
                let mut values = vec![0.0; levels.width * rows.len()];
                let slots = rows.iter().map(|&row| levels.slot(codes(column)[row])).enumerate();
                for (place, slot) in slots.filter(|&(_, slot)| slot != MISSING) {
                    values[slot as usize * rows.len() + place] = 1.0;
                }
                values
            }
            (_, Values::Numeric(values)) => self.numeric_values(rows.iter().map(|&row| values[row])),
            _ => unreachable!("a piece serves the kind of column that it was fitted on"),
        }
    }

    fn numeric_values(&self, values: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
        let or_zero = |value: f64| if value.is_nan() { 0.0 } else { value };
        match *self {
            Self::Scaled(affine) => values.map(|value| affine.apply(value)).collect(),
            Self::Clipped(affine) => {
                let clipped = |z: f64| z / (DEVIATIONS.powi(2) + (z / CLIP).powi(2)).sqrt();
                values.map(|value| if value.is_nan() { 0.0 } else { clipped(affine.apply(value)) }).collect()
            }
            Self::IsMissing => values.map(|value| value.is_nan().into()).collect(),
            Self::Part(cycle) => values.map(|days| cycle.of(days)).collect(),
            Self::Wave(cycle) => {
                let angles = Vec::from_iter(
                    values.map(|days| std::f64::consts::TAU * cycle.of(days) / cycle.length()),
                );
                angles
                    .iter()
                    .map(|angle| angle.sin())
                    .chain(angles.iter().map(|angle| angle.cos()))
                    .map(or_zero)
                    .collect()
            }
            _ => values.collect(),
        }
    }

    /// Its values in a graph, for the column at this position; `None` for free text.
    pub(super) fn export<'g>(&self, position: usize, inputs: &[GraphColumn<'g>]) -> Option<Tensor<'g>> {
        let cells = inputs[position].0;
        Some(match self {
            Self::Raw => cells,
            Self::Scaled(affine) => affine.export(cells),
            Self::Clipped(affine) => {
                let z = affine.export(cells);
                let near = z / CLIP;
                cells.map("IsNaN").choose(0.0, z / (near * near + DEVIATIONS.powi(2)).map("Sqrt"))
            }
            Self::IsMissing => cells.map("IsNaN").doubles(),
            Self::Part(cycle) => cycle.export(cells),
            Self::Wave(cycle) => {
                let (length, waves) = (cycle.length(), [f64::sin, f64::cos]);
                let table = Matrix::from_fn(length as usize + 1, 2, |part, wave| match part as f64 {
                    part if part < length => waves[wave](std::f64::consts::TAU * part / length),
                    _ => 0.0,
                });
                cycle.export(cells).or(length).clamp(0.0, length).cast(Element::Int64).rows_of(&table)
            }
            Self::Code(levels) => levels.exported_slots(cells),
            Self::Indicators(levels) => levels.export(cells),
            Self::Statistics(partner, statistics) => {
                statistics.export(&Vec::from_iter([position].iter().chain(partner).map(|&own| inputs[own])))
            }
            Self::Recent(recent) => recent.export(inputs),
            Self::ByValue(statistics) => {
                let keys = cells.map("IsNaN").choose(MAX_WHOLE + 1.0, cells.clamp(-MAX_WHOLE, MAX_WHOLE));
                statistics.export_by_value(keys.cast(Element::Int64))
            }
            Self::Since(earlier, affine) => {
                let days = cells - inputs[*earlier].0;
                affine.map_or(days, |affine| affine.export(days))
            }
            Self::Text(_) => return None,
        })
    }

    /// Whether it can encode `column`, which is one of `all`.
    pub(super) fn is_sound(&self, column: &Column, all: &[Column]) -> bool {
        match (self, &column.values) {
            (Self::Raw | Self::IsMissing | Self::Part(_) | Self::Wave(_), Values::Numeric(_)) => true,
            (Self::Scaled(affine) | Self::Clipped(affine), Values::Numeric(_)) => affine.is_sound(),
            (Self::Code(fitted) | Self::Indicators(fitted), Values::Categorical { levels, .. }) => {
                fitted.is_sound(levels.len())
            }
            (Self::Statistics(partner, statistics), Values::Categorical { .. }) => {
                statistics.is_sound()
                    && partner
                        .is_none_or(|partner| all.get(partner).is_some_and(|column| !column.is_numeric()))
            }
            (Self::ByValue(statistics), Values::Numeric(_)) => statistics.is_sound(),
            (Self::Since(earlier, affine), Values::Numeric(_)) => {
                all.get(*earlier).is_some_and(Column::is_numeric)
                    && affine.is_none_or(|affine| affine.is_sound())
            }
            (Self::Recent(recent), _) => recent.is_sound(all.len()),
            (Self::Text(scorer), Values::Categorical { .. }) => scorer.is_sound(),
            _ => false,
        }
    }

    /// Whether it leaves missing values, which only a learner with the native encoding can take.
    pub(super) fn leaves_missing(&self) -> bool {
        matches!(self, Self::Raw | Self::Part(_) | Self::Code(_) | Self::Since(_, None))
    }
}

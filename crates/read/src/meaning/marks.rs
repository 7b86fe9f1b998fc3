//! The evidence for a decimal mark.

use super::numbers;
use crate::cells::Spelling;
use crate::{Cells, DecimalMark, Declared};

/// How many cells speak for each decimal mark, and how many could be read under either.
#[derive(Clone, Copy, Default)]
pub(super) struct Marks {
    pub point: usize,
    pub comma: usize,
    pub point_or_group: usize,
    pub comma_or_group: usize,
}

impl Marks {
    pub(super) fn of(cells: &Cells) -> Self {
        let mut marks = Self {
            point: cells.count(Spelling::Point),
            comma: cells.count(Spelling::Comma),
            point_or_group: cells.count(Spelling::PointOrGroup),
            comma_or_group: cells.count(Spelling::CommaOrGroup),
        };
        let unit = std::cell::LazyCell::new(|| numbers::shared_unit(cells));
        for word in
            cells.words.iter().filter(|word| cells.declared != Declared::Nominal && word.contains(['.', ',']))
        {
            let word = unit.and_then(|unit| word.strip_suffix(unit)).unwrap_or(word);
            match (numbers::read(word, DecimalMark::Point), numbers::read(word, DecimalMark::Comma)) {
                (Some(_), None) => marks.point += 1,
                (None, Some(_)) => marks.comma += 1,
                (Some(_), Some(_)) if word.contains('.') => marks.point_or_group += 1,
                (Some(_), Some(_)) => marks.comma_or_group += 1,
                (None, None) => {}
            }
        }
        marks
    }

    pub(super) fn together(all: &[Self]) -> Self {
        let sum = |count: fn(&Self) -> usize| all.iter().map(count).sum();
        Self { point: sum(|marks| marks.point), comma: sum(|marks| marks.comma), ..Self::default() }
    }

    pub(super) fn decided(self) -> Option<DecimalMark> {
        (self.point + self.comma > 0).then_some(if self.comma > self.point {
            DecimalMark::Comma
        } else {
            DecimalMark::Point
        })
    }
}

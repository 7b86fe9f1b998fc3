//! Reads the new cells of a feature of numbers, dates or durations.

use super::unused::Problem;
use crate::cells::Spelling;
use crate::dates::{Calendar, durations};
use crate::error::excerpt;
use crate::meaning::{categories, numbers, rules};
use crate::{Cells, DecimalMark, Digits, Feature, Options, Rule};

/// A feature, and all else that decides what its cells are worth.
pub(super) struct Quantity<'a> {
    pub feature: &'a Feature,
    pub told: &'a Options,
    pub is_of_format_1: bool,
}

fn text_of(cells: &Cells, row: usize) -> String {
    match (cells.word_at(row), cells.values[row]) {
        (Some(word), _) => cells.words[word].to_string(),
        (_, days) if cells.declared == crate::Declared::Date => crate::date_as_text(days).unwrap_or_default(),
        (_, value) => categories::number_as_level(value, cells.spellings[row]),
    }
}

impl Quantity<'_> {
    fn mark(&self) -> DecimalMark {
        match self.feature.rule {
            Rule::Numbers { decimal, .. } => self.told.decimal.unwrap_or(decimal),
            _ => DecimalMark::Point,
        }
    }

    fn of_word(&self, word: &str) -> Option<f64> {
        let (habits, is_current) = (&self.feature.habits, !self.is_of_format_1);
        match &self.feature.rule {
            Rule::Numbers { unit, .. } => {
                let (mark, unit) = (self.mark(), unit.as_deref());
                let is_binary = habits.span.is_some_and(|[least, greatest]| least >= 0.0 && greatest <= 1.0);
                (rules::number(word, mark, unit).or_else(|| rules::censored(word, mark, unit)))
                    .or_else(|| rules::truth(word).filter(|_| is_binary).map(f64::from))
            }
            Rule::Dates { order } => {
                let calendar = match habits.span {
                    Some([first, last]) => Calendar::around(first.midpoint(last)),
                    None if is_current => Calendar::USUAL,
                    None => Calendar::OF_FORMAT_1,
                };
                let has_clock_times = habits.span.is_some_and(|[first, last]| first >= 0.0 && last <= 1.0);
                rules::days(word, self.told.dates.or(*order), calendar)
                    .or_else(|| self.of_number(word.parse().ok()?))
                    .or_else(|| has_clock_times.then(|| durations::days(word, false))?)
            }
            Rule::Durations { pairs_are_minutes } => durations::days(word, *pairs_are_minutes),
            Rule::Categories { .. } | Rule::Text => unreachable!("categories and text are read apart"),
        }
    }

    /// What a plain number is worth among dates or durations.
    fn of_number(&self, value: f64) -> Option<f64> {
        (matches!(self.feature.rule, Rule::Dates { .. }) && !self.is_of_format_1 && value != 0.0)
            .then_some(())?;
        Digits::days_in_any_form(value).or_else(|| self.feature.habits.digits?.days(value))
    }

    /// The cells' values, of which some may be infinite. `report(problem, row, cell)` hears of each that is lost or in
    /// doubt.
    pub(super) fn read(
        &self,
        mut cells: Cells,
        is_doubted: bool,
        mut report: impl FnMut(Problem, usize, &dyn Fn() -> String),
    ) -> Vec<f64> {
        if !self.is_of_format_1 {
            cells.localise();
        }
        let wants_time = !matches!(self.feature.rule, Rule::Numbers { .. });
        let is_other_kind = wants_time != cells.declared.is_time() && (wants_time || !self.is_of_format_1);
        let worth = Vec::from_iter(cells.words.iter().map(|word| self.of_word(word)));
        let is_usable = |value: f64| value.is_finite() || !self.is_of_format_1;
        for row in 0..cells.len() {
            let (value, spelling) = (cells.values[row], cells.spellings[row]);
            let converted = (is_other_kind
                && !matches!(spelling, Spelling::Missing | Spelling::Word | Spelling::Literal))
            .then(|| self.of_number(value));
            let is_lost = match cells.word_at(row) {
                Some(word) => {
                    !worth[word].is_some_and(is_usable) && !numbers::is_placeholder(&cells.words[word])
                }
                None if value == 0.0 && self.feature.habits.digits.is_some() => false,
                None => spelling != Spelling::Missing && (converted == Some(None) || !is_usable(value)),
            };
            if is_lost {
                report(Problem::Unreadable, row, &|| text_of(&cells, row));
            } else if is_doubted && matches!(spelling, Spelling::PointOrGroup | Spelling::CommaOrGroup) {
                report(Problem::Doubtful, row, &|| text_of(&cells, row));
            }
            if let Some(days) = converted {
                (cells.values[row], cells.spellings[row]) = (days.unwrap_or(f64::NAN), Spelling::Plain);
            }
        }
        rules::numbers(cells, &worth, self.mark(), false)
    }

    /// If a cell has a percent sign where the training rows had none or the other way round, and their span does not show
    /// that it means the same: its row, and the problem in words.
    pub(super) fn percentage_in_doubt(&self, cells: &Cells) -> Option<(usize, String)> {
        let habits = &self.feature.habits;
        let [least, greatest] = habits.span.filter(|_| matches!(self.feature.rule, Rule::Numbers { .. }))?;
        let reach = (greatest - least).max(greatest.abs()).max(least.abs());
        let is_near = |value: f64| (least - reach..=greatest + reach).contains(&value);
        let cell = |row: usize| excerpt(&text_of(cells, row));
        if !habits.has_percent_signs {
            let signed =
                (reach > 2.0).then(|| cells.words.iter().position(|word| numbers::is_percentage(word)))??;
            let row = (0..cells.len()).find(|&row| cells.word_at(row) == Some(signed))?;
            return Some((
                row,
                format!(
                    "the training rows had no percent signs, and '{}' has one; write it as they did",
                    cell(row)
                ),
            ));
        }
        let bare =
            || (0..cells.len()).filter(|&row| cells.word_at(row).is_none() && cells.values[row].is_normal());
        // A spreadsheet stores 45% as 0.45. Whole numbers alone are more likely to have lost their sign.
        let has_signs = cells.words.iter().any(|word| numbers::is_percentage(word));
        let are_whole = !has_signs && bare().all(|row| cells.values[row].fract() == 0.0);
        let row = bare()
            .find(|&row| (are_whole || !is_near(cells.values[row])) && is_near(cells.values[row] / 100.0))?;
        Some((
            row,
            format!(
                "the training rows had percent signs, and '{0}' has none; write it as {0}% or as a fraction",
                cell(row)
            ),
        ))
    }
}

//! Decides whether a column's words are dates or durations.

use super::{Census, Interpreter};
use crate::dates::{Calendar, Readings, durations};
use crate::error::{Cause, Result};
use crate::meaning::numbers::{self, FEW_NUMBERS};
use crate::meaning::rules;
use crate::{Cells, DateOrder, Rule};

impl Interpreter<'_> {
    /// If most of the column's cells are dates or durations: their rule, and what each word is worth in days.
    pub(super) fn times(&self, cells: &Cells, census: &Census) -> Result<Option<(Rule, Vec<Option<f64>>)>> {
        let words = || cells.words.iter().map(|word| &**word);
        let n_read = |worth: &[Option<f64>]| {
            census
                .strays
                .iter()
                .filter(|&&row| cells.word_at(row).is_some_and(|word| worth[word].is_some()))
                .count()
        };
        let dates = self.date_order(cells, census)?.map(|order| {
            let calendar = Calendar::suiting(words());
            (Rule::Dates { order }, Vec::from_iter(words().map(|word| rules::days(word, order, calendar))))
        });
        let n_dates = dates.as_ref().map_or(0, |(_, worth)| n_read(worth));
        // A few words such as `5m` and `2d` may be any codes. The first ones rule out most columns.
        let may_be_durations = (cells.words.len() > FEW_NUMBERS || words().any(|word| word.contains(':')))
            && words().take(50).any(|word| durations::days(word, false).is_some());
        if n_dates == census.strays.len() || !may_be_durations {
            return Ok(dates);
        }
        let pairs_are_minutes = words().any(|word| word.matches(':').count() == 2);
        let worth = Vec::from_iter(words().map(|word| durations::days(word, pairs_are_minutes)));
        let are_durations =
            n_read(&worth) > n_dates && 5 * n_read(&worth) >= 4 * (census.n_numbers + census.strays.len());
        Ok(if are_durations { Some((Rule::Durations { pairs_are_minutes }, worth)) } else { dates })
    }

    /// If most of the column's cells are dates: the order of day and month, where the user or a cell tells it.
    fn date_order(&self, cells: &Cells, census: &Census) -> Result<Option<Option<DateOrder>>> {
        let readings: Vec<Option<Readings>> = cells.words.iter().map(|word| Readings::of(word)).collect();
        let dated = || census.strays.iter().filter_map(|&row| Some((row, readings[cells.word_at(row)?]?)));
        let is_placeholder = |row: &&usize| {
            cells.word_at(**row).is_some_and(|word| numbers::is_placeholder(&cells.words[word]))
        };
        let n_dates = dated().count();
        if n_dates == 0
            || 5 * n_dates
                < 4 * (census.n_numbers + census.strays.len()
                    - census.strays.iter().filter(is_placeholder).count())
        {
            return Ok(None);
        }
        let first =
            |test: fn(Readings) -> bool| dated().find(|&(_, readings)| test(readings)).map(|(row, _)| row);
        let (day_only, month_only) =
            (first(|date| date.month_first.is_none()), first(|date| date.day_first.is_none()));
        let order = match (
            self.options.dates,
            day_only,
            month_only,
            first(|date| date.day_first != date.month_first),
        ) {
            (Some(order), ..) => Some(order),
            (.., None) => None,
            (_, Some(_), None, _) => Some(DateOrder::DayFirst),
            (_, None, Some(_), _) => Some(DateOrder::MonthFirst),
            (.., Some(row)) => {
                let rows = day_only.zip(month_only).map_or(vec![row], |(day, month)| vec![day, month]);
                let problem = format!(
                    "its dates are ambiguous ({}); pass --dates day-first or --dates month-first",
                    self.name_cells(cells, &rows)
                );
                return Err(Cause::Column { column: cells.name.clone(), problem });
            }
        };
        Ok(Some(order))
    }
}

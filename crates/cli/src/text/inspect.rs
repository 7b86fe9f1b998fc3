//! The text of `inspect`.

use metakin_api::date_as_text;
use metakin_api::inspect::{Answer, Column, Dropped, Numbers};

use super::pieces::{TextTable, counted, headline, shortened, significant};
use super::rendering::Text;

/// A level's name is cut to this many characters.
const MAX_LEVEL_LENGTH: usize = 20;

impl Text for Answer {
    fn text(&self) -> String {
        let mut read = TextTable::new(&["read as", "", "override with"]);
        for guess in &self.guesses {
            read.row([guess.subject.clone(), guess.value.clone(), guess.flag.to_owned()]);
        }
        let mut classes = TextTable::new(&["class", ">rows"]);
        self.classes.iter().for_each(|class| classes.row([class.name.clone(), class.rows.to_string()]));
        let classes = self.numbers.map_or(classes.to_string(), |Numbers { min, mean, max, .. }| {
            let [min, mean, max] = [min, mean, max].map(significant);
            format!("  The target runs from {min} to {max}, with a mean of {mean}.\n")
        });
        let mut columns = TextTable::new(&["column", "kind", ">missing", "values", "a model uses"]);
        let mut uses = self.columns.iter().chain(&self.texts).map(|column| column.used_as.clone());
        column_rows(self).for_each(|cells| columns.row(cells.into_iter().chain(uses.next())));
        format!("{}\n\n{read}\n{classes}\n{columns}", headline(&self.task))
    }
}

/// The name, kind, missing cells and values of each feature and column of text, then of each dropped column.
pub(crate) fn column_rows(inspection: &Answer) -> impl Iterator<Item = [String; 4]> {
    let used = |column: &Column| {
        [column.name.clone(), column.kind.to_owned(), column.missing.to_string(), values(column)]
    };
    let dropped =
        |column: &Dropped| [column.name.clone(), "dropped".to_owned(), String::new(), column.reason.clone()];
    inspection.columns.iter().chain(&inspection.texts).map(used).chain(inspection.unused().map(dropped))
}

fn values(column: &Column) -> String {
    let Some(levels) = column.levels else {
        let written = |end: f64| {
            date_as_text(end).filter(|_| column.is_date).unwrap_or_else(|| super::listed::number(end))
        };
        return [column.min, column.max].map(|end| end.map_or("-".to_owned(), written)).join(" to ");
    };
    let first = Vec::from_iter(column.first_levels.iter().map(|level| shortened(level, MAX_LEVEL_LENGTH)));
    format!(
        "{}: {}{}",
        counted(levels, "level"),
        first.join(", "),
        if levels > first.len() { ", …" } else { "" }
    )
}

//! The text of `knowledge` and `learn`.

use std::collections::BTreeSet;

use metakin_api::knowledge::{Changed, Listing};
use metakin_api::learn;

use super::pieces::{TextTable, counted};
use super::rendering::Text;

impl Text for Listing {
    fn text(&self) -> String {
        let mut table = TextTable::new(&["table", "family", ">rows", ">columns", ">classes", "source"]);
        for dataset in &self.datasets {
            let [rows, columns, classes] = [dataset.rows, dataset.columns, dataset.classes]
                .map(|count| count.map_or("-".to_owned(), |count| count.to_string()));
            table.row([
                dataset.name.clone(),
                dataset.family.clone(),
                rows,
                columns,
                classes,
                dataset.source.clone(),
            ]);
        }
        let families: BTreeSet<&str> = self.datasets.iter().map(|dataset| &*dataset.family).collect();
        let mut text = format!(
            "{table}\n{} in {}.\n",
            counted(self.datasets.len(), "table"),
            counted(families.len(), "family")
        );
        for (name, learners) in &self.portfolios {
            text += &format!("Portfolio '{name}': {}.\n", counted(learners.len(), "learner"));
        }
        if self.outdated_results > 0 {
            text += &format!(
                "{} of another revision; `learn` refreshes them.\n",
                counted(self.outdated_results, "result")
            );
        }
        text
    }
}

impl Text for Changed {
    fn text(&self) -> String {
        format!("{} {}.", counted(self.datasets, "table"), self.action.name())
    }
}

impl Text for learn::Answer {
    fn text(&self) -> String {
        let (tables, computed) =
            (counted(self.summary.datasets, "table"), counted(self.summary.computed, "result"));
        format!("{tables}: {computed} computed, {} up to date already.", self.summary.up_to_date)
    }
}

//! The answer of `describe --list`.

use metakin_core::features::{Group, MetaFeature};
use serde_json::{Value, json};

use crate::output::{Answer, Rows, TextTable, counted, to_rows};

pub(super) struct Listing(pub Vec<&'static MetaFeature>);

impl Answer for Listing {
    fn text(&self) -> String {
        let of_group = |&group: &Group| {
            let entries: Vec<_> = self.0.iter().filter(|entry| entry.group == group).collect();
            let mut table = TextTable::new(&["id", "range", "cost", "meaning"]);
            entries.iter().for_each(|entry| {
                table.row([entry.id.clone(), entry.range(), entry.cost.to_string(), entry.meaning.clone()])
            });
            (!entries.is_empty())
                .then(|| format!("{group}: {}\n\n{table}", counted(entries.len(), "meta-feature")))
        };
        Group::ALL.iter().filter_map(of_group).collect::<Vec<_>>().join("\n")
    }

    fn json(&self) -> Value {
        json!({"features": self.0})
    }

    fn rows(&self) -> Rows<'_> {
        to_rows(&self.0)
    }
}

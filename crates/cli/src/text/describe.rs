//! The text of `describe`, its columns and its catalogue.

use metakin_api::describe::catalogue::{self, Group};
use metakin_api::describe::{Answer, Described, Description, columns};

use super::pieces::{TextTable, counted, headline, significant};
use super::rendering::Text;

/// The descriptors that fit on a line.
const SHOWN: [&str; 10] = [
    "missing_share",
    "distinct",
    "mean",
    "sd",
    "skewness",
    "kurtosis",
    "entropy",
    "information_gain",
    "stump_auc",
    "tree_error",
];

impl Text for Answer {
    fn text(&self) -> String {
        let text =
            |table: &Described| format!("{}: {}\n\n{}", table.dataset, headline(&table.task), values(table));
        self.datasets.iter().map(text).collect::<Vec<_>>().join("\n")
    }
}

fn values(described: &Described) -> String {
    let Description { features, undefined, intervals, .. } = &described.description;
    let mut table =
        TextTable::new(&["meta-feature", ">value", if intervals.is_empty() { "" } else { "95% interval" }]);
    for (id, value) in features {
        let interval =
            intervals.get(id).map(|[low, high]| format!("{} to {}", significant(*low), significant(*high)));
        let remark = interval.or_else(|| undefined.get(id).map(|reason| format!("undefined: {reason}")));
        table.row([id.clone(), value.map_or("-".to_owned(), significant), remark.unwrap_or_default()]);
    }
    let Some(timings) = &described.timings else { return table.to_string() };
    let mut slowest: Vec<(&str, f64)> = timings.iter().map(|(&id, &seconds)| (id, seconds)).collect();
    slowest.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut times = TextTable::new(&["slowest steps", ">ms"]);
    slowest
        .iter()
        .take(12)
        .for_each(|(id, seconds)| times.row([(*id).to_owned(), format!("{:.1}", 1e3 * seconds)]));
    times.row(["in all".to_owned(), format!("{:.1}", 1e3 * slowest.iter().map(|step| step.1).sum::<f64>())]);
    format!("{table}\n{times}")
}

impl Text for columns::Answer {
    fn text(&self) -> String {
        let headings: Vec<String> = SHOWN.iter().map(|name| format!(">{name}")).collect();
        let mut table = TextTable::new(
            &["column"].into_iter().chain(headings.iter().map(String::as_str)).collect::<Vec<_>>(),
        );
        for column in &self.columns {
            let values =
                SHOWN.iter().map(|name| column.descriptors[name].map_or("-".to_owned(), significant));
            table.row([column.name.clone()].into_iter().chain(values));
        }
        format!(
            "{}\n\n{table}\nMoments are of numbers only. --format csv has all {} descriptors.",
            headline(&self.task),
            columns::N_DESCRIPTORS
        )
    }
}

impl Text for catalogue::Answer {
    fn text(&self) -> String {
        let of_group = |&group: &Group| {
            let entries: Vec<_> = self.features.iter().filter(|entry| entry.group == group).collect();
            let mut table = TextTable::new(&["id", "range", "cost", "meaning"]);
            entries.iter().for_each(|entry| {
                table.row([entry.id.clone(), entry.range(), entry.cost.to_string(), entry.meaning.clone()])
            });
            (!entries.is_empty())
                .then(|| format!("{group}: {}\n\n{table}", counted(entries.len(), "meta-feature")))
        };
        Group::ALL.iter().filter_map(of_group).collect::<Vec<_>>().join("\n")
    }
}

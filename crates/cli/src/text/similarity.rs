//! The text of `similar` and `compare`.

use metakin_api::compare::{self, Comparison, Drift};
use metakin_api::similar::{self, Neighbour};

use super::pieces::{TextTable, counted, headline, scored_as};
use super::rendering::Text;

impl Text for similar::Answer {
    fn text(&self) -> String {
        let (name, written_as) = scored_as(self.similar.measure, self.similar.quantity.as_ref());
        let mut table =
            TextTable::new(&["known table", ">dissimilarity", "won by", &format!(">{name}"), "in common"]);
        for Neighbour { dataset, dissimilarity, best_learner, best_score, shares, .. } in
            &self.similar.neighbours
        {
            table.row([
                dataset.clone(),
                format!("{dissimilarity:.3}"),
                best_learner.clone(),
                written_as.written(*best_score),
                shares.join(", "),
            ]);
        }
        format!(
            "{}\n\n{table}\nAn identical table is at 0, and the farthest known tables are about 2 apart.",
            headline(&self.task)
        )
    }
}

impl Text for compare::Answer {
    fn text(&self) -> String {
        let Comparison { dissimilarity, general_term, column_term, target_cost, pairs, .. } =
            &self.comparison;
        if dissimilarity.is_nan() {
            return drift(self).trim_start().to_owned();
        }
        let mut table = TextTable::new(&[&self.names[0], &self.names[1], ">cost"]);
        let name = |column: &Option<String>| column.clone().unwrap_or_else(|| "-".to_owned());
        pairs.iter().for_each(|pair| table.row([name(&pair.a), name(&pair.b), format!("{:.4}", pair.cost)]));
        table.row(["(target)".to_owned(), "(target)".to_owned(), format!("{target_cost:.4}")]);
        format!(
            "Dissimilarity {dissimilarity:.4}: {general_term:.4} from the tables as wholes, \
             {column_term:.4} from their columns.\n\n{table}{}",
            drift(self)
        )
    }
}

/// The columns that have moved most, and at least those with an alarm.
fn drift(answer: &compare::Answer) -> String {
    const SHOWN: usize = 10;
    const LEVELS: usize = 3;
    if answer.drift.is_empty() {
        return String::new();
    }
    let levels = |title: &str, levels: &[String]| match levels.len() {
        0 => String::new(),
        1..=LEVELS => format!("; {title}: {}", levels.join(", ")),
        _ => format!("; {title}: {}, …", levels[..LEVELS].join(", ")),
    };
    let mut table = TextTable::new(&["column", ">shift", "", "change"]);
    let shown =
        answer.drift.iter().enumerate().filter(|(place, own)| *place < SHOWN || own.alarm || own.is_target);
    for (_, Drift { column, shift, alarm, is_target, change, new_levels, vanished_levels, .. }) in shown {
        table.row([
            format!("{column}{}", if *is_target { " (target)" } else { "" }),
            format!("{shift:.3}"),
            if *alarm { "alarm" } else { "" }.to_owned(),
            format!("{change}{}{}", levels("new", new_levels), levels("vanished", vanished_levels)),
        ]);
    }
    let separability = answer.separability.map(|own| {
        let verdict = if own.alarm { "tells" } else { "cannot clearly tell" };
        format!(" A model {verdict} their rows apart: ROC AUC {:.2}, where 0.5 is chance.", own.roc_auc)
    });
    format!(
        "\nDrift: {} among {} that they share.{}\n\n{table}",
        counted(answer.drift.iter().filter(|own| own.alarm).count(), "alarm"),
        counted(answer.drift.len(), "column"),
        separability.unwrap_or_default()
    )
}

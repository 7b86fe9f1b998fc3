//! The text of `similar` and `compare`.

use metakin_api::compare::{self, Comparison};
use metakin_api::similar::{self, Neighbour};

use super::pieces::{TextTable, headline};
use super::rendering::Text;

impl Text for similar::Answer {
    fn text(&self) -> String {
        let mut table = TextTable::new(&[
            "known table",
            ">dissimilarity",
            "won by",
            &format!(">{}", self.similar.measure),
            "in common",
        ]);
        for Neighbour { dataset, dissimilarity, best_learner, best_score, shares, .. } in
            &self.similar.neighbours
        {
            table.row([
                dataset.clone(),
                format!("{dissimilarity:.3}"),
                best_learner.clone(),
                self.similar.measure.written(*best_score),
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
        let mut table = TextTable::new(&[&self.names[0], &self.names[1], ">cost"]);
        let name = |column: &Option<String>| column.clone().unwrap_or_else(|| "-".to_owned());
        pairs.iter().for_each(|pair| table.row([name(&pair.a), name(&pair.b), format!("{:.4}", pair.cost)]));
        table.row(["(target)".to_owned(), "(target)".to_owned(), format!("{target_cost:.4}")]);
        format!(
            "Dissimilarity {dissimilarity:.4}: {general_term:.4} from the tables as wholes, \
             {column_term:.4} from their columns.\n\n{table}"
        )
    }
}

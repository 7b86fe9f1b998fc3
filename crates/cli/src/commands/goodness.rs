//! The answer of `evaluate --goodness`.

use metakin_core::dissimilarity::{DistanceGoodness, Goodness};
use serde_json::{Value, json};

use crate::output::{Answer, Rows, TextTable, percent, to_json};

fn cells(name: &str, appropriate: Option<f64>, goodness: &Goodness) -> [String; 5] {
    let bounds: Vec<String> =
        goodness.bounds.iter().map(|bound| format!("{:.3}, {:.3}", bound.delta, bound.error_bound)).collect();
    [
        name.to_owned(),
        percent(appropriate),
        percent(goodness.mean_probability),
        goodness.gamma.map_or("-".to_owned(), |gamma| format!("{gamma:.3}")),
        if bounds.is_empty() { "no bound".to_owned() } else { bounds.join(" | ") },
    ]
}

impl Answer for Vec<DistanceGoodness> {
    fn text(&self) -> String {
        let of_distance = |result: &DistanceGoodness| {
            let bounds = "δ, error bound at 1,000 | 5,000 | 10,000 | 50,000 examples";
            let mut table =
                TextTable::new(&[&result.distance, ">appropriate", ">ordered right", ">γ", bounds]);
            table.row(cells("all learners", None, &result.overall));
            result
                .learners
                .iter()
                .for_each(|one| table.row(cells(&one.learner, Some(one.appropriate_share), &one.goodness)));
            format!("{table}\n")
        };
        self.iter().map(of_distance).collect::<String>()
            + "γ is taken at ε = 0.05, and gives no bound unless it is positive. Chance orders 50% right."
    }

    fn json(&self) -> Value {
        json!({"goodness": self})
    }

    fn rows(&self) -> Rows<'_> {
        Box::new(self.iter().flat_map(|result| {
            result.learners.iter().map(|learner| {
                let mut row = to_json(learner);
                row["distance"] = json!(result.distance);
                row
            })
        }))
    }
}

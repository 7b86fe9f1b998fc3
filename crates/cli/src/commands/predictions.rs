//! `benchmark --predictions`: what each learner says of each row when its fold is held out.

use metakin_core::benchmark::CrossValidation;
use metakin_core::resampling::Split;
use metakin_core::{Portfolio, Task};
use serde_json::{Value, json};

use super::Answered;
use crate::output::{Answer, Rows, csv, to_rows};

struct Predictions(Vec<Value>);

pub(super) fn answer(task: &Task, portfolio: Portfolio, plan: CrossValidation) -> Answered {
    let (assignments, mut rows) = (plan.assignments(task)?, Vec::new());
    for (index, by_learner) in
        plan.predictions(task, &Vec::from_iter(portfolio.learners()))?.iter().enumerate()
    {
        let (repeat, fold) = (index / plan.folds, index % plan.folds);
        for (place, row) in Split::holding_out(fold, &assignments[repeat]).test.into_iter().enumerate() {
            let class = |label: u32| &task.classes()[label as usize];
            let mut cells = json!({
                "repeat": repeat + 1, "fold": fold + 1,
                "row": task.source_rows()[row] + 1, "class": class(task.labels()[row]),
            });
            for (id, predicted) in portfolio.ids().into_iter().zip(by_learner) {
                cells[id] = json!(predicted.as_ref().map(|predicted| class(predicted[place])));
            }
            rows.push(cells);
        }
    }
    Ok(Box::new(Predictions(rows)))
}

impl Answer for Predictions {
    fn text(&self) -> String {
        csv(self.rows()).expect("writing to memory cannot fail")
    }

    fn json(&self) -> Value {
        json!({"predictions": self.0})
    }

    fn rows(&self) -> Rows<'_> {
        to_rows(&self.0)
    }
}

//! `benchmark --predictions`: what each learner says of each row when its fold is held out.

use metakin_core::Task;
use metakin_core::benchmark::Benchmarking;
use metakin_core::internal::{CrossValidation, Split};
use serde_json::{Value, json};

use super::Answered;
use crate::output::{Answer, Rows, csv, to_rows};

struct Predictions(Vec<Value>);

pub(super) fn answer(task: &Task, request: &Benchmarking) -> Answered {
    let (plan, learners) = (
        CrossValidation::of(request.portfolio, request.folds, request.repeats, request.seed),
        request.chosen()?,
    );
    let (assignments, mut rows) = (plan.assignments(task)?, Vec::new());
    for (index, by_learner) in plan.predictions(task, &learners)?.iter().enumerate() {
        let (repeat, fold) = (index / plan.folds, index % plan.folds);
        for (place, row) in Split::holding_out(fold, &assignments[repeat]).test.into_iter().enumerate() {
            let class = |label: u32| &task.classes()[label as usize];
            let mut cells = json!({
                "repeat": repeat + 1, "fold": fold + 1,
                "row": task.source_rows()[row] + 1, "class": class(task.labels()[row]),
            });
            for (learner, predicted) in learners.iter().zip(by_learner) {
                cells[learner.id] = json!(predicted.as_ref().map(|predicted| class(predicted[place])));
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

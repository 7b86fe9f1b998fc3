//! `benchmark --predictions`: what each learner says of each row when its fold is held out.

use metakin_core::Task;
use metakin_core::benchmark::Benchmarking;
use serde_json::{Value, json};

use super::Answered;
use crate::output::{Answer, Rows, csv, to_rows};

struct Predictions(Vec<Value>);

pub(super) fn answer(task: &Task, request: &Benchmarking) -> Answered {
    let (learners, mut rows) = (request.chosen()?, Vec::new());
    for predictions in request.predictions(task)? {
        let (repeat, fold, by_learner) = (predictions.repeat, predictions.fold, &predictions.labels);
        for (place, &row) in predictions.rows.iter().enumerate() {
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

//! A model that is held to a size, or to a time for one row.

use metakin_core::base::digits::significant;
use metakin_core::model::fit::{Allowance, Pruning};

use crate::error::{Error, Result};
use crate::model::{Cost, Model, encoding};

/// The costs of members are foreseen from their fits on the folds, so a model may turn out too costly. It is then fitted again
/// with less allowance, at most so often.
const ATTEMPTS: usize = 6;

/// The next attempt aims at this share of the budget.
const AIM: f64 = 0.85;

/// The most bytes, and the most seconds for a row.
#[derive(Clone, Copy)]
pub(super) struct Budget([f64; 2]);

impl Budget {
    /// `None` if neither is set.
    pub(super) fn new(max_size: Option<u64>, max_predict_time: Option<f64>) -> Result<Option<Self>> {
        let most = [max_size.map(|own| own as f64), max_predict_time];
        for (setting, value) in ["max_size", "max_predict_time"].into_iter().zip(most) {
            if let Some(value) = value.filter(|own| own.is_nan() || *own <= 0.0) {
                return Err(Error::invalid(setting, value, "it must be above 0"));
            }
        }
        Ok((most != [None; 2]).then(|| Self(most.map(|own| own.unwrap_or(f64::INFINITY)))))
    }

    /// The first outcome of `fit` whose model is within the budget, with the model's cost.
    pub(super) fn keep<T>(
        self,
        mut fit: impl FnMut(Allowance) -> Result<(Model, Option<Pruning>, T)>,
    ) -> Result<(Model, Cost, T)> {
        let mut allowance = Allowance { most: self.0, size_of: |fit| encoding::encode(fit).len() };
        for attempt in 1.. {
            let (model, pruning, rest) = fit(allowance)?;
            let cost = model.cost();
            let found = [cost.bytes as f64, cost.seconds_for_a_row];
            let Some(over) = (0..2).find(|&own| found[own] > self.0[own]) else {
                return Ok((model, cost, rest));
            };
            let Some(Pruning { spent, .. }) = pruning.filter(|own| !own.is_least && attempt < ATTEMPTS)
            else {
                return Err(self.refusal(over, found[over]));
            };
            // The excess may lie in what no member changes, such as the schema, so the steps grow.
            let (aim, spent) = (AIM * self.0[over], spent[over].min(allowance.most[over]));
            allowance.most[over] = spent * (aim / found[over]).powi(attempt as i32);
        }
        unreachable!("the last attempt returns")
    }

    fn refusal(self, over: usize, found: f64) -> Error {
        let problem = match over {
            0 => format!(
                "the smallest model that was found has {found} bytes, above the {} of --max-size",
                self.0[0]
            ),
            _ => format!(
                "the fastest model that was found takes {} µs for a row, above the {} µs of --max-predict-time",
                significant(1e6 * found),
                significant(1e6 * self.0[1])
            ),
        };
        metakin_core::base::Error::Setting(problem + "; allow more, or leave out columns with --ignore")
            .into()
    }
}

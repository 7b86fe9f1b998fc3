//! What was asked of a model, and how its threshold is changed.

use metakin_core::data::TaskKind;
use metakin_core::data::table::find_column;
use metakin_core::model::fit::OwnScore;
use metakin_core::validation::{Consequences, Decision};
use serde::{Deserialize, Serialize};

use super::Model;
use crate::error::{Error, Result};
use crate::ranges;

/// What was asked of a model beyond a good score, and what came of that.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Demands {
    /// The quantile that it predicts, if it was fitted for one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quantile: Option<f64>,
    /// The columns with which its prediction, or the probability of the class of interest, never falls.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub increasing: Vec<String>,
    /// The columns with which that never rises.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub decreasing: Vec<String>,
    /// How many false alarms a missed row of the class of interest costs, if that was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub miss_cost: Option<f64>,
    /// What to expect of its decisions on new rows, if its threshold was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_decision: Option<Consequences>,
    /// What to expect under the caller's own measure, if one chose its members.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_measure: Option<OwnScore>,
    /// If it was pruned to a size or a time for a row: the share by which that raised its loss on the folds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pruning_loss: Option<f64>,
}

impl Model {
    /// The position among the blend's classes of the one that is named, or else of its class of interest. Of three classes
    /// or more it may have none.
    pub(crate) fn class_of_interest(&self, named: Option<&str>) -> Result<Option<usize>> {
        let Some(name) = named else {
            let rarer = || self.blend.rarest_class().filter(|_| self.classes().len() == 2);
            return Ok(self.training.positive.or(self.training.interest).or_else(rarer));
        };
        if self.kind() == TaskKind::Regression {
            return Err(Error::invalid("positive", name, "a regression has no classes"));
        }
        let names = || self.classes().iter().map(String::as_str);
        let place = find_column(names(), name)
            .map_err(|_| metakin_core::base::Error::unknown("class", name, names()))?;
        Ok(Some(self.class_order()[place]))
    }

    /// The model that answers the class of interest, or the `positive` one, above this probability. Without a threshold
    /// it stays as it is.
    pub(crate) fn with_threshold(mut self, threshold: Option<f64>, positive: Option<&str>) -> Result<Self> {
        ranges::share("threshold", threshold)?;
        let class = self.class_of_interest(positive)?;
        let Some(threshold) = threshold else { return Ok(self) };
        let problem = match self.kind() {
            TaskKind::Regression => "a threshold decides between classes, and this model predicts a number",
            _ => {
                "a threshold is for one class against the others, and there are more than two; name one with --positive"
            }
        };
        let class = class.ok_or_else(|| Error::invalid("threshold", threshold, problem))?;
        self.training.decision = Decision::Threshold { class: class as u32, threshold };
        Ok(self)
    }
}

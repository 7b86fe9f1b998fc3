//! The checks of a request's settings.

use std::time::{Duration, Instant};

use metakin_core::data::Cutoff;
use metakin_core::learners::{Learner, Portfolio};
use metakin_core::measures::Measure;
use metakin_core::model::fit::Fitting;
use metakin_read::Sample;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use super::Request;
use crate::error::{Error, Result};
use crate::ranges;

/// A time limit is at most this many seconds, which is a year.
const MAX_SECONDS: f64 = 31_536_000.0;

impl Request {
    /// Checks the settings, and gives them to the fitting.
    pub(super) fn fitting(&self) -> Result<Fitting> {
        let mut fitting = Fitting::default();
        (fitting.effort, fitting.seed, fitting.scorer) = (self.effort, self.seed, self.scorer.clone());
        (fitting.keeps_rows, fitting.is_exportable) = (self.keep_rows, self.exportable);
        fitting.keeps_predictions = self.keep_predictions || self.predictions.is_some();
        let [output, predictions] =
            [&self.output, &self.predictions].map(|path| std::path::absolute(path.as_ref()?).ok());
        if let Some(path) = predictions.filter(|path| Some(path) == output.as_ref()) {
            return Err(Error::invalid(
                "predictions",
                path.display(),
                "the model is written there; name another file",
            ));
        }
        if let Some(seconds) = self.time_limit {
            if !(seconds > 0.0 && seconds <= MAX_SECONDS) {
                return Err(Error::invalid(
                    "time_limit",
                    seconds,
                    format!("it must be above 0 and at most {MAX_SECONDS} seconds"),
                ));
            }
            fitting.deadline = Some(Instant::now() + Duration::from_secs_f64(seconds));
        }
        ranges::share("quantile", self.quantile)?;
        fitting.measure = match (self.measure == Measure::default(), self.quantile) {
            (true, Some(_)) => Measure::Pinball,
            (true, None) if self.input.options.preparation.exposure.is_some() => Measure::Poisson,
            (false, Some(quantile)) if self.measure != Measure::Pinball => {
                return Err(Error::invalid(
                    "quantile",
                    quantile,
                    format!("it is for --measure pinball, and not for {}", self.measure),
                ));
            }
            _ => self.measure,
        };
        (fitting.quantile, fitting.miss_cost, fitting.cutoff) =
            (self.quantile, self.miss_cost, self.cutoff()?);
        Ok(fitting)
    }

    /// How the threshold is set, if the request says.
    fn cutoff(&self) -> Result<Option<Cutoff>> {
        ranges::miss_cost(self.miss_cost)?;
        let ways = [("threshold", self.threshold), ("recall", self.recall), ("precision", self.precision)];
        ways.iter().try_for_each(|&(setting, value)| ranges::share(setting, value))?;
        if let [(first, _), (second, _), ..] =
            Vec::from_iter(ways.into_iter().filter(|way| way.1.is_some()))[..]
        {
            return Err(Error::conflict(first, second));
        }
        // Above this probability, a miss is expected to cost more than a false alarm.
        let by_cost = self.miss_cost.map(|cost| 1.0 / (1.0 + cost));
        let wanted = self.recall.map(Cutoff::Recall).or(self.precision.map(Cutoff::Precision));
        Ok(wanted.or(self.threshold.or(by_cost).map(Cutoff::Threshold)))
    }

    /// The one learner if it names one, and the portfolio.
    pub(super) fn named(&self) -> Result<(Option<&'static Learner>, Portfolio)> {
        let learner = |id: &String| Learner::named(id).map_err(|error| Error::invalid("learner", id, error));
        let refusal =
            format!("a model is made of built-in learners, so choose from {}", Portfolio::NAMES.join(", "));
        let portfolio = |name: &String| name.parse().map_err(|_| Error::invalid("portfolio", name, refusal));
        Ok((
            self.learner.as_ref().map(learner).transpose()?,
            self.portfolio.as_ref().map_or(Ok(Portfolio::Tuned), portfolio)?,
        ))
    }

    /// Tells the reader how many rows to keep, and how much memory there is for a file's.
    pub(super) fn limit_rows(&mut self) -> Result<()> {
        ranges::MAX_ROWS.check(self.max_rows)?;
        let has_splits = !self.input.options.preparation.splits.is_empty();
        if has_splits && self.max_rows.is_some() {
            return Err(Error::conflict("cv", "max_rows"));
        }
        let needs_all_rows = [
            ("time_limit", self.time_limit.is_some()),
            ("max_size", self.max_size.is_some()),
            ("max_predict_time", self.max_predict_time.is_some()),
            ("predictions", self.keep_predictions || self.predictions.is_some()),
            ("cv", has_splits),
        ];
        if let Some((setting, _)) = needs_all_rows.into_iter().find(|own| own.1 && self.partitions.is_some())
        {
            return Err(Error::Usage(format!(
                "{setting} needs a table that one process holds; leave it out, or fit a sample"
            )));
        }
        self.input.options.sample = self.max_rows.map(|max_rows| Sample { max_rows, seed: self.seed });
        if self.input.path().is_some() {
            self.input.options.limits.memory = self.input.options.limits.memory.or_else(memory);
        }
        Ok(())
    }
}

/// The bytes of memory and swap that the machine, or its container, has in all.
fn memory() -> Option<u64> {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::everything()))
            .ok()?;
    let total = Some(system.total_memory()).filter(|&total| total > 0)?;
    Some(system.cgroup_limits().map_or(total, |own| own.total_memory.min(total)) + system.total_swap())
}

//! Describes a task with the meta-features that were asked for.

use std::time::Instant;

use indexmap::IndexMap;
use rand::RngExt;
use serde::Serialize;

use super::outputs::{only_output, outputs};
use super::selection::{Wanted, select};
use super::{Cost, MetaFeature, Summary, View};
use crate::base::random::stream;
use crate::base::runtime::Progress;
use crate::base::{Error, Result};
use crate::data::classes::ByClass;
use crate::data::{Scale, Task, TaskKind};
use crate::meta::beta::DEFAULT_BINS;
use crate::numeric::statistics::{quantile, sorted};

/// Which meta-features to compute, and how.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Query {
    /// Groups and presets. With no `features` either: pymfe's default groups, `complexity`, `beta`, and for a
    /// regression `regression`.
    pub groups: Vec<String>,
    /// Ids, with or without a summary.
    pub features: Vec<String>,
    /// The summaries of meta-features that have many values.
    pub summaries: Vec<Summary>,
    /// How numbers are scaled.
    pub scale: Scale,
    /// Meta-features that are not linear in the rows see a stratified sample of at most this many.
    pub max_rows: usize,
    /// The bins of β-frequencies.
    pub bins: usize,
    /// The number of resamples behind the intervals; none are given if it is 0.
    pub bootstrap: usize,
    /// The seed of samples and models.
    pub seed: u64,
}

impl Default for Query {
    fn default() -> Self {
        Self {
            groups: Vec::new(),
            features: Vec::new(),
            summaries: vec![Summary::Mean, Summary::Sd],
            scale: Scale::default(),
            max_rows: 10_000,
            bins: DEFAULT_BINS,
            bootstrap: 0,
            seed: 0,
        }
    }
}

/// A task's meta-features.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Description {
    /// Each value; `None` if it is undefined.
    pub features: IndexMap<String, Option<f64>>,
    /// The reason for each value that is undefined.
    pub undefined: IndexMap<String, &'static str>,
    /// The central 95% of each value over the resamples.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub intervals: IndexMap<String, [f64; 2]>,
    /// With raw values: the encoded columns, which `statistical` and `var_importance` list in this order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub encoded_columns: Vec<String>,
    /// The size of the sample that the costlier meta-features saw, if they saw one.
    pub sampled_rows: Option<usize>,
    /// What was sampled.
    pub notes: Vec<String>,
    /// Each entry's seconds. An intermediate is charged to the first entry that needs it.
    #[serde(skip)]
    pub seconds: IndexMap<&'static str, f64>,
}

impl Query {
    /// The entries that it asks for. This refuses unknown names without computing anything.
    pub fn entries(&self, has_target: bool) -> Result<Vec<&'static MetaFeature>> {
        Ok(self
            .wanted(if has_target { TaskKind::ALL } else { &[] })?
            .into_iter()
            .map(|wanted| wanted.entry)
            .collect())
    }

    fn wanted(&self, kinds: &[TaskKind]) -> Result<Vec<Wanted>> {
        if self.bins == 0 || self.max_rows < 3 || self.summaries.is_empty() {
            return Err(Error::Setting(
                "a description needs a bin, a summary, and at least 3 rows".to_owned(),
            ));
        }
        select(&self.groups, &self.features, kinds)
    }

    /// Computes the meta-features.
    pub fn describe(&self, task: &Task) -> Result<Description> {
        let wanted = self.wanted(task.target().map(|_| task.kind()).as_slice())?;
        let mut description = self.describe_once(task, &wanted, false)?;
        if self.bootstrap > 0 {
            description.intervals = self.intervals(task, &wanted)?;
            description.intervals.retain(|id, _| matches!(description.features.get(id), Some(Some(_))));
            if wanted.iter().any(|wanted| wanted.entry.cost != Cost::Linear) {
                let note = "a resample repeats rows, so the intervals of neighbourhood measures and \
                 landmarkers lean to the easy side";
                description.notes.push(note.to_owned());
            }
        }
        Ok(description)
    }

    fn describe_once(&self, task: &Task, wanted: &[Wanted], is_resample: bool) -> Result<Description> {
        let mut description = Description::default();
        let needs_sample =
            task.n_rows() > self.max_rows && wanted.iter().any(|wanted| wanted.entry.cost != Cost::Linear);
        let sample = needs_sample.then(|| task.sample(self.max_rows, self.seed));
        let view_of = |task| View::new(task, self.scale, self.bins, self.seed);
        let (whole, sampled) = (view_of(task)?, sample.as_deref().map(view_of).transpose()?);
        let progress = Progress::start("describing", wanted.len() as u64);
        for Wanted { entry, only } in wanted {
            let start = Instant::now();
            let view = sampled.as_ref().filter(|_| entry.cost != Cost::Linear).unwrap_or(&whole);
            let computed = match entry.task.filter(|&kind| kind != task.kind()) {
                _ if entry.needs_target && task.target().is_none() => Err("it needs a target"),
                Some(TaskKind::Classification) => Err("it needs classes"),
                Some(TaskKind::Regression) => Err("it needs a regression"),
                None => (entry.compute)(view),
            };
            let summaries =
                only.as_ref().and_then(|only| only.1).map_or(self.summaries.clone(), |summary| vec![summary]);
            let mut outputs = outputs(entry, &computed, &summaries);
            if let Some((id, _)) = only {
                // A resample may lack a raw value that the table has, such as that of a tree's last leaf.
                outputs = only_output(id, outputs, &computed)
                    .or_else(|error| is_resample.then(Vec::new).ok_or(error))?;
            }
            for (id, value) in outputs {
                description.undefined.extend(value.err().map(|reason| (id.clone(), reason)));
                description.features.insert(id, value.ok().map(|value| value + 0.0));
            }
            *description.seconds.entry(&entry.id).or_default() += start.elapsed().as_secs_f64();
            progress.advance(1);
        }
        if self.summaries.contains(&Summary::Raw) {
            description.encoded_columns = whole.encoder.names(task.features());
        }
        description.sampled_rows = sample.as_ref().map(|sample| sample.n_rows());
        description.notes.extend(description.sampled_rows.map(|rows| {
            format!(
                "quadratic and model-based meta-features saw a stratified sample of {rows} rows; \
             --max-rows changes that"
            )
        }));
        description.notes.extend(sampled.into_iter().chain([whole]).flat_map(View::into_notes));
        Ok(description)
    }

    /// Percentile intervals, from resamples that keep the size of each class.
    fn intervals(&self, task: &Task, wanted: &[Wanted]) -> Result<IndexMap<String, [f64; 2]>> {
        let by_class = ByClass::new(task.strata().of_rows(), task.strata().count());
        let progress = Progress::start("resampling", self.bootstrap as u64);
        let mut drawn = IndexMap::<String, Vec<f64>>::new();
        for index in 0..self.bootstrap {
            let mut random = stream(self.seed, "bootstrap", index);
            let draw = |&label: &u32| by_class.order[random.random_range(by_class.places(label as usize))];
            let rows: Vec<usize> = task.strata().of_rows().iter().map(draw).collect();
            for (id, value) in self.describe_once(&task.select(&rows), wanted, true)?.features {
                drawn.entry(id).or_default().extend(value);
            }
            progress.advance(1);
        }
        drawn.retain(|_, values| !values.is_empty());
        let interval = |values: Vec<f64>| {
            let rising = sorted(values);
            [quantile(&rising, 0.025), quantile(&rising, 0.975)]
        };
        Ok(drawn.into_iter().map(|(id, values)| (id, interval(values))).collect())
    }
}

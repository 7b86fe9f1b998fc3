//! `describe`: tables' meta-features.

pub mod catalogue;
pub mod columns;

use std::time::Instant;

use indexmap::IndexMap;
use metakin_core::base::runtime::Progress;
use metakin_core::data::Scale;
use metakin_core::meta::features::Query;
use metakin_read::{Cause, Target};
use rayon::prelude::*;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

pub use metakin_core::meta::features::{Description, Summary};

use crate::error::{Error, Result};
use crate::input::{Input, Listener, pass_on};
use crate::learn::tables_in;
use crate::ranges;
use crate::summary::TaskSummary;
use crate::tabular::{Rows, Tabular};

/// Computes the meta-features of one table or of several.
#[derive(Debug)]
#[non_exhaustive]
pub struct Request {
    /// The tables, or folders of tables as for `learn`. One whose target is [`Target::Absent`] gets the meta-features
    /// that need none.
    pub inputs: Vec<Input>,
    /// Groups, or the presets `default`, `conventional` and `all`. With no groups and no features: `default`,
    /// `complexity` and `beta`.
    pub groups: Vec<String>,
    /// Meta-features by id, such as `n1`, `attr_ent` or `sd.max`.
    pub features: Vec<String>,
    /// How values for each column or row are summarised; [`Summary::Raw`] gives every value.
    pub summaries: Vec<Summary>,
    /// The resamples from which 95% intervals are added.
    pub bootstrap: Option<usize>,
    /// Costlier meta-features see a stratified sample of at most this many rows.
    pub max_rows: usize,
    /// The bins of the β-frequencies.
    pub bins: usize,
    /// Whether numbers are scaled before distances and statistics are taken.
    pub scale: Scale,
    /// Whether to tell where the time went.
    pub timings: bool,
    /// The seed of every random choice.
    pub seed: u64,
}

/// Each table's meta-features. The answer for a single input serialises as its one [`Described`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Answer {
    /// The tables that could be described, in the request's order.
    pub datasets: Vec<Described>,
    /// Why each other table was skipped.
    pub skipped: Vec<String>,
}

/// One table's meta-features.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Described {
    /// The task.
    #[serde(flatten)]
    pub task: TaskSummary,
    /// The table's name.
    pub dataset: String,
    /// The values.
    #[serde(flatten)]
    pub description: Description,
    /// The seconds of reading and of each meta-feature, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timings: Option<IndexMap<&'static str, f64>>,
}

impl Request {
    /// The request with the command's defaults.
    pub fn new(inputs: impl IntoIterator<Item = Input>) -> Self {
        let Query { groups, features, summaries, scale, max_rows, bins, seed, .. } = Query::default();
        let inputs = inputs.into_iter().collect();
        Self {
            inputs,
            groups,
            features,
            summaries,
            bootstrap: None,
            max_rows,
            bins,
            scale,
            timings: false,
            seed,
        }
    }

    /// Describes the tables. A bad table is an error if it is the only one; among several, it is skipped.
    pub fn run(self, listener: Listener<'_>) -> Result<Answer> {
        let (query, timings) = (self.query()?, self.timings);
        let each = self.inputs.into_iter().map(|input| match input.path() {
            Some(folder) if folder.is_dir() && !metakin_read::is_partitioned(folder) => {
                Ok(tables_in(folder, &input.options)?.into_iter().map(|table| table.input).collect())
            }
            _ => Ok(vec![input]),
        });
        let inputs = Vec::from_iter(each.collect::<Result<Vec<Vec<Input>>>>()?.into_iter().flatten());
        let inputs = match <[Input; 1]>::try_from(inputs) {
            Ok([input]) => {
                let datasets = vec![describe(input, &query, timings, listener)?];
                return Ok(Answer { datasets, skipped: Vec::new() });
            }
            Err(inputs) => inputs,
        };
        let progress = Progress::start("describing", inputs.len() as u64);
        let describe_one = |input: Input| {
            let name = input.name();
            let described = describe(input, &query, timings, &|note| listener(&format!("{name}: {note}")));
            progress.advance(1);
            described.inspect_err(|error| listener(&format!("skipped {error}")))
        };
        let mut answer = Answer { datasets: Vec::new(), skipped: Vec::new() };
        for described in inputs.into_par_iter().with_max_len(1).map(describe_one).collect::<Vec<_>>() {
            match described {
                Ok(described) => answer.datasets.push(described),
                Err(error) => answer.skipped.push(error.to_string()),
            }
        }
        Ok(answer)
    }

    /// Checks the settings and the names, before any table is read.
    fn query(&self) -> Result<Query> {
        if self.inputs.is_empty() {
            return Err(Error::Usage("there are no tables to describe".to_owned()));
        }
        if self.summaries.is_empty() {
            return Err(Error::required("summaries"));
        }
        self.inputs.iter().try_for_each(Input::check)?;
        ranges::BOOTSTRAP.check(self.bootstrap)?;
        ranges::MAX_ROWS.check(self.max_rows)?;
        ranges::BINS.check(self.bins)?;
        let mut query = Query::default();
        (query.groups, query.features) = (self.groups.clone(), self.features.clone());
        (query.summaries, query.bootstrap) = (self.summaries.clone(), self.bootstrap.unwrap_or(0));
        (query.scale, query.max_rows, query.bins, query.seed) =
            (self.scale, self.max_rows, self.bins, self.seed);
        query.entries(self.inputs.iter().any(|input| input.options.target != Target::Absent))?;
        Ok(query)
    }
}

fn describe(input: Input, query: &Query, timings: bool, listener: Listener<'_>) -> Result<Described> {
    let (dataset, location, start) = (input.name(), input.location(), Instant::now());
    let task = input.load(listener)?.prepared.task;
    let reading = ("reading", start.elapsed().as_secs_f64());
    let description = query.describe(&task).map_err(|error| Cause::from(error).of(&location))?;
    pass_on(&description.notes, listener);
    let timings = timings.then(|| std::iter::once(reading).chain(description.seconds.clone()).collect());
    Ok(Described { task: TaskSummary::of(&task), dataset, description, timings })
}

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        if let ([only], []) = (&self.datasets[..], &self.skipped[..]) {
            return only.serialize(serializer);
        }
        let mut answer = serializer.serialize_struct("Answer", 2)?;
        answer.serialize_field("datasets", &self.datasets)?;
        answer.serialize_field("skipped", &self.skipped)?;
        answer.end()
    }
}

impl Described {
    fn row(&self) -> Map<String, Value> {
        let mut row = Map::from_iter([("dataset".to_owned(), json!(self.dataset))]);
        for (id, value) in &self.description.features {
            row.insert(id.clone(), json!(value));
            if let Some([low, high]) = self.description.intervals.get(id) {
                row.extend([(format!("{id}.low"), json!(low)), (format!("{id}.high"), json!(high))]);
            }
        }
        row.extend(
            self.timings.iter().flatten().map(|(id, seconds)| (format!("seconds.{id}"), json!(seconds))),
        );
        row
    }
}

impl Tabular for Answer {
    fn rows(&self) -> Rows<'_> {
        let mut rows: Vec<Map<String, Value>> = self.datasets.iter().map(Described::row).collect();
        // Raw values differ in number between tables, and the first row names the columns.
        if let Some((first, rest)) = rows.split_first_mut() {
            for id in rest.iter().flat_map(Map::keys) {
                first.entry(id).or_insert(Value::Null);
            }
        }
        Box::new(rows.into_iter().map(Value::from))
    }
}

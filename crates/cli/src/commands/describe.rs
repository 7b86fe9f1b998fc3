//! `describe`: tables' meta-features.

use std::path::{Path, PathBuf};

use metakin_core::base::runtime::Progress;
use metakin_core::features::{Description, MetaFeature, Query, Summary, catalogue};
use metakin_read::{Options, Target, dataset_name};
use rayon::prelude::*;
use serde_json::{Map, Value, json};

use super::catalogue::Listing;
use super::{About, Answered};
use crate::arguments::{Reading, Scaling, count, one_of};
use crate::output::{Answer, Rows, TextTable, significant, to_json};
use crate::session::Session;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The tables; - is standard input
    #[arg(required_unless_present = "list")]
    files: Vec<PathBuf>,
    /// Groups (see --list), or the presets default, conventional and all [default: default,complexity,beta]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    groups: Vec<String>,
    /// Meta-features by id, such as n1, attr_ent or sd.max
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    features: Vec<String>,
    /// How values for each column or row are summarised
    #[arg(long, value_name = "NAMES", value_delimiter = ',', default_values_t = Query::default().summaries)]
    #[arg(value_parser = one_of::<Summary>(Summary::NAMES))]
    summaries: Vec<Summary>,
    /// Give every value in place of summaries
    #[arg(long, conflicts_with = "summaries")]
    raw: bool,
    /// Add 95% intervals from this many resamples
    #[arg(long, value_name = "N", value_parser = count(2, 100_000))]
    bootstrap: Option<usize>,
    /// Treat every column as a feature, and give the meta-features that need no target
    #[arg(long, conflicts_with = "target")]
    no_target: bool,
    /// Costlier meta-features see a stratified sample of at most this many rows
    #[arg(long, value_name = "N", default_value_t = Query::default().max_rows, value_parser = count(10, u64::MAX))]
    max_rows: usize,
    /// The bins of the β-frequencies
    #[arg(long, value_name = "K", default_value_t = Query::default().bins, value_parser = count(1, 1000))]
    bins: usize,
    #[command(flatten)]
    scaling: Scaling,
    /// Describe each column of one table instead
    #[arg(long, conflicts_with_all = ["groups", "features", "list", "bootstrap"])]
    columns: bool,
    /// Show where the time went
    #[arg(long)]
    timings: bool,
    /// List the meta-features, and describe nothing
    #[arg(long, conflicts_with = "files")]
    list: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Flags {
    pub(super) fn run(&self, session: &Session) -> Answered {
        let mut query = Query::default();
        (query.groups, query.features) = (self.groups.clone(), self.features.clone());
        query.summaries = if self.raw { vec![Summary::Raw] } else { self.summaries.clone() };
        (query.scale, query.max_rows, query.bins) = (self.scaling.scale, self.max_rows, self.bins);
        (query.bootstrap, query.seed) = (self.bootstrap.unwrap_or(0), session.seed);
        let entries = query.entries(!self.no_target)?;
        if self.list {
            let narrowed = !self.groups.is_empty() || !self.features.is_empty();
            let wanted = |entry: &&MetaFeature| match narrowed {
                true => entries.iter().any(|wanted| wanted.id == entry.id),
                false => entry.in_group && !(self.no_target && entry.needs_target),
            };
            return Ok(Box::new(Listing(catalogue().iter().filter(wanted).collect())));
        }
        let mut options = self.reading.options();
        if self.no_target {
            options.target = Target::Absent;
        }
        if self.columns {
            let [file] = &self.files[..] else { anyhow::bail!("--columns takes one table") };
            return super::columns::answer(
                &session.load_labelling(file, &options, "")?.prepared.task,
                query.scale,
            );
        }
        if let [file] = &self.files[..] {
            return Ok(Box::new(Descriptions {
                tables: vec![self.describe(file, "", &query, &options, session)?],
                many: false,
                skipped: Vec::new(),
            }));
        }
        let progress = Progress::start("describing", self.files.len() as u64);
        let describe = |file: &PathBuf| {
            let described =
                self.describe(file, &format!("{}: ", dataset_name(file)), &query, &options, session);
            progress.advance(1);
            described.inspect_err(|error| session.note(&format!("skipped {error}")))
        };
        let mut all = Descriptions { tables: Vec::new(), many: true, skipped: Vec::new() };
        for described in self.files.par_iter().with_max_len(1).map(describe).collect::<Vec<_>>() {
            described
                .map_or_else(|error| all.skipped.push(error.to_string()), |table| all.tables.push(table));
        }
        Ok(Box::new(all))
    }

    fn describe(
        &self,
        file: &Path,
        prefix: &str,
        query: &Query,
        options: &Options,
        session: &Session,
    ) -> anyhow::Result<About<Described>> {
        let start = std::time::Instant::now();
        let task = session.load_labelling(file, options, prefix)?.prepared.task;
        let reading = ("reading".to_owned(), start.elapsed().as_secs_f64().into());
        let description = query
            .describe(&task)
            .map_err(|error| metakin_read::Cause::from(error).of(&file.to_string_lossy()))?;
        description.notes.iter().for_each(|note| session.note(&format!("{prefix}{note}")));
        let seconds = description.seconds.iter().map(|(&id, &seconds)| (id.to_owned(), seconds.into()));
        let timings = self.timings.then(|| std::iter::once(reading).chain(seconds).collect());
        Ok(About::new(&task, Described { dataset: dataset_name(file), description, timings }))
    }
}

#[derive(serde::Serialize)]
struct Described {
    dataset: String,
    #[serde(flatten)]
    description: Description,
    /// Seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    timings: Option<Map<String, Value>>,
}

impl Described {
    fn text(&self) -> String {
        let Description { features, undefined, intervals, .. } = &self.description;
        let mut table = TextTable::new(&[
            "meta-feature",
            ">value",
            if intervals.is_empty() { "" } else { "95% interval" },
        ]);
        for (id, value) in features {
            let interval = intervals
                .get(id)
                .map(|[low, high]| format!("{} to {}", significant(*low), significant(*high)));
            let remark = interval.or_else(|| undefined.get(id).map(|reason| format!("undefined: {reason}")));
            table.row([id.clone(), value.map_or("-".to_owned(), significant), remark.unwrap_or_default()]);
        }
        let Some(timings) = &self.timings else { return table.to_string() };
        let mut slowest: Vec<(&String, f64)> =
            timings.iter().filter_map(|(id, seconds)| Some((id, seconds.as_f64()?))).collect();
        slowest.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut times = TextTable::new(&["slowest steps", ">ms"]);
        slowest
            .iter()
            .take(12)
            .for_each(|(id, seconds)| times.row([(*id).clone(), format!("{:.1}", 1e3 * seconds)]));
        times.row([
            "in all".to_owned(),
            format!("{:.1}", 1e3 * slowest.iter().map(|step| step.1).sum::<f64>()),
        ]);
        format!("{table}\n{times}")
    }

    fn row(&self) -> Map<String, Value> {
        let mut row = Map::from_iter([("dataset".to_owned(), json!(self.dataset))]);
        for (id, value) in &self.description.features {
            row.insert(id.clone(), json!(value));
            if let Some([low, high]) = self.description.intervals.get(id) {
                row.extend([(format!("{id}.low"), json!(low)), (format!("{id}.high"), json!(high))]);
            }
        }
        row.extend(
            self.timings.iter().flatten().map(|(id, seconds)| (format!("seconds.{id}"), seconds.clone())),
        );
        row
    }
}

struct Descriptions {
    tables: Vec<About<Described>>,
    /// Whether several files were named, however many of them could be read.
    many: bool,
    skipped: Vec<String>,
}

impl Answer for Descriptions {
    fn text(&self) -> String {
        let text = |table: &About<Described>| {
            format!("{}: {}\n\n{}", table.result.dataset, table.headline, table.result.text())
        };
        self.tables.iter().map(text).collect::<Vec<_>>().join("\n")
    }

    fn json(&self) -> Value {
        if self.many {
            json!({"datasets": self.tables, "skipped": self.skipped})
        } else {
            to_json(&self.tables[0])
        }
    }

    fn rows(&self) -> Rows<'_> {
        let mut rows: Vec<Map<String, Value>> = self.tables.iter().map(|table| table.result.row()).collect();
        // Raw values differ in number between tables, and the first row names the columns.
        if let Some((first, rest)) = rows.split_first_mut() {
            for id in rest.iter().flat_map(Map::keys) {
                first.entry(id).or_insert(Value::Null);
            }
        }
        Box::new(rows.into_iter().map(Value::from))
    }

    fn failure(&self) -> Option<String> {
        super::skipped_files(&self.skipped)
    }
}

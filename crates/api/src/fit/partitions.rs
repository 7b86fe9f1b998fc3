//! A table in partitions that no process can hold. The request's input is a sample of it.

use std::fmt::Debug;

use metakin_core::base::Error as CoreError;
use metakin_core::data::Share;
use metakin_core::data::table::{Column, MISSING, UNSEEN, Values, find_column};
use metakin_core::model::fit::{Learned, Lesson, WholeTable};
use metakin_read::{Applier, Loaded, Schema};
use serde::{Deserialize, Serialize};

use super::parcel::{awaited, pack, unpack};
use crate::error::{Error, Result};
use crate::input::Input;

/// Whatever deals a table's rows at random into shares, and passes each to [`learn_share`]. Its errors are messages for
/// the user.
pub trait Partitions: Debug + Send + Sync {
    /// How many rows the table has, and how many a share has.
    fn size(&self) -> (usize, usize);

    /// Starts a lesson on every share. It leaves out the rows at the positions `held_out` of the sample, and all rows that equal
    /// one of those in all the columns at one of the sets of positions in `alike`.
    fn start(
        &self,
        lesson: Vec<u8>,
        held_out: &[usize],
        alike: &[Vec<usize>],
    ) -> std::result::Result<(), String>;

    /// Waits a moment, and gives each share's result once all are there.
    fn poll(&self) -> std::result::Result<Option<Vec<Vec<u8>>>, String>;
}

/// How a share is read.
#[derive(Clone, Serialize, Deserialize)]
struct Reading {
    /// Every column that is needed, and the target last.
    schema: Schema,
    groups: Vec<String>,
    time: Option<String>,
    exposure: Option<String>,
}

pub(super) struct OnPartitions<'a> {
    partitions: &'a dyn Partitions,
    /// The names of all the sample's columns.
    names: Vec<String>,
    /// It has the groups and the time that the user named, and lacks the target.
    reading: Reading,
    labels: Vec<String>,
    identifiers: Vec<String>,
}

impl<'a> OnPartitions<'a> {
    /// `roles` are the user's names for the groups and the order.
    pub(super) fn new(
        partitions: &'a dyn Partitions,
        names: Vec<String>,
        loaded: &Loaded,
        roles: [Option<String>; 2],
    ) -> Result<Self> {
        let exact = |name: String| {
            Ok::<_, Error>(names[find_column(names.iter().map(String::as_str), &name)?].clone())
        };
        let [groups, time] = roles.map(|name| name.map(exact).transpose());
        let reading = Reading {
            schema: loaded
                .schema
                .clone()
                .with_texts(loaded.texts.iter().chain(&loaded.exposure).cloned().collect()),
            groups: Vec::from_iter(groups?),
            time: time?,
            exposure: loaded.exposure.as_ref().map(|own| own.name.clone()),
        };
        let dropped = loaded.prepared.dropped.iter().filter(|own| own.reason.starts_with("identifier"));
        let identifiers = dropped.map(|own| own.name.clone()).collect();
        Ok(Self { partitions, names, reading, labels: loaded.labels.clone(), identifiers })
    }
}

impl WholeTable for OnPartitions<'_> {
    fn size(&self) -> (usize, usize) {
        self.partitions.size()
    }

    fn identifiers(&self) -> &[String] {
        &self.identifiers
    }

    fn learn(&self, lesson: &Lesson) -> std::result::Result<Vec<Learned>, CoreError> {
        let (mut reading, task) = (self.reading.clone(), lesson.task());
        reading.groups.extend(lesson.groups.iter().flatten().cloned());
        reading.groups.retain(|_| lesson.groups.is_some());
        reading.time = task.times().and(lesson.time.clone().or(reading.time));
        for name in reading.time.clone().as_deref().into_iter().chain(task.weight_column()) {
            if reading.schema.features.iter().all(|feature| feature.name != name) {
                reading.schema = reading.schema.with_numbers(name);
            }
        }
        reading.schema = reading.schema.with_target(task.target().unwrap_or_default(), &self.labels);
        let position = |name: &String| find_column(self.names.iter().map(String::as_str), name);
        let keys = lesson.keys.iter().chain([&reading.groups]).filter(|key| !key.is_empty());
        let alike =
            keys.map(|key| key.iter().map(position).collect()).collect::<std::result::Result<Vec<_>, _>>()?;
        self.partitions
            .start(pack(&(&reading, lesson)), lesson.held_out(), &alike)
            .map_err(CoreError::Setting)?;
        awaited(|| self.partitions.poll())
    }
}

/// The result of a lesson on the share of this number, whose rows have these positions in the table.
pub fn learn_share(lesson: &[u8], rows: Input, positions: Vec<usize>, number: usize) -> Result<Vec<u8>> {
    let (Reading { schema, groups, time, exposure }, lesson): (Reading, Lesson) = unpack(lesson)?;
    let (n_features, mut read) = (schema.features.len() - 1, None);
    let applier = Applier::new(schema).with_labels_at(n_features);
    rows.stream(&applier, &groups, &|_| (), |rows| {
        read = Some(rows);
        Ok::<(), Error>(())
    })?;
    let mut rows = read.filter(|own| own.features[0].n_rows() == positions.len()).ok_or_else(|| {
        Error::Usage("a share must be in memory, with one position for each row".to_owned())
    })?;
    let target = rows.features.remove(n_features);
    let columns = rows
        .features
        .into_iter()
        .zip(&applier.schema().features)
        .map(|(own, feature)| with_levels(own, &feature.levels));
    let mut share = Share::new(columns.collect(), target, positions);
    (share.groups, share.time, share.exposure) = (rows.kept, time, exposure);
    Ok(pack(&lesson.learn(share, number)?))
}

/// A column that a schema has read, with all its levels: the known ones, and then the unseen ones.
fn with_levels(mut column: Column, known: &[String]) -> Column {
    if let (false, Values::Categorical { codes, levels }) = (column.is_text(), &mut column.values) {
        codes
            .iter_mut()
            .filter(|code| (UNSEEN..MISSING).contains(code))
            .for_each(|code| *code = *code - UNSEEN + known.len() as u32);
        levels.splice(..0, known.iter().cloned());
    }
    column
}

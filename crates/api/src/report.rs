//! `report`: the data behind the page. The command lays it out as HTML.

use indexmap::IndexSet;
use metakin_core::base::random::{permutation, stream};
use metakin_core::data::strata::stratified_sample;
use metakin_core::data::{Scale, Task};
use metakin_core::diagnostics::oddities::{duplicates, outliers};
use metakin_core::meta::beta::beta_of_task;
use metakin_core::meta::compare::counterparts;
use metakin_core::meta::experience::{Experience, Part};
use metakin_core::meta::features::{Group, catalogue};
use metakin_core::meta::hardness::suspects;
use metakin_core::numeric::Matrix;
use metakin_core::numeric::statistics::mean;

pub use metakin_core::diagnostics::oddities::Outlier;
pub use metakin_core::meta::compare::Counterpart;

use crate::error::Result;
use crate::hardness::{DOUBTED_ABOVE, Suspect, names};
use crate::input::{Input, Listener};
use crate::listed::{ListedRow, Place};
use crate::{inspect, recommend};

/// The sample has at most this many rows, since β takes time with their square.
const MAX_SAMPLE: usize = 20_000;

/// Long lists are cut to keep a page small.
const MAX_MAPPED: usize = 2500;
const MAX_SUSPECTS: usize = 12;
const MAX_ODDITIES: usize = 10;
const MAX_PAIRS: usize = 10;

/// Gathers the advice on a table, its hard rows, its complexity and its nearest known tables.
#[derive(Debug)]
#[non_exhaustive]
pub struct Request {
    /// The table, and how to advise on it. Its seed is that of the whole report.
    pub advice: recommend::Request,
}

/// All that a report shows.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Answer {
    /// The table's name.
    pub name: String,
    /// Which learner to use.
    pub advice: recommend::Answer,
    /// How the table was read.
    pub inspection: inspect::Answer,
    /// The classes, or the fifths of a regression's target.
    pub classes: Vec<inspect::Class>,
    /// A stratified sample of at most 20,000 rows.
    pub sample: Vec<SampledRow>,
    /// Rows of that sample in two dimensions.
    pub map: Map,
    /// The number of rows for which another class is likelier than their own.
    pub doubted_rows: usize,
    /// The most suspect of those.
    pub suspects: Vec<(ListedRow, Suspect)>,
    /// The number of rows that repeat an earlier one's features.
    pub duplicate_rows: usize,
    /// The largest sets of such rows.
    pub duplicates: Vec<Duplicates>,
    /// The number of rows with a cell far from the others of its column.
    pub outlying_rows: usize,
    /// The farthest of those.
    pub outliers: Vec<(Place, Outlier)>,
    /// Each complexity measure, beside the known tables'.
    pub complexity: Vec<Complexity>,
    /// For each of the advice's neighbours, the closest pairs of columns.
    pub counterparts: Vec<Vec<Counterpart>>,
}

/// Rows that are equal in every feature.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Duplicates {
    /// Where they are.
    pub places: Vec<Place>,
    /// Their distinct labels.
    pub labels: Vec<String>,
}

/// A row of the sample.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct SampledRow {
    /// The position of its class among the answer's.
    pub class: usize,
    /// Its β within the sample.
    pub beta: f64,
    /// How likely its label is wrong, from 0 to 1.
    pub suspicion: f64,
}

/// Rows on their first two principal components.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Map {
    /// At most 2,500 rows in random order, each with its coordinates from 0 to 1.
    pub points: Vec<(SampledRow, [f64; 2])>,
    /// The share of the variance that the two components hold.
    pub variance_share: f64,
}

/// One complexity measure.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Complexity {
    /// Its id.
    pub id: String,
    /// What it measures.
    pub meaning: &'static str,
    /// Its value; `None` if it is undefined.
    pub value: Option<f64>,
    /// The share of known tables with a lower value, ties counting half.
    pub share_below: Option<f64>,
}

impl Request {
    /// The request with the command's defaults.
    pub fn new(input: Input) -> Self {
        recommend::Request::new(input).into()
    }

    /// Reads the table and gathers the data.
    pub fn run(self, listener: Listener<'_>) -> Result<Answer> {
        let (name, seed) = (self.advice.input.name(), self.advice.seed);
        let (advice, loaded, experience) = self.advice.run_keeping_inputs(listener)?;
        let task = &loaded.prepared.task;
        let (x, suspects) = (task.matrix(Scale::MinMax)?, suspects(task, seed)?);
        let suspicions: Vec<f64> = suspects.iter().map(|suspect| suspect.suspicion).collect();
        let (sample, map) = sample_and_map(task, &x, &suspicions, seed);

        let doubted_rows = suspicions.iter().filter(|&&suspicion| suspicion > DOUBTED_ABOVE).count();
        let worst = ListedRow::worst(&loaded.prepared, &x, &suspicions, MAX_SUSPECTS.min(doubted_rows));
        let classes = names(task);
        let with_doubt = |row: ListedRow| {
            let suspect = Suspect::of(&suspects[row.index], &classes);
            (row, suspect)
        };
        let pairs = |neighbour| Ok(counterparts(task, &experience, neighbour, MAX_PAIRS, seed)?);
        let (sets, outliers, place) =
            (duplicates(task), outliers(task), |row| Place::of(&loaded.prepared, row));
        let set = |rows: &Vec<usize>| Duplicates {
            places: rows.iter().copied().map(place).collect(),
            labels: IndexSet::<_>::from_iter(rows.iter().map(|&row| task.label(row))).into_iter().collect(),
        };
        Ok(Answer {
            name,
            duplicate_rows: sets.iter().map(|rows| rows.len() - 1).sum(),
            duplicates: sets.iter().take(MAX_ODDITIES).map(set).collect(),
            outlying_rows: outliers.len(),
            outliers: outliers.into_iter().take(MAX_ODDITIES).map(|own| (place(own.row), own)).collect(),
            classes: inspect::Class::each(task),
            sample,
            map,
            doubted_rows,
            suspects: worst.into_iter().map(with_doubt).collect(),
            complexity: complexity(task, &experience, seed)?,
            counterparts: advice.recommendation.neighbours.iter().map(pairs).collect::<Result<_>>()?,
            advice,
            inspection: inspect::Answer::of(loaded),
        })
    }
}

impl From<recommend::Request> for Request {
    fn from(advice: recommend::Request) -> Self {
        Self { advice }
    }
}

fn sample_and_map(task: &Task, x: &Matrix, suspicions: &[f64], seed: u64) -> (Vec<SampledRow>, Map) {
    let strata = task.strata();
    let rows = stratified_sample(strata.of_rows(), strata.count(), MAX_SAMPLE, seed);
    let x = x.select_rows(&rows);
    let sampled = |(&row, beta): (&usize, f64)| SampledRow {
        class: strata.of_rows()[row] as usize,
        beta,
        suspicion: suspicions[row],
    };
    let betas = beta_of_task(&x, &task.select(&rows));
    let sample: Vec<SampledRow> = rows.iter().zip(betas).map(sampled).collect();

    let mut mapped = permutation(sample.len(), &mut stream(seed, "map", 0));
    mapped.truncate(MAX_MAPPED);
    let (places, variance_share) = metakin_core::meta::hardness::map(&x.select_rows(&mapped));
    let points = mapped.iter().map(|&row| sample[row]).zip(places).collect();
    (sample, Map { points, variance_share })
}

fn complexity(task: &Task, experience: &Experience, seed: u64) -> Result<Vec<Complexity>> {
    let (part, group) = match task.numbers() {
        Some(_) => (Part::RegressionComplexity, Group::Regression),
        None => (Part::Conventional, Group::Complexity),
    };
    let profile = experience.profile(task, &[part], seed)?;
    let measure = |(index, (id, &value)): (usize, (String, &f64))| {
        let entry = catalogue().iter().find(|entry| entry.id == id && entry.group == group)?;
        let known = experience.tasks.iter().filter_map(|known| Some(known.profile.get(&part)?[index]));
        let below: Vec<f64> =
            known.filter_map(|other| Some(0.5 + 0.5 * f64::from(value.partial_cmp(&other)? as i8))).collect();
        Some(Complexity {
            id,
            meaning: &entry.meaning,
            value: (!value.is_nan()).then_some(value),
            share_below: (!below.is_empty()).then(|| mean(&below)),
        })
    };
    Ok(part.keys().into_iter().zip(&profile[&part]).enumerate().filter_map(measure).collect())
}

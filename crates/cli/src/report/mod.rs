//! The HTML report. This gathers what the page shows; `templates/report.html` lays it out and escapes it.

mod plots;

use askama::Template;
use metakin_core::answers::compare::{Counterpart, counterparts};
use metakin_core::beta::beta;
use metakin_core::data::strata::stratified_sample;
use metakin_core::dissimilarity::Neighbour;
use metakin_core::experience::Part;
use metakin_core::features::catalogue;
use metakin_core::hardness::suspects;
use metakin_core::recommendation::Recommendation;
use metakin_core::{Experience, Scale, Task};
use metakin_read::Loaded;
use plots::{Histogram, Legend, Map, RangeBar};

use crate::commands::inspect::column_values;
use crate::commands::recommend::{ranking_columns, verdict};
use crate::listed::Listed;
use crate::output::{escape_controls, percent, significant};

/// The plots of β rest on at most this many rows, since β takes time with their square.
const MAX_BETA_ROWS: usize = 20_000;

/// Long lists are cut to keep the page small.
const SUSPECTS: usize = 12;
const PAIRS: usize = 10;
const COLUMNS: usize = 100;
const MAX_TEXT: usize = 400;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    name: String,
    headline: String,
    verdict: String,
    advice: &'a Recommendation,
    headings: Vec<&'static str>,
    ranking: Vec<(&'a str, Option<RangeBar>, Vec<String>)>,
    legend: Legend,
    beta_rows: usize,
    histogram: Histogram,
    map: Map,
    n_doubted: usize,
    /// Each row with its suspicion and the suggested class.
    suspects: Vec<(Listed, String, &'a str)>,
    complexity: Vec<Percentile>,
    neighbours: Vec<(&'a Neighbour, Vec<Counterpart>)>,
    loaded: &'a Loaded,
    columns: Vec<[String; 4]>,
    n_more_columns: usize,
}

/// One complexity measure beside the known tables'.
struct Percentile {
    id: String,
    meaning: &'static str,
    value: String,
    /// The percentage of known tables with a lower value.
    rank: Option<f64>,
}

#[allow(unreachable_pub, reason = "the filter macro writes `pub`")]
mod filters {
    /// A user's text, without control codes and of bounded length.
    #[askama::filter_fn]
    pub(super) fn tame(text: impl std::fmt::Display, _: &dyn askama::Values) -> askama::Result<String> {
        let text = super::escape_controls(&text.to_string());
        Ok(text
            .char_indices()
            .nth(super::MAX_TEXT)
            .map_or(text.clone(), |(end, _)| format!("{}…", &text[..end])))
    }
}

/// The page. `name` is the dataset's, and `headline` a line on its size.
pub(crate) fn page(
    [name, headline]: [String; 2],
    loaded: &Loaded,
    experience: &Experience,
    advice: &Recommendation,
    seed: u64,
) -> anyhow::Result<String> {
    let (prepared, task) = (&loaded.prepared, &loaded.prepared.task);
    let (x, suspects) = (task.matrix(Scale::MinMax)?, suspects(task, seed)?);
    let rows = stratified_sample(task.labels(), task.n_classes(), MAX_BETA_ROWS, seed);
    let (shown, labels) =
        (x.select_rows(&rows), rows.iter().map(|&row| task.labels()[row]).collect::<Vec<_>>());
    let (betas, legend) = (beta(&shown, &labels), Legend::new(task));

    let suspicions: Vec<f64> = suspects.iter().map(|suspect| suspect.suspicion).collect();
    let n_doubted = suspicions.iter().filter(|&&suspicion| suspicion > 0.5).count();
    let worst = Listed::worst(prepared, &x, &suspicions, SUSPECTS.min(n_doubted));
    let with_verdict = |listed: Listed| {
        let suspect = suspects[listed.row];
        (listed, format!("{:.2}", suspect.suspicion), &*task.classes()[suspect.suggested as usize])
    };
    let columns = ranking_columns(&advice.ranking);
    let ranking = advice.ranking.iter().zip(RangeBar::each(&advice.ranking));
    let ranking = ranking.map(|(ranked, bar)| {
        (&*ranked.learner, bar, columns.iter().map(|(_, cell)| cell(ranked).unwrap_or_default()).collect())
    });
    let paired =
        |neighbour| counterparts(task, experience, neighbour, PAIRS, seed).map(|pairs| (neighbour, pairs));
    let used = task.features().iter().map(|column| {
        [column.name.clone(), column.kind().to_owned(), column.n_missing().to_string(), column_values(column)]
    });
    let dropped = prepared
        .dropped
        .iter()
        .map(|column| [column.name.clone(), "dropped".to_owned(), String::new(), column.reason.clone()]);
    let page = Page {
        name,
        headline,
        verdict: verdict(advice),
        advice,
        headings: columns.iter().map(|(heading, _)| heading.trim_start_matches('>')).collect(),
        ranking: ranking.collect(),
        beta_rows: rows.len(),
        histogram: Histogram::new(&betas, &labels, &legend),
        map: Map::new(
            &shown,
            &rows.iter().map(|&row| suspicions[row]).collect::<Vec<_>>(),
            &labels,
            &legend,
            seed,
        ),
        legend,
        n_doubted,
        suspects: worst.into_iter().map(with_verdict).collect(),
        complexity: complexity(task, experience, seed)?,
        neighbours: advice.neighbours.iter().map(paired).collect::<Result<_, _>>()?,
        loaded,
        columns: used.chain(dropped).take(COLUMNS).collect(),
        n_more_columns: (task.features().len() + prepared.dropped.len()).saturating_sub(COLUMNS),
    };
    Ok(page.render()?)
}

fn complexity(task: &Task, experience: &Experience, seed: u64) -> metakin_core::Result<Vec<Percentile>> {
    let profile = experience.profile(task, &[Part::Conventional], seed)?;
    let percentile = |(index, (id, &value)): (usize, (String, &f64))| {
        let entry = catalogue()
            .iter()
            .find(|entry| entry.id == id && entry.group == metakin_core::features::Group::Complexity)?;
        let known =
            experience.tasks.iter().filter_map(|known| Some(known.profile.get(&Part::Conventional)?[index]));
        let lower: Vec<f64> =
            known.filter_map(|other| Some(0.5 + 0.5 * f64::from(value.partial_cmp(&other)? as i8))).collect();
        let rank =
            (!lower.is_empty()).then(|| (100.0 * metakin_core::numeric::statistics::mean(&lower)).round());
        Some(Percentile {
            id,
            meaning: &entry.meaning,
            value: if value.is_nan() { "undefined".to_owned() } else { significant(value) },
            rank,
        })
    };
    Ok(Part::Conventional
        .keys()
        .into_iter()
        .zip(&profile[&Part::Conventional])
        .enumerate()
        .filter_map(percentile)
        .collect())
}

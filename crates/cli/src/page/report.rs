//! The HTML report. This formats what the page shows; `templates/report.html` lays it out and escapes it.

use askama::Template;
use metakin_api::inspect;
use metakin_api::recommend::Recommendation;
use metakin_api::report::Answer;

use super::filters;
use super::plots::{self, Histogram, Legend, Map, RangeBar};
use crate::text::hardness::suggestion;
use crate::text::inspect::column_rows;
use crate::text::listed::{neighbours, number, values};
use crate::text::pieces::{headline, percent, scored_as, significant};
use crate::text::recommend::{ranking_columns, verdict};

/// Long lists are cut to keep the page small.
const MAX_COLUMNS: usize = 100;
const MAX_PLACES: usize = 8;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    report: &'a Answer,
    advice: &'a Recommendation,
    inspection: &'a inspect::Answer,
    is_regression: bool,
    target: &'a str,
    scored_as: (String, metakin_api::Measure),
    headline: String,
    verdict: String,
    headings: Vec<&'static str>,
    ranking: Vec<(&'a str, Option<RangeBar>, Vec<String>)>,
    legend: Legend,
    histogram: Histogram,
    map: Map,
    complexity: Vec<Percentile<'a>>,
    columns: Vec<[String; 4]>,
    n_more_columns: usize,
}

/// One complexity measure beside the known tables'.
struct Percentile<'a> {
    id: &'a str,
    meaning: &'a str,
    value: String,
    /// The percentage of known tables with a lower value.
    rank: Option<f64>,
}

/// The report as one self-contained page.
pub fn render(report: &Answer) -> String {
    let (advice, inspection) = (&report.advice.recommendation, &report.inspection);
    let (columns, is_regression) = (ranking_columns(advice), inspection.numbers.is_some());
    let ranking = advice.ranking.iter().zip(RangeBar::each(&advice.ranking)).map(|(ranked, bar)| {
        (
            &*ranked.learner,
            bar,
            columns.iter().map(|(_, cell)| cell(ranked, advice.measure).unwrap_or_default()).collect(),
        )
    });
    let complexity = report.complexity.iter().map(|measure| Percentile {
        id: &measure.id,
        meaning: measure.meaning,
        value: measure.value.map_or("undefined".to_owned(), significant),
        rank: measure.share_below.map(|share| (100.0 * share).round()),
    });
    let legend = Legend::new(&report.classes, is_regression);
    let page = Page {
        report,
        advice,
        inspection,
        is_regression,
        target: inspection.task.target.as_deref().unwrap_or("the target"),
        scored_as: scored_as(advice.measure, advice.quantity.as_ref()),
        headline: headline(&inspection.task),
        verdict: verdict(advice),
        headings: columns.iter().map(|(heading, _)| heading.trim_start_matches('>')).collect(),
        ranking: ranking.collect(),
        histogram: Histogram::new(&report.sample, &legend),
        map: Map::new(&report.map, &legend),
        legend,
        complexity: complexity.collect(),
        columns: column_rows(inspection).take(MAX_COLUMNS).collect(),
        n_more_columns: (inspection.columns.len() + inspection.dropped.len()).saturating_sub(MAX_COLUMNS),
    };
    page.render().expect("no filter of the template fails")
}

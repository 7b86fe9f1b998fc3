//! The page of a model. This formats what it shows; `templates/model/page.html` lays it out and escapes it.

mod plots;
mod subject;
mod terms;
mod thresholds;
mod verdict;

use askama::Template;
use metakin_api::explain::{Answer, Contribution, Explanation, Importance};

use super::chart::{Axis, Chart};
use super::filters;
use crate::text::demands;
use crate::text::explain::{
    baseline, drop, drop_heading, error, error_heading, estimate, group_table, mistakes, score,
};
use crate::text::pieces::{counted, measure_for, percent, share_of as share, significant};
use crate::text::terms::signed;
use subject::Subject;
use verdict::{Verdict, direction, meaning};

const MAX_IMPORTANCES: usize = 20;
const MAX_CONTRIBUTIONS: usize = 10;

/// Among more classes, the commonest mistakes are listed in place of the matrix: on a large screen, and on a phone.
const MAX_CLASSES: usize = 8;
const MAX_CLASSES_ON_A_PHONE: usize = 3;

#[derive(Template)]
#[template(path = "model/page.html")]
struct Page<'a> {
    answer: &'a Answer,
    found: &'a Explanation,
    subject: &'a Subject<'a>,
    verdict: Verdict,
    thresholds: Option<thresholds::Section<'a>>,
    curves: Vec<Chart>,
    /// Each with the axis of its gauges.
    importances: (&'a [Importance], Axis),
    contributions: (&'a [Contribution], Axis),
    dependence: Vec<String>,
    terms: Option<terms::Section<'a>>,
}

/// The explanation as one self-contained page.
pub fn render(answer: &Answer) -> String {
    let (found, subject) = (&answer.explanation, &Subject::of(answer));
    let importances = &found.importances[..found.importances.len().min(MAX_IMPORTANCES)];
    let contributions =
        &found.contributions.columns[..found.contributions.columns.len().min(MAX_CONTRIBUTIONS)];
    let of_drops = importances.iter().flat_map(|own| [0.0, own.drop - own.sd, own.drop + own.sd]);
    let of_effects = contributions.iter().flat_map(|own| [own.low, own.high]).chain([0.0]);
    let page = Page {
        answer,
        found,
        subject,
        verdict: Verdict::of(answer, subject),
        thresholds: thresholds::Section::of(answer, subject),
        curves: plots::beside_the_truth(answer, subject),
        importances: (importances, Axis::around("", of_drops)),
        contributions: (contributions, Axis::around("", of_effects)),
        dependence: plots::dependence(answer, subject),
        terms: answer.model.terms.as_ref().map(|all| terms::Section::of(all, subject)),
    };
    page.render().expect("no filter of the template fails")
}

impl Page<'_> {
    /// A contribution: in points of probability, or in the target's units.
    fn effect(&self, effect: &f64) -> String {
        if self.answer.classes.is_empty() { signed(*effect) } else { format!("{:+.1}", 100.0 * effect) }
    }
}

/// How dark a cell of the confusion matrix is.
fn shade(rows: &usize, row: &[usize]) -> String {
    format!("{:.2}", *rows as f64 / row.iter().sum::<usize>().max(1) as f64)
}

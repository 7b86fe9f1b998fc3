//! The text of an additive or a linear model's terms.

use metakin_api::escape;
use metakin_api::model::{Axis, Term, Terms};

use super::pieces::{TextTable, significant};

/// So many terms are shown, and so many cells of each.
const MAX_TERMS: usize = 30;
const MAX_CELLS: usize = 9;

/// A term's columns.
pub(crate) fn name(term: &Term) -> String {
    let name =
        |axis: &Axis| axis.part.map_or(axis.column.clone(), |part| format!("{} ({part})", axis.column));
    Vec::from_iter(term.axes.iter().map(name)).join(" × ")
}

/// An effect with its sign.
pub(crate) fn signed(effect: f64) -> String {
    format!("{}{}", if effect > 0.0 { "+" } else { "" }, significant(effect))
}

/// How the terms make up the model.
pub(crate) fn introduction(Terms { scale, intercept, not_shown, .. }: &Terms) -> String {
    let start = if let [one] = intercept[..] { significant(one) } else { "its intercept".to_owned() };
    let further = if not_shown.is_empty() {
        String::new()
    } else {
        format!(" Effects of {} that are not linear are not shown.", not_shown.join(", "))
    };
    escape::controls(&format!("The model gives {scale} as {start} plus the effect of each term.{further}"))
}

/// The cells of a term to show: all of a few; else even steps along a curve, or the extremes of a table.
fn shown_cells(term: &Term) -> Vec<usize> {
    let mut cells = Vec::from_iter(0..term.effects.len());
    match &term.axes[..] {
        [_] if cells.len() <= MAX_CELLS => {}
        [Axis { cuts: Some(_), .. }] => {
            cells = (0..MAX_CELLS).map(|step| step * (cells.len() - 1) / (MAX_CELLS - 1)).collect()
        }
        axes => {
            let half = if axes.len() == 1 { MAX_CELLS / 2 } else { 1 };
            cells.sort_by(|&a, &b| term.effects[a][0].total_cmp(&term.effects[b][0]));
            cells.drain(half.min(cells.len())..cells.len().saturating_sub(half).max(half.min(cells.len())));
        }
    }
    cells
}

pub(super) fn text(all: &Terms) -> String {
    let headings = if all.classes.is_empty() {
        vec![">effect".to_owned()]
    } else {
        all.classes.iter().map(|class| format!(">{class}")).collect()
    };
    let mut table = TextTable::new(&Vec::from_iter(
        ["term", "where"].into_iter().chain(headings.iter().map(String::as_str)),
    ));
    let mut add = |name: String, place: String, effects: &[f64]| {
        table.row([name, place].into_iter().chain(effects.iter().map(|&own| signed(own))))
    };
    add("intercept".to_owned(), String::new(), &all.intercept);
    let mut is_whole = all.terms.len() <= MAX_TERMS;
    for term in all.terms.iter().take(MAX_TERMS) {
        let mut name = name(term);
        if let Some(coefficient) = &term.coefficient {
            add(name, "for each unit".to_owned(), coefficient);
            continue;
        }
        let cells = shown_cells(term);
        is_whole &= cells.len() == term.effects.len();
        for cell in cells {
            let width = term.axes[term.axes.len() - 1].labels.len();
            let labels = term
                .axes
                .iter()
                .rev()
                .zip([cell % width, cell / width])
                .rev()
                .map(|(axis, own)| &*axis.labels[own]);
            add(std::mem::take(&mut name), Vec::from_iter(labels).join("; "), &term.effects[cell]);
        }
    }
    let rest = if is_whole {
        ""
    } else {
        "These are some of its cells. --format json has all, and the page of `explain` draws them.\n"
    };
    format!("{}\n{table}{rest}\n", introduction(all))
}

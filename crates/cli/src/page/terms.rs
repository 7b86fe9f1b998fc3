//! The curves, tables and coefficients of a model that can be read. `templates/terms.html` lays them out.

use askama::Template;
use metakin_api::model::{Axis as Cells, Term, Terms};

use super::chart::{Axis, Chart, Series, Style};
use super::filters;
use crate::text::terms::{introduction, name, signed};

/// So many terms are drawn, and so many levels of each.
const MAX_TERMS: usize = 40;
const MAX_LEVELS: usize = 40;

#[derive(Template)]
#[template(path = "terms.html")]
pub(super) struct Section<'a> {
    all: &'a Terms,
    coefficients: Vec<(String, &'a [f64])>,
    panels: Vec<Panel<'a>>,
}

enum Panel<'a> {
    /// With the effect of a missing value, if it has one of its own.
    Curve(Chart, Option<String>),
    /// The term's name; each level with its effects, and the first of those in percent of the width; and the levels left out.
    Levels(String, Vec<(&'a str, &'a [f64], f64)>, usize),
    /// The term's name, its two axes, and its cells.
    Pair(String, &'a Cells, &'a Cells, Vec<Tile>),
}

/// A cell of a pair's table, by its effect on the first score.
struct Tile {
    column: usize,
    row: usize,
    /// Its effect as a share of the largest of any term.
    share: f64,
    title: String,
}

fn all_signed(effects: &[f64]) -> String {
    Vec::from_iter(effects.iter().map(|&own| signed(own))).join(", ")
}

fn curve<'a>(all: &Terms, term: &Term, cuts: &[f64], ends: [f64; 2]) -> Panel<'a> {
    let (Some(&first), Some(&last)) = (cuts.first(), cuts.last()) else { unreachable!("a curve has a cut") };
    let margin = if first < last { (last - first) / 20.0 } else { 0.5 };
    let edges =
        Vec::from_iter([first - margin].into_iter().chain(cuts.iter().copied()).chain([last + margin]));
    let line = |score: usize| Series {
        name: all.classes.get(score).cloned(),
        points: edges
            .windows(2)
            .zip(&term.effects)
            .flat_map(|(ends, own)| [[ends[0], own[score]], [ends[1], own[score]]])
            .collect(),
    };
    let mut x = Axis::around(name(term), edges.iter().copied());
    let label =
        |cell: usize| term.axes[0].labels[cell].trim_start_matches("up to ").trim_start_matches("over ");
    if label(0).parse::<f64>().is_err() {
        // Dates are named at both ends.
        x.ticks = [(first, 0), (last, cuts.len())]
            .map(|(cut, cell)| (cut, label(cell).chars().take(10).collect()))
            .to_vec();
    }
    let series = (0..all.intercept.len()).map(line).collect();
    let chart = Chart {
        title: name(term),
        x,
        y: Axis::around("effect", ends),
        series,
        style: Style::Line,
        has_diagonal: false,
    };
    Panel::Curve(chart, term.effects.get(cuts.len() + 1).map(|own| all_signed(own)))
}

impl<'a> Section<'a> {
    pub(super) fn of(all: &'a Terms) -> Self {
        let (linear, tables): (Vec<&Term>, Vec<&Term>) =
            all.terms.iter().take(MAX_TERMS).partition(|term| term.coefficient.is_some());
        // All panels share a scale, so that a small effect looks small.
        let effects = || tables.iter().flat_map(|term| term.effects.iter().flatten().copied());
        let (least, greatest) = (effects().fold(0.0, f64::min), effects().fold(f64::MIN_POSITIVE, f64::max));
        let panel = |&term: &&'a Term| match &term.axes[..] {
            [Cells { cuts: Some(cuts), .. }] if !cuts.is_empty() => curve(all, term, cuts, [least, greatest]),
            [rows, columns] => {
                let tile = |(cell, effects): (usize, &Vec<f64>)| {
                    let (row, column) = (cell / columns.labels.len(), cell % columns.labels.len());
                    let title =
                        format!("{}; {}: {}", rows.labels[row], columns.labels[column], all_signed(effects));
                    Tile {
                        column,
                        row: rows.labels.len() - 1 - row,
                        share: effects[0] / greatest.max(-least),
                        title,
                    }
                };
                Panel::Pair(name(term), rows, columns, term.effects.iter().enumerate().map(tile).collect())
            }
            axes => {
                let place = |effect: f64| (6.0 + 88.0 * (effect - least) / (greatest - least)).round();
                let mut levels = Vec::from_iter(
                    axes[0]
                        .labels
                        .iter()
                        .zip(&term.effects)
                        .map(|(label, own)| (&**label, &own[..], place(own[0]))),
                );
                levels.sort_by(|a, b| b.1[0].total_cmp(&a.1[0]));
                let n_left_out = levels.len().saturating_sub(MAX_LEVELS);
                let middle = (MAX_LEVELS / 2).min(levels.len());
                levels.drain(middle..middle + n_left_out);
                Panel::Levels(name(term), levels, n_left_out)
            }
        };
        let coefficients = linear
            .into_iter()
            .filter_map(|term| Some((name(term), &term.coefficient.as_ref()?[..])))
            .collect();
        Self { all, coefficients, panels: tables.iter().map(panel).collect() }
    }
}

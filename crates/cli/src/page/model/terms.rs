//! The curves, tables and coefficients of a model that can be read. `templates/model/terms.html` lays them out.

use askama::Template;
use metakin_api::model::{Axis as Cells, Term, Terms};

use super::subject::{NEUTRAL, Subject};
use crate::page::chart::{Axis, Chart, Levels, Series, Style};
use crate::page::filters;
use crate::text::terms::{introduction, name, signed};

/// So many terms are drawn, and so many levels of each.
const MAX_TERMS: usize = 40;
const MAX_LEVELS: usize = 40;

#[derive(Template)]
#[template(path = "model/terms.html")]
pub(super) struct Section<'a> {
    all: &'a Terms,
    /// What the effects are on.
    scale: String,
    coefficients: Vec<(String, &'a [f64])>,
    panels: Vec<Panel<'a>>,
}

enum Panel<'a> {
    /// With the effect of a missing value, if it has one of its own.
    Curve(Chart, Option<String>),
    Levels(Levels),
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

/// One score is about two classes at once, or about a number.
fn colour(all: &Terms, subject: &Subject<'_>, score: usize) -> String {
    all.classes.get(score).map_or(NEUTRAL.to_owned(), |class| subject.colour(Some(class)))
}

fn curve<'a>(all: &Terms, subject: &Subject<'_>, term: &Term, cuts: &[f64], y: Axis) -> Panel<'a> {
    let (Some(&first), Some(&last)) = (cuts.first(), cuts.last()) else { unreachable!("a curve has a cut") };
    let margin = if first < last { (last - first) / 20.0 } else { 0.5 };
    let edges =
        Vec::from_iter([first - margin].into_iter().chain(cuts.iter().copied()).chain([last + margin]));
    let line = |score: usize| {
        let steps = edges.windows(2).zip(&term.effects);
        let points = steps.flat_map(|(ends, own)| [[ends[0], own[score]], [ends[1], own[score]]]).collect();
        Series { colour: colour(all, subject, score), ..subject.series(all.classes.get(score), points) }
    };
    let x = match term.axes[0].part {
        Some(_) => Axis::around(name(term), edges.iter().copied()),
        None => subject.column_axis(&term.axes[0].column, edges.iter().copied()),
    };
    let has_colour = |&score: &usize| all.classes.get(score).is_none_or(|class| subject.has_colour(class));
    let series = (0..all.intercept.len()).filter(has_colour).map(line).collect();
    let chart = Chart { title: name(term), x, y, series, style: Style::Line, diagonal: None };
    Panel::Curve(chart, term.effects.get(cuts.len() + 1).map(|own| all_signed(own)))
}

impl<'a> Section<'a> {
    pub(super) fn of(all: &'a Terms, subject: &Subject<'_>) -> Self {
        let (linear, tables): (Vec<&Term>, Vec<&Term>) =
            all.terms.iter().take(MAX_TERMS).partition(|term| term.coefficient.is_some());
        // All panels share a scale, so that a small effect looks small.
        let effects = || tables.iter().flat_map(|term| term.effects.iter().flatten().copied());
        let (least, greatest) = (effects().fold(0.0, f64::min), effects().fold(f64::MIN_POSITIVE, f64::max));
        let of_target = if all.scale.contains(subject.target) {
            String::new()
        } else {
            format!(" in '{}'", subject.target)
        };
        let scale = Axis::around(format!("effect on {}{of_target}", all.scale), [least, greatest]);
        let scale_title = scale.title.clone();
        let panel = |&term: &&'a Term| match &term.axes[..] {
            [Cells { cuts: Some(cuts), .. }] if !cuts.is_empty() => {
                curve(all, subject, term, cuts, scale.clone())
            }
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
                let row = |(label, own): (&String, &Vec<f64>)| (label.clone(), all_signed(own), own[0]);
                let mut levels = Vec::from_iter(axes[0].labels.iter().zip(&term.effects).map(row));
                levels.sort_by(|a, b| b.2.total_cmp(&a.2));
                let n_left_out = levels.len().saturating_sub(MAX_LEVELS);
                let middle = (MAX_LEVELS / 2).min(levels.len());
                levels.drain(middle..middle + n_left_out);
                let note = (n_left_out > 0).then(|| format!("{n_left_out} levels in between are left out."));
                let mut axis = scale.clone();
                axis.title.extend(
                    all.classes.first().map(|class| format!("; the dots are for {}", subject.named(class))),
                );
                Panel::Levels(Levels {
                    title: name(term),
                    axis,
                    colour: colour(all, subject, 0),
                    rows: levels,
                    note,
                })
            }
        };
        let coefficients = linear
            .into_iter()
            .filter_map(|term| Some((name(term), &term.coefficient.as_ref()?[..])))
            .collect();
        Self { all, scale: scale_title, coefficients, panels: tables.iter().map(panel).collect() }
    }
}

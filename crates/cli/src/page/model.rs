//! The page of a model. This formats what it shows; `templates/model.html` lays it out and escapes it.

use super::terms::Section;
use crate::text::demands;
use askama::Template;
use metakin_api::explain::{Answer, Curve, Dependence, Explanation, Importance};

use super::chart::{Axis, Chart, Series, Style};
use super::filters;
use crate::text::explain::{
    drop, drop_heading, error, error_heading, estimate, group_table, headline, mistakes, moved_outputs,
    score, summary,
};
use crate::text::pieces::{measure_for, percent, significant};

const MAX_IMPORTANCES: usize = 25;

/// Among more classes, the commonest mistakes are listed in place of the matrix.
const MAX_CLASSES: usize = 10;

/// A plot of dependence shows so many classes.
const MAX_LINES: usize = 4;

#[derive(Template)]
#[template(path = "model.html")]
struct Page<'a> {
    answer: &'a Answer,
    found: &'a Explanation,
    curves: Vec<Chart>,
    calibration: Chart,
    importances: Vec<Bar<'a>>,
    dependence: Vec<Panel<'a>>,
    terms: Option<Section<'a>>,
}

/// An importance, with the places of zero, its mean and its spread's ends in percent of the width.
struct Bar<'a> {
    importance: &'a Importance,
    places: [f64; 4],
}

enum Panel<'a> {
    Numbers(Chart),
    /// The column and what it moves; then each level, its mean, and that in percent of the width.
    Levels(&'a str, String, Vec<(&'a str, String, f64)>),
}

/// The explanation as one self-contained page.
pub fn render(answer: &Answer) -> String {
    let found = &answer.explanation;
    let page = Page {
        answer,
        found,
        curves: found.residuals.as_ref().map_or_else(|| curves(&found.curves), |own| residuals(&own.points)),
        calibration: calibration(answer),
        importances: bars(&found.importances[..found.importances.len().min(MAX_IMPORTANCES)]),
        dependence: found.dependence.iter().map(|own| dependence(answer, own)).collect(),
        terms: answer.model.terms.as_ref().map(Section::of),
    };
    page.render().expect("no filter of the template fails")
}

/// A part of a whole in percent; a dash for a whole of nothing.
fn share(part: &usize, rest: &usize) -> String {
    percent((part + rest > 0).then(|| *part as f64 / (part + rest) as f64))
}

/// How dark a cell of the confusion matrix is.
fn shade(rows: &usize, row: &[usize]) -> String {
    format!("{:.2}", *rows as f64 / row.iter().sum::<usize>().max(1) as f64)
}

fn curves(curves: &[Curve]) -> Vec<Chart> {
    let chart = |title: &str, [x, y]: [&str; 2], points: fn(&Curve) -> Vec<[f64; 2]>, has_diagonal| Chart {
        title: title.to_owned(),
        x: Axis::around(x, [0.0, 1.0]),
        y: Axis::around(y, [0.0, 1.0]),
        series: curves
            .iter()
            .map(|curve| Series { name: Some(curve.class.clone()), points: points(curve) })
            .collect(),
        style: Style::Line,
        has_diagonal,
    };
    let roc = |curve: &Curve| {
        let points =
            curve.false_positive_rate.iter().zip(&curve.recall).map(|(&rate, &recall)| [rate, recall]);
        [[0.0; 2]].into_iter().chain(points).collect()
    };
    // In steps, since precision does not run straight between two thresholds.
    let precision = |curve: &Curve| {
        let steps = [&0.0].into_iter().chain(&curve.recall).zip(&curve.recall).zip(&curve.precision);
        steps.flat_map(|((&from, &to), &precision)| [[from, precision], [to, precision]]).collect()
    };
    let both = [
        chart("ROC curve", ["false positive rate", "recall"], roc, true),
        chart("Precision and recall", ["recall", "precision"], precision, false),
    ];
    both.into_iter().filter(|_| !curves.is_empty()).collect()
}

fn against_the_diagonal(
    title: &str,
    titles: [&str; 2],
    points: Vec<[f64; 2]>,
    ends: &[f64],
    style: Style,
) -> Chart {
    let [x, y] = titles.map(|title| Axis::around(title, points.as_flattened().iter().chain(ends).copied()));
    Chart {
        title: title.to_owned(),
        x,
        y,
        series: vec![Series { name: None, points }],
        style,
        has_diagonal: true,
    }
}

fn residuals(points: &[[f64; 2]]) -> Vec<Chart> {
    let residuals = Vec::from_iter(points.iter().map(|&[predicted, number]| [predicted, number - predicted]));
    let of_residuals = Chart {
        title: "Residuals".to_owned(),
        x: Axis::around("predicted", residuals.iter().map(|point| point[0])),
        y: Axis::around("true less predicted", residuals.iter().map(|point| point[1])),
        series: vec![Series { name: None, points: residuals }],
        style: Style::Cloud,
        has_diagonal: false,
    };
    vec![
        against_the_diagonal("True and predicted", ["predicted", "true"], points.to_vec(), &[], Style::Cloud),
        of_residuals,
    ]
}

fn calibration(answer: &Answer) -> Chart {
    let points = answer.explanation.calibration.iter().map(|bin| [bin.predicted, bin.observed]).collect();
    let (titles, ends) = match answer.positive {
        _ if answer.classes.is_empty() => (["mean prediction", "mean true number"], &[][..]),
        Some(_) => (["probability of the class", "share of the class"], &[0.0, 1.0][..]),
        None => (["probability of the likeliest class", "share that is right"], &[0.0, 1.0][..]),
    };
    against_the_diagonal("Calibration", titles, points, ends, Style::LineWithDots)
}

fn bars(importances: &[Importance]) -> Vec<Bar<'_>> {
    let ends = |own: &Importance| [0.0, own.drop, own.drop - own.sd, own.drop + own.sd];
    let all = || importances.iter().flat_map(ends);
    let (least, greatest) = (all().fold(0.0, f64::min), all().fold(f64::MIN_POSITIVE, f64::max));
    let place = |value: f64| (1000.0 * (value - least) / (greatest - least)).round() / 10.0;
    importances.iter().map(|importance| Bar { importance, places: ends(importance).map(place) }).collect()
}

fn dependence<'a>(answer: &Answer, own: &'a Dependence) -> Panel<'a> {
    let mut outputs = moved_outputs(answer, own);
    let Some(values) = &own.values else {
        let means = || own.means.iter().map(|means| means[outputs[0]]);
        let (least, greatest) = (means().fold(f64::MAX, f64::min), means().fold(f64::MIN, f64::max));
        let (least, greatest) = if answer.classes.is_empty() { (least, greatest) } else { (0.0, greatest) };
        let place =
            |mean: f64| (6.0 + 88.0 * (mean - least) / (greatest - least).max(f64::MIN_POSITIVE)).round();
        let levels =
            own.labels.iter().zip(means()).map(|(level, mean)| (&**level, error(answer, mean), place(mean)));
        let moved =
            answer.classes.get(outputs[0]).map_or("prediction".to_owned(), |class| format!("P({class})"));
        return Panel::Levels(&own.column, moved, levels.collect());
    };
    // In the classes' order, so that each of a few has one colour in all plots.
    outputs.truncate(MAX_LINES);
    outputs.sort_unstable();
    let line = |&output: &usize| Series {
        name: answer.classes.get(output).cloned(),
        points: values.iter().zip(&own.means).map(|(&value, means)| [value, means[output]]).collect(),
    };
    let series = Vec::from_iter(outputs.iter().map(line));
    let mut x = Axis::around("", values.iter().copied());
    if own.labels[0].parse::<f64>().is_err() {
        // Dates are named at both ends.
        let day = |place: usize| (values[place], own.labels[place].chars().take(10).collect());
        x.ticks = vec![day(0), day(values.len() - 1)];
    }
    // All plots share a scale, so that a column which hardly matters looks flat.
    let heights =
        answer.explanation.dependence.iter().filter(|other| other.values.is_some()).flat_map(|other| {
            let shown = moved_outputs(answer, other).into_iter().take(MAX_LINES);
            shown.flat_map(|output| other.means.iter().map(move |means| means[output]))
        });
    let y = match answer.classes.is_empty() {
        true => Axis::around("mean prediction", heights),
        false => Axis::around("mean probability", heights.chain([0.0])),
    };
    Panel::Numbers(Chart {
        title: own.column.clone(),
        x,
        y,
        series,
        style: Style::LineWithDots,
        has_diagonal: false,
    })
}

//! The plots of a model's page: its curves, its calibration, and how it follows the leading columns.

use askama::Template;
use metakin_api::date_as_text;
use metakin_api::explain::{Answer, Curve, Dependence};

use super::subject::Subject;
use crate::page::chart::{Axis, Chart, Levels, Style};
use crate::text::explain::{error, moved_outputs};

/// A plot of dependence shows so many classes.
const MAX_LINES: usize = 4;

/// The plots that set predictions beside the truth.
pub(super) fn beside_the_truth(answer: &Answer, subject: &Subject<'_>) -> Vec<Chart> {
    let found = &answer.explanation;
    let mut charts = match &found.residuals {
        Some(residuals) => scatters(subject, &residuals.points),
        None => curves(subject, &found.curves),
    };
    let points = Vec::from_iter(found.calibration.iter().map(|bin| [bin.predicted, bin.observed]));
    let [x, y] = match &answer.positive {
        _ if answer.classes.is_empty() => {
            ["mean predicted", "mean true"].map(|which| subject.axis(which, points.as_flattened().to_vec()))
        }
        Some(class) => ["predicted probability of", "true share of"]
            .map(|which| Axis::of_shares(format!("{which} {}", subject.named(class)), [1.0])),
        None => {
            [format!("probability of the predicted {}", subject.target), "share that is right".to_owned()]
                .map(|title| Axis::of_shares(title, [1.0]))
        }
    };
    let series = vec![subject.series(answer.positive.as_ref(), points)];
    charts.push(Chart {
        title: "Calibration".to_owned(),
        x,
        y,
        series,
        style: Style::LineWithDots,
        diagonal: Some("ideal"),
    });
    charts
}

fn curves(subject: &Subject<'_>, curves: &[Curve]) -> Vec<Chart> {
    let curves = Vec::from_iter(curves.iter().filter(|curve| subject.has_colour(&curve.class)));
    let chart = |title: &str, [x, y]: [&str; 2], points: fn(&Curve) -> Vec<[f64; 2]>, diagonal| Chart {
        title: title.to_owned(),
        x: Axis::of_shares(x, [1.0]),
        y: Axis::of_shares(y, [1.0]),
        series: curves.iter().map(|curve| subject.series(Some(&curve.class), points(curve))).collect(),
        style: Style::Line,
        diagonal,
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
    let recall = "cases found (recall)";
    let both = [
        chart("ROC curve", ["other rows flagged (false positive rate)", recall], roc, Some("guessing")),
        chart("Precision and recall", [recall, "flags that are right (precision)"], precision, None),
    ];
    both.into_iter().filter(|_| !curves.is_empty()).collect()
}

fn scatters(subject: &Subject<'_>, points: &[[f64; 2]]) -> Vec<Chart> {
    let errors = Vec::from_iter(points.iter().map(|&[predicted, number]| [predicted, number - predicted]));
    let cloud = |title: &str, [x, y]: [Axis; 2], points, diagonal| Chart {
        title: title.to_owned(),
        x,
        y,
        series: vec![subject.series(None, points)],
        style: Style::Cloud,
        diagonal,
    };
    let of_errors = [
        subject.axis("predicted", errors.iter().map(|point| point[0])),
        Axis::around(
            format!("true minus predicted {}", subject.quantity()),
            errors.iter().map(|point| point[1]),
        ),
    ];
    let of_both = ["predicted", "true"].map(|which| subject.axis(which, points.as_flattened().to_vec()));
    vec![
        cloud("True and predicted", of_both, points.to_vec(), Some("ideal")),
        cloud("Errors", of_errors, errors, None),
    ]
}

/// A panel for each leading column, as HTML. All share a scale, so that a small effect looks small.
pub(super) fn dependence(answer: &Answer, subject: &Subject<'_>) -> Vec<String> {
    let shown = |own: &Dependence| {
        let has_colour =
            |&output: &usize| answer.classes.get(output).is_none_or(|class| subject.has_colour(class));
        let n_shown = if own.values.is_some() { MAX_LINES } else { 1 };
        Vec::from_iter(moved_outputs(answer, own).into_iter().filter(has_colour).take(n_shown))
    };
    let all = &answer.explanation.dependence;
    let heights = all.iter().flat_map(|own| {
        shown(own).into_iter().flat_map(|output| own.means.iter().map(move |means| means[output]))
    });
    let of = |class: Option<&String>| {
        format!(
            "mean probability of {}",
            class.map_or(format!("each {}", subject.target), |class| subject.named(class))
        )
    };
    let scale = match answer.classes.is_empty() {
        true => subject.axis("mean predicted", heights),
        false => Axis::of_shares(of(answer.positive.as_ref()), heights),
    };
    let panel = |own: &Dependence| {
        let (mut outputs, title, mut axis) = (shown(own), own.column.clone(), scale.clone());
        let Some(values) = &own.values else {
            let (output, class) = (outputs[0], answer.classes.get(outputs[0]));
            let text = |mean: f64| {
                date_as_text(mean.round())
                    .filter(|_| answer.model.predicts_dates)
                    .unwrap_or_else(|| error(answer, mean))
            };
            let rows = own
                .labels
                .iter()
                .zip(&own.means)
                .map(|(level, means)| (level.clone(), text(means[output]), means[output]));
            axis.title = class.map_or(axis.title, |_| of(class));
            return Levels { title, axis, colour: subject.colour(class), rows: rows.collect(), note: None }
                .render();
        };
        outputs.sort_unstable();
        let line = |output: usize| {
            let points = values.iter().zip(&own.means).map(|(&value, means)| [value, means[output]]);
            subject.series(answer.classes.get(output), points.collect())
        };
        let (x, series) =
            (subject.column_axis(&own.column, values.clone()), outputs.into_iter().map(line).collect());
        Chart { title, x, y: axis, series, style: Style::LineWithDots, diagonal: None }.render()
    };
    all.iter().map(|own| panel(own).expect("no filter of the template fails")).collect()
}

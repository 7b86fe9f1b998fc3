//! Logistic or ridge regression on quadratic B-splines of each column, beside the column itself.

use super::linear::{self, Logistic, logistic_cost};
use super::ridge;
use super::settings::{Allowed, Draw, ROBUST_ENCODING, Setting};
use super::{Boundary, Fitted, Hyperparameters, Learner, PLAIN, RankedColumn, TARGET, TableSize, Training};
use crate::data::Encoding;
use crate::predictors::Shape;
use crate::predictors::linear::{Splines, expand};

const KNOTS: Setting = Setting {
    name: "knots",
    allowed: Allowed::Whole(3.0, 32.0),
    default: Some(5.0),
    draw: Draw::Between(3.0, 12.0),
};
const C: Setting = Setting { draw: Draw::Between(0.03, 20.0), ..linear::C };

pub(super) const SPLINES: Learner = Learner {
    id: "splines",
    encoding: Encoding::Robust,
    boundary: Boundary::Additive,
    settings: Hyperparameters::of(&[KNOTS, C, ROBUST_ENCODING, TARGET]),
    classify: Some(|training, settings, _| fit(training, settings)),
    regress: Some(|training, settings, _| regress(training, settings)),
    cost: |shape, settings, effort| {
        let expanded =
            TableSize { width: shape.width + shape.numeric * (settings.real(&KNOTS) + 1.0), ..shape };
        if shape.is_regression() {
            ridge::cost(expanded, false) + shape.preparation()
        } else {
            logistic_cost(expanded, effort) + expanded.preparation()
        }
    },
    nearest: Some(|settings, shape| {
        let linear = match shape.is_regression() {
            true => format!("Ridge({:.3})", 1.0 / settings.real(&C)),
            false => format!("LogisticRegression(C={:?}, max_iter=1000)", settings.real(&C)),
        };
        format!(
            "sklearn.pipeline.make_pipeline(sklearn.preprocessing.SplineTransformer({}, 2, knots=\"quantile\"), \
             sklearn.linear_model.{linear})",
            settings.whole(&KNOTS),
        )
    }),
    takes_any_loss: true,
    ..PLAIN
};

fn knots(training: &Training, settings: Hyperparameters) -> Vec<Vec<f64>> {
    let last = settings.whole(&KNOTS) - 1;
    let of_column = |column: &RankedColumn| {
        let quantile =
            |knot: usize| column.levels[column.sorted[knot * (column.sorted.len() - 1) / last].1 as usize];
        let mut knots = Vec::from_iter((0..=last).map(quantile).filter(|_| column.levels.len() > 2));
        knots.dedup();
        knots
    };
    training.ranked().iter().map(of_column).collect()
}

fn regress(training: &Training, settings: Hyperparameters) -> Fitted {
    let knots = knots(training, settings);
    let expanded = training.with_columns(expand(&training.x, &knots));
    Ok(Shape::from(Splines {
        knots,
        linear: ridge::fit(&expanded, settings, Some(1.0 / settings.real(&C)))?,
    }))
}

fn fit(training: &Training, settings: Hyperparameters) -> Fitted {
    let knots = knots(training, settings);
    let linear = Logistic::with(settings.real(&C)).solve(&training.with_columns(expand(&training.x, &knots)));
    Ok(Shape::from(Splines { knots, linear }))
}

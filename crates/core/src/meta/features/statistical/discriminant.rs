//! Statistics that set the columns against the classes.

use super::NOT_CONVERGED;
use crate::data::classes::ByClass;
use crate::meta::features::view::Intermediate;
use crate::meta::features::{Computed, NOT_NEGATIVE, Reason, Section, UNIT, View, count, many, one};
use crate::numeric::Matrix;
use crate::numeric::linalg::{
    Axes, centred, class_means, inverse_norms, scale_columns, spectrum, within_classes,
};
use crate::numeric::simd::squared_distance;
use crate::numeric::statistics::argmax;

/// An eigenvalue of columns of unit length that is smaller than this is rounding.
const SINGULAR: f64 = 1e-11;

pub(super) fn register(section: &mut Section<'_>) {
    section.add_many(
        "can_cor",
        UNIT,
        "The canonical correlations r between the columns and the classes",
        |view| many(squares(view)?.into_iter().map(f64::sqrt)),
    );
    section.add("nr_disc", NOT_NEGATIVE, "The number of canonical correlations", |view| {
        count(squares(view)?.len())
    });
    section.add("p_trace", NOT_NEGATIVE, "Pillai's trace, Σ r²", |view| one(squares(view)?.iter().sum()));
    section.add("w_lambda", UNIT, "Wilks' lambda, Π (1 − r²)", |view| {
        one(squares(view)?.iter().map(|square| 1.0 - square).product())
    });
    section.add("lh_trace", NOT_NEGATIVE, "The Lawley-Hotelling trace, Σ r² / (1 − r²)", |view| {
        one(roots(view)?.iter().sum())
    });
    section.add("roy_root", NOT_NEGATIVE, "Roy's largest root, the greatest r² / (1 − r²)", |view| {
        one(roots(view)?[0])
    });
    section.add(
        "sd_ratio",
        NOT_NEGATIVE,
        "exp(M / (columns × (rows − classes))), for Box's M test of equal class covariances",
        sd_ratio,
    );
    section.add(
        "gravity",
        NOT_NEGATIVE,
        "The distance between the centres of the largest and the smallest class",
        |view| {
            let counts = view.task.class_counts();
            let largest = argmax(&counts);
            let smallest = (0..counts.len())
                .filter(|&class| class != largest)
                .min_by_key(|&class| counts[class])
                .unwrap_or(largest);
            let means = class_means(view.x(), view.task.labels(), &counts);
            one(squared_distance(means.row(largest), means.row(smallest)).sqrt())
        },
    );
}

/// The squared canonical correlations, falling.
struct Canonical(Result<Vec<f64>, Reason>);

impl Intermediate for Canonical {
    fn compute(view: &View<'_>) -> Self {
        let (mut x, counts) = (centred(view.x()), view.task.class_counts());
        let factors = inverse_norms(&x);
        scale_columns(&mut x, &factors);
        let means = class_means(&x, view.task.labels(), &counts);
        let between = Matrix::from_fn(counts.len(), x.n_columns(), |class, column| {
            means.row(class)[column] * (counts[class] as f64).sqrt()
        });
        let squares = || {
            let axes = Axes::of(&x, SINGULAR).ok_or(NOT_CONVERGED)?;
            if axes.values.is_empty() {
                return Err("every column is constant");
            }
            let squares = spectrum(&axes.whiten(&between)).ok_or(NOT_CONVERGED)?;
            Ok(squares.into_iter().take(counts.len() - 1).map(|square| square.min(1.0)).collect())
        };
        Self(squares())
    }
}

fn squares(view: &View<'_>) -> Result<Vec<f64>, Reason> {
    view.get::<Canonical>().0.clone()
}

fn roots(view: &View<'_>) -> Result<Vec<f64>, Reason> {
    let squares = squares(view)?;
    if squares.first().is_none_or(|square| 1.0 - square < 1e-9) {
        return Err(
            "a linear function of the columns separates classes without any spread, so it is infinite",
        );
    }
    Ok(squares.iter().map(|square| square / (1.0 - square)).collect())
}

fn sd_ratio(view: &View<'_>) -> Computed {
    const IS_SINGULAR: Reason = "the covariance matrix of a class is singular";
    let (counts, by_class, width) = (view.task.class_counts(), view.get::<ByClass>(), view.x().n_columns());
    if counts.iter().any(|&count| count <= width) {
        return Err(IS_SINGULAR);
    }
    let mut within =
        within_classes(view.x(), view.task.labels(), &class_means(view.x(), view.task.labels(), &counts));
    let factors = inverse_norms(&within);
    scale_columns(&mut within, &factors);
    let weighted_log_determinant = |rows: &Matrix, degrees: f64| match spectrum(rows).ok_or(NOT_CONVERGED)? {
        values if values[width - 1] < SINGULAR => Err(IS_SINGULAR),
        values => Ok(degrees * values.iter().map(|value| (value / degrees).ln()).sum::<f64>()),
    };
    let (m, n_classes) = (width as f64, counts.len() as f64);
    let degrees = view.n_rows() - n_classes;
    let (mut statistic, mut inverses) = (weighted_log_determinant(&within, degrees)?, -1.0 / degrees);
    for places in by_class.ranges() {
        let degrees = places.len() as f64 - 1.0;
        statistic -= weighted_log_determinant(&within.select_rows(&by_class.order[places]), degrees)?;
        inverses += 1.0 / degrees;
    }
    let correction = 1.0 - (2.0 * m * m + 3.0 * m - 1.0) / (6.0 * (m + 1.0) * (n_classes - 1.0)) * inverses;
    one((correction * statistic / (m * degrees)).exp())
}

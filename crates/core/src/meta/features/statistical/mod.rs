//! Statistics of the encoded columns: each alone, in pairs, and against the classes.

mod discriminant;
mod normality;

use rayon::prelude::*;

use super::general::Distinct;
use super::view::Intermediate;
use super::{
    ANY, Cost, Group, MetaFeature, NOT_NEGATIVE, RIVOLLI, Range, Section, UNIT, View, count, many, ratio,
    some,
};
use crate::numeric::Matrix;
use crate::numeric::linalg::{centred, column_products, spectrum};
use crate::numeric::statistics::{Moments, mean, quantile, sorted};

pub(super) const NOT_CONVERGED: &str = "the eigenvalues did not converge";
const ONE_COLUMN: &str = "there are not two columns that vary";

pub(super) fn register(entries: &mut Vec<MetaFeature>) {
    let mut section = Section::new(entries, Group::Statistical, RIVOLLI, Cost::Linear);
    discriminant::register(&mut section);
    section.needs_target = false;
    type Statistic<Of> = (&'static str, Range, &'static str, fn(&Of) -> f64);
    let of_moments: [Statistic<Moments>; 5] = [
        ("mean", ANY, "Each column's mean", |moments| moments.mean),
        ("sd", NOT_NEGATIVE, "Each column's standard deviation s, with divisor n − 1", |moments| {
            moments.deviation
        }),
        ("var", NOT_NEGATIVE, "Each column's variance s²", |moments| moments.deviation.powi(2)),
        ("skewness", ANY, "Each column's mean of (x − μ)³ / s³", |moments| moments.skewness),
        ("kurtosis", (Some(-3.0), None), "Each column's mean of (x − μ)⁴ / s⁴, less 3", |moments| {
            moments.kurtosis
        }),
    ];
    for (id, range, meaning, pick) in of_moments {
        section.add_many(id, range, meaning, move |view| {
            some(view.get::<Vec<Moments>>().iter().map(pick), "every column is constant")
        });
    }
    let of_order: [Statistic<Order>; 9] = [
        ("min", ANY, "Each column's least value", |order| order.quartiles[0]),
        ("max", ANY, "Each column's greatest value", |order| order.quartiles[4]),
        ("range", NOT_NEGATIVE, "Each column's greatest value less its least", |order| {
            order.quartiles[4] - order.quartiles[0]
        }),
        ("median", ANY, "Each column's median", |order| order.quartiles[2]),
        ("iq_range", NOT_NEGATIVE, "Each column's interquartile range", |order| {
            order.quartiles[3] - order.quartiles[1]
        }),
        ("mad", NOT_NEGATIVE, "1.4826 × each column's median distance from its median", |order| {
            order.median_deviation
        }),
        ("t_mean", ANY, "Each column's mean without its lowest and highest fifth", |order| {
            order.trimmed_mean
        }),
        ("g_mean", NOT_NEGATIVE, "The geometric mean of each column without negative values", |order| {
            order.geometric_mean
        }),
        ("h_mean", NOT_NEGATIVE, "The harmonic mean of each column without negative values", |order| {
            order.harmonic_mean
        }),
    ];
    for (id, range, meaning, pick) in of_order {
        section.add_many(id, range, meaning, move |view| {
            some(view.get::<Vec<Order>>().iter().map(pick), "every column has negative values")
        });
    }
    section.add(
        "nr_outliers",
        NOT_NEGATIVE,
        "The number of columns with a value 1.5 interquartile ranges past a quartile",
        |view| count(view.get::<Vec<Order>>().iter().filter(|order| order.has_outlier()).count()),
    );
    section.add(
        "nr_norm",
        NOT_NEGATIVE,
        "The number of columns that pass the Shapiro-Wilk test at 5%, on up to 5,000 rows",
        |view| count(normality::count_normal(view.x())),
    );
    section.add_many(
        "sparsity",
        UNIT,
        "Each column's (rows per distinct value − 1) / (rows − 1), before encoding",
        |view| {
            many(
                view.get::<Distinct>()
                    .0
                    .iter()
                    .map(|&distinct| (view.n_rows() / distinct.max(1) as f64 - 1.0) / (view.n_rows() - 1.0)),
            )
        },
    );
    section.add_many("cov", NOT_NEGATIVE, "The absolute covariance of each pair of columns", |view| {
        some(view.get::<Scatter>().pairs(|product, _, _| product.abs() / (view.n_rows() - 1.0)), ONE_COLUMN)
    });
    section.add_many("cor", UNIT, "The absolute correlation of each pair of columns", |view| {
        some(correlations(view), ONE_COLUMN)
    });
    section.add(
        "nr_cor_attr",
        UNIT,
        "The share of pairs of columns whose absolute correlation is at least 0.5",
        |view| {
            let correlations = correlations(view);
            ratio(
                correlations.iter().filter(|&&value| value >= 0.5).count() as f64,
                correlations.len() as f64,
                ONE_COLUMN,
            )
        },
    );
    section.add_many(
        "eigenvalues",
        NOT_NEGATIVE,
        "The eigenvalues of the covariance matrix, falling",
        |view| many(view.get::<Spectrum>().0.clone().ok_or(NOT_CONVERGED)?),
    );
}

fn each_column<T: Send>(x: &Matrix, work: impl Fn(Vec<f64>) -> T + Sync) -> Vec<T> {
    let checked = |column| {
        crate::base::runtime::checkpoint();
        work(x.column(column).collect())
    };
    (0..x.n_columns()).into_par_iter().map(checked).collect()
}

impl Intermediate for Vec<Moments> {
    fn compute(view: &View<'_>) -> Self {
        each_column(view.x(), |values| Moments::of(&values))
    }
}

/// What a column's sorted values tell.
struct Order {
    quartiles: [f64; 5],
    median_deviation: f64,
    trimmed_mean: f64,
    geometric_mean: f64,
    harmonic_mean: f64,
}

impl Order {
    fn has_outlier(&self) -> bool {
        let [least, lower, _, upper, greatest] = self.quartiles;
        least < lower - 1.5 * (upper - lower) || greatest > upper + 1.5 * (upper - lower)
    }
}

impl Intermediate for Vec<Order> {
    fn compute(view: &View<'_>) -> Self {
        each_column(view.x(), |values| {
            let (n_rows, rising) = (values.len(), sorted(values));
            let quartiles = [0.0, 0.25, 0.5, 0.75, 1.0].map(|level| quantile(&rising, level));
            let mean_of = |map: fn(f64) -> f64, back: fn(f64) -> f64| match rising[0] {
                ..0.0 => f64::NAN,
                0.0 => 0.0,
                _ => back(rising.iter().map(|&value| map(value)).sum::<f64>() / n_rows as f64),
            };
            Order {
                quartiles,
                median_deviation: 1.4826
                    * quantile(&sorted(rising.iter().map(|value| (value - quartiles[2]).abs())), 0.5),
                trimmed_mean: mean(&rising[n_rows / 5..n_rows - n_rows / 5]),
                geometric_mean: mean_of(f64::ln, f64::exp),
                harmonic_mean: mean_of(f64::recip, f64::recip),
            }
        })
    }
}

/// The sums of products of the centred columns.
struct Scatter(Matrix);

impl Intermediate for Scatter {
    fn compute(view: &View<'_>) -> Self {
        // The pairs of more columns than this would not fit in memory.
        const MAX_COLUMNS: usize = 5000;
        let (x, width) = (view.x(), view.x().n_columns());
        let centred = if width > MAX_COLUMNS {
            view.note(format!(
                "cov, cor and nr_cor_attr saw the pairs of {MAX_COLUMNS} evenly spaced columns"
            ));
            centred(&Matrix::from_fn(x.n_rows(), MAX_COLUMNS, |row, column| {
                x.row(row)[column * width / MAX_COLUMNS]
            }))
        } else {
            centred(x)
        };
        Self(column_products(&centred, &centred))
    }
}

impl Scatter {
    /// `value(product, square, square)` for each pair of columns.
    fn pairs(&self, value: impl Fn(f64, f64, f64) -> f64) -> Vec<f64> {
        let squares: Vec<f64> =
            self.0.rows().enumerate().map(|(column, products)| products[column]).collect();
        let mut values = Vec::with_capacity(squares.len() * squares.len() / 2);
        for (column, products) in self.0.rows().enumerate() {
            values.extend(
                products[..column]
                    .iter()
                    .zip(&squares)
                    .map(|(&product, &square)| value(product, squares[column], square)),
            );
        }
        values
    }
}

fn correlations(view: &View<'_>) -> Vec<f64> {
    view.get::<Scatter>().pairs(|product, a, b| (product.abs() / (a.sqrt() * b.sqrt())).clamp(0.0, 1.0))
}

/// The eigenvalues of the covariance matrix, falling, one for each column.
pub(super) struct Spectrum(pub Option<Vec<f64>>);

impl Intermediate for Spectrum {
    fn compute(view: &View<'_>) -> Self {
        Self(spectrum(&centred(view.x())).map(|mut values| {
            values.resize(view.x().n_columns(), 0.0);
            values.into_iter().map(|value| value / (view.n_rows() - 1.0)).collect()
        }))
    }
}

//! The 12 complexity measures for regression of Lorena et al. (2018), on columns and a target that span 0 to 1.

mod correlation;
#[cfg(test)]
mod tests;

use rand::RngExt;

use super::statistical::NOT_CONVERGED;
use super::view::Intermediate;
use super::{Computed, Cost, Group, MetaFeature, NOT_NEGATIVE, Section, UNIT, View, one};
use crate::base::random::stream;
use crate::data::{Affine, Scaling, TaskKind};
use crate::numeric::Matrix;
use crate::numeric::distance::{Nearest, Pairs, Panel};
use crate::numeric::linalg::least_squares_residuals;
use crate::numeric::simd::{SquaredEuclidean, squared_distance};
use crate::numeric::statistics::{descending_order, extremes, mean};
use correlation::Correlations;

/// Their ids.
#[rustfmt::skip]
pub(crate) const OF_REGRESSION: [&str; 12] = [
    "regression.c1", "regression.c2", "regression.c3", "regression.c4", "regression.l1", "regression.l2",
    "regression.l3", "regression.s1", "regression.s2", "regression.s3", "regression.s4", "regression.t2",
];

pub(super) fn register(entries: &mut Vec<MetaFeature>) {
    let mut section = Section::new(entries, Group::Regression, "Lorena et al. (2018)", Cost::Linear);
    section.task = Some(TaskKind::Regression);
    let [c1, c2, c3, c4, l1, l2, l3, s1, s2, s3, s4, t2] = OF_REGRESSION;
    section.add(
        c1,
        UNIT,
        "The greatest size of a column's rank correlation with the target: high is easy",
        |view| one(extremes(view.get::<Correlations>().sizes()?).1),
    );
    section.add(c2, UNIT, "The mean size of those correlations: high is easy", |view| {
        one(mean(&view.get::<Correlations>().sizes()?))
    });
    section.cost = Cost::Model;
    section.add(
        c3,
        UNIT,
        "The least share of rows that must go for some column's correlation to exceed 0.9",
        |view| one(view.get::<Correlations>().least_share_dropped(&view.get())),
    );
    section.add(
        c4,
        UNIT,
        "The share of rows that no line in one column, tried one after another, fits within 0.1",
        |view| one(view.get::<Correlations>().share_left(&view.get())),
    );
    section.cost = Cost::Linear;
    section.add(l1, UNIT, "The mean absolute error of least squares", |view| {
        of_residuals(view, 1, |own| own[0].abs())
    });
    section.add(l2, UNIT, "The mean squared error of least squares", |view| {
        of_residuals(view, 1, |own| own[0] * own[0])
    });
    section.add(l3, UNIT, "Its mean squared error between rows that are adjacent in the target", |view| {
        of_residuals(view, 2, |own| (own[0] * own[0] + own[0] * own[1] + own[1] * own[1]) / 3.0)
    });
    section.cost = Cost::Quadratic;
    section.add(s1, UNIT, "The differences of the target along a minimum spanning tree, per row", |view| {
        let Rows { x, y, .. } = &*view.get();
        let edges = Panel::of(x).spanning_tree::<SquaredEuclidean>();
        one(edges.into_iter().map(|(a, b)| (y[a] - y[b]).abs()).sum::<f64>() / view.n_rows())
    });
    section
        .add(
            s2,
            NOT_NEGATIVE,
            "The distances between rows that are adjacent in the target, per row",
            |view| {
                let Rows { x, rising, .. } = &*view.get();
                one(rising
                    .windows(2)
                    .map(|pair| squared_distance(x.row(pair[0]), x.row(pair[1])).sqrt())
                    .sum::<f64>()
                    / view.n_rows())
            },
        )
        .cost = Cost::Linear;
    section.add(s3, UNIT, "The squared error of the nearest neighbour, each row left out in turn", |view| {
        let Rows { x, y, .. } = &*view.get();
        error_of_the_nearest(Pairs::within(&Panel::of(x)), y, y)
    });
    section.add(
        s4,
        UNIT,
        "Its squared error on rows made up between two that are adjacent in the target",
        |view| {
            let (Rows { x, y, rising }, mut random) = (&*view.get(), stream(view.seed, "s4", 0));
            let shares = Vec::from_iter((1..y.len()).map(|_| random.random::<f64>()));
            let between = |place: usize, of: &dyn Fn(usize) -> f64| {
                (1.0 - shares[place]) * of(rising[place]) + shares[place] * of(rising[place + 1])
            };
            let made_up = Matrix::from_fn(shares.len(), x.n_columns(), |place, column| {
                between(place, &|row| x.row(row)[column])
            });
            let targets = Vec::from_iter((0..shares.len()).map(|place| between(place, &|row| y[row])));
            error_of_the_nearest(Pairs::between(&Panel::of(&made_up), &Panel::of(x)), &targets, y)
        },
    );
    section.cost = Cost::Linear;
    section.add(t2, NOT_NEGATIVE, "Rows per encoded column: high is easy", |view| {
        one(view.n_rows() / view.encoder.width() as f64)
    });
}

/// The columns and the target, scaled whatever the query says.
struct Rows {
    x: Matrix,
    y: Vec<f64>,
    /// The rows by rising target, and on a tie in their own order.
    rising: Vec<usize>,
}

impl Intermediate for Rows {
    fn compute(view: &View<'_>) -> Self {
        let (task, all) = (view.task, Vec::from_iter(0..view.task.n_rows()));
        let numbers = task.numbers().expect("these measures are asked of regressions only");
        let scale = Affine::fit(numbers.iter().copied(), Scaling::MinMax);
        Self {
            x: task.encoder(all.iter().copied(), Scaling::MinMax).encode(task.features(), &all),
            y: numbers.iter().map(|&number| scale.apply(number)).collect(),
            rising: descending_order(&Vec::from_iter(numbers.iter().map(|number| -number))),
        }
    }
}

/// The residuals of least squares, by rising target.
struct Residuals(Option<Vec<f64>>);

impl Intermediate for Residuals {
    fn compute(view: &View<'_>) -> Self {
        let Rows { x, y, rising } = &*view.get();
        Self(least_squares_residuals(x, y).map(|all| rising.iter().map(|&row| all[row]).collect()))
    }
}

/// The mean of a term for each run of so many residuals.
fn of_residuals(view: &View<'_>, length: usize, term: fn(&[f64]) -> f64) -> Computed {
    one(mean(&Vec::from_iter(
        view.get::<Residuals>().0.as_ref().ok_or(NOT_CONVERGED)?.windows(length).map(term),
    )))
}

fn error_of_the_nearest(pairs: Pairs<'_, f64>, of_queries: &[f64], of_references: &[f64]) -> Computed {
    let nearest = pairs.reduce::<SquaredEuclidean, _>(&Nearest { k: 1 });
    one(mean(&Vec::from_iter(
        nearest.iter().zip(of_queries).map(|(nearest, own)| (of_references[nearest[0].1] - own).powi(2)),
    )))
}

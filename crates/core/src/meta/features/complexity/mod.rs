//! The 22 complexity measures of Lorena et al. (2019). All but C1 rise with the difficulty of the task.

mod bits;
mod graph;
mod linear_svm;
pub(crate) mod neighbourhood;
mod pairwise;
mod synthetic;

use neighbourhood::{Borderline, Neighbourhoods};

use super::clustering::SumsOfSquares;
use super::statistical::{NOT_CONVERGED, Spectrum};
use super::{Cost, Group, MetaFeature, NOT_NEGATIVE, Reason, Section, UNIT, View, one, ratio};
use crate::numeric::statistics::{entropy, extremes};

pub(super) fn register(entries: &mut Vec<MetaFeature>) {
    let mut section = Section::new(entries, Group::Complexity, "Lorena et al. (2019)", Cost::Linear);
    section.add(
        "f1",
        UNIT,
        "1 / (1 + the best column's Fisher ratio): high if no column separates the classes",
        |view| {
            let SumsOfSquares { between, within } = &*view.get();
            one(1.0
                / (1.0
                    + extremes(between.iter().zip(within).map(|(between, within)| between / within))
                        .1
                        .max(0.0)))
        },
    );
    section.add(
        "c1",
        UNIT,
        "The entropy of the class over its greatest possible value: 1 if the classes are balanced",
        |view| one((entropy(&view.task.class_counts()) / (view.task.n_classes() as f64).log2()).min(1.0)),
    );
    section.add("c2", UNIT, "1 − 1 / the imbalance ratio: 0 if the classes are balanced", |view| {
        one(imbalance(&view.task.class_counts()))
    });

    section.cost = Cost::Model;
    pairwise::register(&mut section);

    section.cost = Cost::Quadratic;
    let total = |view: &View<'_>, pick: fn(&neighbourhood::Row) -> f64| {
        view.get::<Neighbourhoods>().rows.iter().map(pick).sum::<f64>()
    };
    section.add(
        "n1",
        UNIT,
        "The share of rows that a minimum spanning tree joins to another class",
        |view| {
            one(view.get::<Borderline>().0.iter().filter(|&&borderline| borderline).count() as f64
                / view.n_rows())
        },
    );
    let meaning = "The distances to the nearest row of the same class, as a share of those and the ones to \
     another class";
    section.add("n2", UNIT, meaning, move |view| {
        let own = total(view, |row| if row.friend.is_finite() { row.friend } else { 0.0 });
        let other = total(view, |row| if row.friend.is_finite() { row.enemy } else { 0.0 });
        ratio(
            own,
            own + other,
            "each row is alone in its class, or has a duplicate in its own class and in another",
        )
    });
    section.add("n3", UNIT, "The error of the nearest neighbour, each row left out in turn", move |view| {
        one(total(view, |row| row.is_misled.into()) / view.n_rows())
    });
    section.add(
        "n4",
        UNIT,
        "The error of the nearest neighbour on rows made up between two rows of a class",
        |view| one(neighbourhood::error_on_synthetic_rows(view)),
    );
    section.add("t1", UNIT, "The number of one-class balls that cover the rows, per row", |view| {
        one(neighbourhood::count_covering_balls(view) as f64 / view.n_rows())
    });
    section.add(
        "lsc",
        UNIT,
        "1 − the mean share of rows that lie nearer to a row than any of another class",
        move |view| one(1.0 - total(view, |row| row.local_set as f64) / view.n_rows().powi(2)),
    );
    graph::register(&mut section);

    (section.cost, section.needs_target) = (Cost::Linear, false);
    section.add("t2", NOT_NEGATIVE, "Encoded columns per row", |view| {
        one(view.x().n_columns() as f64 / view.n_rows())
    });
    section.add("t3", UNIT, "The principal components that hold 95% of the variance, per row", |view| {
        one(components(view)? / view.n_rows())
    });
    section.add("t4", UNIT, "Those components, per encoded column", |view| {
        one(components(view)? / view.x().n_columns() as f64)
    });
}

/// C2 of these class sizes, of which at least two are above zero.
pub fn imbalance(class_counts: &[usize]) -> f64 {
    let (n_rows, n_classes) = (class_counts.iter().sum::<usize>(), class_counts.len() as f64);
    let odds: f64 = class_counts.iter().map(|&count| count as f64 / (n_rows - count) as f64).sum();
    (1.0 - n_classes / (n_classes - 1.0) / odds).max(0.0)
}

fn components(view: &View<'_>) -> Result<f64, Reason> {
    let variances = view.get::<Spectrum>().0.clone().ok_or(NOT_CONVERGED)?;
    let mut wanted = 0.95 * variances.iter().sum::<f64>();
    let still_wanted = |variance: &&f64| {
        let before = wanted;
        wanted -= **variance;
        before > 0.0
    };
    Ok(variances.iter().take_while(still_wanted).count() as f64)
}

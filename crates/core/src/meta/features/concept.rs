//! How labels vary among neighbours. Distances d are Euclidean, on m columns that always span 0 to 1.

use super::view::Intermediate;
use super::{Cost, Group, MetaFeature, NOT_NEGATIVE, Range, Section, UNIT, View, some};
use crate::data::Scale;
use crate::numeric::distance::{Pairs, Panel, WholeRow};
use crate::numeric::simd::SquaredEuclidean;

pub(super) fn register(entries: &mut Vec<MetaFeature>) {
    let mut section = Section::new(
        entries,
        Group::Concept,
        "Vilalta (1999) and Vilalta and Drissi (2002), as pymfe has it",
        Cost::Quadratic,
    );
    type Reading = fn(&Row) -> f64;
    let measures: [(&str, Range, bool, &str, Reading); 4] = [
        (
            "conceptvar",
            UNIT,
            true,
            "Each row's share of other classes, with rows weighing 2^(−2d / (√m − d))",
            |row| row.unlike / row.weight,
        ),
        (
            "wg_dist",
            NOT_NEGATIVE,
            false,
            "Each row's mean distance to the others, under the same weights",
            |row| row.distance / row.weight,
        ),
        (
            "impconceptvar",
            NOT_NEGATIVE,
            true,
            "Each row's sum of 2^−⌈d⌉ over the rows of other classes",
            |row| row.ring_unlike,
        ),
        ("cohesiveness", NOT_NEGATIVE, false, "Each row's sum of 2^−⌈d⌉ over all other rows", |row| {
            row.ring_weight
        }),
    ];
    for (id, range, needs_target, meaning, pick) in measures {
        section.needs_target = needs_target;
        section.add_many(id, range, meaning, move |view| {
            some(view.get::<Vec<Row>>().iter().map(pick), "all rows are as far apart as can be")
        });
    }
}

/// One row's weighted sums over the others.
#[derive(Default)]
struct Row {
    weight: f64,
    unlike: f64,
    distance: f64,
    ring_weight: f64,
    ring_unlike: f64,
}

impl Intermediate for Vec<Row> {
    fn compute(view: &View<'_>) -> Self {
        let (x, labels) = (
            view.task.matrix(Scale::MinMax).expect("scaled values are never too large"),
            view.task.strata().of_rows(),
        );
        let diameter = (x.n_columns() as f64).sqrt();
        let rings: Vec<f64> = (0..diameter as i32 + 3).map(|ring| 0.5f64.powi(ring.max(1))).collect();
        let sum_up = WholeRow::new(labels.len(), |query, squared: &mut [f64], (): &mut ()| {
            let mut row = Row::default();
            for (squared, &label) in squared.iter().zip(labels).filter(|(squared, _)| squared.is_finite()) {
                let (distance, unlike) = (squared.sqrt(), f64::from(label != labels[query]));
                let weight = (-2.0 * distance / (diameter - distance).max(1e-9)).exp2();
                let ring_weight = rings[distance as usize + usize::from(distance > distance as usize as f64)];
                row.weight += weight;
                row.unlike += weight * unlike;
                row.distance += weight * distance;
                row.ring_weight += ring_weight;
                row.ring_unlike += ring_weight * unlike;
            }
            row
        });
        Pairs::within(&Panel::of(&x)).reduce::<SquaredEuclidean, _>(&sum_up)
    }
}

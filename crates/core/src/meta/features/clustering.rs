//! How good a clustering the classes are, by Euclidean distance.

use super::view::Intermediate;
use super::{
    Computed, Cost, Group, MetaFeature, NOT_NEGATIVE, Reason, SIGNED_UNIT, Section, View, count, one, ratio,
};
use crate::data::classes::ByClass;
use crate::numeric::distance::{Pairs, Panel, WholeRow};
use crate::numeric::linalg::{centred, class_means, column_squares, dot, within_classes};
use crate::numeric::simd::{SquaredEuclidean, squared_distance, sum_roots};
use crate::numeric::statistics::{entropy, extremes};

const NO_SPREAD: Reason = "the rows of each class are identical";

pub(super) fn register(entries: &mut Vec<MetaFeature>) {
    let mut section = Section::new(
        entries,
        Group::Clustering,
        "Pimentel and de Carvalho (2019), as pymfe has it",
        Cost::Linear,
    );
    section.add("nre", NOT_NEGATIVE, "The entropy of the class, in nats", |view| {
        one(entropy(&view.task.class_counts()) * std::f64::consts::LN_2)
    });
    section.add("sc", NOT_NEGATIVE, "The number of classes with fewer than 15 rows", |view| {
        count(view.task.class_counts().iter().filter(|&&rows| rows < 15).count())
    });
    section.add(
        "ch",
        NOT_NEGATIVE,
        "The Calinski-Harabasz index: variance between classes over that within",
        |view| {
            let SumsOfSquares { between, within } = &*view.get();
            let n_classes = view.task.n_classes() as f64;
            ratio(
                between.iter().sum::<f64>() * (view.n_rows() - n_classes),
                within.iter().sum::<f64>() * (n_classes - 1.0),
                NO_SPREAD,
            )
        },
    );
    section.add(
        "vdb",
        NOT_NEGATIVE,
        "The Davies-Bouldin index: each class's worst ratio of spread to separation, averaged",
        davies_bouldin,
    );
    section.cost = Cost::Quadratic;
    let total = |view: &View<'_>, pick: fn(&Row) -> f64| view.get::<Vec<Row>>().iter().map(pick).sum::<f64>();
    section.add("sil", SIGNED_UNIT, "The mean silhouette", move |view| {
        one(total(view, |row| row.silhouette) / view.n_rows())
    });
    section.add(
        "int",
        NOT_NEGATIVE,
        "The mean distance between the rows of two classes, averaged over pairs of classes",
        move |view| {
            one(total(view, |row| row.between) / (view.task.n_classes() * (view.task.n_classes() - 1)) as f64)
        },
    );
    section.add(
        "vdu",
        NOT_NEGATIVE,
        "Dunn's index, with each gap between two classes divided by the product of their sizes",
        |view| {
            let rows = view.get::<Vec<Row>>();
            ratio(
                extremes(rows.iter().map(|row| row.gap)).0,
                extremes(rows.iter().map(|row| row.farthest_own)).1,
                NO_SPREAD,
            )
        },
    );
    section.add(
        "pb",
        SIGNED_UNIT,
        "The correlation between two rows' distance and their being of one class",
        move |view| {
            let n_pairs = view.n_rows() * (view.n_rows() - 1.0);
            let alike = view.task.class_counts().iter().map(|&rows| (rows * (rows - 1)) as f64).sum::<f64>()
                / n_pairs;
            let mean = total(view, |row| row.all) / n_pairs;
            let variance = total(view, |row| row.squares) / n_pairs - mean * mean;
            let spread =
                if variance > 1e-12 * mean * mean { (variance * alike * (1.0 - alike)).sqrt() } else { 0.0 };
            let covariance = (total(view, |row| row.own) / n_pairs - alike * mean).clamp(-spread, spread);
            ratio(covariance, spread, "all distances are equal, or no class has two rows")
        },
    );
}

/// Each column's sum of squares between the classes, and within them.
pub(super) struct SumsOfSquares {
    pub between: Vec<f64>,
    pub within: Vec<f64>,
}

impl Intermediate for SumsOfSquares {
    fn compute(view: &View<'_>) -> Self {
        let (labels, counts) = (view.task.labels(), view.task.class_counts());
        let x = centred(view.x());
        let means = class_means(&x, labels, &counts);
        let between =
            |column| means.column(column).zip(&counts).map(|(mean, &rows)| rows as f64 * mean * mean).sum();
        let between: Vec<f64> = (0..x.n_columns()).map(between).collect();
        let mut within = column_squares(&within_classes(&x, labels, &means));
        // What rounding leaves of a column that is constant within each class is no spread.
        within
            .iter_mut()
            .zip(&between)
            .filter(|(within, between)| **within < 1e-24 * **between)
            .for_each(|(within, _)| *within = 0.0);
        Self { between, within }
    }
}

fn davies_bouldin(view: &View<'_>) -> Computed {
    let (labels, counts) = (view.task.labels(), view.task.class_counts());
    let (centres, mut spreads) = (class_means(view.x(), labels, &counts), vec![0.0; counts.len()]);
    for (row, &label) in view.x().rows().zip(labels) {
        spreads[label as usize] +=
            squared_distance(row, centres.row(label as usize)).sqrt() / counts[label as usize] as f64;
    }
    let mut sum = 0.0;
    for (a, centre) in centres.rows().enumerate() {
        let others = (0..counts.len()).filter(|&b| b != a);
        sum += extremes(
            others.map(|b| (spreads[a] + spreads[b]) / squared_distance(centre, centres.row(b)).sqrt()),
        )
        .1;
    }
    if sum.is_finite() { one(sum / counts.len() as f64) } else { Err("two classes have the same centre") }
}

/// One row's distances to the others, summed up.
#[derive(Default)]
struct Row {
    silhouette: f64,
    /// The sums of its distances to all rows, of their squares, and of those to its own class.
    all: f64,
    squares: f64,
    own: f64,
    farthest_own: f64,
    /// Of its distances to other classes, each over the product of the two classes' sizes: the sum and the least.
    between: f64,
    gap: f64,
}

impl Intermediate for Vec<Row> {
    fn compute(view: &View<'_>) -> Self {
        let (by_class, labels) = (&*view.get::<ByClass>(), view.task.labels());
        let ones = vec![1.0; labels.len()];
        let sum_up = WholeRow::new(labels.len(), |place, squared: &mut [f64], (): &mut ()| {
            squared[place] = 0.0;
            let own = by_class.places(labels[by_class.order[place]] as usize);
            let (mut row, mut nearest_class) =
                (Row { gap: f64::INFINITY, squares: dot(squared, &ones), ..Row::default() }, f64::INFINITY);
            for places in by_class.ranges() {
                let (sum, (least, greatest)) =
                    (sum_roots(&squared[places.clone()]), extremes(squared[places.clone()].iter().copied()));
                row.all += sum;
                if places == own {
                    (row.own, row.farthest_own) = (sum, greatest.sqrt());
                } else {
                    let sizes = (own.len() * places.len()) as f64;
                    (row.between, row.gap) = (row.between + sum / sizes, row.gap.min(least.sqrt() / sizes));
                    nearest_class = nearest_class.min(sum / places.len() as f64);
                }
            }
            let cohesion = row.own / (own.len() - 1) as f64;
            let silhouette = (nearest_class - cohesion) / nearest_class.max(cohesion);
            Row { silhouette: if silhouette.is_nan() { 0.0 } else { silhouette }, ..row }
        });
        Pairs::within(&Panel::of(&view.x().select_rows(&by_class.order)))
            .reduce::<SquaredEuclidean, _>(&sum_up)
    }
}

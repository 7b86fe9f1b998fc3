//! Nearest-neighbour learners, on the shared distance pass.

use super::centres::{self, BASIS, uses_means};
use super::settings::{Allowed, Draw, ENCODING, Setting};
use super::{Boundary, Fitted, Hyperparameters, Learner, PLAIN, Quirk, TARGET, TableSize, Training, suffix};
use crate::base::random::stream;
use crate::data::classes::ByClass;
use crate::data::{Encoding, Scaling};
use crate::numeric::distance::Panel;
use crate::numeric::statistics::{argmax, weighted_mean};
use crate::predictors::Shape;
use crate::predictors::neighbours::{NearestMeans, NearestVotes, References, WeightedVotes};

const K: Setting = Setting {
    name: "k",
    allowed: Allowed::Whole(1.0, 1e3),
    default: Some(5.0),
    draw: Draw::Between(2.0, 60.0),
};
const VOTES: Setting = Setting {
    name: "votes",
    allowed: Allowed::Choice(&["equal", "distance"]),
    default: Some(0.0),
    draw: Draw::Among(&[0.0, 1.0, 1.0]),
};

pub(super) const KNN: Learner = Learner {
    id: "knn",
    revision: 1,
    scikit_learn: Some(("neighbors", "KNeighborsClassifier()")),
    quirks: &[Quirk::Unseeded, Quirk::Unweighted],
    boundary: Boundary::Smooth,
    classify: Some(|training, settings, seed| {
        let voting = match uses_means(settings) {
            true => NearestVotes::on_means(training, settings.whole(&K), seed),
            false => training.resampled(|rows| NearestVotes::new(rows, settings.whole(&K))),
        };
        Ok(NearestVotes { is_by_distance: settings.whole(&VOTES) == 1, ..voting }.into())
    }),
    settings: Hyperparameters::of(&[K, VOTES, ENCODING, TARGET, BASIS]),
    regress: Some(|training, settings, seed| Ok(Shape::from(NearestMeans::new(training, settings, seed)))),
    nearest: Some(|settings, shape| {
        let weights = ["uniform", "distance"][settings.whole(&VOTES)];
        format!(
            "sklearn.neighbors.KNeighbors{}({}, weights=\"{weights}\")",
            suffix(shape),
            settings.whole(&K).min(shape.rows as usize / 2)
        )
    }),
    cost: |shape, _, _| cost(shape),
    ..PLAIN
};

pub(super) const WEIGHTED_KNN: Learner = Learner {
    id: "weighted_knn",
    revision: 1,
    encoding: Encoding::Plain(Scaling::MinMax),
    settings: Hyperparameters::of(&[]),
    boundary: Boundary::Smooth,
    classify: Some(|training, _, _| training.resampled(fit_weighted)),
    cost: |shape, _, _| cost(shape),
    ..PLAIN
};

fn cost(TableSize { rows, width, .. }: TableSize) -> f64 {
    const RANKING_A_PAIR: f64 = 0.2;
    const DISTANCE_IN_A_COLUMN: f64 = 0.02;
    rows * rows * (RANKING_A_PAIR + DISTANCE_IN_A_COLUMN * width)
}

/// The number of near means that stand for `k` near rows.
fn k_of_means(k: usize) -> usize {
    1 + k.div_ceil(centres::MIN_ROWS)
}

impl NearestMeans {
    fn new(training: &Training, settings: Hyperparameters, seed: u64) -> Self {
        let targets = training.scaled_targets(settings).into_iter().enumerate();
        let targets = Vec::from_iter(targets.map(|(row, target)| (target, training.weight(row))));
        let (x, k, is_by_distance) = (&training.x, settings.whole(&K), settings.whole(&VOTES) == 1);
        if !uses_means(settings) {
            return Self { references: References::of(x), targets, k, is_by_distance };
        }
        let cells = centres::cells(
            x,
            &Vec::from_iter(0..x.n_rows()),
            centres::MIN_ROWS,
            &mut stream(seed, "centres", 0),
        );
        let of_cell = |rows: &Vec<usize>| {
            let own = || rows.iter().map(|&row| targets[row]);
            (weighted_mean(own()), own().map(|(_, weight)| weight).sum())
        };
        let targets = if cells.is_empty() { vec![(0.0, 1.0)] } else { cells.iter().map(of_cell).collect() };
        Self {
            references: References::of(&centres::means(x, &cells)),
            targets,
            k: k_of_means(k),
            is_by_distance,
        }
    }
}

pub(crate) fn fit_nearest(training: &Training, k: usize) -> Fitted {
    Ok(Shape::from(NearestVotes::new(training, k)))
}

impl NearestVotes {
    fn new(training: &Training, k: usize) -> Self {
        let (references, labels) = (References::of(&training.x), training.labels().to_vec());
        Self { references, labels, n_classes: training.n_classes(), k, is_by_distance: false }
    }

    /// The means of each class's cells vote, each as often as its weight says. A class of under five rows has no vote.
    fn on_means(training: &Training, k: usize, seed: u64) -> Self {
        let (x, random, mut cells) = (&training.x, &mut stream(seed, "centres", 0), Vec::new());
        for rows in training.rows_by_class() {
            let mut owed = 0.5;
            for cell in centres::cells(x, &rows, centres::MIN_ROWS, random) {
                owed += cell.iter().map(|&row| training.weight(row)).sum::<f64>() / cell.len() as f64;
                cells.extend(std::iter::repeat_n(cell, owed as usize));
                owed = owed.fract();
            }
        }
        let mut labels = Vec::from_iter(cells.iter().map(|rows| training.labels()[rows[0]]));
        labels.extend(cells.is_empty().then(|| argmax(&training.priors()) as u32));
        let references = References::of(&centres::means(x, &cells));
        Self { references, labels, n_classes: training.n_classes(), k: k_of_means(k), is_by_distance: false }
    }
}

fn fit_weighted(training: &Training) -> Fitted {
    let by_class = ByClass::new(training.labels(), training.n_classes());
    let references = Panel::of(&training.x.select_rows(&by_class.order));
    Ok(Shape::from(WeightedVotes { references, classes: by_class.ranges().collect() }))
}

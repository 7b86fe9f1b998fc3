//! The accuracies of simple learners on each of ten folds, and their ranks: `landmarking` and `relative`.
//!
//! As in pymfe, the folds are stratified but not shuffled, and the learners see the columns as `--scale`
//! leaves them. Groups and an order are respected, if the task has them.

use rand::RngExt;
use rayon::prelude::*;

use super::nearest::count_misled;
use super::view::Intermediate;
use super::{Cost, Group, MetaFeature, Reason, Section, UNIT, Value, View, many};
use crate::base::random::stream;
use crate::data::classes::ByClass;
use crate::data::strata::Split;
use crate::learners::tree::Grower;
use crate::learners::{Learner, RankedColumn, Training};
use crate::measures::Measure;
use crate::measures::most_probable;
use crate::numeric::Matrix;
use crate::numeric::simd::SquaredEuclidean;
use crate::numeric::statistics::argmax;
use crate::predictors::trees::Tree;

const FOLDS: usize = 10;

type Accuracies = Result<Vec<f64>, Reason>;

/// An id, the learner in words, and how it is scored.
type Landmarker = (&'static str, &'static str, fn(&View<'_>) -> Accuracies);

const LANDMARKERS: [Landmarker; 7] = [
    ("best_node", "a stump on the best column", |view| Ok(stumps(view, |_| None))),
    ("random_node", "a stump on a random column", |view| {
        let column = stream(view.seed, "random node", 0).random_range(0..view.x().n_columns());
        Ok(stumps(view, |_| Some(column)))
    }),
    ("worst_node", "a stump on the column that a full tree finds least important", |view| {
        let extremes = &view.get::<Importance>().0;
        Ok(stumps(view, |fold| Some(extremes[fold].0)))
    }),
    ("linear_discr", "linear discriminant analysis", |view| standard(view, "lda")),
    ("naive_bayes", "Gaussian naive Bayes", |view| standard(view, "naive_bayes")),
    ("one_nn", "the nearest neighbour", |view| Ok(nearest(view, |_| None))),
    ("elite_nn", "the nearest neighbour on the column that a full tree finds most important", |view| {
        let extremes = &view.get::<Importance>().0;
        Ok(nearest(view, |fold| Some(extremes[fold].1)))
    }),
];

pub(super) fn register(entries: &mut Vec<MetaFeature>) {
    let source = "Pfahringer, Bensusan and Giraud-Carrier (2000), as pymfe has it";
    let mut section = Section::new(entries, Group::Landmarking, source, Cost::Model);
    for (index, (id, learner, _)) in LANDMARKERS.into_iter().enumerate() {
        section.group = Group::Landmarking;
        section.add_many(id, UNIT, &format!("Each fold's accuracy of {learner}"), move |view| {
            many(accuracies(view, index)?)
        });
        section.group = Group::Relative;
        let meaning =
            format!("The rank of each summary of {id} among the seven landmarkers, from the lowest");
        section.add(&format!("{id}.relative"), (Some(1.0), Some(7.0)), &meaning, move |view| {
            let among =
                (0..LANDMARKERS.len()).map(|index| accuracies(view, index)).collect::<Result<_, _>>()?;
            Ok(Value::Rank { own: index, among })
        });
    }
}

fn accuracies(view: &View<'_>, index: usize) -> Accuracies {
    let (id, _, compute) = LANDMARKERS[index];
    (*view.get_keyed(id, || compute(view))).clone()
}

impl Intermediate for Vec<Split> {
    fn compute(view: &View<'_>) -> Self {
        let (by_class, n_folds) = (view.get::<ByClass>(), FOLDS.min(view.task.n_rows()));
        if view.task.dependence.is_given() {
            let splits = (0..n_folds).map(|fold| view.task.split(n_folds, view.seed, fold));
            return splits.filter(Split::is_usable).collect();
        }
        let mut folds: Vec<u32> = (0..n_folds as u32).cycle().take(view.task.n_rows()).collect();
        by_class.ranges().for_each(|places| folds[places].sort_unstable());
        let folds = by_class.by_row(folds);
        (0..n_folds).map(|fold| Split::holding_out(fold, &folds)).collect()
    }
}

/// These rows, of one column or of all.
fn part(x: &Matrix, rows: &[usize], column: Option<usize>) -> Matrix {
    column.map_or_else(
        || x.select_rows(rows),
        |column| Matrix::from_fn(rows.len(), 1, |row, _| x.row(rows[row])[column]),
    )
}

/// A tree on each fold's training rows and the column that `column(fold)` names, or all.
fn trees(view: &View<'_>, max_depth: usize, column: impl Fn(usize) -> Option<usize> + Sync) -> Vec<Tree> {
    let (task, seed, ranked) = (view.task, view.seed, &view.get::<Vec<RankedColumn>>()[..]);
    let grow = |(fold, split): (usize, &Split)| {
        let columns = column(fold).map_or(ranked, |column| &ranked[column..=column]);
        let mut grower = Grower::on_columns(columns, task.labels(), task.n_classes());
        grower.max_depth = max_depth;
        grower.samples.iter_mut().for_each(|sample| sample.weight = 0);
        split.train.iter().for_each(|&row| grower.samples[row].weight = 1);
        grower.grow_gini(seed)
    };
    view.get::<Vec<Split>>().par_iter().enumerate().map(grow).collect()
}

fn stumps(view: &View<'_>, column: impl Fn(usize) -> Option<usize> + Sync) -> Vec<f64> {
    let accuracy = |(fold, (stump, split)): (usize, (&Tree, &Split))| {
        let mut votes = Matrix::zeros(split.test.len(), view.task.n_classes());
        stump.vote(&part(view.x(), &split.test, column(fold)), 0..split.test.len(), &mut votes);
        let predicted = most_probable(&votes);
        Measure::Accuracy.score(&view.task.labels_of(&split.test), &predicted)
    };
    trees(view, 1, &column).iter().zip(view.get::<Vec<Split>>().iter()).enumerate().map(accuracy).collect()
}

/// For each fold, the least and the most important column of a full tree.
struct Importance(Vec<(usize, usize)>);

impl Intermediate for Importance {
    fn compute(view: &View<'_>) -> Self {
        let extremes = |tree: Tree| {
            (
                argmax(&tree.gains.iter().map(|improvement| -improvement).collect::<Vec<_>>()),
                argmax(&tree.gains),
            )
        };
        Self(trees(view, usize::MAX, |_| None).into_iter().map(extremes).collect())
    }
}

fn nearest(view: &View<'_>, column: impl Fn(usize) -> Option<usize> + Sync) -> Vec<f64> {
    let (task, x) = (view.task, view.x());
    let accuracy = |(fold, split): (usize, &Split)| {
        let [new, known] =
            [&split.test, &split.train].map(|rows| (part(x, rows, column(fold)), task.labels_of(rows)));
        let n_misled =
            count_misled::<SquaredEuclidean>((&new.0, &new.1), (&known.0, &known.1), task.n_classes());
        (split.test.len() - n_misled) as f64 / split.test.len() as f64
    };
    view.get::<Vec<Split>>().par_iter().enumerate().map(accuracy).collect()
}

fn standard(view: &View<'_>, id: &str) -> Accuracies {
    let (task, x, learner) =
        (view.task, view.x(), Learner::named(id).expect("the standard portfolio has it"));
    let accuracy = |split: &Split| {
        let training =
            Training::new(x.select_rows(&split.train), &task.labels_of(&split.train), task.n_classes());
        let model = learner.fit(&training, 0).map_err(|_| "the learner could not be fitted")?;
        Ok(Measure::Accuracy.score(&task.labels_of(&split.test), &model.predict(&x.select_rows(&split.test))))
    };
    view.get::<Vec<Split>>().par_iter().map(accuracy).collect()
}

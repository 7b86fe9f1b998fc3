//! The measures that are taken on each pair of classes, and averaged.

use rayon::prelude::*;

use super::linear_svm::Hyperplane;
use super::synthetic::Interpolation;
use crate::base::random::{permutation, stream};
use crate::data::classes::ByClass;
use crate::meta::features::statistical::NOT_CONVERGED;
use crate::meta::features::view::Intermediate;
use crate::meta::features::{Reason, Section, UNIT, View, one};
use crate::numeric::Matrix;
use crate::numeric::linalg::{
    Axes, centred, class_means, dot, inverse_norms, row_products, scale_columns, within_classes,
};
use crate::numeric::statistics::mean;

/// With more pairs of classes than this, a sample of them is taken.
const MAX_PAIRS: usize = 5000;

pub(super) fn register(section: &mut Section<'_>) {
    let averaged = |view: &View<'_>, measure: fn(&Pair) -> f64| one(mean(&each_pair(view, measure)));
    section.add(
        "f1v",
        UNIT,
        "1 / (1 + the Fisher ratio along the best direction): high if no direction separates two classes",
        |view| {
            one(mean(
                &each_pair(view, Pair::directional_overlap)
                    .into_iter()
                    .collect::<Option<Vec<_>>>()
                    .ok_or(NOT_CONVERGED)?,
            ))
        },
    );
    section.add(
        "f2",
        UNIT,
        "The volume that two classes' ranges share, as a share of what they span",
        move |view| averaged(view, Pair::overlap_volume),
    );
    section.add("f3", UNIT, "The share of rows that the best single column cannot separate", move |view| {
        averaged(view, |pair| pair.unseparated(1))
    });
    section.add("f4", UNIT, "The share of rows that all columns in turn cannot separate", move |view| {
        averaged(view, |pair| pair.unseparated(pair.x.n_columns()))
    });
    let linear = |view: &View<'_>, index: usize| view.get::<Linearity>().0.map(|means| means[index]);
    section.add(
        "l1",
        UNIT,
        "s / (1 + s), where s is how far rows lie on the wrong side of a linear SVM, per row",
        move |view| one(linear(view, 0).map(|distance| distance / (1.0 + distance))?),
    );
    section.add("l2", UNIT, "The training error of a linear SVM", move |view| one(linear(view, 1)?));
    section.add(
        "l3",
        UNIT,
        "The error of that SVM on rows made up between two rows of a class",
        move |view| one(linear(view, 2)?),
    );
}

/// The rows of two classes: the first class's, then the second's.
struct Pair {
    x: Matrix,
    labels: Vec<u32>,
    counts: [usize; 2],
    seed: u64,
}

struct ClassPairs(Vec<[usize; 2]>);

impl Intermediate for ClassPairs {
    fn compute(view: &View<'_>) -> Self {
        let all: Vec<[usize; 2]> = (0..view.task.n_classes())
            .flat_map(|second| (0..second).map(move |first| [first, second]))
            .collect();
        if all.len() <= MAX_PAIRS {
            return Self(all);
        }
        view.note(format!("f1v to f4 and l1 to l3 saw a sample of {MAX_PAIRS} pairs of classes"));
        Self(
            permutation(all.len(), &mut stream(view.seed, "class pairs", 0))[..MAX_PAIRS]
                .iter()
                .map(|&index| all[index])
                .collect(),
        )
    }
}

fn each_pair<T: Send>(view: &View<'_>, measure: impl Fn(&Pair) -> T + Sync) -> Vec<T> {
    let (x, by_class, seed) = (view.x(), &*view.get::<ByClass>(), view.seed);
    let of_pair = |(index, classes): (usize, &[usize; 2])| {
        crate::base::runtime::checkpoint();
        let rows = classes.map(|class| &by_class.order[by_class.places(class)]);
        let counts = rows.map(<[usize]>::len);
        let labels = [vec![0; counts[0]], vec![1; counts[1]]].concat();
        measure(&Pair {
            x: x.select_rows(&rows.concat()),
            labels,
            counts,
            seed: seed.wrapping_add(index as u64),
        })
    };
    view.get::<ClassPairs>().0.par_iter().enumerate().map(of_pair).collect()
}

impl Pair {
    fn directional_overlap(&self) -> Option<f64> {
        let x = centred(&self.x);
        let means = class_means(&x, &self.labels, &self.counts);
        let mut within = within_classes(&x, &self.labels, &means);
        let weights = self
            .counts
            .map(|count| (count as f64 / self.labels.len() as f64 / (count - 1).max(1) as f64).sqrt());
        for (row, &label) in self.labels.iter().enumerate() {
            within.row_mut(row).iter_mut().for_each(|value| *value *= weights[label as usize]);
        }
        // In units of each column's whole spread, so that what counts as singular does not depend on units.
        let factors: Vec<f64> =
            inverse_norms(&x).iter().map(|factor| factor * (self.labels.len() as f64).sqrt()).collect();
        let gap = Matrix::from_fn(1, x.n_columns(), |_, column| {
            (means.row(0)[column] - means.row(1)[column]) * factors[column]
        });
        scale_columns(&mut within, &factors);
        let whitened = Axes::of(&within, 1e-11)?.whiten(&gap);
        Some(1.0 / (1.0 + dot(whitened.values(), whitened.values())))
    }

    /// For each column, each class's least and greatest value among these rows.
    fn ranges(&self, rows: &[usize]) -> Vec<[(f64, f64); 2]> {
        let mut ranges = vec![[(f64::INFINITY, f64::NEG_INFINITY); 2]; self.x.n_columns()];
        for &row in rows {
            for (ranges, &value) in ranges.iter_mut().zip(self.x.row(row)) {
                let range = &mut ranges[self.labels[row] as usize];
                *range = (range.0.min(value), range.1.max(value));
            }
        }
        ranges
    }

    fn overlap_volume(&self) -> f64 {
        let share =
            |[a, b]: [(f64, f64); 2]| (a.1.min(b.1) - a.0.max(b.0)).max(0.0) / (a.1.max(b.1) - a.0.min(b.0));
        self.ranges(&Vec::from_iter(0..self.labels.len()))
            .into_iter()
            .map(share)
            .filter(|share| !share.is_nan())
            .product()
    }

    /// The share of rows left in the overlap after up to `steps` columns have each removed those outside it.
    fn unseparated(&self, steps: usize) -> f64 {
        let (mut rows, mut unused) = (Vec::from_iter(0..self.labels.len()), vec![true; self.x.n_columns()]);
        for _ in 0..steps {
            crate::base::runtime::checkpoint();
            // Once a class is gone there is no overlap to speak of, and as in ECoL the other's rows remain.
            if rows.first().is_none_or(|&first| self.labels[first] == self.labels[rows[rows.len() - 1]]) {
                break;
            }
            let overlaps: Vec<_> =
                self.ranges(&rows).into_iter().map(|[a, b]| a.0.max(b.0)..=a.1.min(b.1)).collect();
            let mut inside = vec![0; overlaps.len()];
            for &row in &rows {
                for ((inside, overlap), value) in inside.iter_mut().zip(&overlaps).zip(self.x.row(row)) {
                    *inside += usize::from(overlap.contains(value));
                }
            }
            let best =
                (0..unused.len()).filter(|&column| unused[column]).min_by_key(|&column| inside[column]);
            let Some(best) = best.filter(|&best| inside[best] < rows.len()) else { break };
            rows.retain(|&row| overlaps[best].contains(&self.x.row(row)[best]));
            unused[best] = false;
        }
        rows.len() as f64 / self.labels.len() as f64
    }

    /// Per row: the distance on the wrong side, the errors, and the errors on synthetic rows.
    fn linearity(&self) -> Option<[f64; 3]> {
        let (mut x, n_rows) = (centred(&self.x), self.labels.len());
        let factors: Vec<f64> =
            inverse_norms(&x).iter().map(|factor| factor * (n_rows as f64 - 1.0).sqrt()).collect();
        scale_columns(&mut x, &factors);
        if x.n_columns() > n_rows {
            // The solution lies in the span of the rows.
            x = row_products(&x, &Axes::of(&x, 1e-9)?.vectors);
        }
        let signs: Vec<f64> = self.labels.iter().map(|&label| 1.0 - 2.0 * f64::from(label)).collect();
        let plane = Hyperplane::fit(&x, &signs);
        let margins: Vec<f64> = x.rows().zip(&signs).map(|(row, sign)| sign * plane.value(row)).collect();
        // A row on the plane is given to the first class.
        let is_wrong =
            |margin: f64, row: usize| f64::from(margin < 0.0 || (margin == 0.0 && self.labels[row] == 1));
        // The decision is linear, so a row between two others has a margin between theirs.
        let (by_class, mut random) = (ByClass::new(&self.labels, 2), stream(self.seed, "l3", 0));
        let synthetic = (0..n_rows).map(|row| {
            let between = Interpolation::draw(&by_class, self.labels[row], &mut random);
            is_wrong(between.of(|row| margins[row]), row)
        });
        let sums = [
            margins.iter().map(|margin| (-margin).max(0.0)).sum::<f64>(),
            margins.iter().enumerate().map(|(row, &margin)| is_wrong(margin, row)).sum(),
            synthetic.sum(),
        ];
        Some(sums.map(|sum| sum / n_rows as f64))
    }
}

/// The means over pairs of [`Pair::linearity`].
struct Linearity(Result<[f64; 3], Reason>);

impl Intermediate for Linearity {
    fn compute(view: &View<'_>) -> Self {
        let pairs: Option<Vec<[f64; 3]>> = each_pair(view, Pair::linearity).into_iter().collect();
        let means = |pairs: Vec<[f64; 3]>| {
            [0, 1, 2].map(|index| pairs.iter().map(|pair| pair[index]).sum::<f64>() / pairs.len() as f64)
        };
        Self(pairs.map(means).ok_or(NOT_CONVERGED))
    }
}

//! Meta-features of columns in bins: the groups `info-theory` and `itemset`. Entropies are in bits.
//!
//! A numeric column is cut into ⌊∛rows⌋ bins of equal frequency, and a value at a cut goes to the lower bin.
//! A categorical column keeps its levels.

use rayon::prelude::*;

use super::view::Intermediate;
use super::{
    Cost, Group, MetaFeature, NOT_NEGATIVE, RIVOLLI, Reason, Section, UNIT, View, many, one, ratio, some,
};
use crate::base::random::{permutation, stream};
use crate::data::table::{Column, MISSING, Values, renumber};
use crate::data::{Affine, Imputation, Scaling, Task};
use crate::numeric::statistics::{argmax, counts, entropy, sorted};

/// Pairs are taken among at most this many columns, with at most this many bins in all.
const MAX_PAIRED_COLUMNS: usize = 100;
const MAX_PAIRED_BINS: usize = 6000;

const NO_INFORMATION: Reason = "no column tells anything about the class";
const NO_PAIR: Reason = "there are not two columns that vary";

pub(super) fn register(entries: &mut Vec<MetaFeature>) {
    let mut section = Section::new(entries, Group::InfoTheory, RIVOLLI, Cost::Linear);
    let each = |view: &View<'_>, pick: fn(&Joint) -> f64| {
        view.get::<Vec<Joint>>().iter().map(pick).collect::<Vec<_>>()
    };
    let information = move |view: &View<'_>| each(view, |joint| joint.information).iter().sum::<f64>();
    section.add("class_ent", NOT_NEGATIVE, "The entropy of the class", |view| one(class_entropy(view)));
    section.add_many(
        "joint_ent",
        NOT_NEGATIVE,
        "The joint entropy of each column and the class",
        move |view| many(each(view, |joint| joint.entropy)),
    );
    section.add_many(
        "mut_inf",
        NOT_NEGATIVE,
        "The mutual information of each column and the class",
        move |view| many(each(view, |joint| joint.information)),
    );
    section.add_many(
        "class_conc",
        UNIT,
        "Goodman and Kruskal's τ for predicting each column from the class",
        move |view| some(each(view, |joint| joint.concentration[0]), "every column falls in one bin"),
    );
    section.add(
        "eq_num_attr",
        NOT_NEGATIVE,
        "The class's entropy over the mean mutual information",
        move |view| {
            ratio(class_entropy(view) * view.task.features().len() as f64, information(view), NO_INFORMATION)
        },
    );
    section.add(
        "ns_ratio",
        NOT_NEGATIVE,
        "The columns' entropy that is not about the class, over that which is",
        move |view| {
            ratio(
                (entropies(view).iter().sum::<f64>() - information(view)).max(0.0),
                information(view),
                NO_INFORMATION,
            )
        },
    );
    section.needs_target = false;
    section.add_many("attr_ent", NOT_NEGATIVE, "Each column's entropy", |view| many(entropies(view)));
    section.add_many("attr_conc", UNIT, "Goodman and Kruskal's τ for each ordered pair of columns", |view| {
        some(each_pair(view, |a, b| Joint::of(a, b).concentration.to_vec()), NO_PAIR)
    });

    section.group = Group::Itemset;
    section.source = "Song, Wang and Wang (2012), as pymfe has it";
    section.add_many("one_itemset", UNIT, "The share of rows in each bin of each column", |view| {
        many(
            view.get::<Vec<Binned>>()
                .iter()
                .flat_map(|column| &column.counts)
                .map(|&count| count as f64 / view.n_rows()),
        )
    });
    section.add_many(
        "two_itemset",
        UNIT,
        "For each two bins of different columns, the share of rows in just one of them",
        |view| {
            let exclusive = |a: &Binned, b: &Binned| {
                let totals = a.counts.iter().flat_map(|a| b.counts.iter().map(move |b| a + b));
                totals
                    .zip(cross_table(a, b))
                    .map(|(total, both)| (total - 2 * both) as f64 / a.codes.len() as f64)
                    .collect()
            };
            some(each_pair(view, exclusive), NO_PAIR)
        },
    );
}

fn class_entropy(view: &View<'_>) -> f64 {
    entropy(&view.task.class_counts())
}

fn entropies(view: &View<'_>) -> Vec<f64> {
    view.get::<Vec<Binned>>().iter().map(|column| entropy(&column.counts)).collect()
}

/// A column in bins, none of which is empty. Those of numbers are in rising order.
pub(crate) struct Binned {
    pub codes: Vec<u32>,
    pub counts: Vec<usize>,
}

impl Binned {
    pub(crate) fn of_labels(task: &Task) -> Self {
        Self { codes: task.strata().of_rows().to_vec(), counts: task.strata().sizes() }
    }

    pub(crate) fn of(column: &Column, imputation: Imputation) -> Self {
        crate::base::runtime::checkpoint();
        match &column.values {
            Values::Numeric(values) => {
                let filled = Affine::fit(values.iter().copied(), Scaling::MinMax);
                let values: Vec<f64> = values.iter().map(|&value| filled.apply(value)).collect();
                let (rising, n_bins) =
                    (sorted(values.iter().copied()), (((values.len() as f64).cbrt() + 1e-9) as usize).max(2));
                // The last value of each bin, by whole-number arithmetic: an interpolated quantile can round
                // either way.
                let mut lasts: Vec<f64> =
                    (1..=n_bins).map(|bin| rising[(rising.len() - 1) * bin / n_bins]).collect();
                lasts.dedup();
                let codes: Vec<u32> =
                    values.iter().map(|value| lasts.partition_point(|last| last < value) as u32).collect();
                Self { counts: counts(codes.iter().copied(), lasts.len()), codes }
            }
            Values::Categorical { codes, levels } => {
                let fill = match imputation {
                    Imputation::Mode => argmax(&counts(codes.iter().copied(), levels.len())),
                    _ => levels.len(),
                };
                let (codes, used) = renumber(
                    codes.iter().map(|&code| if code == MISSING { fill as u32 } else { code }),
                    levels.len() + 1,
                );
                Self { counts: counts(codes.iter().copied(), used.len()), codes }
            }
        }
    }
}

impl Intermediate for Vec<Binned> {
    fn compute(view: &View<'_>) -> Self {
        let task = view.task;
        task.features().par_iter().map(|column| Binned::of(column, task.imputation())).collect()
    }
}

/// The rows in each bin of `a` and bin of `b`, with those of `b` running fastest.
pub(crate) fn cross_table(a: &Binned, b: &Binned) -> Vec<usize> {
    let width = b.counts.len();
    let mut table = vec![0; a.counts.len() * width];
    a.codes.iter().zip(&b.codes).for_each(|(&a, &b)| table[a as usize * width + b as usize] += 1);
    table
}

/// How two binned columns go together.
pub(crate) struct Joint {
    entropy: f64,
    pub information: f64,
    /// Goodman and Kruskal's τ for predicting the first from the second, and the reverse.
    concentration: [f64; 2],
}

impl Joint {
    pub(crate) fn of(a: &Binned, b: &Binned) -> Self {
        let (table, n_rows) = (cross_table(a, b), a.codes.len() as f64);
        let mut agreement = [0.0; 2];
        for (cells, &a_count) in table.chunks(b.counts.len()).zip(&a.counts) {
            for (&cell, &b_count) in cells.iter().zip(&b.counts) {
                agreement[0] += (cell as f64).powi(2) / b_count as f64;
                agreement[1] += (cell as f64).powi(2) / a_count as f64;
            }
        }
        let concentration = |predicted: &Binned, agreement: f64| {
            let by_chance: f64 = predicted.counts.iter().map(|&count| (count as f64 / n_rows).powi(2)).sum();
            if by_chance < 1.0 {
                ((agreement / n_rows - by_chance) / (1.0 - by_chance)).clamp(0.0, 1.0)
            } else {
                f64::NAN
            }
        };
        let joint = entropy(&table);
        let information =
            Some(entropy(&a.counts) + entropy(&b.counts) - joint).filter(|&bits| bits > 1e-12).unwrap_or(0.0);
        Self {
            entropy: joint,
            information,
            concentration: [concentration(a, agreement[0]), concentration(b, agreement[1])],
        }
    }
}

/// Each column against the class.
impl Intermediate for Vec<Joint> {
    fn compute(view: &View<'_>) -> Self {
        let class = Binned::of_labels(view.task);
        view.get::<Vec<Binned>>().par_iter().map(|column| Joint::of(column, &class)).collect()
    }
}

/// The columns among which pairs are taken.
struct Paired(Vec<usize>);

impl Intermediate for Paired {
    fn compute(view: &View<'_>) -> Self {
        let (columns, mut bins_left) = (view.get::<Vec<Binned>>(), MAX_PAIRED_BINS);
        let fits = |&column: &usize| {
            bins_left.checked_sub(columns[column].counts.len()).map(|left| bins_left = left).is_some()
        };
        let drawn = permutation(columns.len(), &mut stream(view.seed, "paired columns", 0));
        let mut chosen: Vec<usize> = drawn.into_iter().filter(fits).take(MAX_PAIRED_COLUMNS).collect();
        chosen.sort_unstable();
        if chosen.len() < columns.len() {
            view.note(format!(
                "attr_conc and two_itemset saw the pairs of a sample of {} columns",
                chosen.len()
            ));
        }
        Self(chosen)
    }
}

fn each_pair(view: &View<'_>, values: impl Fn(&Binned, &Binned) -> Vec<f64> + Sync) -> Vec<f64> {
    let (columns, paired) = (view.get::<Vec<Binned>>(), view.get::<Paired>());
    let chosen: Vec<&Binned> = paired.0.iter().map(|&column| &columns[column]).collect();
    let with_later = |first: usize| {
        crate::base::runtime::checkpoint();
        chosen[first + 1..].iter().flat_map(|second| values(chosen[first], second)).collect::<Vec<_>>()
    };
    (0..chosen.len()).into_par_iter().map(with_later).collect::<Vec<_>>().concat()
}

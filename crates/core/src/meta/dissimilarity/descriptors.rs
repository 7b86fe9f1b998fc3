//! What is known of each column, and of the table as a whole.

use rayon::prelude::*;

use crate::base::Result;
use crate::data::table::{Column, Values};
use crate::data::{Affine, Scale, Task};
use crate::meta::features::Query;
use crate::meta::features::information::{Binned, Joint, cross_table};
use crate::numeric::statistics::{Moments, argmax, descending_order, entropy, extremes, sorted};

/// Each column descriptor, with the value that stands in where it is undefined: that of an empty column.
///
/// The mean has no such value, and comes last.
pub const DESCRIPTORS: [(&str, f64); 19] = [
    ("missing_share", 1.0),
    ("distinct", 0.0),
    ("entropy", 0.0),
    ("information_gain", 0.0),
    ("greatest_level_share", 1.0),
    ("least_level_share", 1.0),
    ("sd", 0.0),
    ("skewness", 0.0),
    ("kurtosis", -1.2),
    ("bayes_error", 1.0),
    ("bayes_kappa", 0.0),
    ("bayes_auc", 0.5),
    ("stump_error", 1.0),
    ("stump_kappa", 0.0),
    ("stump_auc", 0.5),
    ("tree_error", 1.0),
    ("tree_kappa", 0.0),
    ("tree_auc", 0.5),
    ("mean", f64::NAN),
];

/// One column's values of [`DESCRIPTORS`]; NaN where undefined.
pub type Descriptors = [f64; DESCRIPTORS.len()];

/// The meta-features of the general term. None depends on the order of rows or columns.
pub(crate) const GENERAL: [&str; 13] = [
    "nr_inst",
    "attr_to_inst",
    "nr_attr",
    "nr_class",
    "nr_num",
    "nr_cat",
    "nr_bin",
    "eq_num_attr",
    "ns_ratio",
    "class_ent",
    "freq_class.max",
    "freq_class.min",
    "c2",
];

/// The values of [`GENERAL`] for a task of `n_rows` rows, of which `sample` is a sample.
pub(crate) fn general(sample: &Task, n_rows: usize) -> Result<Vec<f64>> {
    let query =
        Query { features: GENERAL[2..].iter().map(|&id| id.to_owned()).collect(), ..Query::default() };
    let sizes = [n_rows as f64, sample.features().len() as f64 / n_rows as f64];
    Ok(sizes
        .into_iter()
        .chain(
            query
                .describe(&sample.by_classes())?
                .features
                .into_values()
                .map(|value| value.unwrap_or(f64::NAN)),
        )
        .collect())
}

/// The descriptors of the target, then of each feature. Without a target, those about the class are undefined.
///
/// Moments are of numbers and level shares of categories. The rest is taken on the column's bins or levels. The
/// three landmarkers are scored on the rows that they were fitted on, so that no order or seed decides them.
pub fn describe_columns(task: &Task, scale: Scale) -> Result<Vec<Descriptors>> {
    task.whole_encoder(scale)?;
    let class = Binned::of_labels(task);
    let target = task.strata().column("");
    let features =
        task.features().par_iter().map(|column| describe(column, task.target().map(|_| &class), task, scale));
    Ok(rayon::iter::once(describe(&target, None, task, scale)).chain(features).collect())
}

fn describe(column: &Column, class: Option<&Binned>, task: &Task, scale: Scale) -> Descriptors {
    let (binned, n_rows) = (Binned::of(column, task.imputation()), column.n_rows() as f64);
    let mut values = [f64::NAN; DESCRIPTORS.len()];
    (values[0], values[2]) = (column.n_missing() as f64 / n_rows, entropy(&binned.counts));
    match &column.values {
        Values::Numeric(numbers) => {
            let scaled = Affine::fit(numbers.iter().copied(), scale.into());
            let rising =
                sorted(numbers.iter().filter(|number| !number.is_nan()).map(|&number| scaled.apply(number)));
            let Moments { mean, deviation, skewness, kurtosis } = Moments::of(&rising);
            values[1] = rising.chunk_by(f64::eq).count() as f64;
            (values[6], values[7], values[8], values[18]) = (deviation, skewness, kurtosis, mean);
        }
        Values::Categorical { levels, .. } => {
            values[1] = levels.len() as f64;
            (values[5], values[4]) = extremes(binned.counts.iter().map(|&count| count as f64 / n_rows));
        }
    }
    if let Some(class) = class {
        values[3] = Joint::of(&binned, class).information;
        let table = cross_table(&binned, class);
        let bins: Vec<&[usize]> = table.chunks(class.counts.len()).collect();
        let halves = split(&bins, column.is_numeric());
        let quarters: Vec<_> = halves.iter().flat_map(|half| split(half, column.is_numeric())).collect();
        let singles: Vec<_> = bins.iter().map(|&bin| vec![bin]).collect();
        for (values, leaves) in values[9..18].chunks_mut(3).zip([singles, halves, quarters]) {
            values.copy_from_slice(&judge(
                &leaves.iter().map(|leaf| pooled(leaf)).collect::<Vec<_>>(),
                &class.counts,
            ));
        }
    }
    values
}

/// The rows of each class in these bins together.
fn pooled(bins: &[&[usize]]) -> Vec<usize> {
    (0..bins[0].len()).map(|class| bins.iter().map(|bin| bin[class]).sum()).collect()
}

/// The purest split by Gini: of ordered bins at a cut, of levels into one and the rest.
fn split<'a>(bins: &[&'a [usize]], ordered: bool) -> Vec<Vec<&'a [usize]>> {
    if bins.len() < 2 {
        return vec![bins.to_vec()];
    }
    let purity = |counts: &mut dyn Iterator<Item = usize>| {
        let (squares, rows) = counts.fold((0.0, 0.0), |(squares, rows), count| {
            (squares + (count as f64).powi(2), rows + count as f64)
        });
        squares / rows
    };
    let (all, mut left) = (pooled(bins), vec![0; bins[0].len()]);
    let of_cut = |bin: &&[usize]| {
        left.iter_mut().zip(*bin).for_each(|(left, count)| *left = count + if ordered { *left } else { 0 });
        purity(&mut left.iter().copied()) + purity(&mut all.iter().zip(&left).map(|(all, left)| all - left))
    };
    let best = argmax(&bins[..bins.len() - usize::from(ordered)].iter().map(of_cut).collect::<Vec<_>>());
    let first = if ordered { 0 } else { best };
    vec![bins[first..=best].to_vec(), [&bins[..first], &bins[best + 1..]].concat()]
}

/// The error, Cohen's κ and the class-weighted one-against-the-rest AUC of leaves with these class counts.
fn judge(leaves: &[Vec<usize>], class_counts: &[usize]) -> [f64; 3] {
    let n_rows = class_counts.iter().sum::<usize>() as f64;
    let sizes: Vec<f64> = leaves.iter().map(|leaf| leaf.iter().sum::<usize>() as f64).collect();
    let (mut right, mut by_chance, mut auc) = (0.0, 0.0, 0.0);
    for (leaf, size) in leaves.iter().zip(&sizes) {
        let (count, class_count) = leaf.iter().zip(class_counts).max().expect("there is a class");
        right += *count as f64 / n_rows;
        by_chance += size * *class_count as f64 / (n_rows * n_rows);
    }
    for (class, &members) in class_counts.iter().enumerate() {
        let shares: Vec<f64> =
            leaves.iter().zip(&sizes).map(|(leaf, size)| leaf[class] as f64 / size).collect();
        let (mut members_above, mut ordered_pairs) = (0.0, 0.0);
        for leaf in descending_order(&shares) {
            let own = leaves[leaf][class] as f64;
            ordered_pairs += (sizes[leaf] - own) * (members_above + own / 2.0);
            members_above += own;
        }
        auc += ordered_pairs / (n_rows - members as f64) / n_rows;
    }
    [(1.0 - right).max(0.0), (right - by_chance) / (1.0 - by_chance), auc]
}

/// The stored form: the target, then each distinct column, each after the number of columns like it.
pub(crate) fn compact(all: &[Descriptors]) -> Vec<f64> {
    let mut features: Vec<_> =
        all[1..].iter().map(|column| column.map(|value| (value as f32).to_bits())).collect();
    features.sort_unstable();
    let distinct = features
        .chunk_by(|a, b| a == b)
        .map(|alike| (alike.len(), alike[0].map(|bits| f32::from_bits(bits).into())));
    let rows = std::iter::once((1, all[0])).chain(distinct);
    rows.flat_map(|(count, values)| std::iter::once(count as f64).chain(values)).collect()
}

/// The target's descriptors and each feature's, from the stored form.
pub(crate) fn expand(stored: &[f64]) -> impl Iterator<Item = &[f64]> {
    const MAX_ALIKE: f64 = 1e6;
    stored
        .chunks_exact(DESCRIPTORS.len() + 1)
        .flat_map(|row| std::iter::repeat_n(&row[1..], row[0].clamp(1.0, MAX_ALIKE) as usize))
}

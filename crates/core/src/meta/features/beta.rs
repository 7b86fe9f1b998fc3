//! Summaries of β.

use super::view::Intermediate;
use super::{Computed, Cost, Group, MetaFeature, Section, UNIT, Value, View, many};
use crate::data::TaskKind;
use crate::meta::beta::{beta_of_task, frequencies};
use crate::numeric::Matrix;
use crate::numeric::linalg::class_means;
use crate::numeric::statistics::{quantile, sorted};

pub(super) fn register(entries: &mut Vec<MetaFeature>) {
    let mut section = Section::new(entries, Group::Beta, "Chen et al. (2020), section 3.2", Cost::Quadratic);
    section.task = None;
    section.add("beta.bin", UNIT, "The share of rows in each equal bin of β, from beta.bin_1 up", |view| {
        binned(&view.get::<Betas>().0, view)
    });
    section.add_many(
        "beta",
        UNIT,
        "Each row's β: the weight of its class among its nearest rows, over that of all rows",
        |view| many(view.get::<Betas>().0.clone()),
    );
    section.add("beta.percentile", UNIT, "The 10th, 25th, 50th, 75th and 90th percentile of β", |view| {
        let rising = sorted(view.get::<Betas>().0.clone());
        Ok(Value::Numbered(
            [10, 25, 50, 75, 90].map(|percent| (percent, quantile(&rising, percent as f64 / 100.0))).to_vec(),
        ))
    });
    section.task = Some(TaskKind::Classification);
    section.add_many("beta.class", UNIT, "Each class's mean β", |view| {
        let betas = Matrix::new(view.task.n_rows(), 1, view.get::<Betas>().0.clone());
        many(class_means(&betas, view.task.labels(), &view.task.class_counts()).column(0))
    });
}

pub(super) fn binned(betas: &[f64], view: &View<'_>) -> Computed {
    Ok(Value::Numbered((1..).zip(frequencies(betas, view.bins)).collect()))
}

/// Each row's β.
pub(super) struct Betas(pub Vec<f64>);

impl Intermediate for Betas {
    fn compute(view: &View<'_>) -> Self {
        Self(beta_of_task(view.x(), view.task))
    }
}

//! Counts of rows, columns and classes. Columns are counted before encoding.

use rayon::prelude::*;

use super::view::Intermediate;
use super::{
    Cost, FROM_ONE, Group, MetaFeature, NOT_NEGATIVE, RIVOLLI, Section, UNIT, View, count, many, one, ratio,
};
use crate::data::table::{Column, Values};
use crate::numeric::statistics::sorted;

pub(super) fn register(entries: &mut Vec<MetaFeature>) {
    let mut section = Section::new(entries, Group::General, RIVOLLI, Cost::Linear);
    section.add("nr_class", FROM_ONE, "The number of classes", |view| count(view.task.n_classes()));
    section.add_many("freq_class", UNIT, "Each class's share of the rows", |view| many(class_shares(view)));
    section.needs_target = false;
    section.add("nr_inst", FROM_ONE, "The number of rows", |view| one(view.n_rows()));
    section.add("nr_attr", FROM_ONE, "The number of columns", |view| one(columns(view, |_| true)));
    section.add("nr_num", NOT_NEGATIVE, "The number of numeric columns", |view| one(numeric(view)));
    section.add("nr_cat", NOT_NEGATIVE, "The number of categorical columns", |view| one(categorical(view)));
    section.add("nr_bin", NOT_NEGATIVE, "The number of columns with two distinct values", |view| {
        count(view.get::<Distinct>().0.iter().filter(|&&distinct| distinct == 2).count())
    });
    section.add("attr_to_inst", NOT_NEGATIVE, "Columns per row", |view| {
        one(columns(view, |_| true) / view.n_rows())
    });
    section.add("inst_to_attr", NOT_NEGATIVE, "Rows per column", |view| {
        one(view.n_rows() / columns(view, |_| true))
    });
    section.add("cat_to_num", NOT_NEGATIVE, "Categorical columns per numeric one", |view| {
        ratio(categorical(view), numeric(view), "there is no numeric column")
    });
    section.add("num_to_cat", NOT_NEGATIVE, "Numeric columns per categorical one", |view| {
        ratio(numeric(view), categorical(view), "there is no categorical column")
    });
}

pub(super) fn class_shares(view: &View<'_>) -> Vec<f64> {
    view.task.class_counts().into_iter().map(|count| count as f64 / view.n_rows()).collect()
}

fn columns(view: &View<'_>, counts: impl Fn(&&Column) -> bool) -> f64 {
    view.task.features().iter().filter(counts).count() as f64
}

fn numeric(view: &View<'_>) -> f64 {
    columns(view, |column| column.is_numeric())
}

fn categorical(view: &View<'_>) -> f64 {
    columns(view, |column| !column.is_numeric())
}

/// Each column's number of distinct values, missing ones aside.
pub(super) struct Distinct(pub Vec<usize>);

impl Intermediate for Distinct {
    fn compute(view: &View<'_>) -> Self {
        let distinct = |column: &Column| match &column.values {
            Values::Numeric(values) => {
                sorted(values.iter().copied().filter(|value| !value.is_nan())).chunk_by(f64::eq).count()
            }
            Values::Categorical { levels, .. } => levels.len(),
        };
        Self(view.task.features().par_iter().map(distinct).collect())
    }
}

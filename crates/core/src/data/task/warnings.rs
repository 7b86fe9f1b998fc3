//! The notes on a task that every command gives: columns that determine the label, and duplicate rows.

use rayon::prelude::*;

use super::Task;
use crate::data::table::{Column, Dropped, MISSING, Values};

/// How many names a note lists before it counts the rest.
const LISTED: usize = 6;

/// In fewer rows than this, a column may well separate the classes by chance.
const MIN_ROWS: usize = 20;

pub(super) fn of(task: &Task, duplicates: usize) -> Vec<String> {
    let mut warnings = Vec::new();
    if task.n_classes() > 0 && task.n_rows() >= MIN_ROWS {
        let leaking = task.features().par_iter().filter(|column| determines_label(column, task));
        let names: Vec<String> = leaking.map(|column| format!("'{}'", column.name)).collect();
        if !names.is_empty() {
            warnings.push(format!(
                "{} gives the label away (a leak?): it predicts every row by itself; use --ignore if it is not \
                 known before the label",
                list(&names)
            ));
        }
    }
    if duplicates >= 5 && 10 * duplicates >= task.n_rows() {
        let treatment = match task.dependence.copies {
            Some(_) => "they look like copies, so each stays in one fold with its like",
            None if task.has_independent_rows => {
                "the rows are said to be independent, so folds may part them"
            }
            None => "so few rows are possible that new ones will repeat them too, so folds may part them",
        };
        warnings.push(format!(
            "{duplicates} of {} rows are duplicates of other rows; {treatment}",
            task.n_rows()
        ));
    }
    warnings
}

pub(super) fn of_texts(texts: &[Column]) -> Option<String> {
    let names = Vec::from_iter(texts.iter().map(|column| format!("'{}'", column.name)));
    (!names.is_empty()).then(|| {
        format!(
            "{} holds free text, which `fit` reads, but the standard learners and meta-features leave out",
            list(&names)
        )
    })
}

pub(super) fn list_dropped(dropped: &[Dropped]) -> String {
    if dropped.is_empty() {
        return "the table has no column but the target".to_owned();
    }
    list(&dropped.iter().map(|column| format!("'{}' ({})", column.name, column.reason)).collect::<Vec<_>>())
}

fn list(items: &[String]) -> String {
    if items.len() <= LISTED {
        return items.join(", ");
    }
    format!("{} and {} more", items[..LISTED].join(", "), items.len() - LISTED)
}

/// Whether each level, or each of some disjoint ranges, holds one class.
pub(crate) fn determines_label(column: &Column, task: &Task) -> bool {
    match &column.values {
        Values::Categorical { codes, levels } => {
            let mut class_of_level = vec![MISSING; levels.len() + 1];
            2 * levels.len() <= codes.len()
                && codes.iter().zip(task.labels()).all(|(&code, &label)| {
                    let class = &mut class_of_level[(code as usize).min(levels.len())];
                    if *class == MISSING {
                        *class = label;
                    }
                    *class == label
                })
        }
        Values::Numeric(values) => {
            let ranges_of = |n_rows: usize| {
                let mut ranges = vec![(f64::INFINITY, f64::NEG_INFINITY); task.n_classes()];
                for (&value, &label) in values.iter().zip(task.labels()).take(n_rows) {
                    let range = &mut ranges[label as usize];
                    if value < range.0 || value > range.1 {
                        *range = (range.0.min(value), range.1.max(value));
                    }
                }
                ranges.sort_by(|a, b| a.0.total_cmp(&b.0));
                ranges
            };
            // The first rows rule out most columns.
            ranges_of(1000).windows(2).all(|pair| pair[0].1 < pair[1].0)
                && ranges_of(values.len())
                    .windows(2)
                    .all(|pair| pair[0].1 < pair[1].0 && pair[1].0.is_finite())
                && 2 * column.n_missing() < values.len()
        }
    }
}

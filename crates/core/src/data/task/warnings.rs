//! What makes scores on a task misleading: columns that give the label away, and duplicate rows.

use rayon::prelude::*;

use super::Task;
use crate::data::table::{Column, Dropped, MISSING, Values};

/// How many names a note lists before it counts the rest.
const LISTED: usize = 6;

/// In fewer rows than this, a column may well separate the classes by chance.
const MIN_ROWS: usize = 20;

pub(super) fn of(task: &Task) -> Vec<String> {
    let mut warnings = Vec::new();
    if task.target.is_some() && task.n_rows() >= MIN_ROWS {
        let leaking = task.features.par_iter().filter(|column| determines_label(column, task));
        let names: Vec<String> = leaking.map(|column| format!("'{}'", column.name)).collect();
        if !names.is_empty() {
            warnings.push(format!(
                "{} gives the label away (a leak?): it predicts every row by itself; use --ignore if it is not \
                 known before the label",
                list(&names)
            ));
        }
    }
    let duplicates = duplicate_rows(task);
    if duplicates >= 5 && 10 * duplicates >= task.n_rows() {
        warnings.push(format!(
            "{duplicates} of {} rows are duplicates of other rows; if they are copies, cross-validated scores \
             will be too high",
            task.n_rows()
        ));
    }
    warnings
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
fn determines_label(column: &Column, task: &Task) -> bool {
    match &column.values {
        Values::Categorical { codes, levels } => {
            let mut class_of_level = vec![MISSING; levels.len() + 1];
            2 * levels.len() <= codes.len()
                && codes.iter().zip(&task.labels).all(|(&code, &label)| {
                    let class = &mut class_of_level[(code as usize).min(levels.len())];
                    if *class == MISSING {
                        *class = label;
                    }
                    *class == label
                })
        }
        Values::Numeric(values) => {
            let mut ranges = vec![(f64::INFINITY, f64::NEG_INFINITY); task.n_classes()];
            for (&value, &label) in values.iter().zip(&task.labels) {
                let range = &mut ranges[label as usize];
                if value < range.0 || value > range.1 {
                    *range = (range.0.min(value), range.1.max(value));
                }
            }
            ranges.sort_by(|a, b| a.0.total_cmp(&b.0));
            ranges.windows(2).all(|pair| pair[0].1 < pair[1].0 && pair[1].0.is_finite())
                && 2 * column.n_missing() < values.len()
        }
    }
}

/// The number of rows that repeat an earlier one, label included, counted by 64-bit hashes.
fn duplicate_rows(task: &Task) -> usize {
    let mix = |hash: &mut u64, cell: u64| {
        let product = u128::from(*hash ^ cell ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
        *hash = product as u64 ^ (product >> 64) as u64;
    };
    let mut hashes = vec![0; task.n_rows()];
    hashes.iter_mut().zip(&task.labels).for_each(|(hash, &label)| mix(hash, label.into()));
    for column in &task.features {
        match &column.values {
            Values::Numeric(values) => {
                hashes.iter_mut().zip(values).for_each(|(hash, value)| mix(hash, value.to_bits()));
            }
            Values::Categorical { codes, .. } => {
                hashes.iter_mut().zip(codes).for_each(|(hash, &code)| mix(hash, code.into()));
            }
        }
    }
    hashes.sort_unstable();
    hashes.dedup();
    task.n_rows() - hashes.len()
}

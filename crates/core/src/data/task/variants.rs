//! Many binary tasks from one, as Chen et al. make them (section 4.3.2).

use std::collections::BTreeSet;

use rand::RngExt;

use super::{Imputation, Task};
use crate::base::Result;
use crate::base::random::stream;
use crate::data::strata::Strata;
use crate::data::table::{MISSING, Values, renumber};
use crate::numeric::statistics::{argmax, counts};

/// A policy for missing values, and a division of the classes in two.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Variant {
    /// What tells it from the task's other variants, such as `mode-code3`.
    pub name: String,
    imputation: Imputation,
    /// For each class, its side.
    sides: Vec<bool>,
}

impl Task {
    /// Each policy for missing values that makes a difference, with each column of an error-correcting output code.
    ///
    /// The code is exhaustive if that takes at most `max_codes` columns, and else that many distinct random ones.
    /// A binary task without missing values has one variant: itself.
    pub fn variants(&self, max_codes: usize, seed: u64) -> Vec<Variant> {
        let missing = |numeric: bool| {
            self.features().iter().any(|column| column.is_numeric() == numeric && column.n_missing() > 0)
        };
        let policies = [
            (Imputation::Level, true),
            (Imputation::Mode, missing(false)),
            (Imputation::Drop, missing(false) || missing(true)),
        ];
        let n_codes = max_codes.min((1usize << (self.strata.count() - 1).min(30)) - 1);
        let (mut codes, mut random) = (BTreeSet::new(), stream(seed, "codes", 0));
        while codes.len() < n_codes {
            // The first class keeps its side, since swapping the sides makes the same task.
            let sides: Vec<bool> =
                (0..self.strata.count()).map(|class| class > 0 && random.random()).collect();
            codes.extend(sides.contains(&true).then_some(sides));
        }
        let policies =
            policies.into_iter().filter(|&(imputation, matters)| matters && self.under(imputation).is_ok());
        let with_codes = |(imputation, _)| {
            codes.iter().zip(1..).map(move |(sides, code)| Variant {
                name: format!("{imputation}-code{code}"),
                imputation,
                sides: sides.clone(),
            })
        };
        policies.flat_map(with_codes).collect()
    }

    /// The task of one of its [`variants`](Self::variants). The policy is carried out, so no later setting undoes it.
    pub fn variant(&self, variant: &Variant) -> Result<Self> {
        let mut task = Self { imputation: self.imputation, ..self.under(variant.imputation)?.into_owned() };
        for column in task.features_mut().filter(|_| variant.imputation == Imputation::Mode) {
            if let Values::Categorical { codes, levels } = &mut column.values {
                let mode = argmax(&counts(codes.iter().copied(), levels.len())) as u32;
                codes.iter_mut().filter(|code| **code == MISSING).for_each(|code| *code = mode);
            }
        }
        let side = |&label: &u32| variant.sides.get(label as usize).copied().unwrap_or(false).into();
        let (labels, used) = renumber(self.strata.of_rows().iter().map(side), 2);
        task.strata = Strata::new(labels, used.iter().map(usize::to_string).collect());
        task.set_positive(super::roles::default_positive(&task));
        Ok(task)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Preparation;
    use crate::data::table::{Column, Table};

    #[test]
    fn four_classes_with_a_gap_give_seven_codes_under_three_policies() {
        let table = Table::new(vec![
            Column::numeric("size", vec![0.5, 1.5, 2.5, 3.5, 4.5]),
            Column::categorical("colour", [Some("red"), None, Some("blue"), Some("red"), Some("red")]),
            Column::categorical("class", ["a", "b", "c", "d", "a"].map(Some)),
        ]);
        let task = Preparation::default().apply(table).unwrap().task;
        let tasks: Vec<Task> =
            task.variants(63, 0).iter().map(|variant| task.variant(variant).unwrap()).collect();
        assert_eq!(tasks.iter().map(Task::labels).collect::<BTreeSet<_>>().len(), 7);
        let shapes = [0, 7, 14].map(|index| {
            (tasks[index].features().len(), tasks[index].features().last().unwrap().n_missing())
        });
        assert_eq!((tasks.len(), shapes), (21, [(2, 1), (2, 0), (1, 0)]));
        assert_eq!(task.variants(2, 0).len(), 6);
    }
}

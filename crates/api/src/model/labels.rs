//! A model's classes as the user wrote them.

use std::cmp::Ordering;
use std::collections::HashSet;

use serde::{Deserialize, Serialize};

/// What a model's labels are in a language that has types. Each is stored as text that reads as such.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LabelType {
    /// Strings.
    Text,
    /// Whole numbers.
    Integer,
    /// Numbers with a fraction, even if it is zero.
    Number,
    /// `true` and `false`, in any letter case.
    Boolean,
}

impl LabelType {
    fn reads(self, label: &str) -> bool {
        match self {
            Self::Text => true,
            Self::Integer => label.parse::<i128>().is_ok(),
            Self::Number => label.parse::<f64>().is_ok_and(f64::is_finite),
            Self::Boolean => ["true", "false"].iter().any(|truth| truth.eq_ignore_ascii_case(label)),
        }
    }

    fn compare(self, a: &str, b: &str) -> Ordering {
        match self {
            Self::Text => a.cmp(b),
            Self::Boolean => a.to_lowercase().cmp(&b.to_lowercase()),
            Self::Integer | Self::Number => {
                let number = |label: &str| label.parse().unwrap_or(f64::NAN);
                number(a).total_cmp(&number(b))
            }
        }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Labels {
    pub sorted: Vec<String>,
    /// For each of those, its position among the pipeline's classes.
    pub order: Vec<usize>,
    pub of_type: LabelType,
}

impl Labels {
    /// Labels in the pipeline's order, of the narrowest type that reads them all, as pandas would read their column.
    pub(super) fn infer(labels: Vec<String>, are_text: bool) -> Self {
        if labels.is_empty() {
            return Self::none();
        }
        let reads_all = |of_type: &LabelType| !are_text && labels.iter().all(|label| of_type.reads(label));
        let of_type = [LabelType::Integer, LabelType::Number, LabelType::Boolean].into_iter().find(reads_all);
        Self::sorted(&labels, of_type.unwrap_or(LabelType::Text))
    }

    /// No labels, as a regression has.
    pub(super) fn none() -> Self {
        Self::sorted(&[], LabelType::Number)
    }

    /// Labels in the pipeline's order, if they are distinct and of this type.
    pub(super) fn checked(labels: &[String], of_type: LabelType) -> Result<Self, &'static str> {
        if labels.len() < 2 || labels.iter().collect::<HashSet<_>>().len() < labels.len() {
            return Err("its classes are not two or more distinct ones");
        }
        let all_read = labels.iter().all(|label| of_type.reads(label));
        all_read.then(|| Self::sorted(labels, of_type)).ok_or("a class is not of the stated type")
    }

    fn sorted(labels: &[String], of_type: LabelType) -> Self {
        let mut order = Vec::from_iter(0..labels.len());
        order.sort_by(|&a, &b| of_type.compare(&labels[a], &labels[b]));
        Self { sorted: order.iter().map(|&class| labels[class].clone()).collect(), order, of_type }
    }

    /// Takes labels from sorted order to the pipeline's.
    pub(super) fn unsorted(&self, labels: &[String]) -> Vec<String> {
        let mut unsorted = vec![String::new(); self.order.len()];
        self.order.iter().zip(labels).for_each(|(&class, label)| unsorted[class].clone_from(label));
        unsorted
    }

    pub(super) fn renamed(&self, labels: &[String], of_type: LabelType) -> Result<Self, &'static str> {
        if labels.len() != self.order.len() {
            return Err("there is not one label for each class");
        }
        Self::checked(&self.unsorted(labels), of_type)
    }
}

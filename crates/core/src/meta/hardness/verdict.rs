//! What the judges of classes and of numbers share: their folds, and their verdict on a row.

pub(super) const FOLDS: usize = 5;

/// A fold learns from at most this many rows. Every row is still judged.
pub(super) const MAX_TRAINING_ROWS: usize = 10_000;

/// What the other rows say of one row's label.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Suspect {
    /// From 0 if they are sure of its label to 1 if they are sure of another; above 0.5 they speak for another.
    pub suspicion: f64,
    /// The class that they find likeliest, which is the row's own unless it is suspect.
    pub suggested: u32,
    /// For a regression, in place of that: the likeliest number.
    pub number: Option<f64>,
}

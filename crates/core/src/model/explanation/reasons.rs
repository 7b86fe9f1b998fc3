//! The columns that moved a row's prediction most.

/// What one column did to a row's prediction.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Reason {
    /// Its position among the model's columns.
    pub column: usize,
    /// Its contribution to the prediction, or to the probability of the class of interest.
    pub effect: f64,
}

/// The `count` largest of a row's contributions, whatever their signs.
pub fn reasons(contributions: &[f64], count: usize) -> Vec<Reason> {
    let mut all =
        Vec::from_iter(contributions.iter().enumerate().map(|(column, &effect)| Reason { column, effect }));
    all.sort_by(|a, b| b.effect.abs().total_cmp(&a.effect.abs()));
    all[..count.min(all.len())].to_vec()
}

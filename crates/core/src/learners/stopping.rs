//! The losses by which the fits on several folds stop together.

/// A fit's sums of its validation rows' losses and of their weights, if it has such rows.
pub(super) type LossSums = Option<[f64; 2]>;

/// The mean loss of some fits.
pub(super) fn pooled_loss(sums: impl IntoIterator<Item = LossSums>) -> Option<f64> {
    let [loss, weight] = sums.into_iter().flatten().reduce(|a, b| [a[0] + b[0], a[1] + b[1]])?;
    (weight > 0.0).then_some(loss / weight)
}

/// The loss by which one fit is cut short: that of the others, so that its own score owes nothing to the choice. A
/// lone fit has only its own.
pub(super) fn loss_of_others(own: usize, all: &[LossSums]) -> Option<f64> {
    pooled_loss(all[..own].iter().chain(&all[own + 1..]).copied()).or(pooled_loss([all[own]]))
}

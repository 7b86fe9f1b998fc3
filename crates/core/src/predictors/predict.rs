//! What each shape must be able to do.

use super::follow::Follow;
use crate::numeric::Matrix;
use crate::numeric::graph::Tensor;

/// The arithmetic of one shape. It knows only the classes that its learner saw, and a regression's standardised target.
pub(crate) trait Predict {
    /// Whether every index and size suits rows of this width and this many outputs: one for each class, or a
    /// regression's one.
    fn is_sound(&self, width: usize, n_outputs: usize) -> bool;

    /// For each row: a regression's target, or else each class's share or [logit](Self::n_logits). Shares are finite
    /// and not negative, and need not sum to 1.
    fn scores(&self, x: &Matrix) -> Matrix;

    /// The scores of a finished model, in which rounding decides no tie, so that any runtime gives the same.
    fn portable_scores(&self, x: &Matrix) -> Matrix {
        self.scores(x)
    }

    /// The portable scores, in an ONNX graph.
    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g>;

    /// How many logits its scores of classes are; `None` if they are shares. One logit is that of the second of two
    /// classes.
    fn n_logits(&self) -> Option<usize> {
        None
    }

    /// For each row, the most probable class, if that can be found without the probabilities.
    fn choices(&self, _x: &Matrix) -> Option<Vec<usize>> {
        None
    }

    /// Each row's Shapley values of its scores, if it can compute them: those of one player after another.
    ///
    /// `players` has the player of each column, below `n_players`. An absent player takes its cells from any of the at
    /// most 64 rows of `background`, whatever the other players do.
    fn shapley_values(
        &self,
        _x: &Matrix,
        _background: &Matrix,
        _players: &[usize],
        _n_players: usize,
    ) -> Option<Matrix> {
        None
    }

    /// A follower of these rows, if it has a quicker way than to score them anew after each change.
    fn follow(&self, _x: &Matrix) -> Option<Box<dyn Follow + '_>> {
        None
    }

    /// If it is made of trees: the column of each split.
    fn split_columns(&self) -> Option<Vec<usize>> {
        None
    }

    /// The number of its leaves, stored rows or parameters.
    fn size(&self) -> usize;
}

/// The logits that so many classes need. Of two, the first class's is always zero.
pub(crate) fn n_logits(n_classes: usize) -> usize {
    if n_classes == 2 { 1 } else { n_classes }
}

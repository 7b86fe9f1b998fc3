//! Splits by Gini impurity, at the best thresholds or at random ones.

use std::hint::select_unpredictable;

use rand::RngExt;

use super::sweep::{Purity, Sample, Sweeper, Swept};
use super::{Choice, Constants, RankedColumn, Reached, Splitter, class_weights, partition_by};
use crate::base::random::Stream;
use crate::numeric::Matrix;

/// The rule of CART as scikit-learn has it: the least Gini impurity among columns drawn at random.
///
/// Constant columns count as tried, but drawing goes on until one is not. The first drawn wins a tie. A split's
/// improvement is the fall in impurity, summed over rows.
pub(crate) struct Gini {
    order: Vec<u32>,
    n_tried: usize,
    random: Stream,
    /// The least weight of each side.
    pub min_weight: u32,
}

/// Splits by Gini impurity, where each column is cut uniformly between the node's least and greatest value.
///
/// It reads the rows themselves: a node's few lie in few cache lines, whichever columns are drawn.
pub(crate) struct RandomCuts<'a> {
    gini: Gini,
    x: &'a Matrix,
    values: Vec<f64>,
}

/// Purity is the sum over sides of (Σ class weight²) / side weight.
struct Squares;

impl Purity for Squares {
    const IS_GINI: bool = true;

    #[inline(always)]
    fn term(&self, weight: u32) -> f64 {
        f64::from(weight).powi(2)
    }

    #[inline(always)]
    fn rise(&self, weight: u32, by: u32) -> f64 {
        ((2 * i64::from(weight) + i64::from(by)) * i64::from(by)) as f64
    }

    #[inline(always)]
    fn of_sides(&self, left: (f64, u32), right: (f64, u32)) -> (f64, f64) {
        (left.0 * f64::from(right.1) + right.0 * f64::from(left.1), f64::from(left.1) * f64::from(right.1))
    }
}

fn sum_of_squares(node: &Reached<'_>) -> f64 {
    node.counts.iter().map(|&count| Squares.term(count)).sum()
}

impl Gini {
    pub(crate) fn new(n_columns: usize, n_tried: usize, random: Stream) -> Self {
        Self { order: (0..n_columns as u32).collect(), n_tried, random, min_weight: 1 }
    }

    pub(crate) fn at_random(self, x: &Matrix) -> RandomCuts<'_> {
        RandomCuts { gini: self, x, values: Vec::new() }
    }

    /// Hands `visit` the columns that a node tries, or `just_one`; and further ones until it says that one was of use.
    pub(super) fn draw_each(&mut self, just_one: bool, mut visit: impl FnMut(usize, &mut Stream) -> bool) {
        let (n_tried, mut has_found) = (if just_one { 1 } else { self.n_tried }, false);
        for drawn in 0..self.order.len() {
            if drawn >= n_tried && has_found {
                break;
            }
            let pick = self.random.random_range(drawn as u32..self.order.len() as u32);
            self.order.swap(drawn, pick as usize);
            has_found |= visit(self.order[drawn] as usize, &mut self.random);
        }
    }

    /// The best column with its improvement and cut. `cut` gives a column's purity and cut, or `None` if it is constant.
    fn draw<C>(
        &mut self,
        unsplit: f64,
        constants: &mut Constants,
        mut cut: impl FnMut(usize, &mut Stream) -> Option<(f64, C)>,
    ) -> Option<(usize, f64, C)> {
        let mut best: Option<(usize, f64, C)> = None;
        self.draw_each(false, |column, random| {
            if constants.contains(column) {
                return false;
            }
            match cut(column, random) {
                None => constants.insert(column),
                Some((purity, cut)) if best.as_ref().is_none_or(|best| purity - unsplit > best.1) => {
                    best = Some((column, purity - unsplit, cut));
                }
                Some(_) => {}
            }
            best.is_some()
        });
        best
    }

    /// `order` gives the node's `(row, rank)` pairs by rank, for those columns of which it knows them.
    pub(super) fn best_cut<'a>(
        &mut self,
        columns: &[RankedColumn],
        order: impl Fn(usize) -> Option<&'a [(u32, u32)]>,
        node: &Reached<'_>,
        constants: &mut Constants,
        sweeper: &mut Sweeper,
    ) -> Option<Choice> {
        let (sum, min_weight) = (sum_of_squares(node), self.min_weight);
        if node.total / 2 < min_weight {
            return None;
        }
        let best_cut = |column: usize, _: &mut Stream| match sweeper.sweep(
            &columns[column],
            order(column),
            node,
            (&Squares, sum),
            min_weight,
        ) {
            Swept::Best(cut) => Some((cut.purity, cut)),
            Swept::Constant | Swept::Nothing => None,
        };
        let (column, improvement, cut) = self.draw(sum / f64::from(node.total), constants, best_cut)?;
        Some(Choice {
            column,
            last_left: cut.below,
            threshold: columns[column].midpoint(cut.below, cut.above),
            improvement,
        })
    }
}

impl Splitter for Gini {
    fn choose(
        &mut self,
        columns: &[RankedColumn],
        node: &Reached<'_>,
        constants: &mut Constants,
        sweeper: &mut Sweeper,
    ) -> Option<Choice> {
        self.best_cut(columns, |_| None, node, constants, sweeper)
    }
}

impl Splitter for RandomCuts<'_> {
    fn choose(
        &mut self,
        _: &[RankedColumn],
        node: &Reached<'_>,
        constants: &mut Constants,
        sweeper: &mut Sweeper,
    ) -> Option<Choice> {
        let min_weight = self.gini.min_weight;
        if node.total / 2 < min_weight {
            return None;
        }
        let (cells, width, values) = (self.x.values(), self.x.n_columns(), &mut self.values);
        values.resize(node.rows.len(), 0.0);
        let random_cut = |column: usize, random: &mut Stream| {
            let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
            for (slot, &row) in values.iter_mut().zip(node.rows) {
                *slot = cells[row as usize * width + column];
                (low, high) =
                    (if low < *slot { low } else { *slot }, if high > *slot { high } else { *slot });
            }
            (low < high).then_some(())?;
            let threshold =
                Some(low + (high - low) * random.random::<f64>()).filter(|&cut| cut < high).unwrap_or(low);
            Some((purity_at(threshold, values, node, &mut sweeper.left, min_weight), threshold))
        };
        let (column, improvement, threshold) = self
            .gini
            .draw(sum_of_squares(node) / f64::from(node.total), constants, random_cut)
            .filter(|best| best.1.is_finite())?;
        Some(Choice { column, last_left: 0, threshold, improvement })
    }

    fn partition(
        &mut self,
        choice: Choice,
        _: &[RankedColumn],
        rows: &mut [u32],
        spill: &mut [u32],
    ) -> usize {
        let (cells, width) = (&self.x.values()[choice.column..], self.x.n_columns());
        partition_by(rows, spill, |row| cells[row as usize * width] <= choice.threshold)
    }
}

/// The purity of cutting the node, whose rows have these values; −∞ if a side is too light. `left` is room for each
/// class's weight.
fn purity_at(threshold: f64, values: &[f64], node: &Reached<'_>, left: &mut [u32], min_weight: u32) -> f64 {
    let on_left = |(own, &value): (&Sample, &f64)| Sample {
        weight: select_unpredictable(value <= threshold, own.weight, 0),
        ..*own
    };
    class_weights(node.own.iter().zip(values).map(on_left), left);
    let mut sides = [(0.0, 0); 2];
    for weights in left.iter().zip(node.counts).map(|(&left, &all)| [left, all - left]) {
        sides =
            [0, 1].map(|side| (sides[side].0 + Squares.term(weights[side]), sides[side].1 + weights[side]));
    }
    let (numerator, denominator) = Squares.of_sides(sides[0], sides[1]);
    if sides[0].1.min(sides[1].1) < min_weight { f64::NEG_INFINITY } else { numerator / denominator }
}

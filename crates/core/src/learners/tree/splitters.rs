//! The rules by which trees choose their splits.

use std::hint::select_unpredictable;

use rand::RngExt;

use super::sweep::{Purity, Sweeper, Swept};
use super::{Choice, Constants, RankedColumn, Reached};
use crate::random::Stream;

/// Chooses the split of a node that has several classes.
pub(crate) trait Splitter {
    /// `None` makes the node a leaf. Columns found constant on the way are added to `constants`.
    fn choose(
        &mut self,
        columns: &[RankedColumn],
        node: &Reached<'_>,
        constants: &mut Constants,
        sweeper: &mut Sweeper,
    ) -> Option<Choice>;
}

/// Where a column is cut.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Thresholds {
    Best,
    /// Uniformly between the node's least and greatest value.
    Random,
}

/// The rule of CART as scikit-learn has it: the least Gini impurity among columns drawn at random.
///
/// Constant columns count as tried, but drawing goes on until one is not. The first drawn wins a tie. A split's
/// merit is the fall in impurity, summed over rows.
pub(crate) struct Gini {
    order: Vec<u32>,
    n_tried: usize,
    thresholds: Thresholds,
    random: Stream,
    ranks: Vec<u32>,
}

/// Purity is the sum over sides of (Σ class weight²) / side weight.
struct Squares;

impl Purity for Squares {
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

impl Gini {
    pub(crate) fn new(n_columns: usize, n_tried: usize, thresholds: Thresholds, random: Stream) -> Self {
        Self { order: (0..n_columns as u32).collect(), n_tried, thresholds, random, ranks: Vec::new() }
    }

    /// The purity, last left rank and threshold of a random cut; `None` if the column is constant.
    fn random_cut(
        &mut self,
        column: &RankedColumn,
        node: &Reached<'_>,
        left: &mut [u32],
    ) -> Option<(f64, u32, f64)> {
        self.ranks.clear();
        self.ranks.extend(node.rows.iter().map(|&row| column.ranks[row as usize]));
        let (least, greatest) =
            self.ranks.iter().fold((u32::MAX, 0), |(low, high), &rank| (low.min(rank), high.max(rank)));
        if least == greatest {
            return None;
        }
        let (low, high) = (column.levels[least as usize], column.levels[greatest as usize]);
        let threshold =
            Some(low + (high - low) * self.random.random::<f64>()).filter(|&cut| cut < high).unwrap_or(low);
        let between = &column.levels[least as usize + 1..greatest as usize];
        let last_left = least + between.partition_point(|&value| value <= threshold) as u32;
        left.fill(0);
        for (&row, &rank) in node.rows.iter().zip(&self.ranks) {
            let sample = node.samples[row as usize];
            left[sample.class as usize] += select_unpredictable(rank <= last_left, sample.weight, 0);
        }
        let (mut sides, counts) = ([(0.0, 0); 2], left.iter().zip(node.counts));
        for weights in counts.map(|(&left, &all)| [left, all - left]) {
            sides = [0, 1]
                .map(|side| (sides[side].0 + Squares.term(weights[side]), sides[side].1 + weights[side]));
        }
        let (numerator, denominator) = Squares.of_sides(sides[0], sides[1]);
        Some((numerator / denominator, last_left, threshold))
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
        let sum: f64 = node.counts.iter().map(|&count| Squares.term(count)).sum();
        let mut best: Option<Choice> = None;
        for drawn in 0..self.order.len() {
            if drawn >= self.n_tried && best.is_some() {
                break;
            }
            let pick = self.random.random_range(drawn as u32..self.order.len() as u32);
            self.order.swap(drawn, pick as usize);
            let index = self.order[drawn] as usize;
            if constants.contains(index) {
                continue;
            }
            let column = &columns[index];
            let cut = match self.thresholds {
                Thresholds::Random => self.random_cut(column, node, &mut sweeper.left),
                Thresholds::Best => match sweeper.sweep(column, node, (&Squares, sum), 1) {
                    Swept::Best(cut) => Some((cut.purity, cut.below, column.midpoint(cut.below, cut.above))),
                    Swept::Constant | Swept::Nothing => None,
                },
            };
            let Some((purity, last_left, threshold)) = cut else {
                constants.insert(index);
                continue;
            };
            let merit = purity - sum / f64::from(node.total);
            if best.is_none_or(|best| merit > best.merit) {
                best = Some(Choice { column: index, last_left, threshold, merit });
            }
        }
        best
    }
}

/// The rule of C4.5, release 8 (Quinlan, 1996).
///
/// Each column offers its cut of greatest information gain, less log(cuts tried) / rows. Of the columns with at
/// least the average positive gain, the greatest gain ratio wins; the first on a tie. Each side needs a tenth
/// of the node's rows per class, but at least 2 and at most 25.
pub(crate) struct GainRatio {
    /// w ln w for each weight w.
    terms: Vec<f64>,
    offers: Vec<(f64, Choice)>,
}

impl GainRatio {
    pub(crate) fn new(n_rows: usize) -> Self {
        let terms = (0..=n_rows).map(|weight| weight as f64 * (weight.max(1) as f64).ln()).collect();
        Self { terms, offers: Vec::new() }
    }
}

/// Purity is the negative entropy, summed over rows.
impl Purity for Vec<f64> {
    #[inline(always)]
    fn term(&self, weight: u32) -> f64 {
        self[weight as usize]
    }

    #[inline(always)]
    fn of_sides(&self, left: (f64, u32), right: (f64, u32)) -> (f64, f64) {
        (left.0 + right.0 - self.term(left.1) - self.term(right.1), 1.0)
    }
}

impl Splitter for GainRatio {
    fn choose(
        &mut self,
        columns: &[RankedColumn],
        node: &Reached<'_>,
        constants: &mut Constants,
        sweeper: &mut Sweeper,
    ) -> Option<Choice> {
        const ROUNDING: f64 = 1e-9;
        let terms = &self.terms;
        let sum: f64 = node.counts.iter().map(|&count| terms.term(count)).sum();
        let min_weight = node.total.div_ceil(10 * node.counts.len() as u32).clamp(2, 25);
        self.offers.clear();
        for (index, column) in columns.iter().enumerate() {
            if constants.contains(index) {
                continue;
            }
            match sweeper.sweep(column, node, (terms, sum), min_weight) {
                Swept::Constant => constants.insert(index),
                Swept::Nothing => {}
                Swept::Best(cut) => {
                    let gain = cut.purity - (sum - terms.term(node.total)) - f64::from(cut.n_candidates).ln();
                    let sides = terms.term(cut.left_weight) + terms.term(node.total - cut.left_weight);
                    let threshold = column.midpoint(cut.below, cut.above);
                    let choice = Choice { column: index, last_left: cut.below, threshold, merit: gain };
                    if gain > ROUNDING {
                        self.offers.push((gain / (terms.term(node.total) - sides), choice));
                    }
                }
            }
        }
        let average = self.offers.iter().map(|offer| offer.1.merit).sum::<f64>() / self.offers.len() as f64;
        let eligible = self.offers.iter().filter(|offer| offer.1.merit >= average - ROUNDING);
        eligible
            .reduce(|best, offer| if offer.0 > best.0 + ROUNDING { offer } else { best })
            .map(|offer| offer.1)
    }
}

//! Splits by gain ratio.

use super::sweep::{Purity, Sweeper, Swept};
use super::{Choice, Constants, RankedColumn, Reached, Splitter};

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
            match sweeper.sweep(column, None, node, (terms, sum), min_weight) {
                Swept::Constant => constants.insert(index),
                Swept::Nothing => {}
                Swept::Best(cut) => {
                    let gain = cut.purity - (sum - terms.term(node.total)) - f64::from(cut.n_candidates).ln();
                    let sides = terms.term(cut.left_weight) + terms.term(node.total - cut.left_weight);
                    let threshold = column.midpoint(cut.below, cut.above);
                    let choice = Choice { column: index, last_left: cut.below, threshold, improvement: gain };
                    if gain > ROUNDING {
                        self.offers.push((gain / (terms.term(node.total) - sides), choice));
                    }
                }
            }
        }
        let average =
            self.offers.iter().map(|offer| offer.1.improvement).sum::<f64>() / self.offers.len() as f64;
        let eligible = self.offers.iter().filter(|offer| offer.1.improvement >= average - ROUNDING);
        eligible
            .reduce(|best, offer| if offer.0 > best.0 + ROUNDING { offer } else { best })
            .map(|offer| offer.1)
    }
}

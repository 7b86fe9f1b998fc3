//! The splitter of a tree that tries every column at every node. Dividing each column's order among the children then
//! takes less time than sorting each node's rows anew.

use super::sweep::{Sample, Sweeper};
use super::{Choice, Constants, Gini, RankedColumn, Reached, Splitter, partition, partition_by};

/// A column of no more levels is mostly swept by counting, which needs no order.
const FEW_LEVELS: usize = 32;

pub(super) struct Presorted {
    gini: Gini,
    /// For each column of many levels, each `(row, rank)`: node by node, and within a node by rank.
    orders: Vec<Option<Vec<(u32, u32)>>>,
    /// Where the rows of the node that was last asked about start.
    start: usize,
    goes_left: Vec<bool>,
    spill: Vec<(u32, u32)>,
}

impl Presorted {
    pub(super) fn new(gini: Gini, columns: &[RankedColumn], samples: &[Sample]) -> Self {
        let order = |column: &RankedColumn| {
            let mut order = (column.levels.len() > FEW_LEVELS).then(|| column.sorted.clone())?;
            order.retain(|&(row, _)| samples[row as usize].weight > 0);
            Some(order)
        };
        let (goes_left, spill) = (vec![false; samples.len()], vec![(0, 0); samples.len()]);
        Self { gini, orders: columns.iter().map(order).collect(), start: 0, goes_left, spill }
    }
}

impl Splitter for Presorted {
    fn choose(
        &mut self,
        columns: &[RankedColumn],
        node: &Reached<'_>,
        constants: &mut Constants,
        sweeper: &mut Sweeper,
    ) -> Option<Choice> {
        self.start = node.start;
        let order = |column: usize| Some(&self.orders[column].as_ref()?[node.start..][..node.rows.len()]);
        self.gini.best_cut(columns, order, node, constants, sweeper)
    }

    fn partition(
        &mut self,
        choice: Choice,
        columns: &[RankedColumn],
        rows: &mut [u32],
        spill: &mut [u32],
    ) -> usize {
        let n_left = partition(rows, spill, &columns[choice.column].ranks, choice.last_left);
        rows.iter().enumerate().for_each(|(place, &row)| self.goes_left[row as usize] = place < n_left);
        let goes_left = &self.goes_left[..];
        for order in self.orders.iter_mut().flatten() {
            partition_by(&mut order[self.start..][..rows.len()], &mut self.spill, |(row, _)| {
                goes_left[row as usize]
            });
        }
        n_left
    }
}

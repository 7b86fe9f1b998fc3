//! Spearman's correlation of each column with the target, while rows are dropped.

use rayon::prelude::*;

use super::Rows;
use crate::meta::features::view::Intermediate;
use crate::meta::features::{Reason, View};
use crate::numeric::statistics::{argmax, centre_and_scale, descending_order, weighted_mean};

/// C3 drops rows until a correlation exceeds this, and C4 those whose residual is at most the second.
const STRONG: f64 = 0.9;
const CLOSE: f64 = 0.1;

/// Values with their rows, rising.
#[derive(Clone)]
struct Sorted(Vec<(f64, usize)>);

/// The ranks of the rows that are left, by row.
struct Ranks {
    /// Their mean is 0, and equal values share theirs.
    centred: Vec<f64>,
    /// How many rows have another value.
    unlike: Vec<f64>,
    squares: f64,
}

impl Ranks {
    fn new(n_rows: usize) -> Self {
        Self { centred: vec![0.0; n_rows], unlike: vec![0.0; n_rows], squares: 0.0 }
    }
}

impl Sorted {
    fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut pairs = Vec::from_iter(values.zip(0..));
        pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        Self(pairs)
    }

    /// Forgets the rows that are gone, and ranks the rest.
    fn rank(&mut self, is_gone: &[bool], ranks: &mut Ranks) {
        self.0.retain(|&(_, row)| !is_gone[row]);
        let (n_rows, mut before) = (self.0.len() as f64, 0.0);
        ranks.squares = 0.0;
        for tied in self.0.chunk_by(|a, b| a.0 == b.0) {
            let (count, rank) = (tied.len() as f64, before + (tied.len() as f64 - n_rows) / 2.0);
            tied.iter()
                .for_each(|&(_, row)| (ranks.centred[row], ranks.unlike[row]) = (rank, n_rows - count));
            (before, ranks.squares) = (before + count, ranks.squares + count * rank * rank);
        }
    }

    /// The size of the sum of the products of two ranks, over its rows.
    fn covariation(&self, first: &Ranks, second: &Ranks) -> f64 {
        self.0.iter().map(|&(_, row)| first.centred[row] * second.centred[row]).sum::<f64>().abs()
    }

    /// The size of its correlation with the target among the rows that are left; NaN if either is constant.
    fn correlation(&mut self, is_gone: &[bool], own: &mut Ranks, target: &Ranks) -> f64 {
        self.rank(is_gone, own);
        self.covariation(own, target) / (own.squares * target.squares).sqrt()
    }

    /// Each of its rows with the size of its residual from a straight line in these values.
    fn residuals(&self, y: &[f64]) -> impl Iterator<Item = (usize, f64)> {
        let (centre, unit) = centre_and_scale(self.0.iter().map(|&(value, _)| (value, 1.0)));
        let level = weighted_mean(self.0.iter().map(|&(_, row)| (y[row], 1.0)));
        let slope =
            weighted_mean(self.0.iter().map(|&(value, row)| ((value - centre) * (y[row] - level), 1.0)))
                / (unit * unit);
        self.0.iter().map(move |&(value, row)| (row, (y[row] - level - slope * (value - centre)).abs()))
    }
}

pub(super) struct Correlations {
    target: Sorted,
    /// Each column that varies, and the size of its correlation.
    columns: Vec<(Sorted, f64)>,
}

impl Intermediate for Correlations {
    fn compute(view: &View<'_>) -> Self {
        let Rows { x, y, .. } = &*view.get();
        let (mut target, mut ranks, none) =
            (Sorted::of(y.iter().copied()), Ranks::new(y.len()), vec![false; y.len()]);
        target.rank(&none, &mut ranks);
        let of_column = |own: &mut Ranks, column: usize| {
            let mut sorted = Sorted::of(x.column(column));
            let size = sorted.correlation(&none, own, &ranks);
            size.is_finite().then_some((sorted, size.min(1.0)))
        };
        let columns = (0..x.n_columns()).into_par_iter().map_init(|| Ranks::new(y.len()), of_column);
        Self { target, columns: columns.flatten().collect() }
    }
}

impl Correlations {
    pub(super) fn sizes(&self) -> Result<Vec<f64>, Reason> {
        if self.columns.is_empty() {
            Err("no column varies")
        } else {
            Ok(self.columns.iter().map(|column| column.1).collect())
        }
    }

    /// C3. The strongest columns come first, since the others need be followed only as far as the best so far.
    pub(super) fn least_share_dropped(&self, Rows { y, .. }: &Rows) -> f64 {
        let strongest_first = descending_order(&self.sizes().unwrap_or_default());
        let least = strongest_first
            .into_iter()
            .fold(y.len(), |most, column| self.n_dropped(&self.columns[column].0, y, most));
        least as f64 / y.len() as f64
    }

    /// How many rows must go, by falling residual, for this column's correlation to be strong; at most `most`.
    fn n_dropped(&self, column: &Sorted, y: &[f64], most: usize) -> usize {
        let mut residuals = vec![0.0; y.len()];
        column.residuals(y).for_each(|(row, residual)| residuals[row] = residual);
        let (order, mut is_gone, mut n_gone) = (descending_order(&residuals), vec![false; y.len()], 0);
        let (mut sorted, mut ranks) =
            ([column.clone(), self.target.clone()], [Ranks::new(y.len()), Ranks::new(y.len())]);
        while n_gone < most {
            crate::base::runtime::checkpoint();
            sorted.iter_mut().zip(&mut ranks).for_each(|(sorted, ranks)| sorted.rank(&is_gone, ranks));
            let (mut covariation, mut squares) =
                (sorted[0].covariation(&ranks[0], &ranks[1]), ranks.each_ref().map(|own| own.squares));
            let may_be_strong =
                |covariation: f64, [a, b]: [f64; 2]| a.min(b) <= 0.0 || covariation > STRONG * (a * b).sqrt();
            if may_be_strong(covariation, squares) {
                return if squares.contains(&0.0) { most } else { n_gone };
            }
            // A row that goes moves only the ranks of the rows unlike it, each by a half. That bounds how far the sums
            // can change, so many rows can go before the ranks are needed again.
            let n_left = (y.len() - n_gone) as f64;
            while n_gone < most && !may_be_strong(covariation, squares) {
                let unlike = ranks.each_ref().map(|own| own.unlike[order[n_gone]]);
                covariation += n_left * (unlike[0].min(unlike[1]).min(n_left / 2.0) + 0.25);
                squares
                    .iter_mut()
                    .zip(unlike)
                    .for_each(|(sum, unlike)| *sum -= n_left * unlike.min(n_left / 2.0) / 2.0);
                is_gone[order[n_gone]] = true;
                n_gone += 1;
            }
        }
        most
    }

    /// C4.
    pub(super) fn share_left(&self, Rows { y, .. }: &Rows) -> f64 {
        let (mut target, mut unused) =
            (self.target.clone(), Vec::from_iter(self.columns.iter().map(|column| column.0.clone())));
        let (mut is_gone, mut own, mut of_target) =
            (vec![false; y.len()], Ranks::new(y.len()), Ranks::new(y.len()));
        loop {
            crate::base::runtime::checkpoint();
            target.rank(&is_gone, &mut of_target);
            match target.0.len() {
                0 | 1 => return 0.0,
                n_left if unused.is_empty() => return n_left as f64 / y.len() as f64,
                _ => {}
            }
            let sizes =
                unused.iter_mut().map(|column| column.correlation(&is_gone, &mut own, &of_target).max(0.0));
            let strongest = argmax(&Vec::from_iter(sizes));
            unused
                .remove(strongest)
                .residuals(y)
                .for_each(|(row, residual)| is_gone[row] = residual <= CLOSE);
        }
    }
}

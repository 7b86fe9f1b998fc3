//! The search for a column's best threshold within a node.

use super::{RankedColumn, Reached};
use crate::numeric::simd::cuts::{Running, gini_falls};
use crate::numeric::simd::{each_below, least};

/// From this many rows of two classes on, vectors find the best cut faster than a walk does.
const MIN_SCREENED_ROWS: usize = 24;

/// Beyond this many rows the columns outgrow the near caches. A node with under this part of them is then sorted by its
/// ranks alone, which takes a third of the trips to memory.
const NEAR_ROWS: usize = 8000;
const SPARSE_NODE: usize = 8;

/// Up to this many rows, comparing is faster than counting digits.
const MAX_COMPARED_ROWS: usize = 48;

/// A training row as the trees see it.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub class: u32,
    pub weight: u32,
}

/// A purity that is a function of a side's weight and of a sum over its classes.
pub(super) trait Purity {
    const IS_GINI: bool = false;

    /// What a class of this weight adds to the sum.
    fn term(&self, weight: u32) -> f64;

    /// How much the term grows with the weight.
    #[inline(always)]
    fn rise(&self, weight: u32, by: u32) -> f64 {
        self.term(weight + by) - self.term(weight)
    }

    /// The purity of two sides, each `(sum, weight)`, as a fraction: comparing needs no division.
    fn of_sides(&self, left: (f64, u32), right: (f64, u32)) -> (f64, f64);
}

/// The best cut of a column.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    /// The ranks on either side of it.
    pub below: u32,
    pub above: u32,
    pub left_weight: u32,
    pub purity: f64,
    /// How many cuts it was chosen from, unless by Gini impurity.
    pub n_candidates: u32,
}

/// What a sweep found.
pub(super) enum Swept {
    Constant,
    /// Every cut leaves a side too light.
    Nothing,
    Best(Cut),
}

/// Working memory for sweeps.
pub(crate) struct Sweeper {
    /// One bit for each position of a sorted column; all zero between sweeps.
    marks: Vec<u64>,
    positions: Vec<u32>,
    histogram: Vec<u32>,
    /// Each row's rank above its place in the node, twice over for sorting.
    keys: [Vec<u64>; 2],
    /// A node's ranks, rising, and their samples or the running sums of those.
    ordered: Vec<(u32, Sample)>,
    running: Running,
    falls: Vec<f32>,
    pub(super) left: Vec<u32>,
}

/// The state of a sweep that moves rows from the right side to the left by rising value.
struct Sides<'a, P> {
    purity: &'a P,
    left: &'a mut [u32],
    counts: &'a [u32],
    sums: (f64, f64),
    weights: (u32, u32),
    min_weight: u32,
    best: Cut,
    best_fraction: (f64, f64),
}

impl<P: Purity> Sides<'_, P> {
    #[inline(always)]
    fn shift(&mut self, class: usize, weight: u32) {
        let (left, right) = (self.left[class], self.counts[class] - self.left[class]);
        self.sums.0 += self.purity.rise(left, weight);
        self.sums.1 -= self.purity.rise(right - weight, weight);
        self.left[class] += weight;
        self.weights = (self.weights.0 + weight, self.weights.1 - weight);
    }

    #[inline(always)]
    fn consider(&mut self, below: u32, above: u32) {
        let fraction = self.purity.of_sides((self.sums.0, self.weights.0), (self.sums.1, self.weights.1));
        let allowed = (below != above) & (self.weights.0.min(self.weights.1) >= self.min_weight);
        self.best.n_candidates += u32::from(allowed);
        if allowed & (fraction.0 * self.best_fraction.1 > self.best_fraction.0 * fraction.1) {
            self.best_fraction = fraction;
            self.best = Cut { below, above, left_weight: self.weights.0, ..self.best };
        }
    }
}

impl Sweeper {
    pub(super) fn new(n_rows: usize, n_classes: usize) -> Self {
        Self {
            marks: vec![0; n_rows.div_ceil(64)],
            positions: Vec::new(),
            histogram: Vec::new(),
            keys: Default::default(),
            ordered: Vec::new(),
            running: Running::default(),
            falls: Vec::new(),
            left: vec![0; n_classes],
        }
    }

    /// The purest cut that leaves at least `min_weight` on each side; the lowest on a tie.
    ///
    /// `order` has the node's `(row, rank)` pairs by rank, if they are known. `sum` is the node's sum of purity terms.
    pub(super) fn sweep<P: Purity>(
        &mut self,
        column: &RankedColumn,
        order: Option<&[(u32, u32)]>,
        node: &Reached<'_>,
        (purity, sum): (&P, f64),
        min_weight: u32,
    ) -> Swept {
        // Where most values are distinct, sorting tells this with fewer trips to memory.
        let rank = |row: &u32| column.ranks[*row as usize];
        if 2 * column.levels.len() <= column.ranks.len()
            && node.rows.iter().all(|row| rank(row) == rank(&node.rows[0]))
        {
            return Swept::Constant;
        }
        let n_classes = node.counts.len();
        let few_levels = column.levels.len() * n_classes <= node.rows.len();
        let is_screened = P::IS_GINI && n_classes == 2 && node.rows.len() >= MIN_SCREENED_ROWS;
        let with_sample = |(row, rank): (u32, u32)| (rank, node.samples[row as usize]);
        let with_weights = |(rank, Sample { class, weight })| (rank, weight, class * weight);
        if few_levels {
            self.count(column, node);
        } else if let Some(order) = order.filter(|_| is_screened) {
            if order[0].1 == order[order.len() - 1].1 {
                return Swept::Constant;
            }
            self.running.fill(order.iter().copied().map(with_sample).map(with_weights));
        } else {
            self.ordered.clear();
            // Entropy's sums feel the order of equal ranks, so it keeps to that of the column.
            if let Some(order) = order {
                self.ordered.extend(order.iter().copied().map(with_sample));
            } else if P::IS_GINI
                && column.ranks.len() > NEAR_ROWS
                && node.rows.len() < column.ranks.len() / SPARSE_NODE
            {
                self.order_by_digits(column, node);
            } else {
                self.sort(column, node.rows);
                // In a loop of their own, these reads from far caches overlap.
                let ranked = self.positions.iter().map(|&position| column.sorted[position as usize]);
                self.ordered.extend(ranked.map(with_sample));
            }
            if self.ordered[0].0 == self.ordered[node.rows.len() - 1].0 {
                return Swept::Constant;
            }
            if is_screened {
                self.running.fill(self.ordered.iter().copied().map(with_weights));
            }
        }
        self.left.fill(0);
        let mut sides = Sides {
            purity,
            left: &mut self.left,
            counts: node.counts,
            sums: (0.0, sum),
            weights: (0, node.total),
            min_weight,
            best: Cut { below: 0, above: 0, left_weight: 0, purity: 0.0, n_candidates: 0 },
            best_fraction: (f64::NEG_INFINITY, 1.0),
        };
        let mut previous = 0;
        if few_levels {
            let levels = (0..).zip(self.histogram.chunks_exact(n_classes));
            for (rank, weights) in levels.filter(|(_, weights)| weights.iter().any(|&weight| weight > 0)) {
                sides.consider(previous, rank);
                weights.iter().enumerate().for_each(|(class, &weight)| sides.shift(class, weight));
                previous = rank;
            }
        } else if is_screened {
            let error = gini_falls(&self.running, min_weight, &mut self.falls);
            // The cuts within rounding of the best are judged as all others are.
            let bound = least(&self.falls) + 2.0 * error;
            each_below(&self.falls, bound, |last, _| {
                let (weight, second) = (self.running.weights[last], self.running.seconds[last]);
                sides.shift(0, weight - second - sides.left[0]);
                sides.shift(1, second - sides.left[1]);
                sides.consider(self.running.ranks[last], self.running.ranks[last + 1]);
                bound
            });
        } else {
            for &(rank, sample) in &self.ordered {
                sides.consider(previous, rank);
                sides.shift(sample.class as usize, sample.weight);
                previous = rank;
            }
        }
        match sides.best.n_candidates {
            0 => Swept::Nothing,
            _ => Swept::Best(Cut { purity: sides.best_fraction.0 / sides.best_fraction.1, ..sides.best }),
        }
    }

    /// Fills the histogram with the weight of each class at each level.
    fn count(&mut self, column: &RankedColumn, node: &Reached<'_>) {
        let n_classes = node.counts.len();
        self.histogram.clear();
        self.histogram.resize(column.levels.len() * n_classes, 0);
        for (&row, sample) in node.rows.iter().zip(node.own) {
            self.histogram[column.ranks[row as usize] as usize * n_classes + sample.class as usize] +=
                sample.weight;
        }
    }

    /// Fills `ordered` by a radix sort.
    fn order_by_digits(&mut self, column: &RankedColumn, node: &Reached<'_>) {
        let [keys, moved] = &mut self.keys;
        keys.clear();
        keys.extend(
            node.rows
                .iter()
                .enumerate()
                .map(|(place, &row)| u64::from(column.ranks[row as usize]) << 32 | place as u64),
        );
        if keys.len() <= MAX_COMPARED_ROWS {
            keys.sort_unstable();
        } else {
            moved.resize(keys.len(), 0);
            for shift in (32..33 + column.levels.len().ilog2()).step_by(8) {
                let (digit, mut next) = (|key: u64| usize::from((key >> shift) as u8), [0u32; 256]);
                keys.iter().for_each(|&key| next[digit(key)] += 1);
                next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
                for &key in &*keys {
                    moved[next[digit(key)] as usize] = key;
                    next[digit(key)] += 1;
                }
                std::mem::swap(keys, moved);
            }
        }
        self.ordered.extend(keys.iter().map(|&key| ((key >> 32) as u32, node.own[key as u32 as usize])));
    }

    /// Lists the rows' positions in the sorted column, rising. Unless they are few, marking each in a bit set
    /// and reading the marks back is several times faster than comparing.
    pub(super) fn sort(&mut self, column: &RankedColumn, rows: &[u32]) -> &[u32] {
        let positions = rows.iter().map(|&row| column.positions[row as usize]);
        self.positions.clear();
        if rows.len() < 4 + self.marks.len() / 4 {
            self.positions.extend(positions);
            self.positions.sort_unstable();
            return &self.positions;
        }
        positions.for_each(|position| self.marks[position as usize / 64] |= 1 << (position % 64));
        // Writing four positions at a time, wanted or not, spares a branch that no predictor can learn.
        self.positions.resize(rows.len() + 4, 0);
        let mut filled = 0;
        for (first, word) in (0..).step_by(64).zip(&mut self.marks) {
            let mut bits = std::mem::take(word);
            let end = filled + bits.count_ones() as usize;
            loop {
                for slot in &mut self.positions[filled..filled + 4] {
                    *slot = first + bits.trailing_zeros();
                    bits &= bits.wrapping_sub(1);
                }
                filled += 4;
                if bits == 0 {
                    break;
                }
            }
            filled = end;
        }
        self.positions.truncate(rows.len());
        &self.positions
    }
}

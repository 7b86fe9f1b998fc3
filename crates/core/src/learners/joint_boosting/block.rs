//! A block of training rows, with all that a round computes for each. Threads take whole blocks.

use std::ops::Range;

use rand::RngExt;

use super::gathered::GATHERED;
use super::layout::{Histogram, Layout};
use crate::base::random::{Stream, stream};
use crate::learners::objective::Objective;
use crate::numeric::simd::gains::{LANES, Route, add_multiple, add_rows, norms, pack};
use crate::numeric::simd::{ROWS, Strip};
use crate::predictors::trees::binned::Tree;

/// A block's rows stay in cache, and a `u16` counts them.
const MAX_STRIPS: usize = 256;

/// Bins of up to so many bytes are read where they lie, since they stay in cache.
const CACHED_BYTES: usize = 1 << 18;

/// The share of rows that is drawn is a multiple of 1 over 2 to this power.
const SHARE_BITS: u32 = 5;

/// Lists of numbers have a run of the block's rows for each output, channel or plane.
pub(super) struct Block {
    strips: Range<usize>,
    /// 0 for a row that is held out, or that only fills a strip.
    weights: Vec<f32>,
    scores: Vec<f32>,
    gradients: Vec<f32>,
    hessians: Vec<f32>,
    /// With several outputs: the mean Hessian, and the gradients that splits are chosen by.
    channels: Vec<f32>,
    planes: Vec<i64>,
    /// A bit for each row: whether it has weight, and whether it was drawn for this tree.
    present: Vec<u64>,
    drawn: Vec<u64>,
    leaves: Vec<Strip>,
    /// For each strip, the drawn rows that stayed at the last split, and those that moved.
    sides: Vec<[u64; 2]>,
    members: Vec<Vec<u16>>,
    random: Stream,
}

impl Block {
    /// The blocks of rows with these weights, which fill whole strips.
    pub(super) fn all(weights: &[f32], baselines: &[f32], seed: u64) -> Vec<Self> {
        let n_strips = weights.len() / ROWS;
        // Several blocks come in fours, so that threads get equal shares.
        let n_blocks =
            if n_strips <= MAX_STRIPS { 1 } else { n_strips.div_ceil(MAX_STRIPS).next_multiple_of(4) };
        let block = |index: usize| {
            let strips = index * n_strips / n_blocks..(index + 1) * n_strips / n_blocks;
            let weights = weights[strips.start * ROWS..strips.end * ROWS].to_vec();
            let bits = |strip: &[f32]| {
                strip.iter().rev().fold(0, |bits, &weight| bits << 1 | u64::from(weight > 0.0))
            };
            let scores = Vec::from_iter(baselines.iter().flat_map(|&baseline| vec![baseline; weights.len()]));
            Self {
                gradients: scores.clone(),
                hessians: scores.clone(),
                scores,
                channels: Vec::new(),
                planes: Vec::new(),
                present: weights.chunks(ROWS).map(bits).collect(),
                drawn: Vec::new(),
                leaves: vec![[0; ROWS]; strips.len()],
                sides: Vec::new(),
                members: Vec::new(),
                random: stream(seed, "boosting rows", index),
                weights,
                strips,
            }
        };
        (0..n_blocks).map(block).collect()
    }

    /// Starts a round. `mixes` has, for each channel but the first, its multiple of each output's gradient. Returns
    /// each channel's sums of sizes and of squares.
    pub(super) fn derive(&mut self, loss: &dyn Objective, mixes: &[Vec<f32>]) -> Vec<(f64, f64)> {
        let n_rows = self.weights.len();
        self.gradients.copy_from_slice(&self.scores);
        loss.derive(self.strips.start * ROWS, &mut self.gradients, &mut self.hessians);
        for run in self.gradients.chunks_mut(n_rows).chain(self.hessians.chunks_mut(n_rows)) {
            run.iter_mut().zip(&self.weights).for_each(|(value, weight)| *value *= weight);
        }
        if self.scores.len() > n_rows {
            self.channels.clear();
            self.channels.resize((1 + mixes.len()) * n_rows, 0.0);
            let (mean, mixed) = self.channels.split_at_mut(n_rows);
            self.hessians.chunks(n_rows).for_each(|run| add_multiple(mean, 1.0 / mixes[0].len() as f32, run));
            for (channel, mix) in mixed.chunks_mut(n_rows).zip(mixes) {
                self.gradients
                    .chunks(n_rows)
                    .zip(mix)
                    .for_each(|(run, &factor)| add_multiple(channel, factor, run));
            }
        }
        (0..=mixes.len()).map(|channel| norms(self.channel(channel))).collect()
    }

    /// The rows' gradients for one output, as the last round began.
    pub(super) fn gradients(&self, output: usize) -> &[f32] {
        &self.gradients[output * self.weights.len()..][..self.weights.len()]
    }

    fn channel(&self, index: usize) -> &[f32] {
        match (&self.channels[..], index) {
            ([], 0) => &self.hessians,
            ([], _) => &self.gradients,
            (channels, _) => &channels[index * self.weights.len()..][..self.weights.len()],
        }
    }

    /// Packs the channels by these scales, draws this share of the rows, and has them all stay in leaf 0. Returns
    /// their number.
    pub(super) fn start_tree(&mut self, scales: &[f32], share: f64) -> usize {
        let mut planes = std::mem::take(&mut self.planes);
        planes.resize(scales.len() / 2 * self.weights.len(), 0);
        for (index, plane) in planes.chunks_mut(self.weights.len()).enumerate() {
            let [low, high] =
                [2 * index, 2 * index + 1].map(|channel| (self.channel(channel), scales[channel]));
            pack(plane, low, high);
        }
        self.planes = planes;
        // From the lowest binary digit up, a 1 sets half of the bits that are not set, and a 0 clears
        // half of those that are.
        let digits = (share * f64::from(1 << SHARE_BITS)).round() as u32;
        let mut draw = || match digits >> SHARE_BITS {
            0 => (digits.trailing_zeros()..SHARE_BITS).fold(0, |bits, digit| {
                let half: u64 = self.random.random();
                if digits >> digit & 1 == 1 { bits | half } else { bits & half }
            }),
            _ => u64::MAX,
        };
        self.drawn.clear();
        self.drawn.extend(self.present.iter().map(|present| present & draw()));
        self.sides.clear();
        self.sides.extend(self.drawn.iter().map(|&drawn| [drawn, 0]));
        self.leaves.fill([0; ROWS]);
        self.drawn.iter().map(|drawn| drawn.count_ones() as usize).sum()
    }

    /// Takes a split of this column. Returns how many drawn rows stayed, and how many moved.
    pub(super) fn split(&mut self, route: Route, column: &[Strip]) -> [usize; 2] {
        let (mut strips, mut counts) = (self.sides.iter_mut().zip(&self.drawn), [0; 2]);
        route.apply(&mut self.leaves, &column[self.strips.clone()], |[stayed, moved]| {
            if let Some((sides, drawn)) = strips.next() {
                *sides = [stayed & drawn, moved & drawn];
                counts =
                    [counts[0] + sides[0].count_ones() as usize, counts[1] + sides[1].count_ones() as usize];
            }
        });
        counts
    }

    /// Adds the rows on one side of the last split to the histograms, by the lowest bits of their leaves. The number of
    /// histograms is a power of two.
    pub(super) fn add_side(&mut self, side: usize, layout: &Layout<'_>, histograms: &mut [Histogram<'_>]) {
        self.members.resize_with(histograms.len().max(self.members.len()), Vec::new);
        let members = &mut self.members[..histograms.len()];
        members.iter_mut().for_each(Vec::clear);
        for (index, (sides, leaves)) in self.sides.iter().zip(&self.leaves).enumerate() {
            let mut bits = sides[side];
            while bits != 0 {
                let place = bits.trailing_zeros() as usize;
                members[usize::from(leaves[place]) & (histograms.len() - 1)]
                    .push((index * ROWS + place) as u16);
                bits &= bits - 1;
            }
        }
        let (stride, n_rows) = (layout.groups.len(), self.weights.len());
        let bins = &layout.rows()[self.strips.start * ROWS * stride..][..n_rows * stride];
        for (rows, histogram) in members.iter().zip(histograms).filter(|(rows, _)| !rows.is_empty()) {
            if layout.rows().len() * LANES > CACHED_BYTES {
                GATHERED
                    .with_borrow_mut(|gathered| gathered.add(rows, &self.planes, bins, layout, histogram));
                continue;
            }
            for (plane, cells) in self.planes.chunks(n_rows).zip(histogram.cells.chunks_mut(layout.n_bins)) {
                for (index, group) in layout.groups.iter().enumerate() {
                    let own = rows
                        .iter()
                        .map(|&row| (plane[usize::from(row)], &bins[usize::from(row) * stride + index]));
                    add_rows(&mut cells[group.bins.clone()], own, group.columns.len());
                }
            }
        }
    }

    /// For each output and leaf, the sums of the gradients and Hessians of all its rows, drawn or not.
    pub(super) fn leaf_sums(&self, n_leaves: usize) -> Vec<[f32; 2]> {
        let leaves = self.leaves.as_flattened();
        let mut all = Vec::with_capacity(n_leaves * self.scores.len() / leaves.len());
        // Neighbouring rows add to separate sums, so that none waits for the one before.
        let mut sums = [[[0.0; 2]; 4]; 256];
        for (gradients, hessians) in
            self.gradients.chunks(leaves.len()).zip(self.hessians.chunks(leaves.len()))
        {
            sums[..n_leaves].fill([[0.0; 2]; 4]);
            let fours = leaves
                .as_chunks::<4>()
                .0
                .iter()
                .zip(gradients.as_chunks::<4>().0)
                .zip(hessians.as_chunks::<4>().0);
            for ((leaves, gradients), hessians) in fours {
                for way in 0..4 {
                    let sum = &mut sums[usize::from(leaves[way])][way];
                    *sum = [sum[0] + gradients[way], sum[1] + hessians[way]];
                }
            }
            all.extend(
                sums[..n_leaves]
                    .iter()
                    .map(|ways| [0, 1].map(|part| ways.iter().map(|sum| sum[part]).sum::<f32>())),
            );
        }
        all
    }

    /// Adds to each leaf's list how far its rows' targets are above their scores, with their weights.
    pub(super) fn list_residuals(&self, targets: &[f32], lists: &mut [Vec<[f32; 2]>]) {
        let rows = self.scores.iter().zip(&targets[self.strips.start * ROWS..]).zip(&self.weights);
        for (((score, target), &weight), &leaf) in rows.zip(self.leaves.as_flattened()) {
            lists[usize::from(leaf)].extend((weight > 0.0).then_some([target - score, weight]));
        }
    }

    pub(super) fn add(&mut self, tree: &Tree) {
        tree.add_values(&self.leaves, &mut self.scores);
    }
}

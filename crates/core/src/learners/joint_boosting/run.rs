//! One booster in training.

use rand::RngExt;
use rayon::prelude::*;

use super::block::Block;
use super::grower::Grower;
use super::layout::{Layout, Shelves};
use super::monotone::put_in_order;
use super::plan::BoostingPlan;
use super::splits::SplitFinder;
use crate::base::random::{Stream, stream};
use crate::learners::objective::{Objective, filled, loss_of};
use crate::numeric::statistics::quantile_of_sample;

use crate::learners::{Training, TrainingJob, ValidationRows};
use crate::numeric::simd::Strip;
use crate::numeric::simd::gains::MAX_PLANES;

use crate::predictors::trees::binned::{BinnedTrees, ScoredRows, Tree};

/// From this many rows on, a booster that is given no validation rows holds out a tenth, but at most the second number.
const HOLDS_OUT_FROM: usize = 4000;
const MAX_HELD_OUT: usize = 30_000;

/// The sizes of a channel sum to this, so that no sum overflows.
const CHANNEL_SUM: f64 = (1 << 30) as f64;

/// The longest Newton step of a leaf. Where a class is rare, the Hessian is too small to be trusted further.
const MAX_STEP: f64 = 10.0;

/// Rows whose loss tells when to stop.
struct Validation {
    scored: ScoredRows,
    loss: Box<dyn Objective>,
    weights: Vec<f32>,
}

pub(super) struct Run<'a> {
    plan: BoostingPlan,
    layout: Layout<'a>,
    blocks: Vec<Block>,
    /// For each column of the layout: 1 or −1 if the score must rise or fall with it, and else 0.
    directions: Vec<i8>,
    loss: Box<dyn Objective>,
    validation: Option<Validation>,
    n_rows: usize,
    random: Stream,
    pub ensemble: BinnedTrees,
    /// For each column of the ensemble, how far its splits have lowered the loss.
    pub gains: Vec<f64>,
}

impl<'a> Run<'a> {
    pub(super) fn new(
        &TrainingJob { training, ref validation, seed }: &TrainingJob<'a>,
        plan: BoostingPlan,
    ) -> Self {
        let (n_rows, layout) = (training.n_rows(), Layout::new(training.binned(), plan.bins));
        let columns =
            layout.columns.iter().map(|(position, column)| (*position, column.cuts.clone())).collect();
        let ensemble = BinnedTrees { columns, baselines: training.baselines(plan.curve), trees: Vec::new() };
        let mut weights = filled((0..n_rows).map(|row| training.weight(row) as f32));
        let validation = match validation {
            _ if plan.patience == 0 => None,
            Some(rows) => Some(Validation::of(rows, training, &ensemble, plan)),
            None => Validation::held_out(training, &layout, &ensemble, &mut weights, plan, seed),
        };
        Self {
            plan,
            gains: vec![0.0; layout.columns.len()],
            directions: layout.columns.iter().map(|(position, _)| training.direction(*position)).collect(),
            layout,
            blocks: Block::all(&weights, &ensemble.baselines, seed),
            loss: loss_of(&training.targets, training, plan.curve),
            validation,
            n_rows,
            random: stream(seed, "boosting", 0),
            ensemble,
        }
    }

    /// The sums of the validation rows' losses and of their weights, if it has such rows.
    pub(super) fn validation_loss(&self) -> Option<[f64; 2]> {
        let Validation { scored, loss, weights } = self.validation.as_ref()?;
        Some([
            loss.total(scored.scores.clone(), weights),
            weights.iter().map(|&weight| f64::from(weight)).sum(),
        ])
    }

    /// For each output, the rows' weighted gradients before the last tree.
    pub(super) fn gradients(&self) -> Vec<Vec<f32>> {
        let of_output = |output: usize| {
            self.blocks.iter().flat_map(|block| block.gradients(output)).copied().take(self.n_rows).collect()
        };
        (0..self.ensemble.baselines.len()).map(of_output).collect()
    }

    pub(super) fn add_tree(&mut self, shelves: &Shelves) {
        crate::base::runtime::checkpoint();
        if self.layout.groups.is_empty() {
            return;
        }
        let (plan, mixes) = (self.plan, self.mixes());
        let by_block: Vec<_> =
            self.blocks.par_iter_mut().map(|block| block.derive(&*self.loss, &mixes)).collect();
        let of_channel = |channel: usize| {
            by_block
                .iter()
                .fold((1e-20, 0.0), |sums, norms| (sums.0 + norms[channel].0, sums.1 + norms[channel].1))
        };
        let (sizes, squares): (Vec<f64>, Vec<f64>) = (0..=mixes.len()).map(of_channel).unzip();
        let (of_hessians, of_gradients) =
            (CHANNEL_SUM / sizes[0], CHANNEL_SUM / sizes[1..].iter().copied().fold(0.0, f64::max));
        let mut scales = vec![of_gradients as f32; sizes.len()];
        scales[0] = of_hessians as f32;
        let n_drawn = self.blocks.par_iter_mut().map(|block| block.start_tree(&scales, plan.rows)).sum();

        // The root of a useless split's gain is about this. As in CatBoost, the noise fades once the trees are many.
        let by_chance = (squares[1..].iter().sum::<f64>() / sizes[0]).sqrt();
        let fading = 1.0 / (1.0 + (plan.rate * self.ensemble.trees.len() as f64).exp() / self.n_rows as f64);
        let search = SplitFinder {
            layout: &self.layout,
            plan,
            directions: &self.directions,
            penalty: (plan.l2 * of_hessians).clamp(1.0, 1e12) as f32,
            spread: (plan.noise * by_chance * fading * of_gradients / of_hessians.sqrt()) as f32,
            random: &mut self.random,
            split_scores: Vec::new(),
        };
        let mut gains = vec![0.0; self.gains.len()];
        let (splits, n_leaves) = Grower {
            blocks: &mut self.blocks,
            shelves,
            search,
            n_planes: scales.len() / 2,
            gains: &mut gains,
        }
        .grow(n_drawn);
        let unit = of_hessians / (of_gradients * of_gradients);
        self.gains.iter_mut().zip(gains).for_each(|(sum, gain)| *sum += unit * f64::from(gain));

        let (values, weights) = self.leaves(n_leaves).into_iter().unzip();
        let mut tree = Tree { splits, values };
        if self.directions.iter().any(|&direction| direction != 0) {
            put_in_order(&mut tree, &self.directions, weights);
        }
        self.blocks.par_iter_mut().for_each(|block| block.add(&tree));
        self.validation.iter_mut().for_each(|validation| validation.scored.add(&tree));
        self.ensemble.trees.push(tree);
    }

    /// For each output and leaf of the tree that was just grown: its value, and the weight behind that.
    fn leaves(&self, n_leaves: usize) -> Vec<(f32, f64)> {
        let BoostingPlan { rate, l2, .. } = self.plan;
        if let Some((quantile, targets)) = self.loss.quantile() {
            let mut lists = vec![Vec::new(); n_leaves];
            self.blocks.iter().for_each(|block| block.list_residuals(targets, &mut lists));
            let leaf = |mut rows: Vec<[f32; 2]>| {
                let weight = rows.iter().map(|row| f64::from(row[1])).sum::<f64>() + 1e-12;
                // A leaf needs rows on both sides of its quantile.
                let trust = weight / (weight + l2 / quantile.min(1.0 - quantile));
                ((rate * trust) as f32 * quantile_of_sample(&mut rows, quantile), weight)
            };
            return lists.into_iter().map(leaf).collect();
        }
        let by_block: Vec<_> = self.blocks.par_iter().map(|block| block.leaf_sums(n_leaves)).collect();
        let leaf = |index: usize| {
            let [gradient, hessian] =
                [0, 1].map(|part| by_block.iter().map(|sums| f64::from(sums[index][part])).sum::<f64>());
            let weight = hessian + l2 + 1e-12;
            (self.loss.change(-rate * (gradient / weight).clamp(-MAX_STEP, MAX_STEP)) as f32, weight)
        };
        (0..by_block[0].len()).map(leaf).collect()
    }

    /// The mixes of the outputs' gradients that splits are chosen by. They are odd in number, to fill whole planes.
    ///
    /// Several classes' gradients sum to zero, so Helmert's contrasts hold them all. Too many classes for that are
    /// mixed with random signs, anew for each tree (Iosipoi and Vakhrushev, 2022).
    fn mixes(&mut self) -> Vec<Vec<f32>> {
        let (n_outputs, most) = (self.ensemble.baselines.len(), 2 * MAX_PLANES - 1);
        let mut factor = |mix: usize, output: usize| match output {
            _ if n_outputs > most + 1 => {
                (if self.random.random() { 1.0 } else { -1.0 }) / (most as f32).sqrt()
            }
            _ if mix >= n_outputs || output > mix => 0.0,
            _ => (if output < mix { 1.0 } else { -(mix as f32) }) / ((mix * (mix + 1)) as f32).sqrt(),
        };
        (1..=((n_outputs - 1) | 1).min(most))
            .map(|mix| (0..n_outputs).map(|output| factor(mix, output)).collect())
            .collect()
    }
}

impl Validation {
    fn of(
        rows: &ValidationRows<'_>,
        training: &Training,
        ensemble: &BinnedTrees,
        plan: BoostingPlan,
    ) -> Self {
        let (targets, weights) = rows.as_seen_by(training);
        Self {
            scored: ensemble.start(rows.x, 0..rows.x.n_rows()),
            loss: loss_of(&targets, training, plan.curve),
            weights: filled(weights.into_iter()),
        }
    }

    /// Some of the training rows, if they are many. Their `weights` become 0.
    fn held_out(
        training: &Training,
        layout: &Layout<'_>,
        ensemble: &BinnedTrees,
        weights: &mut [f32],
        plan: BoostingPlan,
        seed: u64,
    ) -> Option<Self> {
        let split = (training.n_rows() >= HOLDS_OUT_FROM)
            .then(|| training.dependence.hold_out_tenth(&training.strata, seed));
        let mut rows = split.filter(|split| split.is_usable())?.test;
        // Independent rows beyond the most go back to be learned from. The rest of a group or of a time cannot.
        let step = rows.len().div_ceil(MAX_HELD_OUT);
        if training.dependence != Default::default() {
            rows.iter().for_each(|&row| weights[row] = 0.0);
        }
        rows = rows.into_iter().step_by(step).collect();
        rows.iter().for_each(|&row| weights[row] = 0.0);
        let strips =
            |all: &[Strip]| filled(rows.iter().map(|&row| all.as_flattened()[row])).as_chunks().0.to_vec();
        let columns = layout.columns.iter().map(|(_, column)| strips(&column.strips)).collect();

        Some(Self {
            scored: ScoredRows::new(columns, rows.len(), &ensemble.baselines),
            loss: loss_of(&training.targets.select(&rows), training, plan.curve),
            weights: filled(rows.iter().map(|&row| training.weight(row) as f32)),
        })
    }
}

//! `additive`: a sum of one curve or table for each column, and a few for pairs of columns, as in the explainable
//! boosting machine (Lou et al., 2013).
//!
//! Each term is a table over bins. Boosting takes small steps on one term at a time: on each in turn, and then on those
//! that gained most. Once the validation loss no longer falls, the pairs that explain most of what is left are boosted
//! likewise. The model is the mean of several bags, and is stored as one tree for each term.

mod bag;
mod term;

use std::time::Instant;

use rayon::prelude::*;

use super::settings::{Draw, Setting, real, whole};
use super::stopping::{LossSums, loss_of_others, pooled_loss};
use super::{Boundary, Fitted, Hyperparameters, Learner, PLAIN, TableSize, Training, TrainingJob, suffix};
use crate::data::Encoding;
use crate::data::bins::Binned;
use crate::numeric::statistics::descending_order;
use crate::predictors::Shape;
use crate::predictors::trees::binned::BinnedTrees;
use bag::{Bag, Stepping};
use term::Term;

const BINS: Setting = whole("bins", 2.0, 255.0, None, Draw::Never);
const PAIRS: Setting = whole("pairs", 0.0, 100.0, Some(10.0), Draw::Never);
const BAGS: Setting = whole("bags", 1.0, 100.0, Some(8.0), Draw::Never);
const RATE: Setting = real("rate", 1e-3, 1.0, Some(0.1), Draw::Never);
const TRIES: Setting = whole("tries", 1.0, 255.0, Some(16.0), Draw::Never);
const L2: Setting = real("l2", 0.0, 1e6, Some(3.0), Draw::Never);

/// A column of a pair has at most so many bins, with that of the missing values, so that a tree can hold the table.
const PAIR_BINS: usize = 16;

/// Pairs are sought among so many of the columns, those whose terms vary most.
const PAIRED_COLUMNS: usize = 16;

/// The rate times the rounds: the most of it, and that for which the loss may fail to fall.
const LENGTH: f64 = 60.0;
const PATIENCE: f64 = 1.0;

/// The loss has fallen if it is lower by this share.
const RELATIVE_FALL: f64 = 5e-4;

/// The rounds that its cost stands for.
const USUAL_ROUNDS: f64 = 60.0;

pub(super) const ADDITIVE: Learner = Learner {
    id: "additive",
    encoding: Encoding::Native,
    boundary: Boundary::Additive,
    settings: Hyperparameters::of(&[BINS, PAIRS, BAGS, RATE, TRIES, L2]),
    classify: Some(fit),
    regress: Some(fit),
    together: Some(boost),
    cost: |shape, _, _| cost(shape),
    nearest: Some(|settings, shape| {
        format!(
            "interpret.glassbox.ExplainableBoosting{}(interactions={})",
            suffix(shape),
            settings.whole(&PAIRS)
        )
    }),
    takes_any_loss: true,
    can_be_monotone: true,
    ..PLAIN
};

fn cost(shape: TableSize) -> f64 {
    const A_STEP_OF_A_ROW: f64 = 3.0;
    const A_STEP: f64 = 1000.0;
    USUAL_ROUNDS * (2.0 * shape.features + 10.0) * shape.outputs() * (A_STEP_OF_A_ROW * shape.rows + A_STEP)
}

fn fit(training: &Training, settings: Hyperparameters, seed: u64) -> Fitted {
    Ok(boost(&[&TrainingJob { training, validation: None, seed }], settings, None).0.remove(0))
}

/// One job's columns, terms and bags.
struct Run<'a> {
    training: &'a Training,
    /// Each column's position in the training set, and its bins. A column of a pair is here twice.
    columns: Vec<(usize, Binned)>,
    terms: Vec<Term>,
    bags: Vec<Bag>,
}

fn boost(
    jobs: &[&TrainingJob<'_>],
    settings: Hyperparameters,
    deadline: Option<Instant>,
) -> (Vec<Shape>, f64) {
    let stepping =
        Stepping { rate: settings.real(&RATE), tries: settings.whole(&TRIES), l2: settings.real(&L2) };
    let mut runs: Vec<_> = jobs.par_iter().map(|job| Run::new(job, settings)).collect();
    let mut n_rounds = advance(&mut runs, stepping, deadline);
    if settings.whole(&PAIRS) > 0 && deadline.is_none_or(|deadline| Instant::now() < deadline) {
        runs.par_iter_mut()
            .zip(jobs)
            .for_each(|(run, job)| run.add_pairs(job, settings.whole(&PAIRS), stepping));
        n_rounds += advance(&mut runs, stepping, deadline) / 2;
    }
    (runs.into_iter().map(Run::finish).collect(), n_rounds as f64 / USUAL_ROUNDS)
}

/// Boosts the terms that were added last, and leaves each bag at the round that suits the other bags. Gives the rounds.
fn advance(runs: &mut [Run<'_>], stepping: Stepping, deadline: Option<Instant>) -> usize {
    let mut bags = Vec::from_iter(
        runs.iter_mut().flat_map(|Run { terms, bags, .. }| bags.iter_mut().map(|bag| (&*terms, bag))),
    );
    let mut best = Vec::from_iter(bags.iter().map(|(_, bag)| (f64::INFINITY, bag.state.clone())));
    let (mut n_rounds, mut fallen) = (0, (f64::INFINITY, 0));
    loop {
        let losses: Vec<LossSums> = bags.iter().map(|(_, bag)| bag.validation_loss()).collect();
        for (own, ((_, bag), best)) in bags.iter().zip(&mut best).enumerate() {
            let loss = loss_of_others(own, &losses).unwrap_or(0.0);
            if loss <= best.0 {
                *best = (loss, bag.state.clone());
            }
        }
        if let Some(loss) = pooled_loss(losses).filter(|&loss| loss < fallen.0 * (1.0 - RELATIVE_FALL)) {
            fallen = (loss, n_rounds);
        }
        let is_late = n_rounds > 0 && deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if is_late
            || stepping.rate * (n_rounds - fallen.1) as f64 >= PATIENCE
            || stepping.rate * n_rounds as f64 >= LENGTH
        {
            break;
        }
        bags.par_iter_mut().with_max_len(1).for_each(|(terms, bag)| bag.round(terms, stepping));
        n_rounds += 1;
    }
    bags.into_iter().zip(best).for_each(|((_, bag), (_, state))| bag.state = state);
    n_rounds
}

impl<'a> Run<'a> {
    fn new(job: &TrainingJob<'a>, settings: Hyperparameters) -> Self {
        let training = job.training;
        let most =
            settings.get(&BINS).unwrap_or((4.0 * (training.n_rows() as f64).sqrt()).clamp(32.0, 255.0));
        let is_used =
            |(position, column): &(usize, &Binned)| column.varies() && training.reads_as(*position).is_some();
        let coarse = |(position, column): (usize, &Binned)| {
            (position, column.coarser(most as usize).unwrap_or_else(|| column.clone()))
        };
        let columns = Vec::from_iter(training.binned().iter().enumerate().filter(is_used).map(coarse));
        let single = |index: usize| Term::new(&[index], &columns, training.direction(columns[index].0), job);
        let terms = Vec::from_iter((0..columns.len()).map(single));
        let mut bags = Bag::all(job, settings.whole(&BAGS));
        bags.iter_mut().for_each(|bag| bag.start(&terms));
        Self { training, columns, terms, bags }
    }

    /// Adds the terms of at most so many pairs: those on which one step would gain most.
    fn add_pairs(&mut self, job: &TrainingJob<'_>, count: usize, stepping: Stepping) {
        let spread = |index: usize| self.bags.iter().map(|bag| bag.state.gained[index]).sum::<f64>();
        let can_pair = |&index: &usize| {
            let (position, column) = &self.columns[index];
            self.training.direction(*position) == 0 && (!column.is_category || column.n_bins() <= PAIR_BINS)
        };
        let order = descending_order(&Vec::from_iter((0..self.terms.len()).map(spread)));
        let coarse = |index: usize| {
            let (position, column) = &self.columns[index];
            (*position, column.coarser(PAIR_BINS - 1).unwrap_or_else(|| column.clone()))
        };
        let (first, paired) = (
            self.columns.len(),
            Vec::from_iter(order.into_iter().filter(can_pair).take(PAIRED_COLUMNS).map(coarse)),
        );
        self.columns.extend(paired);
        let differ = |&[a, b]: &[usize; 2]| {
            self.training.reads_as(self.columns[a].0) != self.training.reads_as(self.columns[b].0)
        };
        let pairs = Vec::from_iter(
            (first..self.columns.len()).flat_map(|b| (first..b).map(move |a| [a, b])).filter(differ),
        );
        self.bags.iter_mut().for_each(Bag::derive);
        let gain = |pair: &[usize; 2]| {
            let term = Term::new(pair, &self.columns, 0, job);
            self.bags.iter().map(|bag| bag.best_gain(&term, stepping)).sum::<f64>()
        };
        let best = descending_order(&Vec::from_iter(pairs.iter().map(gain)));
        self.terms.extend(
            best.into_iter().take(count).map(|index| Term::new(&pairs[index], &self.columns, 0, job)),
        );
        self.bags.iter_mut().for_each(|bag| bag.start(&self.terms));
    }

    /// The mean of the bags, with each term's mean over the training rows moved to the baselines.
    fn finish(self) -> Shape {
        let mut baselines = self.training.baselines(crate::predictors::Curve::Raw);
        let tree = |(index, term): (usize, &Term)| {
            let mean = |cell: usize| {
                self.bags.iter().map(|bag| bag.state.tables[index][cell]).sum::<f32>()
                    / self.bags.len() as f32
            };
            let mut table = Vec::from_iter((0..baselines.len() * term.n_cells()).map(mean));
            for (own, baseline) in table.chunks_mut(term.n_cells()).zip(&mut baselines) {
                let sum: f64 = (0..self.training.n_rows())
                    .map(|row| self.training.weight(row) * f64::from(own[usize::from(term.cells[row])]))
                    .sum();
                let centre = (sum / self.training.n_rows() as f64) as f32;
                own.iter_mut().for_each(|value| *value -= centre);
                *baseline += centre;
            }
            table.iter().any(|&value| value != 0.0).then(|| term.tree(&table))
        };
        let trees = self.terms.iter().enumerate().filter_map(tree).collect();
        let columns = self.columns.into_iter().map(|(position, column)| (position, column.cuts)).collect();
        BinnedTrees { columns, baselines, trees }.into()
    }
}

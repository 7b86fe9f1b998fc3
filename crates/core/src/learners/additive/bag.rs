//! One bag of an additive model in training: its tables, and the steps that change them.

use std::ops::RangeInclusive;

use rand::RngExt;

use super::term::Term;
use crate::base::random::{Stream, stream};
use crate::learners::TrainingJob;
use crate::learners::objective::{Objective, filled, loss_of};
use crate::learners::stopping::LossSums;
use crate::numeric::statistics::argmax;
use crate::predictors::Curve;

/// The bags hold out one in so many rows, each its own.
const PARTS: usize = 8;

/// The longest Newton step.
const MAX_STEP: f64 = 10.0;

#[derive(Clone, Copy)]
pub(super) struct Stepping {
    pub rate: f64,
    /// A step on a term that gains most takes the best of so many random cuts. Any other takes one, which makes curves smooth.
    pub tries: usize,
    pub l2: f64,
}

/// All that boosting changes. Scores and tables have a run for each output.
#[derive(Clone)]
pub(super) struct State {
    pub tables: Vec<Vec<f32>>,
    /// For each term, what its steps have gained.
    pub gained: Vec<f64>,
    scores: Vec<f32>,
    validation_scores: Vec<f32>,
}

pub(super) struct Bag {
    pub state: State,
    loss: Box<dyn Objective>,
    /// 0 for a row that is held out.
    weights: Vec<f32>,
    /// The loss and the weights of the given validation rows; or else of the training rows, with 0 for those learned from.
    validation: (Box<dyn Objective>, Vec<f32>),
    gradients: Vec<f32>,
    hessians: Vec<f32>,
    /// The last gain of each term that is being boosted. Those are the last so many.
    gains: Vec<f64>,
    random: Stream,
}

/// For each output, the sums of gradients and Hessians over the cells before each corner of a table.
struct Sums {
    corners: Vec<[f64; 2]>,
    n_bins: [usize; 2],
}

type Sides = [RangeInclusive<usize>; 2];

impl Sums {
    /// For each output, the sums of four parts: within both sides, within the first, within the second, and in neither.
    fn parts(&self, sides: &Sides) -> impl Iterator<Item = [[f64; 2]; 4]> {
        let [height, width] = self.n_bins;
        let [rows, columns] = [0, 1].map(|axis| [*sides[axis].start(), sides[axis].end() + 1]);
        self.corners.chunks((height + 1) * (width + 1)).map(move |corners| {
            let sum = |[top, bottom]: [usize; 2], [left, right]: [usize; 2], part: usize| {
                let at = |row: usize, column: usize| corners[row * (width + 1) + column][part];
                at(bottom, right) - at(top, right) - at(bottom, left) + at(top, left)
            };
            let [gradients, hessians] = [0, 1].map(|part| {
                let (both, first) = (sum(rows, columns, part), sum(rows, [0, width], part));
                let (second, all) = (sum([0, height], columns, part), sum([0, height], [0, width], part));
                [both, first - both, second - both, all - first - second + both]
            });
            std::array::from_fn(|part| [gradients[part], hessians[part].max(0.0)])
        })
    }

    /// What a step at these sides gains; `None` if it would go against the term's direction.
    fn gain(&self, sides: &Sides, direction: i8, l2: f64) -> Option<f64> {
        let mut gain = 0.0;
        for parts in self.parts(sides) {
            let steps = parts.map(|[gradient, hessian]| -gradient / (hessian + l2 + 1e-9));
            (*sides[0].end() == 0 || f64::from(direction) * (steps[2] - steps[0]) >= 0.0).then_some(())?;
            gain -= parts.iter().zip(steps).map(|(part, step)| part[0] * step).sum::<f64>();
        }
        Some(gain)
    }
}

impl Bag {
    /// A job's bags. With validation rows there is one, which learns from all rows.
    pub(super) fn all(job: &TrainingJob<'_>, count: usize) -> Vec<Self> {
        let (training, baselines) = (job.training, job.training.baselines(Curve::Raw));
        let scores = |n_rows: usize| Vec::from_iter(baselines.iter().flat_map(|&own| vec![own; n_rows]));
        let bag = |index: usize| {
            let mut weights = filled((0..training.n_rows()).map(|row| training.weight(row) as f32));
            let (targets, validated) = job.validation.as_ref().map_or_else(
                || {
                    let mut held_out = vec![0.0; weights.len()];
                    let split = training.dependence.bag(&training.strata, PARTS, job.seed, index);
                    for &row in split.test.iter().filter(|_| split.is_usable()) {
                        held_out[row] = std::mem::take(&mut weights[row]);
                    }
                    (training.targets.clone(), held_out)
                },
                |rows| rows.as_seen_by(training),
            );
            let validated = filled(validated.into_iter());
            let validation_scores = scores(if job.validation.is_some() { validated.len() } else { 0 });
            Self {
                state: State {
                    tables: Vec::new(),
                    gained: Vec::new(),
                    scores: scores(weights.len()),
                    validation_scores,
                },
                loss: loss_of(&training.targets, training, Curve::Raw),
                validation: (loss_of(&targets, training, Curve::Raw), validated),
                gradients: scores(weights.len()),
                hessians: scores(weights.len()),
                weights,
                gains: Vec::new(),
                random: stream(job.seed, "additive", index),
            }
        };
        (0..if job.validation.is_some() { 1 } else { count }).map(bag).collect()
    }

    /// Has the rounds from now on boost those of the terms that it has no table of yet.
    pub(super) fn start(&mut self, terms: &[Term]) {
        let (new, n_outputs) =
            (&terms[self.state.tables.len()..], self.state.scores.len() / self.weights.len());
        self.gains = vec![0.0; new.len()];
        self.state.tables.extend(new.iter().map(|term| vec![0.0; n_outputs * term.n_cells()]));
        self.state.gained.resize(terms.len(), 0.0);
    }

    pub(super) fn validation_loss(&self) -> LossSums {
        let (State { scores, validation_scores, .. }, (loss, weights)) = (&self.state, &self.validation);
        let scores = if validation_scores.is_empty() { scores } else { validation_scores };
        Some([loss.total(scores.clone(), weights), weights.iter().map(|&weight| f64::from(weight)).sum()])
    }

    /// A step on each term in turn, and then as many on those that last gained most.
    pub(super) fn round(&mut self, terms: &[Term], stepping: Stepping) {
        let (count, first) = (self.gains.len(), terms.len() - self.gains.len());
        for step in 0..2 * count {
            crate::base::runtime::checkpoint();
            let (own, stepping) = if step < count {
                (step, Stepping { tries: 1, ..stepping })
            } else {
                (argmax(&self.gains), stepping)
            };
            self.gains[own] = self.step(first + own, &terms[first + own], stepping);
        }
    }

    /// Computes the rows' gradients and Hessians at their scores.
    pub(super) fn derive(&mut self) {
        self.gradients.copy_from_slice(&self.state.scores);
        self.loss.derive(0, &mut self.gradients, &mut self.hessians);
    }

    fn sums(&self, term: &Term) -> Sums {
        let ([height, width], n_rows) = (term.axes.map(|axis| axis.n_bins), self.weights.len());
        let mut corners = Vec::new();
        for (gradients, hessians) in self.gradients.chunks(n_rows).zip(self.hessians.chunks(n_rows)) {
            // Neighbouring rows add to separate sums, so that none waits for the one before.
            let mut cells = [[[0.0f32; 2]; 4]; 256];
            let derivatives = gradients.as_chunks::<4>().0.iter().zip(hessians.as_chunks::<4>().0);
            let rows = term.cells.as_chunks::<4>().0.iter().zip(self.weights.as_chunks::<4>().0);
            for ((own, weights), (gradients, hessians)) in rows.zip(derivatives) {
                for way in 0..4 {
                    let sum = &mut cells[usize::from(own[way])][way];
                    *sum = [sum[0] + weights[way] * gradients[way], sum[1] + weights[way] * hessians[way]];
                }
            }
            corners.resize(corners.len() + width + 1, [0.0; 2]);
            for row in cells[..height * width].chunks(width) {
                let mut so_far = [0.0; 2];
                corners.push(so_far);
                for ways in row {
                    let above = corners[corners.len() - width - 1];
                    so_far = [0, 1]
                        .map(|part| so_far[part] + f64::from(ways.iter().map(|sum| sum[part]).sum::<f32>()));
                    corners.push([above[0] + so_far[0], above[1] + so_far[1]]);
                }
            }
        }
        Sums { corners, n_bins: [height, width] }
    }

    /// What the best step on a term would gain, by the last gradients.
    pub(super) fn best_gain(&self, term: &Term, Stepping { l2, .. }: Stepping) -> f64 {
        let (sums, [first, second]) = (self.sums(term), term.axes);
        let sides = (0..first.n_cuts())
            .flat_map(|a| (0..second.n_cuts()).map(move |b| [first.side(a), second.side(b)]));
        sides.filter_map(|sides| sums.gain(&sides, 0, l2)).fold(0.0, f64::max)
    }

    /// Takes a step on one term, and gives its gain.
    fn step(&mut self, index: usize, term: &Term, Stepping { rate, tries, l2 }: Stepping) -> f64 {
        self.derive();
        let (sums, [first, second]) = (self.sums(term), term.axes);
        let is_single = second.n_bins == 1;
        let n_tries = if !is_single {
            4 * tries
        } else if first.has_levels() {
            first.n_cuts()
        } else {
            tries
        };
        let offer = |attempt: usize| {
            let sides = match is_single && first.has_levels() {
                true => [first.side(attempt), second.side(0)],
                false => term
                    .axes
                    .map(|axis| axis.side(self.random.random_range(0..axis.n_cuts().max(1) as u32) as usize)),
            };
            Some((sums.gain(&sides, term.direction, l2)?, sides))
        };
        let Some((gain, sides)) = (0..n_tries).filter_map(offer).max_by(|a, b| a.0.total_cmp(&b.0)) else {
            return 0.0;
        };
        let State { tables, gained, scores, validation_scores } = &mut self.state;
        for (output, parts) in sums.parts(&sides).enumerate() {
            let changes = parts.map(|[gradient, hessian]| {
                self.loss.change(-rate * (gradient / (hessian + l2 + 1e-9)).clamp(-MAX_STEP, MAX_STEP)) as f32
            });
            let mut of_cells = [0.0; 256];
            for (bin, row) in of_cells[..term.n_cells()].chunks_mut(second.n_bins).enumerate() {
                let part = if sides[0].contains(&bin) { 0 } else { 2 };
                row.fill(changes[part + 1]);
                row[sides[1].clone()].fill(changes[part]);
            }
            let table = &mut tables[index][output * term.n_cells()..][..term.n_cells()];
            table.iter_mut().zip(of_cells).for_each(|(value, change)| *value += change);
            for (scores, cells) in
                [(&mut *scores, &term.cells), (&mut *validation_scores, &term.validation_cells)]
            {
                let own = &mut scores[output * cells.len()..];
                own.iter_mut().zip(cells).for_each(|(score, &cell)| *score += of_cells[usize::from(cell)]);
            }
        }
        gained[index] += gain;
        gain
    }
}

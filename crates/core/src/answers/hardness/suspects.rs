//! Rows whose labels the rest of the table speaks against.
//!
//! Six learners, each held back from fitting noise, predict every row from the other folds. Their probabilities
//! are mixed by the weights under which the labels are likeliest, so each table gets the learners that suit it.

use rayon::prelude::*;

use crate::base::Result;
use crate::base::random::derive;
use crate::data::{Encoder, Scaling, Task};
use crate::learners::boosting::Boosting;
use crate::learners::forest::Forest;
use crate::learners::linear::Logistic;
use crate::learners::mlp::Mlp;
use crate::learners::{Fitted, Model, Training, neighbours};
use crate::numeric::Matrix;
use crate::numeric::linalg::{add_scaled, dot};
use crate::numeric::statistics::argmax;
use crate::validation::{Candidate, CrossValidation, Fold, MIN_ROWS, Resampling};

const FOLDS: usize = 5;

/// A fold learns from at most this many rows. Every row is still judged.
const MAX_TRAINING_ROWS: usize = 10_000;

/// Rows are predicted this many at a time, which bounds the memory for many classes.
const BATCH: usize = 4096;

/// A learner that is held back from fitting noise.
struct Judge(fn(&Training, u64) -> Fitted);

const JUDGES: [Judge; 6] = [
    Judge(|rows, seed| Forest { n_trees: 60, ..Forest::RANDOM }.fit(rows, seed)),
    Judge(|rows, seed| Forest { n_trees: 60, ..Forest::EXTRA }.fit(rows, seed)),
    Judge(|rows, seed| Boosting { rounds: 30, max_bins: 63, ..Boosting::DEFAULT }.fit(rows, seed)),
    Judge(|rows, seed| Mlp { max_epochs: 60, rate: 2e-3 }.fit(rows, seed)),
    Judge(|rows, _| Logistic { max_iterations: 100 }.fit(rows)),
    Judge(|rows, _| neighbours::fit_nearest(rows, 15)),
];

impl Candidate for Judge {
    type Output = Model;

    fn run(&self, Fold { training, seed, .. }: &Fold<'_>) -> Model {
        Model::fit(training, || self.0(training, *seed)).unwrap_or_else(|_| Model::of_priors(training))
    }
}

/// What the other rows say of one row's label.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Suspect {
    /// From 0 if they are sure of its label to 1 if they are sure of another; above 0.5 they prefer another.
    pub suspicion: f64,
    /// The class that they find likeliest, which is the row's own unless it is suspect.
    pub suggested: u32,
}

/// A verdict on each row.
pub fn suspects(task: &Task, seed: u64) -> Result<Vec<Suspect>> {
    task.require(MIN_ROWS, "finding suspects")?;
    let (labels, seed) = (task.labels(), derive(seed, "suspects", 0));
    let validation = CrossValidation {
        max_training_rows: MAX_TRAINING_ROWS,
        ..CrossValidation::new(task, Resampling { folds: FOLDS, repeats: 1, seed })?
    };
    let folds = validation.run_all("judging rows", &JUDGES.each_ref());
    let encoder = |index| task.encoder(validation.split(index).train.iter().copied(), Scaling::Standard);
    let encoders: Vec<Encoder> = (0..FOLDS).into_par_iter().map(encoder).collect();
    // For each batch of a fold's rows: those rows, and each judge's probabilities. The first batches set the weights.
    let batches = |limit: usize| {
        folds.par_iter().zip(&encoders).flat_map(move |(fold, encoder)| {
            fold.test_rows.par_chunks(BATCH).take(limit).map(move |rows| {
                let x = encoder.encode(task.features(), rows);
                (rows, fold.outputs.iter().map(|model| model.probabilities(&x)).collect::<Vec<Matrix>>())
            })
        })
    };
    let of_own_labels = |(rows, opinions): (&[usize], Vec<Matrix>)| -> Vec<[f64; JUDGES.len()]> {
        let own = |(place, &row): (usize, &usize)| {
            std::array::from_fn(|judge| opinions[judge].row(place)[labels[row] as usize])
        };
        rows.iter().enumerate().map(own).collect()
    };
    let weights = mixture(&batches(1).flat_map_iter(of_own_labels).collect::<Vec<_>>(), task.n_classes());
    let verdicts = batches(usize::MAX).flat_map_iter(|(rows, opinions)| {
        let mut mixed = Matrix::zeros(rows.len(), task.n_classes());
        weights
            .iter()
            .zip(&opinions)
            .for_each(|(&weight, opinion)| add_scaled(mixed.values_mut(), weight, opinion.values()));
        rows.iter().enumerate().map(move |(place, &row)| (row, verdict(mixed.row_mut(place), labels[row])))
    });
    let mut suspects = vec![Suspect::default(); labels.len()];
    verdicts.collect::<Vec<_>>().into_iter().for_each(|(row, suspect)| suspects[row] = suspect);
    Ok(suspects)
}

fn verdict(probabilities: &mut [f64], label: u32) -> Suspect {
    let own = std::mem::replace(&mut probabilities[label as usize], -1.0);
    let rival = argmax(probabilities);
    let suspicion = probabilities[rival] / (probabilities[rival] + own);
    Suspect { suspicion, suggested: if suspicion > 0.5 { rival as u32 } else { label } }
}

/// The judges' weights, by expectation-maximisation of the likelihood of the labels.
fn mixture(likelihoods: &[[f64; JUDGES.len()]], n_classes: usize) -> [f64; JUDGES.len()] {
    /// Stopping early keeps the weights near equal, where the rows cannot tell judges apart.
    const STEPS: usize = 40;
    /// The share of labels that are taken to be arbitrary, so that no judge is ruined by a wrong one.
    const NOISE: f64 = 0.05;
    let mut weights = [1.0 / JUDGES.len() as f64; JUDGES.len()];
    for _ in 0..STEPS {
        let mut credit = [0.0; JUDGES.len()];
        for row in likelihoods {
            let row = row.map(|likelihood| (1.0 - NOISE) * likelihood + NOISE / n_classes as f64);
            add_scaled(&mut credit, 1.0 / dot(&weights, &row), &row);
        }
        weights
            .iter_mut()
            .zip(credit)
            .for_each(|(weight, credit)| *weight *= credit / likelihoods.len() as f64);
    }
    weights
}

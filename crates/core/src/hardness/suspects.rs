//! Rows whose labels the rest of the table speaks against.
//!
//! Six learners, each held back from fitting noise, predict every row from the other folds. Their probabilities
//! are mixed by the weights under which the labels are likeliest, so each table gets the learners that suit it.

use rayon::prelude::*;

use crate::cross_validation::{Fold, MIN_ROWS};
use crate::learners::boosting::Boosting;
use crate::learners::forest::Forest;
use crate::learners::linear::Logistic;
use crate::learners::mlp::Mlp;
use crate::learners::{Fitted, Model, Training, neighbours};
use crate::linalg::{add_scaled, dot};
use crate::random::derive;
use crate::resampling::{Split, stratified_folds, stratified_sample};
use crate::runtime::Progress;
use crate::statistics::argmax;
use crate::task::Scaling;
use crate::{Matrix, Result, Task};

const FOLDS: usize = 5;

/// A fold learns from at most this many rows. Every row is still judged.
const MAX_TRAINING_ROWS: usize = 10_000;

/// Rows are predicted this many at a time, which bounds the memory for many classes.
const BATCH: usize = 4096;

const JUDGES: [fn(&Training, u64) -> Fitted; 6] = [
    |rows, seed| Forest { n_trees: 60, ..Forest::RANDOM }.fit(rows, seed),
    |rows, seed| Forest { n_trees: 60, ..Forest::EXTRA }.fit(rows, seed),
    |rows, seed| {
        Boosting { rounds: 30, rounds_if_diverging: 30, max_bins: 63, ..Boosting::DEFAULT }.fit(rows, seed)
    },
    |rows, seed| Mlp { max_epochs: 60, rate: 2e-3 }.fit(rows, seed),
    |rows, _| Logistic { max_iterations: 100 }.fit(rows),
    |rows, _| neighbours::fit_nearest(rows, 15),
];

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
    let folds = stratified_folds(labels, task.n_classes(), FOLDS, seed, 0);
    let progress = Progress::start("judging rows", (FOLDS * JUDGES.len()) as u64);
    let fit = |index: usize| {
        let Split { train, test } = Split::holding_out(index, &folds);
        let kept = stratified_sample(
            &train.iter().map(|&row| labels[row]).collect::<Vec<_>>(),
            task.n_classes(),
            MAX_TRAINING_ROWS,
            seed,
        );
        let split = Split { train: kept.into_iter().map(|place| train[place]).collect(), test };
        let Fold { training, test } = Fold::new(task, &split, Scaling::Standard);
        let models = JUDGES.par_iter().with_max_len(1).map(|fit| {
            let model = Model::fit(&training, || fit(&training, derive(seed, "fit", index)));
            progress.advance(1);
            model.unwrap_or_else(|_| Model::of_priors(&training))
        });
        (split.test, test, models.collect::<Vec<Model>>())
    };
    let panels: Vec<_> = (0..FOLDS).into_par_iter().map(fit).collect();
    // For each batch of a fold's rows: those rows, and each judge's probabilities. The first batches set the weights.
    let batches = |limit: usize| {
        panels.par_iter().flat_map(move |(rows, x, models)| {
            rows.par_chunks(BATCH).enumerate().take(limit).map(move |(batch, rows)| {
                let x = x.select_rows(&Vec::from_iter(batch * BATCH..batch * BATCH + rows.len()));
                (rows, models.iter().map(|model| model.probabilities(&x)).collect::<Vec<Matrix>>())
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

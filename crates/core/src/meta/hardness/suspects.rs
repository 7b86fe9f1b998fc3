//! Rows whose labels the rest of the table speaks against.
//!
//! Six learners, each held back from fitting noise, predict every row from the other folds. Their probabilities
//! are mixed by the weights under which the labels are likeliest, so each table gets the learners that suit it.
//! A class that they recognise poorly, as they do a rare one, gets the benefit of the doubt.

use indexmap::IndexMap;
use rayon::prelude::*;

use super::verdict::{FOLDS, MAX_TRAINING_ROWS, Suspect};
use super::wrong_numbers;
use crate::base::Result;
use crate::base::random::derive;
use crate::data::{Encoder, Scaling, Task};
use crate::learners::forest::Forest;
use crate::learners::linear::Logistic;
use crate::learners::mlp::Mlp;
use crate::learners::per_class_boosting::Boosting;
use crate::learners::{Fitted, Training, neighbours};
use crate::numeric::Matrix;
use crate::numeric::linalg::{add_scaled, dot};
use crate::numeric::statistics::argmax;
use crate::predictors::Predictor;
use crate::validation::{Candidate, CrossValidation, Fold, FoldResults, MIN_ROWS, Resampling};

/// Rows are predicted this many at a time, which bounds the memory for many classes.
const BATCH: usize = 4096;

/// If the judges recognise a rival class r times as well as a row's own, its own probability is multiplied by r to
/// this power. With 1, half the rows of a class that they cannot recognise would still be accused.
const BENEFIT: f64 = 2.0;

/// What is added to the probability of a row's own class, if the judges never recognise that class.
const LEAST_DOUBT: f64 = 0.003;

/// A learner that is held back from fitting noise.
struct Judge(fn(&Training, u64) -> Fitted);

const JUDGES: [Judge; 6] = [
    Judge(|rows, seed| Forest { n_trees: 60, ..Forest::RANDOM }.fit(rows, seed)),
    Judge(|rows, seed| Forest { n_trees: 60, ..Forest::EXTRA }.fit(rows, seed)),
    Judge(|rows, seed| Boosting { rounds: 30, max_bins: 63, ..Boosting::DEFAULT }.fit(rows, seed)),
    Judge(|rows, seed| Mlp { max_epochs: 60, rate: 2e-3 }.fit(rows, seed)),
    Judge(|rows, _| Logistic { max_iterations: 100, ..Logistic::DEFAULT }.fit(rows)),
    Judge(|rows, _| rows.resampled(|rows| neighbours::fit_nearest(rows, 15))),
];

impl Candidate for Judge {
    type Output = Predictor;

    fn run_fold(&self, Fold { training, seed, .. }: &Fold) -> Predictor {
        training.predictor(|| self.0(training, *seed)).unwrap_or_else(|_| training.of_priors())
    }
}

/// A verdict on each row. Copies of a row count as one. A wrong label is no matter of time, so here later rows judge
/// earlier ones too.
pub fn suspects(task: &Task, seed: u64) -> Result<Vec<Suspect>> {
    task.require(MIN_ROWS, "finding suspects")?;
    let judge = if task.numbers().is_some() { wrong_numbers::judge } else { judge };
    if task.dependence.copies.is_none() && task.times().is_none() {
        return judge(task, seed);
    }
    let (mut originals, copies) = (IndexMap::new(), task.dependence.copies.as_deref());
    let place = |row: usize| {
        let entry = originals
            .entry((copies.map_or(row, |copies| copies[row] as usize), task.target_cell(row).to_bits()));
        (entry.index(), entry.or_insert(row)).0
    };
    let places = Vec::from_iter((0..task.n_rows()).map(place));
    // Every class keeps its first row, and so its number.
    let mut distinct = task.select(&Vec::from_iter(originals.into_values()));
    distinct.dependence.times = None;
    let verdicts = judge(&distinct, seed)?;
    Ok(places.into_iter().map(|place| verdicts[place]).collect())
}

fn judge(task: &Task, seed: u64) -> Result<Vec<Suspect>> {
    let (labels, resampling) =
        (task.labels(), Resampling { folds: FOLDS, repeats: 1, seed: derive(seed, "suspects", 0) });
    resampling.check_some_fold(task)?;
    let validation = CrossValidation {
        max_training_rows: MAX_TRAINING_ROWS,
        ..CrossValidation::of_any_size(task, resampling)
    };
    let folds = validation.run_all("judging rows", &JUDGES.each_ref());
    let encoder = |fold: &FoldResults<Predictor>| {
        task.encoder(validation.split(fold.index).train.iter().copied(), Scaling::Standard)
    };
    let encoders: Vec<Encoder> = folds.par_iter().map(encoder).collect();
    // For each batch of a fold's rows: those rows, and each judge's probabilities. The first batches set the weights.
    let batches = |limit: usize| {
        folds.par_iter().zip(&encoders).flat_map(move |(fold, encoder)| {
            fold.test_rows.par_chunks(BATCH).take(limit).map(move |rows| {
                let x = encoder.encode(task.features(), rows);
                (rows, fold.outputs.iter().map(|model| model.outputs(&x)).collect::<Vec<Matrix>>())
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
        rows.iter()
            .enumerate()
            .map(move |(place, &row)| (row, Opinion::of(mixed.row_mut(place), labels[row])))
    });
    let opinions: Vec<(usize, Opinion)> = verdicts.collect();
    // For each class, the mean probability that its own rows get for it.
    let (mut recognition, sizes) = (vec![0.0; task.n_classes()], task.class_counts());
    for &(row, Opinion { own, .. }) in &opinions {
        recognition[labels[row] as usize] += own / sizes[labels[row] as usize] as f64;
    }
    let mut suspects =
        Vec::from_iter(labels.iter().map(|&suggested| Suspect { suggested, ..Suspect::default() }));
    for (row, Opinion { own, rival, of_rival }) in opinions {
        // The judges are never quite sure, so a class that they cannot learn at all has no suspects.
        let own = own + LEAST_DOUBT * (1.0 - recognition[labels[row] as usize]);
        let benefit = (recognition[rival] / recognition[labels[row] as usize].max(LEAST_DOUBT.powi(2)))
            .max(1.0)
            .powf(BENEFIT);
        // The benefit decides who is accused. Among the accused, and among the others, probabilities set the order.
        let doubt = of_rival / (of_rival + own);
        let suspicion = if of_rival > benefit * own { doubt } else { doubt / (1.0 + doubt) };
        suspects[row] = Suspect {
            suspicion,
            suggested: if suspicion > 0.5 { rival as u32 } else { labels[row] },
            number: None,
        };
    }
    Ok(suspects)
}

/// The probability of a row's own class, and the likeliest other class with its probability.
struct Opinion {
    own: f64,
    rival: usize,
    of_rival: f64,
}

impl Opinion {
    fn of(probabilities: &mut [f64], label: u32) -> Self {
        let own = std::mem::replace(&mut probabilities[label as usize], -1.0);
        let rival = argmax(probabilities);
        Self { own, rival, of_rival: probabilities[rival] }
    }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::{normal, stream};
    use crate::data::Preparation;
    use crate::data::table::{Column, Table};

    /// Whether each row is accused, where `side` is the centre that it is drawn around.
    fn accused(rows: &[usize], side: impl Fn(usize) -> f64, label: impl Fn(usize) -> bool) -> Vec<bool> {
        let column = |index: usize| {
            let value = |&row: &usize| side(row) + normal(&mut stream(index as u64, "test", row));
            Column::numeric(format!("x{index}"), rows.iter().map(value).collect())
        };
        let labels = Column::categorical("y", rows.iter().map(|&row| Some(label(row).to_string())));
        let task = Preparation::default().apply(Table::new(vec![column(0), column(1), labels])).unwrap().task;
        suspects(&task, 0).unwrap().iter().map(|suspect| suspect.suspicion > 0.5).collect()
    }

    #[test]
    fn a_rare_class_that_overlaps_the_other_is_not_accused_as_a_whole() {
        let is_rare = |row: usize| row.is_multiple_of(20);
        let accused = accused(&Vec::from_iter(0..2000), |row| 0.7 * f64::from(is_rare(row)), is_rare);
        let n_accused = accused.iter().step_by(20).filter(|&&accused| accused).count();
        assert!(n_accused < 20, "{n_accused} of 100");
    }

    #[test]
    fn copies_of_a_mislabelled_row_do_not_vouch_for_it() {
        let rows = Vec::from_iter((0..300).chain([0; 12]));
        let accused = accused(&rows, |row| 5.0 * (row % 2) as f64, |row| row % 2 == 1 || row == 0);
        let count =
            |is_it| rows.iter().zip(&accused).filter(|&(&row, &own)| own && (row == 0) == is_it).count();
        // Its nearest neighbour may be accused with it.
        assert!(count(true) == 13 && count(false) <= 1);
    }
}

//! Rows of a regression whose targets the rest of the table speaks against.
//!
//! A blend predicts every row from the other folds. A target is then either right, and near its prediction; or it was
//! right before its decimal point slipped; or it is any number at all. Its suspicion is the chance of the last two.
//! The blend first learns the targets' ranks, which wrong ones hardly move, and then the targets without the suspects.

use std::f64::consts::PI;

use super::verdict::{FOLDS, MAX_TRAINING_ROWS, Suspect};
use crate::base::random::derive;
use crate::base::{Error, Result};
use crate::data::Task;
use crate::learners::Learner;
use crate::measures::Loss;
use crate::numeric::linalg::add_scaled;
use crate::numeric::statistics::{argmax, descending_order, mean, mean_ranks, quantile, sorted};
use crate::validation::{Blending, CrossValidation, OutOfFold, Resampling};

const JUDGES: [&str; 4] = [
    "boosting:leaves=16:l2=5:pace=2",
    "extra_trees:trees=30:min_leaf=3",
    "ridge",
    "kernel_ridge:centres=200",
];
/// Before a row is seen: the chance that it is so many times too large, and that it is any number.
const SLIPS: [(f64, f64); 6] =
    [(10.0, 4e-3), (0.1, 4e-3), (100.0, 8e-4), (0.01, 8e-4), (1e3, 2e-4), (1e-3, 2e-4)];
const ARBITRARY: f64 = 0.01;
/// Errors follow Student's distribution with 3 degrees of freedom, of which three in four are within this many scales.
const THIRD_QUARTILE: f64 = 1.423;
/// The scale is estimated among rows of about the same prediction: at least so many, in at most so many bands.
const BAND_ROWS: usize = 60;
const MAX_BANDS: usize = 8;
/// Rows whose target is that of this share of all, as zero may be, have scales of their own.
const COMMON: f64 = 0.2;

/// The scale on which errors are judged: linear up to about this size, and logarithmic beyond.
#[derive(Clone, Copy)]
struct Bend(f64);

impl Bend {
    fn apply(self, number: f64) -> f64 {
        (number / self.0).asinh()
    }

    fn invert(self, bent: f64) -> f64 {
        self.0 * bent.sinh()
    }

    fn slope(self, number: f64) -> f64 {
        1.0 / number.hypot(self.0)
    }
}

pub(super) fn judge(task: &Task, seed: u64) -> Result<Vec<Suspect>> {
    let numbers = task.numbers().expect("the task is a regression");
    let resampling = Resampling { folds: FOLDS, repeats: 1, seed: derive(seed, "suspects", 0) };
    resampling.check_some_fold(task)?;
    let (rising, last) = (sorted(numbers.iter().copied()), (numbers.len() - 1) as f64);
    let ranks = predictions(&task.with_numbers(mean_ranks(numbers)), resampling)?;
    let predicted = Vec::from_iter(ranks.iter().map(|rank| quantile(&rising, (rank / last).clamp(0.0, 1.0))));
    let sizes = sorted(numbers.iter().map(|number| number.abs()).filter(|&size| size > 0.0));
    let bends = [1e3 * quantile(&sizes, 0.9), quantile(&sizes, 0.5), quantile(&sizes, 0.1) / 2.0].map(Bend);
    let tried = bends.map(|bend| verdicts(numbers, &predicted, bend));
    let best = argmax(&tried.each_ref().map(|(likelihood, _)| *likelihood));
    let (bend, mended) = (bends[best], tried[best].1.iter().filter_map(|verdict| verdict.number));
    let bent =
        predictions(&task.with_numbers(mended.map(|number| bend.apply(number)).collect()), resampling)?;
    Ok(verdicts(numbers, &Vec::from_iter(bent.into_iter().map(|bent| bend.invert(bent))), bend).1)
}

/// For each row, what the judges' blend says when its fold is held out.
fn predictions(task: &Task, resampling: Resampling) -> Result<Vec<f64>> {
    let judges = JUDGES.into_iter().map(Learner::named).collect::<Result<Vec<_>>>()?;
    let validation = CrossValidation {
        max_training_rows: MAX_TRAINING_ROWS,
        ..CrossValidation::of_any_size(task, resampling)
    };
    let folds = validation.run_all("judging rows", &judges);
    let of_judge = |judge: usize| {
        let mut own = OutOfFold::default();
        folds
            .iter()
            .try_for_each(|fold| {
                fold.outputs[judge].as_ref().map(|predicted| own.add(&fold.test_rows, &predicted.predictions))
            })
            .ok()?;
        Some(own)
    };
    let opinions = Vec::from_iter((0..judges.len()).filter_map(of_judge));
    let rows = &opinions
        .first()
        .ok_or_else(|| Error::Setting("no learner can be fitted to judge the rows".to_owned()))?
        .rows;
    let results = Vec::from_iter(opinions.iter().map(|own| own.results(task)));
    let shares = Blending {
        loss: Loss::Absolute,
        candidates: results.iter().map(Vec::as_slice).collect(),
        weights: None,
        numbers: &[],
    }
    .select();
    let (mut blended, mut by_row) = (vec![0.0; rows.len()], task.numbers().unwrap_or_default().to_vec());
    for (own, share) in opinions.iter().zip(shares) {
        add_scaled(&mut blended, share, own.predictions.outputs());
    }
    rows.iter().zip(blended).for_each(|(&row, predicted)| by_row[row] = predicted);
    Ok(by_row)
}

/// The mean logarithm of the targets' likelihood, and the verdict on each.
fn verdicts(numbers: &[f64], predicted: &[f64], bend: Bend) -> (f64, Vec<Suspect>) {
    let bent = sorted(numbers.iter().map(|&number| bend.apply(number)));
    let middle = quantile(&bent, 0.5);
    let width = quantile(
        &sorted(bent.iter().map(|own| (own - middle).abs()).filter(|&distance| distance > 0.0)),
        0.5,
    )
    .max(1e-150);
    let scales = scales(numbers, predicted, bend, width);
    let verdict = |((&number, &predicted), scale): ((&f64, &f64), f64)| {
        let if_right = |number: f64| {
            let error = (bend.apply(number) - bend.apply(predicted)) / scale;
            2.0 / (PI * 3f64.sqrt() * scale) / (1.0 + error * error / 3.0).powi(2) * bend.slope(number)
        };
        let if_arbitrary =
            bend.slope(number) / (PI * width * (1.0 + ((bend.apply(number) - middle) / width).powi(2)));
        let slips = SLIPS.into_iter().filter(|_| number != 0.0);
        let slips =
            slips.map(|(factor, chance)| (chance * if_right(number / factor) / factor, number / factor));
        let (chances, mended): (Vec<f64>, Vec<f64>) =
            slips.chain([(ARBITRARY * if_arbitrary, predicted)]).unzip();
        let wrong = chances.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let suspicion = wrong / (wrong + if_right(number));
        let likeliest = if suspicion > 0.5 { mended[argmax(&chances)] } else { number };
        ((wrong + if_right(number)).ln(), Suspect { suspicion, suggested: 0, number: Some(likeliest) })
    };
    let (logarithms, verdicts): (Vec<f64>, _) =
        numbers.iter().zip(predicted).zip(scales).map(verdict).unzip();
    (mean(&logarithms), verdicts)
}

/// The scale of each row's error on the bent scale, on which the targets have about this width.
fn scales(numbers: &[f64], predicted: &[f64], bend: Bend, width: f64) -> Vec<f64> {
    /// No scale is below this share of the width, or the second of that of all bands together.
    const OF_WIDTH: f64 = 0.005;
    const OF_ALL: f64 = 0.25;
    let rising = sorted(numbers.iter().copied());
    let common = rising
        .chunk_by(f64::eq)
        .filter(|equal| equal.len() as f64 > COMMON * rising.len() as f64)
        .max_by_key(|equal| equal.len());
    let scale_of = |rows: &[usize]| {
        let errors = rows.iter().map(|&row| (bend.apply(numbers[row]) - bend.apply(predicted[row])).abs());
        (quantile(&sorted(errors), 0.75) / THIRD_QUARTILE).max(OF_WIDTH * width)
    };
    let (usual, others): (Vec<usize>, Vec<usize>) = descending_order(predicted)
        .into_iter()
        .partition(|&row| common.is_some_and(|common| common[0] == numbers[row]));
    let mut scales = vec![width; numbers.len()];
    for rows in [usual, others].into_iter().filter(|rows| !rows.is_empty()) {
        let least = OF_ALL * scale_of(&rows);
        for band in rows.chunks(rows.len().div_ceil((rows.len() / BAND_ROWS).clamp(1, MAX_BANDS))) {
            let scale = scale_of(band).max(least);
            band.iter().for_each(|&row| scales[row] = scale);
        }
    }
    scales
}

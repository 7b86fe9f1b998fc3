//! Histogram gradient boosting, as scikit-learn's `HistGradientBoostingClassifier`.
//!
//! Each round fits one tree for each class (one for two classes) to the Newton step of the cross-entropy.

mod bins;
mod grower;

use bins::Bins;
use grower::{Grower, MAX_LEAVES};

use super::{Boundary, CutDown, Fitted, Learner, PLAIN, Quirk, TableSize, Training, TrialLevel};
use crate::data::strata::Split;
use crate::numeric::simd::cross_entropy;
use crate::numeric::statistics::extremes;
use crate::predictors::Shape;
use crate::predictors::n_logits;
use crate::predictors::trees::{PerClassTrees, descend};

pub(crate) const GRADIENT_BOOSTING: Learner = Learner {
    id: "gradient_boosting",
    revision: 1,
    scikit_learn: Some(("ensemble", "HistGradientBoostingClassifier()")),
    quirks: &[Quirk::StopsEarly],
    boundary: Boundary::Trees,
    classify: Some(|training, _, seed| Boosting::DEFAULT.fit(training, seed)),
    cost: |shape, _, effort| cost(shape, effort),
    cut_down: CutDown::Shortened(|training, effort, share, seed| {
        Boosting::at(effort, training, share).fit(training, seed)
    }),
    ..PLAIN
};

/// At each level of effort, it takes this many times fewer rounds. It loses more by that than the network does.
const SPEED_UP: [usize; TrialLevel::LEVELS] = [1, 2, 2, 2, 4];
const MAX_BINS: [usize; TrialLevel::LEVELS] = [255, 63, 63, 63, 63];

fn cost(shape: TableSize, effort: TrialLevel) -> f64 {
    const GRADIENT_OF_A_ROW: f64 = 70.0;
    const SUMMING_A_CELL: f64 = 0.6;
    const SCANNING_A_BIN: f64 = 0.15;
    const STARTING_A_COLUMN: f64 = 8.0;
    // Columns are scanned in groups of about this many, so fewer cost the same.
    const GROUP_COLUMNS: f64 = 8.0;
    const ROWS_A_LEAF: f64 = 30.0;
    // With many classes each tree ends sooner, so the work grows more slowly than their number.
    const GROWTH_WITH_CLASSES: f64 = 0.8;
    let TableSize { rows, features, numeric, width, .. } = shape;
    let bins = rows.min(effort.pick(MAX_BINS) as f64);
    let leaf = SCANNING_A_BIN * numeric.max(GROUP_COLUMNS) * bins + STARTING_A_COLUMN * width;
    let tree = rows * (GRADIENT_OF_A_ROW + SUMMING_A_CELL * features)
        + (rows / ROWS_A_LEAF).min(MAX_LEAVES as f64) * leaf;
    (Boosting::DEFAULT.rounds / effort.pick(SPEED_UP)) as f64
        * shape.outputs().powf(GROWTH_WITH_CLASSES)
        * tree
}

/// Above this many rows, a tenth is held out, and boosting stops once its loss has not fallen for `PATIENCE` rounds.
const EARLY_STOPPING_ROWS: usize = 10_000;
const PATIENCE: usize = 10;
const TOLERANCE: f64 = 1e-7;

/// Boosting diverges if its training loss is this many times the least that it had reached.
const DIVERGED: f64 = 2.0;

#[derive(Clone, Copy)]
pub(crate) struct Boosting {
    pub rounds: usize,
    /// If the training loss is diverging after `rounds`, a short run says little of a long one, so it
    /// goes on to this round.
    pub rounds_if_diverging: usize,
    pub rate: f64,
    pub max_bins: usize,
    /// The fewest rows of a leaf.
    pub leaf_rows: usize,
}

impl Boosting {
    pub(crate) const DEFAULT: Self =
        Self { rounds: 100, rounds_if_diverging: 0, rate: 0.1, max_bins: 255, leaf_rows: 20 };

    /// The default, cut down to this effort, for a sample that is this share of a table.
    fn at(effort: TrialLevel, training: &Training, share: f64) -> Self {
        // The rate makes up for most of the lost rounds, by this power of the speed-up.
        const RATE_GROWTH: f64 = 0.75;
        // The first Newton step of a class is the rate over its share of the rows, and long steps diverge. These
        // bound the step of a class of average size, and of the smallest.
        const MAX_AVERAGE_STEP: f64 = 0.8;
        const MAX_STEP: f64 = 5.0;
        // Leaves shrink with the sample, so that the trees are as fine as on the table; but to half at most.
        const MIN_LEAF_SHARE: f64 = 0.5;
        let (Self { rounds, rate, leaf_rows, .. }, speed_up) = (Self::DEFAULT, effort.pick(SPEED_UP));
        let safe_rate =
            (MAX_AVERAGE_STEP / training.n_classes() as f64).min(MAX_STEP * extremes(training.priors()).0);
        Self {
            rounds: rounds / speed_up,
            rounds_if_diverging: rounds,
            rate: (rate * (speed_up as f64).powf(RATE_GROWTH)).min(safe_rate).max(rate),
            max_bins: effort.pick(MAX_BINS),
            leaf_rows: (leaf_rows as f64 * share.max(MIN_LEAF_SHARE)).round() as usize,
        }
    }

    pub(crate) fn fit(self, training: &Training, seed: u64) -> Fitted {
        let (n_rows, priors) = (training.n_rows(), training.priors());
        let baselines: Vec<f64> = match n_logits(priors.len()) {
            1 => vec![(priors[1] / priors[0]).ln()],
            _ => priors.iter().map(|prior| prior.ln()).collect(),
        };
        let split = (n_rows > EARLY_STOPPING_ROWS)
            .then(|| training.dependence.hold_out_tenth(training.labels(), seed));
        let all_rows = || Split { train: (0..n_rows).collect(), test: Vec::new() };
        let Split { train, test: held_out } = split.filter(Split::is_usable).unwrap_or_else(all_rows);
        let weights = training.weights.as_deref();
        let bins = Bins::new(training.ranked(), self.max_bins);
        let mut grower = Grower::new(&bins, &train, self.rate, self.leaf_rows);
        let mut scores: Vec<f32> =
            baselines.iter().flat_map(|&baseline| vec![baseline as f32; n_rows]).collect();
        let (mut residuals, mut trees, mut losses) = (scores.clone(), Vec::new(), Vec::new());
        let mut least_loss = f64::INFINITY;
        for round in 0..self.rounds.max(self.rounds_if_diverging) {
            if !held_out.is_empty() {
                losses.push(mean_loss(&scores, training, &held_out));
                if let Some([reference, recent @ ..]) = losses.last_chunk::<{ PATIENCE + 1 }>()
                    && recent.iter().all(|loss| *loss >= reference - TOLERANCE)
                {
                    break;
                }
            }
            residuals.copy_from_slice(&scores);
            let loss = cross_entropy(&mut residuals, training.labels(), weights);
            least_loss = least_loss.min(loss);
            if round == self.rounds && loss <= DIVERGED * least_loss {
                break;
            }
            for (scores, residuals) in scores.chunks_mut(n_rows).zip(residuals.chunks(n_rows)) {
                crate::base::runtime::checkpoint();
                let tree = grower.grow(residuals, weights, scores);
                descend(&tree, &training.x, held_out.iter().copied(), |row, value| scores[row] += value);
                trees.push(tree);
            }
        }
        Ok(Shape::from(PerClassTrees { baselines, trees }))
    }
}

fn mean_loss(scores: &[f32], training: &Training, rows: &[usize]) -> f64 {
    let (labels, weights) = (training.labels(), &training.weights);
    let mut chosen: Vec<f32> =
        scores.chunks(labels.len()).flat_map(|run| rows.iter().map(|&row| run[row])).collect();
    let weights = weights.as_ref().map(|all| Vec::from_iter(rows.iter().map(|&row| all[row])));
    cross_entropy(&mut chosen, &Vec::from_iter(rows.iter().map(|&row| labels[row])), weights.as_deref())
        / rows.len() as f64
}

//! The numeric part of a model: fitted encoders and a weighted blend of fitted learners.

use std::borrow::Borrow;

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::base::runtime::checkpoint;
use crate::data::Encoder;
use crate::data::table::Column;
use crate::numeric::Matrix;
use crate::numeric::graph::{GraphColumn, Tensor};
use crate::numeric::linalg::add_scaled;
use crate::predictors::Predictor;
use crate::validation::Calibration;

/// Rows are predicted in blocks of about this many cells, and within these numbers of rows. A block is long so that
/// many rows pass through each tree while it is in cache.
const BLOCK_CELLS: usize = 1 << 18;
const BLOCK_ROWS: (usize, usize) = (64, 1 << 14);

/// From typed columns to the probability of each class, or to a regression's one number.
#[derive(Serialize, Deserialize)]
pub(super) struct Pipeline {
    /// Each encoder, and the fits that read its columns.
    pub(super) parts: Vec<(Encoder, Vec<Member>)>,
    /// The calibration of the blend, if there is more than one learner.
    pub(super) calibration: Option<Calibration>,
    pub(super) n_outputs: usize,
}

/// One fit of a learner. A bagged learner has one for each fold.
#[derive(Serialize, Deserialize)]
pub(super) struct Member {
    /// The id of the learner that fitted it. Predicting has no need of that.
    pub learner: String,
    pub weight: f64,
    pub calibration: Calibration,
    pub predictor: Predictor,
}

impl Member {
    /// Its calibrated outputs for these encoded rows.
    pub(super) fn outputs(&self, x: &Matrix) -> Matrix {
        self.calibrated(self.predictor.portable_outputs(x))
    }

    /// Its calibrated outputs for so many rows that have these scores.
    pub(super) fn outputs_of(&self, n_rows: usize, scores: Matrix) -> Matrix {
        self.calibrated(self.predictor.finish(n_rows, Some(scores)))
    }

    fn calibrated(&self, mut outputs: Matrix) -> Matrix {
        (0..outputs.n_rows()).for_each(|row| self.calibration.apply(outputs.row_mut(row)));
        outputs
    }

    /// Adds its share of these outputs to those of a blend.
    pub(super) fn add_to(&self, blended: &mut [f64], outputs: &Matrix) {
        add_scaled(blended, self.weight, outputs.values());
    }
}

impl Pipeline {
    pub(super) fn fits(&self) -> impl Iterator<Item = &Member> {
        self.parts.iter().flat_map(|(_, members)| members)
    }

    /// Each distinct learner's id, with its whole weight and its calibration.
    pub(super) fn recipe(&self) -> IndexMap<&str, (f64, Calibration)> {
        let mut recipe = IndexMap::new();
        for Member { learner, weight, calibration, .. } in self.fits() {
            recipe.entry(&**learner).or_insert((0.0, *calibration)).0 += weight;
        }
        recipe
    }

    /// The positions of the columns by which its encoders tell series or things that numbers name.
    pub(super) fn id_columns(&self) -> impl Iterator<Item = usize> {
        self.parts.iter().flat_map(|(encoder, _)| encoder.id_columns())
    }

    /// Its generated features in terms of columns with these names. Those that more folds ranked higher come first.
    pub(super) fn generated_features(&self, names: &[&str]) -> Vec<String> {
        let mut scores = IndexMap::<String, f64>::new();
        for (rank, feature) in self.parts.iter().flat_map(|(encoder, _)| encoder.generated.iter().enumerate())
        {
            *scores.entry(feature.in_words(names)).or_default() += 1.0 / (rank + 3) as f64;
        }
        scores.sorted_by(|_, a, _, b| b.total_cmp(a)).map(|(text, _)| text).collect()
    }

    /// How many columns it reads: the task's features, and perhaps its columns of text after them.
    pub(super) fn n_inputs(&self) -> usize {
        self.parts.iter().map(|(encoder, _)| encoder.n_inputs()).max().unwrap_or(0)
    }

    /// For each row, the probability of each class of the task that it was fitted on; or its prediction.
    ///
    /// # Panics
    /// Unless the columns are equally long, and have the kinds and levels of that task's features.
    pub(super) fn outputs(&self, columns: &[impl Borrow<Column> + Sync]) -> Matrix {
        let n_rows = columns.first().map_or(0, |column| column.borrow().n_rows());
        let widest = self.parts.iter().map(|(encoder, _)| encoder.width()).fold(self.n_outputs, usize::max);
        let block_rows = (BLOCK_CELLS / widest).clamp(BLOCK_ROWS.0, BLOCK_ROWS.1);
        let mut blended = Matrix::zeros(n_rows, self.n_outputs);
        let of_block = |(block, blended): (usize, &mut [f64])| {
            checkpoint();
            let rows = Vec::from_iter((block * block_rows..n_rows).take(block_rows));
            for (encoder, members) in &self.parts {
                let x = encoder.encode(columns, &rows);
                members.iter().for_each(|member| member.add_to(blended, &member.outputs(&x)));
            }
            self.calibrate(blended);
        };
        match n_rows {
            1 => of_block((0, blended.values_mut())),
            2.. => blended
                .values_mut()
                .par_chunks_mut(block_rows * self.n_outputs)
                .enumerate()
                .for_each(of_block),
            0 => {}
        }
        blended
    }

    /// Turns the members' weighted sums, row after row, into the outputs.
    pub(super) fn calibrate(&self, blended: &mut [f64]) {
        if let Some(calibration) = self.calibration {
            blended.chunks_mut(self.n_outputs).for_each(|row| calibration.apply(row));
        }
    }

    /// The outputs, in an ONNX graph; `None` if it reads text.
    pub(super) fn export<'g>(&self, inputs: &[GraphColumn<'g>]) -> Option<Tensor<'g>> {
        let mut terms = Vec::new();
        for (encoder, members) in &self.parts {
            let x = encoder.export(inputs)?;
            terms.extend(members.iter().map(|Member { weight, calibration, predictor, .. }| {
                checkpoint();
                calibration.export(predictor.export(x), self.n_outputs) * *weight
            }));
        }
        let blended = terms.into_iter().reduce(|sum, term| sum + term)?;
        Some(self.calibration.map_or(blended, |calibration| calibration.export(blended, self.n_outputs)))
    }

    /// Checks that every index and size suits columns of these kinds and levels, and this many outputs.
    pub(super) fn check(&self, columns: &[Column], n_outputs: usize) -> Result<(), String> {
        if self.n_outputs != n_outputs
            || self.calibration.is_some_and(|calibration| !calibration.is_sound(n_outputs))
        {
            return Err("its members cannot be read".to_owned());
        }
        let weights = || self.fits().map(|member| member.weight);
        if !(weights().all(|weight| weight > 0.0) && (weights().sum::<f64>() - 1.0).abs() < 1e-9) {
            return Err("its members' weights do not sum to 1".to_owned());
        }
        for (encoder, members) in &self.parts {
            if !encoder.is_sound(columns) {
                return Err("its encoders do not fit its columns".to_owned());
            }
            let fits = |Member { calibration, predictor, .. }: &&Member| {
                (predictor.takes_missing_values() || !encoder.leaves_missing())
                    && calibration.is_sound(n_outputs)
                    && predictor.is_sound(encoder.width(), n_outputs)
            };
            if let Some(member) = members.iter().find(|member| !fits(member)) {
                return Err(format!("its {} does not fit its columns and classes", member.learner));
            }
        }
        Ok(())
    }
}

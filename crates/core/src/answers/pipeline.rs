//! The numeric part of a model: fitted encoders and a weighted blend of fitted learners.

use std::borrow::Borrow;

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::base::runtime::checkpoint;
use crate::data::table::Column;
use crate::data::{Encoder, Encoding};
use crate::learners::{Learner, Model, StoredModel};
use crate::numeric::Matrix;
use crate::numeric::graph::Tensor;
use crate::numeric::linalg::add_scaled;
use crate::validation::Calibration;

/// Rows are predicted in blocks of about this many cells, and within these numbers of rows. A block is long so that
/// many rows pass through each tree while it is in cache.
const BLOCK_CELLS: usize = 1 << 18;
const BLOCK_ROWS: (usize, usize) = (64, 1 << 14);

/// From typed columns to the probability of each class, or to a regression's one number.
pub(super) struct Pipeline {
    /// Each encoder, and the fits that read its columns.
    pub(super) parts: Vec<(Encoder, Vec<Member>)>,
    /// That of the blend, if there is more than one learner.
    pub(super) calibration: Option<Calibration>,
    pub(super) n_outputs: usize,
}

/// One fit of a learner. A bagged learner has one for each fold.
pub(super) struct Member {
    pub learner: &'static Learner,
    pub weight: f64,
    pub calibration: Calibration,
    pub model: Model,
}

/// A pipeline as a model file holds it. Nothing in it is checked until [`Pipeline::restore`].
#[derive(Serialize, Deserialize)]
pub(super) struct StoredPipeline {
    parts: Vec<StoredPart>,
    calibration: Option<Calibration>,
}

#[derive(Serialize, Deserialize)]
struct StoredPart {
    encoder: Encoder,
    members: Vec<StoredMember>,
}

#[derive(Serialize, Deserialize)]
struct StoredMember {
    learner: String,
    weight: f64,
    calibration: Calibration,
    model: StoredModel,
}

impl Pipeline {
    /// Each learner and its weight, the heaviest first.
    pub(super) fn members(&self) -> impl Iterator<Item = (&'static str, f64)> {
        let mut weights = IndexMap::<&'static str, f64>::new();
        for member in self.parts.iter().flat_map(|(_, members)| members) {
            *weights.entry(member.learner.id).or_default() += member.weight;
        }
        // The folds' parts do not sum to their weight exactly.
        weights.values_mut().for_each(|weight| *weight = (*weight * 1e12).round() / 1e12);
        weights.sorted_by(|_, a, _, b| b.total_cmp(a))
    }

    /// Each distinct learner, with its whole weight and its calibration.
    pub(super) fn recipe(&self) -> Vec<(&'static Learner, (f64, Calibration))> {
        let mut recipe = IndexMap::new();
        for &Member { learner, weight, calibration, .. } in self.parts.iter().flat_map(|(_, members)| members)
        {
            recipe.entry(learner.id).or_insert((learner, (0.0, calibration))).1.0 += weight;
        }
        recipe.into_values().collect()
    }

    /// The learner of each fit.
    pub(super) fn learners(&self) -> impl Iterator<Item = &'static Learner> {
        self.parts.iter().flat_map(|(_, members)| members).map(|member| member.learner)
    }

    /// The positions of the columns by which its encoders tell series.
    pub(super) fn series_columns(&self) -> impl Iterator<Item = usize> {
        self.parts.iter().flat_map(|(encoder, _)| encoder.series_columns())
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
        blended.values_mut().par_chunks_mut(block_rows * self.n_outputs).enumerate().for_each(
            |(block, blended)| {
                checkpoint();
                let rows = Vec::from_iter((block * block_rows..n_rows).take(block_rows));
                for (encoder, members) in &self.parts {
                    let x = encoder.encode(columns, &rows);
                    for Member { weight, calibration, model, .. } in members {
                        let mut own = model.portable_probabilities(&x);
                        (0..rows.len()).for_each(|row| calibration.apply(own.row_mut(row)));
                        add_scaled(blended, *weight, own.values());
                    }
                }
                if let Some(calibration) = self.calibration {
                    blended.chunks_mut(self.n_outputs).for_each(|row| calibration.apply(row));
                }
            },
        );
        blended
    }

    /// The same in a graph; `None` if it reads text. An input has numbers, or codes and its number of levels.
    pub(super) fn export<'g>(&self, inputs: &[(Tensor<'g>, Option<usize>)]) -> Option<Tensor<'g>> {
        let mut terms = Vec::new();
        for (encoder, members) in &self.parts {
            let x = encoder.export(inputs)?;
            terms.extend(members.iter().map(|Member { weight, calibration, model, .. }| {
                checkpoint();
                calibration.export(model.export(x), self.n_outputs) * *weight
            }));
        }
        let blended = terms.into_iter().reduce(|sum, term| sum + term)?;
        Some(self.calibration.map_or(blended, |calibration| calibration.export(blended, self.n_outputs)))
    }

    /// Its part of a model file.
    pub(super) fn store(&self) -> StoredPipeline {
        let member = |member: &Member| StoredMember {
            learner: member.learner.id.to_owned(),
            weight: member.weight,
            calibration: member.calibration,
            model: member.model.store(),
        };
        let parts = self.parts.iter().map(|(encoder, members)| StoredPart {
            encoder: encoder.clone(),
            members: members.iter().map(member).collect(),
        });
        StoredPipeline { parts: parts.collect(), calibration: self.calibration }
    }

    /// The stored pipeline, for columns of these kinds and levels and this many outputs.
    ///
    /// # Errors
    /// What is wrong, in words, unless every index and size in it is sound.
    pub(super) fn restore(
        stored: StoredPipeline,
        columns: &[Column],
        n_outputs: usize,
    ) -> Result<Self, String> {
        let StoredPipeline { parts, calibration } = stored;
        if calibration.is_some_and(|calibration| !calibration.is_sound(n_outputs))
            || parts.iter().any(|part| part.members.is_empty())
        {
            return Err("its members cannot be read".to_owned());
        }
        let weights = || parts.iter().flat_map(|part| &part.members).map(|member| member.weight);
        if !(weights().all(|weight| weight > 0.0) && (weights().sum::<f64>() - 1.0).abs() < 1e-9) {
            return Err("its members' weights do not sum to 1".to_owned());
        }
        let parts = parts.into_iter().map(|part| part.restore(columns, n_outputs));
        Ok(Self { parts: parts.collect::<Result<_, _>>()?, calibration, n_outputs })
    }
}

impl StoredPart {
    fn restore(self, columns: &[Column], n_outputs: usize) -> Result<(Encoder, Vec<Member>), String> {
        let Self { encoder, members } = self;
        let is_encoder_sound = encoder.n_inputs() > 0 && encoder.is_sound(columns);
        let member = |StoredMember { learner, weight, calibration, model }| {
            let learner = Learner::named(&learner).map_err(|error| error.to_string())?;
            let is_sound = is_encoder_sound
                && (learner.encoding == Encoding::Native || !encoder.leaves_gaps())
                && calibration.is_sound(n_outputs);
            let model = is_sound.then(|| Model::restore(model, learner, encoder.width(), n_outputs));
            let misfit = || format!("its {} does not fit its columns and classes", learner.id);
            Ok(Member { learner, weight, calibration, model: model.flatten().ok_or_else(misfit)? })
        };
        let members = members.into_iter().map(member).collect::<Result<_, String>>()?;
        Ok((encoder, members))
    }
}

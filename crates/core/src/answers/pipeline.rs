//! The numeric part of a model: fitted encoders and a weighted blend of fitted learners.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::base::runtime::checkpoint;
use crate::data::table::Column;
use crate::data::{Encoder, Task};
use crate::learners::{Failure, Learner, Model, StoredModel, Training};
use crate::numeric::Matrix;
use crate::numeric::linalg::add_scaled;
use crate::validation::Calibration;

/// Rows are predicted in blocks of about this many cells, and within these numbers of rows. A block is long so that
/// many rows pass through each tree while it is in cache.
const BLOCK_CELLS: usize = 1 << 18;
const BLOCK_ROWS: (usize, usize) = (64, 1 << 14);

/// From typed columns to the probability of each class.
pub struct Pipeline {
    members: Vec<Member>,
    n_classes: usize,
}

struct Member {
    learner: &'static Learner,
    weight: f64,
    encoder: Encoder,
    calibration: Calibration,
    model: Model,
}

/// A member as a model file holds it.
#[derive(Serialize, Deserialize)]
struct StoredMember {
    learner: String,
    weight: f64,
    encoder: Encoder,
    calibration: Calibration,
    model: StoredModel,
}

impl Pipeline {
    /// One learner, fitted on all rows of the task and encoded as it is in every fold.
    pub(super) fn fit(
        task: &Task,
        learner: &'static Learner,
        calibration: Calibration,
        seed: u64,
    ) -> Result<Self, Failure> {
        let (encoder, training) = Training::of_rows(task, &Vec::from_iter(0..task.n_rows()), learner.scaling);
        let member =
            Member { learner, weight: 1.0, encoder, calibration, model: learner.fit(&training, seed)? };
        Ok(Self { members: vec![member], n_classes: task.n_classes() })
    }

    /// Each member's learner and weight.
    pub fn members(&self) -> impl Iterator<Item = (&'static str, f64)> {
        self.members.iter().map(|member| (member.learner.id, member.weight))
    }

    /// For each row, the probability of each class of the task that it was fitted on.
    ///
    /// # Panics
    /// Unless the columns are equally long, and have the kinds and levels of that task's features.
    pub fn probabilities(&self, columns: &[Column]) -> Matrix {
        let n_rows = columns.first().map_or(0, Column::n_rows);
        let widest =
            self.members.iter().map(|member| member.encoder.width()).fold(self.n_classes, usize::max);
        let block_rows = (BLOCK_CELLS / widest).clamp(BLOCK_ROWS.0, BLOCK_ROWS.1);
        let mut blended = Matrix::zeros(n_rows, self.n_classes);
        blended.values_mut().par_chunks_mut(block_rows * self.n_classes).enumerate().for_each(
            |(block, blended)| {
                checkpoint();
                let rows = Vec::from_iter((block * block_rows..n_rows).take(block_rows));
                for Member { weight, encoder, calibration, model, .. } in &self.members {
                    let mut own = model.probabilities(&encoder.encode(columns, &rows));
                    (0..rows.len()).for_each(|row| calibration.apply(own.row_mut(row)));
                    add_scaled(blended, *weight, own.values());
                }
            },
        );
        blended
    }

    /// Its part of a model file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let stored = |member: &Member| StoredMember {
            learner: member.learner.id.to_owned(),
            weight: member.weight,
            encoder: member.encoder.clone(),
            calibration: member.calibration,
            model: member.model.store(),
        };
        postcard::to_stdvec(&Vec::from_iter(self.members.iter().map(stored)))
            .expect("writing to memory cannot fail")
    }

    /// The pipeline that these bytes hold, for columns of these kinds and levels and this many classes.
    ///
    /// # Errors
    /// What is wrong, in words, unless every index and size in it is sound.
    pub fn from_bytes(bytes: &[u8], columns: &[Column], n_classes: usize) -> Result<Self, String> {
        let Ok((stored, [])) = postcard::take_from_bytes::<Vec<StoredMember>>(bytes) else {
            return Err("its members cannot be read".to_owned());
        };
        let total: f64 = stored.iter().map(|member| member.weight).sum();
        if !(stored.iter().all(|member| member.weight > 0.0) && (total - 1.0).abs() < 1e-9) {
            return Err("its members' weights do not sum to 1".to_owned());
        }
        let member = |StoredMember { learner, weight, encoder, calibration, model }| {
            let learner = Learner::named(&learner).map_err(|error| error.to_string())?;
            let model = (encoder.is_sound(columns) && calibration.is_sound())
                .then(|| Model::restore(model, learner, encoder.width(), n_classes))
                .flatten()
                .ok_or_else(|| format!("its {} does not fit its columns and classes", learner.id))?;
            Ok(Member { learner, weight, encoder, calibration, model })
        };
        Ok(Self { members: stored.into_iter().map(member).collect::<Result<_, String>>()?, n_classes })
    }
}

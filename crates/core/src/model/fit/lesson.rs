//! Members that learn from a table which no process can hold.
//!
//! The search runs on a sample. The table's rows, but for the sample's holdout, are then dealt at random into shares. Each
//! member is fitted on each share, and the model averages those fits.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::Result;
use crate::base::random::derive;
use crate::data::encode::ScoredTexts;
use crate::data::{Encoder, Encoding, Share, Task};
use crate::learners::{Learner, Training, TrainingJob, ValidationRows};
use crate::measures::Measure;
use crate::model::pipeline::{Member, Pipeline};
use crate::validation::Calibration;
use crate::validation::searching::cannot_fit;

/// The table of which a fit's task is a sample.
pub trait WholeTable: Sync {
    /// How many rows it has, and how many a share has.
    fn size(&self) -> (usize, usize);

    /// The columns that were dropped from the sample as identifiers.
    fn identifiers(&self) -> &[String];

    /// What each share has made of the lesson. No share has a held-out row, nor one that belongs with such a row.
    fn learn(&self, lesson: &Lesson) -> Result<Vec<Learned>>;
}

/// What to fit on every share.
#[derive(Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lesson {
    /// The columns that tell the groups, if the rows have any. It is empty if the user named them.
    pub groups: Option<Vec<String>>,
    /// The column of the time, if one was found.
    pub time: Option<String>,
    /// Sets of columns. A row that equals a held-out one in all of a set belongs with it, and so does one of its group.
    pub keys: Vec<Vec<String>>,
    /// Whether copies of a row stay together.
    pub(super) has_copies: bool,
    /// The held-out rows; without a holdout, one row that shows the classes and the levels.
    pub(super) task: Task,
    pub(super) has_holdout: bool,
    /// Each member's learner, weight and calibration.
    pub(super) members: Vec<(String, f64, Calibration)>,
    pub(super) measure: Measure,
    pub(super) seed: u64,
}

/// The members' fits on one share, and its rows.
#[derive(Default, Serialize, Deserialize)]
pub struct Learned {
    parts: Vec<(Encoder, Vec<Member>)>,
    n_rows: usize,
}

impl Lesson {
    /// The positions of the held-out rows in the sample.
    pub fn held_out(&self) -> &[usize] {
        if self.has_holdout { self.task.source_rows() } else { &[] }
    }

    /// A few rows of the task, which tell its columns and roles.
    pub fn task(&self) -> &Task {
        &self.task
    }

    /// Fits the members on the share of this number. Those that stop early do so by the held-out rows.
    pub fn learn(&self, share: Share, number: usize) -> Result<Learned> {
        let Some(task) = self.task.with_rows(share, self.measure.name(), self.has_copies)? else {
            return Ok(Learned::default());
        };
        let mut by_encoding = BTreeMap::<Encoding, Vec<(&Learner, f64, Calibration)>>::new();
        for (id, weight, calibration) in &self.members {
            let learner = Learner::named(id)?;
            by_encoding.entry(learner.encoding).or_default().push((learner, *weight, *calibration));
        }
        let ([rows, held_out], texts) =
            ([&task, &self.task].map(|own| Vec::from_iter(0..own.n_rows())), ScoredTexts::default());
        let mut parts = Vec::new();
        for (encoding, learners) in by_encoding {
            let ((encoder, training), mut members) =
                (Training::sharing(&task, &rows, encoding, &texts), Vec::new());
            let x = encoder.encode(self.task.inputs(), &held_out);
            for (learner, weight, calibration) in learners {
                let validation = (self.has_holdout && learner.stops_early())
                    .then(|| ValidationRows::of(&self.task, &held_out, &x));
                let job =
                    TrainingJob { training: &training, validation, seed: derive(self.seed, "share", number) };
                let (predictors, _) =
                    learner.fit_each(&[job], None).map_err(|failure| cannot_fit(learner.id, &failure))?;
                members.extend(predictors.into_iter().map(|predictor| Member {
                    learner: learner.id.to_owned(),
                    weight,
                    calibration,
                    predictor,
                }));
            }
            parts.push((encoder, members));
        }
        Ok(Learned { parts, n_rows: task.n_rows() })
    }

    /// The pipeline that averages the fits on all shares, by their rows; and how many rows and shares that makes.
    pub(super) fn taught(&self, table: &dyn WholeTable) -> Result<(Pipeline, [usize; 2])> {
        let (shares, mut parts) = (table.learn(self)?, Vec::new());
        let counts =
            [shares.iter().map(|own| own.n_rows).sum(), shares.iter().filter(|own| own.n_rows > 0).count()];
        for Learned { parts: mut own, n_rows } in shares {
            own.iter_mut()
                .flat_map(|(_, members)| members)
                .for_each(|member| member.weight *= n_rows as f64 / counts[0] as f64);
            parts.append(&mut own);
        }
        Ok((Pipeline { parts, calibration: None, n_outputs: self.task.n_outputs() }, counts))
    }
}

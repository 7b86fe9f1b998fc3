//! A profile: what selectors know of a task besides the learners' scores.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::{Error, Result, random};
use crate::data::{Imputation, Sampling, Scale, Task, TaskKind};
use crate::learners::Portfolio;
use crate::measures::Measure;
use crate::meta::beta::DEFAULT_BINS;
use crate::meta::dissimilarity::{DESCRIPTORS, GENERAL, compact, describe_columns, general};
use crate::meta::features::{CONVENTIONAL, OF_REGRESSION, Query};
use crate::meta::landmarks;
use crate::meta::landmarks::{Landmarks, Races, TrialRuns};
use crate::named;
use crate::validation::MIN_ROWS;

named! {
    /// A part of a profile. Each is computed, stored and outdated as one.
    pub enum Part as "part of a profile" {
        /// The β-frequencies.
        Beta = "beta",
        /// The 55 conventional meta-features of Chen et al. Here and in the next two, the fifths of a regression's
        /// target stand for classes.
        Conventional = "conventional",
        /// The meta-features of the dissimilarity's general term.
        General = "general",
        /// The descriptors of the target and of each distinct column.
        Columns = "columns",
        /// The scores of trial runs of the `standard` learners, by their most probable classes.
        Landmarks = "landmarks",
        /// Meta-features that came with imported results, and cannot be computed here.
        Imported = "imported",
        /// The scores of such trial runs under the measures that need probabilities.
        ProbabilityLandmarks = "probability-landmarks",
        /// The scores of a regression's trial runs.
        RegressionLandmarks = "regression-landmarks",
        /// The 12 complexity measures of a regression.
        RegressionComplexity = "regression-complexity",
    }
}

/// The settings under which a profile is computed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ProfileSettings {
    /// How numbers are scaled.
    pub scale: Scale,
    /// The policy for missing values.
    pub imputation: Imputation,
    /// Larger tasks are sampled down to this many rows.
    pub max_rows: usize,
}

impl Default for ProfileSettings {
    fn default() -> Self {
        Self { scale: Scale::default(), imputation: Imputation::default(), max_rows: 5000 }
    }
}

impl ProfileSettings {
    /// The rows and columns of a task that its profile rests on.
    pub(crate) fn sample(self, task: &Task, seed: u64) -> Result<Task> {
        self.check()?;
        Ok(task.sample(self.max_rows, seed).under(self.imputation)?.into_owned())
    }

    /// The trial runs of a task. They share no sample and no fold with the scores that judge them.
    pub(crate) fn trial_runs(self, task: &Task, part: Part, seed: u64) -> Result<TrialRuns<'_>> {
        self.check()?;
        task.require(MIN_ROWS, "a recommendation")?;
        TrialRuns::new(
            task,
            part.races().expect("the part is of trial runs"),
            random::derive(seed, "landmarks", 0),
            |sampling| {
                Ok(task
                    .draw(Sampling { max_rows: self.max_rows, ..sampling })
                    .under(self.imputation)?
                    .into_owned())
            },
        )
    }

    /// Refuses a row cap under which nothing can be computed.
    pub fn check(self) -> Result<()> {
        if self.max_rows < MIN_ROWS {
            return Err(Error::Setting(format!("--max-rows must be at least {MIN_ROWS}")));
        }
        Ok(())
    }
}

/// The values of the parts that are known. An undefined value is NaN.
pub type Profile = BTreeMap<Part, Vec<f64>>;

/// A profile's trial runs under a measure, if it has any. Those of the most probable classes stand in for a tuned
/// threshold where balanced accuracy has no others.
pub(crate) fn landmarks_of(profile: &Profile, measure: Measure) -> Option<Landmarks<'_>> {
    match profile.get(&Part::of_trials(measure)).filter(|_| measure.needs_probabilities()) {
        Some(values) => Some(Landmarks::of_race(values, measure)),
        None => Some(Landmarks::of_classes(profile.get(&Part::needed_for(measure))?, measure)),
    }
}

impl Part {
    /// The trial runs that suit a measure.
    pub(crate) fn of_trials(measure: Measure) -> Self {
        match Races::of(measure) {
            Races::Classes => Self::Landmarks,
            Races::Probabilities => Self::ProbabilityLandmarks,
            Races::Numbers => Self::RegressionLandmarks,
        }
    }

    /// Its races, if it is of trial runs.
    fn races(self) -> Option<Races> {
        Measure::ALL
            .iter()
            .find(|&&measure| Self::of_trials(measure) == self)
            .map(|&measure| Races::of(measure))
    }

    /// The trial runs without which a known task says nothing under a measure.
    pub(crate) fn needed_for(measure: Measure) -> Self {
        Self::of_trials(if measure == Measure::BalancedAccuracy { Measure::Accuracy } else { measure })
    }

    /// The parts that can be computed from a task of this kind.
    pub const fn computed(kind: TaskKind) -> [Self; 6] {
        let [first, second] = match kind {
            TaskKind::Classification => [Self::Landmarks, Self::ProbabilityLandmarks],
            TaskKind::Regression => [Self::RegressionLandmarks, Self::RegressionComplexity],
        };
        [Self::Beta, Self::Conventional, Self::General, Self::Columns, first, second]
    }

    /// Raised whenever a change alters its values, which outdates the stored ones.
    pub fn revision(self) -> u32 {
        // A change in a learner changes its trial runs.
        let of_trials =
            |kind| 200 + Portfolio::Standard.of(kind).iter().map(|learner| learner.revision).sum::<u32>();
        match self {
            Self::Beta | Self::Conventional | Self::General | Self::Columns | Self::RegressionComplexity => 1,
            Self::Imported => 0,
            Self::Landmarks | Self::ProbabilityLandmarks => of_trials(TaskKind::Classification),
            Self::RegressionLandmarks => of_trials(TaskKind::Regression),
        }
    }

    /// The names of its values.
    pub fn keys(self) -> Vec<String> {
        match self {
            Self::Landmarks | Self::ProbabilityLandmarks | Self::RegressionLandmarks => {
                self.races().map(landmarks::keys).unwrap_or_default()
            }
            Self::RegressionComplexity => OF_REGRESSION.map(str::to_owned).to_vec(),
            Self::Imported => Vec::new(),
            Self::General => GENERAL.map(str::to_owned).to_vec(),
            Self::Columns => {
                ["count"].into_iter().chain(DESCRIPTORS.map(|(name, _)| name)).map(str::to_owned).collect()
            }
            Self::Conventional => CONVENTIONAL.map(str::to_owned).to_vec(),
            Self::Beta => (1..=DEFAULT_BINS).map(|bin| format!("beta.bin_{bin}")).collect(),
        }
    }

    /// Its values for this task, rounded to the `f32` in which they are stored, so that a task is at distance
    /// zero from its own record.
    pub fn compute(self, task: &Task, settings: ProfileSettings, seed: u64) -> Result<Vec<f64>> {
        let sample = || settings.sample(task, seed);
        let values = match self {
            Self::Landmarks | Self::ProbabilityLandmarks | Self::RegressionLandmarks => {
                settings.trial_runs(task, self, seed)?.values()
            }
            Self::Imported => {
                let problem = "imported meta-features cannot be computed for a new table, so this selector \
                 serves `evaluate` only";
                return Err(Error::LacksKnowledge(problem.to_owned()));
            }
            Self::General => general(&sample()?, task.n_rows())?,
            Self::Columns => compact(&describe_columns(&sample()?, settings.scale)?),
            Self::Beta | Self::Conventional | Self::RegressionComplexity => {
                let sample = sample()?;
                let sample =
                    if self == Self::Conventional { sample.by_classes() } else { Cow::Borrowed(&sample) };
                let query = Query {
                    features: self.keys(),
                    scale: settings.scale,
                    max_rows: usize::MAX,
                    seed,
                    ..Query::default()
                };
                query
                    .describe(&sample)?
                    .features
                    .values()
                    .map(|value| value.unwrap_or(f64::NAN))
                    .collect::<Vec<_>>()
            }
        };
        Ok(values.into_iter().map(as_stored).collect())
    }
}

pub(crate) fn as_stored(value: f64) -> f64 {
    (value as f32).clamp(f32::MIN, f32::MAX).into()
}

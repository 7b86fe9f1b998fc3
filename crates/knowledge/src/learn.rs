//! Resumable learning: plan what is missing or outdated, compute it, and store each result as it comes.

use std::collections::HashSet;
use std::sync::Mutex;

use metakin_core::benchmark::CrossValidation;
use metakin_core::learners::Learner;
use metakin_core::profile::{Part, Settings};
use metakin_core::runtime::Progress;
use metakin_core::{Measure, Portfolio, Task};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Dataset, Error, Kind, KnowledgeBase, Recipe, Record, Result, Source};

/// What to learn about each table.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Learning {
    /// The portfolios to score.
    pub portfolios: Vec<Portfolio>,
    /// The settings of the profiles. Their row cap and missing-value policy hold for the scores too.
    pub settings: Settings,
    /// The folds of one repeat; each portfolio's own if `None`.
    pub folds: Option<usize>,
    /// The repeats; each portfolio's own if `None`.
    pub repeats: Option<usize>,
    /// The seed of samples, folds and learners.
    pub seed: u64,
}

impl Default for Learning {
    fn default() -> Self {
        Self {
            portfolios: vec![Portfolio::default()],
            settings: Settings::default(),
            folds: None,
            repeats: None,
            seed: 0,
        }
    }
}

/// One result to compute for a table.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Work {
    /// A part of its profile.
    Profile(Part),
    /// A learner's scores.
    Scores {
        /// The learner's id.
        learner: String,
        /// The folds.
        cross_validation: CrossValidation,
    },
}

/// What one table still needs.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Job {
    /// The table.
    pub source: Source,
    /// Its entry in the knowledge base.
    pub dataset: Dataset,
    /// The results to compute.
    pub work: Vec<Work>,
    /// A rough measure of the time that each takes.
    pub cost: u64,
}

/// The jobs of one run, the costliest first.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Plan {
    /// The tables that need work.
    pub jobs: Vec<Job>,
    /// What has been found so far.
    pub summary: Summary,
}

/// What a run did.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The tables that could be read.
    pub datasets: usize,
    /// The results that were computed.
    pub computed: usize,
    /// The results that were there already.
    pub up_to_date: usize,
    /// Why each skipped table was skipped.
    pub skipped: Vec<String>,
}

impl Learning {
    /// All that a table should have.
    pub fn work(&self) -> Vec<Work> {
        let scores = self.portfolios.iter().flat_map(|&portfolio| {
            let cross_validation = CrossValidation::of(portfolio, self.folds, self.repeats, self.seed);
            portfolio
                .learners()
                .iter()
                .map(move |learner| Work::Scores { learner: learner.id.to_owned(), cross_validation })
        });
        Part::COMPUTED.iter().copied().map(Work::Profile).chain(scores).collect()
    }

    /// The recipe by which this work is done.
    pub fn recipe(&self, work: &Work) -> Recipe {
        let Settings { scale, imputation, max_rows } = self.settings;
        match work {
            Work::Profile(part) => Recipe {
                kind: Kind::Profile,
                name: part.name().to_owned(),
                revision: part.revision(),
                settings: json!({"scale": scale, "imputation": imputation, "max_rows": max_rows, "seed": self.seed}).to_string(),
                keys: part.keys(),
            },
            Work::Scores { learner, cross_validation: CrossValidation { folds, repeats, seed } } => Recipe {
                kind: Kind::Scores,
                name: learner.clone(),
                revision: Learner::named(learner).map_or(0, |learner| learner.revision),
                settings: json!({"folds": folds, "repeats": repeats, "imputation": imputation, "max_rows": max_rows, "seed": seed})
                    .to_string(),
                keys: Measure::NAMES.iter().map(|&name| name.to_owned()).collect(),
            },
        }
    }

    /// Computes one result.
    pub fn compute(&self, task: &Task, work: &Work) -> Result<Record> {
        let recipe = self.recipe(work);
        Ok(match work {
            Work::Profile(part) => Record {
                recipe,
                numbers: part.compute(task, self.settings, self.seed)?,
                failure: None,
                fit_seconds: None,
            },
            Work::Scores { learner, cross_validation } => {
                let sample = task.sample(self.settings.max_rows, self.seed);
                Record::of_outcome(
                    recipe,
                    cross_validation.run(&sample, &[Learner::named(learner)?])?.remove(0),
                )
            }
        })
    }

    /// Reads each table and finds which of `work` it lacks. A change of family is stored at once.
    pub fn plan(&self, knowledge: &mut KnowledgeBase, sources: &[Source], work: &[Work]) -> Result<Plan> {
        self.settings.check()?;
        let known = knowledge.datasets_by_name()?;
        let records = knowledge.records()?;
        let progress = Progress::start("reading", sources.len() as u64);
        let (mut plan, mut names) = (Plan::default(), HashSet::new());
        for source in sources {
            progress.advance(1);
            let read = if names.insert(&source.name) {
                self.survey(source, work)
            } else {
                Err(Error::file(
                    &source.path,
                    format!("an earlier file has the name '{}' too; rename one", source.name),
                ))
            };
            let Ok((dataset, cost)) = read.map_err(|error| plan.summary.skipped.push(error.to_string()))
            else {
                continue;
            };
            let unchanged = known.get(&dataset.name).filter(|known| known.fingerprint == dataset.fingerprint);
            if unchanged.is_some_and(|known| *known != dataset) {
                knowledge.put(&dataset, &[])?;
            }
            let stored = unchanged.and_then(|known| records.get(&known.name)).map_or(&[][..], Vec::as_slice);
            let is_lacking = |work: &&Work| {
                let recipe = self.recipe(work);
                stored.iter().all(|record| record.recipe != recipe)
            };
            let lacking: Vec<Work> = work.iter().filter(is_lacking).cloned().collect();
            plan.summary.datasets += 1;
            plan.summary.up_to_date += work.len() - lacking.len();
            if !lacking.is_empty() {
                plan.jobs.push(Job { source: source.clone(), dataset, work: lacking, cost });
            }
        }
        plan.jobs.sort_by_key(|job| std::cmp::Reverse(job.cost));
        Ok(plan)
    }

    /// Checks that a table can be learned from, and estimates its cost.
    fn survey(&self, source: &Source, work: &[Work]) -> Result<(Dataset, u64)> {
        let task = source.load()?.prepared.task;
        for work in work {
            if let Work::Scores { cross_validation, .. } = work {
                cross_validation.check(&task).map_err(|error| Error::file(&source.path, error))?;
            }
        }
        let rows = task.n_rows().min(self.settings.max_rows);
        Ok((
            Dataset::of(&task, source),
            (rows * (task.features().len() + 20) * (task.n_classes() + 8)) as u64,
        ))
    }

    /// Brings the knowledge base up to date with these tables. `report` hears of each that is skipped.
    ///
    /// # Errors
    /// Only if the knowledge base cannot be read or written; a bad table is skipped.
    pub fn run(
        &self,
        knowledge: &mut KnowledgeBase,
        sources: &[Source],
        report: impl Fn(&str),
    ) -> Result<Summary> {
        let Plan { jobs, mut summary } = self.plan(knowledge, sources, &self.work())?;
        summary.skipped.iter().for_each(|reason| report(reason));
        for portfolio in self.portfolios.iter().filter(|_| summary.datasets > 0) {
            knowledge.set_portfolio(portfolio.name(), &portfolio.ids())?;
        }
        let progress =
            Progress::start("learning", jobs.iter().map(|job| job.cost * job.work.len() as u64).sum());
        let store = Mutex::new((knowledge, 0));
        for job in &jobs {
            let done = job.load().and_then(|task| {
                job.work.par_iter().with_max_len(1).try_for_each(|work| {
                    let record =
                        self.compute(&task, work).map_err(|error| Error::file(&job.source.path, error))?;
                    let (knowledge, computed) =
                        &mut *store.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
                    knowledge.put(&job.dataset, &[record])?;
                    *computed += 1;
                    progress.advance(job.cost);
                    Ok(())
                })
            });
            match done {
                Err(error @ (Error::File { .. } | Error::Read(_))) => {
                    report(&error.to_string());
                    summary.skipped.push(error.to_string());
                }
                other => other?,
            }
        }
        let (knowledge, computed) = store.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner);
        if computed > 0 {
            // Every result is stored by now. Compacting needs spare disk, and a lack of it is no failure.
            knowledge.compact().ok();
        }
        Ok(Summary { computed, ..summary })
    }
}

impl Job {
    /// Reads the table again, and checks that it is still the one that was planned for.
    pub fn load(&self) -> Result<Task> {
        let task = self.source.load()?.prepared.task;
        if Dataset::of(&task, &self.source) != self.dataset {
            return Err(Error::file(&self.source.path, "it changed during the run; run `learn` again"));
        }
        Ok(task)
    }
}

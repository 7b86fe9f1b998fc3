//! Resumable learning: plan what is missing or outdated, compute it, and store each result as it comes.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};
use std::sync::Mutex;
use std::time::Instant;

use metakin_core::base::runtime::Progress;
use metakin_core::data::{Task, TaskKind};
use metakin_core::learners::Learner;
use metakin_core::learners::Portfolio;
use metakin_core::meta::experience::ProfileSettings;
use metakin_core::meta::experience::{Part, Trials};
use metakin_core::meta::policy;
use metakin_core::validation::{CrossValidation, Resampling};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::record::{listed_name, score_keys, stored_name};
use crate::{Dataset, Error, Kind, KnowledgeBase, Recipe, Record, Result, Source};

/// What to learn about each table.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Learning {
    /// The portfolios to score.
    pub portfolios: Vec<Portfolio>,
    /// A portfolio of the caller's own: its name, and each estimator's name and description.
    own: Option<(String, Vec<(String, String)>)>,
    /// The settings of the profiles. Their row cap and missing-value policy hold for the scores too.
    pub settings: ProfileSettings,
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
            own: None,
            settings: ProfileSettings::default(),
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
        /// The kind of the table.
        kind: TaskKind,
        /// The folds.
        resampling: Resampling,
        /// For an estimator that the caller runs: its portfolio, and a description that changes when it does.
        own: Option<(String, String)>,
    },
    /// The trials of the `tuned` learners for this kind of task.
    Trials(TaskKind),
}

impl Work {
    /// The folds, if this is for scores.
    pub fn resampling(&self) -> Option<Resampling> {
        if let Self::Scores { resampling, .. } = self { Some(*resampling) } else { None }
    }

    /// The estimator's name, if the caller must run it.
    pub fn estimator(&self) -> Option<&str> {
        if let Self::Scores { learner, own: Some(_), .. } = self { Some(learner) } else { None }
    }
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
pub struct PendingWork {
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
    /// Scores the caller's own estimators, each a name and a description, in place of any built-in portfolio.
    /// They get the folds of `standard`, and the caller computes their [`Work`].
    pub fn replace_portfolios(&mut self, name: String, estimators: Vec<(String, String)>) -> Result<()> {
        if name.parse::<Portfolio>().is_ok() || estimators.len() < 2 {
            let problem =
                "a portfolio of your own needs two estimators or more, and a name that no built-in one has";
            return Err(metakin_core::base::Error::Setting(problem.to_owned()).into());
        }
        (self.portfolios, self.own) = (Vec::new(), Some((name, estimators)));
        Ok(())
    }

    /// The rows of a task on which learners are scored.
    pub fn scored_rows<'a>(&self, task: &'a Task) -> Cow<'a, Task> {
        task.sample_for_scoring(self.settings.max_rows, self.seed)
    }

    /// All that a table of this kind should have.
    pub fn work(&self, kind: TaskKind) -> Vec<Work> {
        let scores =
            self.portfolios.iter().filter(|own| Portfolio::FIXED.contains(own)).flat_map(|&portfolio| {
                let resampling = Resampling::of(portfolio, self.folds, self.repeats, self.seed);
                portfolio.of(kind).iter().map(move |learner| Work::Scores {
                    kind,
                    learner: learner.id.to_owned(),
                    resampling,
                    own: None,
                })
            });
        let resampling = Resampling::of(Portfolio::Standard, self.folds, self.repeats, self.seed);
        let own = self.own.iter().flat_map(|(portfolio, estimators)| {
            let own = |description: &String| Some((portfolio.clone(), description.clone()));
            estimators.iter().map(move |(name, description)| Work::Scores {
                learner: name.clone(),
                kind,
                resampling,
                own: own(description),
            })
        });
        let trials = self.portfolios.contains(&Portfolio::Tuned).then_some(Work::Trials(kind));
        let parts =
            if self.portfolios == [Portfolio::Tuned] { &policy::PARTS[..] } else { &Part::computed(kind) };
        parts.iter().copied().map(Work::Profile).chain(scores).chain(own).chain(trials).collect()
    }

    /// Once the results are stored: shrinks a file that has grown.
    pub fn finish(knowledge: &mut KnowledgeBase, has_grown: bool) {
        if has_grown {
            // Compacting needs spare disk, and a lack of it is no failure.
            knowledge.compact().ok();
        }
    }

    /// The recipe by which this work is done.
    pub fn recipe(&self, work: &Work) -> Recipe {
        let ProfileSettings { scale, imputation, max_rows, .. } = self.settings;
        match work {
            Work::Profile(part) => {
                let mut settings = json!({"scale": scale, "imputation": imputation, "max_rows": max_rows, "seed": self.seed});
                if *part == Part::Landmarks {
                    // Trial runs that parted copies stay in use, beside the scores that did too, until both are learned anew.
                    settings["copies"] = json!("together");
                }
                let (name, settings) = (part.name().to_owned(), settings.to_string());
                Recipe { kind: Kind::Profile, name, revision: part.revision(), settings, keys: part.keys() }
            }
            Work::Trials(kind) => Recipe {
                kind: Kind::Trials,
                name: Portfolio::Tuned.to_string(),
                revision: Portfolio::Tuned.of(*kind).iter().map(|learner| learner.revision).sum(),
                settings: json!({"imputation": imputation, "seed": self.seed}).to_string(),
                keys: Portfolio::Tuned.of(*kind).iter().map(|learner| learner.id.to_owned()).collect(),
            },
            Work::Scores { learner, kind, resampling: Resampling { folds, repeats, seed }, own } => {
                let mut settings = json!({
                    "folds": folds, "repeats": repeats, "imputation": imputation,
                    "max_rows": max_rows, "seed": seed,
                });
                own.iter().for_each(|(_, description)| settings["estimator"] = json!(description));
                let name =
                    own.as_ref().map_or(learner.clone(), |(portfolio, _)| stored_name(portfolio, learner));
                Recipe {
                    kind: Kind::Scores,
                    revision: Learner::named(&name).map_or(0, |learner| learner.revision),
                    name,
                    settings: settings.to_string(),
                    keys: score_keys(*kind, *folds),
                }
            }
        }
    }

    /// Computes one result.
    pub fn compute(&self, task: &Task, work: &Work) -> Result<Record> {
        let recipe = self.recipe(work);
        Ok(match work {
            Work::Profile(part) => Record {
                recipe: recipe.into(),
                numbers: part.compute(task, self.settings, self.seed)?,
                failure: None,
                fit_seconds: None,
            },
            Work::Trials(kind) => {
                let (start, learners) = (Instant::now(), Portfolio::Tuned.of(*kind));
                let measured =
                    Trials::measure(task, learners, self.seed).map(|trials| trials.numbers(learners));
                let (failure, fit_seconds) =
                    (measured.as_ref().err().cloned(), Some(start.elapsed().as_secs_f64()));
                Record { recipe: recipe.into(), numbers: measured.unwrap_or_default(), failure, fit_seconds }
            }
            Work::Scores { resampling, .. } => {
                let outcome = CrossValidation::new(&self.scored_rows(task), *resampling)?
                    .scores(&[Learner::named(&recipe.name)?])
                    .remove(0);
                Record::of_outcome(recipe, outcome)
            }
        })
    }

    /// Reads each table and finds what it lacks. The portfolios' lists, and a change of family, are stored at once.
    pub fn plan(&self, knowledge: &mut KnowledgeBase, sources: &[Source]) -> Result<PendingWork> {
        self.settings.check()?;
        let known = knowledge.datasets_by_name()?;
        let records = knowledge.all_records()?;
        let progress = Progress::start("reading", sources.len() as u64);
        let (mut plan, mut names) = (PendingWork::default(), HashSet::new());
        let mut kinds = BTreeSet::new();
        for source in sources {
            progress.advance(1);
            let read = if names.insert(&source.name) {
                self.survey(source)
            } else {
                Err(Error::file(
                    &source.path,
                    format!("an earlier file has the name '{}' too; rename one", source.name),
                ))
            };
            let Ok((dataset, kind, cost)) =
                read.map_err(|error| plan.summary.skipped.push(error.to_string()))
            else {
                continue;
            };
            let work = self.work(kind);
            kinds.insert(kind);
            let unchanged = known.get(&dataset.name).filter(|known| known.fingerprint == dataset.fingerprint);
            if unchanged.is_some_and(|known| *known != dataset) {
                knowledge.put(&dataset, &[])?;
            }
            let stored = unchanged.and_then(|known| records.get(&known.name)).map_or(&[][..], Vec::as_slice);
            let is_lacking = |work: &&Work| {
                let recipe = self.recipe(work);
                // A built-in learner would fail again. The caller's own may have met a full disk or a time limit.
                stored.iter().all(|record| {
                    *record.recipe != recipe || (record.failure.is_some() && work.estimator().is_some())
                })
            };
            let lacking: Vec<Work> = work.iter().filter(is_lacking).cloned().collect();
            plan.summary.datasets += 1;
            plan.summary.up_to_date += work.len() - lacking.len();
            if !lacking.is_empty() {
                plan.jobs.push(Job { source: source.clone(), dataset, work: lacking, cost });
            }
        }
        for kind in kinds {
            for portfolio in self.portfolios.iter().filter(|portfolio| !portfolio.of(kind).is_empty()) {
                let ids = Vec::from_iter(portfolio.of(kind).iter().map(|learner| learner.id));
                knowledge.set_portfolio(&listed_name(portfolio.name(), kind), &ids)?;
            }
            if let Some((name, estimators)) = &self.own {
                knowledge.set_portfolio(
                    name,
                    &estimators.iter().map(|(learner, _)| learner).collect::<Vec<_>>(),
                )?;
            }
        }
        plan.jobs.sort_by_key(|job| std::cmp::Reverse(job.cost));
        Ok(plan)
    }

    /// Checks that a table can be learned from, and estimates its cost.
    fn survey(&self, source: &Source) -> Result<(Dataset, TaskKind, u64)> {
        let task = source.load()?;
        let (kind, work) = (task.kind(), self.work(task.kind()));
        if let [only] = self.portfolios[..] {
            only.learners_for(kind).map_err(|error| Error::file(&source.path, error))?;
        }
        if self.own.is_some() && kind == TaskKind::Regression && source.options.preparation.task.is_none() {
            let problem =
                "its target looks continuous; if your estimators are regressors, pass --task regression";
            return Err(Error::file(&source.path, problem));
        }
        let of_tuned = self
            .portfolios
            .contains(&Portfolio::Tuned)
            .then(|| Resampling::of(Portfolio::Tuned, None, None, self.seed));
        for resampling in work.iter().filter_map(Work::resampling).chain(of_tuned) {
            resampling.check(&task).map_err(|error| Error::file(&source.path, error))?;
        }
        let rows = task.n_rows().min(self.settings.max_rows);
        Ok((
            Dataset::of(&task, source),
            kind,
            (rows * (task.features().len() + 20) * (task.strata().count() + 8)) as u64,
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
        let PendingWork { jobs, mut summary } = self.plan(knowledge, sources)?;
        summary.skipped.iter().for_each(|reason| report(reason));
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
        Self::finish(knowledge, computed > 0);
        Ok(Summary { computed, ..summary })
    }
}

impl Job {
    /// Reads the table again, and checks that it is still the one that was planned for.
    pub fn load(&self) -> Result<Task> {
        let task = self.source.load()?;
        if Dataset::of(&task, &self.source) != self.dataset {
            return Err(Error::file(&self.source.path, "it changed during the run; run `learn` again"));
        }
        Ok(task)
    }
}

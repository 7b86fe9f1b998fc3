//! The answer to "which known tables are like mine?".

use serde::Serialize;

use crate::base::Result;
use crate::base::runtime::Progress;
use crate::data::Task;
use crate::measures::Measure;
use crate::meta::dissimilarity::{GENERAL, Matching};
use crate::meta::experience::{
    Case, DISSIMILARITY_PARTS, Dissimilarity, Experience, Part, Profile, Quantity,
};
use crate::numeric::statistics::descending_order;
use crate::validation::TTest;

/// A known table that is like the user's.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Neighbour {
    /// Its name.
    pub dataset: String,
    /// Its family.
    pub family: String,
    /// From 0 for an identical table to about 2 for the farthest known tables.
    pub dissimilarity: f64,
    /// The learner that won on it.
    pub best_learner: String,
    /// The score of the learner that won on it.
    pub best_score: f64,
    /// The learners within one deviation of the best, best first.
    pub appropriate: Vec<String>,
    /// What it has in common with the user's table, in words.
    pub shares: Vec<String>,
}

/// How to look for similar tables.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SimilarityQuery {
    /// How many to find.
    pub count: usize,
    /// The measure by which a learner wins on them.
    pub measure: Measure,
    /// How columns are paired.
    pub matching: Matching,
    /// The seed of a large task's sample.
    pub seed: u64,
    /// Whether several tables of one family may be listed, and not just its nearest.
    pub whole_families: bool,
}

impl Default for SimilarityQuery {
    fn default() -> Self {
        Self {
            count: 5,
            measure: Measure::default(),
            matching: Matching::default(),
            seed: 0,
            whole_families: false,
        }
    }
}

/// The known tables that are most like a task.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Similar {
    /// The measure of their scores.
    pub measure: Measure,
    /// What the known scores are, if they are none of the measures. Those of the neighbours are then in its units.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quantity: Option<Quantity>,
    /// The tables, nearest first.
    pub neighbours: Vec<Neighbour>,
    /// What was sampled or left out.
    pub notes: Vec<String>,
}

impl SimilarityQuery {
    /// Finds the known tables nearest to the task.
    pub fn similar(&self, task: &Task, experience: &Experience) -> Result<Similar> {
        let (&Self { count, matching, seed, .. }, measure) = (self, self.measure.for_kind(task.kind())?);
        let (cases, mut notes) = experience.cases(DISSIMILARITY_PARTS, measure, TTest::default())?;
        let cases: Vec<&Case<'_>> = cases.iter().collect();
        let _stage = Progress::start("pairing columns", 1);
        let (profile, fitted) =
            (experience.profile(task, DISSIMILARITY_PARTS, seed)?, Dissimilarity::fit(&cases, matching));
        let are_kin =
            |a: usize, b: usize| !self.whole_families && cases[a].known.family == cases[b].known.family;
        let nearest = fitted.nearest_apart(&fitted.normalise(&profile), count, usize::MAX, are_kin);
        notes.extend(experience.sampling_note(task, DISSIMILARITY_PARTS));
        Ok(Similar {
            quantity: experience.quantity.clone(),
            measure,
            neighbours: neighbours(&nearest, &cases, &profile, &experience.learners),
            notes,
        })
    }
}

pub(crate) fn neighbours(
    nearest: &[(usize, f64)],
    cases: &[&Case<'_>],
    profile: &Profile,
    learners: &[String],
) -> Vec<Neighbour> {
    let neighbour = |&(index, dissimilarity): &(usize, f64)| {
        let (case, appropriate) = (cases[index], cases[index].appropriate());
        let best_first = descending_order(&case.upward()).into_iter().filter(|&learner| appropriate[learner]);
        Neighbour {
            dataset: case.known.name.clone(),
            family: case.known.family.clone(),
            dissimilarity,
            best_learner: learners[case.best()].clone(),
            best_score: case
                .experience
                .quantity
                .iter()
                .fold(case.scores[case.best()], |score, own| own.value(score)),
            appropriate: best_first.map(|learner| learners[learner].clone()).collect(),
            shares: shared(&profile[&Part::General], case.part(Part::General), !case.measure.is_regression()),
        }
    };
    nearest.iter().map(neighbour).collect()
}

/// What two tables have in common. Counts are the second's.
fn shared(ours: &[f64], theirs: &[f64], has_classes: bool) -> Vec<String> {
    let both = |id: &str| {
        let index = GENERAL.iter().position(|&known| known == id).expect("the id is a general meta-feature");
        [ours[index], theirs[index]]
    };
    let near = |[a, b]: [f64; 2]| a.max(b) <= 1.5 * a.min(b);
    let all = |id: &str, test: fn(f64) -> bool| both(id).into_iter().all(test);
    let (rows, columns, classes) = (both("nr_inst"), both("nr_attr"), both("nr_class"));
    let traits = [
        (near(rows), format!("size ({} rows)", rows[1])),
        (near(columns), format!("width ({} columns)", columns[1])),
        (has_classes && classes[0] == classes[1], format!("{} classes", classes[1])),
        (all("nr_cat", |count| count == 0.0), "numbers only".to_owned()),
        (all("nr_num", |count| count == 0.0), "categories only".to_owned()),
        (
            all("nr_cat", |count| count > 0.0) && all("nr_num", |count| count > 0.0),
            "mixed columns".to_owned(),
        ),
        (has_classes && all("c2", |imbalance| imbalance > 0.4), "imbalance".to_owned()),
        (all("eq_num_attr", |needed| needed < 4.0), "telling columns".to_owned()),
        (all("eq_num_attr", |needed| needed > 25.0), "weak columns".to_owned()),
    ];
    traits.into_iter().filter_map(|(holds, words)| holds.then_some(words)).collect()
}

//! The answers to "which known tables are like mine?" and "how do these two differ?".

use serde::Serialize;

use super::descriptors::expand;
use super::{
    DESCRIPTORS, Dissimilarity, GENERAL, Matching, PARTS, Portrait, SELECTOR_PAIRS, describe_columns,
};
use crate::experience::{Case, Experience};
use crate::profile::{Part, Profile, as_stored};
use crate::significance::TTest;
use crate::statistics::descending_order;
use crate::{Measure, Result, Task};

/// A known table that is like the user's.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Neighbour {
    /// Its name.
    pub dataset: String,
    /// Its family.
    pub family: String,
    /// From 0 for its twin to about 2 for the farthest known tables.
    pub dissimilarity: f64,
    /// The learner that won on it.
    pub best_learner: String,
    /// That learner's score.
    pub best_score: f64,
    /// The learners within one deviation of the best, best first.
    pub appropriate: Vec<String>,
    /// What it has in common with the user's table, in words.
    pub shares: Vec<String>,
}

/// The `count` known tables nearest to the task, and notes on what was left out.
pub fn similar(
    task: &Task,
    experience: &Experience,
    count: usize,
    (measure, matching): (Measure, Matching),
    seed: u64,
) -> Result<(Vec<Neighbour>, Vec<String>)> {
    let (cases, mut notes) = experience.cases(PARTS, measure, TTest::default())?;
    let cases: Vec<&Case<'_>> = cases.iter().collect();
    let (profile, fitted) = (experience.profile(task, PARTS, seed)?, Dissimilarity::fit(&cases, matching));
    let nearest = fitted.nearest(&fitted.portray(&profile), count, usize::MAX);
    notes.extend(experience.sampling_note(task, PARTS));
    Ok((neighbours(&nearest, &cases, &profile, &experience.learners), notes))
}

pub(crate) fn neighbours(
    nearest: &[(usize, f64)],
    cases: &[&Case<'_>],
    profile: &Profile,
    learners: &[String],
) -> Vec<Neighbour> {
    let neighbour = |&(index, dissimilarity): &(usize, f64)| {
        let (case, appropriate) = (cases[index], cases[index].appropriate());
        let best_first = descending_order(&case.scores).into_iter().filter(|&learner| appropriate[learner]);
        Neighbour {
            dataset: case.known.name.clone(),
            family: case.known.family.clone(),
            dissimilarity,
            best_learner: learners[case.best()].clone(),
            best_score: case.scores[case.best()],
            appropriate: best_first.map(|learner| learners[learner].clone()).collect(),
            shares: shared(&profile[&Part::General], case.part(Part::General)),
        }
    };
    nearest.iter().map(neighbour).collect()
}

/// What two tables have in common. Counts are the second's.
fn shared(ours: &[f64], theirs: &[f64]) -> Vec<String> {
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
        (classes[0] == classes[1], format!("{} classes", classes[1])),
        (all("nr_cat", |count| count == 0.0), "numbers only".to_owned()),
        (all("nr_num", |count| count == 0.0), "categories only".to_owned()),
        (
            all("nr_cat", |count| count > 0.0) && all("nr_num", |count| count > 0.0),
            "mixed columns".to_owned(),
        ),
        (all("c2", |imbalance| imbalance > 0.4), "imbalance".to_owned()),
        (all("eq_num_attr", |needed| needed < 4.0), "telling columns".to_owned()),
        (all("eq_num_attr", |needed| needed > 25.0), "weak columns".to_owned()),
    ];
    traits.into_iter().filter_map(|(holds, words)| holds.then_some(words)).collect()
}

/// How two tables differ.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The sum of the two terms.
    pub dissimilarity: f64,
    /// The part that whole-table meta-features make.
    pub general_term: f64,
    /// The part that columns make: the sum of the pairs' costs and the target's.
    pub column_term: f64,
    /// What setting target against target adds to the column term.
    pub target_cost: f64,
    /// How columns were paired.
    pub matching: Matching,
    /// Each feature of either table once, the cheapest pairs first.
    pub pairs: Vec<Pair>,
    /// What was sampled or left out.
    pub notes: Vec<String>,
}

/// Two columns that play the same role, or one that has no counterpart.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Pair {
    /// The first table's column.
    pub a: Option<String>,
    /// The second table's column.
    pub b: Option<String>,
    /// What the pair adds to the column term.
    pub cost: f64,
}

/// Compares two tasks, within the bounds that the known tables set.
pub fn compare(
    a: &Task,
    b: &Task,
    experience: &Experience,
    matching: Matching,
    seed: u64,
) -> Result<Comparison> {
    let (cases, mut notes) = experience.cases(PARTS, Measure::default(), TTest::default())?;
    let fitted = Dissimilarity::fit(&cases.iter().collect::<Vec<_>>(), matching);
    notes.extend(experience.sampling_note(a, PARTS).or(experience.sampling_note(b, PARTS)));
    let (a, b) = (fitted.portray_named(a, experience, seed)?, fitted.portray_named(b, experience, seed)?);
    Ok(Comparison { notes, ..fitted.comparison(&a, &b, usize::MAX) })
}

/// A column of the user's, and the known table's column that plays its role.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Counterpart {
    /// The user's column.
    pub column: String,
    /// The other in words, since a knowledge base keeps no names.
    pub counterpart: String,
    /// What the pair adds to the dissimilarity.
    pub cost: f64,
}

/// The `count` closest pairs of columns of a task and one of its neighbours.
pub fn counterparts(
    task: &Task,
    experience: &Experience,
    neighbour: &Neighbour,
    count: usize,
    seed: u64,
) -> Result<Vec<Counterpart>> {
    let (cases, _) = experience
        .cases(PARTS, Measure::default(), TTest::default())
        .or_else(|_| experience.cases(PARTS, Measure::BalancedAccuracy, TTest::default()))?;
    let fitted = Dissimilarity::fit(&cases.iter().collect::<Vec<_>>(), Matching::default());
    let Some(case) = cases.iter().find(|case| case.known.name == neighbour.dataset) else {
        return Ok(Vec::new());
    };
    let known = (
        fitted.portray(&case.known.profile),
        expand(case.part(Part::Columns)).skip(1).map(in_words).collect(),
    );
    let pairs =
        fitted.comparison(&fitted.portray_named(task, experience, seed)?, &known, SELECTOR_PAIRS).pairs;
    Ok(pairs
        .into_iter()
        .filter_map(|Pair { a, b, cost }| Some(Counterpart { column: a?, counterpart: b?, cost }))
        .take(count)
        .collect())
}

fn in_words(descriptors: &[f64]) -> String {
    let value = |name: &str| {
        DESCRIPTORS
            .iter()
            .zip(descriptors)
            .find(|(entry, _)| entry.0 == name)
            .map_or(f64::NAN, |(_, &value)| value)
    };
    let kind = match value("mean").is_nan() {
        true => format!("{} categories", value("distinct")),
        false => format!(
            "{} distinct {}numbers",
            value("distinct"),
            if value("skewness").abs() > 1.0 { "skewed " } else { "" }
        ),
    };
    format!("{kind}, with an AUC of {:.2} by itself", value("tree_auc"))
}

/// A portrait, and the names of its features.
type Named = (Portrait, Vec<String>);

impl Dissimilarity {
    fn portray_named(&self, task: &Task, experience: &Experience, seed: u64) -> Result<Named> {
        let settings = experience.settings_of(Part::Columns);
        let general = experience.profile(task, &[Part::General], seed)?;
        let sample = settings.sample(task, seed)?;
        let columns: Vec<_> = describe_columns(&sample, settings.scale)?
            .into_iter()
            .map(|column| column.map(as_stored))
            .collect();
        let portrait =
            self.bounds.portray(&general[&Part::General], columns.iter().map(|column| &column[..]));
        Ok((portrait, sample.features().iter().map(|column| column.name.clone()).collect()))
    }

    fn comparison(&self, (a, a_names): &Named, (b, b_names): &Named, max_pairs: usize) -> Comparison {
        let (terms, mut pairs) = a.compare(b, self.matching, max_pairs);
        pairs.sort_by(|x, y| x.2.total_cmp(&y.2).then(x.0.cmp(&y.0)));
        let unit = a.width(b) * self.maxima.column;
        let name = |names: &[String], column: Option<usize>| column.map(|column| names[column].clone());
        Comparison {
            dissimilarity: self.total(terms),
            general_term: terms.general / self.maxima.general,
            column_term: terms.column / self.maxima.column,
            target_cost: a.target_cost(b) / unit,
            matching: self.matching,
            pairs: pairs
                .into_iter()
                .map(|(a, b, cost)| Pair { a: name(a_names, a), b: name(b_names, b), cost: cost / unit })
                .collect(),
            notes: Vec::new(),
        }
    }
}

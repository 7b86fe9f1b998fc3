//! The answer to "how do these two tables differ?".

use serde::Serialize;

use super::similar::Neighbour;
use crate::base::Result;
use crate::base::runtime::Progress;
use crate::data::Task;
use crate::measures::Measure;
use crate::meta::dissimilarity::{DESCRIPTORS, Matching, Normalised, describe_columns, expand};
use crate::meta::experience::{
    DISSIMILARITY_PARTS, Dissimilarity, Experience, Part, SELECTOR_PAIRS, as_stored,
};
use crate::validation::TTest;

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

impl Comparison {
    /// That of tables without a target, for which the dissimilarity is not defined.
    pub fn undefined(matching: Matching) -> Self {
        let [dissimilarity, general_term, column_term, target_cost] = [f64::NAN; 4];
        let notes = vec!["the dissimilarity needs a target".to_owned()];
        Self { dissimilarity, general_term, column_term, target_cost, matching, pairs: Vec::new(), notes }
    }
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
    let (cases, mut notes) =
        experience.cases(DISSIMILARITY_PARTS, Measure::of(a.kind())[0], TTest::default())?;
    let fitted = Dissimilarity::fit(&cases.iter().collect::<Vec<_>>(), matching);
    notes.extend(
        experience.sampling_note(a, DISSIMILARITY_PARTS).or(experience.sampling_note(b, DISSIMILARITY_PARTS)),
    );
    let _stage = Progress::start("pairing columns", 1);
    let (a, b) = (fitted.normalise_named(a, experience, seed)?, fitted.normalise_named(b, experience, seed)?);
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
    let [first, second] = [0, 1].map(|measure| Measure::of(task.kind())[measure]);
    let cases = |measure| experience.cases(DISSIMILARITY_PARTS, measure, TTest::default());
    let (cases, _) = cases(first).or_else(|_| cases(second))?;
    let fitted = Dissimilarity::fit(&cases.iter().collect::<Vec<_>>(), Matching::default());
    let Some(case) = cases.iter().find(|case| case.known.name == neighbour.dataset) else {
        return Ok(Vec::new());
    };
    let known = (
        fitted.normalise(&case.known.profile),
        expand(case.part(Part::Columns)).skip(1).map(in_words).collect(),
    );
    let pairs =
        fitted.comparison(&fitted.normalise_named(task, experience, seed)?, &known, SELECTOR_PAIRS).pairs;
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

/// A table, and the names of its features.
type Named = (Normalised, Vec<String>);

impl Dissimilarity {
    fn normalise_named(&self, task: &Task, experience: &Experience, seed: u64) -> Result<Named> {
        let settings = experience.settings_of(Part::Columns);
        let general = experience.profile(task, &[Part::General], seed)?;
        let sample = settings.sample(task, seed)?;
        let columns: Vec<_> = describe_columns(&sample, settings.scale)?
            .into_iter()
            .map(|column| column.map(as_stored))
            .collect();
        let table = self.bounds.normalise(&general[&Part::General], columns.iter().map(|column| &column[..]));
        Ok((table, sample.features().iter().map(|column| column.name.clone()).collect()))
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

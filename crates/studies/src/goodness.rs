//! Raynaut et al., Table 1: the (ε, γ)-goodness of the dissimilarity and of its two baselines.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use metakin_core::data::table::Values;
use metakin_core::measures::Measure;
use metakin_core::meta::dissimilarity::Matching;
use metakin_core::meta::experience::{Case, Experience, Known};
use metakin_core::meta::selectors::Space;
use metakin_core::meta::selectors::goodness::{Distance, DistanceGoodness, goodness};
use metakin_core::numeric::Matrix;
use metakin_core::numeric::statistics::mean;
use metakin_core::validation::{Scores, TTest};
use metakin_knowledge::KnowledgeBase;
use serde_json::{Value, json};

use crate::Options;
use crate::findings::Findings;

/// The γ from which Table 1 follows.
const PUBLISHED: [(&str, f64); 3] = [("dissimilarity", 0.0235), ("euclidean", 0.015), ("manhattan", 0.014)];

const TREES: [&str; 5] = ["decision_tree", "random_forest", "extra_trees", "gradient_boosting", "adaboost"];

fn overall(result: &DistanceGoodness) -> Value {
    let published = PUBLISHED.iter().find(|(name, _)| *name == result.distance).map(|(_, gamma)| gamma);
    json!({
        "distance": result.distance, "mean_probability": result.overall.mean_probability, "gamma": result.overall.gamma,
        "published_gamma": published, "error_bound_at_50000": result.overall.bounds.last().map(|bound| bound.error_bound),
    })
}

pub(crate) fn run(options: &Options) -> Result<Findings> {
    let mut experience = KnowledgeBase::shipped()?.experience(None)?;
    experience.tasks = experience.tasks.into_iter().step_by(options.size(1, 5)).collect();
    let mut results = goodness(&experience, Distance::ALL, Measure::Accuracy, Matching::Optimal)?;
    results.extend(goodness(&experience, &[Distance::Dissimilarity], Measure::Accuracy, Matching::Greedy)?);
    results[Distance::ALL.len()].distance += ", greedy";

    let probability = |distance: usize, learner: usize| {
        results[distance].learners[learner].goodness.mean_probability.unwrap_or(f64::NAN)
    };
    let gain =
        |learner: usize| probability(0, learner) - (probability(1, learner) + probability(2, learner)) / 2.0;
    let by_learner = experience.learners.iter().enumerate().map(|(index, learner)| {
        json!({
            "learner": learner, "dissimilarity": probability(0, index), "euclidean": probability(1, index),
            "manhattan": probability(2, index), "gain": gain(index), "gamma": results[0].learners[index].goodness.gamma,
        })
    });
    let by_kind = [("trees", true), ("others", false)].map(|(kind, trees)| {
        let members = experience.learners.iter().enumerate().filter(|(_, learner)| TREES.contains(&learner.as_str()) == trees);
        json!({"learners": kind, "mean_gain": mean(&members.map(|(index, _)| gain(index)).collect::<Vec<_>>())})
    });
    let findings = Findings::default()
        .with(
            "results",
            format!("Goodness at ε = 0.05 on {} shipped tables", experience.tasks.len()),
            results.iter().map(overall),
        )
        .with(
            "by_learner",
            "The mean ordering probability, and the dissimilarity's gain on the baselines",
            by_learner,
        )
        .with("by_kind", "Do tree learners gain most?", by_kind);
    Ok(match &options.authors {
        Some(folder) => findings.with(
            "authors",
            "The baselines on the authors' data",
            on_authors_data(folder)?.iter().map(overall),
        ),
        None => findings,
    })
}

/// A table of numbers whose first column names its rows: the other columns' names, and the rows.
type Numbers = (Vec<String>, Vec<(String, Vec<f64>)>);

fn read_numbers(path: &Path) -> Result<Numbers> {
    let mut options = metakin_read::Options::default();
    options.header = Some(true);
    let table = metakin_read::read_table(path, &options)?;
    let (names, columns) = table.columns.split_first().context("the table has no columns")?;
    let number = |values: &Values, row: usize| {
        if let Values::Numeric(values) = values { values[row] } else { f64::NAN }
    };
    let row = |row| {
        (
            names.text(row).unwrap_or_default(),
            columns.iter().map(|column| number(&column.values, row)).collect(),
        )
    };
    Ok((columns.iter().map(|column| column.name.clone()).collect(), (0..table.n_rows()).map(row).collect()))
}

/// Their tables hold no column descriptors, so only the two baselines can be taken.
fn on_authors_data(folder: &Path) -> Result<[DistanceGoodness; 2]> {
    let (learners, scores) = read_numbers(&folder.join("accuracy.csv"))?;
    let features: HashMap<String, Vec<f64>> =
        read_numbers(&folder.join("metafeatures.csv"))?.1.into_iter().collect();
    let outcome = |score: f64| {
        if score.is_nan() {
            Err("missing".to_owned())
        } else {
            Ok(Scores::new(1).with(Measure::Accuracy, vec![score]))
        }
    };
    let known = |(name, scores): (String, Vec<f64>)| Known {
        family: name.clone(),
        name,
        outcomes: scores.into_iter().map(outcome).collect(),
        ..Known::default()
    };
    let experience = Experience {
        tasks: scores.into_iter().filter(|(name, _)| features.contains_key(name)).map(known).collect(),
        ..Experience::default()
    };
    let (cases, _) = experience.cases(&[], Measure::Accuracy, TTest::default())?;
    let cases: Vec<&Case<'_>> = cases.iter().collect();
    let vectors: Vec<Vec<f64>> = cases.iter().map(|case| features[&case.known.name].clone()).collect();
    let space = Space::scaled(&vectors);
    let of = |name, distances: fn(&Space, &[f64]) -> Vec<f64>| {
        let matrix = Matrix::new(
            cases.len(),
            cases.len(),
            vectors.iter().flat_map(|vector| distances(&space, vector)).collect(),
        );
        DistanceGoodness::of(name, &matrix, &cases, &learners)
    };
    Ok([of("euclidean", Space::euclidean), of("manhattan", Space::manhattan)])
}

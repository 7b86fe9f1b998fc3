//! What the commands answer, asked of the library.

use metakin_core::beta::{DEFAULT_BINS, beta, frequencies};
use metakin_core::dissimilarity::{
    Comparison, DESCRIPTORS, Descriptors, Distance, Neighbour, Search, compare, describe_columns, goodness,
};
use metakin_core::evaluation::{Protocol, SelectorResult};
use metakin_core::features::{Cost, Description, Group, MetaFeature, Query, Summary, catalogue};
use metakin_core::hardness::{Neighbourhood, Suspect, neighbourhoods, suspects};
use metakin_core::recommendation::{Forecast, Measured, Ranked, Recommendation, Request};
use metakin_core::{Experience, Matching, Measure, Portfolio, Result, Scale, Selector};
use metakin_knowledge::KnowledgeBase;

use crate::penguins;

fn shipped() -> Experience {
    KnowledgeBase::shipped().unwrap().experience(None).unwrap()
}

#[test]
fn hardness_is_given_for_each_row() -> Result<()> {
    let task = penguins();
    let shares = frequencies(&beta(&task.matrix(Scale::MinMax)?, task.labels()), DEFAULT_BINS);
    assert!(shares.len() == 10 && (shares.iter().sum::<f64>() - 1.0).abs() < 1e-9);
    let around: Vec<Neighbourhood> = neighbourhoods(&task)?;
    assert!(around.iter().filter(|row| row.kdn == 0.0).count() > 300);
    let doubts: Vec<Suspect> = suspects(&task, 0)?;
    assert!(doubts.iter().zip(task.labels()).filter(|(row, label)| row.suggested == **label).count() > 330);
    Ok(())
}

#[test]
fn meta_features_are_listed_and_computed() -> Result<()> {
    let n1: &'static MetaFeature = catalogue().iter().find(|entry| entry.id == "n1").unwrap();
    let source: &'static str = n1.source;
    assert_eq!((n1.group, n1.cost, source.is_empty()), (Group::Complexity, Cost::Quadratic, false));
    let mut query = Query::default();
    (query.features, query.summaries) = (vec!["nr_inst".to_owned(), "sd".to_owned()], vec![Summary::Max]);
    assert_eq!(query.entries(true)?.len(), 2);
    let Description { features, undefined, .. } = query.describe(&penguins())?;
    assert_eq!((features["nr_inst"], features.contains_key("sd.max")), (Some(344.0), true));
    assert!(undefined.is_empty());
    Ok(())
}

#[test]
fn experience_is_built_by_literal() {
    let learners = Portfolio::Paper.ids().into_iter().map(str::to_owned).collect();
    let made = Experience { portfolio: "paper".to_owned(), learners, ..Experience::default() };
    assert_eq!(made.built_in(), Some(Portfolio::Paper));
    assert!(Request::default().recommend(&penguins(), &made).is_err(), "it knows no task");
    let Experience { portfolio, learners, .. } = shipped();
    assert_eq!((&*portfolio, learners.len()), ("standard", 11));
}

#[test]
fn a_race_measures_the_first_choice() -> Result<()> {
    let mut request = Request::default();
    (request.selector, request.race) = (Some(Selector::Landmarks), true);
    let Recommendation { ranking, reasons, code, .. } = request.recommend(&penguins(), &shipped())?;
    let Ranked { forecast, measured, .. } = &ranking[0];
    let (Forecast { low, expected_score, high, .. }, Measured { mean, .. }) =
        (forecast.unwrap(), measured.unwrap());
    assert!(low <= expected_score && expected_score <= high && mean > 0.97);
    assert!(ranking.len() == 11 && !reasons.is_empty() && code.is_some());
    Ok(())
}

#[test]
fn tables_are_compared() -> Result<()> {
    let (task, experience) = (penguins(), shipped());
    let Comparison { dissimilarity, pairs, .. } = compare(&task, &task, &experience, Matching::Greedy, 0)?;
    assert_eq!((dissimilarity, pairs.len()), (0.0, 7));
    let columns: Vec<Descriptors> = describe_columns(&task, Scale::MinMax)?;
    assert_eq!((columns.len(), columns[0].len()), (8, DESCRIPTORS.len()));
    let mut search = Search::default();
    search.count = 3;
    let nearest: Vec<Neighbour> = search.similar(&task, &experience)?.neighbours;
    assert!(nearest.len() == 3 && nearest.is_sorted_by_key(|neighbour| neighbour.dissimilarity));
    Ok(())
}

#[test]
fn selectors_and_distances_are_evaluated() -> Result<()> {
    let (experience, mut protocol) = (shipped(), Protocol::default());
    protocol.selectors = vec![Selector::AllNn];
    let results: Vec<SelectorResult> = protocol.evaluate(&experience)?.selectors;
    assert_eq!((results[0].name, results[1].name), (Selector::Average, Selector::AllNn));
    assert!(results[0].regret > 0.0);
    let distances = goodness(&experience, &[Distance::Euclidean], Measure::Accuracy, Matching::Optimal)?;
    assert_eq!((&*distances[0].distance, distances[0].learners.len()), ("euclidean", 11));
    Ok(())
}

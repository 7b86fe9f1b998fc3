//! Chen et al., sections 4.3.2 and 5.2: allNN on binary tasks made from the UCI datasets.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use metakin_core::base::random::{permutation, stream};
use metakin_core::data::Task;
use metakin_core::learners::Portfolio;
use metakin_core::measures::Measure;
use metakin_core::meta::experience::{Case, Experience, Known, Part, family_folds, family_weights, held_out};
use metakin_core::meta::selectors::Selector;
use metakin_core::numeric::statistics::{mean, weighted_mean};
use metakin_core::validation::{CrossValidation, Resampling, Scores, TTest};
use metakin_knowledge::{KnowledgeBase, Source};
use serde_json::{Value, json};

use crate::findings::Findings;
use crate::meta_dataset::{
    FOLDS, Instance, LABELS, MODELS, Repeat, average, cost_row, frequency_rows, meta_label, weighted,
};
use crate::{Options, journal};

/// Each task is a stratified sample of at most this many rows. Wider tables than this are left out.
const MAX_ROWS: usize = 300;
const MAX_COLUMNS: usize = 300;

/// Codes are exhaustive up to seven classes.
const MAX_CODES: usize = 63;

const TABLE_5: [usize; LABELS] = [124, 528, 484, 5457, 47, 279, 842];

/// Table 7: the weighted and unweighted accuracy of β, and of the conventional set.
const TABLE_7: [[f64; 2]; 2] = [[0.2870, 0.6996], [0.1700, 0.6930]];

/// A binary task, and where it comes from.
struct Derived {
    name: String,
    family: String,
    task: Task,
}

fn expand(sources: &[Source], max_codes: usize, options: &Options) -> Result<Vec<Derived>> {
    let mut derived = Vec::new();
    for source in sources {
        let task = source.load()?.sample(options.size(MAX_ROWS, 100), options.seed).into_owned();
        for variant in
            task.variants(max_codes, options.seed).iter().filter(|_| task.features().len() <= MAX_COLUMNS)
        {
            let name = format!("{}+{}", source.name, variant.name);
            derived.push(Derived { name, family: source.family.clone(), task: task.variant(variant)? });
        }
    }
    Ok(derived)
}

pub(crate) fn run(options: &Options) -> Result<Findings> {
    let mut sources = options.corpus()?;
    sources.retain(|source| source.credit == "uci");
    let derived = expand(&sources, options.size(MAX_CODES, 7), options)?;
    let observed = journal::each(
        options,
        "uci tasks",
        &derived,
        |one| one.name.clone(),
        |one| {
            meta_label(&one.task, options.seed)?
                .map(|label| Instance::new(&one.task, label, options.seed))
                .transpose()
        },
    )?;
    let (families, instances): (Vec<&str>, Vec<Instance>) =
        derived.iter().zip(observed).filter_map(|(one, instance)| Some((&*one.family, instance?))).unzip();
    let distinct: Vec<&str> = BTreeSet::from_iter(families.iter().copied()).into_iter().collect();
    ensure!(distinct.len() >= 2, "the manifest needs tables of at least two families whose source is 'uci'");

    let (all, repeats) = (Vec::from_iter(&instances), options.size(10, 2));
    let by_family = |repeat: usize| -> Vec<u32> {
        let places = permutation(distinct.len(), &mut stream(options.seed, "families", repeat));
        families
            .iter()
            .map(|family| (places[distinct.partition_point(|other| other < family)] % FOLDS) as u32)
            .collect()
    };
    let as_published = MODELS.map(|(model, _)| model.as_published(&all, repeats, options.seed));
    let held_out = MODELS.map(|(model, _)| {
        (0..repeats).map(|repeat| model.cross_validate(&all, &by_family(repeat))).collect::<Vec<Repeat>>()
    });
    let (mut table_7, mut tests) = (Vec::new(), Vec::new());
    for (protocol, results, published) in
        [("as published", as_published, &TABLE_7[..]), ("families held out", held_out, &[])]
    {
        table_7.extend(MODELS.iter().zip(&results).enumerate().map(|(model, ((_, name), repeats))| {
            let (weighted, unweighted) =
                (average(repeats, |repeat| repeat.weighted), average(repeats, |repeat| repeat.unweighted));
            json!({
                "protocol": protocol, "model": name, "weighted": weighted,
                "unweighted": unweighted, "published": published.get(model),
            })
        }));
        let [beta, conventional] = [0, 1].map(|model| weighted(&results[model]));
        tests.push(json!({
            "protocol": protocol, "beta_less_conventional": mean(&beta) - mean(&conventional),
            "p_value": TTest::Paper.p_value(&beta, &conventional, 1), "published_p_value": published.first().map(|_| 4.48e-28),
        }));
    }
    let (n_tasks, n_sources) = (derived.len(), sources.len());
    let title = format!(
        "Table 5: the meta-labels of {} of {n_tasks} tasks from {n_sources} datasets; the rest are contradictions",
        instances.len()
    );
    Ok(Findings::default()
        .with("labels", title, frequency_rows(&instances, TABLE_5))
        .with("results", "Table 7: the accuracy of allNN", table_7)
        .with("t_tests", "The t-test between the weighted accuracies", tests)
        .with(
            "cost",
            "The time that the meta-features take",
            [cost_row(&instances, [77.0 * 60.0, 14.0 * 86_400.0])],
        )
        .with(
            "augmenting",
            "The default selector on the shipped tables, with families held out",
            augmenting(&sources, options)?,
        ))
}

/// Whether the expansion helps the default selector: it joins the training side only.
fn augmenting(sources: &[Source], options: &Options) -> Result<Vec<Value>> {
    let shipped = KnowledgeBase::shipped()?.experience(None)?;
    let derived = expand(sources, options.size(2, 1), options)?;
    let observed = journal::each(
        options,
        "augmenting",
        &derived,
        |one| one.name.clone(),
        |one| {
            let landmarks =
                shipped.profile(&one.task, &[Part::Landmarks], options.seed)?.remove(&Part::Landmarks);
            let folds = Resampling::of(Portfolio::Standard, None, None, options.seed);
            let outcomes = CrossValidation::new(&one.task, folds)?
                .scores(&Vec::from_iter(Portfolio::Standard.learners()));
            Ok((
                landmarks.unwrap_or_default(),
                outcomes
                    .into_iter()
                    .map(|outcome| outcome.map(|scores| scores.of(Measure::Accuracy).to_vec()))
                    .collect::<Vec<_>>(),
            ))
        },
    )?;
    let mut augmented = shipped.clone();
    augmented.tasks.extend(derived.into_iter().zip(observed).map(
        |(Derived { name, family, .. }, (landmarks, scores))| {
            let outcomes = scores
                .into_iter()
                .map(|outcome| outcome.map(|accuracy| Scores::new(5).with(Measure::Accuracy, accuracy)))
                .collect();
            Known { name, family, profile: [(Part::Landmarks, landmarks)].into(), outcomes }
        },
    ));
    let row = |experience: &Experience| -> Result<Value> {
        let (cases, _) = experience.cases(&[Part::Landmarks], Measure::Accuracy, TTest::default())?;
        let cases: Vec<&Case<'_>> = cases.iter().collect();
        let folds: Vec<Option<usize>> =
            family_folds(&cases, FOLDS, options.seed)?.0.into_iter().map(Some).collect();
        let regrets = held_out(&cases, &folds, |training, tests| {
            let adviser = Selector::default().fit(training, Default::default());
            tests
                .iter()
                .map(|case| case.regrets()[adviser.advise(&case.known.profile).ranking()[0]])
                .collect()
        });
        let regret = weighted_mean(regrets.into_iter().zip(family_weights(&cases[..shipped.tasks.len()])));
        Ok(json!({"known_tasks": cases.len(), "regret": regret}))
    };
    [&shipped, &augmented].into_iter().map(row).collect()
}

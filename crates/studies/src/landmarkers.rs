//! Chen et al., section 7: (a, β), other meta-learners and more base learners, with families held out.

use std::collections::HashMap;

use anyhow::Result;
use metakin_core::learners::Portfolio;
use metakin_core::meta::experience::Part;
use metakin_core::meta::features::Query;
use metakin_core::meta::selectors::Selector;
use metakin_core::meta::selectors::evaluation::Protocol;
use metakin_knowledge::KnowledgeBase;
use serde_json::json;

use crate::findings::Findings;
use crate::{Options, journal};

/// The learners a of (a, β).
const LEARNERS: [&str; 4] = ["decision_tree", "lda", "naive_bayes", "knn"];

/// Each set of meta-features: its stored part, and whether (a, β) is added.
const SETS: [(&str, Part, bool); 3] = [
    ("β", Part::Beta, false),
    ("β and (a, β)", Part::Beta, true),
    ("conventional", Part::Conventional, false),
];

const META_LEARNERS: [(Selector, &str); 2] =
    [(Selector::AllNnImported, "allNN"), (Selector::ForestImported, "extra trees")];

pub(crate) fn run(options: &Options) -> Result<Findings> {
    let (sources, mut query) = (options.corpus()?, Query::default());
    query.features = LEARNERS
        .iter()
        .flat_map(|id| ["beta.bin", "beta_difference"].map(|metric| format!("landmark.{id}.{metric}")))
        .collect();
    (query.max_rows, query.seed) = (options.size(2000, 200), options.seed);
    let observed = journal::each(
        options,
        "predicted betas",
        &sources,
        |source| source.name.clone(),
        |source| Ok(query.describe(&source.load()?)?.features.into_values().collect::<Vec<Option<f64>>>()),
    )?;
    let predicted: HashMap<&String, Vec<Option<f64>>> =
        sources.iter().map(|source| &source.name).zip(observed).collect();

    let mut protocol = Protocol::default();
    (protocol.selectors, protocol.seed) =
        (META_LEARNERS.map(|(selector, _)| selector).to_vec(), options.seed);
    let mut results = Vec::new();
    for &portfolio in Portfolio::FIXED.iter().rev() {
        let mut experience = KnowledgeBase::shipped()?.experience(Some(portfolio.name()))?;
        experience.tasks.retain(|known| predicted.contains_key(&known.name));
        for (set, part, with_predicted) in SETS {
            for known in &mut experience.tasks {
                let added = predicted[&known.name]
                    .iter()
                    .filter(|_| with_predicted)
                    .map(|value| value.unwrap_or(f64::NAN));
                known
                    .profile
                    .insert(Part::Imported, known.profile[&part].iter().copied().chain(added).collect());
            }
            let evaluation = protocol.evaluate(&experience)?;
            results.extend(evaluation.selectors[1..].iter().zip(META_LEARNERS).map(|(result, (_, name))| {
                json!({
                    "portfolio": portfolio, "meta_learner": name, "features": set, "regret": result.regret,
                    "gap_closed": result.gap_closed, "interval": result.gap_closed_interval,
                })
            }));
        }
    }
    Ok(Findings::default().with(
        "results",
        format!("Choosing a learner for {} tables, with families held out", predicted.len()),
        results,
    ))
}

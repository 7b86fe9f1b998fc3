//! How much the default selector's result owes to the seed of its trial runs.

use anyhow::{Context, Result};
use metakin_core::measures::Measure;
use metakin_core::meta::experience::Part;
use metakin_core::meta::selectors::Selector;
use metakin_core::meta::selectors::evaluation::Protocol;
use metakin_knowledge::KnowledgeBase;
use serde_json::json;

use crate::findings::Findings;
use crate::{Options, journal};

pub(crate) fn run(options: &Options) -> Result<Findings> {
    let (sources, shipped) = (options.corpus()?, KnowledgeBase::shipped()?.experience(None)?);
    let (mut protocol, mut results) = (Protocol::default(), Vec::new());
    protocol.selectors = vec![Selector::Landmarks];
    for seed in (0..options.size(4, 1)).map(|step| options.seed.wrapping_add(step)) {
        let trials = journal::each(
            options,
            "trial runs",
            &sources,
            |source| format!("{} {seed}", source.name),
            |source| Ok(shipped.profile(&source.load()?, &[Part::Landmarks], seed)?),
        )?;
        let mut experience = shipped.clone();
        experience.tasks.clear();
        for (source, profile) in sources.iter().zip(trials) {
            let known = shipped.tasks.iter().find(|known| known.name == source.name);
            let known = known.with_context(|| format!("'{}' is no shipped table", source.name))?;
            experience.tasks.push_mut(known.clone()).profile = profile;
        }
        for measure in [Measure::Accuracy, Measure::BalancedAccuracy] {
            protocol.measure = measure;
            let result = &protocol.evaluate(&experience)?.selectors[1];
            results.push(json!({"seed": seed, "measure": measure, "regret": result.regret, "gap_closed": result.gap_closed}));
        }
    }
    Ok(Findings::default().with(
        "results",
        "The default selector, under each seed of the trial runs",
        results,
    ))
}

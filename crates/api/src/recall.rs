//! The experience that a request names.

use std::path::Path;

use metakin_core::data::{Scale, TaskKind};
use metakin_core::learners::Portfolio;
use metakin_core::measures::Measure;
use metakin_core::meta::experience::Experience;
use metakin_core::meta::policy::Policy;
use metakin_knowledge::KnowledgeBase;

use crate::error::Result;
use crate::input::Listener;

/// The knowledge base at this path, or the one that ships for this kind of task.
pub(crate) fn open(path: Option<&Path>, kind: TaskKind) -> Result<KnowledgeBase> {
    Ok(path.map_or_else(|| KnowledgeBase::shipped_for(kind), KnowledgeBase::open)?)
}

pub(crate) fn experience(
    knowledge: Option<&Path>,
    kind: TaskKind,
    portfolio: Option<&str>,
) -> Result<Experience> {
    Ok(open(knowledge, kind)?.experience_for(kind, portfolio)?)
}

/// For a request that has no table: its measure, which is one of the kind of task that it is about. That is the kind
/// that it names, or that of its measure, or that of its knowledge base.
pub(crate) fn measure(knowledge: Option<&Path>, task: Option<TaskKind>, measure: Measure) -> Result<Measure> {
    let kind = match (task, knowledge) {
        (Some(kind), _) => kind,
        (_, Some(path)) if measure == Measure::default() => KnowledgeBase::open(path)?.kind()?,
        _ => measure.kind(),
    };
    Ok(measure.for_kind(kind)?)
}

pub(crate) fn is_tuned(portfolio: Option<&str>) -> bool {
    portfolio == Some(Portfolio::Tuned.name())
}

/// The knowledge base at this path, or the one that ships with the trials of the `tuned` learners.
pub(crate) fn open_trials(path: Option<&Path>) -> Result<KnowledgeBase> {
    Ok(path.map_or_else(KnowledgeBase::shipped_trials, KnowledgeBase::open)?)
}

/// The policy of the knowledge base at this path; or the shipped one, with a note if it has none.
pub(crate) fn policy(knowledge: Option<&Path>, kind: TaskKind, listener: Listener<'_>) -> Result<Policy> {
    if let Some(path) = knowledge {
        if let Some(policy) = KnowledgeBase::open(path)?.policy(kind)? {
            return Ok(policy);
        }
        listener(&format!(
            "{} has not learned the 'tuned' portfolio for {kind}, so the shipped one is used",
            path.display()
        ));
    }
    Ok(KnowledgeBase::shipped_trials()?.policy(kind)?.expect("trials ship for each kind of task"))
}

/// The note for a request whose scale is not that of the known tables.
pub(crate) fn scale_note(scale: Option<Scale>, experience: &Experience) -> Option<String> {
    let overruled =
        experience.settings.values().any(|settings| scale.is_some_and(|scale| scale != settings.scale));
    overruled.then(|| {
        "--scale has no effect: tables are scaled as the known ones were, so that they compare".to_owned()
    })
}

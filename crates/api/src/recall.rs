//! The experience that a request names.

use std::path::Path;

use metakin_core::{Experience, Scale};
use metakin_knowledge::KnowledgeBase;

use crate::error::Result;

/// The knowledge base at this path, or the shipped one.
pub(crate) fn open(path: Option<&Path>) -> Result<KnowledgeBase> {
    Ok(path.map_or_else(KnowledgeBase::shipped, KnowledgeBase::open)?)
}

pub(crate) fn experience(knowledge: Option<&Path>, portfolio: Option<&str>) -> Result<Experience> {
    Ok(open(knowledge)?.experience(portfolio)?)
}

/// The note for a request whose scale is not that of the known tables.
pub(crate) fn scale_note(scale: Option<Scale>, experience: &Experience) -> Option<String> {
    let overruled =
        experience.settings.values().any(|settings| scale.is_some_and(|scale| scale != settings.scale));
    overruled.then(|| {
        "--scale has no effect: tables are scaled as the known ones were, so that they compare".to_owned()
    })
}

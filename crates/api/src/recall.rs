//! The experience that a request names.

use std::path::Path;

use metakin_core::selectors::orders::Orders;
use metakin_core::{Experience, Portfolio, Scale};
use metakin_knowledge::KnowledgeBase;

use crate::error::Result;
use crate::input::Listener;

/// The knowledge base at this path, or the shipped one.
pub(crate) fn open(path: Option<&Path>) -> Result<KnowledgeBase> {
    Ok(path.map_or_else(KnowledgeBase::shipped, KnowledgeBase::open)?)
}

pub(crate) fn experience(knowledge: Option<&Path>, portfolio: Option<&str>) -> Result<Experience> {
    Ok(open(knowledge)?.experience(portfolio)?)
}

pub(crate) fn is_tuned(portfolio: Option<&str>) -> bool {
    portfolio == Some(Portfolio::Tuned.name())
}

/// The `tuned` orders of the knowledge base at this path; or the shipped ones, with a note if it has none.
pub(crate) fn orders(knowledge: Option<&Path>, listener: Listener<'_>) -> Result<Orders> {
    let Some(path) = knowledge else { return Ok(KnowledgeBase::shipped_orders()) };
    Ok(KnowledgeBase::open(path)?.orders()?.unwrap_or_else(|| {
        listener(&format!(
            "{} has not learned the 'tuned' portfolio, so the shipped one is used",
            path.display()
        ));
        KnowledgeBase::shipped_orders()
    }))
}

/// The note for a request whose scale is not that of the known tables.
pub(crate) fn scale_note(scale: Option<Scale>, experience: &Experience) -> Option<String> {
    let overruled =
        experience.settings.values().any(|settings| scale.is_some_and(|scale| scale != settings.scale));
    overruled.then(|| {
        "--scale has no effect: tables are scaled as the known ones were, so that they compare".to_owned()
    })
}

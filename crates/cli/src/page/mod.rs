//! The self-contained HTML pages of a table and of a model.

mod chart;
mod model;
mod plots;
mod report;

pub use model::render as render_model;
pub use report::render;

/// Long texts are cut to keep a page small.
const MAX_TEXT: usize = 600;

#[allow(unreachable_pub, reason = "the filter macro writes `pub`")]
mod filters {
    /// A user's text, without control codes and of bounded length.
    #[askama::filter_fn]
    pub(super) fn printable(text: impl std::fmt::Display, _: &dyn askama::Values) -> askama::Result<String> {
        Ok(crate::text::pieces::shortened(&metakin_api::escape::controls(&text.to_string()), super::MAX_TEXT))
    }
}

//! What `report` answers once its page is written.

use std::path::Path;

use metakin_api::Tabular;
use metakin_api::tabular::{Rows, one_row};

use super::rendering::Text;

/// The page's path, and the advice in a sentence or two.
#[derive(serde::Serialize)]
pub struct Written {
    output: String,
    verdict: String,
}

impl Written {
    /// The answer for a page at this path.
    pub fn new(output: &Path, verdict: String) -> Self {
        Self { output: output.display().to_string(), verdict }
    }
}

impl Text for Written {
    fn text(&self) -> String {
        format!("{}\nWrote {}.", self.verdict, self.output)
    }
}

impl Tabular for Written {
    fn rows(&self) -> Rows<'_> {
        one_row(self)
    }
}

//! What every answer's text goes through.

use metakin_api::escape;

/// An answer that can be written for a person.
pub trait Text {
    /// The text as it is laid out. It may hold control codes from a user's file, so show it through [`render`].
    fn text(&self) -> String;
}

/// The command's text for this answer, with control codes escaped.
pub fn render(answer: &dyn Text) -> String {
    answer.text().lines().map(|line| escape::controls(line.trim_end()) + "\n").collect()
}

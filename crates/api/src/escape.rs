//! Text from a user's file, made safe to show: no terminal acts on it, and no spreadsheet runs it.

#[doc(hidden)]
pub use metakin_core::base::shell;

/// Writes control codes, and the marks that reverse a line's direction, as visible escapes.
pub fn controls(text: &str) -> String {
    escape(text, |_| true, "\\x", 2)
}

/// Writes the same characters as JSON's own escapes, in JSON that may span lines.
pub fn json_controls(json: &str) -> String {
    escape(json, |letter| letter != '\n', "\\u", 4)
}

/// Whether a spreadsheet might run the text. A number is safe. So is a sign before letters alone, as in `+ve`: it may
/// show an error, but calls nothing.
pub(crate) fn is_formula(text: &str) -> bool {
    let is_signed_word =
        text.strip_prefix(['+', '-']).is_some_and(|rest| rest.chars().all(char::is_alphabetic));
    text.trim_start().starts_with(['=', '+', '-', '@'])
        && !is_signed_word
        && !text.parse::<f64>().is_ok_and(f64::is_finite)
}

/// A cell that no spreadsheet runs as a formula: an apostrophe marks it as text.
pub(crate) fn csv_cell(text: &str) -> String {
    format!("{}{}", if is_formula(text) { "'" } else { "" }, controls(text))
}

fn escape(text: &str, applies: impl Fn(char) -> bool, prefix: &str, digits: usize) -> String {
    let is_control = |letter: char| {
        letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_control(letter) && applies(letter) {
            escaped.push_str(&format!("{prefix}{:0digits$x}", letter as u32));
        } else {
            escaped.push(letter);
        }
    }
    escaped
}

//! Answers as text, JSON and CSV. Text from a user's file stays text in each.

mod file;
mod text;

pub(crate) use file::{check_destination, write_whole};

pub(crate) use text::{TextTable, bar, colour_bars, counted, duration, percent, points, significant};

use serde_json::Value;

#[derive(Debug, Clone, Copy, Default, clap::ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    Json,
    Csv,
}

/// Rows made one at a time, since there may be millions.
pub(crate) type Rows<'a> = Box<dyn Iterator<Item = Value> + 'a>;

/// What a command answers.
pub(crate) trait Answer: Send {
    fn text(&self) -> String;

    fn json(&self) -> Value;

    /// The rows of the CSV, each an object. The keys of the first are its columns.
    fn rows(&self) -> Rows<'_>;

    /// Why the exit status is 1 although there is an answer.
    fn failure(&self) -> Option<String> {
        None
    }
}

/// Any result as JSON.
pub(crate) fn to_json(value: &impl serde::Serialize) -> Value {
    serde_json::to_value(value).expect("results have string keys only")
}

/// Each item as JSON.
pub(crate) fn to_rows(items: &[impl serde::Serialize]) -> Rows<'_> {
    Box::new(items.iter().map(to_json))
}

pub(crate) fn one_row(row: Value) -> Rows<'static> {
    Box::new(std::iter::once(row))
}

pub(crate) fn render(answer: &dyn Answer, format: Format) -> anyhow::Result<String> {
    Ok(match format {
        Format::Text => answer.text().lines().map(|line| escape_controls(line.trim_end()) + "\n").collect(),
        Format::Json => {
            escape(&serde_json::to_string_pretty(&answer.json())?, |letter| letter != '\n', "\\u", 4) + "\n"
        }
        Format::Csv => csv(answer.rows())?,
    })
}

/// Writes control codes, and the marks that reverse a line's direction, as visible escapes.
pub(crate) fn escape_controls(text: &str) -> String {
    escape(text, |_| true, "\\x", 2)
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

/// Lists and objects within a row have no place in CSV, and are left to JSON.
pub(crate) fn csv(rows: Rows<'_>) -> anyhow::Result<String> {
    let mut rows = rows.peekable();
    let Some(mut columns) = rows.peek().and_then(Value::as_object).cloned() else { return Ok(String::new()) };
    columns.retain(|_, value| !value.is_array() && !value.is_object());
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(columns.keys().map(|name| inert(name)))?;
    for row in rows {
        writer.write_record(columns.keys().map(|name| match &row[name] {
            Value::Null => String::new(),
            Value::String(text) => inert(text),
            other => other.to_string(),
        }))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// A cell that no spreadsheet runs as a formula: an apostrophe marks it as text. Numbers stay as they are.
fn inert(text: &str) -> String {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && !text.parse::<f64>().is_ok_and(f64::is_finite);
    format!("{}{}", if is_formula { "'" } else { "" }, escape_controls(text))
}

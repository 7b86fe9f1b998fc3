//! A study's tables, as text or JSON.

use comfy_table::{Table, presets};
use serde_json::Value;

/// Tables, each with its key in JSON, its title in text, and rows that are objects with the same keys.
#[derive(Default)]
pub(crate) struct Findings(Vec<(&'static str, String, Vec<Value>)>);

impl Findings {
    pub(crate) fn with(
        mut self,
        key: &'static str,
        title: impl Into<String>,
        rows: impl IntoIterator<Item = Value>,
    ) -> Self {
        self.0.push((key, title.into(), rows.into_iter().collect()));
        self
    }

    pub(crate) fn json(&self) -> Value {
        self.0.iter().map(|(key, _, rows)| (*key, rows.clone())).collect()
    }

    pub(crate) fn text(&self) -> String {
        let table = |(_, title, rows): &(_, String, Vec<Value>)| {
            let mut table = Table::new();
            table
                .load_style(presets::NOTHING)
                .set_header(rows.first().and_then(Value::as_object).into_iter().flat_map(|row| row.keys()));
            table.add_rows(
                rows.iter()
                    .filter_map(Value::as_object)
                    .map(|row| row.values().map(cell).collect::<Vec<_>>()),
            );
            format!("{title}\n\n{}", table.trim_fmt())
        };
        self.0.iter().map(table).collect::<Vec<_>>().join("\n\n")
    }
}

fn cell(value: &Value) -> String {
    match (value, value.as_f64()) {
        (Value::Null, _) => "-".to_owned(),
        (Value::String(text), _) => text.clone(),
        (Value::Array(items), _) => items.iter().map(cell).collect::<Vec<_>>().join(" "),
        (_, Some(number)) if value.is_f64() && number != 0.0 && number.abs() < 1e-4 => {
            format!("{number:.1e}")
        }
        (_, Some(number)) if value.is_f64() => format!("{number:.4}"),
        _ => value.to_string(),
    }
}

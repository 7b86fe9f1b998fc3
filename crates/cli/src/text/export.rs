//! The text of `export`.

use metakin_api::export::{Answer, Port};

use super::pieces::TextTable;
use super::rendering::Text;

impl Text for Answer {
    fn text(&self) -> String {
        let table = |heading: &str, ports: &[Port]| {
            let mut table = TextTable::new(&[heading, "type", "shape", "holds"]);
            for Port { name, element, shape, meaning, .. } in ports {
                table.row([name, element, shape, *meaning].map(str::to_owned));
            }
            table
        };
        let written = self.output.as_ref().map(|path| format!("Wrote {path}.")).unwrap_or_default();
        let mut conversions = TextTable::new(&["input", "the caller must"]);
        let needed = Vec::from_iter(
            self.inputs.iter().filter_map(|port| Some([port.name.clone(), port.convert.clone()?])),
        );
        needed.iter().for_each(|row| conversions.row(row.clone()));
        let conversions = if needed.is_empty() { String::new() } else { format!("{conversions}\n") };
        format!(
            "{}\n{}\n{conversions}{written}",
            table("input", &self.inputs),
            table("output", &self.outputs)
        )
    }
}

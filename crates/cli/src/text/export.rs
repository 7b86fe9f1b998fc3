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
        format!("{}\n{}\n{written}", table("input", &self.inputs), table("output", &self.outputs))
    }
}

//! A model as an ONNX graph: its inputs and outputs around the pipeline's own part.

use metakin_core::data::table::MISSING;
use metakin_core::numeric::graph::{Element, Graph};
use metakin_read::{DecimalMark, Feature, Rule};
use serde::Serialize;

use super::{LabelType, Model};
use crate::error::{Error, Result};

/// An input or an output of an exported model.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Port {
    /// Its name.
    pub name: String,
    /// `double`, `int64` or `string`.
    #[serde(rename = "type")]
    pub element: String,
    /// Its shape, such as `[rows, 1]`.
    pub shape: String,
    /// What it holds.
    pub meaning: &'static str,
    /// What `predict` does to this input's cells and the graph cannot, so that the caller must.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub convert: Option<String>,
}

impl Port {
    fn new(name: String, element: Element, width: Option<usize>, meaning: &'static str) -> Self {
        let shape = width.map_or("[rows]".to_owned(), |width| format!("[rows, {width}]"));
        Self { name, element: format!("{element:?}").to_lowercase(), shape, meaning, convert: None }
    }
}

/// What the caller must do to a feature's cells.
fn conversion(Feature { rule, habits, .. }: &Feature) -> Option<String> {
    let mut steps = Vec::new();
    match rule {
        Rule::Numbers { decimal, unit } => {
            steps.extend((*decimal == DecimalMark::Comma).then(|| "read decimal commas".to_owned()));
            steps.extend(unit.as_ref().map(|unit| format!("take the unit {unit} off")));
            steps.extend(habits.has_percent_signs.then(|| "divide percentages by 100".to_owned()));
            steps.extend(
                (!habits.blanks.is_empty()).then(|| format!("put NaN for {}", habits.blanks.join(", "))),
            );
        }
        Rule::Dates { .. } => steps.push(match habits.digits {
            Some(digits) => format!("turn dates from {digits} into days since 1970-01-01"),
            None => "turn dates into days since 1970-01-01".to_owned(),
        }),
        Rule::Durations { .. } => steps.push("turn durations into days".to_owned()),
        _ => steps.extend(habits.has_misspellings.then(|| "correct misspelt levels".to_owned())),
    }
    (!steps.is_empty()).then(|| steps.join("; "))
}

impl Model {
    /// The content of an ONNX file, its inputs and its outputs. A regression's intervals have this level.
    pub(crate) fn to_onnx(&self, level: f64) -> Result<(Vec<u8>, Vec<Port>, Vec<Port>)> {
        let features = &self.schema().features;
        let graph = Graph::new(&Vec::from_iter(features.iter().map(|feature| &*feature.name)));
        let (mut inputs, mut cells, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        let marks = self.applier.missing_numbers();
        for (index, feature) in features.iter().enumerate() {
            let (element, meaning) = match feature.rule {
                Rule::Categories { .. } => (Element::String, "a level; an empty string is a missing value"),
                Rule::Dates { .. } => (Element::Double, "days since 1970-01-01; NaN is a missing value"),
                Rule::Durations { .. } => (Element::Double, "days; NaN is a missing value"),
                Rule::Text => return Err(self.reads_text()),
                _ => (Element::Double, "a number; NaN is a missing value"),
            };
            let (input, n_levels) = (graph.input(&feature.name, element, meaning), feature.levels.len());
            cells.push(if element == Element::String {
                let codes =
                    self.applier.spellings(index).into_iter().map(|(spelling, code)| {
                        (spelling, if code == MISSING { n_levels as u32 } else { code })
                    });
                let unseen = n_levels + usize::from(!self.schema().is_of_format_1);
                (input.look_up(codes.collect(), unseen), Some(&feature.levels[..]))
            } else {
                let numbers =
                    if matches!(feature.rule, Rule::Numbers { .. }) { input.without(&marks) } else { input };
                (numbers.with_finite(feature.habits.infinities().unwrap_or([f64::NAN; 2])), None)
            });
            let convert = conversion(feature);
            inputs.push(Port { convert, ..Port::new(feature.name.clone(), element, Some(1), meaning) });
        }
        let mut output = |name, tensor, element, width, meaning| {
            outputs.push(Port::new(
                graph.output(name, tensor, element, width, meaning),
                element,
                width,
                meaning,
            ));
        };
        let (blended, classes) =
            (self.blend.export(&cells, level).ok_or_else(|| self.reads_text())?, self.classes());
        let mut metadata = vec![("task".to_owned(), self.kind().to_string())];
        let conversions =
            inputs.iter().filter_map(|port: &Port| Some((port.name.clone(), port.convert.clone()?)));
        metadata.push(("convert".to_owned(), serde_json::Value::from_iter(conversions).to_string()));
        if self.blend.is_regression() {
            let predicted = if self.schema().predicts_dates() {
                "the predicted date, in days since 1970-01-01"
            } else {
                "the predicted number"
            };
            let meanings = [predicted, "the lower end of its interval", "the upper end"];
            for ((name, meaning), end) in ["prediction", "low", "high"].into_iter().zip(meanings).zip(blended)
            {
                output(name, end.reshape(&[]), Element::Double, None, meaning);
            }
            metadata.push(("level".to_owned(), level.to_string()));
        } else {
            let probabilities = blended[0].columns(self.class_order().iter().copied());
            let integers: Option<Vec<i64>> = classes.iter().map(|class| class.parse().ok()).collect();
            let (labels, element) = match integers.filter(|_| self.label_type() == LabelType::Integer) {
                Some(integers) => (graph.integers(integers), Element::Int64),
                None => (graph.strings(classes), Element::String),
            };
            let chosen = labels.at(self.decision().export(probabilities, classes.len()).reshape(&[]));
            output("prediction", chosen, element, None, "the class");
            output(
                "probabilities",
                probabilities,
                Element::Double,
                Some(classes.len()),
                "that of each class, in rising order",
            );
            metadata.extend(
                self.training.decision.threshold().map(|own| ("threshold".to_owned(), own.to_string())),
            );
            metadata.push(("classes".to_owned(), serde_json::Value::from(classes).to_string()));
        }
        let too_large = "the model is beyond the 2 GB that an ONNX file can hold; fit a smaller one, as with --learner boosting";
        Ok((graph.into_bytes(metadata).ok_or_else(|| Error::Export(too_large.to_owned()))?, inputs, outputs))
    }

    fn reads_text(&self) -> Error {
        Error::Export(format!(
            "the model reads the words in {}, by n-grams, which ONNX cannot express; fit it again with --exportable",
            Vec::from_iter(self.contents().words.iter().map(|name| format!("'{name}'"))).join(", ")
        ))
    }
}

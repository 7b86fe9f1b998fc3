//! `export`: run it elsewhere.

use std::path::PathBuf;

use serde::Serialize;

pub use crate::model::Port;

use crate::destination::Destination;
use crate::error::{Error, Result};
use crate::model::Model;
use crate::predict::level;
use crate::tabular::{Rows, Tabular, to_rows};

/// Writes a whole model, from the original columns to the prediction, in ONNX.
#[derive(Debug)]
#[non_exhaustive]
pub struct Request {
    /// The model.
    pub model: Model,
    /// The file to write, if any.
    pub output: Option<PathBuf>,
    /// For a regression: the level of its intervals, as for [`predict`](crate::predict::Request::level).
    pub level: Option<f64>,
    /// The probability above which the class of interest is predicted, in place of the model's own threshold.
    pub threshold: Option<f64>,
    /// The class of that threshold; the model's class of interest if `None`.
    pub positive: Option<String>,
}

/// The exported model, and how to call it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The content of the file. It is not part of the JSON.
    #[serde(skip)]
    pub onnx: Vec<u8>,
    /// The file that was written.
    pub output: Option<String>,
    /// One for each column that the model uses.
    pub inputs: Vec<Port>,
    /// What it gives.
    pub outputs: Vec<Port>,
    /// The classes, in the order of the probabilities; none for a regression.
    pub classes: Vec<String>,
}

impl Request {
    /// The request that writes no file.
    pub fn new(model: Model) -> Self {
        Self { model, output: None, level: None, threshold: None, positive: None }
    }

    /// Makes the graph, and writes it whole or not at all.
    pub fn run(mut self) -> Result<Answer> {
        if self.positive.is_some() && self.threshold.is_none() {
            return Err(Error::required("threshold"));
        }
        self.model = self.model.with_threshold(self.threshold, self.positive.as_deref())?;
        let level = level(self.level, &self.model)?;
        let destination =
            self.output.as_ref().map(|path| Destination::new(path, &[])?.check()).transpose()?;
        let (onnx, inputs, outputs) = self.model.to_onnx(level)?;
        destination.map_or(Ok(()), |destination| destination.write(&onnx))?;
        let output = self.output.map(|path| path.display().to_string());
        Ok(Answer { onnx, output, inputs, outputs, classes: self.model.classes().to_vec() })
    }
}

impl Tabular for Answer {
    fn rows(&self) -> Rows<'_> {
        to_rows(&self.inputs)
    }
}

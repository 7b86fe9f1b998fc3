//! A computation as an ONNX graph.
//!
//! Each encoder and each kind of fitted learner says how it predicts in terms of [`Tensor`]s, beside the code that does
//! so natively. Everything is computed in doubles by the standard operators, since the ready-made ones of `ai.onnx.ml`
//! hold `f32`, in which rows change sides at thresholds. Only lookups and trees come from there.

mod proto;
mod tensor;
mod trees;

pub use tensor::{Operand, Tensor};
pub(crate) use trees::{Branch, Trees};

use std::cell::RefCell;
use std::collections::HashMap;

use prost::Message;

use crate::numeric::Matrix;
use proto::{Attribute, Constant};

/// These are the versions of ONNX 1.13.
const IR_VERSION: i64 = 8;
const OPERATOR_SETS: [(&str, i64); 2] = [("", 18), (ML, 3)];
const ML: &str = "ai.onnx.ml";

/// A column in an ONNX graph: numbers, with NaN for a missing value; or codes with the names of their levels, whose count
/// is the code of a missing value. Free text has no such form, and comes without levels.
pub type GraphColumn<'g> = (Tensor<'g>, Option<&'g [String]>);

/// The types of cells, with ONNX's numbers for them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are ONNX's names")]
pub enum Element {
    Float = 1,
    Int64 = 7,
    String = 8,
    Double = 11,
}

/// A graph that is being built.
#[derive(Default)]
pub struct Graph {
    /// What the names of inner values start with, and no input's does.
    prefix: String,
    built: RefCell<proto::Graph>,
    names: RefCell<Vec<String>>,
    /// Single numbers by their bits, so that each is stored once.
    scalars: RefCell<HashMap<u64, usize>>,
}

impl Graph {
    /// An empty graph, whose inputs will have these names.
    pub fn new(inputs: &[&str]) -> Self {
        let mut prefix = "_".to_owned();
        while inputs.iter().any(|name| name.starts_with(&prefix)) {
            prefix.push('_');
        }
        Self { prefix, ..Self::default() }
    }

    fn value(&self, name: Option<&str>) -> Tensor<'_> {
        let mut names = self.names.borrow_mut();
        let id = names.len();
        names.push(name.map_or_else(|| format!("{}{id}", self.prefix), str::to_owned));
        Tensor { graph: self, id }
    }

    fn name(&self, tensor: Tensor<'_>) -> String {
        self.names.borrow()[tensor.id].clone()
    }

    /// An input of one column.
    pub fn input(&self, name: &str, element: Element, meaning: &str) -> Tensor<'_> {
        self.built.borrow_mut().input.push(describe(name, element, Some(1), meaning));
        self.value(Some(name))
    }

    /// Makes a tensor an output: of so many columns, or a vector. A name that an input has gets `output.` before it.
    pub fn output(
        &self,
        name: &str,
        tensor: Tensor<'_>,
        element: Element,
        width: Option<usize>,
        meaning: &str,
    ) -> String {
        let (mut name, mut built) = (name.to_owned(), self.built.borrow_mut());
        while built.input.iter().any(|input| input.name == name) {
            name.insert_str(0, "output.");
        }
        let (input, output) = (vec![self.name(tensor)], vec![name.clone()]);
        built.node.push(proto::Node { input, output, op_type: "Identity".to_owned(), ..Default::default() });
        built.output.push(describe(&name, element, width, meaning));
        name
    }

    fn node<const N: usize>(
        &self,
        (domain, operator): (&str, &str),
        inputs: &[Tensor<'_>],
        attribute: Vec<Attribute>,
    ) -> [Tensor<'_>; N] {
        let outputs = std::array::from_fn(|_| self.value(None));
        self.built.borrow_mut().node.push(proto::Node {
            input: inputs.iter().map(|&input| self.name(input)).collect(),
            output: outputs.iter().map(|&output| self.name(output)).collect(),
            op_type: operator.to_owned(),
            attribute,
            domain: domain.to_owned(),
        });
        outputs
    }

    /// The one output of a standard operator.
    fn apply(&self, operator: &str, inputs: &[Tensor<'_>], attributes: &[(&str, i64)]) -> Tensor<'_> {
        let attributes = attributes.iter().map(|&(name, value)| Attribute::int(name, value)).collect();
        let [output] = self.node(("", operator), inputs, attributes);
        output
    }

    fn constant(&self, constant: Constant) -> Tensor<'_> {
        let tensor = self.value(None);
        self.built.borrow_mut().initializer.push(Constant { name: self.name(tensor), ..constant });
        tensor
    }

    pub(crate) fn scalar(&self, value: f64) -> Tensor<'_> {
        let mut scalars = self.scalars.borrow_mut();
        let id =
            scalars.entry(value.to_bits()).or_insert_with(|| self.constant(doubles(&[], vec![value])).id);
        Tensor { graph: self, id: *id }
    }

    pub(crate) fn vector(&self, values: impl IntoIterator<Item = f64>) -> Tensor<'_> {
        let values = Vec::from_iter(values);
        self.constant(doubles(&[values.len()], values))
    }

    pub(crate) fn matrix(&self, matrix: &Matrix) -> Tensor<'_> {
        self.constant(doubles(&[matrix.n_rows(), matrix.n_columns()], matrix.values().to_vec()))
    }

    /// A vector of whole numbers.
    pub fn integers(&self, values: impl IntoIterator<Item = i64>) -> Tensor<'_> {
        let int64_data = Vec::from_iter(values);
        self.constant(Constant {
            int64_data: int64_data.clone(),
            ..shaped(Element::Int64, &[int64_data.len()])
        })
    }

    /// A vector of strings.
    pub fn strings(&self, values: &[String]) -> Tensor<'_> {
        self.constant(Constant { string_data: values.to_vec(), ..shaped(Element::String, &[values.len()]) })
    }

    /// Tensors side by side. There is at least one.
    pub(crate) fn join(&self, parts: &[Tensor<'_>]) -> Tensor<'_> {
        self.apply("Concat", parts, &[("axis", 1)])
    }

    /// The content of its file, with this metadata; `None` if it is beyond the 2 GB that the format allows.
    pub fn into_bytes(self, metadata: Vec<(String, String)>) -> Option<Vec<u8>> {
        let set = |(domain, version): (&str, i64)| proto::OperatorSet { domain: domain.to_owned(), version };
        let model = proto::ModelProto {
            ir_version: IR_VERSION,
            producer_name: "metakin".to_owned(),
            producer_version: env!("CARGO_PKG_VERSION").to_owned(),
            graph: Some(proto::Graph { name: "model".to_owned(), ..without_unused(self.built.into_inner()) }),
            opset_import: OPERATOR_SETS.map(set).to_vec(),
            metadata_props: metadata.into_iter().map(|(key, value)| proto::Entry { key, value }).collect(),
        };
        (model.encoded_len() <= i32::MAX as usize).then(|| model.encode_to_vec())
    }
}

/// Leaves out the nodes and constants that no output needs.
fn without_unused(mut graph: proto::Graph) -> proto::Graph {
    let mut needed: std::collections::HashSet<String> =
        graph.output.iter().map(|output| output.name.clone()).collect();
    graph.node.reverse();
    graph.node.retain(|node| {
        let is_needed = node.output.iter().any(|output| needed.contains(output));
        needed.extend(node.input.iter().filter(|_| is_needed).cloned());
        is_needed
    });
    graph.node.reverse();
    graph.initializer.retain(|constant| needed.contains(&constant.name));
    graph
}

fn shaped(element: Element, dims: &[usize]) -> Constant {
    let dims = dims.iter().map(|&length| length as i64).collect();
    Constant { dims, data_type: element as i32, ..Constant::default() }
}

fn doubles(dims: &[usize], double_data: Vec<f64>) -> Constant {
    Constant { double_data, ..shaped(Element::Double, dims) }
}

fn describe(name: &str, element: Element, width: Option<usize>, meaning: &str) -> proto::ValueInfo {
    let rows = proto::Dimension { dim_value: None, dim_param: Some("rows".to_owned()) };
    let columns = width.map(|width| proto::Dimension { dim_value: Some(width as i64), dim_param: None });
    let shape = Some(proto::TensorShape { dim: [rows].into_iter().chain(columns).collect() });
    let tensor_type = Some(proto::TensorType { elem_type: element as i32, shape });
    proto::ValueInfo {
        name: name.to_owned(),
        of_type: Some(proto::Type { tensor_type }),
        doc_string: meaning.to_owned(),
    }
}

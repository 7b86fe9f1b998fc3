//! The values of a graph, and their arithmetic.

use std::ops::{Add, Div, Mul, Sub};

use super::proto::Attribute;
use super::{Element, Graph, ML};
use crate::numeric::Matrix;
use crate::numeric::linalg::dot;

/// A squared distance below this share of the two rows' squared lengths is rounding, and counts as zero.
const ROUNDING: f64 = 1e-13;

/// A value of a graph. Unless something else is said, it is a matrix of doubles with a row for each row of the input.
#[derive(Clone, Copy)]
pub struct Tensor<'g> {
    pub(crate) graph: &'g Graph,
    pub(super) id: usize,
}

/// A tensor, or a number that stands for one.
pub trait Operand<'g> {
    /// It as a tensor of this graph.
    fn within(self, graph: &'g Graph) -> Tensor<'g>;
}

impl<'g> Operand<'g> for Tensor<'g> {
    fn within(self, _: &'g Graph) -> Self {
        self
    }
}

impl<'g> Operand<'g> for f64 {
    fn within(self, graph: &'g Graph) -> Tensor<'g> {
        graph.scalar(self)
    }
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident),+) => {$(
        impl<'g, T: Operand<'g>> $operator<T> for Tensor<'g> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.with(stringify!($operator), other)
            }
        }
    )+};
}

arithmetic!(Add add, Sub sub, Mul mul, Div div);

impl<'g> Tensor<'g> {
    /// An operator of one input, such as `Exp`.
    pub(crate) fn map(self, operator: &str) -> Self {
        self.graph.apply(operator, &[self], &[])
    }

    /// An operator of two inputs, such as `Max` or `Greater`. It broadcasts.
    pub(crate) fn with(self, operator: &str, other: impl Operand<'g>) -> Self {
        self.graph.apply(operator, &[self, other.within(self.graph)], &[])
    }

    pub(crate) fn clamp(self, least: impl Operand<'g>, greatest: impl Operand<'g>) -> Self {
        self.with("Max", least).with("Min", greatest)
    }

    /// Of truth values: `yes` where they hold, and else `no`.
    pub(crate) fn choose(self, yes: impl Operand<'g>, no: impl Operand<'g>) -> Self {
        self.graph.apply("Where", &[self, yes.within(self.graph), no.within(self.graph)], &[])
    }

    /// The tensor with this in place of NaN.
    pub(crate) fn or(self, fill: f64) -> Self {
        self.map("IsNaN").choose(fill, self)
    }

    pub(crate) fn cast(self, element: Element) -> Self {
        self.graph.apply("Cast", &[self], &[("to", element as i64)])
    }

    /// Truth values as 0 and 1, or any other numbers as doubles.
    pub(crate) fn doubles(self) -> Self {
        self.cast(Element::Double)
    }

    /// Each row's cells in this shape.
    pub fn reshape(self, shape: &[usize]) -> Self {
        let shape = [0].into_iter().chain(shape.iter().map(|&length| length as i64));
        self.with("Reshape", self.graph.integers(shape))
    }

    /// These columns.
    pub fn columns(self, columns: impl IntoIterator<Item = usize>) -> Self {
        let columns = self.graph.integers(columns.into_iter().map(|column| column as i64));
        self.graph.apply("Gather", &[self, columns], &[("axis", 1)])
    }

    /// Its entries or rows at these whole numbers, in their shape.
    pub fn at(self, places: Self) -> Self {
        self.with("Gather", places)
    }

    /// Of a column of whole numbers: those rows of a table.
    pub(crate) fn rows_of(self, table: &Matrix) -> Self {
        self.graph.matrix(table).at(self.reshape(&[]))
    }

    /// For each row, its own cells at its own places.
    pub(crate) fn take(self, places: Self) -> Self {
        self.graph.apply("GatherElements", &[self, places], &[("axis", 1)])
    }

    /// `ReduceSum`, `ReduceMin` or `ReduceMax` of each row of a matrix, as a column.
    pub(crate) fn reduce(self, operator: &str) -> Self {
        self.with(operator, self.graph.integers([1]))
    }

    /// A reduction along one axis of a cube, which gives a matrix.
    pub(crate) fn collapse(self, operator: &str, axis: i64) -> Self {
        self.graph.apply(operator, &[self, self.graph.integers([axis])], &[("keepdims", 0)])
    }

    /// The place of each row's greatest cell, as a column; the first on a tie.
    pub(crate) fn argmax(self) -> Self {
        self.graph.apply("ArgMax", &[self], &[("axis", 1)])
    }

    /// The places of each row's `k` least cells; the earlier on a tie.
    pub(crate) fn least(self, k: usize) -> Self {
        let inputs = [self, self.graph.integers([k as i64])];
        let [_, places] = self.graph.node(("", "TopK"), &inputs, vec![Attribute::int("largest", 0)]);
        places
    }

    /// Its rows' products with each row of a matrix.
    pub(crate) fn row_products(self, rows: &Matrix) -> Self {
        let transposed =
            Matrix::from_fn(rows.n_columns(), rows.n_rows(), |column, row| rows.row(row)[column]);
        self.with("MatMul", self.graph.matrix(&transposed))
    }

    /// A layer with a row of weights and an intercept for each output.
    pub(crate) fn linear(self, weights: &Matrix, intercepts: &[f64]) -> Self {
        self.row_products(weights) + self.graph.vector(intercepts.iter().copied())
    }

    /// Its rows' squared distances to each row of a matrix.
    pub(crate) fn squared_distances(self, rows: &Matrix) -> Self {
        let lengths =
            (self * self).reduce("ReduceSum") + self.graph.vector(rows.rows().map(|row| dot(row, row)));
        let squares = lengths - self.row_products(rows) * 2.0;
        squares.with("Less", lengths * ROUNDING).choose(0.0, squares)
    }

    /// These numbers, once for each of its rows.
    pub(crate) fn repeat(self, numbers: &[f64]) -> Self {
        let rows = self.graph.apply("Shape", &[self], &[("end", 1)]);
        let shape = self.graph.apply("Concat", &[rows, self.graph.integers([1])], &[("axis", 0)]);
        self.graph.vector(numbers.iter().copied()).with("Expand", shape)
    }

    /// Of truth values in so many columns, of which the first always holds: the row and the column of each that holds, as
    /// vectors. Third, for each cell, the place in those of the last that holds up to it.
    pub(crate) fn listed(self, width: usize) -> (Self, Self, Self) {
        let (graph, flat) = (self.graph, self.with("Reshape", self.graph.integers([-1])));
        let cells = flat.map("NonZero").with("Reshape", graph.integers([-1]));
        let first_axis = graph.integers([0]).map("Squeeze");
        let places = flat.cast(Element::Int64).with("CumSum", first_axis) - graph.integers([1]);
        let (rows, columns) =
            (cells / graph.integers([width as i64]), cells.with("Mod", graph.integers([width as i64])));
        (rows, columns, places.with("Reshape", self.map("Shape")))
    }

    /// Its numbers with NaN for any of these.
    pub fn without(self, marks: &[f64]) -> Self {
        marks.iter().fold(self, |cells, &mark| cells.with("Equal", mark).choose(f64::NAN, cells))
    }

    /// Its numbers with these for minus and plus infinity.
    pub fn with_finite(self, [below, above]: [f64; 2]) -> Self {
        self.with("Less", f64::MIN).choose(below, self.with("Greater", f64::MAX).choose(above, self))
    }

    /// Of strings: each one's code, or `default`.
    pub fn look_up(self, codes: Vec<(String, u32)>, default: usize) -> Self {
        let (mut keys, mut codes): (Vec<_>, Vec<_>) =
            codes.into_iter().map(|(key, code)| (key, i64::from(code))).unzip();
        if keys.is_empty() {
            // The operator needs a key.
            (keys, codes) = (vec![String::new()], vec![default as i64]);
        }
        self.encode(Attribute::strings("keys_strings", keys), codes, default)
    }

    /// Of whole numbers: each one's position among these, or else their count.
    pub(crate) fn position_among(self, keys: Vec<i64>) -> Self {
        let count = keys.len();
        // The operator needs a key.
        let keys = if keys.is_empty() { vec![0] } else { keys };
        self.encode(Attribute::ints("keys_int64s", keys), (0..count.max(1) as i64).collect(), count)
    }

    fn encode(self, keys: Attribute, codes: Vec<i64>, default: usize) -> Self {
        let attributes = vec![
            keys,
            Attribute::ints("values_int64s", codes),
            Attribute::int("default_int64", default as i64),
        ];
        let [codes] = self.graph.node((ML, "LabelEncoder"), &[self], attributes);
        codes
    }
}

//! A network that reads each number through waves of it too (Gorishniy et al., 2022), with SiLU between its layers.

use serde::{Deserialize, Serialize};

use crate::numeric::Matrix;
use crate::numeric::graph::Tensor;
use crate::numeric::linalg::{Product, add_scaled, narrow_product};
use crate::numeric::simd::periodic::{Dropout, activate, waves};
use crate::predictors::follow::{Follow, by_sums};
use crate::predictors::{Predict, n_logits};

/// An input counts up to this size.
const MAX_INPUT: f64 = 30.0;

/// Rows pass in batches of at most so many, which are filled up to a multiple of the second number.
pub(crate) const BATCH: usize = 256;
const LANES: usize = 16;

/// The first layer reads the inputs and then the embeddings, each times its scale.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PeriodicNetwork {
    /// The columns that have an embedding, the waves of each, and the numbers that those are mixed into.
    pub embedded: Vec<usize>,
    pub n_waves: usize,
    pub n_mixes: usize,
    /// In turns, for each embedded column and wave.
    pub frequencies: Vec<f32>,
    pub phases: Vec<f32>,
    /// For each embedded column and mix, a weight for each wave.
    pub mixes: Vec<f32>,
    pub scales: Vec<f32>,
    pub layers: Vec<DenseLayer>,
}

/// A row of weights and an intercept for each unit.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct DenseLayer {
    pub weights: Vec<f32>,
    pub intercepts: Vec<f32>,
}

/// What a batch gives on its way through a network. Each list has a run of `n_rows` values for each unit.
#[derive(Default)]
pub(crate) struct Pass {
    pub n_rows: usize,
    /// The inputs and the embeddings, before their scales.
    pub unscaled: Vec<f32>,
    pub sines: Vec<f32>,
    pub sine_slopes: Vec<f32>,
    /// What each layer reads, and then the scores.
    pub values: Vec<Vec<f32>>,
    /// The derivatives of each hidden layer's activations.
    pub slopes: Vec<Vec<f32>>,
}

impl DenseLayer {
    pub(crate) fn n_inputs(&self) -> usize {
        self.weights.len() / self.intercepts.len()
    }
}

impl PeriodicNetwork {
    /// Passes these rows through. Each hidden layer asks `dropout` what to drop.
    pub(crate) fn forward(
        &self,
        x: &Matrix,
        rows: &[usize],
        pass: &mut Pass,
        mut dropout: impl FnMut() -> Dropout,
    ) {
        let n_rows = rows.len().next_multiple_of(LANES);
        pass.n_rows = n_rows;
        self.embed(x, rows, pass);
        pass.values.resize_with(self.layers.len() + 1, Vec::new);
        pass.slopes.resize_with(self.layers.len() - 1, Vec::new);
        pass.values[0].clone_from(&pass.unscaled);
        for (run, scale) in pass.values[0].chunks_mut(n_rows).zip(&self.scales) {
            run.iter_mut().for_each(|value| *value *= scale);
        }
        for (index, layer) in self.layers.iter().enumerate() {
            let [inputs, outputs] =
                pass.values.get_disjoint_mut([index, index + 1]).expect("each layer has a list");
            outputs.resize(layer.intercepts.len() * n_rows, 0.0);
            narrow_product(outputs, &layer.weights, inputs, layer.n_inputs(), Product::Plain);
            if let Some(slopes) = pass.slopes.get_mut(index) {
                slopes.resize(outputs.len(), 0.0);
                activate(outputs, slopes, &layer.intercepts, dropout());
            } else {
                for (run, intercept) in outputs.chunks_mut(n_rows).zip(&layer.intercepts) {
                    run.iter_mut().for_each(|value| *value += intercept);
                }
            }
        }
    }

    /// The scores of rows that have these products with the first layer's weights.
    fn after_first_layer(&self, sums: &Matrix) -> Matrix {
        let n_rows = sums.n_rows().next_multiple_of(LANES);
        let (mut values, mut slopes) = (vec![0.0; sums.n_columns() * n_rows], Vec::new());
        for (unit, run) in values.chunks_mut(n_rows).enumerate() {
            run.iter_mut().zip(sums.column(unit)).for_each(|(value, sum)| *value = sum as f32);
        }
        for (before, layer) in self.layers.iter().zip(&self.layers[1..]) {
            slopes.resize(values.len(), 0.0);
            activate(&mut values, &mut slopes, &before.intercepts, Dropout::NONE);
            let mut next = vec![0.0; layer.intercepts.len() * n_rows];
            narrow_product(&mut next, &layer.weights, &values, layer.n_inputs(), Product::Plain);
            values = next;
        }
        let intercepts = &self.layers[self.layers.len() - 1].intercepts;
        Matrix::from_fn(sums.n_rows(), intercepts.len(), |row, score| {
            (values[score * n_rows + row] + intercepts[score]).into()
        })
    }

    fn embed(&self, x: &Matrix, rows: &[usize], pass: &mut Pass) {
        let (n_rows, n_waves, n_mixes) = (pass.n_rows, self.n_waves, self.n_mixes);
        pass.unscaled.clear();
        pass.unscaled.resize(self.scales.len() * n_rows, 0.0);
        pass.sines.resize(self.frequencies.len() * n_rows, 0.0);
        pass.sine_slopes.resize(pass.sines.len(), 0.0);
        let (inputs, embeddings) = pass.unscaled.split_at_mut(x.n_columns() * n_rows);
        for (place, &row) in rows.iter().enumerate() {
            let cells = inputs[place..].iter_mut().step_by(n_rows).zip(x.row(row));
            cells.for_each(|(out, value)| *out = value.clamp(-MAX_INPUT, MAX_INPUT) as f32);
        }
        for (index, &column) in self.embedded.iter().enumerate() {
            let own = index * n_waves..(index + 1) * n_waves;
            let runs = own.start * n_rows..own.end * n_rows;
            let (sines, slopes) = (&mut pass.sines[runs.clone()], &mut pass.sine_slopes[runs]);
            let values = &inputs[column * n_rows..][..n_rows];
            waves(sines, slopes, values, &self.frequencies[own.clone()], &self.phases[own.clone()]);
            let mixed = &mut embeddings[index * n_mixes * n_rows..][..n_mixes * n_rows];
            narrow_product(
                mixed,
                &self.mixes[own.start * n_mixes..own.end * n_mixes],
                sines,
                n_waves,
                Product::Plain,
            );
        }
    }
}

fn wide(values: &[f32]) -> Vec<f64> {
    values.iter().map(|&value| value.into()).collect()
}

impl Predict for PeriodicNetwork {
    fn is_sound(&self, width: usize, n_classes: usize) -> bool {
        let n_embedded = self.embedded.len();
        let outputs =
            self.layers.iter().try_fold(self.scales.len(), |n_inputs, DenseLayer { weights, intercepts }| {
                (!intercepts.is_empty() && weights.len() == intercepts.len() * n_inputs)
                    .then_some(intercepts.len())
            });
        [self.n_waves, self.n_mixes].iter().all(|count| (1..=1024).contains(count))
            && self.embedded.iter().all(|&column| column < width)
            && [self.frequencies.len(), self.phases.len()] == [n_embedded * self.n_waves; 2]
            && self.mixes.len() == self.phases.len() * self.n_mixes
            && self.scales.len() == width + n_embedded * self.n_mixes
            && !self.layers.is_empty()
            && outputs == Some(n_logits(n_classes))
    }

    fn n_logits(&self) -> Option<usize> {
        Some(self.layers.last()?.intercepts.len())
    }

    fn size(&self) -> usize {
        let dense: usize = self.layers.iter().map(|layer| layer.weights.len() + layer.intercepts.len()).sum();
        dense + 2 * self.phases.len() + self.mixes.len() + self.scales.len()
    }

    fn scores(&self, x: &Matrix) -> Matrix {
        let (mut pass, n_scores) = (Pass::default(), self.n_logits().unwrap_or(0));
        let mut scores = Vec::with_capacity(x.n_rows() * n_scores);
        for rows in Vec::from_iter(0..x.n_rows()).chunks(BATCH) {
            crate::base::runtime::checkpoint();
            self.forward(x, rows, &mut pass, || Dropout::NONE);
            let of_row = |place: usize| pass.values[self.layers.len()][place..].iter().step_by(pass.n_rows);
            scores.extend((0..rows.len()).flat_map(of_row).map(|&score| f64::from(score)));
        }
        Matrix::new(x.n_rows(), n_scores, scores)
    }

    fn follow(&self, x: &Matrix) -> Option<Box<dyn Follow + '_>> {
        let (first, width, n_waves, n_mixes) = (&self.layers[0], x.n_columns(), self.n_waves, self.n_mixes);
        let by_input = Matrix::from_fn(self.scales.len(), first.intercepts.len(), |input, unit| {
            (first.weights[unit * self.scales.len() + input] * self.scales[input]).into()
        });
        let mut embeddings = vec![Vec::new(); width];
        self.embedded.iter().enumerate().for_each(|(index, &column)| embeddings[column].push(index));
        let add = move |sums: &mut [f64], column: usize, cell: f64, sign: f64| {
            let cell = cell.clamp(-MAX_INPUT, MAX_INPUT);
            add_scaled(sums, sign * cell, by_input.row(column));
            for index in &embeddings[column] {
                let own = index * n_waves..(index + 1) * n_waves;
                let turns =
                    Vec::from_iter(own.map(|wave| self.frequencies[wave] * cell as f32 + self.phases[wave]));
                let [mut sines, mut slopes] = [(); 2].map(|()| vec![0.0; n_waves]);
                waves(&mut sines, &mut slopes, &turns, &[1.0], &[0.0]);
                for mix in index * n_mixes..(index + 1) * n_mixes {
                    let mixed: f32 = self.mixes[mix * n_waves..]
                        .iter()
                        .zip(&sines)
                        .map(|(weight, sine)| weight * sine)
                        .sum();
                    add_scaled(sums, sign * f64::from(mixed), by_input.row(width + mix));
                }
            }
        };
        by_sums(x, vec![0.0; first.intercepts.len()], add, |sums| self.after_first_layer(&sums))
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let (graph, x) = (x.graph, x.clamp(-MAX_INPUT, MAX_INPUT));
        let embedding = |(index, &column): (usize, &usize)| {
            let own = |all: &[f32], length: usize| wide(&all[index * length..][..length]);
            let turns = x.columns([column]) * graph.vector(own(&self.frequencies, self.n_waves))
                + graph.vector(own(&self.phases, self.n_waves));
            let mixes =
                Matrix::new(self.n_mixes, self.n_waves, own(&self.mixes, self.n_mixes * self.n_waves));
            (turns * std::f64::consts::TAU).map("Sin").row_products(&mixes)
        };
        let parts = Vec::from_iter([x].into_iter().chain(self.embedded.iter().enumerate().map(embedding)));
        let silu = |sums: Tensor<'g>| sums / ((sums * -1.0).with("Min", 30.0).map("Exp") + 1.0);
        let inputs = graph.join(&parts) * graph.vector(wide(&self.scales));
        self.layers.iter().enumerate().fold(inputs, |values, (index, layer)| {
            let weights = Matrix::new(layer.intercepts.len(), layer.n_inputs(), wide(&layer.weights));
            if index > 0 { silu(values) } else { values }.linear(&weights, &wide(&layer.intercepts))
        })
    }
}

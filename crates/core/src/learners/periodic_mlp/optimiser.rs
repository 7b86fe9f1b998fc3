//! The steps of a network's parameters: Muon's for the hidden layers (Jordan et al., 2024), and Adam's for the rest.

use rayon::prelude::*;

use super::plan::ROUNDS;
use crate::numeric::linalg::{Product, narrow_product};
use crate::numeric::simd::deep::{descend, lane_dot};
use crate::numeric::simd::periodic::combine;
use crate::predictors::network::periodic::PeriodicNetwork;

const MOMENTUM: f32 = 0.9;

/// The rates of the embeddings and of the inputs' scales, as multiples of that of the weights.
const OF_EMBEDDINGS: f32 = 0.2;
const OF_SCALES: f32 = 3.0;

/// A step of Muon has about this root mean square, as one of Adam has.
const STEP_SIZE: f32 = 0.2;

/// The odd polynomial that draws a matrix's singular values towards 1.
const POLYNOMIAL: [f32; 3] = [3.4445, -4.775, 2.0315];

/// What a list of parameters does in the network.
#[derive(Clone, Copy)]
pub(super) enum Role {
    /// The weights of a hidden layer of so many units.
    Hidden(usize),
    Embedding,
    Scales,
    Other,
}

/// Every list of parameters, with its role.
pub(super) fn parts(network: &mut PeriodicNetwork) -> Vec<(Role, &mut [f32])> {
    let PeriodicNetwork { frequencies, phases, mixes, scales, layers, .. } = network;
    let (mut parts, n_layers) = (vec![(Role::Scales, &mut scales[..])], layers.len());
    parts.extend([frequencies, phases, mixes].map(|values| (Role::Embedding, &mut values[..])));
    for (index, layer) in layers.iter_mut().enumerate() {
        let role = if index + 1 < n_layers { Role::Hidden(layer.intercepts.len()) } else { Role::Other };
        parts.extend([(role, &mut layer.weights[..]), (Role::Other, &mut layer.intercepts[..])]);
    }
    parts
}

/// The moments of one list's gradient, and room for orthogonalising it.
struct Moments {
    moments: [Vec<f32>; 2],
    gram: Vec<f32>,
    square: Vec<f32>,
}

pub(super) struct Optimiser {
    decay: f32,
    moments: Vec<Moments>,
}

impl Optimiser {
    pub(super) fn new(network: &mut PeriodicNetwork, decay: f32) -> Self {
        let zeros = |(_, values): (Role, &mut [f32])| Moments {
            moments: [(); 2].map(|()| vec![0.0; values.len()]),
            gram: Vec::new(),
            square: Vec::new(),
        };
        Self { decay, moments: parts(network).into_iter().map(zeros).collect() }
    }

    /// Takes the step with this number, from 1, and at this rate. It uses up the gradient.
    pub(super) fn step(
        &mut self,
        network: &mut PeriodicNetwork,
        gradient: &mut PeriodicNetwork,
        number: i32,
        rate: f32,
    ) {
        let (decay, unbiased) =
            (self.decay, rate * (1.0 - 0.95f32.powi(number)).sqrt() / (1.0 - 0.9f32.powi(number)));
        let all = parts(network).into_par_iter().zip(parts(gradient)).zip(&mut self.moments);
        all.with_max_len(1).for_each(|(((role, values), (_, gradient)), own)| match role {
            Role::Hidden(n_units) => {
                combine(&mut own.moments[0], MOMENTUM, gradient, 1.0);
                combine(gradient, 1.0, &own.moments[0], MOMENTUM);
                own.orthogonalise(gradient, n_units);
                let longer = n_units.max(values.len() / n_units) as f32;
                combine(values, 1.0 - rate * decay, gradient, -rate * STEP_SIZE * longer.sqrt());
            }
            Role::Embedding => descend(values, gradient, &mut own.moments, OF_EMBEDDINGS * unbiased),
            Role::Scales => descend(values, gradient, &mut own.moments, OF_SCALES * unbiased),
            Role::Other => descend(values, gradient, &mut own.moments, unbiased),
        });
    }
}

impl Moments {
    /// Brings the singular values of a matrix with so many rows near 1, by the iteration of Newton and Schulz.
    fn orthogonalise(&mut self, matrix: &mut [f32], n_rows: usize) {
        let Self { moments: [_, next], gram, square } = self;
        let (n_columns, [linear, cubic, quintic]) = (matrix.len() / n_rows, POLYNOMIAL);
        let (side, norm) = (n_rows.min(n_columns), lane_dot(matrix, matrix).sqrt() + 1e-12);
        matrix.iter_mut().for_each(|value| *value /= norm);
        gram.resize(side * side, 0.0);
        square.resize(side * side, 0.0);
        for _ in 0..ROUNDS {
            match side == n_rows {
                true => narrow_product(gram, matrix, matrix, n_columns, Product::OfRows),
                false => narrow_product(gram, matrix, matrix, n_rows, Product::OfColumns),
            }
            narrow_product(square, gram, gram, side, Product::Plain);
            combine(square, quintic, gram, cubic);
            match side == n_rows {
                true => narrow_product(next, square, matrix, side, Product::Plain),
                false => narrow_product(next, matrix, square, side, Product::Plain),
            }
            combine(matrix, linear, next, 1.0);
        }
    }
}

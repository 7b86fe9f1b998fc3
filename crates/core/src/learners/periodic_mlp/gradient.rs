//! The gradient of a network's loss on some rows, by backpropagation.

use crate::numeric::linalg::{Product, narrow_product};
use crate::numeric::simd::deep::lane_dot;
use crate::numeric::simd::periodic::pass_back;
use crate::predictors::network::periodic::{Pass, PeriodicNetwork};

/// One thread's part of a step.
pub(super) struct Shard {
    pub pass: Pass,
    /// It has the network's shape.
    pub gradient: PeriodicNetwork,
    /// The derivatives of the loss by one layer's sums, and room for those by what the layer reads.
    pub errors: Vec<f32>,
    earlier: Vec<f32>,
}

impl Shard {
    pub(super) fn new(network: &PeriodicNetwork) -> Self {
        Self { pass: Pass::default(), gradient: network.clone(), errors: Vec::new(), earlier: Vec::new() }
    }

    /// Sets the gradient, from a pass through the network and the errors of its scores.
    pub(super) fn backward(&mut self, network: &PeriodicNetwork) {
        let Self { pass, gradient, errors, earlier } = self;
        let n_rows = pass.n_rows;
        for (index, (layer, gradient)) in network.layers.iter().zip(&mut gradient.layers).enumerate().rev() {
            if let Some(slopes) = pass.slopes.get(index) {
                pass_back(errors, slopes, &mut gradient.intercepts);
            } else {
                gradient
                    .intercepts
                    .iter_mut()
                    .zip(errors.chunks(n_rows))
                    .for_each(|(sum, run)| *sum = run.iter().sum());
            }
            narrow_product(&mut gradient.weights, errors, &pass.values[index], n_rows, Product::OfRows);
            earlier.resize(pass.values[index].len(), 0.0);
            narrow_product(earlier, &layer.weights, errors, layer.intercepts.len(), Product::OfColumns);
            std::mem::swap(errors, earlier);
        }
        let runs = errors.chunks_mut(n_rows).zip(pass.unscaled.chunks(n_rows));
        for ((gradient, scale), (errors, values)) in gradient.scales.iter_mut().zip(&network.scales).zip(runs)
        {
            *gradient = lane_dot(errors, values);
            errors.iter_mut().for_each(|error| *error *= scale);
        }
        self.through_embeddings(network);
    }

    fn through_embeddings(&mut self, network: &PeriodicNetwork) {
        let Self { pass, gradient, errors, earlier } = self;
        let (n_rows, n_waves, n_mixes) = (pass.n_rows, network.n_waves, network.n_mixes);
        let of_embeddings =
            errors[errors.len() - network.embedded.len() * n_mixes * n_rows..].chunks(n_mixes * n_rows);
        earlier.resize(n_waves * n_rows, 0.0);
        for (index, (&column, errors)) in network.embedded.iter().zip(of_embeddings).enumerate() {
            let own = index * n_waves..(index + 1) * n_waves;
            let (mixes, runs) =
                (own.start * n_mixes..own.end * n_mixes, own.start * n_rows..own.end * n_rows);
            narrow_product(
                &mut gradient.mixes[mixes.clone()],
                errors,
                &pass.sines[runs.clone()],
                n_rows,
                Product::OfRows,
            );
            narrow_product(earlier, &network.mixes[mixes], errors, n_mixes, Product::OfColumns);
            pass_back(earlier, &pass.sine_slopes[runs], &mut gradient.phases[own.clone()]);
            let values = &pass.unscaled[column * n_rows..][..n_rows];
            for (gradient, run) in gradient.frequencies[own].iter_mut().zip(earlier.chunks(n_rows)) {
                *gradient = lane_dot(run, values);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::optimiser::parts;
    use super::super::plan::{NetworkPlan, SETTINGS};
    use super::super::run::initial;
    use super::*;
    use crate::base::random::{normal, stream};
    use crate::numeric::Matrix;
    use crate::numeric::simd::periodic::Dropout;
    use crate::predictors::Predict;

    #[test]
    fn the_gradient_is_that_of_finite_differences() {
        let mut random = stream(0, "test", 0);
        let x = Matrix::from_fn(
            32,
            3,
            |row, column| if column == 1 { (row % 2) as f64 } else { normal(&mut random) },
        );
        let plan = NetworkPlan { units: 5, layers: 2, ..NetworkPlan::of(SETTINGS, 32.0) };
        let mut network = initial(&x, 3, plan, &mut random);
        network.layers[2].weights.iter_mut().for_each(|weight| *weight = normal(&mut random) as f32);
        assert_eq!(network.embedded, [0, 2]);

        // The loss is half the sum of the squared scores, so their errors are the scores themselves.
        let mut shard = Shard::new(&network);
        network.forward(&x, &Vec::from_iter(0..32), &mut shard.pass, || Dropout::NONE);
        shard.errors.clone_from(&shard.pass.values[3]);
        shard.backward(&network);
        for (part, (_, gradients)) in parts(&mut shard.gradient).into_iter().enumerate() {
            for (place, &found) in gradients.iter().enumerate() {
                let [up, down] = [1e-3, -1e-3].map(|change| {
                    let mut changed = network.clone();
                    parts(&mut changed)[part].1[place] += change;
                    changed.scores(&x).values().iter().map(|score| score * score / 2.0).sum::<f64>()
                });
                let due = (up - down) / 2e-3;
                assert!(
                    (f64::from(found) - due).abs() < 0.01 * (1.0 + due.abs()),
                    "{part}, {place}: {found} for {due}"
                );
            }
        }
    }
}

//! A machine with an RBF kernel for each pair of classes.

use serde::{Deserialize, Serialize};

use crate::numeric::Matrix;
use crate::numeric::distance::{Pairs, Panel, WholeRow};
use crate::numeric::graph::Tensor;
use crate::numeric::simd::{SquaredEuclidean, decay};
use crate::numeric::statistics::{argmax, softmax};
use crate::predictors::Predict;
use crate::predictors::follow::{Follow, by_distances};
use std::collections::BTreeMap;

/// The machine of one pair of classes. A positive decision is a vote for the first.
#[derive(Serialize, Deserialize)]
pub(crate) struct Machine {
    pub classes: [usize; 2],
    /// Support vectors with their signed coefficients.
    pub terms: Vec<(u32, f32)>,
    pub intercept: f32,
}

/// A class's share is the softmax of its smallest margin against any other.
#[derive(Serialize, Deserialize)]
pub(crate) struct SupportVectors {
    pub support: Panel<f32>,
    pub gamma: f32,
    pub machines: Vec<Machine>,
    pub n_classes: usize,
}

impl SupportVectors {
    /// A row's shares, from its squared distances to the support vectors. Those are overwritten.
    fn shares(&self, kernel: &mut [f32]) -> Vec<f64> {
        decay(kernel, self.gamma);
        let (mut votes, mut margins) = (vec![0; self.n_classes], vec![f64::MAX; self.n_classes]);
        for Machine { classes, terms, intercept } in &self.machines {
            let sum: f32 =
                terms.iter().map(|&(place, coefficient)| coefficient * kernel[place as usize]).sum();
            let decision = f64::from(sum + intercept);
            votes[classes[usize::from(decision <= 0.0)]] += 1;
            margins[classes[0]] = margins[classes[0]].min(decision);
            margins[classes[1]] = margins[classes[1]].min(-decision);
        }
        // A class that beats all others has the only positive margin. If none does, the vote still decides.
        let (winner, widest) = (argmax(&votes), argmax(&margins));
        if winner != widest {
            margins[winner] = margins[widest] + 1e-6;
        }
        softmax(&mut margins);
        margins
    }
}

impl Predict for SupportVectors {
    fn is_sound(&self, width: usize, n_classes: usize) -> bool {
        let fits = |machine: &Machine| {
            machine.classes.iter().all(|&class| class < n_classes)
                && machine.terms.iter().all(|&(place, _)| (place as usize) < self.support.n_rows())
        };
        self.n_classes == n_classes && self.support.n_columns() == width && self.machines.iter().all(fits)
    }

    fn size(&self) -> usize {
        self.support.n_rows()
    }

    fn scores(&self, x: &Matrix) -> Matrix {
        let vote =
            WholeRow::new(self.support.n_rows(), |_, kernel: &mut [f32], (): &mut ()| self.shares(kernel));
        let shares = Pairs::between(&Panel::of(x), &self.support).reduce::<SquaredEuclidean, _>(&vote);
        Matrix::new(x.n_rows(), self.n_classes, shares.concat())
    }

    fn follow(&self, x: &Matrix) -> Option<Box<dyn Follow + '_>> {
        let shares =
            |squares: &mut [f64]| self.shares(&mut Vec::from_iter(squares.iter().map(|&own| own as f32)));
        by_distances(x, &self.support.to_matrix(), |_| 1.0, shares)
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let (n_classes, graph) = (self.n_classes, x.graph);
        let kernel = (x.squared_distances(&self.support.to_matrix()) * -f64::from(self.gamma)).map("Exp");
        // For each class: its support vectors, each with its coefficient against each other class.
        let mut by_class = vec![BTreeMap::<u32, Vec<f64>>::new(); n_classes];
        let mut intercepts = Matrix::zeros(n_classes, n_classes);
        for &Machine { classes, ref terms, intercept } in &self.machines {
            for &(place, coefficient) in terms {
                let side = usize::from(coefficient < 0.0);
                by_class[classes[side]].entry(place).or_insert_with(|| vec![0.0; n_classes])
                    [classes[1 - side]] = coefficient.abs().into();
            }
            intercepts.row_mut(classes[0])[classes[1]] = intercept.into();
        }
        let pull = |own: &BTreeMap<u32, Vec<f64>>| {
            let coefficients = Matrix::new(own.len(), n_classes, own.values().flatten().copied().collect());
            let pulls = || {
                kernel
                    .columns(own.keys().map(|&place| place as usize))
                    .with("MatMul", graph.matrix(&coefficients))
            };
            if own.is_empty() { x.repeat(&vec![0.0; n_classes]) } else { pulls() }
        };
        // Each class's decision against each other one.
        let pulls = graph.join(&Vec::from_iter(by_class.iter().map(pull)))
            + graph.vector(intercepts.values().iter().copied());
        let mirrored = (0..n_classes * n_classes).map(|pair| pair % n_classes * n_classes + pair / n_classes);
        let itself = Matrix::from_fn(n_classes, n_classes, |a, b| if a == b { f64::MAX } else { 0.0 });
        let decisions =
            (pulls - pulls.columns(mirrored)).reshape(&[n_classes, n_classes]) + graph.matrix(&itself);
        let margins = decisions.collapse("ReduceMin", 2);
        let winner = decisions.with("Greater", 0.0).doubles().collapse("ReduceSum", 2).argmax();
        let is_raised = winner
            .with("Equal", graph.integers(0..n_classes as i64))
            .with("And", winner.with("Equal", margins.argmax()).map("Not"));
        is_raised.choose(margins.reduce("ReduceMax") + 1e-6, margins).map("Softmax")
    }
}

//! Extra trees that regress the learners' regrets on meta-features.

use rand::RngExt;
use rayon::prelude::*;

use super::{Advice, Adviser, Space};
use crate::base::random::{Stream, stream};
use crate::meta::experience::{Case, Part, Profile, family_weights};
use crate::numeric::Matrix;
use crate::numeric::linalg::{add_scaled, dot};
use crate::numeric::statistics::extremes;

const TREES: usize = 300;
const MIN_LEAF: usize = 2;

enum Node {
    Split { feature: usize, threshold: f64, sides: Box<[Node; 2]> },
    Leaf(Vec<f64>),
}

pub(super) struct RegretForest {
    part: Part,
    space: Space,
    trees: Vec<Node>,
}

struct Examples<'a> {
    points: &'a Matrix,
    regrets: Vec<Vec<f64>>,
    weights: Vec<f64>,
}

impl RegretForest {
    pub(super) fn fit(cases: &[&Case<'_>], part: Part, seed: u64) -> Self {
        let space = Space::scaled(&cases.iter().map(|case| case.part(part).to_vec()).collect::<Vec<_>>());
        let regrets = cases.iter().map(|case| case.regrets()).collect();
        let examples = Examples { points: space.points(), regrets, weights: family_weights(cases) };
        let grow =
            |tree| examples.grow(Vec::from_iter(0..cases.len()), &mut stream(seed, "regret forest", tree));
        Self { trees: (0..TREES).into_par_iter().map(grow).collect(), part, space }
    }
}

impl Examples<'_> {
    /// The weighted mean regrets of these tasks, and their weight.
    fn mean<'t>(&self, tasks: impl Iterator<Item = &'t usize>) -> (Vec<f64>, f64) {
        let (mut sums, mut total) = (vec![0.0; self.regrets[0].len()], 0.0);
        for &task in tasks {
            add_scaled(&mut sums, self.weights[task], &self.regrets[task]);
            total += self.weights[task];
        }
        (sums.into_iter().map(|sum| sum / total).collect(), total)
    }

    /// Takes the best of random cuts on a third of the features.
    fn grow(&self, tasks: Vec<usize>, random: &mut Stream) -> Node {
        let (n_features, mut best) = (self.points.n_columns(), None);
        for _ in 0..if tasks.len() < 2 * MIN_LEAF { 0 } else { n_features.div_ceil(3) } {
            let feature = random.random_range(0..n_features);
            let value = |task: &usize| self.points.row(*task)[feature];
            let (least, greatest) = extremes(tasks.iter().map(value));
            let threshold = least + (greatest - least) * random.random::<f64>();
            let side = |above: bool| tasks.iter().filter(move |task| (value(task) > threshold) == above);
            if side(false).count().min(side(true).count()) >= MIN_LEAF {
                let improvement: f64 = [false, true]
                    .map(|above| self.mean(side(above)))
                    .iter()
                    .map(|(mean, weight)| weight * dot(mean, mean))
                    .sum();
                best = best.filter(|&(to_beat, _, _)| to_beat >= improvement).or(Some((
                    improvement,
                    feature,
                    threshold,
                )));
            }
        }
        let Some((_, feature, threshold)) = best else { return Node::Leaf(self.mean(tasks.iter()).0) };
        let (above, below) = tasks.into_iter().partition(|&task| self.points.row(task)[feature] > threshold);
        Node::Split {
            feature,
            threshold,
            sides: Box::new([self.grow(below, random), self.grow(above, random)]),
        }
    }
}

impl Node {
    fn regrets(&self, point: &[f64]) -> &[f64] {
        match self {
            Self::Split { feature, threshold, sides } => {
                sides[usize::from(point[*feature] > *threshold)].regrets(point)
            }
            Self::Leaf(regrets) => regrets,
        }
    }
}

impl Adviser for RegretForest {
    fn advise(&self, profile: &Profile) -> Advice {
        let point = self.space.point(&profile[&self.part]);
        let mut regrets = vec![0.0; self.trees[0].regrets(&point).len()];
        self.trees.iter().for_each(|tree| add_scaled(&mut regrets, 1.0 / TREES as f64, tree.regrets(&point)));
        Advice::of_regrets(regrets)
    }
}

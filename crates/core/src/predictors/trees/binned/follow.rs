//! Follows rows in their bins. When a column changes, they pass again only through the trees that split on it.

use super::{BinnedTrees, ScoredRows};
use crate::numeric::Matrix;
use crate::predictors::follow::{Afterwards, Change, Follow};

pub(super) struct Follower<'a> {
    shape: &'a BinnedTrees,
    rows: ScoredRows,
    scores: Matrix,
    /// For each column of the matrix, its positions among the shape's; and for each of those, the trees that split on
    /// it.
    places: Vec<Vec<usize>>,
    trees: Vec<Vec<usize>>,
}

impl<'a> Follower<'a> {
    pub(super) fn new(shape: &'a BinnedTrees, x: &Matrix) -> Self {
        let (mut places, mut trees) =
            (vec![Vec::new(); x.n_columns()], vec![Vec::new(); shape.columns.len()]);
        for (index, tree) in shape.trees.iter().enumerate() {
            tree.splits.iter().for_each(|split| trees[split.column as usize].push(index));
        }
        for (place, (column, _)) in
            shape.columns.iter().enumerate().filter(|(place, _)| !trees[*place].is_empty())
        {
            places[*column].push(place);
        }
        let scores = Matrix::zeros(x.n_rows(), shape.baselines.len());
        let mut follower = Self { shape, rows: shape.start(x, 0..x.n_rows()), scores, places, trees };
        follower.scores = follower.of_all_trees();
        follower
    }

    /// What these trees add to the score of each row and output, from a start for each output.
    fn sums(&mut self, trees: impl Iterator<Item = usize>, start: impl Fn(usize) -> f32) -> Matrix {
        let (n_rows, n_outputs) = self.scores.shape();
        let run = self.rows.scores.len() / n_outputs;
        self.rows.scores.chunks_mut(run).enumerate().for_each(|(output, own)| own.fill(start(output)));
        trees.for_each(|tree| self.rows.add(&self.shape.trees[tree]));
        Matrix::from_fn(n_rows, n_outputs, |row, output| self.rows.scores[output * run + row].into())
    }

    fn of_all_trees(&mut self) -> Matrix {
        let shape = self.shape;
        self.sums(0..shape.trees.len(), |output| shape.baselines[output])
    }
}

impl Follow for Follower<'_> {
    fn scores(&mut self, x: &Matrix, changes: &[Change], afterwards: Afterwards) -> Option<Matrix> {
        let places = Vec::from_iter(changes.iter().flat_map(|change| &self.places[change.column]).copied());
        let mut trees = Vec::from_iter(places.iter().flat_map(|&place| &self.trees[place]).copied());
        trees.sort_unstable();
        trees.dedup();
        trees.first()?;
        // The trees that are concerned run before and after the change, unless running all once is less work.
        let before =
            (2 * trees.len() < self.shape.trees.len()).then(|| self.sums(trees.iter().copied(), |_| 0.0));
        let replace = |&place: &usize| {
            let (column, cuts) = &self.shape.columns[place];
            std::mem::replace(&mut self.rows.columns[place], cuts.strips(x.column(*column)))
        };
        let earlier = Vec::from_iter(places.iter().map(replace));
        let scores = match before {
            Some(before) => {
                let mut scores = self.sums(trees.into_iter(), |_| 0.0);
                for ((score, before), kept) in
                    scores.values_mut().iter_mut().zip(before.values()).zip(self.scores.values())
                {
                    *score = kept + (*score - before);
                }
                scores
            }
            None => self.of_all_trees(),
        };
        match afterwards {
            Afterwards::Keep => self.scores = scores.clone(),
            Afterwards::Forget => {
                places.into_iter().zip(earlier).for_each(|(place, own)| self.rows.columns[place] = own)
            }
        }
        Some(scores)
    }
}

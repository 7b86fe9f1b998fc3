//! The graph that joins each row to the rows of its class among its nearest 15%.
//!
//! Its edges number a fixed share of all pairs, so this is the one structure that grows with the square of
//! the rows: at one bit for each pair within a class, at most 12.5 MB for 10,000 rows.

use rayon::prelude::*;

use super::bits;
use super::neighbourhood::Neighbourhoods;
use crate::data::classes::ByClass;
use crate::meta::features::statistical::NOT_CONVERGED;
use crate::meta::features::view::Intermediate;
use crate::meta::features::{Computed, Section, UNIT, View, one, ratio};
use crate::numeric::Matrix;
use crate::numeric::linalg::{add_scaled, dot, leading_eigenpair};
use crate::numeric::simd::count_joined_pairs;
use crate::numeric::statistics::extremes;

pub(super) fn register(section: &mut Section<'_>) {
    let sum = |view: &View<'_>, of_row: fn(&[Vec<u64>], usize) -> usize| {
        let of_class = |rows: &Vec<Vec<u64>>| {
            (0..rows.len()).into_par_iter().map(|row| of_row(rows, row)).sum::<usize>()
        };
        view.get::<Graph>().0.iter().map(of_class).sum::<usize>() as f64
    };
    section.add(
        "density",
        UNIT,
        "1 − the share of pairs of rows that are near each other and of one class",
        move |view| {
            one(1.0 - sum(view, |rows, row| bits::size(&rows[row])) / (view.n_rows() * (view.n_rows() - 1.0)))
        },
    );
    section.add(
        "cls_coef",
        UNIT,
        "1 − the share of two-step paths among such near rows that close into a triangle",
        move |view| {
            let paths =
                sum(view, |rows, row| bits::size(&rows[row]) * bits::size(&rows[row]).saturating_sub(1));
            // A triangle closes six directed paths.
            let closed = 6.0 * sum(view, |rows, row| count_joined_pairs(&rows[row], &rows[..row]));
            ratio(paths - closed, paths, "no row has two near rows of its class")
        },
    );
    section.add(
        "hubs",
        UNIT,
        "1 − the mean hub score of those rows: high if few rows sit in one dense region",
        hubs,
    );
}

/// For each class, each row's neighbours. An edge needs only one of its ends to choose the other.
struct Graph(Vec<Vec<Vec<u64>>>);

impl Intermediate for Graph {
    fn compute(view: &View<'_>) -> Self {
        let rows = &view.get::<Neighbourhoods>().rows;
        let of_class = |places: std::ops::Range<usize>| {
            let mut neighbours: Vec<Vec<u64>> =
                rows[places.clone()].iter().map(|row| row.chosen.clone()).collect();
            for (index, row) in rows[places].iter().enumerate() {
                bits::members(&row.chosen).for_each(|other| bits::insert(&mut neighbours[other], index));
            }
            neighbours
        };
        Self(view.get::<ByClass>().ranges().map(of_class).collect())
    }
}

/// Hub scores are the leading eigenvector of the adjacency matrix, scaled to a maximum of 1. No edge joins two
/// classes, so only the class with the greatest eigenvalue scores, or all that tie for it.
fn hubs(view: &View<'_>) -> Computed {
    let leading: Option<Vec<_>> = view.get::<Graph>().0.par_iter().map(|rows| lanczos(rows)).collect();
    let leading = leading.ok_or(NOT_CONVERGED)?;
    let top = extremes(leading.iter().map(|(value, _)| *value)).1;
    if top < 0.5 {
        return Err("no row has a near row of its class");
    }
    let scoring = leading.iter().filter(|(value, _)| *value > top * (1.0 - 1e-9));
    let total = |vector: &[f64]| {
        vector.iter().map(|part| part.abs()).sum::<f64>() / extremes(vector.iter().map(|part| part.abs())).1
    };
    one(1.0 - scoring.map(|(_, vector)| total(vector)).sum::<f64>() / view.n_rows())
}

/// The leading eigenvalue and eigenvector, by the Lanczos method with full reorthogonalisation.
fn lanczos(rows: &[Vec<u64>]) -> Option<(f64, Vec<f64>)> {
    const MAX_STEPS: usize = 400;
    const RESIDUAL: f64 = 1e-10;
    let mut basis = vec![vec![(rows.len() as f64).sqrt().recip(); rows.len()]];
    let (mut diagonal, mut beside) = (Vec::new(), Vec::new());
    loop {
        crate::base::runtime::checkpoint();
        let mut next = bits::sums(rows, &basis[basis.len() - 1]);
        diagonal.push(dot(&next, &basis[basis.len() - 1]));
        for earlier in basis.iter().rev().chain(&basis) {
            let overlap = dot(&next, earlier);
            add_scaled(&mut next, -overlap, earlier);
        }
        let (norm, size) = (dot(&next, &next).sqrt(), basis.len());
        let must_end = norm < RESIDUAL || size == MAX_STEPS;
        if must_end || size.is_multiple_of(5) {
            let cell = |a: usize, b: usize| match a.abs_diff(b) {
                0 => diagonal[a],
                1 => beside[a.min(b)],
                _ => 0.0,
            };
            let (value, shares) = leading_eigenpair(&Matrix::from_fn(size, size, cell))?;
            if must_end || norm * shares[size - 1].abs() < RESIDUAL * value {
                let mut vector = vec![0.0; rows.len()];
                shares
                    .iter()
                    .zip(&basis)
                    .for_each(|(&share, direction)| add_scaled(&mut vector, share, direction));
                return Some((value, vector));
            }
        }
        beside.push(norm);
        basis.push(next.into_iter().map(|part| part / norm).collect());
    }
}

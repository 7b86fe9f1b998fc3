//! Candidates from the labels of rows that agree in a subset of the columns, numbers included.
//!
//! Subsets grow from single columns, and shrink from all of them, by a beam search: the first finds pairs and triples
//! of categories, and the second finds rows that are about the same customer or item.

use std::collections::BTreeSet;

use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::{Candidate, Findings, best};
use crate::base::random::stream;
use crate::data::encode::generated::Feature;
use crate::data::key::GroupKey;

/// Subsets are of so many leading columns.
const COLUMNS: usize = 24;

/// So many subsets are drawn at first. Then, for so many rounds, the best few each gain or lose one column.
const DRAWN: usize = 60;
const ROUNDS: usize = 5;
const BEAM: usize = 2;

/// A subset is offered if its labels foretell the gradients by so many standard errors, and at most so many are.
const CLEAR: f64 = 1.0;
const OFFERED: usize = 24;

/// The statistics keep only combinations of cells that have `min_rows` rows.
pub(super) fn candidates(findings: &Findings<'_>, min_rows: usize) -> Vec<Candidate> {
    let (columns, mut random) = (findings.leading(COLUMNS, |_| true), stream(0, "subsets", 0));
    let key = |subset: &BTreeSet<usize>| GroupKey::at_positions(subset.iter().copied(), &findings.columns);
    let singles = Vec::from_iter(columns.iter().filter_map(|&own| Some((own, key(&[own].into())?))));
    // Each cell gets a random number, so that a subset's hash is their sum.
    let mut hashes = vec![Vec::new(); findings.columns.len()];
    for (position, key) in &singles {
        hashes[*position] =
            findings.judged.iter().map(|&row| scrambled(key.at(&findings.columns, row), *position)).collect();
    }
    let columns = Vec::from_iter(singles.iter().map(|single| single.0));
    let draw = |index: usize| {
        BTreeSet::from_iter(columns.sample(&mut random, 2 + index % columns.len().max(1)).copied())
    };
    let mut open = BTreeSet::from_iter(columns.iter().map(|&own| [own].into()).chain((0..DRAWN).map(draw)));
    let (mut tried, mut scored, mut grown) =
        (BTreeSet::new(), Vec::<(f64, BTreeSet<usize>)>::new(), BTreeSet::new());
    for _ in 0..=ROUNDS {
        open.retain(|subset| !subset.is_empty() && tried.insert(subset.clone()));
        let score = |subset: BTreeSet<usize>| {
            (agreement(subset.iter().map(|&own| &hashes[own][..]), findings), subset)
        };
        scored.par_extend(Vec::from_iter(open).into_par_iter().map(score));
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let leaders = scored.iter().filter(|(_, subset)| grown.insert(subset.clone())).take(BEAM);
        open =
            leaders.flat_map(|(_, subset)| columns.iter().map(move |&own| subset ^ &[own].into())).collect();
    }
    scored.iter_mut().for_each(|(score, _)| *score -= CLEAR);
    let fitted = |subset: BTreeSet<usize>| {
        let key = key(&subset)?;
        let keys = Vec::from_iter(findings.rows.iter().map(|&row| key.at(&findings.columns, row)));
        let (feature, own) = Feature::subset(key, &keys, &findings.inner, min_rows);
        Some(Candidate { feature, own: Some(own) })
    };
    best(scored, OFFERED).into_par_iter().filter_map(fitted).collect()
}

fn scrambled(cell: u64, position: usize) -> u32 {
    let product = (cell ^ ((position as u64) << 48)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((product ^ (product >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as u32
}

/// By how many standard errors the gradients of rows that agree in these columns are alike. Rows of one inner fold,
/// such as those of one group, are not compared.
fn agreement<'a>(hashes: impl Iterator<Item = &'a [u32]>, findings: &Findings<'_>) -> f64 {
    let mut sums = vec![0u32; findings.judged.len()];
    hashes.for_each(|own| sums.iter_mut().zip(own).for_each(|(sum, hash)| *sum = sum.wrapping_add(*hash)));
    let mut keyed =
        Vec::from_iter((0..).zip(sums).map(|(place, hash): (u64, u32)| u64::from(hash) << 32 | place));
    keyed.sort_unstable();
    let (mut total, mut variance) = (0.0, 1e-30);
    for same in keyed.chunk_by(|a, b| a >> 32 == b >> 32).filter(|same| same.len() > 1) {
        for gradients in &findings.gradients {
            let mut by_fold = [[0.0; 2]; crate::data::encode::INNER_FOLDS];
            for place in same.iter().map(|&own| own as u32 as usize) {
                let (sums, gradient) =
                    (&mut by_fold[findings.inner.folds[findings.places[place]]], f64::from(gradients[place]));
                *sums = [sums[0] + gradient, sums[1] + gradient * gradient];
            }
            // The sums, over pairs of rows in different folds, of the gradients' products and of their squares.
            let [products, squares] = [0, 1].map(|power| {
                let own = by_fold.iter().map(|sums| sums[power]);
                (own.clone().sum::<f64>().powi(2) - own.map(|sum| sum * sum).sum::<f64>()) / 2.0
            });
            let weight = 1.0 / (same.len() as f64 + 4.0);
            (total, variance) = (total + weight * products, variance + weight * weight * squares);
        }
    }
    total / variance.sqrt()
}

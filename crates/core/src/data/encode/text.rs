//! Free text as a few numbers: a ridge regression's score for each class, on the tf-idf of hashed n-grams.

use std::collections::BTreeMap;
use std::hash::Hasher;
use std::sync::{Mutex, PoisonError};

use fnv::FnvHasher;
use indexmap::IndexSet;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::inner::{FOLDS, Inner};
use crate::base::random::{permutation, stream};
use crate::base::runtime::checkpoint;
use crate::data::words::is_unspaced;

const BUCKETS: u64 = 1 << 19;

/// Only the start of a longer text is read, and a taller table lends the regression so many of its rows.
const MAX_WORDS: usize = 400;
const MAX_ROWS: usize = 30_000;

/// So many words have about this many letters.
pub(crate) const MAX_LETTERS: usize = 7 * MAX_WORDS;

/// The largest so many classes get a score.
const MAX_CLASSES: usize = 32;

/// A word has several runs of letters, so each counts less than it does.
const RUN_WEIGHT: f32 = 0.4;

const PENALTY: f32 = 1.0;
const EPOCHS: usize = 5;

/// Brings scores to about the spread of standardised numbers.
const SCALE: f64 = 4.0;

/// Each term of a text, with its weight.
type Terms = Vec<(u32, f32)>;

/// Gives a text a score for each class, and the logarithm of its length.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Scorer {
    /// The buckets that at least two training rows had, rising, and each one's inverse document frequency.
    buckets: Vec<u32>,
    rarities: Vec<f32>,
    /// For each of those, a weight for each score.
    weights: Vec<f32>,
    n_scores: usize,
    /// Whether each letter of a script without spaces is a word. It is not in a model of format 1.
    #[serde(default)]
    splits_letters: bool,
}

/// The scorers that were fitted on one set of rows, with those rows' values, so that several encodings share them.
#[derive(Default)]
pub(crate) struct ScoredTexts(Mutex<BTreeMap<usize, (Scorer, Vec<f64>)>>);

impl ScoredTexts {
    /// Those of the column at this position, which `fit` gives the first time.
    pub(super) fn of_column(
        &self,
        position: usize,
        fit: impl FnOnce() -> (Scorer, Vec<f64>),
    ) -> (Scorer, Vec<f64>) {
        let open = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = open().get(&position).cloned();
        known.unwrap_or_else(|| {
            let fitted = fit();
            open().insert(position, fitted.clone());
            fitted
        })
    }
}

/// The buckets of a text's words, pairs of words, and runs of three and four letters. Odd buckets hold the runs.
fn hashed(text: &str, splits_letters: bool) -> Terms {
    let bucket = |parts: &[&str], is_run: bool| {
        let mut hasher = FnvHasher::default();
        for part in parts {
            hasher.write(part.as_bytes());
            hasher.write_u8(0xff);
        }
        let hash = hasher.finish();
        ((hash ^ (hash >> 32)) % BUCKETS) as u32 & !1 | u32::from(is_run)
    };
    let (mut lower, mut found, mut previous) = (text.to_lowercase(), Vec::new(), None);
    if splits_letters && lower.contains(is_unspaced) {
        let apart = |letter: char| if is_unspaced(letter) { vec![' ', letter, ' '] } else { vec![letter] };
        lower = lower.chars().flat_map(apart).collect();
    }
    let words = lower.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    for word in words.take(MAX_WORDS) {
        found.push(bucket(&[word], false));
        found.extend(previous.replace(word).map(|previous| bucket(&[previous, word], false)));
        let padded = format!(" {word} ");
        let starts = Vec::from_iter(
            padded.char_indices().map(|(start, _)| start).chain([padded.len()]).take(MAX_WORDS),
        );
        let runs = starts.windows(4).chain(starts.windows(5));
        found.extend(runs.map(|run| bucket(&[&padded[run[0]..run[run.len() - 1]]], true)));
    }
    found.sort_unstable();
    let term = |same: &[u32]| {
        (same[0], (1.0 + (same.len() as f32).ln()) * if same[0] % 2 == 1 { RUN_WEIGHT } else { 1.0 })
    };
    found.chunk_by(|a, b| a == b).map(term).collect()
}

fn length(text: &str) -> f64 {
    (text.len() as f64).ln_1p() - 4.0
}

fn add_scores(scores: &mut [f32], terms: &Terms, weights: &[f32]) {
    for &(term, value) in terms {
        let own = &weights[term as usize * scores.len()..];
        scores.iter_mut().zip(own).for_each(|(score, weight)| *score += value * weight);
    }
}

impl Scorer {
    /// The scorer of the training rows' texts, and those rows' own values, column after column.
    pub(super) fn fit(texts: &[&str], inner: &Inner) -> (Self, Vec<f64>) {
        let mut places = permutation(texts.len(), &mut stream(0, "text", 0));
        let unused = places.split_off(places.len().min(MAX_ROWS));
        // A text that several rows have is taken apart once.
        let mut distinct = IndexSet::new();
        let of_places = Vec::from_iter(places.iter().map(|&place| distinct.insert_full(texts[place]).0));
        let (mut terms, mut counts) =
            (Vec::from_iter(distinct.iter().map(|text| hashed(text, true))), vec![0u32; BUCKETS as usize]);
        of_places.iter().flat_map(|&text| &terms[text]).for_each(|&(bucket, _)| counts[bucket as usize] += 1);
        let buckets = Vec::from_iter((0..BUCKETS as u32).filter(|&bucket| counts[bucket as usize] > 1));
        let rarity =
            |&bucket: &u32| 1.0 + ((places.len() + 1) as f32 / (counts[bucket as usize] + 1) as f32).ln();
        let (rarities, n_scores) = (buckets.iter().map(rarity).collect(), inner.priors(MAX_CLASSES).len());
        let mut scorer = Self { buckets, rarities, weights: Vec::new(), n_scores, splits_letters: true };
        // For so many texts, a table of all buckets is faster than a search.
        let mut positions = vec![None; BUCKETS as usize];
        (0..).zip(&scorer.buckets).for_each(|(term, &bucket)| positions[bucket as usize] = Some(term));
        terms.iter_mut().for_each(|terms| scorer.weigh(terms, |bucket| positions[bucket as usize]));
        let rows = Vec::from_iter(of_places.iter().map(|&text| &terms[text]));

        let regress = |fold: usize| scorer.regress(&rows, &places, inner, fold);
        let mut by_fold: Vec<Vec<f32>> = (0..=FOLDS).into_par_iter().map(regress).collect();
        scorer.weights = by_fold.pop().expect("the fit on all rows follows those of the folds");
        let mut own = vec![0.0; scorer.width() * texts.len()];
        for (terms, &place) in rows.iter().zip(&places) {
            scorer.write(&mut own, place, texts, terms, &by_fold[inner.folds[place]]);
        }
        unused.into_iter().for_each(|place| scorer.write_new(&mut own, place, texts));
        (scorer, own)
    }

    /// Turns a text's buckets into the known terms among them, as a vector of length 1.
    fn weigh(&self, terms: &mut Terms, position: impl Fn(u32) -> Option<u32>) {
        terms.retain_mut(|(bucket, value)| {
            position(*bucket)
                .map(|term| (*bucket, *value) = (term, *value * self.rarities[term as usize]))
                .is_some()
        });
        let norm = terms.iter().map(|term| term.1 * term.1).sum::<f32>().sqrt();
        terms.iter_mut().for_each(|term| term.1 /= norm);
    }

    /// The weights that the rows outside one fold give, by coordinate descent on the dual.
    fn regress(&self, rows: &[&Terms], places: &[usize], inner: &Inner, fold: usize) -> Vec<f32> {
        let (priors, n_scores) = (inner.priors(MAX_CLASSES), self.n_scores);
        let (mut weights, mut duals) =
            (vec![0.0; self.buckets.len() * n_scores], vec![0.0; rows.len() * n_scores]);
        let mut steps = vec![0.0; n_scores];
        for _ in 0..EPOCHS {
            checkpoint();
            let all = rows.iter().zip(places).zip(duals.chunks_mut(n_scores.max(1)));
            for ((terms, &place), duals) in all.filter(|((_, place), _)| inner.folds[**place] != fold) {
                let penalty = PENALTY / inner.weights[place] as f32;
                steps.fill(0.0);
                add_scores(&mut steps, terms, &weights);
                for (output, (step, dual)) in steps.iter_mut().zip(duals).enumerate() {
                    let target = (inner.target(place, output) - priors[output]) as f32;
                    *step = (target - *step - penalty * *dual) / (1.0 + penalty);
                    *dual += *step;
                }
                for &(term, value) in *terms {
                    let own = &mut weights[term as usize * n_scores..];
                    own.iter_mut().zip(&steps).for_each(|(weight, step)| *weight += value * step);
                }
            }
        }
        weights
    }

    fn write(&self, columns: &mut [f64], place: usize, texts: &[&str], terms: &Terms, weights: &[f32]) {
        let mut scores = vec![0.0; self.n_scores];
        add_scores(&mut scores, terms, weights);
        let values = scores.into_iter().map(|score| SCALE * f64::from(score)).chain([length(texts[place])]);
        columns.chunks_mut(texts.len()).zip(values).for_each(|(column, value)| column[place] = value);
    }

    fn write_new(&self, columns: &mut [f64], place: usize, texts: &[&str]) {
        let mut terms = hashed(texts[place], self.splits_letters);
        self.weigh(&mut terms, |bucket| Some(self.buckets.binary_search(&bucket).ok()? as u32));
        self.write(columns, place, texts, &terms, &self.weights);
    }

    /// The values of new rows with these texts, column after column.
    pub(super) fn values(&self, texts: &[&str]) -> Vec<f64> {
        let mut columns = vec![0.0; self.width() * texts.len()];
        (0..texts.len()).for_each(|place| self.write_new(&mut columns, place, texts));
        columns
    }

    pub(super) fn width(&self) -> usize {
        self.n_scores + 1
    }

    pub(super) fn is_sound(&self) -> bool {
        self.n_scores <= MAX_CLASSES
            && self.rarities.len() == self.buckets.len()
            && self.weights.len() == self.buckets.len() * self.n_scores
            && self.rarities.iter().all(|rarity| (1.0..1e3).contains(rarity))
            && self.weights.iter().all(|weight| weight.abs() < 1e9)
    }
}

//! The search for generated features, on the training rows of one fold.
//!
//! A first, short booster shows which columns matter and what they leave unexplained. Each family of features offers
//! the candidates that explain most of that. A second booster then gets the candidates beside the columns, and those that
//! it gains most from are kept.

mod arithmetic;
mod subsets;

use rayon::prelude::*;

use super::Training;
use super::cost::{GENERATED, MAX_JUDGED};
use super::joint_boosting::Pilot;
use crate::base::random::{permutation, stream};
use crate::data::bins::Binned;
use crate::data::encode::generated::Feature;
use crate::data::encode::{Inner, ScoredTexts};
use crate::data::table::Column;
use crate::data::{Encoder, Encoding, Task};
use crate::numeric::statistics::descending_order;

/// Fewer rows are too few to judge candidates by.
const MIN_ROWS: usize = 50;

/// The two boosters. The second tries few columns at each split, so that like candidates share their gain.
const FIRST: &str =
    "boosting:shape=leafwise:leaves=16:min_leaf=20:bins=64:noise=0:rate=0.15:trees=60:patience=0";
const SECOND: &str =
    "boosting:shape=leafwise:leaves=16:min_leaf=20:bins=32:columns=0.3:noise=0:rate=0.12:trees=80:patience=0";

/// The training rows, and what the first booster has shown of them.
struct Findings<'a> {
    /// The task's features.
    columns: Vec<&'a Column>,
    rows: &'a [usize],
    inner: Inner,
    /// The places among `rows` of those on which candidates are judged, and those rows themselves.
    places: Vec<usize>,
    judged: Vec<usize>,
    /// For each output, the gradients of the judged rows.
    gradients: Vec<Vec<f32>>,
    /// For each column, how much it matters. All are above 0.
    importances: Vec<f64>,
}

/// A feature. If it learns from the labels, it has the training rows' values, which no row's own label has entered.
struct Candidate {
    feature: Feature,
    own: Option<Vec<f64>>,
}

/// The encoder of these rows with the features that they call for, and the rows in bins.
pub(super) fn with_features(task: &Task, rows: &[usize], texts: &ScoredTexts) -> (Encoder, Training) {
    let (mut encoder, mut training) = Training::of_given_columns(task, rows, Encoding::Native, texts);
    if rows.len() < MIN_ROWS
        || task.features().is_empty()
        || !training.binned().iter().any(Binned::varies)
        || !training.is_learnable()
    {
        return (encoder, training);
    }
    let mut places = permutation(rows.len(), &mut stream(0, "generated features", 0));
    places.truncate(MAX_JUDGED);
    places.sort_unstable();
    let mut judged =
        training.part_in_bins(&places, training.binned().iter().map(|own| own.select(&places)).collect());
    if !judged.is_learnable() {
        return (encoder, training);
    }
    let Pilot { gains, gradients } = Pilot::run(FIRST, &judged);
    let (mut of_pieces, floor) =
        (gains.iter(), 0.02 * gains.iter().sum::<f64>() / task.features().len() as f64 + 1e-30);
    let importance = |width: usize| (of_pieces.by_ref().take(width).sum::<f64>() + floor).sqrt();
    let source = task.source(rows);
    let findings = Findings {
        columns: task.features().iter().collect(),
        rows,
        inner: (source.inner)(),
        judged: places.iter().map(|&place| rows[place]).collect(),
        places,
        gradients,
        importances: encoder.widths().take(task.features().len()).map(importance).collect(),
    };
    let mut candidates = arithmetic::candidates(&findings);
    candidates.extend(subsets::candidates(&findings, if source.pools_lone_levels { 2 } else { 1 }));
    candidates.retain(|own| {
        own.feature.positions().iter().all(|&column| task.aim.direction(&findings.columns[column].name) == 0)
    });
    let kept = findings.most_useful(candidates, &mut judged);

    let binned = |Candidate { feature, own }: &Candidate| {
        let values = own.clone().unwrap_or_else(|| feature.values(&findings.columns, rows));
        Vec::from_iter(values.chunks(rows.len()).map(|values| Binned::new(values, false)))
    };
    training.add_binned(kept.par_iter().flat_map_iter(binned).collect::<Vec<_>>().into_iter());
    encoder.generated = kept.into_iter().map(|candidate| candidate.feature).collect();
    (encoder, training)
}

impl Findings<'_> {
    /// The positions of at most so many columns that pass a test, the most important first.
    fn leading(&self, count: usize, passes: impl Fn(&Column) -> bool) -> Vec<usize> {
        descending_order(&self.importances)
            .into_iter()
            .filter(|&own| passes(self.columns[own]))
            .take(count)
            .collect()
    }

    /// The candidates that the second booster gains most from, on the judged rows.
    fn most_useful(&self, candidates: Vec<Candidate>, judged: &mut Training) -> Vec<Candidate> {
        let binned = |Candidate { feature, own }: &Candidate| {
            let pick = |all: &Vec<f64>| {
                all.chunks(self.rows.len())
                    .flat_map(|run| self.places.iter().map(|&place| run[place]))
                    .collect()
            };
            let values: Vec<f64> =
                own.as_ref().map_or_else(|| feature.values(&self.columns, &self.judged), pick);
            Vec::from_iter(values.chunks(self.judged.len()).map(|values| Binned::new(values, false)))
        };
        let n_given = judged.binned().len();
        judged.add_binned(candidates.par_iter().flat_map_iter(binned).collect::<Vec<_>>().into_iter());
        let mut of_columns = Pilot::run(SECOND, judged).gains.into_iter().skip(n_given);
        let gain =
            |candidate: Candidate| (of_columns.by_ref().take(candidate.feature.width()).sum(), candidate);
        best(candidates.into_iter().map(gain).collect(), GENERATED)
    }
}

/// At most so many of the items whose scores are above 0, the best first.
fn best<T>(mut scored: Vec<(f64, T)>, count: usize) -> Vec<T> {
    scored.retain(|(score, _)| *score > 0.0);
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(count).map(|(_, item)| item).collect()
}

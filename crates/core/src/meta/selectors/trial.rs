//! A task's trial runs, as the `landmarks` selector reads them.

use crate::measures::Measure;
use crate::meta::experience::{Profile, landmarks_of};
use crate::meta::landmarks::Landmarks;
use crate::numeric::statistics::{extremes, shortfalls};

/// Differences of score are flattened towards this, so that no hopeless learner steers a fit.
const CAP: f64 = 0.1;

/// Added to the variance of one row's score, so that a perfect score is not taken as certain.
const MIN_VARIANCE: f64 = 0.01;

/// A regression's lead over the baseline, in oriented score, stands for as much left to gain as an error rate
/// of this share of it.
const ROOM_BY_LEAD: f64 = 0.2;

/// One task's trial runs under one measure.
pub(super) struct Trial<'a> {
    pub landmarks: Landmarks<'a>,
    /// The best score, and how far each learner's falls short of it, on the scale of [`Measure::oriented`].
    pub best: f64,
    pub regrets: Vec<f64>,
    /// From 0 to 1, and the nearer to 1 the less more rows or work can gain. For classes, it is the best score.
    pub reached: f64,
    /// About the standard error of the best score.
    pub noise: f64,
    /// The logarithm of how many times more rows the advice is for than the trial runs saw.
    pub unseen_rows: f64,
}

impl<'a> Trial<'a> {
    pub(super) fn new(profile: &'a Profile, measure: Measure) -> Self {
        let landmarks = landmarks_of(profile, measure).expect("the profile has the selector's parts");
        let oriented_scores = Vec::from_iter(landmarks.scores.iter().map(|&score| measure.oriented(score)));
        let (best, rows) = (extremes(oriented_scores.iter().copied()).1, landmarks.tested_rows());
        let variance = landmarks.error.map_or(best * (1.0 - best) / rows, |error| error * error);
        let room = (ROOM_BY_LEAD * (best - measure.oriented(landmarks.baseline))).clamp(0.0, 0.5);
        Self {
            best,
            reached: if measure.is_regression() { 1.0 - room } else { best },
            regrets: shortfalls(&oriented_scores),
            noise: (variance + MIN_VARIANCE / rows).sqrt(),
            unseen_rows: (landmarks.rows() / landmarks.sampled_rows()).ln(),
            landmarks,
        }
    }
}

/// A small difference as it is, and a large one drawn in to [`CAP`].
pub(super) fn flattened(difference: f64) -> f64 {
    CAP * (difference / CAP).tanh()
}

/// A difference that is drawn in to a cap that is `width` times as wide.
pub(super) fn flattened_widely(difference: f64, width: f64) -> f64 {
    width * flattened(difference / width)
}

//! What the best of many scores owes to being chosen.

use rand::RngExt;

use super::standings::Standings;
use crate::base::random::stream;
use crate::measures::Measure;
use crate::numeric::linalg::{add_scaled, dot};
use crate::numeric::statistics::argmax;

/// The optimism of the best of the scores, by Stein's lemma: the covariance of the winner's noise with a
/// little more of the same noise, which is drawn by giving the clusters' influences random signs.
pub(super) fn optimism(standings: &Standings<'_>, measure: Measure) -> f64 {
    /// Clusters are summed into this many, which keeps the scores' covariances and makes a draw cheap.
    const BUCKETS: usize = 256;
    const DRAWS: usize = 200;
    const NUDGE: f64 = 0.5;
    let oriented_scores =
        Vec::from_iter(standings.estimates(measure).into_iter().map(|score| measure.oriented(score)));
    let bucketed = |candidate: usize| {
        let (slope, mut sums) =
            (measure.oriented_slope(standings.score(candidate, measure)), vec![0.0; BUCKETS]);
        for (influence, &cluster) in standings.influences(candidate, measure).iter().zip(&standings.clusters)
        {
            sums[cluster as usize % BUCKETS] += slope * influence;
        }
        sums
    };
    let (buckets, mut random) =
        (Vec::from_iter((0..standings.n_candidates()).map(bucketed)), stream(0, "optimism", 0));
    let mut total = 0.0;
    for _ in 0..DRAWS {
        let signs = Vec::from_iter((0..BUCKETS).map(|_| if random.random() { 1.0 } else { -1.0 }));
        let noise = Vec::from_iter(buckets.iter().map(|sums| dot(sums, &signs)));
        for side in [1.0, -1.0] {
            let mut nudged = oriented_scores.clone();
            add_scaled(&mut nudged, side * NUDGE, &noise);
            total += side * noise[argmax(&nudged)];
        }
    }
    (total / (2.0 * DRAWS as f64 * NUDGE)).max(0.0)
}

//! Each series' recent mean of the target, by exponential smoothing.

use crate::numeric::Matrix;
use crate::numeric::linalg::add_scaled;

/// The shares of its weight that a row may keep from one time of its series to the next.
const DECAYS: [f64; 9] = [0.0, 0.3, 0.5, 0.65, 0.8, 0.9, 0.95, 0.98, 1.0];

/// The weights that the overall mean may have beside a series' own rows.
const SMOOTHINGS: [f64; 4] = [0.01, 0.3, 2.0, 10.0];

/// Means that favour recent rows, by as much as best foretells each series' next rows.
pub(crate) struct RecentMeans {
    /// The series' keys in rising order, and each one's means after its last row.
    pub keys: Vec<u64>,
    pub latest: Matrix,
    /// For each row, the means of its series' earlier rows. The first rows have none, and get those of the next time.
    pub before: Matrix,
}

/// The rows of one series at one time.
struct Step {
    rows: Vec<usize>,
    weight: f64,
    sums: Vec<f64>,
}

impl RecentMeans {
    /// Each row has a series' key, a time, a weight and a row of `targets`, whose overall means are `priors`.
    pub(crate) fn fit(
        keys: &[u64],
        times: &[u32],
        weights: &[f64],
        targets: &Matrix,
        priors: &[f64],
    ) -> Self {
        let mut order = Vec::from_iter(0..keys.len());
        order.sort_by_key(|&row| (keys[row], times[row]));
        let step = |rows: &[usize]| {
            let mut sums = vec![0.0; priors.len()];
            rows.iter().for_each(|&row| add_scaled(&mut sums, weights[row], targets.row(row)));
            Step { rows: rows.to_vec(), weight: rows.iter().map(|&row| weights[row]).sum(), sums }
        };
        let series = Vec::from_iter(
            (order.chunk_by(|&a, &b| keys[a] == keys[b]))
                .map(|rows| Vec::from_iter(rows.chunk_by(|&a, &b| times[a] == times[b]).map(step))),
        );
        let (decay, smoothing) = best_settings(&series, priors);
        let fill = |means: &mut [f64], weight: f64, sums: &[f64]| {
            for ((mean, sum), prior) in means.iter_mut().zip(sums).zip(priors) {
                *mean = (sum + smoothing * prior) / (weight + smoothing);
            }
        };
        let [mut latest, mut before] =
            [series.len(), keys.len()].map(|rows| Matrix::zeros(rows, priors.len()));
        for (index, steps) in series.iter().enumerate() {
            let (weight, sums) = smooth(steps, decay, |step, weight, sums| {
                let stand_in = steps.get(1).filter(|_| weight == 0.0);
                let (weight, sums) = stand_in.map_or((weight, sums), |next| (next.weight, &next.sums));
                step.rows.iter().for_each(|&row| fill(before.row_mut(row), weight, sums));
            });
            fill(latest.row_mut(index), weight, &sums);
        }
        Self { keys: series.iter().map(|steps| keys[steps[0].rows[0]]).collect(), latest, before }
    }
}

/// Shows each step with the decayed weight and sums of those before it, and gives the weight and sums after the last.
fn smooth(steps: &[Step], decay: f64, mut visit: impl FnMut(&Step, f64, &[f64])) -> (f64, Vec<f64>) {
    let (mut weight, mut sums) = (0.0, vec![0.0; steps[0].sums.len()]);
    for step in steps {
        visit(step, weight, &sums);
        weight = decay * weight + step.weight;
        sums.iter_mut().zip(&step.sums).for_each(|(sum, own)| *sum = decay * *sum + own);
    }
    (weight, sums)
}

/// The decay and the smoothing of least squared error on each series' next step.
fn best_settings(series: &[Vec<Step>], priors: &[f64]) -> (f64, f64) {
    let with_decay = |decay: f64| {
        let mut errors = SMOOTHINGS.map(|smoothing| (0.0, decay, smoothing));
        for steps in series {
            smooth(steps, decay, |step, weight, sums| {
                for (error, _, smoothing) in errors.iter_mut().filter(|_| weight > 0.0) {
                    for ((sum, prior), own) in sums.iter().zip(priors).zip(&step.sums) {
                        let mean = (sum + *smoothing * prior) / (weight + *smoothing);
                        *error += step.weight * (mean - own / step.weight).powi(2);
                    }
                }
            });
        }
        errors
    };
    let best = DECAYS.into_iter().flat_map(with_decay).min_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, decay, smoothing)| (decay, smoothing)).expect("there are settings")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two series of 40 times, the latest first, about 100 and −100 with this course.
    fn means(course: fn(f64) -> f64) -> RecentMeans {
        let (keys, times): (Vec<u64>, Vec<u32>) =
            (0..80).map(|row| (7 + u64::from(row % 2), 39 - row / 2)).unzip();
        let targets =
            Matrix::from_fn(80, 1, |row, _| [1.0, -1.0][row % 2] * (100.0 + course(times[row].into())));
        RecentMeans::fit(&keys, &times, &[1.0; 80], &targets, &[0.0])
    }

    #[test]
    fn a_trend_is_followed_and_no_row_sees_its_own_target() {
        let found = means(|time| 5.0 * time);
        assert_eq!(found.keys, [7, 8]);
        // The last number, and a hundredth of a row with the overall mean.
        assert!((found.latest.row(1)[0] + 295.0 / 1.01).abs() < 1e-9);
        assert!((found.before.row(0)[0] - 290.0 / 1.01).abs() < 1e-9);
        assert!((found.before.row(78)[0] - 105.0 / 1.01).abs() < 1e-9);
    }

    #[test]
    fn noise_is_averaged_out() {
        let found = means(|time| if time % 2.0 == 0.0 { 20.0 } else { -20.0 });
        assert!((found.latest.row(0)[0] - 100.0).abs() < 2.0);
    }
}

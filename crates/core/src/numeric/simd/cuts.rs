//! The kernels of trees: random cuts of sixteen columns at once, and all cuts of one.

pub(crate) const LANES: usize = 16;

/// One row's values in sixteen columns.
pub(crate) type Lanes = [f32; LANES];

/// For each block of columns, the least and the greatest values of these rows.
pub(crate) fn spans(blocks: &[Vec<Lanes>], rows: &[u32], spans: &mut [[Lanes; 2]]) {
    with_simd!(_ => {
        for (block, span) in blocks.iter().zip(spans) {
            let (mut low, mut high) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]);
            for &row in rows {
                let values = block[row as usize];
                for lane in 0..LANES {
                    low[lane] = if values[lane] < low[lane] { values[lane] } else { low[lane] };
                    high[lane] = if values[lane] > high[lane] { values[lane] } else { high[lane] };
                }
            }
            *span = [low, high];
        }
    });
}

/// For each column, the sums of the two terms of those rows whose value is at most its threshold.
pub(crate) fn sums_below(
    blocks: &[Vec<Lanes>],
    rows: &[u32],
    terms: &[[f32; 2]],
    thresholds: &[Lanes],
    sums: &mut [[Lanes; 2]],
) {
    with_simd!(_ => {
        for ((block, &thresholds), sums) in blocks.iter().zip(thresholds).zip(sums) {
            let (mut first, mut second) = ([0.0; LANES], [0.0; LANES]);
            for (&row, terms) in rows.iter().zip(terms) {
                let (values, terms) = (block[row as usize], terms.map(f32::to_bits));
                for lane in 0..LANES {
                    let mask = u32::from(values[lane] <= thresholds[lane]).wrapping_neg();
                    first[lane] += f32::from_bits(terms[0] & mask);
                    second[lane] += f32::from_bits(terms[1] & mask);
                }
            }
            *sums = [first, second];
        }
    });
}

/// Rows of two classes by rising rank, with the weight of all rows so far, and of those of the second class.
#[derive(Default)]
pub(crate) struct Running {
    pub ranks: Vec<u32>,
    pub weights: Vec<u32>,
    pub seconds: Vec<u32>,
}

impl Running {
    /// Takes each row's rank, its weight, and its weight in the second class.
    #[inline]
    pub(crate) fn fill(&mut self, rows: impl ExactSizeIterator<Item = (u32, u32, u32)>) {
        let Self { ranks, weights, seconds } = self;
        [&mut *ranks, weights, seconds].into_iter().for_each(|own| own.resize(rows.len(), 0));
        let mut sums = (0, 0);
        for (((rank, weight), second), row) in ranks.iter_mut().zip(weights).zip(seconds).zip(rows) {
            sums = (sums.0 + row.1, sums.1 + row.2);
            (*rank, *weight, *second) = (row.0, sums.0, sums.1);
        }
    }
}

/// For the cut after each row but the last, the change in Gini impurity times half the square of the total weight.
/// It is infinite between equal ranks, and where a side is too light. Returns how far rounding may have moved one.
pub(crate) fn gini_falls(running: &Running, min_weight: u32, falls: &mut Vec<f32>) -> f32 {
    let last = running.ranks.len() - 1;
    falls.resize(last, 0.0);
    let (weight, all_seconds) = (running.weights[last], running.seconds[last] as f32);
    let (below, above, falls) = (&running.ranks[..last], &running.ranks[1..=last], &mut falls[..last]);
    let (weights, seconds, total) = (&running.weights[..last], &running.seconds[..last], weight as f32);
    with_simd!(_ => {
        for index in 0..last {
            let (left, right) = (weights[index], weight - weights[index]);
            let excess = seconds[index] as f32 * total - all_seconds * left as f32;
            let is_open = (below[index] != above[index]) & (left.min(right) >= min_weight);
            let fall = -excess * excess / (left as f32 * right as f32);
            falls[index] = if is_open { fall } else { f32::INFINITY };
        }
    });
    // The excess is at most the product of the sides' weights, and off by three roundings in each of its terms.
    let error = 3.5 * f32::EPSILON * total * total;
    3.0 * error + error * (error / total)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn a_fall_is_within_its_error_of_the_exact_one() {
        let mut random = crate::base::random::stream(0, "test", 0);
        for (n_rows, heaviest, share) in [(30, 1, 0.5), (5000, 3, 0.97), (2000, 2_000_000, 0.3)] {
            let (mut running, mut falls) = (Running::default(), Vec::new());
            running.fill((0..n_rows).map(|rank| {
                let weight = if rank + 1 == n_rows { 1 } else { random.random_range(1..=heaviest) };
                (rank, weight, weight * u32::from(random.random_bool(share)))
            }));
            let error = f64::from(gini_falls(&running, 1, &mut falls));
            let [total, all] = [&running.weights, &running.seconds].map(|sums| i128::from(sums[falls.len()]));
            for (index, &fall) in falls.iter().enumerate() {
                let [left, seconds] =
                    [&running.weights, &running.seconds].map(|sums| i128::from(sums[index]));
                let exact = -((seconds * total - all * left).pow(2) as f64) / (left * (total - left)) as f64;
                assert!((f64::from(fall) - exact).abs() <= error, "{n_rows} rows, cut {index}");
            }
        }
    }
}

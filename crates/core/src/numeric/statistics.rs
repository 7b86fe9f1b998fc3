//! Small descriptive statistics on slices.

/// The arithmetic mean; NaN for no values.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The mean of `(value, weight)` pairs; NaN for no weight.
pub fn weighted_mean(pairs: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    let (sum, total) = pairs
        .into_iter()
        .fold((0.0, 0.0), |(sum, total), (value, weight)| (sum + value * weight, total + weight));
    sum / total
}

/// The mean and the standard deviation of `(value, weight)` pairs. Equal values get a deviation of 1.
pub(crate) fn centre_and_scale(pairs: impl Iterator<Item = (f64, f64)> + Clone) -> (f64, f64) {
    let first = pairs.clone().next().map_or(0.0, |pair| pair.0);
    let centre = first + weighted_mean(pairs.clone().map(|(value, weight)| (value - first, weight)));
    let variance = weighted_mean(pairs.map(|(value, weight)| ((value - centre).powi(2), weight)));
    (centre, if variance > 0.0 { variance.sqrt() } else { 1.0 })
}

/// Turns logarithms of shares, known up to a constant, into probabilities. Returns the logarithm of their sum.
pub(crate) fn softmax(scores: &mut [f64]) -> f64 {
    let greatest = scores[argmax(scores)];
    scores.iter_mut().for_each(|score| *score = (*score - greatest).exp());
    let total: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
    greatest + total.ln()
}

/// The sample variance, with divisor n − 1; NaN for fewer than two values.
pub(crate) fn variance(values: &[f64]) -> f64 {
    let mean = mean(values);
    let degrees = values.len().saturating_sub(1) as f64;
    values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / degrees
}

/// The sample standard deviation; NaN for fewer than two values.
pub(crate) fn deviation(values: &[f64]) -> f64 {
    variance(values).sqrt()
}

/// The first four moments of some values.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Moments {
    /// The mean μ.
    pub mean: f64,
    /// The standard deviation s, with divisor n − 1.
    pub deviation: f64,
    /// The mean of (x − μ)³ / s³; NaN if the values are all equal.
    pub skewness: f64,
    /// The mean of (x − μ)⁴ / s⁴, less 3; NaN if the values are all equal.
    pub kurtosis: f64,
}

impl Moments {
    /// The moments of these values.
    pub(crate) fn of(values: &[f64]) -> Self {
        let (least, greatest) = extremes(values.iter().copied());
        if least == greatest {
            return Self { mean: least, deviation: 0.0, skewness: f64::NAN, kurtosis: f64::NAN };
        }
        // In units of the range, so that no power overflows or vanishes.
        let (mean, range, n) = (mean(values), greatest - least, values.len() as f64);
        let add =
            |sums: [f64; 3], gap: f64| [sums[0] + gap.powi(2), sums[1] + gap.powi(3), sums[2] + gap.powi(4)];
        let [second, third, fourth] = values.iter().map(|value| (value - mean) / range).fold([0.0; 3], add);
        let spread = (second / (n - 1.0)).sqrt();
        Self {
            mean,
            deviation: spread * range,
            skewness: third / n / spread.powi(3),
            kurtosis: fourth / n / spread.powi(4) - 3.0,
        }
    }
}

/// The entropy, in bits, of outcomes that occur this often.
pub(crate) fn entropy(counts: &[usize]) -> f64 {
    let total = counts.iter().sum::<usize>() as f64;
    counts
        .iter()
        .filter(|&&count| count > 0)
        .map(|&count| count as f64 / total * (total / count as f64).log2())
        .sum()
}

/// The least and the greatest value, NaN aside; `(∞, −∞)` for no values.
pub fn extremes(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    values.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(least, greatest), value| {
        (if value < least { value } else { least }, if value > greatest { value } else { greatest })
    })
}

/// The values in rising order.
pub(crate) fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    // Sorting the integers that order as the numbers do is about twice as fast as comparing by `total_cmp`.
    let flip = |bits: i64| bits ^ (((bits >> 63) as u64) >> 1) as i64;
    let mut keys: Vec<i64> = values.into_iter().map(|value| flip(value.to_bits() as i64)).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| f64::from_bits(flip(key) as u64)).collect()
}

/// Each value's position among all in rising order, from 0. Equal values get the mean of theirs.
pub(crate) fn mean_ranks(values: &[f64]) -> Vec<f64> {
    let rising = sorted(values.iter().copied());
    let ends = |value: f64| {
        rising.partition_point(|&other| other < value) + rising.partition_point(|&other| other <= value)
    };
    values.iter().map(|&value| (ends(value) - 1) as f64 / 2.0).collect()
}

/// Spearman's correlation of two equally long lists. It is not finite if either is constant.
pub(crate) fn rank_correlation(a: &[f64], b: &[f64]) -> f64 {
    let [x, y] = [a, b].map(mean_ranks);
    let covariance = mean(&Vec::from_iter(x.iter().zip(&y).map(|(x, y)| x * y))) - mean(&x) * mean(&y);
    covariance / deviation(&x) / deviation(&y)
}

/// The linearly interpolated quantile of values in rising order; NaN for no values.
pub(crate) fn quantile(sorted: &[f64], level: f64) -> f64 {
    let Some(last) = sorted.len().checked_sub(1) else { return f64::NAN };
    let position = level * last as f64;
    let below = (position as usize).min(last);
    let (low, high) = (sorted[below], sorted[(below + 1).min(last)]);
    let share = position - below as f64;
    // From the nearer end, so that rounding never carries the result past either.
    if share < 0.5 { low + (high - low) * share } else { high - (high - low) * (1.0 - share) }
}

/// The least value above which less than 1 − `level` of the weight lies; NaN for no `(value, weight)` pairs.
pub(crate) fn weighted_quantile(mut pairs: Vec<(f64, f64)>, level: f64) -> f64 {
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = (level + 1e-12) * pairs.iter().map(|pair| pair.1).sum::<f64>();
    let passes = |pair: &&(f64, f64)| {
        left -= pair.1;
        left < 0.0
    };
    pairs.iter().find(passes).or(pairs.last()).map_or(f64::NAN, |pair| pair.0)
}

/// Wilson's interval, of so many standard errors, for a share of this variance. It counts as one of at most `n_rows` rows.
pub(crate) fn wilson(share: f64, variance: f64, n_rows: f64, errors: f64) -> [f64; 2] {
    let of_one_row = (share * (1.0 - share)).max(0.0);
    let unit = errors * errors
        / if of_one_row > 1e-12 { (of_one_row / variance).min(n_rows) } else { n_rows }.max(1.0);
    let reach = (unit * (of_one_row + unit / 4.0)).sqrt();
    let [low, high] =
        [-reach, reach].map(|reach| ((share + unit / 2.0 + reach) / (1.0 + unit)).clamp(0.0, 1.0));
    [low.min(share), high.max(share)]
}

/// The weighted quantile of `[value, weight]` pairs in linear time, which reorders them; 0 if there are none.
pub(crate) fn quantile_of_sample(mut pairs: &mut [[f32; 2]], level: f64) -> f32 {
    let weight = |pairs: &[[f32; 2]]| pairs.iter().map(|pair| f64::from(pair[1])).sum::<f64>();
    let mut left = level * weight(pairs);
    while !pairs.is_empty() {
        let (lower, middle, upper) =
            pairs.select_nth_unstable_by(pairs.len() / 2, |a, b| a[0].total_cmp(&b[0]));
        let below = weight(lower);
        if left < below {
            pairs = lower;
        } else if left < below + f64::from(middle[1]) || upper.is_empty() {
            return middle[0];
        } else {
            (left, pairs) = (left - below - f64::from(middle[1]), upper);
        }
    }
    0.0
}

/// Whether each score is within one standard deviation, across the scores, of the best (Raynaut et al.).
pub(crate) fn appropriate(scores: &[f64]) -> Vec<bool> {
    let least = extremes(scores.iter().copied()).1 - deviation(scores).max(0.0) - 1e-12;
    scores.iter().map(|&score| score >= least).collect()
}

/// The greatest value less each.
pub(crate) fn shortfalls(values: &[f64]) -> Vec<f64> {
    let greatest = extremes(values.iter().copied()).1;
    values.iter().map(|value| greatest - value).collect()
}

/// The in-sample R² of least squares with an intercept; `None` if `y` is constant. Columns may depend on each other.
pub fn r_squared(x: &crate::numeric::Matrix, y: &[f64]) -> Option<f64> {
    let (least, greatest) = extremes(y.iter().copied());
    if least >= greatest {
        return None;
    }
    let (mut x, middle) = (crate::numeric::linalg::centred(x), mean(y));
    let factors = crate::numeric::linalg::inverse_norms(&x);
    crate::numeric::linalg::scale_columns(&mut x, &factors);
    // The whitened columns are an orthonormal basis of what a fit can reach.
    let basis = crate::numeric::linalg::Axes::of(&x, 1e-11)?.whiten(&x);
    let along = |axis| basis.column(axis).zip(y).map(|(cell, y)| cell * (y - middle)).sum::<f64>().powi(2);
    Some((0..basis.n_columns()).map(along).sum::<f64>() / y.iter().map(|y| (y - middle).powi(2)).sum::<f64>())
}

/// The position of the greatest value; the first on a tie.
pub fn argmax<T: PartialOrd>(values: &[T]) -> usize {
    (1..values.len()).fold(0, |best, index| if values[index] > values[best] { index } else { best })
}

/// The positions of the values from the greatest to the least; ties keep their order.
pub fn descending_order(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| (values[b] + 0.0).total_cmp(&(values[a] + 0.0)));
    order
}

/// How often each code below `n_codes` occurs. Other codes are not counted.
pub fn counts(codes: impl IntoIterator<Item = u32>, n_codes: usize) -> Vec<usize> {
    let mut counts = vec![0; n_codes];
    for code in codes {
        if let Some(count) = counts.get_mut(code as usize) {
            *count += 1;
        }
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For x = 0, 1, 2 and y = 0, 0, 3, the line −0.5 + 1.5 x explains 4.5 of 6.
    #[test]
    fn r_squared_ignores_columns_that_add_nothing() {
        let x = crate::numeric::Matrix::new(3, 3, vec![0.0, 1.0, 7.0, 1.0, 0.0, 7.0, 2.0, -1.0, 7.0]);
        assert!((r_squared(&x, &[0.0, 0.0, 3.0]).unwrap() - 0.75).abs() < 1e-12);
        assert_eq!(r_squared(&x, &[2.0; 3]), None);
    }

    #[test]
    fn hand_worked_values() {
        let values = sorted([4.0, -1.0, 2.0, -3.0, 3.0]);
        assert_eq!(values, [-3.0, -1.0, 2.0, 3.0, 4.0]);
        assert_eq!((mean(&values), variance(&values)), (1.0, 8.5));
        assert_eq!([0.0, 0.125, 0.5, 1.0].map(|level| quantile(&values, level)), [-3.0, -2.0, 2.0, 4.0]);
        assert_eq!(argmax(&[1, 3, 3, 2]), 1);
        assert_eq!(descending_order(&[-0.0, 2.0, 0.0]), [1, 0, 2]);
    }
}

//! The weights of a blend, by greedy selection with replacement (Caruana et al., 2004).

use crate::measures::Loss;
use crate::numeric::simd::mixture::mix;
use crate::numeric::statistics::argmax;

const STEPS: usize = 25;

/// A member stays if the loss is greater without it by this share.
const WORTH_KEEPING: f64 = 2e-4;

/// Each candidate's [results](crate::measures::results) on some rows, and those rows' weights, whose mean is about 1.
pub(crate) struct Blending<'a> {
    pub loss: Loss,
    pub candidates: Vec<&'a [f32]>,
    pub weights: Option<&'a [f32]>,
    /// Under a deviance, the rows' true numbers in the results' units.
    pub numbers: &'a [f32],
}

impl Blending<'_> {
    /// Each candidate's share; most get none. There is at least one candidate and one row.
    pub(crate) fn select(&self) -> Vec<f64> {
        let (mut blend, mut shares) = (self.candidates[0].to_vec(), vec![0.0f64; self.candidates.len()]);
        for step in 1..=if shares.len() == 1 { 1 } else { STEPS } {
            let share = 1.0 / step as f32;
            let gains = self
                .candidates
                .iter()
                .map(|candidate| -self.loss.mixed([&blend, candidate], share, self.weights, self.numbers));
            let best = argmax(&Vec::from_iter(gains));
            mix(&mut blend, self.candidates[best], share);
            shares[best] += 1.0;
        }
        let mut members = Vec::from_iter((0..shares.len()).filter(|&candidate| shares[candidate] > 0.0));
        members.sort_by(|&a, &b| shares[a].total_cmp(&shares[b]));
        let mut loss = self.loss(&shares);
        for &member in &members[..members.len() - 1] {
            let share = std::mem::take(&mut shares[member]);
            match self.loss(&shares) {
                without if without < loss * (1.0 + WORTH_KEEPING) => loss = without,
                _ => shares[member] = share,
            }
        }
        let total: f64 = shares.iter().sum();
        shares.iter().map(|share| share / total).collect()
    }

    /// What the candidates give together, in proportion to these shares.
    pub(crate) fn blended(&self, shares: &[f64]) -> Vec<f32> {
        let (mut blend, mut total) = (self.candidates[0].to_vec(), 0.0);
        for (candidate, share) in self.candidates.iter().zip(shares).filter(|(_, share)| **share > 0.0) {
            total += share;
            mix(&mut blend, candidate, (share / total) as f32);
        }
        blend
    }

    pub(crate) fn loss(&self, shares: &[f64]) -> f64 {
        let blend = self.blended(shares);
        self.loss.mixed([&blend, &blend], 0.0, self.weights, self.numbers)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::{normal, stream};
    use crate::measures::Measure;

    #[test]
    fn learners_that_err_on_different_rows_share_the_blend_and_a_worse_one_gets_none() {
        // The first is right on three rows in four and the second on the fourth, so the best shares are 3 to 1.
        let [first, second, worse] =
            [[1.0, 1.0, 1.0, 1e-6], [1e-6, 1e-6, 1e-6, 1.0], [0.3; 4]].map(|rows| rows.repeat(9));
        let mut likelihoods = Blending {
            loss: Loss::Log,
            candidates: vec![&worse, &first, &second],
            weights: None,
            numbers: &[],
        };
        let shares = likelihoods.select();
        assert!(shares[0] == 0.0 && (shares[1] - 0.75).abs() < 0.04, "{shares:?}");
        let entropy = -(0.75 * 0.75f64.ln() + 0.25 * 0.25f64.ln());
        assert!((likelihoods.loss(&[0.0, 3.0, 1.0]) - entropy).abs() < 1e-5);
        let weights = [0.1, 0.1, 0.1, 3.7].repeat(9);
        likelihoods.weights = Some(&weights);
        assert!(likelihoods.select()[2] > 0.85);
    }

    #[test]
    fn a_blend_of_learners_with_independent_errors_beats_the_best_of_them_on_other_rows() {
        // Errors of variance 1, 1 and 4 are best blended as 4 to 4 to 1, which leaves a variance of 4/9.
        let random = &mut stream(0, "test", 0);
        let mut draw =
            || [1.0, 1.0, 2.0].map(|size| Vec::from_iter((0..4000).map(|_| (size * normal(random)) as f32)));
        let [chosen_on, others] = [draw(), draw()];
        let [chosen_on, others] = [&chosen_on, &others].map(|errors| Blending {
            loss: Loss::of(Measure::Rmse),
            candidates: errors.iter().map(Vec::as_slice).collect(),
            weights: None,
            numbers: &[],
        });
        let (blend, best) = (others.loss(&chosen_on.select()), others.loss(&[1.0, 0.0, 0.0]));
        assert!((blend / best - 4.0 / 9.0).abs() < 0.04, "{blend} against {best}");
    }
}

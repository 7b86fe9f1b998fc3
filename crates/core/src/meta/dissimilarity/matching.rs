//! Pairs the columns of two tables.

use crate::named;
use crate::numeric::assignment::assign;

named! {
    /// How columns are paired.
    #[derive(Default)]
    pub enum Matching as "matching" {
        /// The pairing of least total cost.
        #[default]
        Optimal = "optimal",
        /// The closest pair first, as the paper describes it.
        Greedy = "greedy",
    }
}

impl Matching {
    /// For each of `n_narrow` columns, its partner among the wider table's.
    ///
    /// `cost(narrow, wide)` is that of a pair, and `alone[wide]` that of a wider table's column without one.
    pub(crate) fn partners(
        self,
        n_narrow: usize,
        alone: &[f64],
        cost: impl Fn(usize, usize) -> f32,
    ) -> Vec<usize> {
        let n_wide = alone.len();
        match self {
            Self::Optimal => {
                // Pairing a column saves its cost alone, so that belongs inside the matrix.
                let mut costs = Vec::with_capacity(n_narrow * n_wide);
                for narrow in 0..n_narrow {
                    crate::base::runtime::checkpoint();
                    costs.extend(
                        alone.iter().enumerate().map(|(wide, alone)| f64::from(cost(narrow, wide)) - alone),
                    );
                }
                assign(costs, n_wide)
            }
            Self::Greedy => {
                // Costs are not negative, so their bits order as they do.
                let pairs = (0..n_narrow as u32)
                    .flat_map(|narrow| (0..n_wide as u32).map(move |wide| (narrow, wide)));
                let mut pairs: Vec<_> = pairs
                    .map(|(narrow, wide)| (cost(narrow as usize, wide as usize).to_bits(), narrow, wide))
                    .collect();
                pairs.sort_unstable();
                let (mut partners, mut taken) = (vec![usize::MAX; n_narrow], vec![false; n_wide]);
                for (_, narrow, wide) in pairs {
                    if partners[narrow as usize] == usize::MAX && !taken[wide as usize] {
                        (partners[narrow as usize], taken[wide as usize]) = (wide as usize, true);
                    }
                }
                partners
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    /// The least total over every way to give the columns from `narrow` on a free partner.
    fn brute_force(costs: &[Vec<f32>], alone: &[f64], narrow: usize, taken: &mut Vec<usize>) -> f64 {
        let free: Vec<usize> = (0..alone.len()).filter(|wide| !taken.contains(wide)).collect();
        if narrow == costs.len() {
            return free.iter().map(|&wide| alone[wide]).sum();
        }
        let with = |wide: usize| {
            taken.push(wide);
            let rest = brute_force(costs, alone, narrow + 1, taken);
            taken.pop();
            f64::from(costs[narrow][wide]) + rest
        };
        free.into_iter().map(with).fold(f64::INFINITY, f64::min)
    }

    #[test]
    fn optimal_equals_brute_force_and_greedy_is_never_cheaper() {
        let (mut random, mut greedy_lost) = (crate::base::random::stream(0, "test", 0), 0);
        for _ in 0..500 {
            let n_wide = random.random_range(1..=6);
            let n_narrow = random.random_range(1..=n_wide);
            let mut draw = || f32::from(random.random_range(0..8u8));
            let costs: Vec<Vec<f32>> = (0..n_narrow).map(|_| (0..n_wide).map(|_| draw()).collect()).collect();
            let alone: Vec<f64> = (0..n_wide).map(|_| draw().into()).collect();
            let total = |matching: Matching| {
                let mut partners = matching.partners(n_narrow, &alone, |narrow, wide| costs[narrow][wide]);
                let paired: f32 = partners.iter().zip(&costs).map(|(&wide, costs)| costs[wide]).sum();
                f64::from(paired) + brute_force(&costs, &alone, n_narrow, &mut partners)
            };
            assert_eq!(total(Matching::Optimal), brute_force(&costs, &alone, 0, &mut Vec::new()));
            assert!(total(Matching::Greedy) >= total(Matching::Optimal));
            greedy_lost += usize::from(total(Matching::Greedy) > total(Matching::Optimal));
        }
        assert!(greedy_lost > 100);
    }
}

//! The kernel of the Shapley values of trees.

use super::ROWS;

/// Rows are taken so many at a time, which stay in registers.
const LANES: usize = 16;

/// A player on a leaf's path.
pub(crate) struct Factor {
    pub player: usize,
    /// A bit for each row of a strip that passes the player's splits, and the share of the background that does.
    pub passing: u64,
    pub share: f32,
}

/// Adds a leaf's part to the Shapley values of a strip, which are held player by player and score by score. `rule` has
/// the nodes and weights of the integral, and `values` what the leaf adds to each score.
pub(crate) fn add_leaf(sums: &mut [[f32; ROWS]], factors: &[Factor], rule: &[[f32; 2]], values: &[f32]) {
    #[inline(always)]
    fn choose(bits: u32, yes: f32, no: f32) -> [f32; LANES] {
        std::array::from_fn(
            #[inline(always)]
            |lane| if bits & 1 << lane != 0 { yes } else { no },
        )
    }
    // A row that fails where the whole background fails too never reaches the leaf.
    let reaching = factors.iter().filter(|own| own.share == 0.0).fold(u64::MAX, |all, own| all & own.passing);
    if reaching == 0 {
        return;
    }
    with_simd!(_ => {
        for &[node, weight] in rule {
            let mut products = [[weight; LANES]; ROWS / LANES];
            for Factor { passing, share, .. } in factors {
                let failing = share * (1.0 - node);
                for (part, products) in products.iter_mut().enumerate() {
                    let own = choose((passing >> (part * LANES)) as u32, failing + node, failing);
                    for lane in 0..LANES {
                        products[lane] *= own[lane];
                    }
                }
            }
            for Factor { player, passing, share } in factors {
                // The product without the player's factor, times the change that its presence makes to that factor.
                let (yes, no) = ((1.0 - share) / (share * (1.0 - node) + node), -1.0 / (1.0 - node));
                for (sums, value) in sums[player * values.len()..].iter_mut().zip(values) {
                    for (part, sums) in sums.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                        let own = choose((passing >> (part * LANES)) as u32, yes * value, no * value);
                        for lane in 0..LANES {
                            sums[lane] += products[part][lane] * own[lane];
                        }
                    }
                }
            }
        }
    });
}

//! Random streams that depend on the seed and the unit of work, never on the thread.

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

/// The generator behind every random choice.
pub type Stream = ChaCha8Rng;

/// The stream for unit `index` of the work called `purpose`. Only its first 16 bytes tell purposes apart.
pub fn stream(seed: u64, purpose: &str, index: usize) -> Stream {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    key[8..16].copy_from_slice(&(index as u64).to_le_bytes());
    key[16..].iter_mut().zip(purpose.bytes()).for_each(|(slot, byte)| *slot = byte);
    Stream::from_seed(key)
}

/// A seed of its own for unit `index` of the work called `purpose`.
pub fn derive(seed: u64, purpose: &str, index: usize) -> u64 {
    stream(seed, purpose, index).random()
}

/// The numbers below `n` in random order.
pub fn permutation(n: usize, stream: &mut Stream) -> Vec<usize> {
    let mut order: Vec<usize> = (0..n).collect();
    order.shuffle(stream);
    order
}

/// A draw from the standard normal distribution, by the Box-Muller transform.
pub fn normal(stream: &mut Stream) -> f64 {
    let radius = (-2.0 * (1.0 - stream.random::<f64>()).ln()).sqrt();
    radius * (std::f64::consts::TAU * stream.random::<f64>()).cos()
}

//! The encoders of format 1. Postcard stores a variant as its position, so their order matters too.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) struct Encoder {
    rules: Vec<Rule>,
}

impl Encoder {
    pub(super) fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }
}

#[derive(Serialize, Deserialize)]
enum Rule {
    Numeric(Affine),
    Categorical(Levels),
    Pieces(Vec<Piece>),
}

#[derive(Serialize, Deserialize)]
enum Piece {
    Raw,
    Scaled(Affine),
    Clipped(Affine),
    IsMissing,
    Part(Cycle),
    Wave(Cycle),
    Code(Levels),
    Indicators(Levels),
    Statistics(Option<usize>, Statistics),
    Text(Scorer),
}

#[derive(Serialize, Deserialize)]
enum Cycle {
    Month,
    Day,
    Weekday,
    Hour,
}

#[derive(Serialize, Deserialize)]
struct Affine {
    factor: f64,
    offset: f64,
    spread: f64,
    limit: f64,
    fill: f64,
}

#[derive(Serialize, Deserialize)]
struct Levels {
    slots: Vec<u32>,
    width: usize,
}

#[derive(Serialize, Deserialize)]
struct Statistics {
    keys: Vec<u64>,
    values: Vec<f32>,
    width: usize,
}

#[derive(Serialize, Deserialize)]
struct Scorer {
    buckets: Vec<u32>,
    rarities: Vec<f32>,
    weights: Vec<f32>,
    n_scores: usize,
}

//! The splits of extra trees for regression. A node's rows are read twice, each time in all columns at once: for the
//! columns' spans, and for what lies left of a random cut in each.

use rand::RngExt;

use super::Gini;
use super::variance::{Cutter, Reached, Sums};
use crate::learners::Training;
use crate::numeric::simd::cuts::{LANES, Lanes, spans, sums_below};

pub(crate) struct RandomCutter {
    /// Each column's median, and the rows less those. So `f32` tells them apart wherever they lie.
    centres: Vec<f64>,
    blocks: Vec<Vec<Lanes>>,
    // Room for one node.
    spans: Vec<[Lanes; 2]>,
    thresholds: Vec<Lanes>,
    sums: Vec<[Lanes; 2]>,
    terms: Vec<[f32; 2]>,
    tried: Vec<usize>,
}

impl RandomCutter {
    pub(crate) fn new(training: &Training) -> Self {
        let medians = training
            .ranked()
            .iter()
            .map(|column| column.levels[column.sorted[column.sorted.len() / 2].1 as usize]);
        let (x, centres) = (&training.x, Vec::from_iter(medians));
        let cell = |row: &[f64], column: usize| {
            centres.get(column).map_or(0.0, |centre| (row[column] - centre).clamp(-1e37, 1e37) as f32)
        };
        let block =
            |first: usize| x.rows().map(|row| std::array::from_fn(|lane| cell(row, first + lane))).collect();
        let blocks: Vec<Vec<Lanes>> = (0..x.n_columns()).step_by(LANES).map(block).collect();
        let (pairs, thresholds) = (vec![[[0.0; LANES]; 2]; blocks.len()], vec![[0.0; LANES]; blocks.len()]);
        Self {
            centres,
            blocks,
            spans: pairs.clone(),
            thresholds,
            sums: pairs,
            terms: Vec::new(),
            tried: Vec::new(),
        }
    }
}

impl Cutter for RandomCutter {
    type Cut = f32;

    fn choose(&mut self, node: &Reached<'_>, drawing: &mut Gini) -> Option<(usize, f64, f32)> {
        spans(&self.blocks, node.rows, &mut self.spans);
        self.tried.clear();
        // Every cut of two rows is as good as any other.
        drawing.draw_each(node.rows.len() == 2, |column, random| {
            let [low, high] = [0, 1].map(|end| self.spans[column / LANES][end][column % LANES]);
            if low < high {
                let threshold = Some(low + (high - low) * random.random::<f32>()).filter(|&cut| cut < high);
                self.thresholds.as_flattened_mut()[column] = threshold.unwrap_or(low);
                self.tried.push(column);
            }
            low < high
        });
        let mean = node.all.sum / node.all.weight;
        let terms = node.rows.iter().map(|&row| node.of_rows[row as usize]);
        self.terms.clear();
        self.terms.extend(terms.map(|Sums { weight, sum }| [weight as f32, (sum - weight * mean) as f32]));
        sums_below(&self.blocks, node.rows, &self.terms, &self.thresholds, &mut self.sums);
        let gain = |&column: &usize| {
            let [weight, excess] =
                [0, 1].map(|term| f64::from(self.sums[column / LANES][term][column % LANES]));
            (node.gain(Sums { weight, sum: excess + weight * mean }), column)
        };
        let (gain, column) =
            self.tried.iter().map(gain).reduce(|best, next| if next.0 > best.0 { next } else { best })?;
        let cut = self.thresholds.as_flattened()[column];
        gain.is_finite().then(|| (column, self.centres[column] + f64::from(cut), cut))
    }

    fn goes_left(&self, column: usize, cut: f32, row: u32) -> bool {
        self.blocks[column / LANES][row as usize][column % LANES] <= cut
    }
}

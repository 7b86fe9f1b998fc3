//! The best split of one node, or the best that all nodes of a level share.

use std::sync::LazyLock;

use rand::RngExt;

use super::layout::{Group, Histogram, Layout};
use super::monotone;
use super::plan::BoostingPlan;
use crate::base::random::{Stream, normal, stream};
use crate::numeric::simd::gains::{
    Cells, LANES, Lanes, MAX_PLANES, Scan, add_split_scores, best_cuts, unpack,
};
use crate::predictors::trees::binned::Split;

/// Normal numbers. A run of them from a random start serves as noise, and costs next to nothing.
static NOISE: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let mut random = stream(0, "boosting noise", 0);
    (0..10_240).map(|_| normal(&mut random) as f32).collect()
});

/// A gain within this share of the score before the split is rounding.
const ROUNDING: f32 = 1e-6;

/// A leaf, with the sums of its drawn rows.
pub(super) struct Node<'a> {
    pub histogram: Histogram<'a>,
    pub n_rows: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Offer {
    pub gain: f32,
    /// It names no leaf yet.
    pub split: Split,
}

pub(super) struct SplitFinder<'a> {
    pub layout: &'a Layout<'a>,
    pub plan: BoostingPlan,
    /// For each column of the layout: 1 or −1 if the score must rise or fall with it, and else 0.
    pub directions: &'a [i8],
    /// The L2 penalty, and the standard deviation of the noise, in the units of this tree's histograms.
    pub penalty: f32,
    pub spread: f32,
    pub random: &'a mut Stream,
    /// Room for the scores of one group's cuts: first with the missing values inside, and then with them outside.
    pub split_scores: Vec<Lanes>,
}

impl SplitFinder<'_> {
    /// The split of all these nodes whose score is greatest, once the noise is added.
    pub(super) fn best(&mut self, nodes: &[Node<'_>]) -> Option<Offer> {
        let layout = self.layout;
        let scans = nodes.iter().map(|node| (&node.histogram.cells[..], self.scan(node)));
        let scans =
            Vec::from_iter(scans.filter(|(_, scan)| scan.totals[0][0] > (2.0 * scan.min_hessian).max(0.0)));
        if scans.is_empty() {
            return None;
        }
        let unsplit = |Scan { totals, penalty, .. }: &Scan| {
            totals.as_flattened()[1..].iter().map(|sum| sum * sum).sum::<f32>() / (totals[0][0] + penalty)
        };
        let before: f32 = scans.iter().map(|(_, scan)| unsplit(scan)).sum();
        let mut best: Option<((bool, f32), Offer)> = None;
        for group in &layout.groups {
            self.fill_split_scores(group, &scans);
            let noise = self.noise(self.split_scores.len() + 1);
            let cuts = if self.plan.has_random_cuts {
                self.random_cuts(group)
            } else {
                best_cuts(&self.split_scores, &noise[1..], self.spread)
            };
            for (lane, column) in group.columns.clone().enumerate() {
                let split_score = self.split_scores[cuts[lane] as usize][lane];
                // One leaf's loss under the penalty must not hide another's gain, so a level goes on
                // unless nothing changes.
                let change =
                    if self.plan.is_symmetric { (split_score - before).abs() } else { split_score - before };
                if change <= ROUNDING * before {
                    continue;
                }
                // A column that was not drawn is taken only if no other offers a split.
                let is_drawn =
                    self.plan.columns >= 1.0 || self.random.random::<f32>() < self.plan.columns as f32;
                let rank = (is_drawn, split_score.sqrt() + self.spread * noise[0][lane]);
                if best.is_none_or(|(best, _)| rank > best) {
                    best = Some((
                        rank,
                        Offer {
                            gain: split_score - before,
                            split: split(group, column, cuts[lane] as usize),
                        },
                    ));
                }
            }
        }
        best.map(|(_, offer)| offer)
    }

    fn scan(&self, Node { histogram, n_rows }: &Node<'_>) -> Scan {
        // Every row is in one bin of any column, and the last group has the fewest bins.
        let (mut totals, bins) =
            ([[0.0; 2]; MAX_PLANES], &self.layout.groups[self.layout.groups.len() - 1].bins);
        for (total, plane) in totals.iter_mut().zip(histogram.cells.chunks(self.layout.n_bins)) {
            *total = unpack(plane[bins.clone()].iter().map(|cells| cells.0[0]).sum());
        }
        let of_rows = totals[0][0] * (self.plan.min_leaf as f32 - 0.5) / (*n_rows).max(1) as f32;
        Scan {
            totals,
            penalty: self.penalty,
            min_hessian: if self.plan.is_symmetric { f32::MIN } else { of_rows.max(1.0) },
        }
    }

    fn fill_split_scores(&mut self, group: &Group, scans: &[(&[Cells], Scan)]) {
        let n_bins = group.bins.len();
        self.split_scores.clear();
        self.split_scores.resize(if group.has_missing { 2 * n_bins - 1 } else { n_bins }, [0.0; LANES]);
        for (cells, scan) in scans {
            for (first, split_scores) in self.split_scores.chunks_mut(n_bins).enumerate() {
                let mut planes: [&[Cells]; MAX_PLANES] = Default::default();
                let own = cells
                    .chunks(self.layout.n_bins)
                    .map(|plane| &plane[group.bins.start + first..group.bins.end]);
                let n_planes = planes.iter_mut().zip(own).map(|(slot, plane)| *slot = plane).count();
                add_split_scores(split_scores, &planes[..n_planes], &group.ordered, scan);
            }
        }
        for (lane, &direction) in
            self.directions[group.columns.clone()].iter().enumerate().filter(|own| *own.1 != 0)
        {
            for (first, split_scores) in self.split_scores.chunks_mut(n_bins).enumerate() {
                split_scores.iter_mut().for_each(|scores| scores[lane] = 0.0);
                for (cells, scan) in scans {
                    let own = monotone::split_scores(
                        &cells[group.bins.start + first..group.bins.end],
                        lane,
                        direction,
                        first == 0,
                        *scan,
                    );
                    split_scores.iter_mut().zip(own).for_each(|(scores, own)| scores[lane] += own);
                }
            }
        }
    }

    fn noise(&mut self, length: usize) -> &'static [Lanes] {
        let start = if self.spread > 0.0 {
            self.random.random_range(0..(NOISE.len() - length * LANES) as u32)
        } else {
            0
        };
        NOISE[start as usize..].as_chunks().0
    }

    /// For each column, one cut at random. Missing values go to the better side.
    fn random_cuts(&mut self, group: &Group) -> [i32; LANES] {
        let mut cuts = [0; LANES];
        for (lane, (_, column)) in self.layout.columns[group.columns.clone()].iter().enumerate() {
            let (first, end) =
                (usize::from(!column.has_missing()), column.n_bins() - usize::from(!column.is_category));
            let cut = self.random.random_range(first as u32..end as u32) as usize;
            let other = if group.has_missing && cut > 0 { group.bins.len() + cut - 1 } else { cut };
            cuts[lane] =
                if self.split_scores[other][lane] > self.split_scores[cut][lane] { other } else { cut }
                    as i32;
        }
        cuts
    }
}

/// The split at this place among a group's scores.
fn split(group: &Group, column: usize, cut: usize) -> Split {
    let (first, last) = cut.checked_sub(group.bins.len()).map_or((0, cut), |later| (1, later + 1));
    let low = if group.ordered[column % LANES] == 0 { last } else { first };
    Split { column: column as u32, low: low as u8, span: (last - low) as u8, leaf: None }
}

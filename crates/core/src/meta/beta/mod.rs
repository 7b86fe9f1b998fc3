//! β, the distance-weighted class-homogeneous neighbourhood ratio of Chen et al. (2020).
//!
//! For a row with u other rows in its class, let d be the Euclidean distance to another row, w = 1/(1+d) its
//! weight, and t the u-th smallest d. Rows with |d − t| ≤ 10⁻⁹ t are *tied*; other rows with d < t are
//! *inside*. β is the weight of the row's class among the inside and tied rows, over the weight of all other
//! rows. Tied rows share the places that the inside rows leave, so row order decides nothing.
//!
//! For a regression, which the paper does not cover, a row's *class* is the fifth of the other rows that are nearest to
//! it in the target, with all that are as near as the last of those.
//!
//! A short pass over a sample of the rows brackets each t. The main pass then sums the weights in `f32` and
//! keeps only the distances within the bracket. Of those, the few within rounding error of t are computed
//! again in `f64`, which settles the cut exactly. A row whose bracket missed is done again without one.
//!
//! A large table's rows are first rounded to 16 bits, if that moves no β of a sample by more than [`GRID_TOLERANCE`].
//! The cut is settled in the same way, so only the weights feel it.

use std::ops::Range;

use rayon::prelude::*;

use crate::base::runtime::Progress;
use crate::data::Task;
use crate::data::classes::ByClass;
use crate::numeric::Matrix;
use crate::numeric::distance::{Pairs, Panel, Reduction, WholeRow};
use crate::numeric::simd::{
    Bracket, Gathered, OnGrid, Real, Selection, SquaredEuclidean, Tiles, squared_distance,
};
use crate::numeric::statistics::{counts, descending_order, extremes, sorted};

/// The number of bins that the paper settles on.
pub const DEFAULT_BINS: usize = 10;

/// A row of a regression has one in this many of the others in its class.
const REGRESSION_CLASSES: usize = 5;
/// The relative difference within which two distances are tied.
const TIE: f64 = 1e-9;

/// Rounding a row of norm r to `f32` moves a weight by up to r · 2⁻²³ of itself. Past this norm, use `f64`.
const MAX_NARROW_NORM: f64 = 32.0;

/// Up to this many rows, keeping every distance is as fast as bracketing.
const MIN_BRACKETED_ROWS: usize = 1024;

/// The bracket's half-width in standard errors of the sample quantile. About one row in 400 falls outside.
const BRACKET_ERRORS: f64 = 3.0;

/// From this many rows and columns on, a pass on a grid repays its trial.
const MIN_GRID_SHAPE: (usize, usize) = (8192, 12);

/// The rows on which a grid is tried, and how far it may move their β: a tenth of the error that is allowed on any row.
const GRID_TRIAL_ROWS: usize = 64;
const GRID_TOLERANCE: f64 = 1e-6;

/// A grid's errors mostly cancel, so a first try takes the cut to have moved by at most this part of the worst case.
const LIKELY_SHIFT: f64 = 0.25;

/// β of every row, from 0 (among strangers) towards 1 (deep in its own class); 0 for a row alone in its class.
///
/// Values are within 10⁻⁵ of the definition. Time grows with rows² × columns, memory with rows × columns.
///
/// # Panics
/// If there is not one label for each row.
pub fn beta(x: &Matrix, labels: &[u32]) -> Vec<f64> {
    assert_eq!(x.n_rows(), labels.len(), "each row has a label");
    Rows::of_classes(x, labels).betas()
}

/// β of every row of a regression, in which its class is the fifth of the rows that are nearest in the target.
///
/// # Panics
/// If there is not one number for each row.
pub fn regression_beta(x: &Matrix, numbers: &[f64]) -> Vec<f64> {
    assert_eq!(x.n_rows(), numbers.len(), "each row has a number");
    let order = descending_order(numbers);
    let (falling, mut start) = (Vec::from_iter(order.iter().map(|&row| numbers[row])), 0);
    let others = falling.len().saturating_sub(1).div_ceil(REGRESSION_CLASSES);
    let class = |&own: &f64| {
        while falling.get(start + others + 1).is_some_and(|next| own - next < falling[start] - own) {
            start += 1;
        }
        let reach = (falling[start] - own).max(own - falling[start + others]) * (1.0 + TIE);
        falling.partition_point(|other| other - own > reach)
            ..falling.partition_point(|other| own - other <= reach)
    };
    Rows::new(x, order, falling.iter().map(class).collect()).betas()
}

/// β of every row of a task, whose numbers are `x`.
pub fn beta_of_task(x: &Matrix, task: &Task) -> Vec<f64> {
    task.numbers().map_or_else(|| beta(x, task.labels()), |numbers| regression_beta(x, numbers))
}

/// The share of the values in each of `bins` equal bins from 0 to 1. The last bin includes 1.
pub fn frequencies(betas: &[f64], bins: usize) -> Vec<f64> {
    // A β such as 1/2 or 1/5 is common among duplicate rows, and rounding must not choose its bin.
    const ON_THE_EDGE: f64 = 1e-6;
    let bin = |beta: &f64| (((beta + ON_THE_EDGE) * bins as f64) as u32).min(bins as u32 - 1);
    counts(betas.iter().map(bin), bins).into_iter().map(|count| count as f64 / betas.len() as f64).collect()
}

/// A value of each column near its median, which an outlier cannot drag away from the bulk.
fn centre(x: &Matrix) -> Vec<f64> {
    let step = 1 + x.n_rows() / 64;
    let median = |column| {
        let mut values: Vec<f64> = x.column(column).step_by(step).collect();
        let middle = values.len() / 2;
        if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f64::total_cmp).1 }
    };
    (0..x.n_columns()).map(median).collect()
}

/// The rows in order of class, or of the target. A *place* is a position in that order.
struct Rows<'a> {
    x: &'a Matrix,
    /// For each place, its row and the places of its class.
    order: Vec<usize>,
    classes: Vec<Range<usize>>,
    centre: Vec<f64>,
    /// For each place, the distance from the centre.
    norms: Vec<f64>,
    /// Whether `f32` is fine enough.
    narrow: bool,
    /// Whether the pass makes no rounding error in a distance.
    exact: bool,
}

impl<'a> Rows<'a> {
    fn new(x: &'a Matrix, order: Vec<usize>, classes: Vec<Range<usize>>) -> Self {
        let centre = centre(x);
        let norms: Vec<f64> = order.iter().map(|&row| squared_distance(x.row(row), &centre).sqrt()).collect();
        let narrow = extremes(norms.iter().copied()).1 <= MAX_NARROW_NORM;
        // Sixteenths this close to the centre, such as indicators, have squared distances that `f32` holds exactly.
        let exact = narrow && x.values().iter().all(|value| (value * 16.0).fract() == 0.0);
        Self { x, order, classes, centre, norms, narrow, exact }
    }

    fn of_classes(x: &'a Matrix, labels: &[u32]) -> Self {
        let by_class = ByClass::new(labels, labels.iter().max().map_or(0, |&top| top as usize + 1));
        let classes = by_class.order.iter().map(|&row| by_class.places(labels[row] as usize)).collect();
        Self::new(x, by_class.order, classes)
    }

    /// Each row's β, by the narrowest arithmetic that will do.
    fn betas(&self) -> Vec<f64> {
        let by_place = match self.on_grid() {
            Some(pass) => pass.betas::<OnGrid>(),
            None if self.narrow => self.pass::<f32>().betas::<SquaredEuclidean>(),
            None => self.pass::<f64>().betas::<SquaredEuclidean>(),
        };
        let mut by_row = vec![0.0; by_place.len()];
        self.order.iter().zip(by_place).for_each(|(&row, beta)| by_row[row] = beta);
        by_row
    }

    fn row(&self, place: usize) -> &[f64] {
        self.x.row(self.order[place])
    }

    fn class_places(&self, place: usize) -> Range<usize> {
        self.classes[place].clone()
    }

    fn all(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.order.iter().map(|&row| self.x.row(row))
    }

    fn pass<T: Real>(&self) -> Pass<'_, T> {
        Pass {
            rows: self,
            panel: Panel::from_rows(self.all(), &self.centre),
            step: 0.0,
            farthest: 0.0,
            moves: Vec::new(),
        }
    }

    /// The pass on a grid, if that is faster and as good.
    fn on_grid(&self) -> Option<Pass<'_, f32>> {
        /// Rounding may blur this part of the middle half of the norms. More would leave many distances to be
        /// computed again.
        const BLUR: f64 = 1.0 / 300.0;
        let (n_rows, n_columns) = (self.x.n_rows(), self.x.n_columns());
        if self.exact || !self.narrow || n_rows < MIN_GRID_SHAPE.0 || n_columns < MIN_GRID_SHAPE.1 {
            return None;
        }
        let norms = sorted(self.norms.iter().copied());
        let step = norms[n_rows - 1] / (OnGrid::REACH - (n_columns as f64).sqrt());
        let moved = |row: &[f64]| {
            let steps = row.iter().zip(&self.centre).map(|(value, centre)| (value - centre) / step);
            steps.map(|steps| (steps - f64::from(OnGrid::round(steps))).powi(2)).sum::<f64>().sqrt() * step
        };
        let moves: Vec<f64> = (0..n_rows).into_par_iter().map(|place| moved(self.row(place))).collect();
        let farthest = extremes(moves.iter().copied()).1;
        let is_sharp = step > 1e-15 && 2.0 * farthest < BLUR * (norms[3 * n_rows / 4] - norms[n_rows / 4]);
        let pass = is_sharp.then(|| Pass {
            rows: self,
            panel: Panel::on_grid(self.all(), &self.centre, step),
            step,
            farthest,
            moves,
        })?;
        let tried = spread_places(n_rows, GRID_TRIAL_ROWS);
        let finer = self.pass::<f32>().betas_of::<SquaredEuclidean>(&tried);
        let agrees = pass
            .betas_of::<OnGrid>(&tried)
            .iter()
            .zip(finer)
            .all(|(own, finer)| (own - finer).abs() < GRID_TOLERANCE);
        agrees.then_some(pass)
    }
}

/// One place from each of equal stretches, at an irregular offset so that periodic data cannot resonate.
fn spread_places(n_places: usize, count: usize) -> Vec<usize> {
    let stretch = n_places as f64 / count as f64;
    let offset = |index: usize| (index as f64 * 0.618_033_988_75).fract();
    (0..count).map(|index| ((index as f64 + offset(index)) * stretch) as usize).collect()
}

/// The rows as one kind of arithmetic sees them.
struct Pass<'a, T> {
    rows: &'a Rows<'a>,
    panel: Panel<T>,
    /// On a grid, its step, the farthest that it has moved a row, and how far each place; else zero and none.
    step: f64,
    farthest: f64,
    moves: Vec<f64>,
}

impl<T: Real> Pass<'_, T> {
    fn betas<M: Tiles<T>>(&self) -> Vec<f64> {
        let places = Vec::from_iter(0..self.panel.n_rows());
        let progress = Progress::start("β", places.len() as u64);
        let shift = if self.step > 0.0 { LIKELY_SHIFT } else { 1.0 };
        let cut = Cut { pass: self, places: &places, brackets: self.brackets::<M>(), shift };
        let betas = Pairs::within(&self.panel).reduce_showing::<M, _>(&cut, Some(&progress));
        let missed = Vec::from_iter(places.iter().copied().filter(|&place| betas[place].is_none()));
        let mut retried = self.betas_of::<M>(&missed).into_iter();
        betas.into_iter().filter_map(|beta| beta.or_else(|| retried.next())).collect()
    }

    /// β at a few places, without brackets.
    fn betas_of<M: Tiles<T>>(&self, places: &[usize]) -> Vec<f64> {
        let cut = Cut { pass: self, places, brackets: vec![open_bracket(); places.len()], shift: 1.0 };
        let betas = Pairs::among(&self.panel.select(places), places, &self.panel).reduce::<M, _>(&cut);
        betas.into_iter().map(|beta| beta.expect("an open bracket holds the cut")).collect()
    }

    /// For each place, squared distances that very likely enclose its cut.
    fn brackets<M: Tiles<T>>(&self) -> Vec<(T, T)> {
        let n_rows = self.panel.n_rows();
        if n_rows <= MIN_BRACKETED_ROWS {
            return vec![open_bracket(); n_rows];
        }
        let size = (n_rows / 32).clamp(256, 4096).next_multiple_of(32);
        let bracket = WholeRow::new(size, |place, distances: &mut [T], selection: &mut Selection<T>| {
            let share = self.rows.class_places(place).len() as f64 / n_rows as f64;
            let expected = share * size as f64;
            let margin = BRACKET_ERRORS * (expected * (1.0 - share)).sqrt() + 2.0;
            let (mut low, mut high) = open_bracket();
            if expected - margin >= 0.0 {
                low = self.band(place, selection.nth(distances, (expected - margin) as usize), 3.0).0;
            }
            if expected + margin < size as f64 {
                high = self.band(place, selection.nth(distances, (expected + margin) as usize), 3.0).1;
            }
            (low, high)
        });
        Pairs::between(&self.panel, &self.panel.select(&spread_places(n_rows, size))).reduce::<M, _>(&bracket)
    }

    /// The computed squared distances that, `widths` times over, may truly be tied with or beyond `squared`.
    fn band(&self, place: usize, squared: T, widths: f64) -> (T, T) {
        let (distance, n_columns) = (squared.into().sqrt(), self.rows.x.n_columns() as f64);
        // Both rows were rounded (the other lies within `distance` of this one), then each term and partial sum.
        let error = T::ROUNDING * (2.0 * self.rows.norms[place] + (n_columns / 2.0 + 4.0) * distance)
            + (n_columns * T::TINY).sqrt();
        // A grid's squares lose their last bit, too.
        let last_bit = self.step.min(self.step.powi(2) / (distance - 6.0 * self.farthest).max(0.0));
        let blur = self.moves.get(place).map_or(0.0, |own| own + self.farthest + last_bit);
        let reach = widths * 2.0 * (error + blur + TIE * distance);
        (T::narrow((distance - reach).max(0.0).powi(2)), T::narrow((distance + reach).powi(2)))
    }
}

/// Holds every distance, and no padding.
fn open_bracket<T: Real>() -> (T, T) {
    (T::ZERO, T::narrow(1.0 / T::TINY))
}

/// The reduction from a query's distances to its β, or to `None` if its bracket missed the cut.
struct Cut<'a, T> {
    pass: &'a Pass<'a, T>,
    /// For each query, its place and its bracket.
    places: &'a [usize],
    brackets: Vec<(T, T)>,
    /// How far rounding may have moved the cut, as a part of the worst case. Below 1, that is checked.
    shift: f64,
}

#[derive(Default)]
struct Scratch<T> {
    selection: Selection<T>,
    near_cut: Gathered<T>,
    others: Vec<usize>,
    exact: Vec<f64>,
    exact_selection: Selection<f64>,
}

impl<T: Real> Reduction<T> for Cut<'_, T> {
    type State = (Bracket<T>, Gathered<T>);
    type Scratch = Scratch<T>;
    type Output = Option<f64>;

    fn begin(&self, query: usize, (bracket, gathered): &mut Self::State) {
        let (low, high) = self.brackets[query];
        *bracket = Bracket { low, high, class_places: self.pass.rows.class_places(self.places[query]) };
        gathered.clear();
    }

    fn absorb(&self, (bracket, gathered): &mut Self::State, _: usize, distances: &[T]) {
        gathered.scan(bracket, distances);
    }

    fn finish(
        &self,
        query: usize,
        (bracket, wide): &mut Self::State,
        scratch: &mut Scratch<T>,
    ) -> Option<f64> {
        let (rows, place) = (self.pass.rows, self.places[query]);
        let n_neighbours = bracket.class_places.len() - 1;
        if n_neighbours == 0 {
            return Some(0.0);
        }
        let rank =
            (n_neighbours - 1).checked_sub(wide.n_below).filter(|&rank| rank < wide.distances().len())?;
        let computed = scratch.selection.nth(wide.distances(), rank);
        let (low, high) = self.pass.band(place, computed, self.shift.midpoint(1.0));
        if low < bracket.low || high > bracket.high {
            return None;
        }
        let near = &mut scratch.near_cut;
        near.clear();
        let own = wide.positions_of(&bracket.class_places);
        near.scan(&Bracket { low, high, class_places: own.clone() }, wide.padded_distances());

        scratch.exact.clear();
        if rows.exact {
            scratch.exact.extend(near.distances().iter().map(|&squared| squared.into()));
        } else {
            scratch.others.clear();
            scratch.others.extend(wide.places_of(near.places_of(0..near.distances().len())));
            let others = scratch.others.iter().map(|&other| rows.row(other));
            // Touched in a loop of their own, the rows come from far caches all at once.
            std::hint::black_box(
                others
                    .clone()
                    .flat_map(|row| row.iter().step_by(8))
                    .fold(0, |bits, own| bits ^ own.to_bits()),
            );
            scratch.exact.extend(others.map(|other| squared_distance(rows.row(place), other)));
        }
        let cut = scratch.exact_selection.nth(&scratch.exact, rank - near.n_below);
        // A little short of the half, for the rounding of these very ends.
        let (least, most) = self.pass.band(place, computed, 0.48 * self.shift);
        if self.shift < 1.0 && !(least.into()..=most.into()).contains(&cut) {
            return None;
        }
        let (first_tied, last_tied) = (cut * (1.0 - TIE).powi(2), cut * (1.0 + TIE).powi(2));
        let mut inside_weight = wide.class_weight_below + near.class_weight_below;
        let (mut places_left, mut n_tied, mut n_class_tied) = (rank + 1 - near.n_below, 0, 0);
        let own = near.positions_of(&own);
        for (position, &squared) in scratch.exact.iter().enumerate() {
            let same_class = own.contains(&position);
            if squared < first_tied {
                places_left -= 1;
                inside_weight += if same_class { 1.0 / (1.0 + squared.sqrt()) } else { 0.0 };
            } else if squared <= last_tied {
                n_tied += 1;
                n_class_tied += usize::from(same_class);
            }
        }
        let tied_weight = (n_class_tied * places_left) as f64 / n_tied as f64 / (1.0 + cut.sqrt());
        Some(((inside_weight + tied_weight) / wide.weight).min(1.0))
    }
}

#[cfg(test)]
mod tests;

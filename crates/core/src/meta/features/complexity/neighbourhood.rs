//! What Gower distances tell of each row's surroundings.
//!
//! A *friend* is another row of the same class, an *enemy* a row of another. Of equally distant rows the earlier
//! one is the nearer, and a duplicate is a neighbour like any other.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use rand::RngExt;

use super::bits;
use super::synthetic::Interpolation;
use crate::base::random::stream;
use crate::data::classes::ByClass;
use crate::data::table::Values;
use crate::data::{Affine, Scaling};
use crate::meta::features::View;
use crate::meta::features::information::Binned;
use crate::meta::features::nearest::count_misled;
use crate::meta::features::view::Intermediate;
use crate::numeric::Matrix;
use crate::numeric::distance::{Pairs, Panel, Reduction, WholeRow};
use crate::numeric::simd::{
    Gower, Manhattan, Selection, count_below, count_common, each_below, least, mark_below,
};

/// Distances this close, relative to their size, differ by rounding alone.
const TIE: f64 = 1e-12;

/// The graph joins each row to this share of all rows: its nearest.
const GRAPH_PERCENT: usize = 15;

/// The rows as the Gower metric takes them: numbers that span 0 to 1, and categories as whole numbers.
pub(crate) struct GowerRows {
    pub x: Matrix,
    /// In order of class.
    panel: Panel<f64>,
    has_categories: bool,
}

impl GowerRows {
    fn reduce<R: Reduction<f64>>(&self, pairs: Pairs<'_, f64>, reduction: &R) -> Vec<R::Output> {
        if self.has_categories {
            pairs.reduce::<Gower, _>(reduction)
        } else {
            pairs.reduce::<Manhattan, _>(reduction)
        }
    }
}

impl Intermediate for GowerRows {
    fn compute(view: &View<'_>) -> Self {
        let mut x = Matrix::zeros(view.task.n_rows(), view.task.features().len());
        for (index, column) in view.task.features().iter().enumerate() {
            let values: Vec<f64> = match &column.values {
                Values::Numeric(values) => {
                    let scale = Affine::fit(values.iter().copied(), Scaling::MinMax);
                    values.iter().map(|&value| scale.apply(value)).collect()
                }
                Values::Categorical { .. } => {
                    Binned::of(column, view.task.imputation()).codes.into_iter().map(f64::from).collect()
                }
            };
            values.into_iter().enumerate().for_each(|(row, value)| x.row_mut(row)[index] = value);
        }
        let has_categories = !view.task.features().iter().all(|column| column.is_numeric());
        Self { panel: Panel::of(&x.select_rows(&view.get::<ByClass>().order)), x, has_categories }
    }
}

/// One row's surroundings.
pub(crate) struct Row {
    /// The distance to the nearest friend; infinite if there is none.
    pub friend: f64,
    /// The distance to the nearest enemy, and that enemy's place.
    pub enemy: f64,
    enemy_place: usize,
    /// Whether the nearest row is an enemy.
    pub is_misled: bool,
    /// The rows nearer than the nearest enemy, itself included unless that enemy is its duplicate.
    pub local_set: usize,
    /// The friends among its nearest rows.
    pub(super) chosen: Vec<u64>,
}

/// Each row's surroundings, in order of class.
pub(crate) struct Neighbourhoods {
    pub rows: Vec<Row>,
}

/// A bound below which lie the distances up to `distance`, and one below which lie those short of it.
fn including(distance: f64) -> f64 {
    (distance * (1.0 + TIE)).next_up()
}

fn excluding(distance: f64) -> f64 {
    distance * (1.0 - TIE)
}

impl Intermediate for Neighbourhoods {
    fn compute(view: &View<'_>) -> Self {
        Self { rows: survey(view, Some((view.task.n_rows() * GRAPH_PERCENT / 100).max(1))) }
    }
}

/// Each row's surroundings, in order of class. Without `n_chosen` no graph is kept, and memory stays linear.
pub(crate) fn survey(view: &View<'_>, n_chosen: Option<usize>) -> Vec<Row> {
    let (by_class, labels) = (&*view.get::<ByClass>(), view.task.labels());
    let survey =
        WholeRow::new(labels.len(), |place, distances: &mut [f64], selection: &mut Selection<f64>| {
            let own = by_class.places(labels[by_class.order[place]] as usize);
            let (friend, enemy) = (
                least(&distances[own.clone()]),
                least(&distances[..own.start]).min(least(&distances[own.end..])),
            );
            // The earliest row, and the earliest enemy, that is as near as `distance`.
            let earliest = |distance: f64, enemies_only: bool| {
                let mut found = (usize::MAX, place);
                each_below(distances, including(distance), |other, _| {
                    if !(enemies_only && own.contains(&other)) {
                        found = found.min((by_class.order[other], other));
                    }
                    including(distance)
                });
                found.1
            };
            let chosen = n_chosen
                .map(|n_chosen| nearest_friends(distances, &own, n_chosen, by_class, selection))
                .unwrap_or_default();
            Row {
                friend,
                enemy,
                enemy_place: earliest(enemy, true),
                is_misled: !own.contains(&earliest(friend.min(enemy), false)),
                local_set: count_below(&distances[own.clone()], excluding(enemy)) + usize::from(enemy > 0.0),
                chosen,
            }
        });
    let rows = view.get::<GowerRows>();
    rows.reduce(Pairs::within(&rows.panel), &survey)
}

/// The rows at the places `own` that are among the `n_chosen` nearest.
fn nearest_friends(
    distances: &[f64],
    own: &Range<usize>,
    n_chosen: usize,
    by_class: &ByClass,
    selection: &mut Selection<f64>,
) -> Vec<u64> {
    let cut = selection.nth(distances, n_chosen - 1);
    let mut chosen = bits::empty(own.len());
    if count_below(distances, including(cut)) == n_chosen {
        mark_below(&distances[own.clone()], including(cut), &mut chosen);
    } else {
        mark_below(&distances[own.clone()], excluding(cut), &mut chosen);
        let mut tied: Vec<usize> = (0..distances.len())
            .filter(|&other| (excluding(cut)..including(cut)).contains(&distances[other]))
            .collect();
        let n_left = n_chosen - count_below(distances, excluding(cut));
        tied.select_nth_unstable_by_key(n_left, |&other| by_class.order[other]);
        tied[..n_left]
            .iter()
            .filter(|other| own.contains(other))
            .for_each(|other| bits::insert(&mut chosen, other - own.start));
    }
    chosen
}

/// For each row, whether a minimum spanning tree joins it to an enemy.
pub(crate) struct Borderline(pub Vec<bool>);

impl Intermediate for Borderline {
    fn compute(view: &View<'_>) -> Self {
        let (labels, mut borderline) = (view.task.labels(), vec![false; view.task.n_rows()]);
        let rows = view.get::<GowerRows>();
        let span = if rows.has_categories {
            Panel::spanning_tree::<Gower>
        } else {
            Panel::spanning_tree::<Manhattan>
        };
        for (parent, child) in span(Panel::of(&rows.x)) {
            if labels[parent] != labels[child] {
                (borderline[parent], borderline[child]) = (true, true);
            }
        }
        Self(borderline)
    }
}

/// N4: one synthetic row for each real one, of its class. Its categories are drawn from the class.
pub(super) fn error_on_synthetic_rows(view: &View<'_>) -> f64 {
    let (rows, by_class, labels) = (view.get::<GowerRows>(), view.get::<ByClass>(), view.task.labels());
    let x = &rows.x;
    let (mut synthetic, mut random) = (x.clone(), stream(view.seed, "n4", 0));
    for (row, &label) in labels.iter().enumerate() {
        let between = Interpolation::draw(&by_class, label, &mut random);
        for (column, (cell, feature)) in
            synthetic.row_mut(row).iter_mut().zip(view.task.features()).enumerate()
        {
            *cell = match feature.is_numeric() {
                true => between.of(|row| x.row(row)[column]),
                false => x.row(by_class.order[random.random_range(by_class.places(label as usize))])[column],
            };
        }
    }
    let count = if rows.has_categories { count_misled::<Gower> } else { count_misled::<Manhattan> };
    count((&synthetic, labels), (x, labels), view.task.n_classes()) as f64 / view.n_rows()
}

/// Each row's ball grows until it meets that of its nearest enemy.
fn radii(rows: &[Row]) -> Vec<f64> {
    let mut radii = vec![f64::NAN; rows.len()];
    for start in 0..rows.len() {
        // Follow nearest enemies to a known radius, or to a ring of rows that choose each other.
        let (mut chain, mut place) = (Vec::new(), start);
        while radii[place].is_nan() {
            radii[place] = rows[place].enemy / 2.0;
            chain.push(place);
            place = rows[place].enemy_place;
        }
        for &link in chain.iter().rev() {
            radii[link] = (rows[link].enemy - radii[rows[link].enemy_place]).max(0.0);
        }
    }
    radii
}

/// T1 by ECoL's rule: take the ball that holds the most remaining centres, the earliest on a tie, and remove them.
pub(super) fn count_covering_balls(view: &View<'_>) -> usize {
    let (gower, rows) = (view.get::<GowerRows>(), &view.get::<Neighbourhoods>().rows);
    let (radii, mut n_taken) = (radii(rows), 0);
    for places in view.get::<ByClass>().ranges() {
        // Most balls are too small to reach the nearest friend.
        let places = Vec::from_iter(places);
        let reaching =
            Vec::from_iter(places.iter().copied().filter(|&place| rows[place].friend < radii[place]));
        let cover = WholeRow::new(places.len(), |query, distances: &mut [f64], (): &mut ()| {
            let mut covered = bits::empty(places.len());
            mark_below(distances, excluding(radii[reaching[query]]), &mut covered);
            covered
        });
        let [queries, friends] = [&reaching, &places].map(|places| gower.panel.select(places));
        let mut balls = vec![bits::empty(places.len()); places.len()];
        for (place, ball) in reaching.iter().zip(gower.reduce(Pairs::between(&queries, &friends), &cover)) {
            balls[place - places[0]] = ball;
        }
        balls.iter_mut().enumerate().for_each(|(index, ball)| bits::insert(ball, index));
        let mut remaining = vec![u64::MAX; balls.len().div_ceil(64)];
        // Counts only fall, so a ball whose count is still right when it comes to the top is the fullest.
        let mut queue: BinaryHeap<_> =
            balls.iter().enumerate().map(|(index, ball)| (bits::size(ball), Reverse(index))).collect();
        while let Some((queued, Reverse(index))) = queue.pop() {
            match count_common(&balls[index], &remaining) {
                _ if !bits::contains(&remaining, index) => {}
                count if count < queued => queue.push((count, Reverse(index))),
                _ => {
                    remaining
                        .iter_mut()
                        .zip(&balls[index])
                        .for_each(|(remaining, covered)| *remaining &= !covered);
                    n_taken += 1;
                }
            }
        }
    }
    n_taken
}

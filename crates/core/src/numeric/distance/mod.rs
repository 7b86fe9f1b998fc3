//! One blocked pass over all pairs of rows, which every distance-based measure and learner shares.
//!
//! The pass computes a cache-sized tile of distances, hands each of its rows to a [`Reduction`], and drops
//! it, so memory never grows with the square of the row count. The pass owns blocking and threads; a
//! [`Metric`](crate::numeric::simd::Metric) says how two rows differ, and a reduction what to keep of one query's
//! distances. Each query is reduced by one thread in a fixed order, so results do not depend on the thread count.

mod panel;
mod reductions;
mod wide;

pub(crate) use panel::Panel;
pub(crate) use reductions::{Nearest, NearestRounded, WholeRow};
pub(crate) use wide::{WIDE, nearest_of_wide};

use rayon::prelude::*;

use crate::base::runtime::Progress;
use crate::numeric::simd::{Real, STRIP, Tiles};

/// The size of one row of a tile. With eight rows, the tile fills half of a first-level cache.
const TILE_BYTES: usize = 2048;

/// What to keep of the distances from one query row to all reference rows.
pub(crate) trait Reduction<T: Real>: Sync {
    /// Working memory for one query. It is used again for later queries.
    type State: Default + Send;
    /// Working memory for [`finish`](Self::finish), shared by the queries of a thread.
    type Scratch: Default + Send;
    type Output: Send;

    fn begin(&self, query: usize, state: &mut Self::State);

    /// Takes the distances to the references from `first` on. Their number is a multiple of [`STRIP`]: places
    /// past the last reference, and the query's own place if it is left out, hold infinity.
    fn absorb(&self, state: &mut Self::State, first: usize, distances: &[T]);

    fn finish(&self, query: usize, state: &mut Self::State, scratch: &mut Self::Scratch) -> Self::Output;
}

/// The pairs that a pass visits.
#[derive(Clone, Copy)]
pub(crate) struct Pairs<'a, T> {
    queries: &'a Panel<T>,
    references: &'a Panel<T>,
    /// For each query, the reference that is the query itself.
    own_places: OwnPlaces<'a>,
}

#[derive(Clone, Copy)]
enum OwnPlaces<'a> {
    None,
    Same,
    Listed(&'a [usize]),
}

impl<'a, T: Real> Pairs<'a, T> {
    /// Each row against every other row.
    pub(crate) fn within(rows: &'a Panel<T>) -> Self {
        Self { queries: rows, references: rows, own_places: OwnPlaces::Same }
    }

    /// Each query against every reference.
    pub(crate) fn between(queries: &'a Panel<T>, references: &'a Panel<T>) -> Self {
        Self { queries, references, own_places: OwnPlaces::None }
    }

    /// Each query against every other row, where the queries are the rows at `places`.
    pub(crate) fn among(queries: &'a Panel<T>, places: &'a [usize], rows: &'a Panel<T>) -> Self {
        Self { queries, references: rows, own_places: OwnPlaces::Listed(places) }
    }

    /// One output for each query, in order.
    pub(crate) fn reduce<M: Tiles<T>, R: Reduction<T>>(self, reduction: &R) -> Vec<R::Output> {
        self.reduce_showing::<M, R>(reduction, None)
    }

    /// One output for each query, in order. It advances `progress` by one for each query.
    pub(crate) fn reduce_showing<M: Tiles<T>, R: Reduction<T>>(
        self,
        reduction: &R,
        progress: Option<&Progress>,
    ) -> Vec<R::Output> {
        let workspace = || Workspace::<T, R> {
            tile: vec![T::ZERO; self.queries.tile_rows() * TILE_BYTES / size_of::<T>() + 64],
            states: std::array::from_fn(|_| R::State::default()),
            scratch: R::Scratch::default(),
        };
        let strips = (0..self.queries.n_strips()).into_par_iter().with_max_len(32);
        let outputs: Vec<Vec<R::Output>> = strips
            .map_init(workspace, |workspace, strip| {
                crate::base::runtime::checkpoint();
                let outputs = self.reduce_strip::<M, R>(strip, reduction, workspace);
                progress.inspect(|progress| progress.advance(outputs.len() as u64));
                outputs
            })
            .collect();
        outputs.into_iter().flatten().collect()
    }

    fn reduce_strip<M: Tiles<T>, R: Reduction<T>>(
        self,
        strip: usize,
        reduction: &R,
        workspace: &mut Workspace<T, R>,
    ) -> Vec<R::Output> {
        let first_query = strip * STRIP;
        let states = &mut workspace.states[..STRIP.min(self.queries.n_rows() - first_query)];
        for (index, state) in states.iter_mut().enumerate() {
            reduction.begin(first_query + index, state);
        }
        let height = self.queries.tile_rows();
        let aligned = workspace.tile.as_ptr().align_offset(64).min(64);
        let (n_strips, step) = (self.references.n_strips(), TILE_BYTES / size_of::<T>() / STRIP);
        for first_strip in (0..n_strips).step_by(step) {
            let strips = first_strip..n_strips.min(first_strip + step);
            let (first, width) = (first_strip * STRIP, strips.len() * STRIP);
            let filled = width.min(self.references.n_rows() - first);
            let references = self.references.strips(strips);
            let tile = &mut workspace.tile[aligned..][..height * width];
            for (group, states) in states.chunks_mut(height).enumerate() {
                let rows = group * height..(group + 1) * height;
                M::fill(self.queries.strips(strip..strip + 1), rows, references, tile);
                for (index, (state, distances)) in
                    states.iter_mut().zip(tile.chunks_exact_mut(width)).enumerate()
                {
                    distances[filled..].fill(T::INFINITY);
                    let own_place = self.own_place(first_query + group * height + index);
                    if let Some(own) =
                        own_place.and_then(|place| distances.get_mut(place.checked_sub(first)?))
                    {
                        *own = T::INFINITY;
                    }
                    reduction.absorb(state, first, distances);
                }
            }
        }
        let finish = |(index, state)| reduction.finish(first_query + index, state, &mut workspace.scratch);
        states.iter_mut().enumerate().map(finish).collect()
    }

    fn own_place(self, query: usize) -> Option<usize> {
        match self.own_places {
            OwnPlaces::None => None,
            OwnPlaces::Same => Some(query),
            OwnPlaces::Listed(places) => Some(places[query]),
        }
    }
}

struct Workspace<T: Real, R: Reduction<T>> {
    tile: Vec<T>,
    states: [R::State; STRIP],
    scratch: R::Scratch,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::{normal, stream};
    use crate::numeric::Matrix;
    use crate::numeric::simd::SquaredEuclidean;

    #[test]
    fn every_distance_matches_the_plain_sum() {
        crate::base::runtime::at_every_simd_level(|| {
            let mut stream = stream(0, "test", 0);
            for (n_rows, n_columns) in [(1, 1), (33, 3), (600, 7), (40, 150)] {
                let x = Matrix::from_fn(n_rows, n_columns, |_, _| normal(&mut stream));
                let panel = Panel::<f64>::of(&x);
                let keep = WholeRow::new(n_rows, |_, distances: &mut [f64], _: &mut ()| distances.to_vec());
                for (a, distances) in
                    Pairs::within(&panel).reduce::<SquaredEuclidean, _>(&keep).iter().enumerate()
                {
                    assert_eq!((distances.len(), distances[a]), (n_rows, f64::INFINITY));
                    for b in (0..n_rows).filter(|&b| b != a) {
                        let plain: f64 = x.row(a).iter().zip(x.row(b)).map(|(a, b)| (a - b).powi(2)).sum();
                        assert!((distances[b] - plain).abs() < 1e-14 * plain);
                    }
                }
            }
        });
    }
}

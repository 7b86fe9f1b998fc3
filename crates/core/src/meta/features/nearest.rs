//! Whether a row's nearest neighbour is of its class.
//!
//! A pass in `f32`, which has twice the lanes, settles most rows. Those whose nearest rows of their own class and of
//! another are within rounding of each other are done again in `f64`.

use std::ops::Range;

use crate::data::classes::ByClass;
use crate::numeric::Matrix;
use crate::numeric::distance::{Nearest, Pairs, Panel, Reduction};
use crate::numeric::simd::{Metric, Real, least};

/// Rows and their classes.
type Labelled<'a> = (&'a Matrix, &'a [u32]);

/// How many queries have a nearest reference of another class. Of equally near references the earlier counts.
pub(super) fn count_misled<M: Metric>(
    (queries, truths): Labelled<'_>,
    (references, labels): Labelled<'_>,
    n_classes: usize,
) -> usize {
    let (by_class, centre) = (ByClass::new(labels, n_classes), references.row(0));
    let rough = Pairs::between(
        &Panel::from_rows(queries.rows(), centre),
        &Panel::from_rows(by_class.order.iter().map(|&row| references.row(row)), centre),
    )
    .reduce::<M, _>(&OwnAndOther { truths, by_class: &by_class });

    let (mut n_misled, mut unsure, width) = (0, Vec::new(), centre.len() as f64);
    for (query, distances) in rough.into_iter().enumerate() {
        let [own, other] = distances.map(|own| if M::IS_SQUARED { own.sqrt() } else { own }).map(f64::from);
        let norm: f64 = queries.row(query).iter().zip(centre).map(|(own, centre)| (own - centre).abs()).sum();
        // Both rows were rounded, then each term and partial sum. Overflow gives an infinite error.
        let error =
            f32::ROUNDING * (2.0 * norm + (width + 4.0) * own.max(other)) + (width * f32::TINY).sqrt();
        if (own - other).abs() > 4.0 * error {
            n_misled += usize::from(other < own);
        } else {
            unsure.push(query);
        }
    }
    if unsure.is_empty() {
        return n_misled;
    }
    let nearest = Pairs::between(&Panel::of(&queries.select_rows(&unsure)), &Panel::of(references))
        .reduce::<M, _>(&Nearest { k: 1 });
    let is_misled = |(&query, nearest): (&usize, &Vec<(f64, usize)>)| {
        nearest.first().map_or(0, |&(_, row)| labels[row]) != truths[query]
    };
    n_misled + unsure.iter().zip(&nearest).filter(|&pair| is_misled(pair)).count()
}

/// The least distance to a query's own class, and to any other, where the references are in order of class.
struct OwnAndOther<'a> {
    truths: &'a [u32],
    by_class: &'a ByClass,
}

impl Reduction<f32> for OwnAndOther<'_> {
    type State = (Range<usize>, [f32; 2]);
    type Scratch = ();
    type Output = [f32; 2];

    fn begin(&self, query: usize, state: &mut Self::State) {
        *state = (self.by_class.places(self.truths[query] as usize), [f32::INFINITY; 2]);
    }

    fn absorb(&self, (places, [own, other]): &mut Self::State, first: usize, distances: &[f32]) {
        let [start, end] = [places.start, places.end].map(|at| at.saturating_sub(first).min(distances.len()));
        for (is_own, part) in [(false, 0..start), (true, start..end), (false, end..distances.len())] {
            if !part.is_empty() {
                let so_far = if is_own { &mut *own } else { &mut *other };
                *so_far = so_far.min(least(&distances[part]));
            }
        }
    }

    fn finish(&self, _: usize, (_, distances): &mut Self::State, (): &mut ()) -> [f32; 2] {
        *distances
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::random::{normal, stream};
    use crate::numeric::simd::{Manhattan, SquaredEuclidean};

    #[test]
    fn agrees_with_a_plain_search_at_any_scale_and_among_near_ties() {
        let mut random = stream(0, "test", 0);
        for (scale, blur, width) in
            [(1.0, 1.0, 7), (1.0, 0.0, 3), (1.0, 1e-8, 4), (1e30, 1.0, 5), (1e45, 1.0, 2), (1e-30, 1.0, 5)]
        {
            let mut table = |n_rows: usize| {
                let cell = |_, _| scale * (f64::from(random.random_range(0..3)) + blur * normal(&mut random));
                let x = Matrix::from_fn(n_rows, width, cell);
                (x, Vec::from_iter((0..n_rows).map(|_| random.random_range(0..3))))
            };
            let ((queries, truths), (references, labels)) = (table(150), table(700));
            let plain = |power: i32| {
                let is_misled = |(query, truth): &(&[f64], &u32)| {
                    let distance = |row: &usize| -> f64 {
                        query.iter().zip(references.row(*row)).map(|(a, b)| (a - b).abs().powi(power)).sum()
                    };
                    labels[(0..700).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap()] != **truth
                };
                queries.rows().zip(&truths).filter(is_misled).count()
            };
            let (new, known) = ((&queries, &truths[..]), (&references, &labels[..]));
            assert_eq!(count_misled::<Manhattan>(new, known, 3), plain(1), "{scale} {blur}");
            assert_eq!(count_misled::<SquaredEuclidean>(new, known, 3), plain(2), "{scale} {blur}");
        }
    }
}

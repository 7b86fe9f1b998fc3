//! The dissimilarity within the bounds of known tables, and the search for the nearest.

use rayon::prelude::*;

use crate::meta::dissimilarity::{Bounds, Matching, Normalised, Terms, expand};
use crate::meta::experience::{Case, Part, Profile};
use crate::numeric::statistics::{argmax, descending_order, extremes};

/// The parts of a profile that the dissimilarity reads.
pub const DISSIMILARITY_PARTS: &[Part] = &[Part::General, Part::Columns];

/// Pairing takes cubic time. Selectors, which compare many tables, thin two whose columns make more pairs than this.
pub(crate) const SELECTOR_PAIRS: usize = 10_000;

/// The dissimilarity, with its bounds taken from known tables.
pub struct Dissimilarity {
    pub(crate) bounds: Bounds,
    known: Vec<Normalised>,
    pub(crate) maxima: Terms,
    pub(crate) matching: Matching,
}

impl Dissimilarity {
    /// Takes the bounds from these cases, which have the [`DISSIMILARITY_PARTS`].
    pub fn fit(cases: &[&Case<'_>], matching: Matching) -> Self {
        let bounds =
            Bounds::of(cases.iter().map(|case| (case.part(Part::General), case.part(Part::Columns))));
        let mut fitted =
            Self { bounds, known: Vec::new(), maxima: Terms { general: 1.0, column: 1.0 }, matching };
        fitted.known = cases.par_iter().map(|case| fitted.normalise(&case.known.profile)).collect();
        let farthest = |term: fn(Terms) -> f64| {
            let (a, b) = fitted.far_pair(term);
            Some(term(a.compare(b, Matching::Optimal, SELECTOR_PAIRS).0))
                .filter(|&most| most > 0.0)
                .unwrap_or(1.0)
        };
        fitted.maxima =
            Terms { general: farthest(|terms| terms.general), column: farthest(|terms| terms.column) };
        fitted
    }

    /// Two known tables that are about as far apart as any. Trying all pairs would cost more than every query,
    /// so this goes from the table that is farthest from the last one to the next, a few times over.
    fn far_pair(&self, term: fn(Terms) -> f64) -> (&Normalised, &Normalised) {
        let farthest_from = |from: &Normalised| {
            &self.known
                [argmax(&self.known.iter().map(|other| term(from.lower_bound(other))).collect::<Vec<_>>())]
        };
        let first = farthest_from(farthest_from(farthest_from(&self.known[0])));
        (first, farthest_from(first))
    }

    /// A profile that has the [`DISSIMILARITY_PARTS`], on the scale of the known tables.
    pub fn normalise(&self, profile: &Profile) -> Normalised {
        self.bounds.normalise(&profile[&Part::General], expand(&profile[&Part::Columns]))
    }

    /// The cases that it was fitted on.
    pub fn known(&self) -> &[Normalised] {
        &self.known
    }

    pub(crate) fn total(&self, terms: Terms) -> f64 {
        terms.general / self.maxima.general + terms.column / self.maxima.column
    }

    /// The dissimilarity of two tables. If their columns make more than `max_pairs` pairs, both are thinned.
    pub fn between(&self, a: &Normalised, b: &Normalised, max_pairs: usize) -> f64 {
        self.total(a.compare(b, self.matching, max_pairs).0)
    }

    /// Whether a table lies farther from all known ones than 98% of those lie from other families. For speed this
    /// goes by the lower bounds, and by at most a few hundred known tables.
    pub(crate) fn is_outlier(&self, query: &Normalised, cases: &[&Case<'_>]) -> bool {
        let gap = extremes(self.known.iter().map(|known| self.total(query.lower_bound(known)))).0;
        let known = || self.known.iter().zip(cases);
        let lies_as_far = |(table, case): &(&Normalised, &&Case<'_>)| {
            known().all(|(other, its)| {
                self.total(table.lower_bound(other)) >= gap || its.known.family == case.known.family
            })
        };
        let judged = known().step_by(1 + cases.len() / 300);
        let allowed = judged.len() / 50;
        judged.filter(lies_as_far).nth(allowed).is_none()
    }

    /// The `count` nearest known tables as `(case, dissimilarity)`, nearest first and the earlier on a tie.
    ///
    /// Tables are tried by rising lower bound, until no further one can be among the nearest.
    pub fn nearest(&self, query: &Normalised, count: usize, max_pairs: usize) -> Vec<(usize, f64)> {
        self.nearest_apart(query, count, max_pairs, |_, _| false)
    }

    /// The nearest known tables, with only the nearest of any tables that `are_kin`.
    pub(crate) fn nearest_apart(
        &self,
        query: &Normalised,
        count: usize,
        max_pairs: usize,
        are_kin: impl Fn(usize, usize) -> bool,
    ) -> Vec<(usize, f64)> {
        const BATCH: usize = 4;
        let bounds: Vec<f64> = self.known.iter().map(|known| -self.total(query.lower_bound(known))).collect();
        let mut nearest: Vec<(usize, f64)> = Vec::new();
        for batch in descending_order(&bounds).chunks(BATCH).take_while(|_| count > 0) {
            let to_beat = nearest.get(count - 1).map_or(f64::INFINITY, |last| last.1);
            if -bounds[batch[0]] > to_beat {
                break;
            }
            let hopeful = batch.par_iter().filter(|&&case| -bounds[case] <= to_beat);
            nearest
                .par_extend(hopeful.map(|&case| (case, self.between(query, &self.known[case], max_pairs))));
            nearest.sort_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
            let is_first = |&(place, &(case, _)): &(usize, &(usize, f64))| {
                nearest[..place].iter().all(|other| !are_kin(other.0, case))
            };
            nearest = nearest.iter().enumerate().filter(is_first).map(|(_, &own)| own).take(count).collect();
        }
        nearest
    }
}

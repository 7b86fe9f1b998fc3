//! Samples of a task's rows. Each keeps the rows' groups, order and weights.

use std::borrow::Cow;

use rand::seq::SliceRandom;

use super::Task;
use crate::base::random::stream;
use crate::data::dependence::members;
use crate::data::strata::{sample_of_quotas, stratified_sample};
use crate::data::table::Values;

/// A sample that is to be scored on has this many rows of each class that has them, unless that would take more than
/// the share below of the sample.
const ROWS_A_CLASS: usize = 50;
const SHARE_FOR_RARE_CLASSES: f64 = 0.25;

/// Whole groups are drawn if at least this many fit. If fewer do, each group gives some of its rows.
const FEW_GROUPS: usize = 5;

/// How a sample is drawn.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Sampling {
    pub max_rows: usize,
    /// Whether rare classes get more than their share of the rows. Weights then make up for that.
    pub favours_rare_classes: bool,
    /// See [`FEW_GROUPS`].
    pub min_groups: usize,
    pub seed: u64,
}

impl Task {
    /// The task itself if it has at most `max_rows` rows, else a seeded stratified sample that keeps every class.
    /// It is made of whole groups, unless fewer than five would fit.
    pub fn sample(&self, max_rows: usize, seed: u64) -> Cow<'_, Self> {
        self.draw(Sampling { max_rows, favours_rare_classes: false, min_groups: FEW_GROUPS, seed })
    }

    /// A stratified [`sample`](Self::sample) with up to 50 rows of each rare class, so that a score can tell how it fares.
    /// Such rows weigh less, so each class keeps its share.
    pub fn sample_for_scoring(&self, max_rows: usize, seed: u64) -> Cow<'_, Self> {
        self.draw(Sampling { max_rows, favours_rare_classes: true, min_groups: FEW_GROUPS, seed })
    }

    /// A [sample for scoring](Self::sample_for_scoring) in which classes and levels keep their numbers. So what is
    /// fitted on it can predict the rows of the whole table. It is drawn `among` some of the rows, if those are given.
    pub(crate) fn sample_for_model(
        &self,
        among: Option<&[usize]>,
        max_rows: usize,
        seed: u64,
    ) -> Cow<'_, Self> {
        let sampling = Sampling { max_rows, favours_rare_classes: true, min_groups: FEW_GROUPS, seed };
        let Some(among) = among else { return self.draw_by(Self::select_with_codes, sampling) };
        let labels = Self::from_columns(Vec::new(), self.strata.subset(among).of_rows());
        let (places, is_biased) =
            Self { dependence: self.dependence.select(among), ..labels }.sampled_rows(sampling);
        let rows = Vec::from_iter(places.iter().map(|&place| among[place]));
        Cow::Owned(self.sample_of(Self::select_with_codes, &rows, is_biased))
    }

    /// The task of these rows, in which classes and levels keep their numbers.
    pub(crate) fn select_with_codes(&self, rows: &[usize]) -> Self {
        let mut part = self.select(rows);
        for (own, whole) in part.features_mut().zip(self.features()) {
            if let Values::Categorical { codes, levels } = &whole.values {
                own.values = Values::Categorical {
                    codes: rows.iter().map(|&row| codes[row]).collect(),
                    levels: levels.clone(),
                };
            }
        }
        part.strata = self.strata.subset(rows);
        part.set_positive(self.positive());
        part
    }

    pub(crate) fn draw(&self, sampling: Sampling) -> Cow<'_, Self> {
        self.draw_by(Self::select, sampling)
    }

    fn draw_by(&self, select: fn(&Self, &[usize]) -> Self, sampling: Sampling) -> Cow<'_, Self> {
        if self.n_rows() <= sampling.max_rows {
            return Cow::Borrowed(self);
        }
        let (rows, is_biased) = self.sampled_rows(sampling);
        Cow::Owned(self.sample_of(select, &rows, is_biased))
    }

    /// The task of these rows. If some class has more than its share of them, weights make up for that.
    fn sample_of(&self, select: fn(&Self, &[usize]) -> Self, rows: &[usize], is_biased: bool) -> Self {
        let mut sample = select(self, rows);
        if is_biased {
            let (all, drawn) = (self.strata.sizes(), self.strata.subset(rows).sizes());
            let weight = |&row: &usize| {
                let class = self.strata.of_rows()[row] as usize;
                self.weight(row) * all[class] as f64 / drawn[class] as f64
            };
            sample.weights = Some(rows.iter().map(weight).collect());
            sample.normalise_weights();
        }
        sample
    }

    /// The rows in rising order, and whether a class got more than its share.
    fn sampled_rows(&self, sampling: Sampling) -> (Vec<usize>, bool) {
        let Sampling { max_rows, favours_rare_classes, min_groups, seed } = sampling;
        let (sizes, share) = (self.strata.sizes(), (max_rows as f64 / self.n_rows() as f64).min(1.0));
        let room = (SHARE_FOR_RARE_CLASSES * max_rows as f64) as usize / (sizes.len() - 1).max(1);
        let floor = if favours_rare_classes { room.clamp(1, ROWS_A_CLASS) } else { 1 };
        let floors = Vec::from_iter(sizes.iter().map(|&size| size.min(floor)));
        let is_rare = |class: usize| floor > 1 && share * (sizes[class] as f64) < floors[class] as f64;
        let is_biased = (0..sizes.len()).any(is_rare);
        // A series that lacks rows would seem to have an older past than it has.
        let series = self.dependence.series.as_ref().map(|series| &series.ids);
        let groups = self.dependence.groups.as_ref().or(series).map(|ids| members(ids));
        if let Some(groups) = groups.filter(|groups| share * groups.len() as f64 >= min_groups as f64) {
            return (self.whole_groups(groups, &floors, max_rows, seed), is_biased);
        }
        if !is_biased {
            return (stratified_sample(self.strata.of_rows(), sizes.len(), max_rows, seed), false);
        }
        let of_rare = |of: &[usize]| {
            (0..of.len()).filter(|&class| is_rare(class)).map(|class| of[class]).sum::<usize>()
        };
        let share = (max_rows - of_rare(&floors)) as f64 / (self.n_rows() - of_rare(&sizes)) as f64;
        let quota = |class: usize| {
            if is_rare(class) { floors[class] } else { (share * sizes[class] as f64) as usize }
        };
        (sample_of_quotas(self.strata.of_rows(), (0..sizes.len()).map(quota).collect(), seed), true)
    }

    /// Groups at random: first until each class, from the rarest, has its floor, and then as many as fit.
    fn whole_groups(
        &self,
        mut groups: Vec<Vec<usize>>,
        floors: &[usize],
        max_rows: usize,
        seed: u64,
    ) -> Vec<usize> {
        groups.shuffle(&mut stream(seed, "sample", 0));
        let mut groups_of_class = vec![Vec::new(); floors.len()];
        for (index, rows) in groups.iter().enumerate() {
            rows.iter().for_each(|&row| groups_of_class[self.strata.of_rows()[row] as usize].push(index));
        }
        let mut classes = Vec::from_iter(groups_of_class.into_iter().enumerate());
        classes.sort_by_key(|(_, places)| places.len());
        let (mut rows, mut drawn) = (Vec::new(), vec![0; floors.len()]);
        for (class, places) in classes {
            for index in places {
                let fits = rows.len() + groups[index].len() <= max_rows / 2;
                if drawn[class] == 0 || (drawn[class] < floors[class] && fits) {
                    groups[index].iter().for_each(|&row| drawn[self.strata.of_rows()[row] as usize] += 1);
                    rows.append(&mut groups[index]);
                }
            }
        }
        for group in groups {
            if rows.len() + group.len() <= max_rows {
                rows.extend(group);
            }
        }
        rows.sort_unstable();
        rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Matrix;
    use crate::numeric::statistics::counts;

    fn task() -> Task {
        let labels = Vec::from_iter((0..20_000).map(|row| u32::from(row % 500 == 499)));
        Task::from_matrix(&Matrix::zeros(20_000, 1), &labels)
    }

    #[test]
    fn a_rare_class_keeps_its_rows_and_its_share() {
        let task = task();
        assert_eq!(task.sample(1000, 0).class_counts(), [998, 2]);
        let sample = task.sample_for_scoring(1000, 0);
        assert_eq!(sample.class_counts(), [960, 40]);
        assert!((sample.shares()[1] - 0.002).abs() < 1e-12);
    }

    #[test]
    fn groups_stay_whole_unless_too_few_would_fit() {
        let mut task = task();
        task.dependence.groups = Some((0..20_000).map(|row| row / 10).collect());
        let sample = task.sample_for_scoring(1000, 0);
        let sizes = counts(sample.source_rows().iter().map(|&row| row as u32 / 10), 2000);
        assert!(sizes.iter().all(|&size| size == 0 || size == 10));
        assert_eq!(sample.class_counts(), [960, 40]);
        task.dependence.groups = Some((0..20_000).map(|row| row / 1000).collect());
        assert_eq!(members(task.sample(1000, 0).dependence.groups.as_ref().unwrap()).len(), 20);
    }
}

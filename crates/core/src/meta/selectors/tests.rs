//! Selectors on made-up experience whose right answer is known.

use rand::RngExt;

use super::*;
use crate::base::random::{normal, stream};
use crate::learners::Portfolio;
use crate::measures::Measure;
use crate::meta::experience::{Experience, Known, Part, Profile};
use crate::meta::landmarks::made_up;
use crate::validation::{Scores, TTest};

fn position(id: &str) -> usize {
    Portfolio::Standard.ids().iter().position(|known| *known == id).unwrap()
}

fn profile(score: impl Fn(usize) -> f64) -> Profile {
    Profile::from([(Part::Landmarks, made_up(1000.0, 0.5, |id| score(position(id))))])
}

/// Tasks on which each learner's score is that of its trial run, plus its `bias` and a point of noise.
fn experience(n_tasks: usize, seed: u64, bias: impl Fn(usize) -> f64) -> Experience {
    let (mut random, ids) = (stream(seed, "test", 0), Portfolio::Standard.ids());
    let known = |task: usize| {
        let trials: Vec<f64> = ids.iter().map(|_| random.random_range(0.75..0.85)).collect();
        let outcome = |learner: usize| {
            let score = trials[learner] + bias(learner) + 0.01 * normal(&mut random);
            Ok(Scores::new(1).with(Measure::Accuracy, vec![score]))
        };
        let outcomes = (0..ids.len()).map(outcome).collect();
        Known {
            name: task.to_string(),
            family: task.to_string(),
            profile: profile(|learner| trials[learner]),
            outcomes,
        }
    };
    Experience {
        portfolio: "standard".to_owned(),
        tasks: (0..n_tasks).map(known).collect(),
        learners: ids.into_iter().map(str::to_owned).collect(),
        ..Experience::default()
    }
}

fn advise(selector: Selector, experience: &Experience, profiles: &[&Profile]) -> Vec<Advice> {
    let (cases, _) =
        experience.cases(&selector.parts(Measure::Accuracy), Measure::Accuracy, TTest::default()).unwrap();
    let cases = Vec::from_iter(&cases);
    let adviser = selector.fit(&cases, Tuning::default());
    profiles.iter().map(|profile| adviser.advise(profile)).collect()
}

#[test]
fn a_learner_that_trial_runs_underrate_is_moved_up() {
    let new = profile(|learner| [0.84, 0.83].get(learner).copied().unwrap_or(0.78));
    let first = |bias: f64| {
        let experience = experience(150, 0, |learner| if learner == 1 { bias } else { 0.0 });
        advise(Selector::Landmarks, &experience, &[&new])[0].ranking()[0]
    };
    assert_eq!([first(0.0), first(0.03)], [0, 1]);
}

#[test]
fn ranges_hold_four_times_in_five_on_new_tasks() {
    let new = experience(200, 1, |_| 0.0);
    let profiles = Vec::from_iter(new.tasks.iter().map(|known| &known.profile));
    let mut held = Vec::new();
    for (known, advice) in
        new.tasks.iter().zip(advise(Selector::Landmarks, &experience(200, 0, |_| 0.0), &profiles))
    {
        let forecasts = advice.forecasts.as_ref().unwrap();
        assert!(advice.ranking().is_sorted_by(|&a, &b| forecasts[a].chance >= forecasts[b].chance));
        held.extend(known.outcomes.iter().zip(forecasts).map(|(scores, forecast)| {
            (forecast.low..=forecast.high).contains(&scores.as_ref().unwrap().of(Measure::Accuracy)[0])
        }));
    }
    let share = held.iter().filter(|held| **held).count() as f64 / held.len() as f64;
    assert!((0.76..0.84).contains(&share), "{share}");
}

#[test]
fn the_average_ignores_the_task_and_stands_in_when_profiles_are_lacking() {
    let mut experience = experience(50, 0, |learner| if learner == 7 { 0.05 } else { 0.0 });
    let new = profile(|learner| if learner == 7 { 0.5 } else { 0.9 });
    assert_eq!(advise(Selector::Average, &experience, &[&new])[0].ranking()[0], 7);
    assert_eq!(Selector::best_for(&experience, Measure::Accuracy), (Selector::Landmarks, None));
    experience.tasks.iter_mut().for_each(|known| known.profile.clear());
    let (selector, note) = Selector::best_for(&experience, Measure::Accuracy);
    assert!(selector == Selector::Average && note.unwrap().contains("never computed"));
}

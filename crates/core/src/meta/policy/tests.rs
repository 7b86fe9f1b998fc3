//! The policy on tasks whose truth is known.

use std::sync::Arc;

use super::*;
use crate::base::random::{normal, stream};
use crate::measures::Loss;
use crate::meta::experience::{Known, Performance, Trials};
use crate::validation::Blending;

const IDS: [&str; 4] = ["boosting", "ridge", "real_mlp", "extra_trees"];

/// The errors of four learners, which are independent, on a task that is smooth or rough. On a smooth one the line is
/// about as good as the booster and the network is far better; on a rough one the forest is.
fn performances(number: usize) -> Vec<Performance> {
    let random = &mut stream(0, "test", number);
    let sizes = if number.is_multiple_of(2) { [0.5, 0.6, 0.3, 2.0] } else { [0.5, 2.0, 2.0, 0.3] };
    let performance = |(id, size): (&str, f64)| {
        let [out_of_fold, test] =
            [(); 2].map(|()| (0..400).map(|_| (size * normal(random)) as f32).collect());
        Performance { learner: Learner::named(id).unwrap(), length: 1.0, out_of_fold, test }
    };
    IDS.into_iter().zip(sizes).map(performance).collect()
}

fn task(number: usize) -> KnownTrials {
    let shape = TableSize { rows: 400.0, features: 5.0, numeric: 5.0, width: 5.0, classes: 1.0 };
    let known = Known { family: number.to_string(), ..Known::default() };
    KnownTrials { known, trials: Arc::new(Trials::new(shape, 1.0, &performances(number)).unwrap()) }
}

fn policy() -> Policy {
    Policy::new(&Vec::from_iter((0..200).map(task))).unwrap()
}

#[test]
fn a_replayed_blend_has_the_loss_of_one_that_is_chosen_on_the_rows() {
    let (all, trials) = (performances(0), task(0).trials);
    let blending = |rows: fn(&Performance) -> &[f32]| Blending {
        loss: Loss::Squared,
        candidates: all[..3].iter().map(rows).collect(),
        weights: None,
        numbers: &[],
    };
    let due = blending(|own| &own.test).loss(&blending(|own| &own.out_of_fold).select());
    let [two, three] = [&[0, 1][..], &[0, 1, 2]].map(|among| Replay::of(&trials, among).unwrap());
    assert!((three.badness() - badness(trials.shape, due)).abs() < 0.01);
    let on_folds = badness(trials.shape, two.on_folds) - badness(trials.shape, three.on_folds);
    assert!((two.gain(2) - f64::midpoint(on_folds, two.badness() - three.badness())).abs() < 0.01);
}

#[test]
fn the_line_s_result_tells_whether_the_network_or_the_forest_is_worth_running() {
    let policy = policy();
    for (number, due) in [(1000, "real_mlp"), (1001, "extra_trees")] {
        let new = Lesson::new(&task(number).trials, &policy.learners);
        assert_eq!(policy.prospects(&new.seen(&[]).0)[0].learner.id, "boosting");
        let prospects = policy.prospects(&new.seen(&[0, 1]).0);
        let (good, poor): (Vec<Prospect>, Vec<_>) = prospects.iter().partition(|own| own.learner.id == due);
        assert!(good[0].gain > 2.0 * poor[0].gain && poor.len() == 1, "{good:?} {poor:?}");
    }
}

#[test]
fn the_forecast_of_further_gain_is_that_which_independent_errors_give() {
    // The precisions of independent errors add up: 4 + 0.25 so far, and 15.6 of all four.
    let (policy, due) = (policy(), 1.0 - (4.25f64 / 15.6).sqrt());
    let seen = Lesson::new(&task(1001).trials, &policy.learners).seen(&[0, 1]).0;
    let FurtherGain { expected, low, high, .. } = policy.further_gain(&seen).unwrap();
    assert!(
        (expected - due).abs() < 0.04 && low < expected && expected < high && high - low < 0.12,
        "{low} {expected} {high}"
    );
}

#[test]
fn a_fixed_order_begins_with_the_booster_and_then_the_cheap_line() {
    let order = Vec::from_iter(policy().fixed_order(false).iter().map(|learner| learner.id));
    assert_eq!((&order[..2], order.len()), (&IDS[..2], 4));
    assert!(Policy::new(&[]).is_none());
}

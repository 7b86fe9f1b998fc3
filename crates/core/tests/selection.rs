//! Selectors and their evaluation, on experience small enough to work by hand.

use metakin_core::learners::Portfolio;
use metakin_core::measures::Measure;
use metakin_core::meta::experience::{Experience, Known, Part, Profile};
use metakin_core::meta::selectors::evaluation::Protocol;
use metakin_core::meta::selectors::{Selector, Tuning};
use metakin_core::validation::{Scores, TTest};

fn at(position: f64) -> Profile {
    Profile::from([(Part::Beta, vec![position])])
}

fn experience(tasks: &[(&str, f64, [f64; 3])]) -> Experience {
    let known = |&(family, position, scores): &(&str, f64, [f64; 3])| Known {
        family: family.to_owned(),
        profile: at(position),
        outcomes: scores.map(|score| Ok(Scores::new(2).with(Measure::Accuracy, vec![score; 4]))).to_vec(),
        ..Known::default()
    };
    let learners = Portfolio::Paper.ids().into_iter().map(str::to_owned).collect();
    Experience {
        portfolio: "paper".to_owned(),
        learners,
        tasks: tasks.iter().map(known).collect(),
        ..Experience::default()
    }
}

#[test]
fn all_nn_weighs_by_inverse_distance() {
    let experience = experience(&[("a", 0.0, [0.9, 0.8, 0.5]), ("b", 4.0, [0.1, 0.9, 0.5])]);
    let (cases, _) = experience.cases(&[Part::Beta], Measure::Accuracy, TTest::Paper).unwrap();
    let cases = Vec::from_iter(&cases);
    let adviser = Selector::AllNn.fit(&cases, Tuning::default());
    // Weights 3/4 and 1/4: the vote goes to kNN's label, and the least regret to naive Bayes.
    let advice = adviser.advise(&at(1.0));
    assert!(
        advice
            .regrets
            .iter()
            .flatten()
            .zip([0.2, 0.075, 0.4])
            .all(|(found, due)| (found - due).abs() < 1e-12)
    );
    assert_eq!((advice.ranking(), advice.meta_label), (vec![1, 0, 2], Some(1)));
    assert_eq!(adviser.advise(&at(4.0)).meta_label, Some(2));
}

#[test]
fn families_are_held_out_whole_and_weigh_the_same() {
    // The three siblings would predict each other. Held out together, they get the second learner and lose 0.3.
    let sibling = ("a", 0.0, [0.9, 0.6, 0.1]);
    let experience =
        experience(&[sibling, sibling, sibling, ("b", 10.0, [0.7, 0.9, 0.1]), ("c", 11.0, [0.7, 0.9, 0.1])]);
    let evaluation = Protocol::default().evaluate(&experience).unwrap();
    let [average, all_nn] = &evaluation.selectors[..] else { panic!("only these two need nothing but β") };
    let close = |found: f64, due: f64| assert!((found - due).abs() < 1e-12, "{found} for {due}");
    close(average.regret, (0.3 + 0.2 + 0.2) / 3.0);
    close(all_nn.regret, 0.1);
    close(all_nn.gap_closed.unwrap(), 4.0 / 7.0);
    close(all_nn.accuracy, 2.0 / 3.0);
    close(all_nn.weighted_accuracy, 0.5);
}

//! Recommendations for tables whose best kind of learner is known.

use super::*;
use crate::base::random::{normal, stream};
use crate::learners::Boundary;
use crate::meta::experience::Known;
use crate::meta::landmarks::made_up;
use crate::numeric::Matrix;
use crate::validation::{Estimates, FoldRows, Scores};

fn task(label: impl Fn(usize, &[f64]) -> bool) -> Task {
    let mut random = stream(0, "test", 0);
    let x = Matrix::from_fn(300, 2, |_, _| normal(&mut random));
    Task::from_matrix(
        &x,
        &Vec::from_iter(x.rows().enumerate().map(|(index, row)| u32::from(label(index, row)))),
    )
}

/// Tasks whose trial runs were exact, and on which the learners come in the order of the portfolio.
fn experience() -> Experience {
    let ids = Portfolio::Standard.ids();
    let score = |id: &str| 0.9 - 0.001 * ids.iter().position(|known| *known == id).unwrap() as f64;
    let known = |index: usize| Known {
        family: index.to_string(),
        profile: [(Part::Landmarks, made_up(500.0, 0.5, score))].into(),
        outcomes: ids.iter().map(|id| Ok(Scores::new(1).with(Measure::Accuracy, vec![score(id)]))).collect(),
        ..Known::default()
    };
    Experience {
        portfolio: "standard".to_owned(),
        learners: ids.iter().map(|&id| id.to_owned()).collect(),
        tasks: (0..10).map(known).collect(),
        ..Experience::default()
    }
}

fn mentions(lines: &[String], words: &str) -> bool {
    lines.iter().any(|line| line.contains(words))
}

#[test]
fn a_ring_gets_a_flexible_learner_and_the_reason() {
    let ring = task(|_, row| row[0].hypot(row[1]) > 1.2);
    let advice = Request::default().recommend(&ring, &experience()).unwrap();
    assert_ne!(Learner::named(&advice.ranking[0].learner).unwrap().boundary, Boundary::Linear);
    assert!(
        mentions(&advice.reasons, "Linear models trail") && mentions(&advice.warnings, "only 10 such tables")
    );
    assert!(
        !mentions(&advice.warnings, "Nothing clearly beats") && !mentions(&advice.warnings, "imbalanced")
    );
}

#[test]
fn imbalanced_noise_gets_both_warnings() {
    let advice = Request::default().recommend(&task(|index, _| index % 10 == 0), &experience()).unwrap();
    assert!(mentions(&advice.warnings, "majority class (90.0%)") && mentions(&advice.warnings, "imbalanced"));
}

#[test]
fn the_race_overrules_a_wrong_ranking_within_its_shortlist() {
    let request = Request { selector: Some(Selector::Average), race: true, ..Request::default() };
    let ranking = request.recommend(&task(|_, row| row[0] * row[1] > 0.0), &experience()).unwrap().ranking;
    let raced: Vec<Measured> = ranking.iter().map_while(|ranked| ranked.measured).collect();
    assert!(raced.len() == 6 && raced[0].mean > 0.9 && !raced[0].dropped);
    assert!(raced[3..].iter().all(|loser| loser.dropped && loser.folds == 2), "{raced:?}");
    assert!(ranking[3..6].iter().any(|ranked| ranked.learner == "logistic_regression"));
}

#[test]
fn learners_that_are_not_built_in_cannot_race_and_get_no_code() {
    let (task, own) =
        (task(|_, row| row[0] > 0.0), Experience { portfolio: "mine".to_owned(), ..experience() });
    assert_eq!(Request::default().recommend(&task, &own).unwrap().code, None);
    assert!(matches!(
        Request { race: true, ..Request::default() }.recommend(&task, &own),
        Err(Error::Setting(_))
    ));
}

/// Knows the checkerboard, or fails.
struct Own(&'static str);

impl Estimator for Own {
    fn name(&self) -> &str {
        self.0
    }

    fn fit_and_predict(
        &self,
        FoldRows { train, labels, test, .. }: FoldRows<'_>,
    ) -> std::result::Result<Estimates, String> {
        let side = |row: &[f64]| u32::from(row[0] * row[1] > 0.0);
        let flip = u32::from(
            2 * train.rows().zip(labels).filter(|(row, label)| side(row) == **label).count() < labels.len(),
        );
        if self.0 == "broken" {
            Err("no luck".to_owned())
        } else {
            Ok(Estimates {
                labels: test.rows().map(|row| side(row) ^ flip).collect(),
                ..Estimates::default()
            })
        }
    }
}

#[test]
fn the_callers_estimators_join_the_race_and_their_failures_are_told() {
    let request = Request { selector: Some(Selector::Average), race: true, ..Request::default() };
    let (task, experience) = (task(|_, row| row[0] * row[1] > 0.0), experience());
    let advice = Request { estimators: &[&Own("broken"), &Own("oracle")], ..request }
        .recommend(&task, &experience)
        .unwrap();
    let place = |name: &str| advice.ranking.iter().position(|ranked| ranked.learner == name).unwrap();
    assert!(advice.ranking[place("oracle")].measured.unwrap().mean > 0.9 && advice.ranking.len() == 13);
    assert!(place("broken") == 7 && mentions(&advice.warnings, "broken failed in the race"));
    assert!(Request { estimators: &[&Own("knn")], ..request }.recommend(&task, &experience).is_err());
}

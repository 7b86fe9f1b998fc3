use super::*;
use crate::meta::experience::{Known, Performance};

/// The first learner is right on three rows in four. The second is its twin, and two others mend the fourth row.
fn table(costs: [f64; 2]) -> Performances {
    let performance = |rows: [f32; 4], cost| {
        Some(Performance {
            cost,
            is_large: false,
            loss: crate::measures::Loss::Log,
            out_of_fold: rows.repeat(10),
            test: rows.repeat(5),
        })
    };
    let (good, mending) = ([0.9, 0.9, 0.9, 0.1], [0.4, 0.4, 0.4, 0.9]);
    let mut of_learners = vec![None; Portfolio::Tuned.learners().len()];
    (of_learners[0], of_learners[3]) = (performance(good, 0.01), performance(good, 0.011));
    (of_learners[1], of_learners[2]) = (performance(mending, costs[0]), performance(mending, costs[1]));
    Performances::new(Known::default(), of_learners).unwrap()
}

#[test]
fn the_cheaper_complement_comes_before_a_better_twin() {
    let ids = Portfolio::Tuned.ids();
    for (costs, second) in [([0.01, 0.1], 1), ([0.1, 0.01], 2)] {
        let table = table(costs);
        let without_untried = |learner: &&&Learner| ids[..4].contains(&learner.id);
        let orders = Orders::learn(&[table]).unwrap();
        let found = Vec::from_iter(orders.small.iter().filter(without_untried).map(|learner| learner.id));
        assert_eq!(found[..2], [ids[0], ids[second]]);
        assert_eq!(orders.large[1].id, ids[second]);
    }
    assert!(Orders::learn(&[]).is_none());
}

//! The label logic on the accuracies that Chen et al. published. They are not ours to ship, so this runs only
//! where `METAKIN_SHARED` names a folder that has them.

use metakin_core::validation::TTest;

#[test]
#[ignore = "needs the authors' table"]
fn the_authors_accuracies_give_their_label_counts() {
    let path = std::env::var("METAKIN_SHARED").unwrap() + "/tables/chen2020-metalabels/uci_accuracy.csv";
    let mut counts = [0; 7];
    for line in std::fs::read_to_string(path).unwrap().lines().skip(1) {
        // After the name come ten repeats each of knnsqrt, knnallrew, nbpkid and dtc44.
        let scores: Vec<f64> = line.split(',').skip(11).map(|cell| cell.parse().unwrap()).collect();
        if let Some(label) = TTest::Paper.meta_label([&scores[..10], &scores[10..20], &scores[20..]], 1) {
            counts[label as usize] += 1;
        }
    }
    assert_eq!(counts, [125, 528, 484, 5457, 55, 281, 867]);
}

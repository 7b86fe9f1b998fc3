//! Model files of every released format load, and no change to one makes the loader or the model panic.

use std::path::{Path, PathBuf};

use metakin_api::{Input, Model, ModelError, Portfolio, predict};
use metakin_core::base::random::stream;
use rand::RngExt;

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/model-format-1")
}

fn bytes_of(learner: &str) -> Vec<u8> {
    std::fs::read(fixtures().join(format!("{learner}.metakin"))).unwrap()
}

fn predict(model: Model) -> metakin_api::Result<predict::Predictions> {
    predict::Request::new(model, Input::file(fixtures().join("new.csv"))).run(&|_| ())
}

fn learners() -> impl Iterator<Item = &'static str> {
    [Portfolio::Standard, Portfolio::Paper].into_iter().flat_map(Portfolio::ids)
}

/// The content with a checksum that matches it.
fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len() - blake3::OUT_LEN);
    bytes.extend(*blake3::hash(&bytes).as_bytes());
    bytes
}

#[test]
fn format_1_predicts_what_it_did_when_it_was_written() {
    let due: serde_json::Value =
        serde_json::from_slice(&std::fs::read(fixtures().join("probabilities.json")).unwrap()).unwrap();
    for learner in learners() {
        let found = predict(Model::from_bytes(&bytes_of(learner)).unwrap()).unwrap();
        let due: Vec<f64> = serde_json::from_value(due[learner].clone()).unwrap();
        assert_eq!(
            (&found.classes[..], found.probabilities.values().len()),
            (&["high", "low", "mid"].map(String::from)[..], due.len())
        );
        assert!(
            found.probabilities.values().iter().zip(due).all(|(found, due)| (found - due).abs() < 1e-5),
            "{learner}"
        );
    }
}

#[test]
fn other_files_and_later_formats_are_refused_by_name() {
    let mut bytes = bytes_of("lda");
    assert!(matches!(Model::from_bytes(b"a,b\n1,2\n"), Err(ModelError::NotAModel)));
    for length in 8..bytes.len() {
        assert!(matches!(Model::from_bytes(&bytes[..length]), Err(ModelError::Damaged(_))), "{length}");
    }
    bytes[8] = 2;
    assert!(matches!(Model::from_bytes(&bytes), Err(ModelError::Newer { format: 2, newest: 1 })));
}

#[test]
fn a_changed_model_with_a_right_checksum_is_refused_or_gives_probabilities() {
    let (mut random, mut counts) = (stream(0, "test", 0), [0, 0]);
    for whole in learners().map(bytes_of) {
        let members = 20 + u64::from_le_bytes(whole[12..20].try_into().unwrap()) as usize;
        for round in 0..200 {
            // Sizes and indices stand thickest at the start and the end of the members.
            let end = whole.len() - blake3::OUT_LEN;
            let places = [12..end, members..end, members..end.min(members + 400), end - 40..end];
            let mut bytes = whole.clone();
            let place = random.random_range(places[round % 4].clone());
            bytes[place] =
                [0, 1, 0x7f, 0xff, bytes[place].wrapping_add(1), random.random()][random.random_range(0..6)];
            let predictions = Model::from_bytes(&sealed(bytes)).ok().and_then(|model| predict(model).ok());
            counts[usize::from(predictions.is_some())] += 1;
            for row in predictions.iter().flat_map(|predictions| predictions.probabilities.rows()) {
                assert!(
                    (row.iter().sum::<f64>() - 1.0).abs() < 1e-6 && row.iter().all(|value| *value >= 0.0),
                    "{row:?}"
                );
            }
        }
    }
    assert!(counts.iter().all(|&count| count > 500), "{counts:?}");
}

//! Model files of every released format load, and no change to one makes the loader or the model panic.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use metakin_api::{Input, Model, ModelError, Portfolio, predict};
use metakin_core::base::random::stream;
use rand::RngExt;

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/model-format-1")
}

/// A stored model, the rows to predict, and the numbers that it gave them when it was written.
struct Fixture {
    bytes: Vec<u8>,
    rows: PathBuf,
    due: Vec<f64>,
}

impl Fixture {
    fn all() -> BTreeMap<String, Self> {
        let mut all = BTreeMap::new();
        for (kind, record) in
            [("", "probabilities"), ("rich", "probabilities"), ("regression", "predictions")]
        {
            let folder = fixtures().join(kind);
            let read = |name: &str| std::fs::read(folder.join(name)).unwrap();
            let recorded: BTreeMap<String, Vec<f64>> =
                serde_json::from_slice(&read(&format!("{record}.json"))).unwrap();
            for (name, due) in recorded {
                let bytes = read(&format!("{name}.metakin"));
                all.insert(
                    if kind == "regression" { format!("{name} of numbers") } else { name },
                    Self { bytes, rows: folder.join("new.csv"), due },
                );
            }
        }
        all
    }

    fn predict(&self, model: Model) -> metakin_api::Result<predict::Predictions> {
        predict::Request::new(model, Input::file(&self.rows)).run(&|_| ())
    }
}

/// The content with a checksum that matches it.
fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len() - blake3::OUT_LEN);
    bytes.extend(*blake3::hash(&bytes).as_bytes());
    bytes
}

#[test]
fn format_1_predicts_what_it_did_when_it_was_written() {
    let all = Fixture::all();
    assert!(
        Portfolio::ALL
            .iter()
            .flat_map(|own| own.learners())
            // These two are newer than the format.
            .filter(|own| !["periodic_mlp", "near_centres"].contains(&own.algorithm()))
            .all(|own| all.contains_key(own.algorithm()))
    );
    for (learner, fixture) in &all {
        let (found, due) =
            (fixture.predict(Model::from_bytes(&fixture.bytes).unwrap()).unwrap(), &fixture.due);
        let classes = if found.numbers.is_empty() { &["high", "low", "mid"][..] } else { &[] };
        let ranged = found.numbers.iter().flat_map(|own| [own.prediction, own.low, own.high]);
        let numbers = Vec::from_iter(found.probabilities.values().iter().copied().chain(ranged));
        assert!(found.classes == classes && numbers.len() == due.len(), "{learner}");
        assert!(
            numbers.iter().zip(due).all(|(found, due)| (found - due).abs() < 1e-5 * due.max(1.0)),
            "{learner}"
        );
    }
}

#[test]
fn a_model_of_format_1_is_saved_in_format_2_with_nothing_lost() {
    for (learner, fixture) in Fixture::all() {
        let old = Model::from_bytes(&fixture.bytes).unwrap();
        let bytes = old.to_bytes();
        let new = Model::from_bytes(&bytes).unwrap();
        assert!(bytes[8..12] == [2, 0, 0, 0] && new.to_bytes() == bytes, "{learner}");
        assert_eq!(format!("{old:?}"), format!("{new:?}"));
        let [old, new] = [old, new].map(|model| fixture.predict(model).unwrap());
        assert!(old.probabilities == new.probabilities && old.numbers == new.numbers, "{learner}");
    }
}

#[test]
fn other_files_and_later_formats_are_refused_by_name() {
    let mut bytes = std::fs::read(fixtures().join("lda.metakin")).unwrap();
    assert!(matches!(Model::from_bytes(b"a,b\n1,2\n"), Err(ModelError::NotAModel)));
    for length in 8..bytes.len() {
        assert!(matches!(Model::from_bytes(&bytes[..length]), Err(ModelError::Damaged(_))), "{length}");
    }
    bytes[8] = 3;
    assert!(matches!(Model::from_bytes(&bytes), Err(ModelError::Newer { format: 3, newest: 2 })));
}

#[test]
fn a_changed_model_of_format_1_with_a_right_checksum_is_refused_or_gives_sound_numbers() {
    check_changes(<[u8]>::to_vec);
}

#[test]
fn a_changed_model_of_format_2_with_a_right_checksum_is_refused_or_gives_sound_numbers() {
    check_changes(|bytes| Model::from_bytes(bytes).unwrap().to_bytes());
}

/// Changes single bytes of the file that `file_of` makes of each fixture.
fn check_changes(file_of: fn(&[u8]) -> Vec<u8>) {
    let (mut random, mut counts) = (stream(0, "test", 0), [0, 0]);
    for fixture in Fixture::all().into_values() {
        let whole = &file_of(&fixture.bytes);
        let members = 20 + u64::from_le_bytes(whole[12..20].try_into().unwrap()) as usize;
        for round in 0..200 {
            // Sizes and indices stand thickest at the start and the end of the members.
            let end = whole.len() - blake3::OUT_LEN;
            let places = [12..end, members..end, members..end.min(members + 400), end - 40..end];
            let mut bytes = whole.clone();
            let place = random.random_range(places[round % 4].clone());
            bytes[place] =
                [0, 1, 0x7f, 0xff, bytes[place].wrapping_add(1), random.random()][random.random_range(0..6)];
            let predictions =
                Model::from_bytes(&sealed(bytes)).ok().and_then(|model| fixture.predict(model).ok());
            counts[usize::from(predictions.is_some())] += 1;
            let Some(predictions) = predictions else { continue };
            assert!(
                predictions.numbers.iter().all(|own| own.low <= own.prediction && own.prediction <= own.high)
            );
            for row in predictions.probabilities.rows().filter(|row| !row.is_empty()) {
                assert!(
                    (row.iter().sum::<f64>() - 1.0).abs() < 1e-6 && row.iter().all(|value| *value >= 0.0),
                    "{row:?}"
                );
            }
        }
    }
    assert!(counts.iter().all(|&count| count > 500), "{counts:?}");
}

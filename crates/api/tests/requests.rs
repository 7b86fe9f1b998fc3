//! The requests as a Rust program uses them.

use std::sync::Mutex;

use metakin_api::{
    Cells, Declared, Destination, ErrorKind, Input, Portfolio, Sheet, Tabular, benchmark, describe, evaluate,
    hardness, inspect, knowledge, learn, recommend,
};
use serde_json::{json, to_value};

fn penguins() -> Input {
    Input::file(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/penguins.csv")).with_target("species")
}

/// Thirty rows in two classes that `length` separates, beside a constant column.
fn in_memory(name: &str) -> Input {
    let mut kind = Cells::new("kind", Declared::Nominal);
    (0..30).for_each(|row| kind.push_string(if row < 15 { "short" } else { "long" }));
    let length =
        Cells::from_numbers("length", Declared::Numeric, (0..30).map(|row| f64::from(row).sqrt()).collect());
    Input::sheet(
        name,
        Sheet::new(vec![length, Cells::from_numbers("one", Declared::Numeric, vec![1.0; 30]), kind]),
    )
}

#[test]
fn a_table_in_memory_is_read_and_the_listener_hears_the_notes() {
    let notes = Mutex::new(Vec::new());
    let listener = |note: &str| notes.lock().unwrap().push(note.to_owned());
    let answer = inspect::Request::new(in_memory("rods")).run(&listener).unwrap();
    assert_eq!(
        (answer.rows, answer.task.target.as_deref(), &*answer.dropped[0].name),
        (30, Some("kind"), "one")
    );
    let notes = notes.into_inner().unwrap();
    assert!(notes[0].starts_with("the target is kind"), "{notes:?}");
    assert_eq!(notes[1..], answer.notes);
}

#[test]
fn an_answer_has_the_keys_of_the_command() {
    let mut request = hardness::Request::new(in_memory("rods"));
    request.suspects = true;
    let answer = request.run(&|_| ()).unwrap();
    let json = to_value(&answer).unwrap();
    assert!(json.as_object().unwrap().keys().eq(["target", "task", "mean_beta", "frequencies", "rows"]));
    assert!(answer.csv().starts_with("row,class,beta,suspicion,suggested\n1,short,"));
}

#[test]
fn an_error_tells_what_to_put_right() {
    let mut one_fold = benchmark::Request::new(Input::file("absent.csv"));
    one_fold.folds = Some(1);
    let mut timed = benchmark::Request::new(penguins());
    timed.timings = true;
    let mut split = evaluate::Request::default();
    (split.folds, split.split) = (Some(5), Some("cv.arff".into()));
    let mut no_knowledge = recommend::Request::new(penguins());
    no_knowledge.knowledge = Some("absent.sqlite".into());
    let inspect = |input| inspect::Request::new(input).run(&|_| ()).err();
    let cases = [
        (one_fold.run(&|_| ()).err(), ErrorKind::Usage, "'folds' (--folds)"),
        (timed.predictions(&|_| ()).err(), ErrorKind::Usage, "'timings'"),
        (split.run(&|_| ()).err(), ErrorKind::Usage, "'split'"),
        (inspect(Input::file("absent.csv")), ErrorKind::MissingFile, "absent.csv"),
        (inspect(penguins().with_target("spices")), ErrorKind::Input, "did you mean 'species'"),
        (no_knowledge.run(&|_| ()).err(), ErrorKind::Knowledge, "absent.sqlite"),
        (knowledge::Remove::new(None, vec!["iris".to_owned()]).run().err(), ErrorKind::Knowledge, "shipped"),
    ];
    for (error, kind, words) in cases {
        let error = error.expect(words);
        assert_eq!(error.kind(), kind, "{error}");
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_bad_table_is_an_error_alone_and_is_skipped_among_others() {
    let describe = |inputs: Vec<Input>| {
        let mut request = describe::Request::new(inputs);
        request.features = vec!["nr_inst".to_owned()];
        request.run(&|_| ()).map(|answer| to_value(answer).unwrap())
    };
    assert!(describe(vec![Input::file("absent.csv")]).is_err());
    assert_eq!(describe(vec![in_memory("rods")]).unwrap()["features"], json!({"nr_inst": 30.0}));
    let several = describe(vec![Input::file("absent.csv"), in_memory("rods")]).unwrap();
    assert_eq!(several["datasets"][0]["dataset"], "rods");
    assert!(several["skipped"][0].as_str().unwrap().starts_with("absent.csv"));
}

#[test]
fn tables_in_memory_are_learned_once() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.sqlite");
    let learn = || {
        let tables = [in_memory("rods"), in_memory("bad").with_target("one")].map(learn::Table::new);
        let mut request = learn::Request::new(tables.into(), &path);
        (request.portfolios, request.repeats) = (vec![Portfolio::Paper], Some(1));
        request.run(&|_| ()).unwrap().summary
    };
    let (first, second) = (learn(), learn());
    assert_eq!((first.datasets, first.skipped.len()), (1, 1));
    assert_eq!((second.computed, second.up_to_date), (0, first.computed));
    assert_eq!(knowledge::List::new(Some(path)).run().unwrap().datasets[0].name, "rods");
}

#[test]
fn a_destination_replaces_a_file_whole_but_never_an_input() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.bin");
    std::fs::write(&path, "older and longer").unwrap();
    Destination::new(&path, &[]).unwrap().write(&[0, 255]).unwrap();
    assert_eq!(std::fs::read(&path).unwrap(), [0, 255]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    let same_file = folder.path().join(".").join("out.bin");
    assert_eq!(Destination::new(&same_file, &[&path]).unwrap_err().kind(), ErrorKind::Output);
}

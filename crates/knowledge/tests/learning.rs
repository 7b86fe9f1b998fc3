//! Learning resumes, recomputes only what is outdated, and never harms a file.

use std::fs;
use std::path::{Path, PathBuf};

use metakin_core::data::{Scale, TaskKind};
use metakin_core::learners::Portfolio;
use metakin_core::measures::Measure;
use metakin_core::meta::experience::Part;
use metakin_core::validation::TTest;
use metakin_knowledge::{Error, KnowledgeBase, Learning, Summary, sources};
use metakin_read::Options;
use tempfile::TempDir;

const DISSIMILARITY_PARTS: usize = Part::computed(TaskKind::Classification).len();

fn write_table(path: &Path, salt: usize) {
    let row =
        |row: usize| format!("{}.5,{},{}\n", (row * salt) % 17 + 9 * (row % 2), row % 5, ["a", "b"][row % 2]);
    fs::write(path, format!("x,y,class\n{}", (0..40).map(row).collect::<String>())).unwrap();
}

fn folder() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    write_table(&folder.path().join("one.csv"), 3);
    write_table(&folder.path().join("two.csv"), 5);
    let store = folder.path().join("knowledge.sqlite");
    (folder, store)
}

fn learn(tables: &Path, store: &Path, change: impl FnOnce(&mut Learning)) -> Summary {
    let mut learning = Learning::default();
    (learning.portfolios, learning.repeats) = (vec![Portfolio::Paper], Some(2));
    change(&mut learning);
    let mut knowledge = KnowledgeBase::open_or_create(store).unwrap();
    learning.run(&mut knowledge, &sources(tables, &Options::default()).unwrap(), |_| ()).unwrap()
}

fn edit(store: &Path, sql: &str) {
    rusqlite::Connection::open(store).unwrap().execute_batch(sql).unwrap();
}

#[test]
fn only_what_changed_is_computed_again() {
    let (folder, store) = folder();
    let computed = |change: fn(&mut Learning)| learn(folder.path(), &store, change).computed;
    assert_eq!(computed(|_| ()), 2 * (DISSIMILARITY_PARTS + 3));
    assert_eq!(computed(|_| ()), 0);
    write_table(&folder.path().join("two.csv"), 7);
    assert_eq!(computed(|_| ()), DISSIMILARITY_PARTS + 3, "changed data");
    edit(&store, "UPDATE recipes SET revision = 99 WHERE name = 'weighted_knn'");
    assert_eq!(computed(|_| ()), 2, "another revision");
    edit(&store, "DELETE FROM results WHERE rowid = (SELECT max(rowid) FROM results)");
    assert_eq!(computed(|_| ()), 1, "a run that stopped");
    assert_eq!(computed(|learning| learning.folds = Some(4)), 2 * 3, "other folds");
    let known = KnowledgeBase::open(&store).unwrap().experience(None).unwrap();
    assert_eq!(known.tasks[1].outcomes[2].as_ref().unwrap().of(Measure::Accuracy).len(), 8);
}

#[test]
fn a_manifest_names_targets_and_families_and_a_bad_file_is_skipped() {
    let (folder, store) = folder();
    let manifest = folder.path().join("list.csv");
    fs::write(&manifest, "File,target,family\none.csv,y,survey\nabsent.csv,,\ntwo.csv,,\n").unwrap();
    let summary = learn(&manifest, &store, |_| ());
    assert!(summary.datasets == 2 && summary.skipped.len() == 1 && summary.skipped[0].contains("absent.csv"));
    let datasets = KnowledgeBase::open(&store).unwrap().datasets().unwrap();
    let found: Vec<_> = datasets.iter().map(|dataset| (&*dataset.family, dataset.classes)).collect();
    assert_eq!(found, [("survey", Some(5)), ("two", Some(2))]);

    fs::write(&manifest, "file,family\ntwo.csv,survey\n").unwrap();
    assert_eq!(learn(&manifest, &store, |_| ()).computed, 0);
    assert_eq!(KnowledgeBase::open(&store).unwrap().datasets().unwrap()[1].family, "survey");
}

#[test]
fn selectors_leave_out_what_they_cannot_reproduce() {
    let (folder, store) = folder();
    write_table(&folder.path().join("three.csv"), 7);
    learn(folder.path(), &store, |_| ());
    let manifest = folder.path().join("list.txt");
    fs::write(&manifest, "file\none.csv\n").unwrap();
    learn(&manifest, &store, |learning| learning.settings.scale = Scale::None);
    let usable = || {
        let experience = KnowledgeBase::open(&store).unwrap().experience(None).unwrap();
        experience
            .cases(&[Part::Beta], Measure::Accuracy, TTest::Corrected)
            .map(|(cases, notes)| (cases.len(), notes))
    };
    let (n_cases, notes) = usable().unwrap();
    assert!(
        n_cases == 2 && notes[0].contains("left out 1 of 3") && notes[0].contains("metakin learn"),
        "{notes:?}"
    );
    edit(&store, "UPDATE recipes SET revision = 99 WHERE name = 'beta'");
    assert!(usable().unwrap_err().to_string().contains("another revision"));
}

#[test]
fn removing_is_all_or_nothing() {
    let (folder, store) = folder();
    learn(folder.path(), &store, |_| ());
    let mut knowledge = KnowledgeBase::open(&store).unwrap();
    assert!(
        knowledge
            .remove(&["one".into(), "twoo".into()])
            .unwrap_err()
            .to_string()
            .contains("did you mean 'two'")
    );
    assert_eq!(knowledge.records().unwrap().len(), 2);
    knowledge.remove(&["one".into()]).unwrap();
    assert_eq!(Vec::from_iter(knowledge.records().unwrap().keys()), ["two"]);
}

#[test]
fn foreign_damaged_and_newer_files_are_refused_untouched() {
    let (folder, store) = folder();
    learn(folder.path(), &store, |_| ());
    let whole = fs::read(&store).unwrap();
    let refusal = |prepare: &dyn Fn()| {
        fs::write(&store, &whole).unwrap();
        prepare();
        let before = fs::read(&store).unwrap();
        let error = KnowledgeBase::open_or_create(&store).unwrap_err();
        assert_eq!(fs::read(&store).unwrap(), before);
        error
    };
    let replace = |bytes: &[u8]| fs::write(&store, bytes).unwrap();
    assert!(matches!(refusal(&|| replace(b"x,y\n1,2\n")), Error::Foreign { .. }));
    assert!(matches!(refusal(&|| replace(b"x")), Error::Foreign { .. }));
    assert!(matches!(refusal(&|| edit(&store, "PRAGMA application_id = 0")), Error::Foreign { .. }));
    assert!(matches!(refusal(&|| edit(&store, "PRAGMA user_version = 2")), Error::Newer { format: 2, .. }));
    for length in [200, whole.len() / 2, whole.len() - 10] {
        assert!(matches!(refusal(&|| replace(&whole[..length])), Error::Damaged { .. }), "{length}");
    }
}

#[test]
fn the_shipped_knowledge_base_is_small_complete_and_current() {
    const REFRESH: &str =
        "the shipped knowledge base is stale; docs/reference/knowledge.md has the command that refreshes it";
    let shipped = [
        (TaskKind::Classification, "shipped", None, 278, 5_000_000),
        (TaskKind::Regression, "shipped-regression", Some(1), 144, 2_000_000),
    ];
    for (kind, file, repeats, n_tables, most_bytes) in shipped {
        assert!(
            fs::metadata(format!("{}/{file}.sqlite", env!("CARGO_MANIFEST_DIR"))).unwrap().len()
                <= most_bytes
        );
        let mut learning = Learning::default();
        (learning.portfolios, learning.repeats) = (Portfolio::FIXED.to_vec(), repeats);
        let mut due: Vec<_> = learning.work(kind).iter().map(|work| learning.recipe(work)).collect();
        due.sort();
        let records = KnowledgeBase::shipped_for(kind).unwrap().records().unwrap();
        assert_eq!(records.len(), n_tables, "{REFRESH}");
        for (name, records) in records {
            assert!(records.iter().map(|record| &*record.recipe).eq(&due), "{name}: {REFRESH}");
        }
        let order =
            KnowledgeBase::shipped_trials().unwrap().policy(kind).unwrap().unwrap().fixed_order(false);
        let pool = Portfolio::Tuned.of(kind);
        assert!(order.len() == pool.len() && pool.iter().all(|due| order.iter().any(|own| own.id == due.id)));
    }
}

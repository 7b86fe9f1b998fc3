//! Learning, and the knowledge base.

use std::fs;

use metakin_core::{Measure, Portfolio, Settings};
use metakin_knowledge::{
    Change, Dataset, Error, FORMAT, Import, KnowledgeBase, Learning, Result, Source, Summary, export,
    read_split, sources,
};

#[test]
fn a_folder_is_learned_once() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(crate::in_repository("examples/penguins.csv"), folder.path().join("birds.csv")).unwrap();
    let tables: Vec<Source> = sources(folder.path(), &crate::penguin_options())?;
    assert_eq!(tables[0].load()?.n_classes(), 3);

    let mut learning = Learning::default();
    (learning.portfolios, learning.folds, learning.repeats) = (vec![Portfolio::Paper], Some(2), Some(1));
    learning.settings = Settings::default();
    let mut knowledge = KnowledgeBase::open_or_create(&folder.path().join("mine.sqlite"))?;
    let mut learn = || learning.run(&mut knowledge, &tables, |skipped: &str| panic!("{skipped}"));
    let (Summary { datasets, computed, .. }, again) = (learn()?, learn()?);
    assert_eq!((datasets, again.computed, again.up_to_date), (1, 0, computed));

    let Dataset { name, rows, classes, .. } = knowledge.datasets()?.remove(0);
    assert_eq!((&*name, rows, classes), ("birds", Some(344), Some(3)));
    assert_eq!(knowledge.experience(Some("paper"))?.learners.len(), 3);
    knowledge.remove(&[name])?;
    knowledge.compact()?;
    assert_eq!(knowledge.datasets()?, []);
    Ok(())
}

#[test]
fn results_are_imported_and_merged() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let [scores, split, theirs, mine] =
        ["scores.csv", "split.csv", "theirs.sqlite", "mine.sqlite"].map(|name| folder.path().join(name));
    fs::write(&scores, "dataset,first,second\none,0.1,0.2\ntwo,0.4,0.3\n").unwrap();
    fs::write(&split, "dataset,fold\none,train\ntwo,test\n").unwrap();
    assert_eq!(read_split(&split)?["two"], "test");

    let mut import = Import::default();
    (import.portfolio, import.lower_is_better) = (Some("errors".to_owned()), true);
    let Change { datasets, notes, .. } = import.run(&scores, &theirs)?;
    assert_eq!((datasets, notes.len()), (2, 1));
    assert!(matches!(KnowledgeBase::open(&mine), Err(Error::Absent { .. })));
    let mut knowledge = KnowledgeBase::open_or_create(&mine)?;
    assert_eq!(knowledge.merge(&KnowledgeBase::open(&theirs)?)?.datasets, 2);
    assert_eq!(knowledge.portfolios()?["errors"], ["first", "second"]);
    assert_eq!((knowledge.path(), KnowledgeBase::shipped()?.path()), (mine.to_str(), None));

    let stored = i64::from(u32::from_be_bytes(fs::read(&mine).unwrap()[60..64].try_into().unwrap()));
    assert_eq!(stored, FORMAT, "the format is the user version in SQLite's header");
    Ok(())
}

#[test]
fn experience_is_exported_as_a_scenario() -> Result<()> {
    let experience = KnowledgeBase::shipped()?.experience(Some("paper"))?;
    let files: Vec<(&'static str, String)> = export(&experience, Measure::Accuracy)?;
    assert!(files.iter().any(|(name, text)| *name == "algorithm_runs.arff" && text.contains("weighted_knn")));
    Ok(())
}

//! A user of the released library crates. Every test here compiles and passes on the release.

mod answers;
mod knowledge;
mod learners;
mod reading;
mod tables;

use std::path::{Path, PathBuf};

use metakin_core::Task;
use metakin_read::{Options, Target};

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn penguin_options() -> Options {
    let mut options = Options::default();
    options.target = Target::Named("species".to_owned());
    options
}

fn penguins() -> Task {
    metakin_read::load(&in_repository("examples/penguins.csv"), &penguin_options()).unwrap().prepared.task
}

#[test]
fn the_command_runs_in_process() {
    let folder = tempfile::tempdir().unwrap();
    let (table, page) = (in_repository("examples/penguins.csv"), folder.path().join("page.html"));
    let report = ["metakin", "report", "--quiet", "--target=species", "--output"].map(PathBuf::from);
    let status: u8 = metakin_cli::run(report.into_iter().chain([page.clone(), table]));
    assert_eq!(status, 0);
    assert!(std::fs::read_to_string(page).unwrap().contains("Gentoo"));
    assert_eq!(metakin_cli::run(["metakin", "inspect", "absent.csv"]), 1);
    assert_eq!(metakin_cli::run(vec!["metakin".to_owned(), "absent".to_owned()]), 2);
}

//! Files, streams and cells in memory.

use std::path::Path;

use metakin_read::{
    Cause, Cells, DateOrder, DecimalMark, Declared, Error, Guess, Limits, Loaded, Options, Sheet, Target,
    dataset_name, has_table_extension, load, load_from, read_table,
};

const TEXT: &str =
    "mass;day;kind\n1,500;01/02/2024;a\n2,250;01/03/2024;b\n?!;01/04/2024;a\n4,500;01/09/2024;b\n";

#[test]
fn each_target_is_honoured() -> Result<(), Error> {
    for target in [Target::Default, Target::Named("day".to_owned()), Target::Absent] {
        let due = match &target {
            Target::Default => Some("kind".to_owned()),
            Target::Named(name) => Some(name.clone()),
            Target::Absent => None,
        };
        let mut options = Options::default();
        (options.target, options.categorical) = (target, vec!["day".to_owned()]);
        let task = load_from(TEXT.as_bytes(), "text.csv", &options)?.prepared.task;
        assert_eq!(task.target(), due.as_deref());
    }
    Ok(())
}

#[test]
fn options_override_guesses() -> Result<(), Error> {
    let mut options = Options::default();
    (options.delimiter, options.header, options.missing) = (Some(b';'), Some(true), vec!["?!".to_owned()]);
    (options.decimal, options.dates) = (Some(DecimalMark::Comma), Some(DateOrder::MonthFirst));
    let Loaded { prepared, guesses, .. } = load_from(TEXT.as_bytes(), "text.csv", &options)?;
    let mass = &prepared.task.features()[0];
    assert_eq!((mass.text(0), mass.n_missing()), (Some("1.5".to_owned()), 1));
    let flags: Vec<&'static str> = guesses.iter().map(|Guess { flag, .. }| *flag).collect();
    assert!(flags.contains(&"--delimiter"));

    options.limits.max_columns = 2;
    assert!(load_from(TEXT.as_bytes(), "text.csv", &options).is_err());
    assert!(options.limits.check(1, 3).is_err() && Limits::default().check(1, 3).is_ok());
    Ok(())
}

#[test]
fn files_are_read_or_refused() {
    let table = read_table(&crate::in_repository("examples/penguins.csv"), &Options::default()).unwrap();
    assert_eq!((table.n_rows(), table.columns.len(), table.target), (344, 8, None));
    let Error { origin, cause, .. } = load(Path::new("absent.csv"), &Options::default()).unwrap_err();
    assert_eq!(origin, "absent.csv");
    assert!(matches!(cause, Cause::Open(error) if error.kind() == std::io::ErrorKind::NotFound));
    assert_eq!(dataset_name(Path::new("tables/iris.csv.gz")), "iris");
    assert!(has_table_extension(Path::new("iris.arff")) && !has_table_extension(Path::new("iris.png")));
}

#[test]
fn cells_in_memory_are_interpreted() -> Result<(), Cause> {
    let mut mass = Cells::new("mass", Declared::Nothing);
    mass.push_number(1.5);
    mass.push_string("2.5");
    mass.push_missing();
    mass.push_number(0.5);
    let mut sheet = Sheet::new(vec![mass]);
    sheet.push_target(Cells::from_numbers("kind", Declared::Nominal, vec![0.0, 1.0, 0.0, 1.0]));
    assert!(sheet.declares_target());
    let task = sheet.interpret(&Options::default())?.prepared.task;
    assert_eq!((task.labels(), task.features()[0].n_missing()), (&[0, 1, 0, 1][..], 1));
    assert_eq!(Cells::from_numbers("mass", Declared::Numeric, vec![2.0]).into_numbers()?, [2.0]);
    Ok(())
}

//! What cells mean, and what is said when a file is ambiguous or broken.

use std::io::Write;

use metakin_core::data::table::Values;
use metakin_read::{DateOrder, DecimalMark, Loaded, Options, Target, dataset_name, load_from};

fn read_with(text: impl AsRef<[u8]>, change: impl FnOnce(&mut Options)) -> Result<Loaded, String> {
    let mut options = Options::default();
    change(&mut options);
    load_from(text.as_ref(), "table", &options).map_err(|error| error.to_string())
}

fn read(text: &str) -> Loaded {
    read_with(text, |_| ()).unwrap()
}

/// A table whose column `x` has these cells, beside a measurement and a label.
fn with_x(cells: &[&str], delimiter: char) -> String {
    let row =
        |(index, cell)| format!("{cell}{delimiter}{}{delimiter}{}\n", 10 + index * 3, ["a", "b"][index % 2]);
    format!("x{delimiter}y{delimiter}class\n") + &cells.iter().enumerate().map(row).collect::<String>()
}

/// The first feature's cells, with `_` for a missing one.
fn first(loaded: &Loaded) -> String {
    let task = &loaded.prepared.task;
    let cells = (0..task.n_rows()).map(|row| task.features()[0].text(row).unwrap_or("_".into()));
    format!("{}: {}", task.features()[0].values.name(), cells.collect::<Vec<_>>().join(" "))
}

fn notes(loaded: &Loaded) -> String {
    loaded.prepared.notes.join("\n")
}

#[test]
fn cells_and_what_they_mean() {
    let cases: &[(&[&str], char, &str)] = &[
        (&["1.5", "", "?", "NA", "N/A", "NaN", "null", "#DIV/0!", "2"], ',', "numeric: 1.5 _ _ _ _ _ _ _ 2"),
        (&["\"NA\"", "NA", "None", "None", "\"NA\""], ',', "categorical: NA _ None None NA"),
        // Infinities lie a quarter of the span beyond the finite numbers.
        (&["1.5", "inf", "-Infinity", "1e999", "3"], ',', "numeric: 1.5 3.375 1.125 3.375 3"),
        (&["\"1,234\"", "\"1,234,567\"", "12.5"], ',', "numeric: 1234 1234567 12.5"),
        (&["1.234", "12,5", "1.234,5"], ';', "numeric: 1234 12.5 1234.5"),
        (&["1,234", "0,5", "7"], ';', "numeric: 1.234 0.5 7"),
        (&["1.234", "2.5", "7"], ';', "numeric: 1.234 2.5 7"),
        (&["$5", "($1.50)", "$1 200"], ';', "numeric: 5 -1.5 1200"),
        (&["50%", " 12.5 % ", "0%"], '|', "numeric: 0.5 0.125 0"),
        (&["TRUE", "false", "True", "TRUE"], '\t', "categorical: TRUE false TRUE TRUE"),
        (&["1970-01-02", "1970-01-03 12:00", "1969-12-31"], ',', "numeric: 1 2.5 -1"),
        (&["02/01/1970", "13/01/1970", "02/01/1970"], ',', "numeric: 1 12 1"),
        (&["01/02/1970", "01/13/1970", "01/02/1970"], ',', "numeric: 1 12 1"),
        (&["2", "4", "more", "2", "4", "more"], ',', "categorical: 2 4 more 2 4 more"),
        (&["2", "4", "-", "2", "7"], ',', "numeric: 2 4 _ 2 7"),
        (&["Café", "cafe\u{301}", "Café.", "Café", "tea"], ',', "categorical: Café Café Café Café tea"),
        (&["１２.５", "3", "4"], ',', "numeric: 12.5 3 4"),
        (
            &["0 g", "2g", "4 g", "6 g", "8 g", "1 g", "3 g", "5 g", "7 g", "9 g", "9.5 g"],
            ',',
            "numeric: 0 2 4 6 8 1 3 5 7 9 9.5",
        ),
        (&["AA", "Aa", "aa", "AA"], ',', "categorical: AA Aa aa AA"),
    ];
    for (cells, delimiter, expected) in cases {
        assert_eq!(first(&read(&with_x(cells, *delimiter))), *expected);
    }
}

#[test]
fn stray_words_among_numbers_are_named() {
    let mut cells: Vec<String> = (0..40).map(|index| format!("{index}.5")).collect();
    (cells[3], cells[17]) = ("unknown".into(), "12.5 kg".into());
    let text = with_x(&cells.iter().map(String::as_str).collect::<Vec<_>>(), ',');
    let loaded = read(&text);
    assert_eq!(loaded.prepared.task.features()[0].n_missing(), 2);
    assert!(notes(&loaded).contains("'unknown' on line 5, '12.5 kg' on line 19"), "{}", notes(&loaded));
    let told = read_with(&text, |options| options.categorical = vec!["X".into()]).unwrap();
    assert!(
        matches!(&told.prepared.task.features()[0].values, Values::Categorical { levels, .. } if levels.len() == 40)
    );
}

#[test]
fn ambiguity_names_the_flag_that_settles_it() {
    let dates = with_x(&["01/02/1970", "03/02/1970", "01/02/1970"], ',');
    assert!(read_with(&dates, |_| ()).unwrap_err().contains("'01/02/1970' on line 2); pass --dates"));
    let settled = read_with(&dates, |options| options.dates = Some(DateOrder::MonthFirst)).unwrap();
    assert_eq!(first(&settled), "numeric: 1 60 1");

    let numbers = with_x(&["1,234", "987", "12,345"], '\t');
    assert!(notes(&read(&numbers)).contains("--decimal"));
    let settled = read_with(&numbers, |options| options.decimal = Some(DecimalMark::Comma)).unwrap();
    assert_eq!((&*first(&settled), &*notes(&settled)), ("numeric: 1.234 987 12.345", ""));

    let quoted = "\"x\",\"class\"\n\"NA\",\"a\"\n\"EU\",\"b\"\n\"EU\",\"a\"\n\"NA\",\"b\"\n";
    assert!(notes(&read(quoted)).contains("--not-missing"));
    let settled = read_with(quoted, |options| options.not_missing = vec!["NA".into()]).unwrap();
    assert_eq!(first(&settled), "categorical: NA EU EU NA");
}

#[test]
fn spellings_of_one_label_are_one_class() {
    assert_eq!(read("x,y\n.5,1\n.6,1.0\n.7,+2\n.8,2e0\n").prepared.task.classes(), ["1", "2"]);
    let text = "x,y\n.5,yes\n.6,\"Yes \"\n.7,no\n.8,yes\n";
    assert_eq!(read(text).prepared.task.classes(), ["yes", "no"]);
    assert!(notes(&read(text)).contains("--case-sensitive"));
    assert_eq!(
        read_with(text, |options| options.case_sensitive = true).unwrap().prepared.task.n_classes(),
        3
    );
    let declared =
        read("@relation r\n@attribute x real\n@attribute y {a,A,unused}\n@data\n.5,a\n.6,A,{2}\n.7,a\n");
    assert_eq!(declared.prepared.task.classes(), ["a", "A"]);
    assert!(notes(&declared).contains("kept apart") && notes(&declared).contains("weights"));
}

#[test]
fn identifiers_go_unless_kept() {
    let row = |index: usize| {
        format!(
            "{index},{},p{index},this is remark {},{}.5,7,{}\n",
            90 + 7 * index,
            index % 20,
            index % 7,
            index % 2
        )
    };
    let text = format!("n,UserID,name,remark,x,same,class\n{}", (0..30).map(row).collect::<String>());
    let dropped =
        |loaded: Loaded| loaded.prepared.dropped.into_iter().map(|column| column.name).collect::<Vec<_>>();
    assert_eq!(dropped(read(&text)), ["n", "UserID", "name", "remark", "same"]);
    let kept = read_with(&text, |options| options.preparation.keep = vec!["n,name".into()]).unwrap();
    assert_eq!(dropped(kept), ["UserID", "remark", "same"]);
}

#[test]
fn leaks_and_duplicates_are_pointed_out() {
    let rows = (0..40).map(|index| format!("{},{},{}\n", ["p", "q"][index % 2], index % 5, index % 2));
    let said = notes(&read(&format!("leak,x,class\n{}", rows.collect::<String>())));
    assert!(
        said.contains("'leak' gives the label away") && said.contains("30 of 40 rows are duplicates"),
        "{said}"
    );
}

#[test]
fn headers_are_told_from_data() {
    let names = |text: &str| {
        read(text).prepared.task.features().iter().map(|column| column.name.clone()).collect::<Vec<_>>()
    };
    assert_eq!(names("0,1,2\n.5,3,0\n.7,1,1\n.2,8,0\n"), ["0", "1"]);
    assert_eq!(names("2019,2020,kind\n5,3,a\n7,1,b\n2,8,a\n4,4,b\n"), ["2019", "2020"]);
    assert_eq!(names("4,9,a\n5,3,a\n7,1,b\n2,8,a\n"), ["column_1", "column_2"]);
    assert_eq!(names("red,s,a\nblue,m,b\nred,m,a\nblue,s,b\n"), ["column_1", "column_2"]);
    assert_eq!(names("x,x,x_2,y\n5,3,1,a\n7,1,1,b\n2,8,4,a\n"), ["x", "x_2_", "x_2"]);
    let told = read_with("4,9,a\n5,3,a\n7,1,b\n2,8,a\n", |options| {
        (options.header, options.target) = (Some(true), Target::Named(" A ".into()));
    });
    assert_eq!(told.unwrap().prepared.task.n_rows(), 3);
}

#[test]
fn broken_files_are_refused_with_cause_and_place() {
    let arff =
        |rest: &str| format!("@relation r\n@attribute x real\n@attribute y {{a,b}}\n@data\n1.5,a\n{rest}\n");
    let cases = [
        ("x,y,z\n1,2,a\n3,b\n4,5,a\n".to_owned(), "line 3: this row has 2 fields where the others have 3"),
        ("x,y,z\n1,2,a\n3,4,5,b\n4,5,a\n".into(), "line 3: this row has 4 fields"),
        ("x,y\n1.5,2,3,a\n3,4,5,b\n4,5,6,a\n".into(), "line 1: this row has 2 fields"),
        ("x,y\n1,a\n2,\"b\n3,a\n4,b\n".into(), "line 3: a quote opens"),
        ("x,y\n1,a\n2,\"b\n3,a\n4,\"b\n5,a\n".into(), "line 3: a quote opens here and runs into line 5"),
        (String::new(), "empty"),
        ("x,y\n".into(), "empty"),
        ("x\n1\n2\n3\n".into(), "only one column"),
        ("[{\"x\": 1},\n{\"x\" 2}]".into(), "line 2"),
        (arff("2.5,c"), "line 6: 'c' is not a declared level of 'y'"),
        (arff("two,a"), "line 6: 'two' is not a number of 'x'"),
        (arff("2.5"), "line 6: this row has 1 of 2 values"),
        (arff("2.5,a,b"), "line 6: this row has more values"),
        (arff("{7 1}"), "line 6: '7' is no index"),
        ("1 1:2 2:3\n0 1:4 2:1\n1 1:x\n".into(), "line 3: expected index:value"),
        ("1 1:2\n0 4000000000000000000000:1\n".into(), "--max-columns"),
    ];
    for (text, expected) in cases {
        let message = read_with(&text, |_| ()).map(|_| ()).expect_err(&text);
        assert!(message.contains(expected), "{text}: {message}");
    }
}

#[test]
fn limits_hold_while_reading() {
    let endless = |start: &'static [u8], byte| std::io::Read::chain(start, std::io::repeat(byte));
    let message = load_from(endless(b"x,y\n", b'7'), "table", &Options::default()).unwrap_err().to_string();
    assert!(message.contains("line 2") && message.contains("--max-line-bytes"), "{message}");
    let table = with_x(&["5", "6", "8", "9"], ',');
    assert!(read_with(&table, |options| options.limits.max_cells = 11).unwrap_err().contains("--max-cells"));
    assert!(read_with(&table, |options| options.limits.max_cells = 12).is_ok());
    assert!(
        read_with(&table, |options| options.limits.max_columns = 2).unwrap_err().contains("--max-columns")
    );
    // Only the columns that have values count as cells.
    assert!(
        read_with("1 99999:2\n0 3:1\n1 3:5 70:0\n", |options| options.limits.max_cells = 100_000).is_ok()
    );
}

#[test]
fn a_cut_off_archive_is_no_shorter_table() {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(with_x(&["5.5"; 300], ',').as_bytes()).unwrap();
    let bytes = encoder.finish().unwrap();
    assert!(read_with(&bytes[..bytes.len() - 9], |_| ()).unwrap_err().contains("cut off"));
}

#[test]
fn dataset_names_lose_their_extensions() {
    for (file, name) in
        [("a/iris.arff.gz", "iris"), ("run.2.csv", "run.2"), ("wine", "wine"), (".csv", ".csv")]
    {
        assert_eq!(dataset_name(file.as_ref()), name);
    }
}

#[test]
fn a_table_too_large_for_the_memory_of_a_fit_is_refused_unless_it_is_sampled() {
    let table = String::from_iter((0..1000).map(|row| format!("{},{}\n", row % 7, ["a", "b"][row % 2])));
    let refusal = read_with(&table, |options| options.limits.memory = Some(12_000)).unwrap_err();
    assert!(refusal.contains("too large") && refusal.contains("--max-rows 250"), "{refusal}");
    let sampled = read_with(&table, |options| {
        (options.limits.memory, options.sample) =
            (Some(12_000), Some(metakin_read::Sample { max_rows: 250, seed: 0 }));
    });
    assert_eq!(sampled.unwrap().prepared.task.n_rows(), 250);
}

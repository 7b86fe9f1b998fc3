//! New rows are read as the training rows were, whatever their format and their neighbours.

use std::io::Write;

use metakin_core::data::table::{Column, MISSING, UNSEEN, Values};
use metakin_read::{Applier, DateOrder, Error, Loaded, Options, Rows, load_from, stream};

fn load(text: &str, options: &Options) -> Loaded {
    load_from(text.as_bytes(), "table.csv", options).unwrap()
}

fn batches(
    loaded: &Loaded,
    text: &str,
    options: &Options,
    keep: &[String],
) -> Result<(Vec<Rows>, Vec<String>), Error> {
    let (mut file, mut all) = (tempfile::NamedTempFile::new().unwrap(), Vec::new());
    file.write_all(text.as_bytes()).unwrap();
    let take = |rows| {
        all.push(rows);
        Ok::<(), ()>(())
    };
    let notes = stream(file.path(), &Applier::new(loaded.schema.clone()), options, keep, take)?.unwrap();
    Ok((all, notes))
}

/// A cell as text: a number, or the name of its level.
fn cell(column: &Column, levels: &[String], row: usize) -> String {
    match &column.values {
        Values::Numeric(values) => values[row].to_string(),
        Values::Categorical { codes, .. } if codes[row] == MISSING => "NaN".to_owned(),
        Values::Categorical { codes, .. } if codes[row] >= UNSEEN => "unseen".to_owned(),
        Values::Categorical { codes, .. } => levels[codes[row] as usize].clone(),
    }
}

fn as_text(loaded: &Loaded, columns: &[Column]) -> Vec<String> {
    let cells = |row| {
        Vec::from_iter(
            columns
                .iter()
                .zip(&loaded.schema.features)
                .map(|(column, feature)| cell(column, &feature.levels, row)),
        )
    };
    (0..columns[0].n_rows()).map(|row| cells(row).join("|")).collect()
}

fn read(loaded: &Loaded, text: &str) -> (Vec<String>, Vec<String>) {
    let (all, notes) = batches(loaded, text, &Options::default(), &[]).unwrap();
    (all.iter().flat_map(|rows| as_text(loaded, &rows.features)).collect(), notes)
}

const HEADER: &str = "id;amount;mass;day;answer;gene;score;y\n";

/// Only its first row shows the decimal mark and the order of the dates.
fn orders() -> String {
    let row = |row: usize| {
        let (amount, day) = if row == 0 {
            ("0,5".to_owned(), 25)
        } else {
            (format!("{},{row:03}", 1 + row % 3), 1 + row % 12)
        };
        let (answer, gene) = (["Agree", "agree", "Disagree"][row % 3], ["AA", "Aa"][row % 2]);
        let score = if row % 7 == 3 { -999 } else { row as i32 % 5 };
        format!(
            "A{row};{amount};{row} kg;{day:02}/03/2021;{answer};{gene};{score};{}\n",
            ["+1", "2.50"][row % 2]
        )
    };
    HEADER.to_owned() + &String::from_iter((0..30).map(row))
}

fn trained() -> Loaded {
    let mut options = Options::default();
    (options.missing, options.preparation.keep) = (vec!["-999".to_owned()], vec!["mass".to_owned()]);
    load(&orders(), &options)
}

#[test]
fn the_training_rows_read_the_same_together_and_alone() {
    let loaded = trained();
    let due = as_text(&loaded, loaded.prepared.task.features());
    assert_eq!(due[3], "1.003|3|18690|Agree|Aa|NaN");
    assert_eq!(read(&loaded, &orders()), (due.clone(), Vec::new()));
    for (line, due) in orders().lines().skip(1).zip(due) {
        assert_eq!(read(&loaded, &format!("{HEADER}{line}")), (vec![due], Vec::new()));
    }
}

#[test]
fn cells_with_a_unit_show_the_decimal_mark() {
    let rows = String::from_iter((0..12).map(|row| format!("{row},5 kg\t{}\n", row % 2)));
    let loaded = load(&format!("mass\ty\n{rows}1,234 kg\t0\n"), &Options::default());
    assert_eq!(as_text(&loaded, loaded.prepared.task.features())[12], "1.234");
    assert_eq!(read(&loaded, "mass\ty\n2,345 kg\t0\n").0, ["2.345"]);
}

#[test]
fn labels_keep_their_spelling() {
    let loaded = trained();
    assert_eq!(
        (loaded.prepared.task.classes(), &loaded.labels[..]),
        (&["1", "2.5"].map(String::from)[..], &["+1", "2.50"].map(String::from)[..])
    );
}

#[test]
fn columns_are_found_by_name_and_unusable_cells_are_named() {
    let text = "Orders\n\nSCORE,gene,note,answer,day,mass,amount\n-999.0,aa,x,AGREE,13/13/2021,7,soon\nn/a,AA,y,,4 Mar 2021,8kg,2\n";
    let (rows, notes) = read(&trained(), text);
    assert_eq!(rows, ["NaN|7|NaN|Agree|unseen|NaN", "2|8|18690|NaN|AA|NaN"]);
    let due = ["title row", "'amount', 1 cell(s), the first being 'soon' on line 4", "'day'", "'gene'"];
    assert!(
        notes.len() == due.len() && notes.iter().zip(due).all(|(note, due)| note.contains(due)),
        "{notes:?}"
    );
    let error =
        batches(&trained(), "amount,mass,day,answer\n1,2,3,4\n", &Options::default(), &[]).unwrap_err();
    assert!(error.to_string().contains("lacks the columns 'gene', 'score'"), "{error}");
}

#[test]
fn an_order_of_dates_that_training_never_showed_is_not_guessed() {
    let loaded = load("day,y\n2021-03-01,a\n2021-03-02,b\n2021-03-03,a\n", &Options::default());
    let (rows, notes) = read(&loaded, "day\n04/03/2021\n25/03/2021\n");
    assert!(rows == ["NaN", "18711"] && notes[0].contains("--dates"), "{rows:?}");
    let mut options = Options::default();
    options.dates = Some(DateOrder::DayFirst);
    assert_eq!(
        as_text(&loaded, &batches(&loaded, "day\n04/03/2021\n", &options, &[]).unwrap().0[0].features),
        ["18690"]
    );
}

#[test]
fn one_column_is_not_split_at_its_decimal_commas() {
    let loaded = load("net amount;y\n0,5;a\n1,25;b\n2,5;a\n", &Options::default());
    assert_eq!(read(&loaded, "net amount\n1,500\n\"\"\n2,25\n").0, ["1.5", "NaN", "2.25"]);
    let (rows, notes) = read(&loaded, "net amount\n1.5\n1.250\n");
    assert!(rows == ["1.5", "1250"] && notes[0].contains("--decimal"), "{notes:?}");
}

#[test]
fn a_decimal_comma_in_one_column_casts_doubt_on_a_point_in_another() {
    let loaded = load("length,mass,y\n0.5,3700,a\n1.25,3300,b\n2.5,3300,a\n", &Options::default());
    let (_, notes) = read(&loaded, "length;mass\n1,5;3.750\n");
    assert!(notes.len() == 1 && notes[0].contains("'mass'") && notes[0].contains("--decimal"), "{notes:?}");
    assert!(read(&loaded, "length;mass\n1.5;3.750\n").1.is_empty());
}

#[test]
fn repeated_names_and_no_names_are_matched_with_or_without_the_target() {
    let mut options = Options::default();
    options.target = metakin_read::Target::Named("1".to_owned());
    let repeated = load("y,a,a\nu,0.5,7.5\nv,1.5,8.5\nu,2.5,9.5\n", &options);
    for text in ["a,a\n1,2\n", "y,a,a\nu,1,2\n", "a.1,a\n2,1\n"] {
        assert_eq!(read(&repeated, text).0, ["1|2"], "{text}");
    }
    let unnamed = load("u,0.5,7.5\nv,1.5,8.5\nu,2.5,9.5\n", &options);
    for text in ["1.5,2\n", "u,1.5,2\n"] {
        assert_eq!(read(&unnamed, text).0, ["1.5|2"], "{text}");
    }
}

#[test]
fn long_files_come_in_batches_that_lose_no_row() {
    const ROWS: usize = 200_000;
    let lines = |line: &dyn Fn(usize) -> String| String::from_iter((0..ROWS).map(|row| line(row) + "\n"));
    let arff =
        "@relation r\n@attribute f1 numeric\n@attribute f2 numeric\n@attribute y {a,b}\n@data\n".to_owned();
    let loaded = load("1 1:0.5 2:1\n2 1:1.5\n1 1:2.5 2:3\n", &Options::default());
    let files = [
        "f1,f2\n".to_owned() + &lines(&|row| format!("{row},0")),
        lines(&|row| format!("1 1:{row}")),
        arff.clone() + &lines(&|row| format!("{row},0,a")),
        arff + &lines(&|row| format!("{{0 {row}}}")),
    ];
    for text in files {
        let (all, _) = batches(&loaded, &text, &Options::default(), &[]).unwrap();
        let rows = Vec::from_iter(all.iter().flat_map(|rows| as_text(&loaded, &rows.features)));
        assert!(
            all.len() > 2 && rows.into_iter().eq((0..ROWS).map(|row| format!("{row}|0"))),
            "{}",
            &text[..20]
        );
        assert_eq!(all[1].rows_before, all[0].features[0].n_rows());
    }
}

#[test]
fn kept_columns_keep_their_text() {
    let loaded = load("size,y\n0.5,a\n1.5,b\n2.5,a\n", &Options::default());
    let text = "id,price,size\n007,1.50,2\n12345678901234567890,NA,3\n";
    let kept =
        batches(&loaded, text, &Options::default(), &["id,price".to_owned()]).unwrap().0.remove(0).kept;
    let cells = Vec::from_iter(kept.iter().flat_map(|column| [0, 1].map(|row| column.text(row).unwrap())));
    assert_eq!(cells, ["007", "12345678901234567890", "1.50", "NA"]);
}

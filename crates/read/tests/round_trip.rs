//! A random table, written in a random dialect of each text format, reads back as the same task.

use std::io::Write;

use metakin_core::base::random::{Stream, stream};
use metakin_core::data::table::{Column, Table, Values};
use metakin_core::data::{Preparation, Task};
use metakin_read::{Options, load_from};
use rand::RngExt;
use rand::seq::IndexedRandom;

const WORDS: &[&str] =
    &["red", "None", "a b", "x, y", "it's", "say \"hi\"", "p;q", "é|ü", "50% {z}", "back\\slash", "€uro"];

fn random_table(random: &mut Stream, numbers_only: bool) -> Table {
    let n_rows = random.random_range(30..70);
    let mut columns = Vec::new();
    for index in 0..random.random_range(2..6) {
        let missing = if random.random_bool(0.4) && !numbers_only { 0.1 } else { 0.0 };
        columns.push(if index == 0 || numbers_only || random.random_bool(0.5) {
            let (unit, zeros) =
                (*[0.25, 7.5, 1250.5].choose(random).unwrap(), *[0.0, 0.6].choose(random).unwrap());
            let mut cell = |row| match row {
                // One cell that settles the decimal mark.
                0 => 0.5,
                _ if random.random_bool(missing) => f64::NAN,
                _ if random.random_bool(zeros) => 0.0,
                _ => f64::from(random.random_range(-99..999)) * unit,
            };
            Column::numeric(format!("size {index}"), (0..n_rows).map(&mut cell).collect())
        } else {
            let levels: Vec<&str> = WORDS.sample(random, 3).copied().collect();
            let cells =
                (0..n_rows).map(|row| (row < 6 || !random.random_bool(missing)).then(|| levels[row % 3]));
            Column::categorical(format!("kind{index}"), cells)
        });
    }
    let classes = if numbers_only { ["1", "-1"] } else { ["yes", "no"] };
    columns
        .push(Column::categorical("class", (0..n_rows).map(|row| Some(classes[usize::from(row % 3 == 1)]))));
    Table::new(columns)
}

fn pick<T: Copy>(random: &mut Stream, choices: &[T]) -> T {
    *choices.choose(random).unwrap()
}

fn spell(number: f64, decimal: &str, grouping: &str) -> String {
    let plain = number.abs().to_string();
    let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
    let groups: Vec<&str> =
        whole.as_bytes().rchunks(3).rev().map(|group| str::from_utf8(group).unwrap()).collect();
    let (sign, decimal) =
        (if number < 0.0 { "-" } else { "" }, if fraction.is_empty() { "" } else { decimal });
    format!("{sign}{}{decimal}{fraction}", groups.join(grouping))
}

fn delimited(table: &Table, random: &mut Stream) -> String {
    let delimiter = pick(random, &[",", ";", "\t", "|", " "]);
    let (decimal, grouping) =
        pick(random, &[(".", ""), (".", ""), (",", ""), (".", ","), (",", "."), (",", "\u{a0}")]);
    let missing =
        pick(random, &["NA", "?", "N/A", "null", "#N/A", if delimiter == " " { "NaN" } else { "" }]);
    let (padding, currency) = (pick(random, &["", "", " "]), pick(random, &["", "", "", "$"]));
    let (quote_words, has_header) = (random.random_bool(0.3), random.random_bool(0.8));
    let row_names = if has_header { pick(random, &[None, None, Some(true), Some(false)]) } else { None };
    let field = |text: &str, is_word: bool| match text.contains([delimiter.chars().next().unwrap(), '"'])
        || (is_word && quote_words)
    {
        true => format!("\"{}\"", text.replace('"', "\"\"")),
        false => format!("{padding}{text}{padding}"),
    };
    let mut lines = Vec::new();
    if delimiter == ";" && random.random_bool(0.3) {
        lines.push("sep=;".to_owned());
    }
    if has_header && row_names.is_none() && random.random_bool(0.3) {
        lines.extend(["Results".to_owned(), String::new()]);
    }
    if has_header {
        let names = table.columns.iter().map(|column| field(&column.name, true));
        let unnamed = (row_names == Some(true)).then(|| "\"\"".to_owned());
        lines.push(unnamed.into_iter().chain(names).collect::<Vec<_>>().join(delimiter));
    }
    for row in 0..table.n_rows() {
        let cells = table.columns.iter().map(|column| match (&column.values, column.text(row)) {
            (_, None) => missing.to_owned(),
            (Values::Numeric(values), _) => {
                field(&format!("{currency}{}", spell(values[row], decimal, grouping)), false)
            }
            (_, Some(word)) => field(&word, true),
        });
        lines.push(
            row_names
                .map(|_| (3 * row).to_string())
                .into_iter()
                .chain(cells)
                .collect::<Vec<_>>()
                .join(delimiter),
        );
        if random.random_bool(0.02) {
            lines.push(String::new());
        }
    }
    lines.join(pick(random, &["\n", "\r\n", "\r"])) + pick(random, &["", "\n"])
}

fn arff(table: &Table, random: &mut Stream) -> String {
    let (quote, sparse, keel) =
        (pick(random, &['\'', '"']), random.random_bool(0.5), random.random_bool(0.3));
    let quoted = |text: &str| {
        format!("{quote}{}{quote}", text.replace('\\', "\\\\").replace(quote, &format!("\\{quote}")))
    };
    let mut text = format!("% made up\n{} r\n", pick(random, &["@relation", "@RELATION"]));
    for column in &table.columns {
        let kind = match &column.values {
            Values::Numeric(_) => pick(random, &["numeric", "REAL", "real [0, 9]"]).to_owned(),
            Values::Categorical { .. } if !sparse && random.random_bool(0.2) => "string".to_owned(),
            Values::Categorical { levels, .. } => {
                format!("{{{}}}", levels.iter().map(|level| quoted(level)).collect::<Vec<_>>().join(", "))
            }
        };
        text += &format!("@attribute {} {kind} % remark\n", quoted(&column.name));
    }
    text += if keel { "@outputs class\n@data\n" } else { "@data\n" };
    let (separator, end) = (pick(random, &[",", ", ", "\t"]), pick(random, &["", ",", ", {2}", " % remark"]));
    for row in 0..table.n_rows() {
        let cell = |column: &Column| match column.text(row) {
            None => if keel { "<null>" } else { "?" }.to_owned(),
            Some(number) if column.is_numeric() => number,
            Some(word) => quoted(&word),
        };
        let is_default = |column: &Column| match &column.values {
            Values::Numeric(values) => values[row] == 0.0,
            Values::Categorical { codes, .. } => codes[row] == 0,
        };
        let written = table.columns.iter().enumerate().filter(|(_, column)| !is_default(column));
        text += &match sparse && random.random_bool(0.9) {
            true => format!(
                "{{{}}}",
                written
                    .map(|(index, column)| format!("{index} {}", cell(column)))
                    .collect::<Vec<_>>()
                    .join(",")
            ),
            false => table.columns.iter().map(cell).collect::<Vec<_>>().join(separator),
        };
        text += &format!("{end}\n");
    }
    text
}

fn libsvm(table: &Table, random: &mut Stream) -> String {
    let (base, (label, features)) = (random.random_range(0..2), table.columns.split_last().unwrap());
    let line = |row| {
        let cells = (base..).zip(features).map(|(index, column)| (index, column.text(row).unwrap()));
        let pairs = cells.filter(|(_, value)| value != "0").map(|(index, value)| format!(" {index}:{value}"));
        format!("{}{}\n", label.text(row).unwrap(), pairs.collect::<String>())
    };
    (0..table.n_rows()).map(line).collect()
}

fn encode(text: &str, random: &mut Stream) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    let bytes = match random.random_range(0..7) {
        0 => marked.into_bytes(),
        1 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        2 => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        3 => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        4 => encoding_rs::WINDOWS_1252.encode(text).0.into_owned(),
        _ => text.into(),
    };
    match random.random_range(0..4) {
        0 => zstd::encode_all(&bytes[..], 1).unwrap(),
        1 => {
            let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
            encoder.write_all(&bytes).unwrap();
            encoder.finish().unwrap()
        }
        _ => bytes,
    }
}

/// Every cell and label, without the columns' names.
fn content(task: &Task) -> Vec<String> {
    let columns = task.features().iter().map(|column| format!("{:?}", column.values));
    columns.chain([format!("{:?} {:?}", task.labels(), task.classes())]).collect()
}

fn round_trips(write: fn(&Table, &mut Stream) -> String, numbers_only: bool, cases: usize) {
    for seed in 0..cases {
        let mut random = stream(0, "round trip", seed);
        let table = random_table(&mut random, numbers_only);
        let text = write(&table, &mut random);
        let loaded = load_from(&encode(&text, &mut random)[..], "table", &Options::default());
        let loaded = loaded.unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text:.600}"));
        let expected = Preparation::default().apply(table).unwrap().task;
        assert!(
            content(&loaded.prepared.task) == content(&expected),
            "seed {seed}: {:?}\n{text:.600}",
            loaded.guesses
        );
    }
}

#[test]
fn delimited_text() {
    round_trips(delimited, false, 2000);
}

#[test]
fn arff_and_keel() {
    round_trips(arff, false, 500);
}

#[test]
fn libsvm_with_either_base() {
    round_trips(libsvm, true, 200);
}

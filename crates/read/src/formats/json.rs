//! JSON: an array of records, one record a line, or the other forms that pandas writes.
//!
//! An absent key, `null` and `NaN` are missing. The fields of a nested record become columns such as
//! `address.town`.

use std::collections::{HashMap, HashSet};

use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::batches::Batches;
use crate::error::{Cause, Result, excerpt};
use crate::text::decode;
use crate::{Cells, Declared, Limits, Options, Schema, Sheet};

/// Whether it opens an object, or an array of objects or arrays.
pub(crate) fn recognises(head: &[u8]) -> bool {
    let opening = Vec::from_iter(head.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).take(2));
    matches!(&opening[..], b"{\"" | b"[{" | b"[[" | b"[]" | b"{}")
}

fn malformed(error: serde_json::Error) -> Cause {
    Cause::NoTable(format!("it looks like JSON, and is none: {error}"))
}

/// Puts `null` and strings for what Python writes for numbers that JSON lacks.
fn with_nulls(text: String) -> String {
    const WORDS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];
    if !WORDS.iter().any(|word| text.contains(word)) {
        return text;
    }
    let (mut plain, mut copied, mut is_quoted, mut is_escaped) = (String::new(), 0, false, false);
    for (place, byte) in text.bytes().enumerate() {
        let starts = |word: &&&str| text.as_bytes()[place..].starts_with(word.as_bytes());
        if let Some(word) = (!is_quoted && place >= copied).then(|| WORDS.iter().find(starts)).flatten() {
            plain += &text[copied..place];
            plain += &if *word == "NaN" { "null".to_owned() } else { format!("\"{word}\"") };
            copied = place + word.len();
        }
        (is_quoted, is_escaped) = (is_quoted ^ (byte == b'"' && !is_escaped), byte == b'\\' && !is_escaped);
    }
    plain + &text[copied..]
}

pub(crate) fn read(bytes: Vec<u8>, options: &Options, batches: Option<&Batches<'_>>) -> Result<Sheet> {
    let (text, mut table) = (with_nulls(decode(bytes).0), Table::new(options.limits, batches));
    let mut values = serde_json::Deserializer::from_str(&text).into_iter::<&RawValue>().peekable();
    while let Some(value) = values.next() {
        let value = value.map_err(malformed)?.get();
        let is_alone = table.n_rows == 0 && values.peek().is_none();
        if value.starts_with('[') {
            // One record is parsed at a time, which takes a small part of the memory of all.
            for record in serde_json::from_str::<Vec<&RawValue>>(value).map_err(malformed)? {
                let record = match serde_json::from_str(record.get()).map_err(malformed)? {
                    Value::Array(cells) if table.n_rows == 0 || table.is_unnamed => {
                        table.is_unnamed = true;
                        Value::from_iter((1..).map(|position| format!("column_{position}")).zip(cells))
                    }
                    record => record,
                };
                table.add(record)?;
            }
            continue;
        }
        match serde_json::from_str(value).map_err(malformed)? {
            Value::Object(whole) if is_alone => records(whole, batches.map(|own| own.schema))?
                .into_iter()
                .try_for_each(|record| table.add(record))?,
            record => table.add(record)?,
        }
    }
    Ok(table.finish())
}

/// The records of an object that is all there is: those that it wraps, the rows of its columns, or itself.
fn records(mut whole: Map<String, Value>, schema: Option<&Schema>) -> Result<Vec<Value>> {
    let name = |name: &Value| name.as_str().map_or_else(|| name.to_string(), str::to_owned);
    if let (Some(Value::Array(names)), Some(Value::Array(rows))) = (whole.get("columns"), whole.get("data"))
        && rows.iter().all(Value::is_array)
    {
        let record = |(index, row): (usize, &Value)| {
            let cells = row.as_array().map_or(&[][..], Vec::as_slice);
            let record = Map::from_iter(names.iter().map(name).zip(cells.iter().cloned()));
            if record.len() < cells.len() {
                let (row, n_cells, n_names) = (index + 1, cells.len(), record.len());
                return Err(Cause::NoTable(format!(
                    "JSON row {row} has {n_cells} cells, and 'columns' only {n_names} distinct names"
                )));
            }
            Ok(record.into())
        };
        return rows.iter().enumerate().map(record).collect();
    }
    // A wrapper has little beside its list, or names it as the rows. Otherwise the list is one field of a record.
    let is_list =
        |value: &Value| value.as_array().is_some_and(|list| list.first().is_some_and(Value::is_object));
    let n_cells = whole.values().filter(|value| !value.is_array() && !value.is_object()).count();
    let longest = whole
        .iter_mut()
        .filter(|(_, value)| is_list(value))
        .filter_map(|(key, value)| Some((key, value.as_array_mut()?)))
        .max_by_key(|(_, list)| list.len());
    if let Some((key, records)) = longest {
        let n_fields = records[0].as_object().map_or(0, Map::len);
        let is_wanted =
            |name: &String| schema.is_some_and(|schema| schema.find(&[name]).iter().any(Option::is_some));
        let has_wanted = records[0].as_object().is_some_and(|first| first.keys().any(is_wanted));
        let is_field = match schema {
            Some(_) => !has_wanted,
            None => {
                n_cells > n_fields
                    && records.len() < 10
                    && !["data", "records", "rows", "results"].contains(&&**key)
            }
        };
        return Ok(if is_field { vec![whole.into()] } else { std::mem::take(records) });
    }
    if whole.get("data").is_some_and(|rows| rows.as_array().is_some_and(Vec::is_empty)) {
        return Ok(Vec::new());
    }
    if !whole.values().all(|value| value.is_array() || value.is_object()) {
        return Ok(vec![whole.into()]);
    }
    // Anything but records of named fields is by columns, as pandas writes by default.
    if are_records(&whole) {
        return Ok(whole.into_values().collect());
    }
    let mut rows = indexmap::IndexMap::<String, Map<String, Value>>::new();
    for (column, cells) in whole {
        let cells = match cells {
            Value::Array(cells) => {
                cells.into_iter().enumerate().map(|(row, cell)| (row.to_string(), cell)).collect()
            }
            cells => cells.as_object().cloned().unwrap_or_default(),
        };
        cells
            .into_iter()
            .for_each(|(row, cell)| drop(rows.entry(row).or_default().insert(column.clone(), cell)));
    }
    Ok(rows.into_values().map(Value::from).collect())
}

/// Whether an object's values are rows, under the labels of an index. Numbers label rows. So do the keys of objects whose
/// cells differ in type, while those under one name agree.
fn are_records(whole: &Map<String, Value>) -> bool {
    let Some(inner) = whole.values().map(Value::as_object).collect::<Option<Vec<_>>>() else { return false };
    let is_numbered = |fields: &Map<String, Value>| fields.keys().all(|key| key.parse::<i64>().is_ok());
    let is_mixed = |cells: &mut dyn Iterator<Item = &Value>| {
        HashSet::<_>::from_iter(cells.filter(|cell| !cell.is_null()).map(std::mem::discriminant)).len() > 1
    };
    let Some(first) = inner.first() else { return false };
    let as_columns =
        inner.iter().filter(|fields| is_mixed(&mut fields.values())).count() as f64 / inner.len() as f64;
    let mixed_names = first
        .keys()
        .take(100)
        .filter(|&name| is_mixed(&mut inner.iter().filter_map(|fields| fields.get(name))));
    let as_rows = mixed_names.count() as f64 / first.len().clamp(1, 100) as f64;
    match (is_numbered(whole), inner.iter().copied().all(is_numbered)) {
        (true, false) => true,
        (false, true) => false,
        _ if as_columns != as_rows => as_columns > as_rows,
        // Nothing else tells, and most tables have more rows than columns.
        _ => inner.len() > first.len(),
    }
}

struct Table<'a, 'b> {
    /// In the order of their first cells, each with whether it has had a string.
    columns: Vec<(Cells, bool)>,
    positions: HashMap<String, usize>,
    /// A key that earlier records lacked follows the one before it, so that the last column stays the last.
    order: Vec<usize>,
    n_rows: usize,
    n_values: usize,
    /// Whether its records are arrays of cells.
    is_unnamed: bool,
    limits: Limits,
    batches: Option<&'a Batches<'b>>,
}

impl<'a, 'b> Table<'a, 'b> {
    fn new(limits: Limits, batches: Option<&'a Batches<'b>>) -> Self {
        Self {
            columns: Vec::new(),
            positions: HashMap::new(),
            order: Vec::new(),
            n_rows: 0,
            n_values: 0,
            is_unnamed: false,
            limits,
            batches,
        }
    }

    fn add(&mut self, record: Value) -> Result<()> {
        metakin_core::base::runtime::checkpoint();
        let Value::Object(record) = record else {
            let (row, text) = (self.n_rows + 1, excerpt(&record.to_string()));
            return Err(Cause::NoTable(format!(
                "JSON record {row} is '{text}', and must be an object of names and values"
            )));
        };
        self.add_fields("", record, &mut None)?;
        self.n_rows += 1;
        for (cells, _) in self.columns.iter_mut().filter(|(cells, _)| cells.len() < self.n_rows) {
            cells.make_room(1)?;
            cells.push_missing();
        }
        self.limits.check(self.n_rows, self.columns.len())
    }

    /// `before` is the column of the field before.
    fn add_fields(
        &mut self,
        prefix: &str,
        fields: Map<String, Value>,
        before: &mut Option<usize>,
    ) -> Result<()> {
        for (key, value) in fields {
            let name = if prefix.is_empty() { key } else { format!("{prefix}.{key}") };
            if let Value::Object(fields) = value {
                self.add_fields(&name, fields, before)?;
                continue;
            }
            let position = self.position(name, *before)?;
            let (cells, has_strings) = &mut self.columns[*before.insert(position)];
            if cells.len() > self.n_rows {
                return Err(Cause::Column {
                    column: cells.name.clone(),
                    problem: format!("record {} has it twice", self.n_rows + 1),
                });
            }
            cells.make_room(1)?;
            self.n_values += 1;
            *has_strings |= !value.is_number() && !value.is_null();
            match value {
                Value::Number(number) => match number.as_i128() {
                    Some(whole) => cells.push_integer(whole),
                    None => cells.push_number(number.as_f64().unwrap_or(f64::NAN)),
                },
                Value::String(text) => cells.push_string(&text),
                Value::Bool(truth) => cells.push_string(&truth.to_string()),
                Value::Array(tags) if tags.iter().all(Value::is_string) => {
                    cells.push_tags(tags.iter().filter_map(Value::as_str))
                }
                Value::Array(_) => cells.set_aside = Some("holds lists"),
                _ => {}
            }
        }
        Ok(())
    }

    fn position(&mut self, name: String, before: Option<usize>) -> Result<usize> {
        if let Some(&position) = self.positions.get(&name) {
            return Ok(position);
        }
        let position = self.columns.len();
        self.limits.check(self.n_rows, position + 1)?;
        // Where each record brings keys of its own, the cells grow with the square of the file's size.
        if position.is_power_of_two() {
            self.limits.check_sparse(self.n_rows, position, self.n_values)?;
        }
        let mut cells = Cells::from_numbers(&name, Declared::Nothing, vec![f64::NAN; self.n_rows])
            .remembering_spellings();
        self.batches.inspect(|batches| batches.declare(std::slice::from_mut(&mut cells)));
        let place = self.order.iter().rposition(|&own| Some(own) == before).map_or(0, |place| place + 1);
        self.order.insert(place, position);
        self.columns.push((cells, false));
        self.positions.insert(name, position);
        Ok(position)
    }

    fn finish(mut self) -> Sheet {
        let take = |&position: &usize| {
            let (cells, has_strings) = std::mem::take(&mut self.columns[position]);
            Cells { declared: if has_strings { cells.declared } else { Declared::Numeric }, ..cells }
        };
        let mut sheet = Sheet::new(self.order.iter().map(take).collect());
        sheet.is_unnamed = self.is_unnamed;
        sheet.guess("format", "JSON", "");
        sheet
    }
}

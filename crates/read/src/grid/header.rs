//! The header, and the rows below it that belong to it: units, descriptions, a second level of names, Orange's types.

use super::Record;
use super::evidence::Evidence;
use super::layout::Layout;
use crate::error::excerpt;
use crate::meaning::looks_like_number;
use crate::{Cells, Declared, Options, Schema, Sheet};

/// Qualtrics and Orange have two such rows, and some loggers three.
const MAX_ROWS: usize = 3;

/// The sheet without rows, and how many of the sample's rows stand above its data.
pub(super) fn start(
    sample: &[Record],
    layout: &Layout,
    options: &Options,
    schema: Option<&Schema>,
) -> (Sheet, usize) {
    let (titles, rows) = sample.split_at(layout.n_titles);
    let header = rows.first().filter(|_| layout.has_header);
    let further = if header.is_some() && !options.no_trim {
        further_rows(&rows[1..], layout.width, schema)
    } else {
        &[]
    };
    let is_orange = further.first().is_some_and(are_types);
    let lower = further.first().filter(|_| !is_orange);
    let name = |index: usize| match header {
        None => format!("column_{}", index + 1),
        Some(_) if index == 0 && layout.has_row_names => String::new(),
        Some(header) if layout.has_row_names => header.get(index - 1).to_owned(),
        Some(header) => name(header, lower, index),
    };
    let mut sheet =
        Sheet::new((0..layout.width).map(|index| Cells::new(name(index), Declared::Nothing)).collect());
    (sheet.quotes_everything, sheet.is_unnamed) = (true, header.is_none());
    let is_odd = |header: &Record| {
        header.is_padded
            || header.get(0).starts_with("# ")
            || header.styled().any(|(_, style)| style == super::Style::Number)
    };
    sheet.quirk =
        header.is_some_and(is_odd).then_some("its header has padded names, numbers or a comment mark");
    let opening = |row: &Record| excerpt(row.fields().find(|field| !field.is_empty()).unwrap_or_default());
    if let Some(first) = titles.first() {
        sheet.guess("title rows", format!("{} skipped", titles.len()), "--header-row");
        sheet.notes.push(format!(
            "skipped {} title row(s) above the table, from '{}'; --header-row names the header's line",
            titles.len(),
            opening(first)
        ));
    }
    match header {
        Some(header) => sheet.guess("header", format!("line {}", header.line), "--no-header"),
        None => sheet.guess("header", "none", "--header"),
    }
    if header.is_none() && options.header.is_none() && schema.is_none() {
        let note = "the first row looks like data, so the columns are named column_1, column_2, …; pass --header if not";
        sheet.notes.push(note.to_owned());
    }
    if let Some(first) = further.first() {
        let (count, line) = (further.len(), first.line);
        sheet.guess("further header rows", format!("{count}, from line {line}"), "--no-trim");
        sheet.notes.push(format!(
            "took {count} row(s) from line {line} ('{}') as part of the header; --no-trim reads them as data",
            opening(first)
        ));
        sheet.quirk = Some("its header has several rows");
    }
    if is_orange {
        declare(&mut sheet, &further[0], further.get(1));
    }
    (sheet, titles.len() + usize::from(header.is_some()) + further.len())
}

/// The rows below the header that are part of it.
fn further_rows<'a>(rows: &'a [Record], width: usize, schema: Option<&Schema>) -> &'a [Record] {
    if rows.first().is_some_and(are_types) {
        return &rows[..1 + usize::from(rows.get(1).is_some_and(are_roles))];
    }
    let is_level = |cell: &str| {
        schema
            .iter()
            .flat_map(|schema| &schema.features)
            .any(|feature| feature.levels.iter().any(|level| level.eq_ignore_ascii_case(cell)))
    };
    let is_further = |&index: &usize| {
        // Such rows may share words, so each is set against those that are sure to be data.
        let (row, below) =
            (&rows[index], &rows[if rows.len() > 2 * MAX_ROWS { MAX_ROWS } else { index + 1 }..]);
        row.get(0).starts_with("{\"ImportId\"")
            || (row.extent() <= width
                && !row.fields().any(is_level)
                && !below.is_empty()
                // A few new rows may be too damaged to show that its numbers stand above numbers.
                && (schema.is_none() || below.len() >= 10 || !row.fields().any(looks_like_number))
                && Evidence::of(row, below).is_second_header(below.len()))
    };
    let further = &rows[..(0..rows.len().min(MAX_ROWS)).take_while(is_further).count()];
    // Rows that agree in a few words and come first are a small class, if no column holds numbers.
    let has_numbers = || rows[further.len()..].iter().take(10).any(|row| row.fields().any(looks_like_number));
    if further.len() > 1
        && further[0].fields().zip(further[1].fields()).any(|(a, b)| a == b)
        && !has_numbers()
    {
        &[]
    } else {
        further
    }
}

/// A column's name. Where the header's name spans several columns, that of the lower row tells them apart.
fn name(header: &Record, lower: Option<&Record>, index: usize) -> String {
    // NumPy writes its header as a comment.
    let upper = |index: usize| {
        header.get(index).strip_prefix("# ").filter(|_| index == 0).unwrap_or(header.get(index))
    };
    let Some(lower) = lower.filter(|lower| !lower.get(index).is_empty()) else {
        return upper(index).to_owned();
    };
    let is_continued = |next: usize| {
        !lower.get(next).is_empty() && (upper(next).is_empty() || upper(next) == upper(next - 1))
    };
    let spanning = (0..=index).rev().map(upper).find(|name| !name.is_empty());
    match spanning {
        Some(name) if is_continued(index + 1) || (index > 0 && is_continued(index)) => {
            format!("{name}: {}", lower.get(index))
        }
        Some(name) => name.to_owned(),
        None => lower.get(index).to_owned(),
    }
}

/// Whether it is Orange's row of types. A column of categories may list them in place of its type.
fn are_types(row: &Record) -> bool {
    let is_long = |cell: &str| matches!(cell, "continuous" | "discrete" | "string" | "time");
    let is_type = |cell: &str| {
        is_long(cell) || matches!(cell, "" | "c" | "d" | "s" | "t" | "basket") || cell.contains(' ')
    };
    let is_tabbed = row.text.contains('\t')
        && row.fields().all(|cell| cell.len() == 1)
        && row.fields().any(|cell| cell == "d");
    row.fields().all(is_type) && (row.fields().any(|cell| cell.len() > 6 && is_long(cell)) || is_tabbed)
}

fn are_roles(row: &Record) -> bool {
    let is_role = |word: &str| {
        matches!(word, "class" | "c" | "meta" | "m" | "ignore" | "i" | "weight" | "w") || word.contains('=')
    };
    row.fields().flat_map(str::split_whitespace).all(is_role)
}

fn declare(sheet: &mut Sheet, types: &Record, roles: Option<&Record>) {
    for (index, cells) in sheet.columns.iter_mut().enumerate() {
        if matches!(types.get(index), "discrete" | "d") || types.get(index).contains(' ') {
            cells.declared = Declared::Nominal;
        }
        for role in roles.iter().flat_map(|roles| roles.get(index).split_whitespace()) {
            match role {
                "class" | "c" => sheet.target = sheet.target.or(Some(index)),
                "meta" | "m" | "ignore" | "i" | "weight" | "w" => {
                    cells.set_aside = Some("declared to be no feature")
                }
                _ => {}
            }
        }
    }
}

//! Excel and OpenDocument workbooks.

mod region;
mod zipped;

use std::collections::BTreeSet;
use std::io::Cursor;

use calamine::{Data, Dimensions, Reader, SheetVisible, Sheets};

use self::region::Filled;
use crate::batches::{Batches, is_for_format_1};
use crate::cells::UNCOMPUTED;
use crate::error::{Cause, Result, excerpt};
use crate::grid::{self, Record, Style};
use crate::{Limits, Options, Sheet};

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

pub(crate) fn read(bytes: &[u8], options: &Options, batches: Option<&mut Batches<'_>>) -> Result<Sheet> {
    super::guarded(|| {
        let mut merged_in_ods =
            if bytes.starts_with(b"PK") { zipped::check(bytes, options.limits)? } else { Vec::new() };
        let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| {
            Cause::NoTable("it is a damaged or encrypted workbook, or another kind of document".to_owned())
        })?;
        let (name, mut filled) = choose(&mut workbook, options)?;
        let position = workbook.sheet_names().iter().position(|own| *own == name).unwrap_or_default();
        let merged: Vec<Dimensions> = match &mut workbook {
            Sheets::Xlsx(own) => own.merge_cells_by_sheet_name(&name).map_err(Cause::damaged)?,
            Sheets::Xlsb(own) => own.merge_cells_by_sheet_name(&name).map_err(Cause::damaged)?,
            Sheets::Xls(own) => own.merge_cells_by_sheet_name(&name).map_err(Cause::damaged)?,
            Sheets::Ods(_) => merged_in_ods.get_mut(position).map(std::mem::take).unwrap_or_default(),
        };
        let n_merged = region::unmerge(&mut filled, &merged, options.limits)?;
        filled.retain(|(at, _)| !options.skips(at.0 + 1));
        let schema = batches.as_ref().map(|batches| batches.schema);
        let is_wanted =
            |name: &str| schema.is_some_and(|schema| schema.find(&[name]).iter().any(Option::is_some));
        let aside =
            if options.no_trim { Filled::new() } else { region::take_side_notes(&mut filled, is_wanted) };
        if !is_for_format_1(batches.as_deref()) {
            filled.iter_mut().for_each(|(_, data)| write_as_clock(data));
        }
        let mut sheet = read_grid(filled, options, batches)?;
        if n_merged > 0 {
            sheet.notes.push(format!(
                "{n_merged} cell(s) have the value of the cell above that they are merged with"
            ));
            sheet.quirk = Some("it has merged cells");
        }
        if let Some(((row, _), first)) = aside.first() {
            let (count, first, row) = (aside.len(), excerpt(&field(first).0), row + 1);
            sheet.notes.push(format!(
                "skipped {count} cell(s) beside the table, from '{first}' in row {row}; --no-trim keeps them"
            ));
            sheet.guess("side notes", format!("{count} cell(s) skipped"), "--no-trim");
            sheet.quirk = Some("it has notes beside the table");
        }
        sheet.guess("format", if matches!(workbook, Sheets::Ods(_)) { "OpenDocument" } else { "Excel" }, "");
        sheet.guess("sheet", &name, "--sheet");
        let names = workbook.sheet_names();
        if names.len() > 1 && options.sheet.is_none() {
            sheet.notes.push(format!("read the sheet '{name}'; --sheet chooses among {}", names.join(", ")));
        }
        Ok(sheet)
    })
}

/// The sheet that was asked for; else the first visible one that spans two columns and three rows.
fn choose(workbook: &mut Workbook<'_>, options: &Options) -> Result<(String, Filled)> {
    let names = workbook.sheet_names();
    if let Some(wanted) = &options.sheet {
        let found = (names.iter().find(|name| *name == wanted))
            .or_else(|| names.iter().find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase()))
            .or_else(|| names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?))
            .ok_or_else(|| {
                metakin_core::base::Error::unknown("sheet", wanted, names.iter().map(String::as_str))
            })?;
        return Ok((found.clone(), filled_cells(workbook, found, options.limits)?));
    }
    let mut fallback = None;
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.visible != SheetVisible::Visible || sheet.typ != calamine::SheetType::WorkSheet {
            continue;
        }
        let filled = filled_cells(workbook, &sheet.name, options.limits)?;
        let spans = |axis: fn(&(u32, u32)) -> u32| {
            filled.iter().map(|(at, _)| axis(at)).collect::<BTreeSet<_>>().len()
        };
        if spans(|at| at.0) >= 3 && spans(|at| at.1) >= 2 {
            return Ok((sheet.name, filled));
        }
        fallback = fallback.or((!filled.is_empty()).then_some((sheet.name, filled)));
    }
    fallback.ok_or_else(Cause::no_rows)
}

fn filled_cells(workbook: &mut Workbook<'_>, name: &str, limits: Limits) -> Result<Filled> {
    let (mut filled, mut extent) = (Filled::new(), (0, 0));
    let mut add = |at: (u32, u32), data: Data| -> Result<()> {
        if data != Data::Empty {
            extent = (extent.0.max(at.0 as usize + 1), extent.1.max(at.1 as usize + 1));
            limits.check(extent.0, extent.1)?;
            filled.try_reserve(1)?;
            filled.push((at, data));
        }
        Ok(())
    };
    // Cell by cell where the format allows: a whole range is as large as its farthest cell makes it.
    match workbook {
        Sheets::Xlsx(workbook) => {
            let mut cells = workbook.worksheet_cells_reader(name).map_err(Cause::damaged)?;
            while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(Cause::damaged)? {
                let data = Data::from(cell.value);
                let is_uncomputed = data == Data::Empty && cell.formula.is_some();
                add(cell.pos, if is_uncomputed { Data::String(UNCOMPUTED.to_owned()) } else { data })?;
            }
        }
        Sheets::Xlsb(workbook) => {
            let mut cells = workbook.worksheet_cells_reader(name).map_err(Cause::damaged)?;
            while let Some(cell) = cells.next_cell().map_err(Cause::damaged)? {
                add(cell.get_position(), cell.get_value().clone().into())?;
            }
        }
        _ => {
            let range = workbook.worksheet_range(name).map_err(Cause::damaged)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, data) in range.used_cells() {
                add((top + row as u32, left + column as u32), data.clone())?;
            }
        }
    }
    filled.sort_by_key(|(at, _)| *at);
    Ok(filled)
}

/// Reads the columns that have any cell, from the first row that has one to the last.
fn read_grid(filled: Filled, options: &Options, batches: Option<&mut Batches<'_>>) -> Result<Sheet> {
    let columns: BTreeSet<u32> = filled.iter().map(|(at, _)| at.1).collect();
    let mut rows = filled.chunk_by(|a, b| a.0.0 == b.0.0).peekable();
    let mut lines = filled.first().map_or(0, |(at, _)| at.0)..;
    let next = |record: &mut Record| {
        metakin_core::base::runtime::checkpoint();
        let Some(line) = lines.next().filter(|_| rows.peek().is_some()) else { return Ok(false) };
        let row = rows.next_if(|row| row[0].0.0 == line).unwrap_or_default();
        record.clear();
        record.line = line + 1;
        for column in &columns {
            let (text, style) = row
                .binary_search_by_key(column, |(at, _)| at.1)
                .map_or((String::new(), Style::Bare), |at| field(&row[at].1));
            record.push(&text, style);
        }
        Ok(true)
    };
    grid::read(next, options, batches)
}

/// The days of a time of day or a duration.
fn length(data: &Data) -> Option<f64> {
    match data {
        Data::DateTime(moment) if moment.is_duration() || moment.as_f64() < 1.0 => Some(moment.as_f64()),
        Data::DurationIso(text) => text
            .parse::<jiff::Span>()
            .ok()?
            .total((jiff::Unit::Day, jiff::SpanRelativeTo::days_are_24_hours()))
            .ok(),
        _ => None,
    }
}

/// Makes a time of day or a duration the text that the sheet shows, so that it is no plain number.
fn write_as_clock(data: &mut Data) {
    let Some(days) = length(data) else { return };
    let (sign, milliseconds) =
        (if days < 0.0 { "-" } else { "" }, (days.abs() * 86_400_000.0).round() as u64);
    let (minutes, seconds) = (milliseconds / 60_000, (milliseconds % 60_000) as f64 / 1000.0);
    let padding = if seconds < 10.0 { "0" } else { "" };
    *data = Data::DateTimeIso(format!("{sign}{:02}:{:02}:{padding}{seconds}", minutes / 60, minutes % 60));
}

fn field(data: &Data) -> (String, Style) {
    if let Some(days) = length(data) {
        return (days.to_string(), Style::Number);
    }
    match data {
        Data::Int(number) => (number.to_string(), Style::Number),
        Data::Float(number) => (number.to_string(), Style::Number),
        Data::DateTime(moment) => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            (format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"), Style::Bare)
        }
        Data::Error(_) | Data::Empty => (String::new(), Style::Bare),
        Data::Bool(truth) => (truth.to_string(), Style::Bare),
        // Digits in a cell of text are text, but `NA` there is still missing.
        Data::String(text) if text.starts_with(|letter: char| letter.is_ascii_digit()) => {
            (text.clone(), Style::Quoted)
        }
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => (text.clone(), Style::Bare),
    }
}

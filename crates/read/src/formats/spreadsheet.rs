//! Excel and OpenDocument workbooks.

use std::collections::BTreeSet;
use std::io::Cursor;

use calamine::{Data, Reader, SheetVisible, Sheets};

use crate::batches::Batches;
use crate::error::{Cause, Result};
use crate::grid::{self, Record, Style};
use crate::{Limits, Options, Sheet};

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

/// The cells that are not empty, each with its row and column.
type Filled = Vec<((u32, u32), Data)>;

pub(crate) fn read(bytes: &[u8], options: &Options, batches: Option<&mut Batches<'_>>) -> Result<Sheet> {
    super::guarded(|| {
        if bytes.starts_with(b"PK") {
            super::archive::check(bytes, options.limits)?;
        }
        let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| {
            Cause::NoTable(
                "it is a damaged or encrypted workbook, or a zip archive that must be unpacked first"
                    .to_owned(),
            )
        })?;
        let (name, filled) = choose(&mut workbook, options)?;
        let mut sheet = read_grid(filled, options, batches)?;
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
            .ok_or_else(|| metakin_core::Error::unknown("sheet", wanted, names.iter().map(String::as_str)))?;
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
    macro_rules! stream {
        ($workbook:expr) => {{
            let mut cells = $workbook.worksheet_cells_reader(name).map_err(Cause::damaged)?;
            while let Some(cell) = cells.next_cell().map_err(Cause::damaged)? {
                add(cell.get_position(), cell.get_value().clone().into())?;
            }
        }};
    }
    match workbook {
        Sheets::Xlsx(workbook) => stream!(workbook),
        Sheets::Xlsb(workbook) => stream!(workbook),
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

/// Reads the rows and columns that have any cell.
fn read_grid(filled: Filled, options: &Options, batches: Option<&mut Batches<'_>>) -> Result<Sheet> {
    let columns: BTreeSet<u32> = filled.iter().map(|(at, _)| at.1).collect();
    let mut rows = filled.chunk_by(|a, b| a.0.0 == b.0.0);
    let next = |record: &mut Record| {
        metakin_core::base::runtime::checkpoint();
        let Some(row) = rows.next() else { return Ok(false) };
        record.clear();
        record.line = row[0].0.0 + 1;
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

fn field(data: &Data) -> (String, Style) {
    match data {
        Data::Int(number) => (number.to_string(), Style::Number),
        Data::Float(number) => (number.to_string(), Style::Number),
        Data::DateTime(moment) if moment.is_duration() || moment.as_f64() < 1.0 => {
            (moment.as_f64().to_string(), Style::Number)
        }
        Data::DateTime(moment) => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            (format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"), Style::Bare)
        }
        Data::Error(_) | Data::Empty => (String::new(), Style::Bare),
        Data::Bool(truth) => (truth.to_string(), Style::Bare),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => (text.clone(), Style::Bare),
    }
}

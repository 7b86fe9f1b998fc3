//! Checks a zipped workbook against the limits before anything is allocated from what it claims, and finds the merged
//! cells of an ODS file, which its reader does not tell.

use std::io::{BufRead, BufReader, Cursor};

use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use crate::Limits;
use crate::error::{Cause, Result};

/// The workbook reader holds every sheet of an ODS file as a dense grid of 32-byte cells, so the cell limit
/// is divided by this for them.
const ODS_COST: usize = 25;

/// For an ODS file, the merged cells of each sheet.
pub(super) fn check(bytes: &[u8], limits: Limits) -> Result<Vec<Vec<Dimensions>>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(Cause::damaged)?;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(Cause::damaged)?;
        if entry.name_raw().ends_with(b".xml") {
            check_text_lengths(BufReader::new(entry), limits)?;
        }
    }
    match archive.by_name("content.xml") {
        Ok(content) => check_ods_extent(BufReader::new(content), limits),
        Err(_) => Ok(Vec::new()),
    }
}

/// Refuses XML in which the text from one tag to the next is longer than a line may be.
fn check_text_lengths(mut xml: impl BufRead, limits: Limits) -> Result<()> {
    let mut length = 0;
    loop {
        metakin_core::base::runtime::checkpoint();
        let buffer = xml.fill_buf().map_err(Cause::damaged)?;
        let read = buffer.len();
        if read == 0 {
            return Ok(());
        }
        length = memchr::memrchr(b'<', buffer).map_or(length + read, |tag| read - tag);
        limits.check_length(length, || "a cell or line of the workbook".to_owned())?;
        xml.consume(read);
    }
}

/// Follows the repeat counts of rows and cells to the farthest cell that has a value.
fn check_ods_extent(xml: impl BufRead, limits: Limits) -> Result<Vec<Vec<Dimensions>>> {
    let mut merged = Vec::<Vec<Dimensions>>::new();
    let attribute =
        |tag: &BytesStart<'_>, name: &str| Some(tag.try_get_attribute(name).ok()??.value.into_owned());
    let repeats =
        |tag: &BytesStart<'_>, name| attribute(tag, name).and_then(|count| count.parse().ok()).unwrap_or(1);
    let (mut reader, mut buffer) = (quick_xml::Reader::from_reader(xml), Vec::new());
    let (mut row, mut column, mut width) = (0usize, 0usize, 0);
    loop {
        buffer.clear();
        let tag = match reader.read_event_into(&mut buffer).map_err(Cause::damaged)? {
            Event::Start(tag) | Event::Empty(tag) => tag,
            Event::Eof => return Ok(merged),
            _ => continue,
        };
        match tag.name().as_ref() {
            "table:table" => {
                (row, width) = (0, 0);
                merged.push(Vec::new());
            }
            "table:table-row" => {
                (row, column) = (row.saturating_add(repeats(&tag, "table:number-rows-repeated")), 0)
            }
            "table:table-cell" | "table:covered-table-cell" => {
                let (start, spanned) = (
                    (row.saturating_sub(1) as u32, column as u32),
                    repeats(&tag, "table:number-rows-spanned"),
                );
                if let Some(merged) = merged.last_mut().filter(|_| spanned > 1) {
                    merged.push(Dimensions {
                        start,
                        end: (start.0.saturating_add((spanned - 1) as u32), start.1),
                    });
                }
                column = column.saturating_add(repeats(&tag, "table:number-columns-repeated"));
                if ["office:value-type", "office:value", "table:formula"]
                    .iter()
                    .any(|name| attribute(&tag, name).is_some())
                {
                    width = width.max(column);
                    Limits { max_cells: limits.max_cells / ODS_COST, ..limits }.check(row, width)?;
                }
            }
            _ => {}
        }
    }
}

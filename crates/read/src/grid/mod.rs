//! From the rows of delimited text or of a spreadsheet to columns.

mod batch;
mod evidence;
mod filler;
mod header;
mod layout;
mod record;

pub(crate) use layout::most_frequent;
pub(crate) use record::{Record, Style, is_rule};

use std::cell::Cell;

use batch::Batch;
use filler::Filler;
use layout::Layout;

use metakin_core::table::find_column;

use crate::batches::Batches;
use crate::error::Result;
use crate::meaning::{drop_totals, same_name};
use crate::{Cells, Options, Sheet, Target};

/// The layout is decided from this many rows, or this many cells if that is less.
const SAMPLE_ROWS: usize = 1000;
const SAMPLE_CELLS: usize = 200_000;

/// Once a table has this part of the cell limit, the rows that are still to come are counted, if that can be done.
const COUNT_AHEAD_AT: usize = 10;

/// Reads all rows. `next` fills its argument with the next one, or returns false at the end. `count_rows` gives at
/// least how many rows of some width the source has.
///
/// With `batches`, the sheet has only the rows that were not sent there.
pub(crate) fn read(
    mut next: impl FnMut(&mut Record) -> Result<bool>,
    mut count_rows: Option<&dyn Fn(usize) -> usize>,
    options: &Options,
    mut batches: Option<&mut Batches<'_>>,
) -> Result<Sheet> {
    // In a table of one column, a quoted empty cell is how pandas writes a missing value.
    let (is_new, has_rules) = (batches.is_some(), Cell::new(false));
    let is_row = |record: &Record| {
        has_rules.set(has_rules.get() || record.is_rule());
        (!record.is_blank() && !record.is_rule()) || (is_new && record.styled().eq([("", Style::Quoted)]))
    };
    let (mut sample, mut n_cells, mut record) = (Vec::new(), 0, Record::default());
    while sample.len() < SAMPLE_ROWS && (n_cells < SAMPLE_CELLS || sample.len() < 8) && next(&mut record)? {
        if is_row(&record) {
            options.limits.check(1, record.len())?;
            n_cells += record.len();
            sample.push(record.clone());
        }
    }
    let (schema, has_header) =
        (batches.as_ref().map(|own| own.schema), options.header_row.map(|_| true).or(options.header));
    let layout = match schema.filter(|_| options.header_row.is_none()) {
        Some(schema) => Layout::by_schema(&sample, has_header, schema)?,
        None => Layout::of(&sample, has_header, options.header_row.is_some())?,
    };
    let (mut sheet, n_above) = header::start(&sample, &layout, options, schema);
    match &batches {
        Some(batches) => batches.declare(&mut sheet.columns),
        None => {
            if let Some(target) = likely_target(&sheet, options) {
                sheet.columns[target].written_numbers = Some(Default::default());
            }
        }
    }
    let mut filler = Filler::new(sheet, layout.has_header.then(|| sample[layout.n_titles].clone()), options);
    for record in &mut sample[n_above..] {
        filler.add(record)?;
    }
    let (mut columns, mut ready, mut more) =
        (std::mem::take(&mut filler.sheet.columns), Batch::default(), true);
    while more || !filler.batch.is_empty() {
        ready.clear();
        std::mem::swap(&mut ready, &mut filler.batch);
        let mut poured = Ok(());
        let gathered = rayon::in_place_scope(|scope| {
            scope.spawn(|_| poured = ready.pour(&mut columns));
            while more && !filler.batch.is_full() {
                more = next(&mut record)?;
                if more && is_row(&record) {
                    filler.add(&mut record)?;
                }
            }
            Ok(())
        });
        poured.and(gathered)?;
        let is_large = columns[0].len() * columns.len() > options.limits.max_cells / COUNT_AHEAD_AT;
        if let Some(count_rows) = count_rows.take_if(|_| is_large) {
            options.limits.check(count_rows(columns.len()).saturating_sub(SAMPLE_ROWS), columns.len())?;
        }
        if let Some(batches) = batches.as_mut().filter(|_| Batches::is_due(columns[0].len(), columns.len())) {
            let lines = filler.sheet.lines.drain(..columns[0].len()).collect();
            let columns = columns.iter_mut().map(|cells| cells.take(0)).collect();
            batches.send(Sheet { lines, is_unnamed: !layout.has_header, ..Sheet::new(columns) })?;
        }
    }
    filler.sheet.columns = columns;
    let mut sheet = filler.finish();
    if has_rules.get() {
        sheet.notes.push("skipped the lines that are drawn across the table".to_owned());
        sheet.quirk = Some("it has lines drawn across it");
    }
    if !is_new && !options.no_trim {
        drop_totals(&mut sheet);
    }
    Ok(sheet)
}

/// The column that will most likely be the target, which is settled only once all rows are read.
fn likely_target(Sheet { columns, target, .. }: &Sheet, options: &Options) -> Option<usize> {
    let is_ignored = |cells: &Cells| {
        options.ignore.iter().flat_map(|entry| entry.split(',')).any(|name| same_name(name, &cells.name))
    };
    match &options.target {
        Target::Named(name) => {
            (find_column(columns.iter().map(|cells| &*cells.name), name).ok()).or_else(|| {
                name.trim().parse::<usize>().ok()?.checked_sub(1).filter(|&position| position < columns.len())
            })
        }
        Target::Default => {
            target.or(columns.iter().rposition(|cells| !cells.name.is_empty() && !is_ignored(cells)))
        }
        Target::Absent => None,
    }
}

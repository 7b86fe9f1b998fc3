//! From the rows of delimited text or of a spreadsheet to columns.

mod body;
mod evidence;
mod filler;
mod header;
mod layout;
mod part;
mod record;

pub(crate) use body::Body;
pub(crate) use layout::most_frequent;
pub(crate) use part::Part;
pub(crate) use record::{Record, Style, is_rule};

use std::cell::Cell;

use body::FirstColumn;
use filler::Filler;
use layout::Layout;

use crate::batches::Batches;
use crate::error::Result;
use crate::meaning::{drop_totals, position, same_name};
use crate::sample::Reservoir;
use crate::{Cells, Options, Rule, Sheet, Target};

/// The layout is decided from this many rows, or this many cells if that is less.
const SAMPLE_ROWS: usize = if cfg!(fuzzing) { 12 } else { 1000 };
const SAMPLE_CELLS: usize = 200_000;

/// Once a table has this part of the cell limit, the rows that are still to come are counted, if that can be done.
const COUNT_AHEAD_AT: usize = 10;

/// A source of rows.
pub(crate) trait Rows {
    /// Fills `record` with the next row; false at the end.
    fn next(&mut self, record: &mut Record) -> Result<bool>;

    /// Many of the next rows at once, if they are all plain rows of this body and that is faster.
    fn parts(&mut self, _body: &Body) -> Result<Vec<Part>> {
        Ok(Vec::new())
    }

    /// At least how many rows of this width it has in all.
    fn count(&self, _width: usize) -> usize {
        0
    }
}

impl<F: FnMut(&mut Record) -> Result<bool>> Rows for F {
    fn next(&mut self, record: &mut Record) -> Result<bool> {
        self(record)
    }
}

/// Reads all rows. With `batches`, the sheet has only the rows that were not sent there.
pub(crate) fn read(
    mut rows: impl Rows,
    options: &Options,
    mut batches: Option<&mut Batches<'_>>,
) -> Result<Sheet> {
    let (is_new, has_rules) = (batches.is_some(), Cell::new(false));
    let is_row = |record: &Record| {
        has_rules.set(has_rules.get() || record.is_rule());
        // In a table of one column, a quoted empty cell is how pandas writes a missing value.
        (!record.is_blank() && !record.is_rule()) || (is_new && record.styled().eq([("", Style::Quoted)]))
    };
    let (mut sample, mut n_cells, mut record) = (Vec::new(), 0, Record::default());
    // New rows of empty cells say nothing of the layout. Each is kept with the number of sampled rows before it.
    let mut empty = Vec::new();
    while sample.len() < SAMPLE_ROWS
        && empty.len() < SAMPLE_CELLS / record.len().max(1)
        && (n_cells < SAMPLE_CELLS || sample.len() < 8)
        && rows.next(&mut record)?
    {
        if is_row(&record) {
            options.limits.check(1, record.len())?;
            n_cells += record.len();
            sample.push(record.clone());
        } else if is_new && !sample.is_empty() && record.len() > 1 && record.is_blank() {
            empty.push((sample.len(), record.clone()));
        }
    }
    let (schema, has_header) =
        (batches.as_ref().map(|own| own.schema), options.header_row.map(|_| true).or(options.header));
    let layout = match schema.filter(|_| options.header_row.is_none()) {
        Some(schema) => Layout::by_schema(&sample, has_header, schema)?,
        None => Layout::of(&sample, has_header, options.header_row.is_some())?,
    };
    let (mut sheet, n_above) = header::start(&sample, &layout, options, schema);
    let first_column = batches.as_ref().map(|batches| {
        batches.declare(&mut sheet.columns);
        let positions = batches.schema.find(&Vec::from_iter(sheet.columns.iter().map(|cells| &*cells.name)));
        let feature = positions.iter().position(|&own| own == Some(0)).or(sheet.is_unnamed.then_some(0));
        match feature.map(|feature| &batches.schema.features[feature].rule) {
            Some(Rule::Numbers { .. } | Rule::Dates { .. } | Rule::Durations { .. }) => FirstColumn::Numbers,
            Some(Rule::Text) => FirstColumn::Text,
            _ => FirstColumn::Other,
        }
    });
    if let Some(target) = likely_target(&sheet, options).filter(|_| !is_new) {
        sheet.columns[target].written_numbers = Some(Default::default());
    }
    let header = layout.has_header.then(|| sample[layout.n_titles].clone());
    let body = Body::new(&sheet.columns, header, first_column);
    let mut filler = Filler::new(sheet, &body, options);
    empty.retain(|(before, record)| *before >= n_above && body.is_empty_row(record));
    let mut first_rows =
        Vec::from_iter(empty.into_iter().chain(sample.into_iter().enumerate().skip(n_above)));
    first_rows.sort_by_key(|(before, _)| *before);
    first_rows.iter_mut().try_for_each(|(_, record)| filler.add(record))?;
    let (width, mut more, mut is_counted) = (body.width(), true, false);
    while more {
        let parts = if filler.held.is_empty() { rows.parts(&body)? } else { Vec::new() };
        if parts.is_empty() {
            more = rows.next(&mut record)?;
            if more && (is_row(&record) || body.is_empty_row(&record)) {
                filler.add(&mut record)?;
            }
        }
        parts.into_iter().try_for_each(|part| filler.add_part(part))?;
        while filler.parts.len() > usize::from(more) {
            filler.pour(if is_new { 1 } else { filler.parts.len() })?;
            let (n_rows, sheet) = (filler.sheet.lines.len(), &mut filler.sheet);
            if !is_counted
                && options.sample.is_none()
                && n_rows * width > options.limits.most_cells() / COUNT_AHEAD_AT
            {
                is_counted = true;
                options.limits.check(rows.count(width).saturating_sub(SAMPLE_ROWS), width)?;
            }
            if let Some(sample) =
                options.sample.filter(|own| !is_new && Reservoir::is_due(own, n_rows, width))
            {
                sheet.thin(sample);
            }
            if let Some(batches) = batches.as_mut().filter(|_| Batches::is_due(n_rows, width)) {
                let lines = std::mem::take(&mut sheet.lines);
                let columns = sheet.columns.iter_mut().map(|cells| cells.take(0)).collect();
                batches.send(Sheet { lines, is_unnamed: !layout.has_header, ..Sheet::new(columns) })?;
            }
        }
    }
    let mut sheet = filler.finish();
    if let Some(sample) = options.sample.filter(|_| sheet.reservoir.has_thinned()) {
        sheet.thin(sample);
    }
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
        Target::Named(name) => position(columns, name).ok(),
        Target::Default => {
            target.or(columns.iter().rposition(|cells| !cells.name.is_empty() && !is_ignored(cells)))
        }
        Target::Absent => None,
    }
}

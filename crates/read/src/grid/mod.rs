//! From the rows of delimited text or of a spreadsheet to columns.

mod batch;
mod layout;
mod record;

pub(crate) use layout::most_frequent;
pub(crate) use record::{Record, Style};

use batch::Batch;
use layout::Layout;

use metakin_core::table::find_column;

use crate::batches::Batches;
use crate::error::{Result, excerpt};
use crate::meaning::same_name;
use crate::{Cells, Declared, Joining, Options, Rule, Sheet, Target};

/// The layout is decided from this many rows, or this many cells if that is less.
const SAMPLE_ROWS: usize = 1000;
const SAMPLE_CELLS: usize = 200_000;

/// Reads all rows. `next` fills its argument with the next one, or returns false at the end.
///
/// With `batches`, the sheet has only the rows that were not sent there.
pub(crate) fn read(
    mut next: impl FnMut(&mut Record) -> Result<bool>,
    options: &Options,
    mut batches: Option<&mut Batches<'_>>,
) -> Result<Sheet> {
    // In a table of one column, a quoted empty cell is how pandas writes a missing value.
    let is_new = batches.is_some();
    let is_row =
        |record: &Record| !record.is_blank() || (is_new && record.styled().eq([("", Style::Quoted)]));
    let (mut sample, mut n_cells, mut record) = (Vec::new(), 0, Record::default());
    while sample.len() < SAMPLE_ROWS && (n_cells < SAMPLE_CELLS || sample.len() < 8) && next(&mut record)? {
        if is_row(&record) {
            options.limits.check(1, record.len())?;
            n_cells += record.len();
            sample.push(record.clone());
        }
    }
    let layout = match &batches {
        Some(batches) => Layout::by_schema(&sample, options.header, batches.schema)?,
        None => Layout::of(&sample, options.header)?,
    };
    let mut filler = Filler::new(&sample, &layout, options);
    match &batches {
        Some(batches) => {
            filler.sheet.notes.retain(|_| layout.n_titles > 0 && layout.has_header);
            let kept = batches.kept(&filler.sheet.columns);
            let features =
                batches.schema.find(&Vec::from_iter(filler.sheet.columns.iter().map(|cells| &*cells.name)));
            for (position, cells) in
                filler.sheet.columns.iter_mut().enumerate().filter(|(position, _)| kept[*position])
            {
                // A number keeps its exact text only as a word. That is slower to read, so features stay as they are.
                if !features.contains(&Some(position)) {
                    cells.declared = Declared::Nominal;
                }
            }
            for (feature, position) in batches.schema.features.iter().zip(features) {
                // Declared levels such as 2.1 and 2.10 differ by their text alone.
                if let (Rule::Categories { joining: Joining::Booleans | Joining::Exact }, Some(position)) =
                    (&feature.rule, position)
                {
                    filler.sheet.columns[position].declared = Declared::Nominal;
                }
            }
        }
        None => {
            if let Some(target) = likely_target(&filler.sheet.columns, options) {
                filler.sheet.columns[target].written_numbers = Some(Default::default());
            }
        }
    }
    for record in &mut sample[layout.n_titles + usize::from(layout.has_header)..] {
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
        if let Some(batches) = batches.as_mut().filter(|_| Batches::is_due(columns[0].len(), columns.len())) {
            let lines = filler.sheet.lines.drain(..columns[0].len()).collect();
            let columns = columns.iter_mut().map(|cells| cells.take(0)).collect();
            batches.send(Sheet { lines, is_unnamed: !layout.has_header, ..Sheet::new(columns) })?;
        }
    }
    filler.sheet.columns = columns;
    Ok(filler.finish())
}

/// The column that will most likely be the target, which is settled only once all rows are read.
fn likely_target(columns: &[Cells], options: &Options) -> Option<usize> {
    let is_ignored = |cells: &Cells| {
        options.ignore.iter().flat_map(|entry| entry.split(',')).any(|name| same_name(name, &cells.name))
    };
    match &options.target {
        Target::Named(name) => {
            (find_column(columns.iter().map(|cells| &*cells.name), name).ok()).or_else(|| {
                name.trim().parse::<usize>().ok()?.checked_sub(1).filter(|&position| position < columns.len())
            })
        }
        Target::Default => columns.iter().rposition(|cells| !cells.name.is_empty() && !is_ignored(cells)),
        Target::Absent => None,
    }
}

struct Filler<'a> {
    sheet: Sheet,
    width: usize,
    batch: Batch,
    options: &'a Options,
    header: Option<Record>,
    /// Lone lines of prose. They are footnotes if no data follows.
    held: Vec<Record>,
    n_repeated_headers: usize,
}

impl<'a> Filler<'a> {
    fn new(sample: &[Record], layout: &Layout, options: &'a Options) -> Self {
        let header = layout.has_header.then(|| sample[layout.n_titles].clone());
        let name = |index: usize| match &header {
            None => format!("column_{}", index + 1),
            Some(_) if index == 0 && layout.has_row_names => String::new(),
            // NumPy writes its header as a comment.
            Some(header) if index == 0 => {
                header.get(0).strip_prefix("# ").unwrap_or(header.get(0)).to_owned()
            }
            Some(header) => header.get(index - usize::from(layout.has_row_names)).to_owned(),
        };
        let mut sheet =
            Sheet::new((0..layout.width).map(|index| Cells::new(name(index), Declared::Nothing)).collect());
        (sheet.quotes_everything, sheet.is_unnamed) = (true, header.is_none());
        if header.as_ref().is_some_and(|header| {
            header.is_padded
                || header.get(0).starts_with("# ")
                || header.styled().any(|(_, style)| style == Style::Number)
        }) {
            sheet.quirk = Some("its header has padded names, numbers or a comment mark");
        }
        if let [first, ..] = &sample[..layout.n_titles] {
            let (count, start) =
                (layout.n_titles, excerpt(first.fields().find(|field| !field.is_empty()).unwrap_or("")));
            sheet.guess("title rows", format!("{count} skipped"), "");
            sheet.notes.push(format!("skipped {count} title row(s) above the table, from '{start}'"));
        }
        match &header {
            Some(header) => sheet.guess("header", format!("line {}", header.line), "--no-header"),
            None => sheet.guess("header", "none", "--header"),
        }
        if header.is_none() && options.header.is_none() {
            let note = "the first row looks like data, so the columns are named column_1, column_2, …; pass \
             --header if not";
            sheet.notes.push(note.to_owned());
        }
        Self {
            sheet,
            width: layout.width,
            batch: Batch::default(),
            options,
            header,
            held: Vec::new(),
            n_repeated_headers: 0,
        }
    }

    fn add(&mut self, record: &mut Record) -> Result<()> {
        let (width, first) = (self.width, record.get(0));
        if record.len() != width && first.starts_with("# ") || (record.len() == 1 && first.starts_with('#')) {
            return Ok(());
        }
        if width > 2 && record.extent() == 1 && first.contains(' ') && self.held.len() < 20 {
            self.held.push(record.clone());
            return Ok(());
        }
        for mut held in std::mem::take(&mut self.held) {
            self.push(&mut held)?;
        }
        match &self.header {
            Some(header)
                if header.get(0) == first && header.fields().eq(record.fields()) && is_all_words(header) =>
            {
                self.n_repeated_headers += 1;
                Ok(())
            }
            Some(_) => self.push(record),
            None => {
                record.drop_closing_dot();
                self.push(record)
            }
        }
    }

    fn push(&mut self, record: &mut Record) -> Result<()> {
        let (sheet, width) = (&mut self.sheet, self.width);
        if record.len() < width || record.extent() > width {
            return Err(layout::ragged(record, width));
        }
        self.options.limits.check(sheet.lines.len() + 1, width)?;

        if record.is_padded {
            sheet.quirk.get_or_insert("its cells have spaces around them");
        }
        sheet.lines.try_reserve(1)?;
        sheet.lines.push(record.line);
        sheet.quotes_everything = sheet.quotes_everything
            && record.styled().all(|(field, style)| style == Style::Quoted || field.is_empty());
        self.batch.take(record);
        Ok(())
    }

    fn finish(mut self) -> Sheet {
        if let Some(first) = self.held.first() {
            let (line, start) = (first.line, excerpt(first.get(0)));
            self.sheet.notes.push(format!("skipped the text below the table, from line {line} ('{start}')"));
        }
        if self.n_repeated_headers > 0 {
            self.sheet
                .notes
                .push(format!("skipped {} row(s) that repeat the header", self.n_repeated_headers));
        }
        self.sheet
    }
}

/// A header of numbers could equal a row by chance.
fn is_all_words(header: &Record) -> bool {
    header.fields().all(|field| field.parse::<f64>().is_err())
}

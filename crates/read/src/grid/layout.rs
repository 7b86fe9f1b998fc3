//! Where the table starts in a grid: title rows, the header, and row names.

use std::collections::{BTreeMap, HashSet};

use super::Record;
use crate::Schema;
use crate::error::{Cause, Result};
use crate::meaning::{is_missing_mark, looks_like_number};

/// How far below a doubtful row a header is looked for.
const LOOK_AHEAD: usize = 12;

pub(super) struct Layout {
    /// The number of rows above the table.
    pub n_titles: usize,
    pub has_header: bool,
    /// Whether the header leaves the first column unnamed by being one field short, as R writes it.
    pub has_row_names: bool,
    pub width: usize,
}

/// The most frequent of some counts, the greatest on a tie, and how often it occurs.
pub(crate) fn most_frequent(counts: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    let mut occurrences = BTreeMap::new();
    counts.for_each(|count| *occurrences.entry(count).or_insert(0) += 1);
    occurrences.into_iter().max_by_key(|&(_, occurrences)| occurrences)
}

pub(super) fn ragged(record: &Record, width: usize) -> Cause {
    let problem = format!(
        "this row has {} fields where the others have {width}; check its quotes and delimiters, or pass --delimiter",
        record.len()
    );
    Cause::at(record.line, problem)
}

impl Layout {
    /// The layout of new rows. The header is the row that names most of the schema's columns, so one row will do.
    pub(super) fn by_schema(sample: &[Record], header: Option<bool>, schema: &Schema) -> Result<Self> {
        let n_named =
            |record: &Record| schema.find(&Vec::from_iter(record.fields())).iter().flatten().count();
        let counts =
            sample.iter().take(4 * LOOK_AHEAD).map(n_named).enumerate().filter(|&(_, count)| count > 0);
        match counts.min_by_key(|&(_, count)| std::cmp::Reverse(count)).filter(|_| header != Some(false)) {
            Some((n_titles, _)) => {
                let (names, first) = (&sample[n_titles], sample.get(n_titles + 1));
                let has_row_names = first.is_some_and(|first| first.extent() == names.len() + 1)
                    && Self::of(&sample[n_titles..], Some(true)).is_ok_and(|layout| layout.has_row_names);
                let width = if has_row_names {
                    names.len() + 1
                } else {
                    first.map_or(0, Record::len).clamp(names.extent(), names.len())
                };
                Ok(Self { n_titles, has_header: true, has_row_names, width })
            }
            // Columns are taken by their order only if the user says so, or the training rows had no names either.
            None => Self::of(
                sample,
                header.or(schema.has_names.then_some(true)).or((sample.len() == 1).then_some(false)),
            ),
        }
    }

    /// The layout of a grid that starts with `sample`, none of whose rows is blank.
    pub(super) fn of(sample: &[Record], header: Option<bool>) -> Result<Self> {
        let lengths = || sample.iter().filter(|record| !record.get(0).starts_with("# ")).map(Record::len);
        let usual =
            most_frequent(lengths().filter(|&length| length > 1)).or_else(|| most_frequent(lengths()));
        let (mut width, occurrences) = usual.ok_or_else(Cause::no_rows)?;
        if occurrences == 1 {
            width = lengths().find(|&length| length > 1).unwrap_or(width);
        }
        let n_titles =
            (0..sample.len()).take_while(|&index| is_title(&sample[index..], width, header)).count();
        let [first, body @ ..] = &sample[n_titles..] else { return Err(Cause::no_rows()) };
        let mut has_row_names = false;
        if first.len() + 1 == width && body.iter().all(|record| record.extent() < width) {
            width -= 1;
        } else if first.len() + 1 == width && header != Some(false) {
            let mut names = HashSet::new();
            let fractional = |name: &str| name.parse::<f64>().is_ok_and(|number| number.fract() != 0.0);
            has_row_names =
                body.iter().all(|record| names.insert(record.get(0)) && !fractional(record.get(0)))
                    && !first.fields().any(looks_like_number);
        }
        if !has_row_names && (first.len() < width || first.extent() > width) {
            return Err(ragged(first, width));
        }
        let has_header =
            has_row_names || header.unwrap_or_else(|| Evidence::of(first, body).is_header(first));
        Ok(Self { n_titles, has_header, has_row_names, width })
    }
}

/// Whether the first of these rows stands above the table.
fn is_title(rows: &[Record], width: usize, header: Option<bool>) -> bool {
    let is_full =
        |record: &Record| record.len() >= width && record.extent() <= width && 2 * record.n_filled() > width;
    let is_clear_header = |index: usize| {
        is_full(&rows[index]) && Evidence::of(&rows[index], &rows[index + 1..]).is_clear_header()
    };
    let header_follows = || (1..rows.len().min(LOOK_AHEAD)).any(is_clear_header);
    let (first, opening) = (&rows[0], rows[0].get(0));
    if width == 1 || rows.len() == 1 {
        return false;
    }
    if opening.starts_with("# ") && is_full(first) {
        return header_follows();
    }
    if is_full(first) || (width == 2 && opening.is_empty()) {
        return false;
    }
    let lone_text = first.n_filled() == 1 && !first.fields().any(looks_like_number);
    let may_be_short_header = first.len() + 1 == width && first.n_filled() == first.len();
    opening.starts_with("# ")
        || (lone_text && !may_be_short_header)
        || (header != Some(false) && header_follows())
}

/// How a row differs from those below it, column by column.
#[derive(Default)]
struct Evidence {
    /// Words above numbers.
    words_over_numbers: usize,
    /// Cells above a few recurring categories, which are none of them.
    novel: usize,
    /// Words that recur below, and marks for "missing".
    recurring: usize,
    /// Numbers above numbers.
    numbers: usize,
}

impl Evidence {
    fn of(first: &Record, body: &[Record]) -> Self {
        let mut evidence = Self::default();
        let repeats_first = |record: &Record| record.fields().eq(first.fields());
        let body: Vec<&Record> =
            body.iter().filter(|record| record.len() >= first.len() && !repeats_first(record)).collect();
        for (index, cell) in first.fields().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            let below = || {
                body.iter()
                    .map(|record| record.get(index))
                    .filter(|cell| !cell.is_empty() && !is_missing_mark(cell))
            };
            let n_numbers = below().take(50).filter(|cell| looks_like_number(cell)).count();
            let over_numbers = 2 * n_numbers > below().take(50).count();
            if over_numbers && looks_like_number(cell) {
                evidence.numbers += 1;
            } else if is_missing_mark(cell) {
                evidence.recurring += 1;
            } else if over_numbers && below().all(|other| other != cell) {
                evidence.words_over_numbers += 1;
            } else if below().any(|other| other.trim_end_matches('.') == cell.trim_end_matches('.')) {
                evidence.recurring += 1;
            } else if (1..=below().count() / 2).contains(&below().collect::<HashSet<_>>().len()) {
                evidence.novel += 1;
            }
        }
        evidence
    }

    fn is_clear_header(&self) -> bool {
        self.numbers + self.recurring == 0 && self.words_over_numbers + self.novel >= 2
    }

    fn is_header(&self, first: &Record) -> bool {
        let numbers: Vec<f64> = first.fields().filter_map(|field| field.parse().ok()).collect();
        // Numbers make names if they rise or fall steadily: pandas' 0, 1, 2, years, wavelengths.
        let counts =
            numbers.len() >= 2 && numbers.iter().zip(0..).all(|(&number, index)| number == f64::from(index));
        let steady = numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b);
        let names = self.words_over_numbers + self.novel;
        if counts && self.recurring == 0 && (numbers.len() >= 3 || names > 0) {
            true
        } else if steady && self.recurring == 0 && names > 0 {
            self.novel > 0
                || self.words_over_numbers >= self.numbers
                || numbers.len() >= 4
                || self.words_over_numbers == 1 && ends_with_word(first)
        } else {
            self.numbers + self.recurring == 0 || names > self.numbers + self.recurring
        }
    }
}

/// A label's name commonly closes a header of numbers.
fn ends_with_word(first: &Record) -> bool {
    !looks_like_number(first.get(first.len() - 1))
}

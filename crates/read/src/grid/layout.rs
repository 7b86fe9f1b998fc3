//! Where the table starts in a grid: title rows, the header, and row names.

use std::collections::{BTreeMap, HashSet};

use super::Record;
use super::evidence::Evidence;
use crate::Schema;
use crate::error::{Cause, Result};
use crate::meaning::looks_like_number;

/// How far below a doubtful row a header is looked for.
const LOOK_AHEAD: usize = 200;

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
        "this row has {} fields where the others have {width}; check its quotes and delimiters, or pass --delimiter, \
         --header-row or --bad-rows skip",
        record.len()
    );
    Cause::at(record.line, problem)
}

impl Layout {
    /// The layout of new rows. The header is the row that names most of the schema's columns, so one row will do.
    pub(super) fn by_schema(sample: &[Record], header: Option<bool>, schema: &Schema) -> Result<Self> {
        let n_named =
            |record: &Record| schema.find(&Vec::from_iter(record.fields())).iter().flatten().count();
        let counts = sample.iter().take(LOOK_AHEAD).map(n_named).enumerate().filter(|&(_, count)| count > 0);
        match counts.min_by_key(|&(_, count)| std::cmp::Reverse(count)).filter(|_| header != Some(false)) {
            Some((n_titles, _)) => {
                let (names, first) = (&sample[n_titles], sample.get(n_titles + 1));
                let has_row_names = first.is_some_and(|first| first.extent() == names.len() + 1)
                    && Self::of(&sample[n_titles..], Some(true), false)
                        .is_ok_and(|layout| layout.has_row_names);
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
                false,
            ),
        }
    }

    /// The layout of a grid that starts with `sample`, none of whose rows is blank. With `is_told`, it has no title.
    pub(super) fn of(sample: &[Record], header: Option<bool>, is_told: bool) -> Result<Self> {
        let lengths = || sample.iter().filter(|record| !record.get(0).starts_with("# ")).map(Record::len);
        let usual =
            most_frequent(lengths().filter(|&length| length > 1)).or_else(|| most_frequent(lengths()));
        let (mut width, occurrences) = usual.ok_or_else(Cause::no_rows)?;
        let n_last = sample
            .iter()
            .rev()
            .take_while(|record| Some(record.len()) == sample.last().map(Record::len))
            .count();
        if occurrences == 1 {
            width = lengths().find(|&length| length > 1).unwrap_or(width);
        } else if n_last >= 4
            && (width == 2 || 4 * width <= sample[sample.len() - 1].extent())
            && sample[sample.len() - 1].extent() > width
        {
            // A preamble of keys and values may be longer than its table.
            width = sample[sample.len() - 1].len();
        }
        let (mut n_titles, mut next_header) = (0, None);
        while !is_told
            && n_titles < sample.len()
            && is_title(sample, n_titles, width, header, &mut next_header)
        {
            n_titles += 1;
        }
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

/// Whether a row stands above the table. `next_header` remembers where the next row that is clearly a header was found.
fn is_title(
    sample: &[Record],
    row: usize,
    width: usize,
    header: Option<bool>,
    next_header: &mut Option<usize>,
) -> bool {
    let rows = &sample[row..];
    let is_full =
        |record: &Record| record.len() >= width && record.extent() <= width && 2 * record.n_filled() > width;
    let is_clear_header = |&index: &usize| {
        is_full(&sample[index]) && {
            let evidence = Evidence::of(&sample[index], &sample[index + 1..]);
            // Below lines of settings, which are all far narrower, names may be numbers such as wavelengths.
            let follows_settings = sample[row..index].iter().all(|record| 2 * record.extent() < width);
            evidence.is_clear_header() || (follows_settings && evidence.is_header(&sample[index]))
        }
    };
    let mut header_follows = || {
        // Past a few rows of the table's own width, a header would be that of another table.
        let mut n_full = 0;
        let near = (row + 1..sample.len().min(row + LOOK_AHEAD)).take_while(|&index| {
            n_full += usize::from(is_full(&sample[index]));
            n_full < 12
        });
        *next_header =
            next_header.filter(|&index| index > row).or_else(|| near.into_iter().find(is_clear_header));
        next_header.is_some()
    };
    let (first, opening) = (&rows[0], rows[0].get(0));
    if width == 1 || rows.len() == 1 {
        return false;
    }
    // Campbell Scientific's loggers name their format in a line that may be as wide as the table.
    if opening == "TOA5" {
        return true;
    }
    if opening.starts_with("# ") && is_full(first) {
        return header_follows();
    }
    if is_full(first)
        || (width == 2 && opening.is_empty())
        || (first.len() == width && completes(first, &rows[1]))
    {
        return false;
    }
    let lone_text = first.n_filled() == 1 && !first.fields().any(looks_like_number);
    let may_be_short_header = first.len() + 1 == width && first.n_filled() == first.len();
    opening.starts_with("# ")
        || (lone_text && !may_be_short_header)
        || (header != Some(false) && header_follows())
}

/// Whether the upper of two rows of names is needed, since the lower leaves columns unnamed or repeats a name.
fn completes(upper: &Record, lower: &Record) -> bool {
    let names = Vec::from_iter(lower.fields().filter(|name| !name.is_empty()));
    let fills_gaps =
        upper.fields().zip(lower.fields()).filter(|(own, other)| !own.is_empty() && other.is_empty()).count();
    upper.n_filled() >= 2
        && 2 * names.len() >= upper.len()
        && !upper.fields().chain(lower.fields()).any(looks_like_number)
        && (fills_gaps > 0 || HashSet::<&&str>::from_iter(&names).len() < names.len())
}

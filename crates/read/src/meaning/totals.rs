//! Rows of totals, above or below a table's own rows.

use super::rules;
use crate::cells::Spelling;
use crate::error::excerpt;
use crate::{Cells, DecimalMark, Sheet};

const WORDS: [&str; 30] = [
    "total",
    "totals",
    "grand total",
    "overall",
    "all",
    "sum",
    "sums",
    "count",
    "mean",
    "average",
    "avg",
    "median",
    "min",
    "max",
    "sd",
    "std",
    "summe",
    "gesamt",
    "insgesamt",
    "mittelwert",
    "totaal",
    "totale",
    "totalt",
    "somme",
    "moyenne",
    "razem",
    "итого",
    "合計",
    "合计",
    "总计",
];

/// So many rows at the end may be such, in a table of at least the second number.
const MAX_ROWS: usize = 6;
const MIN_ROWS: usize = 5;

/// Rounding explains a difference up to this share of a figure.
const TOLERANCE: f64 = 0.005;

pub(crate) fn is_totals_word(cell: &str) -> bool {
    let word = cell.trim_end_matches([':', '.', ' ']).to_lowercase();
    cell.len() < 40 && (WORDS.contains(&&*word) || word.starts_with("total ") || word.ends_with(" total"))
}

fn number(cells: &Cells, row: usize, mark: DecimalMark) -> Option<f64> {
    let grouping = if mark == DecimalMark::Point { Spelling::CommaOrGroup } else { Spelling::PointOrGroup };
    match cells.word_at(row) {
        Some(word) => rules::number(&cells.words[word], mark, None),
        None if cells.spellings[row] == grouping => Some(cells.values[row] * 1000.0),
        None => Some(cells.values[row]).filter(|value| !value.is_nan()),
    }
}

/// What a row's number is to the others of its column.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Kind {
    Ordinary,
    /// Their mean, median, count, deviation or an extreme.
    Statistic,
    /// Far above them all, as a total of other rows or of subtotals is.
    Beyond,
    Sum,
}

fn kind(cells: &Cells, row: usize, others: std::ops::Range<usize>) -> Option<Kind> {
    let under = |&mark: &DecimalMark| {
        let value = number(cells, row, mark)?;
        let mut values = Vec::from_iter(others.clone().filter_map(|other| number(cells, other, mark)));
        let (count, sum, middle) =
            (values.len() as f64, values.iter().sum::<f64>(), values.len().checked_sub(1)? / 2);
        let (least, greatest) = metakin_core::numeric::statistics::extremes(values.iter().copied());
        let deviation =
            (values.iter().map(|own| (own - sum / count).powi(2)).sum::<f64>() / (count - 1.0)).sqrt();
        let median = *values.select_nth_unstable_by(middle, f64::total_cmp).1;
        let is = |figure: f64| (value - figure).abs() <= TOLERANCE * figure.abs();
        Some(match value.abs() > 1.5 * greatest.max(-least) {
            true if is(sum) => Kind::Sum,
            true => Kind::Beyond,
            _ if [sum, sum / count, median, count, deviation, least, greatest].into_iter().any(is) => {
                Kind::Statistic
            }
            _ => Kind::Ordinary,
        })
    };
    DecimalMark::ALL.iter().filter_map(under).reduce(|a, b| if a > b { a } else { b })
}

/// The word that marks a row as one of totals. It occurs in none of the other rows.
fn mark<'a>(columns: &'a [Cells], row: usize, others: &std::ops::Range<usize>) -> Option<&'a str> {
    columns.iter().find_map(|cells| {
        let word = cells.word_at(row).filter(|&word| is_totals_word(&cells.words[word]))?;
        others.clone().all(|other| cells.word_at(other) != Some(word)).then(|| &*cells.words[word])
    })
}

/// Whether a row sums up the others: by its word and its numbers, or by two sums and nothing else.
fn sums_up(columns: &[Cells], row: usize, others: std::ops::Range<usize>) -> bool {
    let kinds = || columns.iter().filter_map(|cells| kind(cells, row, others.clone()));
    if mark(columns, row, &others).is_some() {
        let kinds = Vec::from_iter(kinds());
        return kinds.contains(&Kind::Sum)
            || 2 * kinds.iter().filter(|&&own| own > Kind::Ordinary).count() >= kinds.len();
    }
    // A first look spares most tables a pass over their rows.
    let stands_out = |cells: &Cells| {
        kind(cells, row, others.start..others.end.min(others.start + 50)).map(|own| own >= Kind::Beyond)
    };
    columns.iter().filter_map(stands_out).all(|own| own)
        && kinds().all(|own| own == Kind::Sum)
        && kinds().count() >= 2
}

/// Leaves out such rows, with a note.
pub(crate) fn drop_totals(sheet: &mut Sheet) {
    let (n_rows, columns) = (sheet.lines.len(), &sheet.columns);
    if n_rows <= MIN_ROWS {
        return;
    }
    let marked =
        (MIN_ROWS..n_rows).rev().take(MAX_ROWS).take_while(|&row| mark(columns, row, &(0..row)).is_some());
    let end = marked.last().unwrap_or(n_rows - 1);
    let mut rows = Vec::from_iter((end..n_rows).filter(|&row| sums_up(columns, row, 0..end)));
    if !rows.is_empty() {
        rows = Vec::from_iter(rows[0]..n_rows);
    }
    let end = rows.first().copied().unwrap_or(n_rows);
    if columns.iter().any(|cells| kind(cells, 0, 1..end.min(50)) >= Some(Kind::Beyond))
        && sums_up(columns, 0, 1..end)
    {
        rows.insert(0, 0);
    }
    let Some(&first) = rows.first() else { return };
    let word =
        mark(columns, first, &(0..0)).map(|word| format!(" ('{}')", excerpt(word))).unwrap_or_default();
    let (count, line) = (rows.len(), sheet.lines[first]);
    sheet
        .notes
        .push(format!("skipped {count} row(s) of totals, from line {line}{word}; --no-trim keeps them"));
    sheet.guess("rows of totals", format!("{count} skipped"), "--no-trim");
    sheet.quirk = Some("it has a row of totals");
    for row in rows.into_iter().rev() {
        sheet.lines.remove(row);
        sheet.columns.iter_mut().for_each(|cells| cells.remove(row));
    }
}

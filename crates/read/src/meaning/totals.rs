//! Rows of totals, above, amid or below a table's own rows.

use super::{numbers, rules};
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
    cell.len() < 40
        && (WORDS.contains(&&*word)
            || word.starts_with("total ")
            || word.ends_with(" total")
            || is_subtotal_word(&word))
}

fn is_subtotal_word(word: &str) -> bool {
    ["subtotal", "sub-total", "sub total", "zwischensumme", "sous-total", "小計", "小计"]
        .iter()
        .any(|own| word.contains(own))
}

/// The statistics that a row may hold.
#[derive(Clone, Copy, PartialEq)]
enum Statistic {
    /// A sum, or whatever suits each column.
    Any,
    Mean,
    Median,
    Count,
    Deviation,
    Least,
    Greatest,
}

impl Statistic {
    fn named(word: &str) -> Self {
        match &*word.trim_end_matches([':', '.', ' ']).to_lowercase() {
            "mean" | "average" | "avg" | "mittelwert" | "moyenne" => Self::Mean,
            "median" => Self::Median,
            "count" => Self::Count,
            "sd" | "std" => Self::Deviation,
            "min" => Self::Least,
            "max" => Self::Greatest,
            _ => Self::Any,
        }
    }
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

fn kind(cells: &Cells, row: usize, others: std::ops::Range<usize>, named: Statistic) -> Option<Kind> {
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
        let figures = [
            (Statistic::Any, sum),
            (Statistic::Mean, sum / count),
            (Statistic::Median, median),
            (Statistic::Count, count),
            (Statistic::Deviation, deviation),
            (Statistic::Deviation, deviation * (1.0 - 1.0 / count).sqrt()),
            (Statistic::Least, least),
            (Statistic::Greatest, greatest),
        ];
        Some(match named == Statistic::Any && value.abs() > 1.5 * greatest.max(-least) {
            true if is(sum) => Kind::Sum,
            true => Kind::Beyond,
            _ if figures
                .into_iter()
                .any(|(own, figure)| (named == Statistic::Any || named == own) && is(figure)) =>
            {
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
    let word = mark(columns, row, &others);
    let named = word.map_or(Statistic::Any, Statistic::named);
    let kinds = || columns.iter().filter_map(|cells| kind(cells, row, others.clone(), named));
    if word.is_some() {
        let kinds = Vec::from_iter(kinds());
        let n_statistics = kinds.iter().filter(|&&own| own > Kind::Ordinary).count();
        // The state `SD` has a region and a label, as other rows do.
        let has_level = |cells: &Cells| {
            let word = cells.word_at(row).filter(|&word| {
                numbers::read(&cells.words[word], DecimalMark::Point).is_none()
                    && !numbers::is_placeholder(&cells.words[word])
            });
            word.is_some() && others.clone().any(|other| cells.word_at(other) == word)
        };
        let n_needed = match named {
            _ if columns.iter().any(has_level) => kinds.len().max(2),
            Statistic::Least | Statistic::Greatest | Statistic::Median => kinds.len().max(1),
            Statistic::Any => kinds.len().div_ceil(2),
            _ => kinds.len().div_ceil(2).max(1),
        };
        return kinds.contains(&Kind::Sum) || n_statistics >= n_needed;
    }
    // A first look spares most tables a pass over their rows.
    let stands_out = |cells: &Cells| {
        kind(cells, row, others.start..others.end.min(others.start + 50), Statistic::Any)
            .map(|own| own >= Kind::Beyond)
    };
    columns.iter().filter_map(stands_out).all(|own| own)
        && kinds().all(|own| own == Kind::Sum)
        && kinds().count() >= 2
}

/// The rows that are marked as totals, and sum up the rows between them and the last such row, or the next.
fn subtotals(columns: &[Cells], n_rows: usize) -> Vec<usize> {
    let mut marked = std::collections::BTreeMap::new();
    for cells in columns.iter().filter(|cells| cells.words.iter().any(|word| is_totals_word(word))) {
        let named = Vec::from_iter(
            cells.words.iter().map(|word| is_totals_word(word).then(|| Statistic::named(word))),
        );
        marked.extend((0..n_rows).filter_map(|row| Some((row, named[cells.word_at(row)?]?))));
    }
    let rows = Vec::from_iter(marked.keys().copied());
    let found = |stand_below: bool| {
        let block = |place: usize| match stand_below {
            true => place.checked_sub(1).map_or(0, |before| rows[before] + 1)..rows[place],
            false => rows[place] + 1..rows.get(place + 1).copied().unwrap_or(n_rows),
        };
        let agrees = |&place: &usize| {
            let (row, named) = (rows[place], marked[&rows[place]]);
            let kinds =
                Vec::from_iter(columns.iter().filter_map(|cells| kind(cells, row, block(place), named)));
            let n_statistics =
                kinds.iter().filter(|&&own| matches!(own, Kind::Statistic | Kind::Sum)).count();
            let has_sum = columns.iter().any(|cells| is_sum(cells, row, block(place)));
            match named {
                Statistic::Any => has_sum && 2 * n_statistics >= kinds.len(),
                _ => n_statistics >= kinds.len().max(1),
            }
        };
        let places = Vec::from_iter((0..rows.len()).filter(agrees));
        // A level such as `all` matches its neighbours now and then by chance.
        let n_telling = places.iter().filter(|&&place| block(place).len() > 1).count();
        let is_habit = n_telling > 0 && 3 * places.len() >= 2 * rows.len().saturating_sub(1).max(1);
        is_habit.then(|| Vec::from_iter(places.into_iter().map(|place| rows[place])))
    };
    // One such row at either end is a total of all.
    let is_amid = |found: &Vec<usize>| {
        found.iter().any(|&row| row > 0 && rows.iter().filter(|&&other| other >= row).count() < n_rows - row)
    };
    found(true).filter(is_amid).or_else(|| found(false).filter(is_amid)).unwrap_or_default()
}

fn is_sum(cells: &Cells, row: usize, others: std::ops::Range<usize>) -> bool {
    DecimalMark::ALL.iter().any(|&mark| {
        let sum: f64 = others.clone().filter_map(|other| number(cells, other, mark)).sum();
        number(cells, row, mark)
            .is_some_and(|value| value != 0.0 && (value - sum).abs() <= TOLERANCE * sum.abs())
    })
}

fn drop_subtotals(sheet: &mut Sheet) {
    let rows = subtotals(&sheet.columns, sheet.lines.len());
    let Some(&first) = rows.first() else { return };
    let (count, line) = (rows.len(), sheet.lines[first]);
    sheet.notes.push(format!("skipped {count} row(s) of subtotals, from line {line}; --no-trim keeps them"));
    sheet.guess("rows of subtotals", format!("{count} skipped"), "--no-trim");
    sheet.quirk = Some("it has rows of subtotals");
    let keeps = Vec::from_iter((0..sheet.lines.len()).map(|row| rows.binary_search(&row).is_err()));
    sheet.columns.iter_mut().for_each(|cells| cells.retain(&keeps));
    let mut keeps = keeps.into_iter();
    sheet.lines.retain(|_| keeps.next() == Some(true));
}

/// Leaves out the rows of subtotals and of totals, with a note.
pub(crate) fn drop_totals(sheet: &mut Sheet) {
    drop_subtotals(sheet);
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
    if columns.iter().any(|cells| kind(cells, 0, 1..end.min(50), Statistic::Any) >= Some(Kind::Beyond))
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

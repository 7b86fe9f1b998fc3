//! Guesses the delimiter and the quoting, by splitting a sample in each way.

use super::fields::{Dialect, Splitter};
use crate::Limits;
use crate::grid::{Record, most_frequent};
use crate::meaning::looks_like_number;

/// In order of preference. A space stands for any run of spaces and tabs.
const DELIMITERS: [u8; 5] = [b',', b';', b'\t', b'|', b' '];

pub(super) fn guess(sample: &[String], delimiter: Option<u8>, limits: Limits) -> Dialect {
    let occurs = |text: &str| sample.iter().any(|line| line.contains(text));
    let candidates = delimiter.map_or_else(|| DELIMITERS.to_vec(), |delimiter| vec![delimiter]);
    let mut best =
        (f64::NEG_INFINITY, Dialect { delimiter: candidates[0], quote: b'"', backslash_escapes: false });
    for delimiter in candidates {
        let between = char::from(delimiter);
        if delimiter != b' ' && !occurs(&between.to_string()) {
            continue;
        }
        let plain = Dialect { delimiter, quote: b'"', backslash_escapes: false };
        let dialects = [
            Some(plain),
            occurs("\\\"").then_some(Dialect { backslash_escapes: true, ..plain }),
            (occurs(&format!("{between}'")) || occurs(&format!("'{between}")))
                .then_some(Dialect { quote: b'\'', ..plain }),
        ];
        for dialect in dialects.into_iter().flatten() {
            let fit = fit(dialect, sample, limits);
            if fit > best.0 {
                best = (fit, dialect);
            }
        }
    }
    best.1
}

/// How well a dialect explains the sample: by rows of equal length, and by fields that look whole.
fn fit(dialect: Dialect, sample: &[String], limits: Limits) -> f64 {
    /// Enough fields to tell dialects apart.
    const JUDGED: usize = 4000;
    let (mut splitter, mut lines, mut record) =
        (Splitter::new(dialect, limits), sample.iter(), Record::default());
    let (mut lengths, mut n_judged, mut n_whole, mut n_broken) = (Vec::new(), 0, 0, 0);
    loop {
        let lines_left = lines.len();
        match splitter.next(&mut lines, &mut record) {
            Ok(false) => break,
            Ok(true) if record.get(0).starts_with('#') && lengths.is_empty() && lines_left > 1 => {}
            Ok(true) => {
                lengths.push(record.len());
                for field in record.styled().take(JUDGED - n_judged) {
                    n_judged += 1;
                    n_whole += usize::from(field.1 == crate::grid::Style::Quoted || looks_whole(field.0));
                }
            }
            Err(_) => n_broken += (lines_left - lines.len()).min(3),
        }
    }
    let Some((_, n_usual)) = most_frequent(lengths.iter().copied().filter(|&length| length > 1)) else {
        return -1.0;
    };
    let n_rows = (lengths.len() + n_broken) as f64;
    let spaces_handicap = if dialect.delimiter == b' ' { 0.15 } else { 0.0 };
    (n_usual as f64 - 0.5 * splitter.n_loose_quotes.min(n_usual) as f64) / n_rows
        + 0.5 * n_whole as f64 / n_judged as f64
        - spaces_handicap
}

/// Whether a bare field shows no sign of having been split wrongly.
fn looks_whole(field: &str) -> bool {
    let joins_numbers =
        || field.as_bytes().windows(3).any(|three| matches!(three, [b'0'..=b'9', b' ', b'0'..=b'9' | b'-']));
    let suspect = field.contains([',', ';', '\t', '|'])
        || field.starts_with(['\'', '"'])
        || field.ends_with('"')
        || joins_numbers();
    let without_unit = || field.rsplit_once(' ').filter(|(_, unit)| unit.chars().all(char::is_alphabetic));
    !suspect
        || looks_like_number(field)
        || without_unit().is_some_and(|(number, _)| looks_like_number(number))
}

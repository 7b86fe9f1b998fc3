//! Numbers as people write them, and the marks that stand for none.

use std::borrow::Cow;

use crate::{Cells, DecimalMark};

/// A column with more distinct numbers than this is a measurement, and any words in it are strays.
pub(super) const FEW_NUMBERS: usize = 10;

pub(super) const MISSING_MARKS: &[&str] = &[
    "?", "NA", "N/A", "n/a", "NaN", "nan", "NAN", "-nan", "-NaN", "null", "NULL", "Null", "<null>", "<NA>",
    "NaT", "\\N", "#N/A", "#NA", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!",
    "#CALC!", "#ERROR!", "#NV", "#WERT!", "#BEZUG!", "#ZAHL!",
];

const CURRENCIES: &[&str] = &[
    "US$", "R$", "C$", "A$", "$", "€", "£", "¥", "￥", "₹", "₩", "₽", "₺", "USD", "EUR", "GBP", "CHF", "JPY",
    "kr", "zł", "Kč",
];

/// Whether a bare cell means "missing" in any column.
pub(crate) fn is_missing_mark(cell: &str) -> bool {
    MISSING_MARKS.contains(&cell) || cell.strip_prefix("Err:").is_some_and(|code| code.parse::<u16>().is_ok())
}

/// Whether a word among numbers can only stand for a missing one, though it is a value among categories.
pub(crate) fn is_placeholder(word: &str) -> bool {
    is_missing_mark(word)
        || is_dot(word)
        || word.chars().all(|letter| matches!(letter, '-' | '–' | '—' | '.' | '?' | '#'))
        || ["na", "n/a", "n.a.", "nan", "null", "missing"].contains(&&*word.to_lowercase())
}

/// Whether it is how SAS and Stata write a missing number: `.`, or `.a` to `.z`.
pub(super) fn is_dot(word: &str) -> bool {
    matches!(word.as_bytes(), b"." | [b'.', b'a'..=b'z' | b'A'..=b'Z' | b'_'])
}

/// Whether the cell is a number with a percent sign.
pub(super) fn is_percentage(cell: &str) -> bool {
    cell.contains(['%', '％']) && DecimalMark::ALL.iter().any(|&mark| read(cell, mark).is_some())
}

/// For a cell such as `<5` or `>=100`: whether its value is below the limit, and that limit's text.
pub(super) fn limit(cell: &str) -> Option<(bool, &str)> {
    let limit = cell.strip_prefix(['<', '≤', '>', '≥'])?;
    Some((cell.starts_with(['<', '≤']), limit.strip_prefix('=').unwrap_or(limit)))
}

/// Whether the cell is a number or a date in any spelling.
pub(crate) fn looks_like_number(cell: &str) -> bool {
    DecimalMark::ALL.iter().any(|&mark| read(cell, mark).is_some())
        || crate::dates::Readings::of(cell).is_some()
}

/// The text with full-width digits, letters and signs as their ASCII forms.
pub(super) fn narrowed(text: &str) -> Cow<'_, str> {
    let narrow = |letter| {
        if matches!(letter, '！'..='～') { char::from((letter as u32 - 0xfee0) as u8) } else { letter }
    };
    if text.is_ascii() { text.into() } else { text.chars().map(narrow).collect() }
}

/// The one unit of a measurement whose cells spell it out.
pub(super) fn shared_unit(cells: &Cells) -> Option<&str> {
    let mut units = cells.words.iter().filter_map(|word| unit(word));
    let first = units.next()?;
    units
        .try_fold(1, |count, unit| (unit == first).then_some(count + 1))
        .filter(|&count| count > FEW_NUMBERS)
        .map(|_| first)
}

/// The unit that closes a cell such as `12.5 kg`.
fn unit(cell: &str) -> Option<&str> {
    let (number, unit) = cell.split_at(cell.find(|letter: char| letter.is_alphabetic() || letter == '°')?);
    let is_unit =
        unit.chars().count() <= 8 && !unit.contains(|letter: char| letter.is_ascii_digit() || letter == ' ');
    (is_unit && DecimalMark::ALL.iter().any(|&mark| read(number, mark).is_some())).then_some(unit)
}

/// Reads a number with a sign, grouped thousands, a currency or a percent sign. It may be infinite.
pub(super) fn read(cell: &str, mark: DecimalMark) -> Option<f64> {
    let cell = &*narrowed(cell);
    // Spreadsheets guard digits with `="…"` or an apostrophe.
    let guarded =
        cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).or_else(|| cell.strip_prefix('\''));
    let mut rest = guarded.unwrap_or(cell);
    let (mut sign, mut divisor, mut has_unit) = (None, 1.0, false);
    loop {
        rest = rest.trim();
        let without = |signs: &[&str]| {
            signs.iter().find_map(|sign| rest.strip_prefix(sign).or_else(|| rest.strip_suffix(sign)))
        };
        if sign.is_none()
            && let Some(inner) = without(&["-", "−"]).or_else(|| rest.strip_prefix('(')?.strip_suffix(')'))
        {
            (rest, sign) = (inner, Some(-1.0));
        } else if sign.is_none()
            && let Some(inner) = rest.strip_prefix('+')
        {
            (rest, sign) = (inner, Some(1.0));
        } else if !has_unit && let Some(inner) = without(&["%"]) {
            (rest, divisor, has_unit) = (inner, 100.0, true);
        } else if !has_unit && let Some(inner) = without(CURRENCIES) {
            (rest, has_unit) = (inner, true);
        } else {
            return Some(sign.unwrap_or(1.0) * unsigned(rest, mark)? / divisor);
        }
    }
}

fn unsigned(text: &str, mark: DecimalMark) -> Option<f64> {
    if ["inf", "infinity", "∞"].iter().any(|infinity| infinity.eq_ignore_ascii_case(text)) {
        return Some(f64::INFINITY);
    }
    let (decimal, other) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = text.split_at(text.find([decimal, 'e', 'E']).unwrap_or(text.len()));
    let groups: Vec<&str> = whole.split([other, ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’']).collect();
    let well_grouped = match groups[..] {
        // Indian grouping has pairs before the last three digits.
        [first, ref middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && [2, 3].iter().any(|&length| middle.iter().all(|group| group.len() == length))
                && last.len() == 3
        }
        _ => true,
    };
    if !well_grouped || !groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit())) {
        return None;
    }
    (groups.concat() + &fraction.replacen(decimal, ".", 1)).parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_under_each_decimal_mark() {
        let cases = [
            ("1,234.5", Some(1234.5), None),
            ("1.234,5", None, Some(1234.5)),
            ("1,234", Some(1234.0), Some(1.234)),
            ("0,234", None, Some(0.234)),
            ("1 234,5 €", None, Some(1234.5)),
            ("12,34,567", Some(1_234_567.0), None),
            ("-$5", Some(-5.0), Some(-5.0)),
            ("($1.50)", Some(-1.5), None),
            ("−12.5 %", Some(-0.125), None),
            ("1,5E+03", None, Some(1500.0)),
            ("007", Some(7.0), Some(7.0)),
            ("-Inf", Some(f64::NEG_INFINITY), Some(f64::NEG_INFINITY)),
        ];
        for (cell, point, comma) in cases {
            assert_eq!(
                (read(cell, DecimalMark::Point), read(cell, DecimalMark::Comma)),
                (point, comma),
                "{cell}"
            );
        }
        for cell in ["", "-", "$", "5+", "1-2", "1,2,3", "1.2.3", "e5", "--1", "nan", "12 34"] {
            assert!(DecimalMark::ALL.iter().all(|&mark| read(cell, mark).is_none()), "{cell}");
        }
    }
}

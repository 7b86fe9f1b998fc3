//! Reading options as users type them.

use std::ops::RangeInclusive;

/// The delimiter that a user means by this character or name. The error says what is allowed.
pub fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"comma" => Ok(b','),
        b"semicolon" => Ok(b';'),
        b"tab" | b"\\t" => Ok(b'\t'),
        b"pipe" => Ok(b'|'),
        b"space" | b"spaces" => Ok(b' '),
        &[byte] => Ok(byte),
        _ => Err("give one ASCII character, or comma, semicolon, tab, pipe or space"),
    }
}

/// The cells in lists that are separated by commas. A cell may hold a comma itself, so each entry also counts whole.
pub fn cells(entries: &[String]) -> Vec<String> {
    entries.iter().flat_map(|entry| entry.split(',').chain([&**entry])).map(str::to_owned).collect()
}

/// The lines that a user means by a count such as `3`, or by ranges such as `2-2,5-9`. The error says what is allowed.
pub fn skipped_rows(text: &str) -> Result<Vec<RangeInclusive<usize>>, &'static str> {
    let range = |text: &str| {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        Some(first.trim().parse().ok()?..=last.trim().parse().ok()?)
            .filter(|own| (1..=*own.end()).contains(own.start()))
    };
    let ranges = text
        .trim()
        .parse()
        .map_or_else(|_| text.split(',').map(range).collect(), |count| Some(vec![1..=count]));
    ranges.ok_or(
        "give how many lines to skip at the top, as in 3, or which lines, counted from 1, as in 2-2 or 2,5-9",
    )
}

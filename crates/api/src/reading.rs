//! Reading options as users type them.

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

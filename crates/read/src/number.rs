//! A cell's number, and how it was spelled.

/// How a cell was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spelling {
    Missing,
    /// A number that says nothing about decimal marks.
    Plain,
    /// `3.14`
    Point,
    /// `3,14`
    Comma,
    /// `3.141`, stored as the decimal, which may mean 3141.
    PointOrGroup,
    /// `3,141`, likewise.
    CommaOrGroup,
    /// A word, which may be a mark for "missing".
    Word,
    /// A word in quotes, or of a type of its own.
    Literal,
}

/// The common spellings of numbers. Rarer ones, and those whose digits a float would lose, stay words for now.
#[inline(always)]
pub(crate) fn read_number(text: &[u8]) -> Option<(f64, Spelling)> {
    let digits = &text[usize::from((text[0] == b'-') | (text[0] == b'+'))..];
    // No predictor learns a number's sign, or whether it starts with a zero, so neither has a branch of its own.
    let (first, second) = (*digits.first()?, digits.get(1).copied().unwrap_or_default());
    let is_code = u16::from_be_bytes([first, second]).wrapping_sub(u16::from_be_bytes(*b"00")) < 10;
    if is_code || !matches!(first, b'0'..=b'9' | b'.') {
        return None;
    }
    let may_group = |mark: u8| match digits {
        [start @ .., own, a, b, c] if *own == mark => {
            (1..=3).contains(&start.len())
                && first != b'0'
                && [a, b, c].iter().all(|digit| digit.is_ascii_digit())
        }
        _ => false,
    };
    // Past 2⁵² a float has no fraction.
    let is_whole = |size: f64| size + 2f64.powi(52) - 2f64.powi(52) == size;
    let signed = |value: f64| f64::from_bits(value.to_bits() | u64::from(text[0] == b'-') << 63);
    match fast_float2::parse_partial::<f64, _>(digits).ok()? {
        (size, read) if read == digits.len() => match signed(size) {
            value if may_group(b'.') => Some((value, Spelling::PointOrGroup)),
            value if size >= 1e15 => {
                (!digits.iter().all(u8::is_ascii_digit)).then_some((value, Spelling::Plain))
            }
            value => Some((value, if is_whole(size) { Spelling::Plain } else { Spelling::Point })),
        },
        (_, read) if digits[read] == b',' && read + 1 < digits.len() && text.len() <= 32 => {
            let mut copy = [0; 32];
            copy[..digits.len()].copy_from_slice(digits);
            copy[read] = b'.';
            let value = signed(fast_float2::parse(&copy[..digits.len()]).ok()?);
            Some((value, if may_group(b',') { Spelling::CommaOrGroup } else { Spelling::Comma }))
        }
        _ => None,
    }
}

/// What [`read_number`] gives for the field of a line from `start` to `end`, if that is a plain decimal of up to eight
/// characters after any minus sign, as most cells are. Otherwise, or if it ends within the line's first seven bytes,
/// `None`.
///
/// It takes all characters at once, so that no branch depends on how many digits a number has.
#[inline(always)]
pub(crate) fn read_short_decimal(line: &[u8], start: usize, end: usize) -> Option<(f64, Spelling)> {
    const ONES: u64 = u64::MAX / 255;
    const TENS: [f64; 8] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];
    let (window, is_negative) = (line.get(..end)?.last_chunk::<8>()?, *line.get(start)? == b'-');
    let skipped = (8 + start + usize::from(is_negative)).wrapping_sub(end);
    let is_from_zero = *window.get(skipped)? == b'0';
    // Each byte of the field becomes its digit, and those before the field 0. The last one is the highest.
    let digits = (u64::from_le_bytes(*window) ^ (0x30 * ONES)) & (u64::MAX << (8 * skipped));
    // The lowest bit of each byte that is no digit. Only a point amid digits may be such a byte.
    let others = ((digits.wrapping_add(0x76 * ONES) | digits) >> 7) & ONES;
    let point = others.trailing_zeros() as usize / 8;
    let (n_whole, decimals) = (point - skipped, 7usize.saturating_sub(point));
    let is_decimal = (digits & others.wrapping_mul(0xff) == others.wrapping_mul(0x1e))
        & (others & others.wrapping_sub(1) == 0);
    if !is_decimal | (n_whole == 0) | (point == 7) | (is_from_zero & (n_whole > 1)) {
        return None;
    }
    // The digits before the point move up into its place.
    let before = others.saturating_sub(1);
    let after = digits & !(before << 8 | before);
    let digits = after | (digits & before) << 8;
    let pairs = (digits.wrapping_mul(2561) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(6_553_601) >> 16) & 0x0000_ffff_0000_ffff;
    // Both numbers are exact, so their quotient is rounded as the decimal is.
    let size = f64::from((fours.wrapping_mul(42_949_672_960_001) >> 32) as u32) / TENS[decimals];
    let spelling = match (decimals == 3) & (n_whole <= 3) & !is_from_zero {
        true => Spelling::PointOrGroup,
        false if (others == 0) | (after == 0) => Spelling::Plain,
        false => Spelling::Point,
    };
    Some((f64::from_bits(size.to_bits() | u64::from(is_negative) << 63), spelling))
}

#[cfg(test)]
mod tests {
    use metakin_core::base::random::derive;

    use super::*;

    #[test]
    fn a_short_decimal_reads_as_any_number_does() {
        let (letters, mut n_read) = (b"01234567890123456789000..-+,e \xc3\xff/:", 0);
        for case in 0..400_000 {
            let draw = |place: usize, bound: usize| derive(case, "test", place) as usize % bound;
            let bound = if case % 3 == 0 { letters.len() } else { 26 };
            let line = Vec::from_iter((0..36).map(|place| letters[draw(place, bound)]));
            let (start, end) = (17, 18 + draw(40, 11));
            if let Some((value, spelling)) = read_short_decimal(&line, start, end) {
                let due = read_number(&line[start..end]).map(|(value, spelling)| (value.to_bits(), spelling));
                assert_eq!(Some((value.to_bits(), spelling)), due, "{}", line[start..end].escape_ascii());
                n_read += 1;
            }
        }
        assert!(n_read > 100_000, "{n_read}");
        assert_eq!(read_short_decimal(b"some other cells,-12.5", 17, 22), Some((-12.5, Spelling::Point)));
    }
}

//! Numbers as people write them.

/// A number to four significant digits, or whole.
pub fn significant(value: f64) -> String {
    match value.abs() {
        size if size.fract() == 0.0 && size < 1e9 => value.to_string(),
        size if (1e-3..1e9).contains(&size) => {
            format!("{value:.*}", (3.0 - size.log10().floor()).max(0.0) as usize)
        }
        _ => format!("{value:.3e}"),
    }
}

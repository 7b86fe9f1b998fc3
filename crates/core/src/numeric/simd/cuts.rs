//! The kernels of random cuts, on sixteen columns at once.

pub(crate) const LANES: usize = 16;

/// One row's values in sixteen columns.
pub(crate) type Lanes = [f32; LANES];

/// For each block of columns, the least and the greatest values of these rows.
pub(crate) fn spans(blocks: &[Vec<Lanes>], rows: &[u32], spans: &mut [[Lanes; 2]]) {
    with_simd!(_ => {
        for (block, span) in blocks.iter().zip(spans) {
            let (mut low, mut high) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]);
            for &row in rows {
                let values = block[row as usize];
                for lane in 0..LANES {
                    low[lane] = if values[lane] < low[lane] { values[lane] } else { low[lane] };
                    high[lane] = if values[lane] > high[lane] { values[lane] } else { high[lane] };
                }
            }
            *span = [low, high];
        }
    });
}

/// For each column, the sums of the two terms of those rows whose value is at most its threshold.
pub(crate) fn sums_below(
    blocks: &[Vec<Lanes>],
    rows: &[u32],
    terms: &[[f32; 2]],
    thresholds: &[Lanes],
    sums: &mut [[Lanes; 2]],
) {
    with_simd!(_ => {
        for ((block, &thresholds), sums) in blocks.iter().zip(thresholds).zip(sums) {
            let (mut first, mut second) = ([0.0; LANES], [0.0; LANES]);
            for (&row, terms) in rows.iter().zip(terms) {
                let (values, terms) = (block[row as usize], terms.map(f32::to_bits));
                for lane in 0..LANES {
                    let mask = u32::from(values[lane] <= thresholds[lane]).wrapping_neg();
                    first[lane] += f32::from_bits(terms[0] & mask);
                    second[lane] += f32::from_bits(terms[1] & mask);
                }
            }
            *sums = [first, second];
        }
    });
}

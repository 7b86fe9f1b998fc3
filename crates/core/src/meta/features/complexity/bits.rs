//! Sets of rows within one class, a bit for each.

/// The words that hold this many bits.
pub(super) fn empty(n_bits: usize) -> Vec<u64> {
    vec![0; n_bits.div_ceil(64)]
}

pub(super) fn contains(set: &[u64], member: usize) -> bool {
    set[member / 64] >> (member % 64) & 1 == 1
}

pub(super) fn insert(set: &mut [u64], member: usize) {
    set[member / 64] |= 1 << (member % 64);
}

pub(super) fn size(set: &[u64]) -> usize {
    set.iter().map(|word| word.count_ones() as usize).sum()
}

/// The members, rising.
pub(super) fn members(set: &[u64]) -> impl Iterator<Item = usize> {
    set.iter().enumerate().flat_map(|(index, &word)| {
        let rest = |bits: &u64| Some(bits & (bits - 1)).filter(|&rest| rest != 0);
        std::iter::successors(Some(word).filter(|&word| word != 0), rest)
            .map(move |bits| 64 * index + bits.trailing_zeros() as usize)
    })
}

/// For each set, the sum of its members' values.
pub(super) fn sums(sets: &[Vec<u64>], values: &[f64]) -> Vec<f64> {
    // Each byte of a word looks up the sum of its eight values.
    let (mut totals, mut tables) = (vec![0.0; sets.len()], [[0.0; 256]; 8]);
    for (word, values) in values.chunks(64).enumerate() {
        for (table, values) in tables.iter_mut().zip(values.chunks(8)) {
            for (bit, value) in values.iter().enumerate() {
                let (without, with) = table.split_at_mut(1 << bit);
                with.iter_mut().zip(without).for_each(|(with, without)| *with = *without + value);
            }
        }
        for (total, set) in totals.iter_mut().zip(sets) {
            let part = |byte: usize| tables[byte][usize::from((set[word] >> (8 * byte)) as u8)];
            *total +=
                ((part(0) + part(1)) + (part(2) + part(3))) + ((part(4) + part(5)) + (part(6) + part(7)));
        }
    }
    totals
}

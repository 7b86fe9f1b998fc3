//! The words of a text, and the kinds of column whose parts say more than their whole cells do.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::Hasher;

/// So many of a column's levels are looked at.
const SAMPLE: usize = 2000;

/// Whether a letter is of a script that has no spaces between words: Thai, Lao, Tibetan, Burmese, Khmer, kana or Han.
pub(crate) fn is_unspaced(letter: char) -> bool {
    matches!(letter,
        '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}'
        | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
}

/// About how many words a text has. Two letters of a script without spaces count as one.
pub(crate) fn count(text: &str) -> usize {
    let of_letters =
        if text.is_ascii() { 0 } else { text.chars().filter(|&letter| is_unspaced(letter)).count() / 2 };
    text.split_whitespace().count().max(of_letters)
}

/// Whether levels are made of several parts that so many levels have. `parts` divides one. Numbers do not count as
/// such, nor does a part that nearly all have, since `order-pos-0412` is an identifier.
fn share_parts<'a>(levels: &'a [String], min_levels: usize, parts: impl Fn(&'a str) -> Vec<&'a str>) -> bool {
    let sample = Vec::from_iter(levels.iter().step_by(levels.len() / SAMPLE + 1).map(|level| parts(level)));
    let mut counts = HashMap::<&str, usize>::new();
    sample
        .iter()
        .flat_map(HashSet::<&&str>::from_iter)
        .for_each(|part| *counts.entry(part).or_default() += 1);
    let telling = || sample.iter().flatten().filter(|part| 10 * counts[*part] < 9 * sample.len());
    let n_shared =
        telling().filter(|part| counts[*part] >= min_levels && part.contains(char::is_alphabetic)).count();
    2 * n_shared >= 3 * sample.len() && 2 * n_shared >= telling().count()
}

/// Whether levels are lists of tags, such as `wifi|pool`, or paths of categories.
pub(crate) fn are_lists(levels: &[String]) -> bool {
    fn tags(level: &str) -> Vec<&str> {
        let tags = level.split(['|', ';', ',', '/', '>', '+', '_', '#', '、', '，']);
        tags.map(|tag| tag.trim_matches(|letter: char| !letter.is_alphanumeric()))
            .filter(|tag| !tag.is_empty())
            .collect()
    }
    share_parts(levels, 3, tags)
}

/// Whether levels are long runs of letters, such as sequences of genes. Random keys have digits too.
pub(crate) fn are_sequences(levels: &[String]) -> bool {
    levels.iter().take(SAMPLE).all(|level| level.len() >= 20 && level.chars().all(char::is_alphabetic))
}

/// Whether levels are phrases or lists with words in common, such as the titles of jobs.
pub(crate) fn share_words(levels: &[String]) -> bool {
    share_parts(levels, 2, words)
}

fn words(level: &str) -> Vec<&str> {
    let words = level.split(|letter: char| !letter.is_alphanumeric());
    words.flat_map(|word| word.split_inclusive(is_unspaced)).collect()
}

/// A hash of each word of a text, whatever its case.
pub(crate) fn hashes(text: &str) -> BTreeSet<u32> {
    let hash = |word: &str| {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(word.as_bytes());
        hasher.finish() as u32
    };
    words(&text.to_lowercase()).into_iter().map(hash).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn levels(level: impl Fn(usize) -> String) -> Vec<String> {
        (0..60).map(level).collect()
    }

    #[test]
    fn tags_are_lists_and_identifiers_are_not() {
        let tag = |index: usize| ["wifi", "pool", "gym", "spa", "bar"][index % 5];
        assert!(are_lists(&levels(|index| format!("{}|{}|{}", tag(index), tag(index / 5), tag(index / 25)))));
        assert!(are_lists(&levels(|index| format!("['{}', '{}']", tag(index), tag(index / 5)))));
        assert!(!are_lists(&levels(|index| format!("order_{}_{index:04}", ["pos", "neg"][index % 2]))));
        assert!(!are_lists(&levels(|index| format!("{}/{}/{index}", index % 7, index % 3))));
    }

    #[test]
    fn words_without_spaces_are_counted() {
        assert_eq!(["two words", "这个商品很好用。", "東京"].map(count), [2, 3, 1]);
    }
}

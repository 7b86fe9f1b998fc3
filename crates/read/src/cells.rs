//! A column of cells as they arrive, in nine bytes a cell.
//!
//! What a column is can be decided only at its end, yet keeping its text would cost several times the
//! memory of its numbers. So a cell that reads as a number is stored as one, with a byte that remembers how
//! it was spelled; any other cell is stored as a position in the column's list of distinct words.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use crate::error::{Cause, Result};
pub(crate) use crate::number::Spelling;
use crate::number::read_number;

/// What a format says that a column holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Declared {
    /// Nothing: the cells decide.
    #[default]
    Nothing,
    /// Numbers.
    Numeric,
    /// Categories.
    Nominal,
    /// Dates, as days since 1970.
    Date,
    /// Lengths of time, in days.
    Duration,
}

impl Declared {
    pub(crate) fn is_time(self) -> bool {
        matches!(self, Self::Date | Self::Duration)
    }
}

/// The word that a workbook's cell has if it is a formula whose result was not saved.
pub(crate) const UNCOMPUTED: &str = "=(no saved result)";

/// One column of a [`Sheet`](crate::Sheet).
#[derive(Debug, Clone, Default)]
pub struct Cells {
    pub(crate) name: String,
    pub(crate) declared: Declared,
    /// Why the format sets the column aside, if it does.
    pub(crate) set_aside: Option<&'static str>,
    /// Each cell's number, or the position of its word.
    pub(crate) values: Vec<f64>,
    pub(crate) spellings: Vec<Spelling>,
    pub(crate) words: IndexSet<Box<str>>,
    /// The name as the source has it, if it was changed to be unique.
    pub(crate) written_name: Option<String>,
    /// For a column of labels: how each of its first distinct numbers was first written, by the number's bits.
    pub(crate) written_numbers: Option<BTreeMap<u64, Box<str>>>,
    /// Whether its name or a cell had spaces around it.
    pub(crate) is_padded: bool,
    /// For moments in a time zone, which are stored in UTC: the days by which each one's local time is ahead.
    pub(crate) offsets: Vec<f64>,
    /// If its words are value labels: each code with its label.
    pub(crate) labelled_codes: Vec<(String, String)>,
    /// Its type in a Parquet or Arrow source.
    pub(crate) stored_as: Option<arrow_schema::DataType>,
}

/// A column with more distinct numbers than this holds no labels.
const MAX_WRITTEN_NUMBERS: usize = 4096;

impl Cells {
    /// An empty column.
    pub fn new(name: impl Into<String>, declared: Declared) -> Self {
        Self { name: name.into(), declared, ..Self::default() }
    }

    /// A column of these numbers, in which NaN is missing.
    pub fn from_numbers(name: impl Into<String>, declared: Declared, values: Vec<f64>) -> Self {
        let spellings =
            values.iter().map(|value| if value.is_nan() { Spelling::Missing } else { Spelling::Plain });
        Self { spellings: spellings.collect(), values, ..Self::new(name, declared) }
    }

    /// Says that the source has the column under this name, which may be padded or that of another column too.
    pub fn written_as(mut self, name: &str) -> Self {
        self.is_padded |= name.trim() != name;
        self.written_name = Some(name.trim().to_owned()).filter(|written| *written != self.name);
        self
    }

    /// Remembers how the numbers that are added as strings are written, in case they are labels.
    pub fn remembering_spellings(self) -> Self {
        Self { written_numbers: Some(BTreeMap::new()), ..self }
    }

    /// The name as the source has it.
    pub(crate) fn written_name(&self) -> &str {
        self.written_name.as_deref().unwrap_or(&self.name)
    }

    /// The position of this row's word, if it has one.
    pub(crate) fn word_at(&self, row: usize) -> Option<usize> {
        matches!(self.spellings[row], Spelling::Word | Spelling::Literal).then(|| self.values[row] as usize)
    }

    /// How many cells are written so.
    pub(crate) fn count(&self, spelling: Spelling) -> usize {
        // Counts of one byte fill a vector best.
        let count = |run: &[Spelling]| run.iter().map(|&own| u8::from(own == spelling)).sum::<u8>();
        self.spellings.chunks(128).map(|run| usize::from(count(run))).sum()
    }

    /// Takes the cells, and leaves an empty column of the same name and type. It keeps the first `n_words` words.
    pub(crate) fn take(&mut self, n_words: usize) -> Self {
        let words = self.words.iter().take(n_words).cloned().collect();
        let empty = Self {
            set_aside: self.set_aside,
            stored_as: self.stored_as.clone(),
            words,
            ..Self::new(&self.name, self.declared)
        };
        std::mem::replace(self, empty)
    }

    /// Adds a missing cell.
    #[inline]
    pub fn push_missing(&mut self) {
        self.push(f64::NAN, Spelling::Missing);
    }

    /// Adds a number; NaN is missing.
    #[inline]
    pub fn push_number(&mut self, value: f64) {
        self.push(value, if value.is_nan() { Spelling::Missing } else { Spelling::Plain });
    }

    /// Adds a moment as days since 1970 in UTC, and the days by which its local time is ahead of that.
    pub fn push_moment(&mut self, days: f64, offset: f64) {
        self.offsets.resize(self.len(), 0.0);
        self.offsets.push(offset);
        self.push_number(days);
    }

    /// Turns its moments into their local times.
    pub(crate) fn localise(&mut self) {
        self.values
            .iter_mut()
            .zip(std::mem::take(&mut self.offsets))
            .for_each(|(days, offset)| *days += offset);
    }

    /// Adds a list of tags, as the text that lists them.
    pub(crate) fn push_tags<'a>(&mut self, tags: impl IntoIterator<Item = &'a str>) {
        self.push_string(&Vec::from_iter(tags).join("|"));
    }

    /// Refuses a column that has a formula without a result, since nothing tells what that cell is.
    pub(crate) fn check_computed(&self, place: impl Fn(usize) -> String) -> Result<()> {
        let word = self.words.get_index_of(UNCOMPUTED);
        let Some(row) = word.and_then(|_| (0..self.len()).find(|&row| self.word_at(row) == word)) else {
            return Ok(());
        };
        let problem = format!(
            "the formula {} has no saved result; open the workbook in a spreadsheet program, and save it again",
            place(row)
        );
        Err(Cause::Column { column: self.name.clone(), problem })
    }

    /// Adds a string that is known to be one. It may still read as a number, but `NA` is a value.
    pub fn push_string(&mut self, text: &str) {
        self.is_padded |= text.trim().len() != text.len();
        self.push_text(text.trim(), true);
    }

    /// Adds a cell of text, without its padding.
    #[inline]
    pub(crate) fn push_text(&mut self, text: &str, quoted: bool) {
        if text.is_empty() {
            return self.push_missing();
        }
        match if self.declared == Declared::Nominal { None } else { read_number(text.as_bytes()) } {
            Some((value, spelling)) => {
                if let Some(written) =
                    self.written_numbers.as_mut().filter(|written| written.len() < MAX_WRITTEN_NUMBERS)
                {
                    let first = written.entry((value + 0.0).to_bits()).or_insert_with(|| text.into());
                    // `2.10` beside `2.1` may be another label.
                    if **first != *text
                        && value.fract() != 0.0
                        && first.trim_end_matches('0') == text.trim_end_matches('0')
                    {
                        return self.push_word(text, quoted);
                    }
                }
                self.push(value, spelling);
            }
            None => self.push_word(text, quoted),
        }
    }

    pub(crate) fn push_word(&mut self, word: &str, quoted: bool) {
        let word = self.intern(word);
        self.push(word as f64, if quoted { Spelling::Literal } else { Spelling::Word });
    }

    /// Adds a whole number. One that a float cannot hold keeps its digits as a word.
    pub fn push_integer(&mut self, value: i128) {
        if value.unsigned_abs() > 1 << f64::MANTISSA_DIGITS {
            self.push_word(&value.to_string(), true)
        } else {
            self.push_number(value as f64)
        }
    }

    /// Makes each number the word that it was first written as.
    pub(crate) fn spell_out(&mut self) {
        let written = self.written_numbers.take().unwrap_or_default();
        for row in 0..self.len() {
            let word =
                written.get(&(self.values[row] + 0.0).to_bits()).filter(|_| self.word_at(row).is_none());
            if let Some(word) = word.map(|word| self.intern(word)) {
                (self.values[row], self.spellings[row]) = (word as f64, Spelling::Literal);
            }
        }
    }

    pub(crate) fn remove(&mut self, row: usize) {
        self.values.remove(row);
        self.spellings.remove(row);
    }

    /// Keeps the rows for which `keeps` holds.
    pub(crate) fn retain(&mut self, keeps: &[bool]) {
        let [mut of_values, mut of_spellings, mut of_offsets] = [(); 3].map(|()| keeps.iter());
        self.values.retain(|_| of_values.next() == Some(&true));
        self.spellings.retain(|_| of_spellings.next() == Some(&true));
        self.offsets.retain(|_| of_offsets.next() == Some(&true));
    }

    /// Drops the words that no row has. The others keep their order.
    pub(crate) fn forget_unused_words(&mut self) {
        let (mut is_used, mut next) = (vec![false; self.words.len()], 0u32..);
        (0..self.len()).filter_map(|row| self.word_at(row)).for_each(|word| is_used[word] = true);
        let new = Vec::from_iter(is_used.iter().map(|&own| if own { next.next() } else { None }));
        for row in 0..self.len() {
            if let Some(word) = self.word_at(row).and_then(|word| new[word]) {
                self.values[row] = f64::from(word);
            }
        }
        let mut is_used = is_used.into_iter();
        self.words.retain(|_| is_used.next() == Some(true));
    }

    /// The position of a word in the column's list, to which it is added if it is new.
    pub(crate) fn intern(&mut self, word: &str) -> usize {
        self.words.get_index_of(word).unwrap_or_else(|| self.words.insert_full(word.into()).0)
    }

    #[inline]
    pub(crate) fn push(&mut self, value: f64, spelling: Spelling) {
        self.values.push(value);
        self.spellings.push(spelling);
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    /// Makes room for more cells, so that a lack of memory is an error and not the end of the process.
    pub(crate) fn reserve(&mut self, more: usize) -> Result<()> {
        self.values.try_reserve_exact(more)?;
        Ok(self.spellings.try_reserve_exact(more)?)
    }

    /// Makes room for this many cells, if they would not fit, and for a quarter more than there are.
    pub(crate) fn make_room(&mut self, more: usize) -> Result<()> {
        if self.values.capacity() - self.len() < more { self.reserve(more + self.len() / 4) } else { Ok(()) }
    }

    /// Makes room in each column if the next row would not fit.
    #[inline]
    pub(crate) fn reserve_row(columns: &mut [Self]) -> Result<()> {
        match columns.first() {
            Some(first) if first.len() == first.values.capacity() => {
                columns.iter_mut().try_for_each(|column| column.make_room(16))
            }
            _ => Ok(()),
        }
    }
}

//! One row of a grid, as text.

/// How a field was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    Bare,
    Quoted,
    /// A spreadsheet's number, printed so that it reads back exactly.
    Number,
}

/// The fields of one row, without their padding.
#[derive(Debug, Clone, Default)]
pub(crate) struct Record {
    /// The line on which it starts.
    pub line: u32,
    pub text: String,
    /// Whether any field had padding.
    pub is_padded: bool,
    /// Each field's start and end in `text`.
    fields: Vec<(u32, u32, Style)>,
}

pub(crate) fn is_rule(line: &str) -> bool {
    let is_drawn =
        |letter| matches!(letter, '-' | '=' | '+' | '|' | ':' | ' ' | '\t' | ',' | ';' | '─'..='╿');
    let is_fence =
        line.strip_prefix("```").is_some_and(|kind| kind.bytes().all(|byte| byte.is_ascii_alphabetic()));
    is_fence
        || (line.chars().all(is_drawn)
            && ["--", "==", "──", "══", ":-", "-:", "|-|"].iter().any(|stroke| line.contains(stroke)))
}

impl Record {
    pub(crate) fn clear(&mut self) {
        self.text.clear();
        self.is_padded = false;
        self.fields.clear();
    }

    /// Adds the field that `text` holds from `start` to `end`.
    #[inline]
    pub(crate) fn mark(&mut self, start: usize, end: usize, style: Style) {
        let bytes = &self.text.as_bytes()[start..end];
        if bytes.first().is_none_or(u8::is_ascii_graphic) && bytes.last().is_none_or(u8::is_ascii_graphic) {
            return self.fields.push((start as u32, end as u32, style));
        }
        self.mark_padded(start, end, style);
    }

    #[cold]
    fn mark_padded(&mut self, start: usize, end: usize, style: Style) {
        let padding = |letter: char| letter.is_whitespace() || matches!(letter, '\u{200b}' | '\u{feff}');
        let unindented = self.text[start..end].trim_start_matches(padding);
        let length = unindented.trim_end_matches(padding).len();
        self.is_padded |= length < end - start;
        let start = end - unindented.len();
        self.fields.push((start as u32, (start + length) as u32, style));
    }

    pub(crate) fn push(&mut self, field: &str, style: Style) {
        let start = self.text.len();
        self.text.push_str(field);
        self.mark(start, self.text.len(), style);
    }

    pub(crate) fn len(&self) -> usize {
        self.fields.len()
    }

    /// A field; empty past the last one.
    pub(crate) fn get(&self, index: usize) -> &str {
        self.fields.get(index).map_or("", |&(start, end, _)| &self.text[start as usize..end as usize])
    }

    /// Each field's start and end in `text`, and its style.
    pub(crate) fn spans(&self) -> &[(u32, u32, Style)] {
        &self.fields
    }

    #[inline]
    pub(crate) fn styled(&self) -> impl Iterator<Item = (&str, Style)> {
        self.fields.iter().map(|&(start, end, style)| (&self.text[start as usize..end as usize], style))
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = &str> {
        self.styled().map(|(field, _)| field)
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.fields().all(str::is_empty)
    }

    /// Whether it is a line that is drawn across a table, as by an SQL console or in Markdown.
    pub(crate) fn is_rule(&self) -> bool {
        is_rule(&self.text)
    }

    /// The number of fields that are not empty.
    pub(crate) fn n_filled(&self) -> usize {
        self.fields().filter(|field| !field.is_empty()).count()
    }

    /// The number of fields up to the last that is not empty.
    pub(crate) fn extent(&self) -> usize {
        self.fields.iter().rposition(|&(start, end, _)| start < end).map_or(0, |last| last + 1)
    }

    /// Removes a dot that closes the last field, as in the UCI repository's `.data` files.
    pub(crate) fn drop_closing_dot(&mut self) {
        if let Some((start, end, Style::Bare)) = self.fields.last_mut()
            && *end > *start + 1
            && self.text.as_bytes()[*end as usize - 1] == b'.'
        {
            *end -= 1;
        }
    }
}

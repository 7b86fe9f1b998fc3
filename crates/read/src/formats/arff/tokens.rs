//! The tokens of one line of ARFF.

use std::borrow::Cow;

use crate::error::{Cause, Result};

#[derive(Debug, PartialEq)]
pub(super) enum Token<'a> {
    Bare(&'a str),
    Quoted(Cow<'a, str>),
    Open,
    Close,
}

impl Token<'_> {
    /// The text of a word; `None` for a brace.
    pub(super) fn text(&self) -> Option<&str> {
        match self {
            Self::Bare(text) => Some(text),
            Self::Quoted(text) => Some(text),
            Self::Open | Self::Close => None,
        }
    }
}

/// What separates bare words.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Separators {
    /// Commas and white space, as in Weka.
    Any,
    /// Commas alone, for KEEL files and others with bare levels such as `very low`.
    Commas,
}

pub(super) struct Tokens<'a> {
    pub rest: &'a str,
    pub line: u32,
    pub separators: Separators,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str, line: u32) -> Self {
        Self { rest: text, line, separators: Separators::Any }
    }

    /// The next token; `None` at the end of the line or at a comment.
    #[inline]
    pub(super) fn next(&mut self) -> Result<Option<Token<'a>>> {
        self.rest = &self.rest[self.rest.bytes().take_while(|&byte| byte <= b' ' || byte == b',').count()..];
        let (token, length) = match self.rest.as_bytes().first() {
            None | Some(b'%') => return Ok(None),
            Some(b'{') => (Token::Open, 1),
            Some(b'}') => (Token::Close, 1),
            Some(&quote @ (b'\'' | b'"')) => self.quoted(quote.into())?,
            Some(_) => {
                let spaces_end = self.separators == Separators::Any;
                let within =
                    |byte: &u8| !matches!(byte, b',' | b'{' | b'}' | b'%') && (*byte > b' ' || !spaces_end);
                let length = self.rest.bytes().take_while(within).count();
                (Token::Bare(self.rest[..length].trim_ascii_end()), length)
            }
        };
        self.rest = &self.rest[length..];
        Ok(Some(token))
    }

    /// The next token's text, which is `what` the line needs here.
    pub(super) fn word(&mut self, what: &str) -> Result<String> {
        let text = self.next()?.and_then(|token| token.text().map(str::to_owned));
        text.ok_or_else(|| Cause::at(self.line, format!("expected {what}")))
    }

    fn quoted(&self, quote: char) -> Result<(Token<'a>, usize)> {
        let content = &self.rest[1..];
        if let Some(end) = content.find([quote, '\\']).filter(|&end| content[end..].starts_with(quote)) {
            return Ok((Token::Quoted(content[..end].into()), end + 2));
        }
        let (mut text, mut letters) = (String::new(), content.char_indices());
        while let Some((at, letter)) = letters.next() {
            match letter {
                '\\' => text.extend(letters.next().map(|(_, escaped)| match escaped {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    other => other,
                })),
                _ if letter == quote => return Ok((Token::Quoted(text.into()), at + 2)),
                _ => text.push(letter),
            }
        }
        Err(Cause::at(self.line, "a quote opens here and never closes"))
    }
}

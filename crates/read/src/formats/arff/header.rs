//! The declarations of an ARFF or KEEL file.

use metakin_core::data::table::find_column;

use super::tokens::{Separators, Token, Tokens};
use crate::dates::DatePattern;
use crate::error::{Cause, Result, excerpt};
use crate::lines::{LineSource, Lines};
use crate::{Cells, Declared, Limits};

/// The type of an attribute.
pub(super) enum Kind {
    Numeric,
    /// Its levels are the words of its column.
    Nominal,
    Text,
    Date(DatePattern),
}

#[derive(Default)]
pub(super) struct Header {
    pub columns: Vec<Cells>,
    pub kinds: Vec<Kind>,
    /// KEEL's `@outputs`.
    pub target: Option<usize>,
    pub is_keel: bool,
    /// Whether a bare level holds a space, so that spaces cannot separate values.
    pub has_spaced_levels: bool,
}

impl Header {
    /// Reads up to and including `@data`.
    pub(super) fn read(lines: &mut Lines<'_>, limits: Limits) -> Result<Self> {
        let (mut header, mut line) = (Self::default(), String::new());
        let (mut inputs, mut outputs) = (None, None);
        while let Some(number) = lines.next_line(&mut line)? {
            let mut tokens = Tokens::new(&line, number);
            let Some(first) = tokens.next()? else { continue };
            match &*first.text().unwrap_or_default().to_lowercase() {
                "@relation" => {}
                "@attribute" => {
                    limits.check(1, header.columns.len() + 1)?;
                    header.declare(tokens, lines)?;
                }
                "@input" | "@inputs" => inputs = Some(header.listed(tokens)?),
                "@output" | "@outputs" => outputs = Some(header.listed(tokens)?),
                "@data" if header.columns.is_empty() => {
                    return Err(Cause::at(number, "no @attribute precedes @data"));
                }
                "@data" => return Ok(header.with_roles(inputs, outputs)),
                _ => {
                    return Err(Cause::at(
                        number,
                        format!("expected @attribute or @data, found '{}'", excerpt(&line)),
                    ));
                }
            }
        }
        Err(Cause::NoTable("it ends before @data, so it has no rows".to_owned()))
    }

    fn declare(&mut self, mut tokens: Tokens<'_>, lines: &mut Lines<'_>) -> Result<()> {
        let mut cells = Cells::new(tokens.word("the attribute's name")?, Declared::Nominal);
        let kind = match tokens.next()? {
            Some(Token::Open) => {
                self.read_levels(tokens, lines, &mut cells)?;
                Kind::Nominal
            }
            token => {
                let written = token.as_ref().and_then(Token::text).unwrap_or_default();
                match written.split(['[', '(']).next().unwrap_or_default().to_lowercase().as_str() {
                    "numeric" | "real" | "integer" => Kind::Numeric,
                    "string" => Kind::Text,
                    "date" => Kind::Date(DatePattern::new(tokens.next()?.as_ref().and_then(Token::text))),
                    _ => {
                        let problem = format!(
                            "attribute '{}' has the type '{}'; only numeric, nominal, string and date are read",
                            cells.name,
                            excerpt(written)
                        );
                        return Err(Cause::at(tokens.line, problem));
                    }
                }
            }
        };
        match kind {
            Kind::Numeric => cells.declared = Declared::Numeric,
            Kind::Date(_) => cells.declared = Declared::Date,
            // An omitted cell of a sparse row is the first word, which must be none of the real ones.
            Kind::Text => drop(cells.intern("")),
            Kind::Nominal => {}
        }
        self.columns.push(cells);
        self.kinds.push(kind);
        Ok(())
    }

    /// Reads levels up to the closing brace, which may stand on a later line.
    fn read_levels(&mut self, tokens: Tokens<'_>, lines: &mut Lines<'_>, cells: &mut Cells) -> Result<()> {
        let (mut line, mut number) = (tokens.rest.to_owned(), tokens.line);
        loop {
            let separators = if line.contains(',') { Separators::Commas } else { Separators::Any };
            let mut levels = Tokens { separators, ..Tokens::new(&line, number) };
            while let Some(token) = levels.next()? {
                self.has_spaced_levels |= matches!(token, Token::Bare(level) if level.contains(' '));
                let Some(level) = token.text() else {
                    if cells.words.is_empty() {
                        cells.intern("");
                    }
                    return Ok(());
                };
                cells.intern(level);
            }
            number = (lines.next_line(&mut line)?.filter(|_| !line.trim_start().starts_with('@')))
                .ok_or_else(|| Cause::at(tokens.line, "the list of levels has no closing brace"))?;
        }
    }

    /// The attributes that `@inputs` or `@outputs` names.
    fn listed(&self, mut tokens: Tokens<'_>) -> Result<Vec<usize>> {
        let mut positions = Vec::new();
        while let Some(token) = tokens.next()? {
            let position = find_column(
                self.columns.iter().map(|column| &*column.name),
                token.text().unwrap_or_default(),
            );
            positions.push(position.map_err(|error| Cause::at(tokens.line, error.to_string()))?);
        }
        Ok(positions)
    }

    fn with_roles(mut self, inputs: Option<Vec<usize>>, outputs: Option<Vec<usize>>) -> Self {
        self.is_keel = inputs.is_some() || outputs.is_some();
        let mut is_input = vec![inputs.is_none(); self.columns.len()];
        inputs.iter().flatten().for_each(|&position| is_input[position] = true);
        outputs.iter().flatten().for_each(|&position| is_input[position] = false);
        self.target = outputs
            .and_then(|outputs| outputs.first().copied())
            .or_else(|| is_input.iter().rposition(|input| !input));
        for (column, is_input) in self.columns.iter_mut().zip(is_input) {
            column.set_aside = (!is_input).then_some("not among the @inputs");
        }
        self
    }
}

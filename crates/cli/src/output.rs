//! Answers on standard output, in the format that was asked for.

use std::io::Write;

use metakin_api::{Listener, Tabular, escape};
use serde::Serialize;

use crate::terminal::{Terminal, wants_colour};
use crate::text::pieces::{colour_bars, counted};
use crate::text::{Text, render};

#[derive(Debug, Clone, Copy, Default, clap::ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    Json,
    Csv,
}

/// What the general flags give every command.
pub(crate) struct Context<'a> {
    pub seed: u64,
    pub format: Format,
    pub listener: Listener<'a>,
    pub terminal: &'a Terminal,
}

impl Context<'_> {
    pub(crate) fn print(&self, answer: &(impl Text + Tabular + Serialize)) -> anyhow::Result<()> {
        self.terminal.end_progress();
        write(&match self.format {
            Format::Text if wants_colour() => colour_bars(&render(answer)),
            Format::Text => render(answer),
            Format::Json => escape::json_controls(&serde_json::to_string_pretty(answer)?) + "\n",
            Format::Csv => answer.csv(),
        })
    }
}

/// A closed pipe is no error.
fn write(text: &str) -> anyhow::Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            anyhow::bail!("cannot write the output: {error}")
        }
        _ => Ok(()),
    }
}

/// A command that went on past bad files fails once its answer is written.
pub(crate) fn fail_if_skipped(reasons: &[String]) -> anyhow::Result<()> {
    let Some(first) = reasons.first() else { return Ok(()) };
    anyhow::bail!("{} skipped, the first being {first}", counted(reasons.len(), "file"))
}

//! The command for a caller in the same process.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::mpsc::channel;

use clap::Parser;
use metakin_read::Sheet;
use serde_json::{Value, json};

use crate::Lesson;
use crate::arguments::Arguments;
use crate::commands::Command;
use crate::output::{Format, render};
use crate::session::Session;

/// Arguments that the command would refuse with exit status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(String);

/// Parsed arguments. The caller runs them within a [`Runtime`](metakin_core::Runtime) of its own.
pub struct Call(Arguments);

impl Call {
    /// Parses the arguments, of which the first is the program's name.
    pub fn parse(arguments: Vec<OsString>) -> Result<Self, Usage> {
        Arguments::try_parse_from(arguments).map(Self).map_err(|error| {
            let text = error.to_string();
            let lines =
                text.lines().take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
            Usage(
                lines
                    .map(str::trim)
                    .collect::<Vec<_>>()
                    .join(" ")
                    .trim_start_matches("error: ")
                    .trim()
                    .to_owned(),
            )
        })
    }

    /// The threads that were asked for; 0 means one for each core.
    pub fn threads(&self) -> usize {
        self.0.threads.map_or(0, usize::from)
    }

    /// Runs the command. Each of `sheets` stands in for the file of its path.
    ///
    /// The reply holds the answer as `json`, `text` and the `rows` of its CSV; the `notes`; the `columns` of the
    /// last task that was read; and the `failure` that would make the exit status 1.
    pub fn reply(self, sheets: HashMap<PathBuf, Sheet>) -> anyhow::Result<Value> {
        let (sender, notes) = channel();
        let session = Session::new(self.0.seed, sheets, move |note| drop(sender.send(note.to_owned())));
        let answer = self.0.command.run(&session)?;
        Ok(json!({
            "json": answer.json(),
            "text": render(&*answer, Format::Text)?,
            "rows": answer.rows().collect::<Value>(),
            "notes": notes.try_iter().collect::<Value>(),
            "columns": session.last_columns(),
            "failure": answer.failure(),
        }))
    }

    /// What a `learn` command asks for, for a caller that runs the jobs itself.
    pub fn lesson(self) -> Result<Lesson, Usage> {
        match &self.0.command {
            Command::Learn(flags) => Ok(flags.lesson(self.0.seed)),
            _ => Err(Usage("these are not the arguments of `learn`".to_owned())),
        }
    }
}

//! The `metakin` command, as a library.
//!
//! [`run`] is the whole program. Each module of `commands` declares one command's flags and turns them into a request
//! of `metakin_api`. The answer is written as JSON or CSV, as [`text`], or as a [`page`].

pub mod page;
pub mod text;

mod commands;
mod flags;
mod output;
mod terminal;

use std::ffi::OsString;

use clap::Parser;
use metakin_api::{Error, ErrorKind, Runtime};

use commands::Arguments;
use output::Context;
use terminal::Terminal;

/// Runs the command with these arguments, of which the first is the program's name.
///
/// Returns the exit status: 0 when done, 1 for bad input or failed work, 2 for wrong usage.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    match Arguments::try_parse_from(arguments) {
        Ok(arguments) => run_parsed(arguments),
        Err(usage) => {
            usage.print().ok();
            usage.exit_code() as u8
        }
    }
}

fn run_parsed(Arguments { command, format, threads, seed, quiet }: Arguments) -> u8 {
    let terminal = Terminal::new(quiet);
    let context = Context { seed, format, listener: &|note| terminal.note(note), terminal: &terminal };
    let observer = terminal.clone();
    let runtime = Runtime::new(threads.unwrap_or(0))
        .observed_by(move |stage, done, total| observer.progress(stage, done, total));
    let outcome = terminal.watching(|| runtime.run(|| command.run(&context)));
    let Err(error) = outcome.map_err(anyhow::Error::from).flatten() else {
        return 0;
    };
    terminal.error(&error.to_string());
    if error.downcast_ref().map(Error::kind) == Some(ErrorKind::Usage) { 2 } else { 1 }
}

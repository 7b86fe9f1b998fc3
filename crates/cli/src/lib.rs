//! The `metakin` command, as a library.
//!
//! [`run`] is the whole program. Each module of `commands` declares one command's flags, calls the
//! libraries, and returns an answer that can be written as text, JSON or CSV. A `Call` does the same for the
//! Python package, which holds its tables in memory; it is no part of the interface.

mod arguments;
mod call;
mod commands;
mod listed;
mod output;
mod report;
mod session;
mod terminal;

use std::ffi::OsString;
use std::io::Write;

use clap::Parser;
use metakin_core::Runtime;

#[doc(hidden)]
pub use call::{Call, Usage};
#[doc(hidden)]
pub use commands::Lesson;

use arguments::Arguments;
use session::Session;
use terminal::Terminal;

/// Runs the command with these arguments, of which the first is the program's name.
///
/// Returns the exit status: 0 when done, 1 for bad input or failed work, 2 for wrong usage.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let arguments = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments,
        Err(usage) => {
            usage.print().ok();
            return usage.exit_code() as u8;
        }
    };
    let terminal = Terminal::new(arguments.quiet);
    let (listener, observer) = (terminal.clone(), terminal.clone());
    let session = Session::new(arguments.seed, Default::default(), move |note| listener.note(note));
    let runtime = Runtime::new(arguments.threads.map_or(0, usize::from))
        .observed_by(move |stage, done, total| observer.progress(stage, done, total));
    let outcome = runtime.run(|| arguments.command.run(&session)).map_err(anyhow::Error::from).flatten();
    let written = outcome.and_then(|answer| {
        let mut text = output::render(&*answer, arguments.format)?;
        if matches!(arguments.format, output::Format::Text) && terminal::wants_colour() {
            text = output::colour_bars(&text);
        }
        let mut stdout = std::io::stdout().lock();
        match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
                anyhow::bail!("cannot write the output: {error}")
            }
            _ => answer.failure().map_or(Ok(()), |failure| Err(anyhow::anyhow!(failure))),
        }
    });
    written.map_err(|error| terminal.error(&error.to_string())).map_or(1, |()| 0)
}

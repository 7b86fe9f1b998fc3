//! Notes, errors and progress on standard error.

use std::io::{IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use metakin_api::escape;

/// Work that ends sooner than this shows no bar.
const BAR_AFTER: Duration = Duration::from_millis(500);

/// Where there is no terminal, progress is a line this often.
const LINE_EVERY: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(crate) struct Terminal {
    quiet: bool,
    stage: Arc<Mutex<Option<Stage>>>,
}

struct Stage {
    started: Instant,
    last_line: Instant,
    bar: Option<ProgressBar>,
}

impl Terminal {
    pub(crate) fn new(quiet: bool) -> Self {
        Self { quiet, stage: Arc::default() }
    }

    pub(crate) fn note(&self, note: &str) {
        if !self.quiet {
            self.say("note", note);
        }
    }

    pub(crate) fn error(&self, error: &str) {
        self.say("error", error);
    }

    fn stage(&self) -> MutexGuard<'_, Option<Stage>> {
        self.stage.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn say(&self, label: &str, message: &str) {
        let write = || write_line(&format!("{label}: {}", escape::controls(message)));
        match self.stage().as_ref().and_then(|stage| stage.bar.as_ref()) {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    pub(crate) fn progress(&self, name: &str, done: u64, total: u64) {
        let mut current = self.stage();
        if done == total || self.quiet {
            current.take().and_then(|stage| stage.bar).inspect(ProgressBar::finish_and_clear);
            return;
        }
        let now = Instant::now();
        let stage = current.get_or_insert(Stage { started: now, last_line: now, bar: None });
        let elapsed = now - stage.started;
        if done == 0 || elapsed < BAR_AFTER {
            return;
        }
        let left = HumanDuration(elapsed.mul_f64((total - done) as f64 / done as f64));
        if std::io::stderr().is_terminal() {
            let style = ProgressStyle::with_template("{prefix} {bar:30} {percent}%, {msg}")
                .expect("the template is valid");
            let bar = stage.bar.get_or_insert_with(|| ProgressBar::new(total).with_style(style));
            bar.set_prefix(name.to_owned());
            bar.set_position(done.max(bar.position()));
            bar.set_message(format!("about {left} left"));
        } else if now - stage.last_line >= LINE_EVERY {
            stage.last_line = now;
            write_line(&format!(
                "{name}: {:.0}%, about {left} left",
                (100.0 * done as f64 / total as f64).floor()
            ));
        }
    }
}

/// A closed standard error is no reason to stop.
fn write_line(line: &str) {
    writeln!(std::io::stderr(), "{line}").ok();
}

/// Whether standard output is a terminal whose user has not opted out of colour (no-color.org).
pub(crate) fn wants_colour() -> bool {
    let opted_out = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    std::io::stdout().is_terminal()
        && !opted_out
        && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

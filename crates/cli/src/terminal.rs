//! Notes, errors and progress on standard error.

use std::io::{IsTerminal, Write};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use metakin_api::escape;

/// Progress is drawn this often, by the clock, so that no long step of the work is silent. Work that ends sooner than
/// the second shows none.
const TICK: Duration = Duration::from_millis(200);
const BAR_AFTER: Duration = Duration::from_secs(1);

/// Where there is no terminal, progress is a line this often.
const LINE_EVERY: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(crate) struct Terminal {
    quiet: bool,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    stage: Option<Stage>,
    bar: Option<ProgressBar>,
    /// Whether the answer is being written, which progress would get mixed with.
    is_over: bool,
}

struct Stage {
    name: String,
    started: Instant,
    done: u64,
    total: u64,
}

impl Terminal {
    pub(crate) fn new(quiet: bool) -> Self {
        Self { quiet, state: Arc::default() }
    }

    pub(crate) fn note(&self, note: &str) {
        if !self.quiet {
            self.say("note", note);
        }
    }

    pub(crate) fn error(&self, error: &str) {
        self.say("error", error);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn say(&self, label: &str, message: &str) {
        let write = || write_line(&format!("{label}: {}", escape::controls(message)));
        match &self.state().bar {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    pub(crate) fn progress(&self, name: &str, done: u64, total: u64) {
        let stage = &mut self.state().stage;
        let (started, most) = stage.as_ref().map_or((Instant::now(), 0), |own| (own.started, own.done));
        *stage =
            (done < total).then(|| Stage { name: name.to_owned(), started, done: done.max(most), total });
    }

    /// Shows progress while `work` runs.
    pub(crate) fn watching<T>(&self, work: impl FnOnce() -> T) -> T {
        let ((running, ended), started) = (channel::<()>(), Instant::now());
        std::thread::scope(|scope| {
            let watch = move || {
                let mut next_line = LINE_EVERY;
                while !self.quiet && ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                    self.draw(started.elapsed(), &mut next_line);
                }
            };
            // Without a thread to spare, the work goes on unwatched.
            std::thread::Builder::new().spawn_scoped(scope, watch).ok();
            let (_running, outcome) = (running, work());
            self.end_progress();
            outcome
        })
    }

    pub(crate) fn end_progress(&self) {
        let mut state = self.state();
        state.is_over = true;
        state.bar.take().inspect(ProgressBar::finish_and_clear);
    }

    fn draw(&self, elapsed: Duration, next_line: &mut Duration) {
        let State { stage, bar, is_over: false } = &mut *self.state() else { return };
        let name = stage.as_ref().map_or("working", |stage| &stage.name);
        let share = stage
            .as_ref()
            .filter(|own| own.done > 0)
            .map(|own| (own.done as f64 / own.total as f64, own.started));
        let words = share.map_or(format!("{} s so far", elapsed.as_secs()), |(share, started)| {
            let left = HumanDuration(started.elapsed().mul_f64(((1.0 - share) / share).min(1e6)));
            format!("{:.0}%, about {left} left", (100.0 * share).floor())
        });
        if std::io::stderr().is_terminal() && elapsed >= BAR_AFTER {
            let template = if share.is_some() {
                "{spinner} {prefix} {bar:30} {msg}"
            } else {
                "{spinner} {prefix}, {msg}"
            };
            let bar = bar.get_or_insert_with(|| ProgressBar::new(1000));
            bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
            bar.set_prefix(name.to_owned());
            bar.set_position(share.map_or(0, |(share, _)| (1000.0 * share) as u64));
            bar.set_message(words);
            bar.tick();
        } else if elapsed >= *next_line {
            *next_line = elapsed + LINE_EVERY;
            write_line(&format!("{name}: {words}"));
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

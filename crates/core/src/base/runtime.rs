//! Threads, cancellation and progress.
//!
//! A [`Runtime`] owns a thread pool for the length of one call, so nothing outlives the call and a fork
//! afterwards is safe. Code inside finds the runtime through its thread: long loops call [`checkpoint`]
//! and report to a [`Progress`] without carrying either through every signature. Outside a runtime both do
//! nothing, and work runs on rayon's global pool.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use fearless_simd::Level;

use crate::base::{Error, Result};

/// Hears `(stage, done, total)` as work advances, from any thread. A stage ends with `done == total`.
type Observer = dyn Fn(&str, u64, u64) + Send + Sync;

/// How one call runs: on how many threads, who watches it, and what stops it.
#[derive(Clone, Default)]
pub struct Runtime {
    threads: usize,
    level: Option<Level>,
    observer: Option<Arc<Observer>>,
    cancelled: Arc<AtomicBool>,
    stage_open: Arc<AtomicBool>,
}

thread_local! {
    static CURRENT: OnceCell<Runtime> = const { OnceCell::new() };
    static LEVEL: Cell<Level> = Cell::new(widest_level());
}

/// The processor's widest instruction set. `METAKIN_NO_AVX512` shows how a processor without that one would fare.
fn widest_level() -> Level {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if let Some(avx2) = best.as_avx2().filter(|_| std::env::var_os("METAKIN_NO_AVX512").is_some()) {
        return Level::Avx2(avx2);
    }
    best
}

/// The payload that unwinds a cancelled call.
struct Cancellation;

impl Runtime {
    /// A runtime with this many threads; 0 means one for each core.
    pub fn new(threads: usize) -> Self {
        Self { threads, ..Self::default() }
    }

    /// Reports progress as `(stage, done, total)`, from any thread. A stage ends with `done == total`.
    pub fn observed_by(mut self, observer: impl Fn(&str, u64, u64) + Send + Sync + 'static) -> Self {
        self.observer = Some(Arc::new(observer));
        self
    }

    /// Stops the work soon after `flag` is set.
    pub fn cancelled_by(mut self, flag: Arc<AtomicBool>) -> Self {
        self.cancelled = flag;
        self
    }

    /// Runs `work` on the runtime's threads.
    ///
    /// # Errors
    /// [`Error::Cancelled`] if the work was stopped, [`Error::Setting`] if the threads cannot start.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T> {
        let runtime = self.clone();
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads)
            .stack_size(8 << 20)
            .start_handler(move |_| {
                if let Some(level) = runtime.level {
                    LEVEL.set(level);
                }
                CURRENT.with(|current| drop(current.set(runtime.clone())));
            })
            .build()
            .map_err(|error| {
                Error::Setting(format!("cannot start the threads ({error}); lower --threads"))
            })?;
        catch_unwind(AssertUnwindSafe(|| pool.install(work))).map_err(|payload| {
            if payload.is::<Cancellation>() { Error::Cancelled } else { resume_unwind(payload) }
        })
    }
}

/// Leaves the work if its runtime was cancelled. It costs a few nanoseconds.
pub fn checkpoint() {
    if CURRENT.with(|current| current.get().is_some_and(|runtime| runtime.cancelled.load(Ordering::Relaxed)))
    {
        resume_unwind(Box::new(Cancellation));
    }
}

/// The instruction set that kernels on this thread use.
pub(crate) fn simd_level() -> Level {
    LEVEL.get()
}

/// One stage of work. Only the outermost open stage is reported.
pub struct Progress {
    stage: &'static str,
    /// The stage, and any remark after a comma.
    label: Cow<'static, str>,
    total: u64,
    done: AtomicU64,
    reporting: Option<Runtime>,
}

impl Progress {
    /// Opens a stage of `total` units.
    pub fn start(stage: &'static str, total: u64) -> Self {
        let reporting = CURRENT.with(|current| current.get().cloned()).filter(|runtime| {
            runtime.observer.is_some() && !runtime.stage_open.swap(true, Ordering::Relaxed)
        });
        let progress = Self { stage, label: stage.into(), total, done: AtomicU64::new(0), reporting };
        progress.report(0);
        progress
    }

    /// Progress that nobody hears of, for work whose caller reports its own.
    pub(crate) fn silent() -> Self {
        Self { stage: "", label: "".into(), total: 0, done: AtomicU64::new(0), reporting: None }
    }

    /// Has the observer hear this after the stage's name and a comma, from now on.
    pub(crate) fn remark(&mut self, remark: String) {
        self.label = format!("{}, {remark}", self.stage).into();
    }

    /// Records finished units, and leaves the work if it was cancelled.
    pub fn advance(&self, units: u64) {
        checkpoint();
        self.report(self.done.fetch_add(units, Ordering::Relaxed) + units);
    }

    fn report(&self, done: u64) {
        if let Some(observer) = self.reporting.as_ref().and_then(|runtime| runtime.observer.as_ref()) {
            observer(&self.label, done.min(self.total), self.total);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if *self.done.get_mut() < self.total {
            self.report(self.total);
        }
        if let Some(runtime) = &self.reporting {
            runtime.stage_open.store(false, Ordering::Relaxed);
        }
    }
}

/// Runs `test` once for each instruction set that this machine has.
#[cfg(test)]
pub(crate) fn at_every_simd_level(test: impl Fn() + Sync) {
    let best = Level::new();
    let mut levels = vec![Level::fallback(), best];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels.extend(
        [
            best.as_sse2().map(Level::Sse2),
            best.as_sse4_2().map(Level::Sse4_2),
            best.as_avx2().map(Level::Avx2),
        ]
        .into_iter()
        .flatten(),
    );
    for level in levels {
        eprintln!("at {level:?}");
        Runtime { level: Some(level), ..Runtime::new(2) }.run(&test).unwrap();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    #[test]
    fn a_set_flag_stops_the_work() {
        let flag = Arc::new(AtomicBool::new(false));
        let outcome = Runtime::new(1).cancelled_by(flag.clone()).run(|| {
            checkpoint();
            flag.store(true, Ordering::Relaxed);
            checkpoint();
        });
        assert_eq!(outcome, Err(Error::Cancelled));
    }

    #[test]
    fn only_the_outermost_stage_is_heard() {
        let heard = Arc::new(Mutex::new(Vec::new()));
        let log = heard.clone();
        let runtime = Runtime::new(1)
            .observed_by(move |stage, done, _| log.lock().unwrap().push(format!("{stage} {done}")));
        let work = || {
            let outer = Progress::start("outer", 2);
            Progress::start("inner", 5).advance(5);
            outer.advance(1);
        };
        runtime.run(work).unwrap();
        assert_eq!(*heard.lock().unwrap(), ["outer 0", "outer 1", "outer 2"]);
    }
}

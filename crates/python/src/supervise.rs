//! Long calls: without the interpreter lock, with progress, and open to Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use metakin_api::{Error, Runtime};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::errors::raise;

/// How often the calling thread wakes to check for signals and to show progress.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Runs `work` on threads that end with it, so that a later fork finds none.
///
/// If a signal handler or `progress(stage, done, total)` raises, this returns at once, and the work stops at its
/// next checkpoint.
pub(crate) fn supervised<T: Send + 'static>(
    py: Python<'_>,
    threads: usize,
    progress: Option<&Bound<'_, PyAny>>,
    work: impl FnOnce() -> metakin_api::Result<T> + Send + 'static,
) -> PyResult<T> {
    let (cancelled, latest) = (Arc::new(AtomicBool::new(false)), Arc::new(Mutex::new(None)));
    let observed = latest.clone();
    let runtime =
        Runtime::new(threads).cancelled_by(cancelled.clone()).observed_by(move |stage, done, total| {
            *observed.lock().unwrap_or_else(PoisonError::into_inner) = Some((stage.to_owned(), done, total));
        });
    let (sender, mut receiver) = channel();
    std::thread::Builder::new().spawn(move || sender.send(runtime.run(work)).ok())?;
    loop {
        let waiting = &mut receiver;
        match py.detach(move || waiting.recv_timeout(POLL_INTERVAL)) {
            Ok(outcome) => return outcome.map_err(Error::from).flatten().map_err(raise),
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("metakin met a bug; its message is on standard error"));
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        let report = latest.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let show =
            || progress.zip(report).map_or(Ok(()), |(progress, report)| progress.call1(report).map(drop));
        py.check_signals().and_then(|()| show()).inspect_err(|_| cancelled.store(true, Ordering::Relaxed))?;
    }
}

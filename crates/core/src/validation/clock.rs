//! How long work takes on this machine.

use std::time::{Duration, Instant};

/// Work takes this many nanoseconds until some has been timed. Forecasts of time get the second factor for safety.
const SLOWNESS: f64 = 2.0;
const CAUTION: f64 = 1.5;

/// Tells how long work takes, from the work so far.
pub(crate) struct Clock {
    started: Instant,
    pub work: f64,
    seconds_a_unit: f64,
}

impl Clock {
    pub(super) fn start() -> Self {
        Self { started: Instant::now(), work: 0.0, seconds_a_unit: SLOWNESS * 1e-9 }
    }

    pub(super) fn add(&mut self, work: f64) {
        self.work += work;
        self.seconds_a_unit = self.started.elapsed().as_secs_f64() / self.work;
    }

    /// Whether this much work, if it starts now, is likely to end by the deadline.
    pub(crate) fn allows(&self, work: f64, deadline: Option<Instant>) -> bool {
        let needed =
            Duration::try_from_secs_f64(CAUTION * self.seconds_a_unit * work).unwrap_or(Duration::MAX);
        deadline.is_none_or(|deadline| needed < deadline.saturating_duration_since(Instant::now()))
    }
}

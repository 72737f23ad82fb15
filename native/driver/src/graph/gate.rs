//! Waiting for a whole device while one of its streams is being captured fails, and ruins the capture. So the two take
//! turns.

use std::thread::{self, ThreadId};
use std::time::Duration;

use cuda4j_abi::*;
use parking_lot::{Condvar, Mutex};

use crate::{Error, Result};

/// A capture only describes work, so one that takes this long is probably waiting for the thread that waits for it.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(crate) struct CaptureGate {
    inside: Mutex<Inside>,
    changed: Condvar,
}

#[derive(Default)]
struct Inside {
    capturers: Vec<ThreadId>,
    waits: usize,
    waits_held_back: usize,
}

impl CaptureGate {
    /// Returns what to pass to [`Self::end_capture`].
    pub fn begin_capture(&self) -> ThreadId {
        let (mut inside, thread) = (self.inside.lock(), thread::current().id());
        // A wait that is held back goes next, or overlapping captures could hold it back for ever.
        let blocked =
            |inside: &mut Inside| inside.waits + inside.waits_held_back > 0 && !inside.capturers.contains(&thread);
        self.changed.wait_while_for(&mut inside, blocked, PATIENCE);
        inside.capturers.push(thread);
        thread
    }

    pub fn end_capture(&self, thread: ThreadId) {
        let capturers = &mut self.inside.lock().capturers;
        if let Some(index) = capturers.iter().position(|&capturer| capturer == thread) {
            capturers.swap_remove(index);
        }
        self.changed.notify_all();
    }

    /// Runs `wait` while nothing is being captured.
    pub fn between_captures(&self, wait: impl FnOnce() -> Result<()>) -> Result<()> {
        let mut inside = self.inside.lock();
        if !inside.capturers.is_empty() && !inside.capturers.contains(&thread::current().id()) {
            inside.waits_held_back += 1;
            self.changed.wait_while_for(&mut inside, |inside| !inside.capturers.is_empty(), PATIENCE);
            inside.waits_held_back -= 1;
            self.changed.notify_all();
        }
        if !inside.capturers.is_empty() {
            let cause = "a graph is being captured on it; wait for a stream or an event instead";
            return Err(Error::refused(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, cause));
        }
        inside.waits += 1;
        drop(inside);
        let outcome = wait();
        self.inside.lock().waits -= 1;
        self.changed.notify_all();
        outcome
    }
}

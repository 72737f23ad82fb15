//! Waiting for a whole device while one of its streams is being captured fails, and ruins the capture. So the two
//! exclude each other. Nothing waits here for a capture, whose virtual thread may need the waiter's carrier to go on.

use std::time::Duration;

use cuda4j_abi::*;
use parking_lot::{Condvar, Mutex};

use crate::{Error, Result};

/// A wait that takes this long is probably for work that depends on the thread that wants to capture.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(crate) struct CaptureGate {
    inside: Mutex<Inside>,
    changed: Condvar,
}

#[derive(Default)]
struct Inside {
    captures: usize,
    waits: usize,
}

/// One capture or one wait, until it is dropped.
pub(super) struct Turn {
    gate: &'static CaptureGate,
    is_capture: bool,
}

impl CaptureGate {
    pub(super) fn begin_capture(&'static self) -> Turn {
        let mut inside = self.inside.lock();
        // It counts at once, or releases whose waits overlap could keep it out for as long as they went on.
        inside.captures += 1;
        self.changed.wait_while_for(&mut inside, |inside| inside.waits > 0, PATIENCE);
        Turn { gate: self, is_capture: true }
    }

    /// Runs `wait`, unless a capture has begun or is about to.
    pub fn between_captures(&'static self, wait: impl FnOnce() -> Result<()>) -> Result<()> {
        let mut inside = self.inside.lock();
        if inside.captures > 0 {
            let cause = "a graph is being captured on it; wait for a stream or an event instead";
            return Err(Error::refused(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, cause));
        }
        inside.waits += 1;
        drop(inside);
        let _turn = Turn { gate: self, is_capture: false };
        wait()
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let inside = &mut *self.gate.inside.lock();
        *if self.is_capture { &mut inside.captures } else { &mut inside.waits } -= 1;
        self.gate.changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::thread;
    use std::time::Instant;

    use super::*;

    #[test]
    fn a_capture_is_held_up_only_by_the_waits_that_began_before_it() {
        let gate: &CaptureGate = Box::leak(Box::default());
        let mut capture = None;
        let first_wait = gate.between_captures(|| {
            let began = Instant::now();
            let queued = capture.insert(thread::spawn(|| drop(gate.begin_capture())));
            while gate.between_captures(|| Ok(())).is_ok() {
                assert!(began.elapsed() < PATIENCE / 2, "later waits pass the capture");
                thread::yield_now();
            }
            assert!(!queued.is_finished());
            Ok(())
        });
        first_wait.unwrap();
        capture.unwrap().join().unwrap();
        gate.between_captures(|| Ok(())).unwrap();
    }
}

//! Events: named points in streams, and the times at which they were reached.

use crate::context::Context;
use crate::error::{Error, Result};
use crate::queue::Mark;
use crate::stream::Stream;
use crate::work::Work;
use cuda4j_abi::*;
use parking_lot::Mutex;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

pub struct Event {
    pub context: &'static Context,
    timed: bool,
    latest: Mutex<Option<Recording>>,
}

#[derive(Clone)]
struct Recording {
    mark: Mark,
    time: Arc<OnceLock<Instant>>,
}

impl Event {
    pub fn new(context: &'static Context, timed: bool) -> Self {
        Event { context, timed, latest: Mutex::default() }
    }

    pub fn record(&self, stream: &Stream) -> Result {
        stream.context.check_owns("event", self.context)?;
        let time = Arc::default();
        let mark = stream.submit(Work::Timestamp(Arc::clone(&time)));
        *self.latest.lock() = Some(Recording { mark, time });
        Ok(())
    }

    /// Where the event was last recorded. One that never was counts as reached.
    pub fn mark(&self) -> Option<Mark> {
        self.latest.lock().as_ref().map(|recording| recording.mark.clone())
    }

    pub fn query(&self) -> Result {
        let reached = self.mark().is_none_or(|mark| mark.is_reached());
        self.context.check()?;
        if reached { Ok(()) } else { Err(Error::new(CUDA_ERROR_NOT_READY, "")) }
    }

    pub fn synchronize(&self) -> Result {
        self.mark().inspect(Mark::wait);
        self.context.check()
    }

    pub fn milliseconds_since(&self, start: &Event) -> Result<f32> {
        self.context.check_owns("earlier event", start.context)?;
        self.context.check()?;
        let (start, end) = (start.timed_recording()?, self.timed_recording()?);
        let (Some(&start), Some(&end)) = (start.time.get(), end.time.get()) else {
            return Err(Error::new(CUDA_ERROR_NOT_READY, "an event has not been reached yet"));
        };
        // One of the two saturates to zero.
        Ok((end.duration_since(start).as_secs_f32() - start.duration_since(end).as_secs_f32()) * 1000.0)
    }

    fn timed_recording(&self) -> Result<Recording> {
        if !self.timed {
            return Err(Error::new(CUDA_ERROR_INVALID_HANDLE, "an event was created with timing disabled"));
        }
        self.latest.lock().clone().ok_or_else(|| Error::new(CUDA_ERROR_INVALID_HANDLE, "an event was never recorded"))
    }
}

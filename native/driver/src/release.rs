//! Giving resources back to the driver: never inside a callback, and never from under queued work.

use std::panic::catch_unwind;
use std::sync::LazyLock;
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use crate::callback::{self, Callback, contain};
use crate::sys::Table;
use crate::{Device, Result, System};

/// Captures are brief, and so may be the gaps between them.
const RETRY_AFTER: Duration = Duration::from_millis(1);

impl Device {
    /// Gives a resource back to the driver. Failure is logged, not returned, so that closing always works.
    pub(crate) fn release(&'static self, free: impl FnOnce(&Table) -> Result<()> + Send + 'static) {
        outside_callbacks(move || match self.enter(free) {
            Err(error) if !error.ends_all_work() => {
                log::warn!("{}", error.during(format_args!("release a resource of {self}")));
            }
            _ => {}
        });
    }

    /// As [`Self::release`], after the work queued so far on every device. If that cannot be waited for now, as during
    /// a capture, the release is left to a background thread.
    pub(crate) fn release_when_idle(&'static self, free: impl FnOnce(&Table) -> Result<()> + Send + 'static) {
        outside_callbacks(move || {
            if wait_for_every_device() {
                return self.release(free);
            }
            in_background(move || {
                while !wait_for_every_device() {
                    std::thread::sleep(RETRY_AFTER);
                }
                self.release(free);
            });
        });
    }
}

/// Runs a release now, or in the background if this is a callback.
pub(crate) fn outside_callbacks(release: impl FnOnce() + Send + 'static) {
    if callback::is_inside() { in_background(release) } else { contain(release) }
}

fn in_background(release: impl FnOnce() + Send + 'static) {
    static DEFERRED: LazyLock<Sender<Callback>> = LazyLock::new(|| {
        let (sender, queue) = channel::<Callback>();
        let thread = std::thread::Builder::new().name("cuda4j-release".into());
        if let Err(error) = thread.spawn(move || queue.iter().for_each(contain)) {
            log::error!("what is closed in callbacks and captures will not be released: {error}");
        }
        sender
    });
    let _ = DEFERRED.send(Box::new(release));
}

/// Whether the work is over.
fn wait_for_every_device() -> bool {
    let is_idle = |device: &'static Device| device.synchronize().err().is_none_or(|error| error.ends_all_work());
    let devices = || System::get().map_or(&[][..], System::devices).iter();
    catch_unwind(|| devices().filter(|device| device.is_started()).all(is_idle)).unwrap_or(false)
}

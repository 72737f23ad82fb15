//! Running our code on the driver's callback thread, where a driver call could deadlock.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::sync::mpsc::{Sender, channel};

use cuda4j_abi::*;

use crate::{Error, Result};

pub(crate) type Callback = Box<dyn FnOnce() + Send>;

thread_local! {
    static INSIDE: Cell<bool> = const { Cell::new(false) };
}

/// What the driver calls.
///
/// # Safety
/// `callback` came from `Box::<Callback>::into_raw`, and is passed here once.
pub(crate) unsafe extern "C" fn trampoline(_: CUstream, _: CUresult, callback: *mut c_void) {
    // SAFETY: the caller's promise.
    run_inside(unsafe { Box::from_raw(callback.cast::<Callback>()) });
}

/// Runs `callback` for the driver, refusing any driver call that it makes.
pub(crate) fn run_inside(callback: impl FnOnce()) {
    INSIDE.set(true);
    contain(callback);
    INSIDE.set(false);
}

#[inline]
pub(crate) fn refuse_inside() -> Result<()> {
    if INSIDE.get() {
        let cause = "CUDA calls are not permitted inside a stream callback; hand the work to another thread";
        return Err(Error::refused(CUDA_ERROR_NOT_PERMITTED, cause));
    }
    Ok(())
}

/// Runs a release now, or in the background if this is a callback.
pub(crate) fn outside(release: impl FnOnce() + Send + 'static) {
    if INSIDE.get() { in_background(release) } else { contain(release) }
}

pub(crate) fn in_background(release: impl FnOnce() + Send + 'static) {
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

/// The panic hook has reported a panic already. It must not unwind into the driver, nor out of a `drop`, where a second
/// one would abort the process.
fn contain(work: impl FnOnce()) {
    let _ = catch_unwind(AssertUnwindSafe(work));
}

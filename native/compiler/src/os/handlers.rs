//! Keeps NVIDIA's compilers away from the process's signals and its exit.
//!
//! NVRTC's front end was once a program of its own. While it compiles it takes over SIGINT and SIGTERM, so that the
//! JVM's shutdown hooks would not run, and it replaces the JVM's handler of SIGXFSZ for good. No option stops that, and
//! putting the handlers back afterwards would leave the gap.
//!
//! `exit` runs the compilers' static destructors while other threads go on, which crashes a compilation in progress. So
//! they may register no more once they are loaded, and a handler of ours runs before those that they have.

use std::ffi::{c_int, c_void};
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use libc::sighandler_t;

use super::imports::redirect;
use super::keep_loaded;

/// How long an exit waits for compilations, before it skips the remaining handlers instead.
const PATIENCE: Duration = Duration::from_secs(1);

struct Compilations {
    running: usize,
    exiting: bool,
}

static COMPILATIONS: Mutex<Compilations> = Mutex::new(Compilations { running: 0, exiting: false });
static CHANGED: Condvar = Condvar::new();

unsafe extern "C" {
    /// Unlike `atexit`, this tells the handler the status.
    fn on_exit(handler: extern "C" fn(c_int, *mut c_void), data: *mut c_void) -> c_int;
}

/// Applies to the library that holds `function`, which has just been loaded.
///
/// # Safety
/// That library stays loaded.
pub unsafe fn shield_handlers_from(function: *const c_void) {
    keep_loaded(ignore_signal as *const c_void);
    // SAFETY: the caller's promise; the stubs have the types of what they replace, and stay loaded with the handler.
    unsafe {
        redirect(function, c"signal", ignore_signal as *const c_void);
        redirect(function, c"__cxa_atexit", ignore_destructor as *const c_void);
        on_exit(before_destructors, std::ptr::null_mut());
    }
}

extern "C" fn ignore_signal(_signal: c_int, _handler: sighandler_t) -> sighandler_t {
    libc::SIG_DFL
}

extern "C" fn ignore_destructor(_destructor: *mut c_void, _object: *mut c_void, _library: *mut c_void) -> c_int {
    0
}

extern "C" fn before_destructors(status: c_int, _: *mut c_void) {
    let mut compilations = COMPILATIONS.lock().unwrap();
    compilations.exiting = true;
    if CHANGED.wait_timeout_while(compilations, PATIENCE, |it| it.running > 0).unwrap().1.timed_out() {
        // SAFETY: null stands for every open file, and the process is ending anyway.
        unsafe {
            libc::fflush(std::ptr::null_mut());
            libc::_exit(status);
        }
    }
}

/// Runs a compilation, which must not panic. One that comes during the exit never starts.
pub fn apart_from_exit<T>(compile: impl FnOnce() -> T) -> T {
    CHANGED.wait_while(COMPILATIONS.lock().unwrap(), |it| it.exiting).unwrap().running += 1;
    let outcome = compile();
    COMPILATIONS.lock().unwrap().running -= 1;
    CHANGED.notify_all();
    outcome
}

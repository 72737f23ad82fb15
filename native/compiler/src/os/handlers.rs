//! Keeps NVIDIA's compilers away from the process's signals and its exit.
//!
//! NVRTC's front end was once a program of its own. While it compiles it takes over SIGINT and SIGTERM, so that the
//! JVM's shutdown hooks would not run, and it replaces the JVM's handler of SIGXFSZ for good. No option stops that, and
//! putting the handlers back afterwards would leave the gap.
//!
//! `exit` runs the compilers' static destructors while other threads go on, which crashes a compilation in progress, or
//! the constructors of one that is being loaded. So they may register none. A copy that someone else loaded has done so
//! already, and a handler of ours runs before those.

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::{Condvar, Mutex, Once};
use std::time::Duration;

use libc::sighandler_t;
use libloading::os::unix::Library;

use super::early;
use super::imports::LinkMap;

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

/// Loads a compiler. Call it [`apart_from_exit`].
///
/// # Safety
/// As for [`Library::new`], and the library must stay loaded.
pub unsafe fn open_shielded(path: &Path) -> Result<libloading::Library, libloading::Error> {
    static PREPARED: Once = Once::new();
    // SAFETY: the caller's promise; and the handler stays loaded.
    unsafe {
        PREPARED.call_once(|| {
            stay_loaded();
            on_exit(before_destructors, std::ptr::null_mut());
        });
        let _held = early::load(path, before_constructors);
        let handle = Library::new(path)?.into_raw();
        if let Some(library) = LinkMap::of(handle) {
            shield(library);
        }
        // Handlers run in reverse, so this one precedes any destructors that were registered after all.
        on_exit(before_destructors, std::ptr::null_mut());
        Ok(Library::from_raw(handle).into())
    }
}

/// Keeps our handler and stubs mapped, even if the class loader that brought them is collected.
fn stay_loaded() {
    // SAFETY: this library is loaded already, so nothing runs, and its name is a C string.
    unsafe {
        let name = LinkMap::holding(stay_loaded as *const c_void).map(|ours| CStr::from_ptr(ours.name).to_bytes());
        std::mem::forget(Library::open(name.map(OsStr::from_bytes), libc::RTLD_LAZY | libc::RTLD_NOLOAD));
    }
}

extern "C" fn before_constructors() {
    // SAFETY: only `early::load` calls this.
    if let Some(library) = unsafe { early::library_being_loaded() } {
        shield(library);
    }
}

fn shield(library: &LinkMap) {
    // SAFETY: the stubs have the types of what they replace, and stay loaded.
    unsafe {
        library.redirect(c"signal", ignore_signal as *const c_void);
        library.redirect(c"__cxa_atexit", ignore_destructor as *const c_void);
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

/// Runs a load or a compilation, which must not panic. One that comes during the exit never starts.
pub fn apart_from_exit<T>(compile: impl FnOnce() -> T) -> T {
    CHANGED.wait_while(COMPILATIONS.lock().unwrap(), |it| it.exiting).unwrap().running += 1;
    let outcome = compile();
    COMPILATIONS.lock().unwrap().running -= 1;
    CHANGED.notify_all();
    outcome
}

//! NVTX 3, which is a protocol and needs no library: a profiler names its own in `NVTX_INJECTION64_PATH`, and that
//! writes its functions into tables that we hand it.

use std::ffi::CString;
use std::ptr::{null, null_mut};
use std::sync::LazyLock;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;

use cuda4j_abi::*;
use libloading::Library;

// From nvtxTypes.h.
const VERSION: u32 = 3;
const CALLBACKS_TABLE: u32 = 1;
const VERSION_TABLE: u32 = 3;
/// How many functions each module has, counting an unused first. Modules are numbered from 1, the core.
const MODULE_SIZES: [usize; 6] = [16, 9, 15, 7, 16, 7];
const RANGE_START_A: usize = 5;
const RANGE_END: usize = 7;

type Slot = AtomicPtr<c_void>;

static SLOTS: [[Slot; 16]; 6] = [const { [const { Slot::new(null_mut()) }; 16] }; 6];
/// Each module's pointers to its slots, with null before and after.
static TABLES: LazyLock<[[Option<&Slot>; 17]; 6]> = LazyLock::new(|| {
    let slot = |module: usize, index| (1..MODULE_SIZES[module]).contains(&index).then(|| &SLOTS[module][index]);
    std::array::from_fn(|module| std::array::from_fn(|index| slot(module, index)))
});

#[repr(C)]
struct Callbacks {
    bytes: usize,
    module_table: unsafe extern "C" fn(u32, *mut *const c_void, *mut c_uint) -> c_int,
}

#[repr(C)]
struct Version {
    bytes: usize,
    version: u32,
    reserved: u32,
    set_injection_version: extern "C" fn(u32),
}

unsafe extern "C" fn module_table(module: u32, table: *mut *const c_void, size: *mut c_uint) -> c_int {
    let index = (module as usize).wrapping_sub(1);
    let Some(found) = TABLES.get(index) else { return 0 };
    // SAFETY: each result is null or a place to write.
    unsafe {
        table.as_mut().into_iter().for_each(|table| *table = found.as_ptr().cast());
        size.as_mut().into_iter().for_each(|size| *size = MODULE_SIZES[index] as c_uint);
    }
    1
}

extern "C" fn export_table(id: u32) -> *const c_void {
    extern "C" fn set_injection_version(_: u32) {}
    static CALLBACKS: Callbacks = Callbacks { bytes: size_of::<Callbacks>(), module_table };
    static OURS: Version =
        Version { bytes: size_of::<Version>(), version: VERSION, reserved: 0, set_injection_version };
    match id {
        CALLBACKS_TABLE => (&raw const CALLBACKS).cast(),
        VERSION_TABLE => (&raw const OURS).cast(),
        _ => null(),
    }
}

struct Profiler {
    start: unsafe extern "C" fn(*const c_char) -> u64,
    end: unsafe extern "C" fn(u64),
}

static PROFILER: LazyLock<Option<Profiler>> = LazyLock::new(|| {
    type Initialize = unsafe extern "C" fn(extern "C" fn(u32) -> *const c_void) -> c_int;
    let path = std::env::var_os("NVTX_INJECTION64_PATH").filter(|path| !path.is_empty())?;
    // SAFETY: the variable names a profiler's library, which fills each slot with the function that NVTX declares.
    unsafe {
        let initialize = Library::new(&path)
            .and_then(|library| Box::leak(Box::new(library)).get::<Initialize>("InitializeInjectionNvtx2"))
            .inspect_err(|error| log::warn!("cannot send ranges to the profiler {}: {error}", path.display()));
        let core = &SLOTS[0];
        (initialize.ok()?(export_table) != 0).then_some(())?;
        Some(Profiler {
            start: std::mem::transmute::<*mut c_void, Option<unsafe extern "C" fn(*const c_char) -> u64>>(
                core[RANGE_START_A].load(Relaxed),
            )?,
            end: std::mem::transmute::<*mut c_void, Option<unsafe extern "C" fn(u64)>>(core[RANGE_END].load(Relaxed))?,
        })
    }
});

pub(super) fn is_attached() -> bool {
    PROFILER.is_some()
}

/// Unlike pushed ranges, these may end on any thread, as a virtual thread's do.
pub(super) fn start(name: &str) -> u64 {
    let name = CString::new(name.replace('\0', " ")).unwrap_or_default();
    // SAFETY: the name is terminated, and the profiler copies it.
    PROFILER.as_ref().map_or(0, |profiler| unsafe { (profiler.start)(name.as_ptr()) })
}

pub(super) fn end(id: u64) {
    if let Some(profiler) = &*PROFILER {
        // SAFETY: takes only a number.
        unsafe { (profiler.end)(id) };
    }
}

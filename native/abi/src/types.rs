//! The driver's handles and other plain types.

pub use std::ffi::{c_char, c_int, c_uint, c_ulonglong, c_void};

use crate::CUresult;

/// A device, as `cuDeviceGet` names it.
pub type CUdevice = c_int;
/// An address in the unified address space.
pub type CUdeviceptr = u64;
/// Physical memory, or a multicast object.
pub type CUmemGenericAllocationHandle = u64;
/// What a kernel names a texture by.
pub type CUtexObject = u64;
/// What a kernel names a surface by.
pub type CUsurfObject = u64;
/// What `cuStreamAddCallback` calls.
pub type CUstreamCallback = Option<unsafe extern "C" fn(stream: CUstream, status: CUresult, userData: *mut c_void)>;
/// What `cuLaunchHostFunc` calls.
pub type CUhostFn = Option<unsafe extern "C" fn(userData: *mut c_void)>;
/// What `cuDeviceRegisterAsyncNotification` calls.
pub type CUasyncCallback =
    Option<unsafe extern "C" fn(*mut crate::CUasyncNotificationInfo, userData: *mut c_void, CUasyncCallbackHandle)>;
/// Tells the occupancy calculator how much dynamic shared memory a block of some size needs.
pub type CUoccupancyB2DSize = Option<unsafe extern "C" fn(threads: c_int) -> usize>;
/// A union of 64 bytes, as its words.
pub type CUlaunchAttributeValue = [u64; 8];
/// The value that a kernel sets to steer a conditional node.
pub type CUgraphConditionalHandle = u64;

/// The device number that means the host, in prefetches and advice.
pub const CU_DEVICE_CPU: CUdevice = -1;

macro_rules! handles {
    ($($name:ident),* $(,)?) => {
        $(
            /// An opaque pointer of the driver's, held as a number because nothing on this side follows it.
            #[repr(transparent)]
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub struct $name(pub usize);
        )*

        /// The names of the opaque pointer types.
        pub const HANDLES: &[&str] = &[$(stringify!($name)),*];
    };
}

handles! {
    CUarray,
    CUasyncCallbackHandle,
    CUcontext,
    CUdevResourceDesc,
    CUevent,
    CUexternalMemory,
    CUexternalSemaphore,
    CUfunction,
    CUgraph,
    CUgraphExec,
    CUgraphNode,
    CUgraphicsResource,
    CUgreenCtx,
    CUkernel,
    CUlibrary,
    CUlinkState,
    CUmemoryPool,
    CUmipmappedArray,
    CUmodule,
    CUstream,
    CUsurfref,
    CUtexref,
    CUuserObject,
}

//! The driver's handles and other plain types.

pub use std::ffi::{c_char, c_int, c_uint, c_void};

use crate::CUresult;

/// A device, as `cuDeviceGet` names it.
pub type CUdevice = c_int;
/// An address in the unified address space.
pub type CUdeviceptr = u64;
/// What `cuStreamAddCallback` calls.
pub type CUstreamCallback = Option<unsafe extern "C" fn(stream: CUstream, status: CUresult, userData: *mut c_void)>;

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

handles!(CUcontext, CUevent, CUfunction, CUlinkState, CUmodule, CUstream, CUsurfref, CUtexref);

//! The driver's structs. A field whose name starts with `_` is padding, or stands for the unused members of a union.

use crate::reflection::{NoPointer, Type, declaration};
use crate::*;

/// A struct's name and size, and each field's name, offset and size.
pub type Layout = (&'static str, usize, &'static [(&'static str, usize, usize)]);

macro_rules! structs {
    ($($name:ident { $($field:ident: $type:ty),* $(,)? })*) => {
        $(
            #[repr(C)]
            #[derive(Clone, Copy, Debug)]
            pub struct $name {
                $(pub $field: $type,)*
            }

            impl Default for $name {
                fn default() -> Self {
                    // SAFETY: every field is a number or a raw pointer, for which zero is a value.
                    unsafe { std::mem::zeroed() }
                }
            }
        )*

        /// Every struct.
        pub const STRUCTS: &[Layout] = &[$((
            stringify!($name),
            size_of::<$name>(),
            &[$((stringify!($field), std::mem::offset_of!($name, $field), size_of::<$type>())),*],
        )),*];

        /// The fields of each of [`STRUCTS`].
        pub static FIELDS: &[&[Declaration]] = &[$(&[$(declaration!($field: $type)),*]),*];
    };
}

structs! {
    // Memory
    CUmemLocation { r#type: CUmemLocationType, id: c_int }
    CUmemPoolProps {
        allocType: CUmemAllocationType, handleTypes: CUmemAllocationHandleType, location: CUmemLocation,
        win32SecurityAttributes: *mut c_void, maxSize: usize, _reserved: [u8; 56],
    }
    CUDA_MEMCPY3D {
        srcXInBytes: usize, srcY: usize, srcZ: usize, srcLOD: usize, srcMemoryType: CUmemorytype,
        srcHost: *const c_void, srcDevice: CUdeviceptr, srcArray: CUarray, _reserved0: usize, srcPitch: usize,
        srcHeight: usize,
        dstXInBytes: usize, dstY: usize, dstZ: usize, dstLOD: usize, dstMemoryType: CUmemorytype,
        dstHost: *mut c_void, dstDevice: CUdeviceptr, dstArray: CUarray, _reserved1: usize, dstPitch: usize,
        dstHeight: usize,
        WidthInBytes: usize, Height: usize, Depth: usize,
    }

    // Launches
    CUlaunchAttribute { id: CUlaunchAttributeID, _pad: u32, value: CUlaunchAttributeValue }
    CUaccessPolicyWindow {
        base_ptr: *mut c_void, num_bytes: usize, hitRatio: f32, hitProp: CUaccessProperty, missProp: CUaccessProperty,
    }
    CUlaunchConfig {
        gridDimX: c_uint, gridDimY: c_uint, gridDimZ: c_uint, blockDimX: c_uint, blockDimY: c_uint, blockDimZ: c_uint,
        sharedMemBytes: c_uint, hStream: CUstream, attrs: *mut CUlaunchAttribute, numAttrs: c_uint,
    }

    // Graphs
    CUDA_KERNEL_NODE_PARAMS {
        func: CUfunction, gridDimX: c_uint, gridDimY: c_uint, gridDimZ: c_uint, blockDimX: c_uint, blockDimY: c_uint,
        blockDimZ: c_uint, sharedMemBytes: c_uint, kernelParams: *mut *mut c_void, extra: *mut *mut c_void,
        kern: CUkernel, ctx: CUcontext,
    }
    CUDA_MEM_ALLOC_NODE_PARAMS {
        poolProps: CUmemPoolProps, accessDescs: *const c_void, accessDescCount: usize, bytesize: usize,
        dptr: CUdeviceptr,
    }
    CUDA_CONDITIONAL_NODE_PARAMS {
        handle: CUgraphConditionalHandle, r#type: CUgraphConditionalNodeType, size: c_uint, phGraph_out: *mut CUgraph,
        ctx: CUcontext,
    }
    CUgraphNodeParams {
        r#type: CUgraphNodeType, _reserved0: [c_int; 3], conditional: CUDA_CONDITIONAL_NODE_PARAMS, _rest: [u64; 26],
    }
    CUgraphExecUpdateResultInfo { result: CUgraphExecUpdateResult, errorNode: CUgraphNode, errorFromNode: CUgraphNode }
}

//! The driver's structs. A field whose name starts with `_` is padding, or stands for the unused members of a union.
//! Rust does not zero padding that has no field, which matters where another member of a union lies over it.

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
        srcXInBytes: usize, srcY: usize, srcZ: usize, srcLOD: usize, srcMemoryType: CUmemorytype, _pad0: u32,
        srcHost: *const c_void, srcDevice: CUdeviceptr, srcArray: CUarray, _reserved0: usize, srcPitch: usize,
        srcHeight: usize,
        dstXInBytes: usize, dstY: usize, dstZ: usize, dstLOD: usize, dstMemoryType: CUmemorytype, _pad1: u32,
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

    // Virtual memory and sharing. The first word of a `handle` is a descriptor, and of `params` a semaphore's value.
    CUmemAllocationProp {
        r#type: CUmemAllocationType, requestedHandleTypes: CUmemAllocationHandleType, location: CUmemLocation,
        win32HandleMetaData: *mut c_void, allocFlags: [u8; 8],
    }
    CUmemAccessDesc { location: CUmemLocation, flags: CUmemAccess_flags }
    CUmulticastObjectProp { numDevices: c_uint, size: usize, handleTypes: c_ulonglong, flags: c_ulonglong }
    CUuuid { bytes: [u8; 16] }
    CUipcMemHandle { reserved: [u8; 64] }
    CUipcEventHandle { reserved: [u8; 64] }
    CUmemPoolPtrExportData { reserved: [u8; 64] }
    CUDA_EXTERNAL_MEMORY_HANDLE_DESC {
        r#type: CUexternalMemoryHandleType, handle: [u64; 2], size: c_ulonglong, flags: c_uint, _reserved: [c_uint; 16],
    }
    CUDA_EXTERNAL_MEMORY_BUFFER_DESC { offset: c_ulonglong, size: c_ulonglong, flags: c_uint, _reserved: [c_uint; 16] }
    CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC {
        r#type: CUexternalSemaphoreHandleType, handle: [u64; 2], flags: c_uint, _reserved: [c_uint; 16],
    }
    CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS { params: [u64; 9], flags: c_uint, _reserved: [c_uint; 16] }
    CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS { params: [u64; 9], flags: c_uint, _reserved: [c_uint; 16] }

    // Control
    CUdevResource { r#type: CUdevResourceType, _internal: [u32; 23], sm__smCount: c_uint, _rest: [u32; 11] }
    CUstreamBatchMemOpParams {
        operation: CUstreamBatchMemOpType, memoryBarrier__flags: c_uint, waitValue__address: CUdeviceptr,
        waitValue__value64: u64, waitValue__flags: c_uint, _rest: [u32; 5],
    }
    CUasyncNotificationInfo { r#type: CUasyncNotificationType, info__overBudget__bytesOverBudget: u64 }

    // Arrays and textures. `a__b` is the member `a.b`.
    CUDA_ARRAY_DESCRIPTOR { Width: usize, Height: usize, Format: CUarray_format, NumChannels: c_uint }
    CUDA_ARRAY3D_DESCRIPTOR {
        Width: usize, Height: usize, Depth: usize, Format: CUarray_format, NumChannels: c_uint, Flags: c_uint,
    }
    // The union's other members overlay `pitch2D`: an array is in `devPtr`, and a linear size in `width`.
    CUDA_RESOURCE_DESC {
        resType: CUresourcetype, res__pitch2D__devPtr: CUdeviceptr, res__pitch2D__format: CUarray_format,
        res__pitch2D__numChannels: c_uint, res__pitch2D__width: usize, res__pitch2D__height: usize,
        res__pitch2D__pitchInBytes: usize, _rest: [u64; 11], flags: c_uint,
    }
    CUDA_TEXTURE_DESC {
        addressMode: [CUaddress_mode; 3], filterMode: CUfilter_mode, flags: c_uint, maxAnisotropy: c_uint,
        mipmapFilterMode: CUfilter_mode, mipmapLevelBias: f32, minMipmapLevelClamp: f32, maxMipmapLevelClamp: f32,
        borderColor: [f32; 4], _reserved: [c_int; 12],
    }
    CUDA_RESOURCE_VIEW_DESC {
        format: CUresourceViewFormat, width: usize, height: usize, depth: usize, firstMipmapLevel: c_uint,
        lastMipmapLevel: c_uint, firstLayer: c_uint, lastLayer: c_uint, _reserved: [c_uint; 16],
    }
    CUDA_ARRAY_SPARSE_PROPERTIES {
        tileExtent: [c_uint; 3], miptailFirstLevel: c_uint, miptailSize: c_ulonglong, flags: c_uint,
        _reserved: [c_uint; 4],
    }
    CUDA_ARRAY_MEMORY_REQUIREMENTS { size: usize, alignment: usize, _reserved: [c_uint; 4] }
    CUarrayMapInfo {
        resourceType: CUresourcetype, resource: u64, subresourceType: CUarraySparseSubresourceType,
        subresource: [u64; 4], memOperationType: CUmemOperationType, memHandleType: CUmemHandleType,
        memHandle: CUmemGenericAllocationHandle, offset: c_ulonglong, deviceBitMask: c_uint, flags: c_uint,
        _reserved: [c_uint; 2],
    }
    CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC {
        offset: c_ulonglong, arrayDesc: CUDA_ARRAY3D_DESCRIPTOR, numLevels: c_uint, _reserved: [c_uint; 16],
    }
    CUtensorMap { opaque: [u64; 16] }

    // Graphs
    CUgraphEdgeData { from_port: u8, to_port: u8, r#type: u8, _reserved: [u8; 5] }
    CUDA_MEMCPY_NODE_PARAMS { flags: c_int, _reserved: c_int, copyCtx: CUcontext, copyParams: CUDA_MEMCPY3D }
    CUDA_MEMSET_NODE_PARAMS {
        dst: CUdeviceptr, pitch: usize, value: c_uint, elementSize: c_uint, width: usize, height: usize,
    }
    CUDA_MEMSET_NODE_PARAMS_v2 {
        dst: CUdeviceptr, pitch: usize, value: c_uint, elementSize: c_uint, width: usize, height: usize, ctx: CUcontext,
    }
    CUDA_HOST_NODE_PARAMS { r#fn: *mut c_void, userData: *mut c_void }
    CUDA_EXT_SEM_SIGNAL_NODE_PARAMS {
        extSemArray: *mut CUexternalSemaphore, paramsArray: *const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS,
        numExtSems: c_uint, _pad: u32,
    }
    CUDA_EXT_SEM_WAIT_NODE_PARAMS {
        extSemArray: *mut CUexternalSemaphore, paramsArray: *const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS,
        numExtSems: c_uint, _pad: u32,
    }
    CUDA_BATCH_MEM_OP_NODE_PARAMS {
        ctx: CUcontext, count: c_uint, _pad0: u32, paramArray: *mut CUstreamBatchMemOpParams, flags: c_uint, _pad1: u32,
    }
    CUDA_KERNEL_NODE_PARAMS {
        func: CUfunction, gridDimX: c_uint, gridDimY: c_uint, gridDimZ: c_uint, blockDimX: c_uint, blockDimY: c_uint,
        blockDimZ: c_uint, sharedMemBytes: c_uint, _pad: u32, kernelParams: *mut *mut c_void,
        extra: *mut *mut c_void, kern: CUkernel, ctx: CUcontext,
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

//! `CudaException.code`, which follows the CUDA runtime's numbering from before version 10.1.

use cuda4j_abi::*;
use cuda4j_driver::System;

/// Which of NVIDIA's two APIs OpenJ9 uses for an operation. That decides the code of a status with no old number.
#[derive(Clone, Copy)]
pub enum Numbering {
    Runtime,
    Driver,
}

const EVERY_OPERATION: &[(CUresult, i32)] = &[
    (CUDA_SUCCESS, 0),
    (CUDA_ERROR_INVALID_VALUE, 11),
    (CUDA_ERROR_OUT_OF_MEMORY, 2),
    (CUDA_ERROR_PROFILER_DISABLED, 55),
    (CUDA_ERROR_NO_DEVICE, 38),
    (CUDA_ERROR_INVALID_DEVICE, 10),
    (CUDA_ERROR_INVALID_IMAGE, 47),
    (CUDA_ERROR_UNMAP_FAILED, 15),
    (CUDA_ERROR_NO_BINARY_FOR_GPU, 48),
    (CUDA_ERROR_ECC_UNCORRECTABLE, 39),
    (CUDA_ERROR_UNSUPPORTED_LIMIT, 42),
    (CUDA_ERROR_PEER_ACCESS_UNSUPPORTED, 64),
    (CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND, 40),
    (CUDA_ERROR_SHARED_OBJECT_INIT_FAILED, 41),
    (CUDA_ERROR_OPERATING_SYSTEM, 63),
    (CUDA_ERROR_INVALID_HANDLE, 33),
    (CUDA_ERROR_NOT_READY, 34),
    (CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, 7),
    (CUDA_ERROR_LAUNCH_TIMEOUT, 6),
    (CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, 50),
    (CUDA_ERROR_PEER_ACCESS_NOT_ENABLED, 51),
    (CUDA_ERROR_ASSERT, 59),
    (CUDA_ERROR_TOO_MANY_PEERS, 60),
    (CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, 61),
    (CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, 62),
    (CUDA_ERROR_LAUNCH_FAILED, 4),
    (CUDA_ERROR_NOT_PERMITTED, 70),
    (CUDA_ERROR_NOT_SUPPORTED, 71),
    (CUDA_ERROR_UNKNOWN, 30),
];

const RUNTIME_OPERATIONS: &[(CUresult, i32)] = &[
    (CUDA_ERROR_DEINITIALIZED, 29),
    (CUDA_ERROR_MAP_FAILED, 14),
    (CUDA_ERROR_CONTEXT_ALREADY_IN_USE, 54),
    (CUDA_ERROR_PRIMARY_CONTEXT_ACTIVE, 36),
];

impl Numbering {
    pub fn code(self, status: CUresult) -> i32 {
        let find = |table: &[(CUresult, i32)]| table.iter().find(|entry| entry.0 == status).map(|entry| entry.1);
        find(EVERY_OPERATION).unwrap_or_else(|| match self {
            Numbering::Runtime => find(RUNTIME_OPERATIONS).unwrap_or(status as i32),
            Numbering::Driver => -(status as i32),
        })
    }
}

/// What a `query` method returns.
pub fn query_code(outcome: cuda4j_driver::Result<()>) -> i32 {
    outcome.map_or_else(|error| Numbering::Runtime.code(error.status()), |()| 0)
}

/// The text for a code, if it has one.
pub fn message(code: i32) -> Option<String> {
    let renumbered = EVERY_OPERATION.iter().chain(RUNTIME_OPERATIONS).find(|entry| entry.1 == code);
    let status = match (renumbered, code) {
        (Some(&(status, _)), _) => status,
        // Below 100 the old numbers and the driver's agree only here.
        (None, ..0 | 3 | 46 | 100..) => code.unsigned_abs(),
        (None, _) => return None,
    };
    let without_a_driver = || match status {
        CUDA_SUCCESS => Some("no error"),
        CUDA_ERROR_NO_DEVICE => Some("no CUDA-capable device is detected"),
        CUDA_ERROR_NOT_FOUND => Some("named symbol not found"),
        _ => status_name(status),
    };
    System::get().ok().and_then(|system| system.describe(status)).or_else(|| without_a_driver().map(str::to_owned))
}

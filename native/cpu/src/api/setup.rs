use super::*;
use crate::error::c_string;
use std::collections::HashMap;
use std::ffi::CString;
use std::ptr;
use std::sync::LazyLock;

/// The CUDA version whose behaviour and PTX this driver follows.
const VERSION: c_int = 13000;

/// Each status's name and description.
static TEXTS: LazyLock<HashMap<CUresult, [CString; 2]>> = LazyLock::new(|| {
    STATUSES.iter().map(|&(name, status)| (status, [c_string(name), c_string(&description(name, status))])).collect()
});

pub fn cuInit(flags: c_uint) -> Result {
    check_flags(flags, 0)?;
    crate::driver::initialize()
}

pub fn cuDriverGetVersion(version: Out<c_int>) -> Result {
    version.set(VERSION)
}

pub fn cuGetErrorName(status: CUresult, name: Out<*const c_char>) -> Result {
    give_text(TEXTS.get(&status).map(|[name, _]| name), name)
}

pub fn cuGetErrorString(status: CUresult, text: Out<*const c_char>) -> Result {
    give_text(TEXTS.get(&status).map(|[_, description]| description), text)
}

fn give_text(text: Option<&'static CString>, out: Out<*const c_char>) -> Result {
    out.set(text.map_or(ptr::null(), |text| text.as_ptr()))?;
    text.map(drop).ok_or_else(|| Error::invalid_value("unknown status"))
}

/// The statuses that programs look for read as the real driver's do. For the rest, the name says enough.
fn description(name: &str, status: CUresult) -> String {
    match status {
        CUDA_SUCCESS => "no error",
        CUDA_ERROR_INVALID_VALUE => "invalid argument",
        CUDA_ERROR_NO_DEVICE => "no CUDA-capable device is detected",
        CUDA_ERROR_INVALID_DEVICE => "invalid device ordinal",
        CUDA_ERROR_NO_BINARY_FOR_GPU => "no binary for this device",
        CUDA_ERROR_INVALID_PTX => "invalid PTX",
        CUDA_ERROR_NOT_FOUND => "named symbol not found",
        CUDA_ERROR_ILLEGAL_ADDRESS => "an illegal memory access was encountered",
        CUDA_ERROR_ASSERT => "device-side assert triggered",
        _ => return name.trim_start_matches("CUDA_ERROR_").replace('_', " ").to_lowercase(),
    }
    .into()
}

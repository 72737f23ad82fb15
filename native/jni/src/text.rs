//! Strings and byte arrays from Java.

use std::ffi::CString;

use cuda4j_abi::CUDA_ERROR_OUT_OF_MEMORY;
use cuda4j_driver::Error;
use jni::Env;
use jni::objects::{JByteArray, JString};

use crate::boundary::Result;

/// A name as the driver takes it. Modified UTF-8 has no NUL inside, whatever the string holds.
pub fn c_name(env: &Env, name: &JString) -> Result<CString> {
    Ok(name.mutf8_chars(env)?.as_cstr().to_owned())
}

pub fn bytes(env: &Env, array: &JByteArray) -> Result<Vec<u8>> {
    let length = array.len(env)?;
    let mut bytes = bytemuck::try_zeroed_vec::<u8>(length).map_err(|()| {
        Error::refused(CUDA_ERROR_OUT_OF_MEMORY, format_args!("no host memory to copy {length} bytes"))
    })?;
    array.get_region(env, 0, bytemuck::cast_slice_mut(&mut bytes))?;
    Ok(bytes)
}

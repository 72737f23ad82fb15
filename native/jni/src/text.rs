//! Strings and byte arrays from and to Java.

use std::ffi::CString;

use cuda4j_abi::CUDA_ERROR_OUT_OF_MEMORY;
use cuda4j_driver::Error;
use jni::Env;
use jni::objects::{JByteArray, JObjectArray, JString};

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

pub fn optional(env: &Env, text: &JString) -> Result<Option<String>> {
    Ok(if text.is_null() { None } else { Some(text.try_to_string(env)?) })
}

pub fn new_optional<'local>(env: &mut Env<'local>, text: Option<String>) -> Result<JString<'local>> {
    Ok(text.map(|text| env.new_string(text)).transpose()?.unwrap_or_default())
}

pub fn strings(env: &mut Env, array: &JObjectArray<JString>) -> Result<Vec<String>> {
    (0..array.len(env)?)
        .map(|index| env.with_local_frame(1, |env| Ok(array.get_element(env, index)?.try_to_string(env)?)))
        .collect()
}

pub fn new_strings<'local>(
    env: &mut Env<'local>,
    texts: &[impl AsRef<str>],
) -> Result<JObjectArray<'local, JString<'local>>> {
    let array = JObjectArray::<JString>::new(env, texts.len(), JString::null())?;
    for (index, text) in texts.iter().enumerate() {
        let element = env.new_string(text)?;
        array.set_element(env, index, &element)?;
        env.delete_local_ref(element);
    }
    Ok(array)
}

//! Strings and byte arrays from and to Java.

use std::ffi::CString;

use cuda4j_abi::CUDA_ERROR_OUT_OF_MEMORY;
use cuda4j_driver::Error;
use jni::Env;
use jni::objects::{JByteArray, JObjectArray, JString};

use crate::boundary::Result;

/// A name or path as the driver takes it: in UTF-8, which JNI's own form is not beyond U+FFFF. Only a NUL keeps that
/// form, so that it cannot cut the name short.
pub fn c_name(env: &Env, name: &JString) -> Result<CString> {
    let name = name.try_to_string(env)?;
    let bytes = Vec::from_iter(name.split('\0').map(str::as_bytes)).join(&b"\xC0\x80"[..]);
    Ok(CString::new(bytes).expect("no NUL is left"))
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

pub fn new_optional<'local>(env: &mut Env<'local>, text: Option<impl AsRef<str>>) -> Result<JString<'local>> {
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

//! Direct NIO buffers. JNI's calls take one of any element type, though their wrappers here say `JByteBuffer`.

use cuda4j_abi::*;
use cuda4j_driver::Error;
use cuda4j_driver::staging::NativeMemory;
use jni::objects::JByteBuffer;
use jni::sys::jlong;
use jni::{Env, jni_str};

use crate::boundary::Result;

pub fn address(env: &Env, buffer: &JByteBuffer) -> Result<*mut u8> {
    if buffer.is_null() {
        return Err(jni::errors::Error::NullPtr("buffer").into());
    }
    let not_direct = |_| Error::refused(CUDA_ERROR_OPERATING_SYSTEM, "the buffer has no native address").into();
    env.get_direct_buffer_address(buffer).map_err(not_direct)
}

/// Bytes `from..to` of `buffer`. The result must not outlive the native call, whose argument keeps the buffer alive.
pub fn range(env: &mut Env, buffer: &JByteBuffer, from: jlong, to: jlong) -> Result<NativeMemory> {
    let base = address(env, buffer)?;
    let capacity = env.get_direct_buffer_capacity(buffer)? as jlong;
    if from < 0 || from > to || (to > capacity && to > capacity * element_bytes(env, buffer)?) {
        return Err(Error::invalid(format_args!("bytes {from}..{to} are not within the buffer")).into());
    }
    // SAFETY: the range is within the buffer.
    Ok(unsafe { NativeMemory::new(base.add(from as usize), (to - from) as usize) })
}

fn element_bytes(env: &mut Env, buffer: &JByteBuffer) -> Result<jlong> {
    let wide_types = [
        (jni_str!("java/nio/FloatBuffer"), 4),
        (jni_str!("java/nio/IntBuffer"), 4),
        (jni_str!("java/nio/DoubleBuffer"), 8),
        (jni_str!("java/nio/LongBuffer"), 8),
        (jni_str!("java/nio/ShortBuffer"), 2),
        (jni_str!("java/nio/CharBuffer"), 2),
    ];
    for (name, bytes) in wide_types {
        let class = env.find_class(name)?;
        if env.is_instance_of(buffer, &class)? {
            return Ok(bytes);
        }
    }
    Ok(1)
}

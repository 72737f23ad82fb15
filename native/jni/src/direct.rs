//! Direct NIO buffers. JNI's calls take one of any element type, though their wrappers here say `JByteBuffer`.

use cuda4j_abi::*;
use cuda4j_driver::Error;
use cuda4j_driver::staging::NativeMemory;
use jni::objects::{JByteBuffer, JClass, JMethodID, JThrowable};
use jni::refs::Global;
use jni::signature::{Primitive, ReturnType};
use jni::strings::JNIStr;
use jni::sys::jlong;
use jni::{Env, jni_sig, jni_str};
use once_cell::sync::OnceCell;

use crate::boundary::Result;

pub fn address(env: &Env, buffer: &JByteBuffer) -> Result<*mut u8> {
    if buffer.is_null() {
        return Err(jni::errors::Error::NullPtr("buffer").into());
    }
    let not_direct = |_| Error::refused(CUDA_ERROR_OPERATING_SYSTEM, "the buffer has no native address").into();
    env.get_direct_buffer_address(buffer).map_err(not_direct)
}

/// OpenJ9's class passes read-only buffers too, and a write to a file that is mapped so would end the process.
pub fn require_writable(env: &mut Env, buffer: &JByteBuffer) -> Result<()> {
    static IS_READ_ONLY: OnceCell<JMethodID> = OnceCell::new();
    let method = *IS_READ_ONLY.get_or_try_init(|| {
        let class = env.find_class(jni_str!("java/nio/Buffer"))?;
        env.get_method_id(&class, jni_str!("isReadOnly"), jni_sig!("()Z"))
    })?;
    // SAFETY: the object is a `Buffer`, whose class is never unloaded, and the method takes nothing and gives a boolean.
    if unsafe { env.call_method_unchecked(buffer, method, ReturnType::Primitive(Primitive::Boolean), &[]) }?.z()? {
        let class = env.find_class(jni_str!("java/nio/ReadOnlyBufferException"))?;
        let exception = env.new_object(&class, jni_sig!("()V"), &[])?;
        env.throw(env.cast_local::<JThrowable>(exception)?)?;
    }
    Ok(())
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
    const WIDE_TYPES: [(&JNIStr, jlong); 6] = [
        (jni_str!("java/nio/FloatBuffer"), 4),
        (jni_str!("java/nio/IntBuffer"), 4),
        (jni_str!("java/nio/DoubleBuffer"), 8),
        (jni_str!("java/nio/LongBuffer"), 8),
        (jni_str!("java/nio/ShortBuffer"), 2),
        (jni_str!("java/nio/CharBuffer"), 2),
    ];
    // Finding a class by name would take a tenth of a small copy's time.
    static CLASSES: [OnceCell<Global<JClass<'static>>>; 6] = [const { OnceCell::new() }; 6];
    for ((name, bytes), class) in WIDE_TYPES.into_iter().zip(&CLASSES) {
        let class = class.get_or_try_init(|| env.find_class(name).and_then(|class| env.new_global_ref(class)))?;
        if env.is_instance_of(buffer, class)? {
            return Ok(bytes);
        }
    }
    Ok(1)
}

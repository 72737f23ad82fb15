//! `com.ibm.cuda.Cuda`

use cuda4j_driver::{Device, Error, PinnedMemory, System};
use jni::objects::{JByteBuffer, JClass, JObject, JString};
use jni::sys::{jint, jlong};

use crate::handles::Handles;
use crate::{error_codes, exception, text};

pub static PINNED: Handles<PinnedMemory> = Handles::by_address("pinned allocation");

pub fn pin(device: &'static Device, bytes: jlong) -> cuda4j_driver::Result<jlong> {
    let memory = PinnedMemory::new(device, bytes as usize)?;
    Ok(PINNED.add_as(memory.as_ptr() as jlong, memory))
}

natives! { Cuda, Runtime;
    fn initialize(env, exception_class: JClass<'local>, _run_method: JObject<'local>) -> jint {
        const INITIALIZATION_ERROR: jint = 3;
        let remembered = !exception_class.is_null() && exception::remember_class(env, &exception_class).is_ok();
        Ok(if remembered { 0 } else { INITIALIZATION_ERROR })
    }

    fn getDeviceCount(_) -> jint {
        Ok(System::get().map_or(0, |system| system.devices().len() as jint))
    }

    fn unavailableReason(env) -> JString<'local> {
        text::new_optional(env, System::unavailable_reason())
    }

    fn getDriverVersion(_) -> jint {
        Ok(System::get()?.version())
    }

    fn getRuntimeVersion(_) -> jint {
        Ok(System::get()?.version())
    }

    fn getErrorMessage(env, code: jint) -> JString<'local> {
        text::new_optional(env, error_codes::message(code))
    }

    fn allocatePinnedBuffer(_, bytes: jlong) -> jlong {
        Ok(pin(Device::get(0)?, bytes)?)
    }

    fn wrapDirectBuffer(env, address: jlong, capacity: jlong) -> JByteBuffer<'local> {
        let memory = PINNED.get(address)?;
        if capacity as usize > memory.bytes().min(jint::MAX as usize) {
            let cause = format!("cannot wrap {capacity} bytes of a pinned allocation of {}", memory.bytes());
            return Err(Error::invalid(cause).into());
        }
        // SAFETY: the range is within the allocation, which Java releases only after collecting the buffer.
        Ok(unsafe { env.new_direct_byte_buffer(memory.as_ptr(), capacity as usize) }?)
    }
}

natives! { Cuda_00024Cleaner, Runtime;
    fn releasePinnedBuffer(_, address: jlong) {
        Ok(PINNED.close(address)?)
    }
}

//! `com.ibm.cuda.control.NativeCoreDumps`

use std::ffi::CString;

use cuda4j_driver::control::CoreDumps;
use cuda4j_driver::{Device, Error};
use jni::objects::{JByteArray, JLongArray, JString};
use jni::sys::{jboolean, jint};

use crate::boundary::Result;
use crate::text;

/// No device stands for the settings that devices start with.
fn device_if(given: jboolean, device: jint) -> Result<Option<&'static Device>> {
    Ok(given.then(|| Device::get(device)).transpose()?)
}

natives! { control_NativeCoreDumps, Runtime;
    fn read(env, given: jboolean, device: jint, switches_out: JLongArray<'local>) -> JString<'local> {
        let settings = CoreDumps::of(device_if(given, device)?)?;
        switches_out.set_region(env, 0, &[settings.enabled.into(), settings.with_memory.into()])?;
        Ok(env.new_string(settings.file.to_string_lossy())?)
    }

    fn write(env, given: jboolean, device: jint, enabled: jboolean, file: JByteArray<'local>, with_memory: jboolean) {
        let file = CString::new(text::bytes(env, &file)?).map_err(|_| Error::invalid("a core dump's path has a NUL"))?;
        Ok(CoreDumps { enabled, file, with_memory }.apply(device_if(given, device)?)?)
    }
}

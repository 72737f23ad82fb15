//! `com.ibm.cuda.CudaLinker`

use cuda4j_driver::{Device, Linker};
use jni::objects::{JByteArray, JString};
use jni::sys::{jint, jlong};

use super::jit_options;
use crate::handles::Handles;
use crate::{enums, text};

static LINKERS: Handles<Linker> = Handles::new("linker");

natives! { CudaLinker, Driver;
    fn create(_, device: jint, options: jlong) -> jlong {
        Ok(LINKERS.add(Linker::new(Device::get(device)?, jit_options::for_use(options)?.unwrap_or_default())?))
    }

    fn add(env, _device: jint, linker: jlong, kind: jint, data: JByteArray<'local>, name: JString<'local>, options: jlong) {
        let name = if name.is_null() { c"input".into() } else { text::c_name(env, &name)? };
        let (kind, options) = (enums::input_type(kind)?, jit_options::for_use(options)?);
        Ok(LINKERS.get(linker)?.add(kind, &text::bytes(env, &data)?, &name, options)?)
    }

    fn complete(env, _device: jint, linker: jlong) -> JByteArray<'local> {
        Ok(env.byte_array_from_slice(&LINKERS.get(linker)?.complete()?)?)
    }

    fn destroy(_, _device: jint, linker: jlong) {
        Ok(LINKERS.close(linker)?)
    }
}

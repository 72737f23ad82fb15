//! `com.ibm.cuda.CudaLibrary`

use cuda4j_driver::{Device, Library};
use jni::objects::{JByteArray, JIntArray, JObjectArray, JString};
use jni::sys::{jint, jlong};

use super::jit_options;
use super::module::open_module;
use crate::handles::Handles;
use crate::launch::new_layout;
use crate::text::{self, c_name};

static LIBRARIES: Handles<Library> = Handles::new("library");

natives! { CudaLibrary, Driver;
    fn load(env, image: JByteArray<'local>, options: jlong) -> jlong {
        let options = jit_options::for_use(options)?.unwrap_or_default();
        Ok(LIBRARIES.add(Library::load(&text::bytes(env, &image)?, options)?))
    }

    fn unload(_, library: jlong) {
        Ok(LIBRARIES.close(library)?)
    }

    fn module(_, library: jlong, device: jint) -> jlong {
        Ok(open_module(LIBRARIES.get(library)?.module(Device::get(device)?)?))
    }

    fn kernelSymbols(env, library: jlong) -> JObjectArray<'local, JString<'local>> {
        text::new_strings(env, &LIBRARIES.get(library)?.kernel_names()?)
    }

    fn parameterLayout(env, library: jlong, symbol: JString<'local>) -> JIntArray<'local> {
        let parameters = LIBRARIES.get(library)?.parameters(&c_name(env, &symbol)?)?;
        new_layout(env, parameters.as_deref())
    }

    fn unifiedFunction(env, library: jlong, symbol: JString<'local>) -> jlong {
        Ok(LIBRARIES.get(library)?.unified_function(&c_name(env, &symbol)?)? as jlong)
    }
}

//! `com.ibm.cuda.CudaModule`

use std::collections::HashMap;
use std::ffi::CString;
use std::sync::Arc;

use cuda4j_driver::{Device, Module, Result};
use jni::objects::{JByteArray, JObjectArray, JString};
use jni::sys::{jint, jlong};
use parking_lot::Mutex;

use super::function::FUNCTIONS;
use super::jit_options;
use super::texture::{SURFACES, TEXTURES};
use crate::handles::Handles;
use crate::text::{self, c_name};

static MODULES: Handles<OpenModule> = Handles::new("module");

/// A module with the handles of its functions, which Java never closes by themselves.
struct OpenModule {
    module: Arc<Module>,
    functions: Mutex<HashMap<CString, jlong>>,
}

impl OpenModule {
    fn function(&self, name: CString) -> Result<jlong> {
        let function = self.module.function(&name)?;
        Ok(*self.functions.lock().entry(name).or_insert_with(|| FUNCTIONS.add(function)))
    }
}

impl Drop for OpenModule {
    fn drop(&mut self) {
        for &function in self.functions.get_mut().values() {
            let _ = FUNCTIONS.close(function);
        }
    }
}

pub fn open_module(module: Module) -> jlong {
    MODULES.add(OpenModule { module: Arc::new(module), functions: Mutex::default() })
}

natives! { CudaModule, Driver;
    fn load(env, device: jint, image: JByteArray<'local>, options: jlong) -> jlong {
        let (device, options) = (Device::get(device)?, jit_options::for_use(options)?.unwrap_or_default());
        Ok(open_module(Module::load(device, &text::bytes(env, &image)?, options)?))
    }

    fn unload(_, _device: jint, module: jlong) {
        Ok(MODULES.close(module)?)
    }

    fn getFunction(env, _device: jint, module: jlong, name: JString<'local>) -> jlong {
        Ok(MODULES.get(module)?.function(c_name(env, &name)?)?)
    }

    fn kernelSymbols(env, module: jlong) -> JObjectArray<'local, JString<'local>> {
        text::new_strings(env, &MODULES.get(module)?.module.kernel_names()?)
    }

    fn getGlobal(env, _device: jint, module: jlong, name: JString<'local>) -> jlong {
        Ok(MODULES.get(module)?.module.global(&c_name(env, &name)?)?.0 as jlong)
    }

    fn globalSize(env, module: jlong, name: JString<'local>) -> jlong {
        Ok(MODULES.get(module)?.module.global(&c_name(env, &name)?)?.1 as jlong)
    }

    fn nativeHandle(_, module: jlong) -> jlong {
        Ok(MODULES.get(module)?.module.raw().0 as jlong)
    }

    fn bindSurface(env, module: jlong, name: JString<'local>, surface: jlong) {
        Ok(MODULES.get(module)?.module.bind_surface(&c_name(env, &name)?, SURFACES.get(surface)?)?)
    }

    fn bindTexture(env, module: jlong, name: JString<'local>, texture: jlong) {
        Ok(MODULES.get(module)?.module.bind_texture(&c_name(env, &name)?, TEXTURES.get(texture)?)?)
    }

    fn getSurface(env, _device: jint, module: jlong, name: JString<'local>) -> jlong {
        Ok(MODULES.get(module)?.module.surface(&c_name(env, &name)?)?.0 as jlong)
    }

    fn getTexture(env, _device: jint, module: jlong, name: JString<'local>) -> jlong {
        Ok(MODULES.get(module)?.module.texture(&c_name(env, &name)?)?.0 as jlong)
    }
}

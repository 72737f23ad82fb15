//! `com.ibm.cuda.control.DeviceControl`

use cuda4j_driver::{Device, System};
use jni::objects::JLongArray;
use jni::sys::{jboolean, jint};

use crate::numbers::new_longs;

natives! { control_DeviceControl, Runtime;
    fn active(_, device: jint) -> jboolean {
        Ok(Device::get(device)?.context_state()?.1)
    }

    fn flags(_, device: jint) -> jint {
        Ok(Device::get(device)?.context_state()?.0 as jint)
    }

    fn changeFlags(_, device: jint, mask: jint, flags: jint) {
        Ok(Device::get(device)?.change_flags(mask as u32, flags as u32)?)
    }

    fn facts(env, device: jint) -> JLongArray<'local> {
        new_longs(env, &Device::get(device)?.context_facts()?)
    }

    fn lazy(_) -> jboolean {
        Ok(System::get()?.loads_lazily()?)
    }

    fn resetPersisting(_, device: jint) {
        Ok(Device::get(device)?.reset_persisting_cache()?)
    }

    fn profile(_, device: jint, on: jboolean) {
        Ok(Device::get(device)?.set_profiling(on)?)
    }

    fn graphMemory(env, device: jint) -> JLongArray<'local> {
        new_longs(env, &Device::get(device)?.graph_memory()?)
    }

    fn resetPeaks(_, device: jint) {
        Ok(Device::get(device)?.reset_graph_memory_peaks()?)
    }

    fn trim(_, device: jint) {
        Ok(Device::get(device)?.trim_graph_memory()?)
    }
}

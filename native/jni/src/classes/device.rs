//! `com.ibm.cuda.CudaDevice`

use cuda4j_driver::{Device, Error, System};
use jni::objects::{JByteArray, JObject, JString};
use jni::sys::{jboolean, jint, jlong};

use super::stream::with_stream;
use crate::{enums, runnable};

natives! { CudaDevice, Runtime;
    fn addCallback(env, device: jint, stream: jlong, callback: JObject<'local>) {
        let callback = runnable::to_closure(env, &callback)?;
        Ok(with_stream(device, stream, |stream| stream.add_callback(callback))?)
    }

    fn canAccessPeer(_, device: jint, peer: jint) -> jboolean {
        Ok(Device::get(device)?.can_access(Device::get(peer)?)?)
    }

    fn disablePeerAccess(_, device: jint, peer: jint) {
        Ok(Device::get(device)?.disable_access(Device::get(peer)?)?)
    }

    fn enablePeerAccess(_, device: jint, peer: jint) {
        Ok(Device::get(device)?.enable_access(Device::get(peer)?)?)
    }

    fn getAttribute(_, device: jint, attribute: jint) -> jint {
        Ok(match attribute {
            -1 => Device::get(device)?.compute_capability(),
            1..=14 | 16..=43 | 45..=78 => Device::get(device)?.attribute(attribute as u32),
            _ => Err(Error::invalid(format_args!("{attribute} is not one of CudaDevice's attributes"))),
        }?)
    }

    fn readAttribute(_, device: jint, attribute: jint) -> jint {
        Ok(Device::get(device)?.attribute(attribute as u32)?)
    }

    fn hasAttribute(_, device: jint, attribute: jint) -> jboolean {
        Ok(Device::get(device)?.has(attribute as u32)?)
    }

    fn hasBudget(_, device: jint) -> jboolean {
        Ok(Device::get(device)?.has_budget()?)
    }

    fn isGpuSince(_, device: jint, version: jint) -> jboolean {
        Ok(!Device::get(device)?.is_cpu() && System::get()?.version() >= version)
    }

    // Unlike the setters, this answers in CUDA's numbering, which is what Java decodes.
    fn getCacheConfig(_, device: jint) -> jint {
        Ok(Device::get(device)?.cache_config()? as jint)
    }

    fn getFreeMemory(_, device: jint) -> jlong {
        Ok(Device::get(device)?.memory()?.0 as jlong)
    }

    fn getTotalMemory(_, device: jint) -> jlong {
        Ok(Device::get(device)?.memory()?.1 as jlong)
    }

    fn getLeastStreamPriority(_, device: jint) -> jint {
        Ok(Device::get(device)?.stream_priorities()?.0)
    }

    fn getGreatestStreamPriority(_, device: jint) -> jint {
        Ok(Device::get(device)?.stream_priorities()?.1)
    }

    fn getLimit(_, device: jint, limit: jint) -> jlong {
        let limit = enums::limit(limit)?;
        Ok(Device::get(device)?.limit(limit)? as jlong)
    }

    fn getSharedMemConfig(_, device: jint) -> jint {
        Ok(Device::get(device)?.shared_memory_config()? as jint)
    }

    fn nativeContext(_, device: jint) -> jlong {
        Ok(Device::get(device)?.context()?.0 as jlong)
    }

    fn isCpu(_, device: jint) -> jboolean {
        Ok(Device::get(device).is_ok_and(Device::is_cpu))
    }

    fn setCacheConfig(_, device: jint, config: jint) {
        let config = enums::cache_config(config)?;
        Ok(Device::get(device)?.set_cache_config(config)?)
    }

    fn setLimit(_, device: jint, limit: jint, value: jlong) {
        let limit = enums::limit(limit)?;
        Ok(Device::get(device)?.set_limit(limit, value as usize)?)
    }

    fn setSharedMemConfig(_, device: jint, config: jint) {
        let config = enums::shared_memory_config(config)?;
        Ok(Device::get(device)?.set_shared_memory_config(config)?)
    }

    fn synchronize(_, device: jint) {
        Ok(Device::get(device)?.synchronize()?)
    }
}

natives! { CudaDevice, Driver;
    fn getUuid(env, device: jint) -> JByteArray<'local> {
        Ok(env.byte_array_from_slice(&Device::get(device)?.uuid()?)?)
    }

    fn getPciBusId(env, device: jint) -> JString<'local> {
        Ok(env.new_string(Device::get(device)?.pci_bus_id()?)?)
    }

    fn findByPciBusId(env, id: JString<'local>) -> jint {
        Ok(Device::at_pci_bus_id(&crate::text::c_name(env, &id)?)?.ordinal())
    }

    fn getName(env, device: jint) -> JString<'local> {
        Ok(env.new_string(Device::get(device)?.name()?)?)
    }
}

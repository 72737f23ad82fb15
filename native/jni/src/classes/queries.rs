//! `com.ibm.cuda.query.NativeQueries`

use cuda4j_driver::Device;
use jni::objects::{JIntArray, JLongArray};
use jni::sys::{jboolean, jint, jlong};

use crate::numbers::{new_ints, size};

natives! { query_NativeQueries, Runtime;
    fn luid(env, device: jint, out: JLongArray<'local>) -> jboolean {
        let Some((luid, node_mask)) = Device::get(device)?.luid()? else { return Ok(false) };
        out.set_region(env, 0, &[luid as jlong, node_mask.into()])?;
        Ok(true)
    }

    fn linkAttribute(_, device: jint, peer: jint, attribute: jint) -> jint {
        Ok(Device::get(device)?.link_attribute(Device::get(peer)?, attribute as u32)?)
    }

    fn pointer(env, device: jint, address: jlong, out: JLongArray<'local>) -> jboolean {
        let Some(info) = Device::get(device)?.pointer_info(address as u64)? else { return Ok(false) };
        let flags = [info.on_host, info.managed, info.pool.is_some(), info.write_combined, info.synchronous_copies];
        out.set_region(env, 0, &[info.ordinal.into(), info.base as jlong, info.bytes as jlong])?;
        out.set_region(env, 3, &flags.map(jlong::from))?;
        Ok(true)
    }

    fn managed(env, device: jint, address: jlong, bytes: jlong) -> JIntArray<'local> {
        new_ints(env, &Device::get(device)?.managed_info(address as u64, size(bytes)?)?)
    }
}

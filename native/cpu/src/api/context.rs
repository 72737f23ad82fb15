use super::*;
use crate::stream::{GREATEST_PRIORITY, LEAST_PRIORITY};

pub fn cuCtxGetCurrent(context: Out<CUcontext>) -> Result {
    context.set(driver()?.current().map(|current| current.handle).unwrap_or_default())
}

pub fn cuCtxSetCurrent(context: CUcontext) -> Result {
    let driver = driver()?;
    driver.set_current((context.0 != 0).then(|| driver.context(context)).transpose()?);
    Ok(())
}

pub fn cuCtxGetDevice(device: Out<CUdevice>) -> Result {
    device.set(driver()?.require_current()?.device as CUdevice)
}

pub fn cuCtxSynchronize() -> Result {
    let context = healthy_context()?;
    context.captures.refuse_synchronize()?;
    context.wait_until_idle();
    context.pools.release_surplus();
    context.check()
}

pub fn cuCtxGetLimit(value: Out<usize>, limit: CUlimit) -> Result {
    value.set(healthy_context()?.config.lock().limit(limit)?)
}

pub fn cuCtxSetLimit(limit: CUlimit, value: usize) -> Result {
    // Kernels that are already queued keep the limits they were launched under.
    healthy_context()?.wait_until_idle();
    healthy_context()?.config.lock().set_limit(limit, value)
}

pub fn cuCtxGetCacheConfig(config: Out<CUfunc_cache>) -> Result {
    config.set(healthy_context()?.config.lock().cache)
}

pub fn cuCtxSetCacheConfig(config: CUfunc_cache) -> Result {
    let context = healthy_context()?;
    check_cache_config(config)?;
    context.config.lock().cache = config;
    Ok(())
}

pub fn cuCtxGetSharedMemConfig(config: Out<CUsharedconfig>) -> Result {
    healthy_context()?;
    config.set(CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE)
}

pub fn cuCtxSetSharedMemConfig(config: CUsharedconfig) -> Result {
    healthy_context()?;
    check_bank_size(config)
}

pub fn cuCtxGetStreamPriorityRange(least: Out<c_int>, greatest: Out<c_int>) -> Result {
    healthy_context()?;
    least.set_if_wanted(LEAST_PRIORITY);
    greatest.set_if_wanted(GREATEST_PRIORITY);
    Ok(())
}

pub fn cuCtxEnablePeerAccess(peer: CUcontext, flags: c_uint) -> Result {
    check_flags(flags, 0)?;
    set_peer_access(peer, true)
}

pub fn cuCtxDisablePeerAccess(peer: CUcontext) -> Result {
    set_peer_access(peer, false)
}

fn set_peer_access(peer: CUcontext, allowed: bool) -> Result {
    let driver = driver()?;
    let context = healthy_context()?;
    let (device, peer) = (context.device, driver.context(peer)?.device);
    if device == peer && allowed {
        return Err(Error::new(CUDA_ERROR_PEER_ACCESS_UNSUPPORTED, format!("device {device} cannot be its own peer")));
    }
    if !allowed {
        // Queued kernels may still rely on it.
        context.wait_until_idle();
    }
    if driver.memory.set_peer_access(device, peer, allowed) {
        return Ok(());
    }
    let (status, state) = match allowed {
        true => (CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, "already has"),
        false => (CUDA_ERROR_PEER_ACCESS_NOT_ENABLED, "does not have"),
    };
    Err(Error::new(status, format!("device {device} {state} access to device {peer}")))
}

pub(super) fn check_cache_config(config: CUfunc_cache) -> Result {
    check_enum("cache configuration", config, CU_FUNC_CACHE_PREFER_EQUAL)
}

/// Today's GPUs accept any bank size, and keep their own.
pub(super) fn check_bank_size(config: CUsharedconfig) -> Result {
    check_enum("shared memory configuration", config, CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE)
}

use super::*;
use crate::attributes::device_attribute;

const NAME: &str = "cuda4j CPU device";

pub fn cuDeviceGet(device: Out<CUdevice>, ordinal: c_int) -> Result {
    driver()?.primary_context(ordinal)?;
    device.set(ordinal)
}

pub fn cuDeviceGetCount(count: Out<c_int>) -> Result {
    count.set(driver()?.contexts.len() as c_int)
}

pub unsafe fn cuDeviceGetName(name: *mut c_char, length: c_int, device: CUdevice) -> Result {
    driver()?.primary_context(device)?;
    check_not_null("the name's buffer", name)?;
    if length <= 0 {
        return Err(Error::invalid_value(format!("the name's buffer has a length of {length}")));
    }
    let used = NAME.len().min(length as usize - 1);
    // SAFETY: the buffer holds `length` bytes, and `used` is less.
    unsafe {
        name.copy_from(NAME.as_ptr().cast(), used);
        name.add(used).write(0);
    }
    Ok(())
}

pub fn cuDeviceGetAttribute(value: Out<c_int>, attribute: CUdevice_attribute, device: CUdevice) -> Result {
    let driver = driver()?;
    value.set(device_attribute(attribute, driver.primary_context(device)?.device, &driver.settings)? as c_int)
}

pub fn cuDeviceCanAccessPeer(able: Out<c_int>, device: CUdevice, peer: CUdevice) -> Result {
    let driver = driver()?;
    able.set((driver.primary_context(device)?.device != driver.primary_context(peer)?.device).into())
}

pub fn cuDevicePrimaryCtxRetain(context: Out<CUcontext>, device: CUdevice) -> Result {
    context.set(driver()?.primary_context(device)?.handle)
}

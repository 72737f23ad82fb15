use super::*;

pub fn cuDeviceGetUuid_v2(uuid: Out<CUuuid>, device: CUdevice) -> Result {
    let mut bytes = *b"cuda4j CPU dev.0";
    bytes[15] = driver()?.primary_context(device)?.device as u8;
    uuid.set(CUuuid { bytes })
}

pub unsafe fn cuDeviceGetPCIBusId(text: *mut c_char, length: c_int, device: CUdevice) -> Result {
    let id = format!("0000:{:02X}:00.0\0", driver()?.primary_context(device)?.device);
    check_not_null("the buffer", text)?;
    if length < id.len() as c_int {
        return Err(Error::invalid_value(format!("the buffer has a length of {length}")));
    }
    // SAFETY: the buffer holds `length` bytes.
    unsafe { text.copy_from(id.as_ptr().cast(), id.len()) };
    Ok(())
}

/// Takes `domain:bus:device.function`, where the domain or the function may be left out.
pub fn cuDeviceGetByPCIBusId(device: Out<CUdevice>, text: Text) -> Result {
    let (driver, text) = (driver()?, text.required()?);
    let numbers: Option<Vec<_>> = text.split([':', '.']).map(|part| u16::from_str_radix(part, 16).ok()).collect();
    let bus = match (numbers.as_deref(), text.contains('.')) {
        (Some(&[0, bus, 0, 0] | &[bus, 0, 0]), true) | (Some(&[0, bus, 0]), false) => bus.into(),
        (Some([_, _, _] | [_, _, _, _]), _) => -1,
        _ => return Err(Error::invalid_value(format!("{text} is not a PCI address"))),
    };
    device.set(driver.primary_context(bus)?.device as CUdevice)
}

pub fn cuDeviceGetP2PAttribute(value: Out<c_int>, attribute: u32, source: CUdevice, target: CUdevice) -> Result {
    let driver = driver()?;
    if driver.primary_context(source)?.device == driver.primary_context(target)?.device {
        return Err(Error::new(CUDA_ERROR_INVALID_DEVICE, "a link needs two devices"));
    }
    value.set(match attribute {
        CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK | CU_DEVICE_P2P_ATTRIBUTE_CUDA_ARRAY_ACCESS_SUPPORTED => 0,
        CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED | CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED => 1,
        _ => return Err(Error::invalid_value(format!("unknown attribute {attribute}"))),
    })
}

pub fn cuMemGetAddressRange_v2(base: Out<CUdeviceptr>, bytes: Out<usize>, address: CUdeviceptr) -> Result {
    healthy_context()?;
    let found =
        driver()?.memory.check(address, 1).map_err(|error| Error::new(CUDA_ERROR_NOT_FOUND, error.to_string()))?;
    base.set_if_wanted(found.base);
    bytes.set_if_wanted(found.size as usize);
    Ok(())
}

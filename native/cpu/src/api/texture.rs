use super::*;
use crate::array::{MIPMAPS, texel_format};
use crate::texels::{self, Texels};
use crate::texture_limits::texture_limit;
use cuda4j_machine::texture::{Sampler, Texture};

pub fn cuDeviceGetTexture1DLinearMaxWidth(
    width: Out<usize>,
    format: CUarray_format,
    channels: c_uint,
    device: CUdevice,
) -> Result {
    driver()?.primary_context(device)?;
    texel_format(format, channels)?;
    width.set(texture_limit(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH) as usize)
}

pub unsafe fn cuTexObjectCreate(
    texture: Out<CUtexObject>,
    source: *const CUDA_RESOURCE_DESC,
    sampler: *const CUDA_TEXTURE_DESC,
    view: *const CUDA_RESOURCE_VIEW_DESC,
) -> Result {
    // SAFETY: the caller passes descriptions, of which the view may be null.
    let (source, sampler, view) =
        unsafe { (read("the resource", source)?, read("the sampler", sampler)?, view.as_ref()) };
    let mut texels = Texels::of(&source)?;
    if let Some(view) = view {
        texels = texels.view(view)?;
    }
    create(texture, texels, Some(texels::sampler(&sampler)?))
}

pub fn cuTexObjectDestroy(texture: CUtexObject) -> Result {
    known(texture, driver()?.memory.textures.remove(texture))
}

pub unsafe fn cuSurfObjectCreate(surface: Out<CUsurfObject>, source: *const CUDA_RESOURCE_DESC) -> Result {
    // SAFETY: the caller passes a description.
    let source = unsafe { read("the resource", source) }?;
    if source.resType != CU_RESOURCE_TYPE_ARRAY {
        return Err(Error::invalid_value("a surface needs an array"));
    }
    create(surface, Texels::of_surface(CUarray(source.res__pitch2D__devPtr as usize))?, None)
}

pub fn cuSurfObjectDestroy(surface: CUsurfObject) -> Result {
    cuTexObjectDestroy(surface)
}

pub fn cuTexRefSetArray(texture: CUtexref, array: CUarray, _flags: c_uint) -> Result {
    bind(texture.0, Texels::of_arrays(&[array])?)
}

pub fn cuTexRefSetMipmappedArray(texture: CUtexref, array: CUmipmappedArray, _flags: c_uint) -> Result {
    bind(texture.0, Texels::of_arrays(&MIPMAPS.get(array.0)?)?)
}

pub fn cuTexRefSetAddress_v2(offset: Out<usize>, texture: CUtexref, address: CUdeviceptr, bytes: usize) -> Result {
    let format = driver()?.memory.textures.get(texture.0 as u64).map(|reference| reference.format);
    offset.set_if_wanted(0);
    bind(texture.0, Texels::linear(address, format.unwrap_or_default(), bytes)?)
}

pub unsafe fn cuTexRefSetAddress2D_v3(
    texture: CUtexref,
    shape: *const CUDA_ARRAY_DESCRIPTOR,
    address: CUdeviceptr,
    pitch: usize,
) -> Result {
    // SAFETY: the caller passes a descriptor.
    let shape = unsafe { read("the descriptor", shape) }?;
    let format = texel_format(shape.Format, shape.NumChannels)?;
    bind(texture.0, Texels::pitched(address, format, [shape.Width, shape.Height], pitch)?)
}

pub fn cuTexRefSetFormat(texture: CUtexref, format: CUarray_format, channels: c_int) -> Result {
    let format = texel_format(format, channels as c_uint)?;
    change(texture.0, |reference| reference.format = format)
}

pub fn cuTexRefSetAddressMode(texture: CUtexref, axis: c_int, mode: CUaddress_mode) -> Result {
    check_enum("axis", axis as u32, 2)?;
    let addressing = texels::addressing(mode)?;
    change(texture.0, |reference| reference.sampler.addressing[axis as usize] = addressing)
}

pub fn cuTexRefSetFilterMode(texture: CUtexref, mode: CUfilter_mode) -> Result {
    let linear = texels::is_linear(mode)?;
    change(texture.0, |reference| reference.sampler.linear = linear)
}

pub fn cuTexRefSetMipmapFilterMode(texture: CUtexref, mode: CUfilter_mode) -> Result {
    let linear = texels::is_linear(mode)?;
    change(texture.0, |reference| reference.sampler.linear_levels = linear)
}

pub fn cuTexRefSetMipmapLevelBias(texture: CUtexref, bias: f32) -> Result {
    change(texture.0, |reference| reference.sampler.level_bias = bias)
}

pub fn cuTexRefSetMipmapLevelClamp(texture: CUtexref, least: f32, most: f32) -> Result {
    change(texture.0, |reference| reference.sampler.level_range = [least, most])
}

pub fn cuTexRefSetMaxAnisotropy(_texture: CUtexref, ratio: c_uint) -> Result {
    texels::check_anisotropy(ratio)
}

pub unsafe fn cuTexRefSetBorderColor(texture: CUtexref, color: *mut f32) -> Result {
    // SAFETY: the caller passes four floats.
    let bits = unsafe { read("the color", color.cast::<[u32; 4]>()) }?;
    change(texture.0, |reference| reference.sampler.border = bits)
}

pub fn cuTexRefSetFlags(texture: CUtexref, flags: c_uint) -> Result {
    let apply = texels::sampler_flags(flags)?;
    change(texture.0, |reference| apply(&mut reference.sampler))
}

pub fn cuSurfRefSetArray(surface: CUsurfref, array: CUarray, flags: c_uint) -> Result {
    check_flags(flags, 0)?;
    bind(surface.0, Texels::of_surface(array)?)
}

/// Without a sampler it is a surface.
fn create(handle: Out<u64>, Texels { format, levels, .. }: Texels, sampler: Option<Sampler>) -> Result {
    let (device, is_surface) = (healthy_context()?.device, sampler.is_none());
    let texture = Texture { device, is_surface, format, levels, sampler: sampler.unwrap_or_default() };
    handle.set_with(|| Ok(driver()?.memory.textures.insert(texture)))
}

fn bind(reference: usize, texels: Texels) -> Result {
    change(reference, |reference| (reference.format, reference.levels) = (texels.format, texels.levels))
}

/// A kernel looks a reference up as it runs, so those that were launched with the old settings must end first.
fn change(reference: usize, change: impl FnOnce(&mut Texture)) -> Result {
    healthy_context()?.wait_until_idle();
    known(reference as u64, driver()?.memory.textures.change(reference as u64, change))
}

fn known(handle: u64, found: bool) -> Result {
    if found { Ok(()) } else { Err(Error::invalid_value(format!("{handle:#x} is not a live texture or surface"))) }
}

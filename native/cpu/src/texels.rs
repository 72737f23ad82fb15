//! What a texture or a surface is made of: the driver's descriptions, checked and put in the machine's terms.

use crate::array::{Array, MIPMAPS, texel_format};
use crate::driver::driver;
use crate::error::{Error, Result, check_flags, unsupported};
use crate::texture_limits::{TEXTURE_ALIGNMENT, TEXTURE_PITCH_ALIGNMENT, texture_limit};
use cuda4j_abi::*;
use cuda4j_machine::texture::{Addressing, Level, Sampler, TexelFormat};

pub struct Texels {
    pub format: TexelFormat,
    pub levels: Vec<Level>,
    has_layers: bool,
}

impl Texels {
    pub fn of(source: &CUDA_RESOURCE_DESC) -> Result<Self> {
        let (address, width) = (source.res__pitch2D__devPtr, source.res__pitch2D__width);
        let format = || texel_format(source.res__pitch2D__format, source.res__pitch2D__numChannels);
        match source.resType {
            CU_RESOURCE_TYPE_ARRAY => Self::of_arrays(&[CUarray(address as usize)]),
            CU_RESOURCE_TYPE_MIPMAPPED_ARRAY => Self::of_arrays(&MIPMAPS.get(address as usize)?),
            CU_RESOURCE_TYPE_LINEAR => Self::linear(address, format()?, width),
            CU_RESOURCE_TYPE_PITCH2D => Self::pitched(
                address,
                format()?,
                [width, source.res__pitch2D__height],
                source.res__pitch2D__pitchInBytes,
            ),
            unknown => Err(Error::invalid_value(format!("unknown resource type {unknown}"))),
        }
    }

    /// `levels` is not empty.
    pub fn of_arrays(levels: &[CUarray]) -> Result<Self> {
        let has_layers = Array::get(levels[0])?.shape.Flags & CUDA_ARRAY3D_LAYERED != 0;
        let levels = levels.iter().map(|&level| Array::get(level)?.texels()).collect::<Result<Vec<_>>>()?;
        Ok(Texels { format: levels[0].0, levels: levels.into_iter().map(|(_, level)| level).collect(), has_layers })
    }

    pub fn of_surface(array: CUarray) -> Result<Self> {
        if Array::get(array)?.shape.Flags & CUDA_ARRAY3D_SURFACE_LDST == 0 {
            return Err(Error::invalid_value("the array was not made for surfaces"));
        }
        Self::of_arrays(&[array])
    }

    pub fn linear(address: CUdeviceptr, format: TexelFormat, bytes: usize) -> Result<Self> {
        let width = bytes.checked_div(format.bytes() as usize).unwrap_or(0);
        check_length("texels", width, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH)?;
        Self::in_memory(format, Level { address, size: [width as u32, 1, 1], row_pitch: 0 })
    }

    pub fn pitched(
        address: CUdeviceptr,
        format: TexelFormat,
        [width, height]: [usize; 2],
        pitch: usize,
    ) -> Result<Self> {
        check_length("texels in a row", width, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH)?;
        check_length("rows", height, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT)?;
        check_length("bytes between rows", pitch, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH)?;
        if pitch < width * format.bytes() as usize || !pitch.is_multiple_of(TEXTURE_PITCH_ALIGNMENT as usize) {
            return Err(Error::invalid_value(format!("a pitch of {pitch} does not suit {width} texels")));
        }
        Self::in_memory(format, Level { address, size: [width as u32, height as u32, 1], row_pitch: pitch as u64 })
    }

    fn in_memory(format: TexelFormat, level: Level) -> Result<Self> {
        if !level.address.is_multiple_of(TEXTURE_ALIGNMENT.into()) {
            return Err(Error::invalid_value(format!("{:#x} is not aligned for a texture", level.address)));
        }
        let [width, height, _] = level.size.map(u64::from);
        driver()?.memory.check(level.address, (height - 1) * level.row_pitch + width * u64::from(format.bytes()))?;
        Ok(Texels { format, levels: vec![level], has_layers: false })
    }

    pub fn view(self, view: &CUDA_RESOURCE_VIEW_DESC) -> Result<Self> {
        let format = view_format(view.format)?;
        let all_layers = if self.has_layers { self.levels[0].size[2] } else { 1 };
        let layers = view.lastLayer.checked_sub(view.firstLayer).filter(|_| view.lastLayer < all_layers);
        let levels = self.levels.get(view.firstMipmapLevel as usize..=view.lastMipmapLevel as usize);
        let (Some(more_layers), Some(levels @ [_, ..]), true) = (layers, levels, format.bytes() == self.format.bytes())
        else {
            return Err(Error::invalid_value("the view does not fit the array"));
        };
        let narrow = |level: &Level| {
            // A volume, which has one layer, keeps its slices.
            let slices = if self.has_layers { more_layers + 1 } else { level.size[2] };
            Level {
                address: level.at(0, 0, view.firstLayer.into()),
                size: [level.size[0], level.size[1], slices],
                ..*level
            }
        };
        Ok(Texels { format, levels: levels.iter().map(narrow).collect(), ..self })
    }
}

fn check_length(what: &str, length: usize, limit: CUdevice_attribute) -> Result {
    match texture_limit(limit) as usize {
        most if (1..=most).contains(&length) => Ok(()),
        most => Err(Error::invalid_value(format!("a texture has from 1 to {most} {what}, not {length}"))),
    }
}

fn view_format(format: CUresourceViewFormat) -> Result<TexelFormat> {
    // Each is followed by its forms with two and four channels.
    let single = [
        (CU_RES_VIEW_FORMAT_UINT_1X8, CU_AD_FORMAT_UNSIGNED_INT8),
        (CU_RES_VIEW_FORMAT_SINT_1X8, CU_AD_FORMAT_SIGNED_INT8),
        (CU_RES_VIEW_FORMAT_UINT_1X16, CU_AD_FORMAT_UNSIGNED_INT16),
        (CU_RES_VIEW_FORMAT_SINT_1X16, CU_AD_FORMAT_SIGNED_INT16),
        (CU_RES_VIEW_FORMAT_UINT_1X32, CU_AD_FORMAT_UNSIGNED_INT32),
        (CU_RES_VIEW_FORMAT_SINT_1X32, CU_AD_FORMAT_SIGNED_INT32),
        (CU_RES_VIEW_FORMAT_FLOAT_1X16, CU_AD_FORMAT_HALF),
        (CU_RES_VIEW_FORMAT_FLOAT_1X32, CU_AD_FORMAT_FLOAT),
    ];
    match single.into_iter().find(|&(first, _)| (first..first + 3).contains(&format)) {
        Some((first, channel)) => texel_format(channel, 1 << (format - first)),
        None if (CU_RES_VIEW_FORMAT_UNSIGNED_BC1..=CU_RES_VIEW_FORMAT_UNSIGNED_BC7).contains(&format) => {
            Err(unsupported("compressed textures"))
        }
        None => Err(Error::invalid_value(format!("unknown view format {format}"))),
    }
}

pub fn addressing(mode: CUaddress_mode) -> Result<Addressing> {
    Ok(match mode {
        CU_TR_ADDRESS_MODE_WRAP => Addressing::Wrap,
        CU_TR_ADDRESS_MODE_CLAMP => Addressing::Clamp,
        CU_TR_ADDRESS_MODE_MIRROR => Addressing::Mirror,
        CU_TR_ADDRESS_MODE_BORDER => Addressing::Border,
        _ => return Err(Error::invalid_value(format!("unknown address mode {mode}"))),
    })
}

pub fn is_linear(mode: CUfilter_mode) -> Result<bool> {
    match mode {
        CU_TR_FILTER_MODE_POINT | CU_TR_FILTER_MODE_LINEAR => Ok(mode == CU_TR_FILTER_MODE_LINEAR),
        _ => Err(Error::invalid_value(format!("unknown filter mode {mode}"))),
    }
}

pub fn check_anisotropy(ratio: c_uint) -> Result {
    if ratio > 1 { Err(unsupported("anisotropic filtering")) } else { Ok(()) }
}

/// The change to a sampler that `flags` ask for.
pub fn sampler_flags(flags: c_uint) -> Result<impl FnOnce(&mut Sampler)> {
    if flags & CU_TRSF_SEAMLESS_CUBEMAP != 0 {
        return Err(unsupported("seamless cubemaps"));
    }
    let known = [CU_TRSF_READ_AS_INTEGER, CU_TRSF_NORMALIZED_COORDINATES, CU_TRSF_SRGB];
    check_flags(flags, known.iter().sum::<c_uint>() | CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION)?;
    Ok(move |sampler: &mut Sampler| {
        [sampler.raw_integers, sampler.normalized_coordinates, sampler.srgb] = known.map(|flag| flags & flag != 0);
    })
}

pub fn sampler(described: &CUDA_TEXTURE_DESC) -> Result<Sampler> {
    check_anisotropy(described.maxAnisotropy)?;
    let [x, y, z] = described.addressMode.map(addressing);
    let mut sampler = Sampler {
        addressing: [x?, y?, z?],
        border: described.borderColor.map(f32::to_bits),
        linear: is_linear(described.filterMode)?,
        linear_levels: is_linear(described.mipmapFilterMode)?,
        level_bias: described.mipmapLevelBias,
        level_range: [described.minMipmapLevelClamp, described.maxMipmapLevelClamp],
        ..Sampler::default()
    };
    sampler_flags(described.flags)?(&mut sampler);
    Ok(sampler)
}

//! Arrays. Each level or plane is an ordinary allocation of padded rows, which only handles lead to.

use crate::context::Context;
use crate::driver::driver;
use crate::error::{Error, Result, check_flags, unsupported};
use crate::handles::Handles;
use crate::texture_limits::texture_limit;
use cuda4j_abi::*;
use cuda4j_machine::texture::{Channel, Level, TexelFormat};
use std::sync::Arc;

/// Lets a surface's widest access be aligned in every row.
const ROW_ALIGNMENT: u64 = 16;

pub static ARRAYS: Handles<Array> = Handles::new("array");

/// The handles of each mipmap's levels.
pub static MIPMAPS: Handles<Vec<CUarray>> = Handles::new("mipmapped array");

pub struct Array {
    pub context: &'static Context,
    pub shape: CUDA_ARRAY3D_DESCRIPTOR,
    contents: Contents,
}

enum Contents {
    Texels(TexelFormat, Level),
    Planes(Vec<CUarray>),
}

pub fn texel_format(format: CUarray_format, channels: c_uint) -> Result<TexelFormat> {
    let (channel, channel_bytes) = match format {
        CU_AD_FORMAT_UNSIGNED_INT8 => (Channel::Unsigned, 1),
        CU_AD_FORMAT_UNSIGNED_INT16 => (Channel::Unsigned, 2),
        CU_AD_FORMAT_UNSIGNED_INT32 => (Channel::Unsigned, 4),
        CU_AD_FORMAT_SIGNED_INT8 => (Channel::Signed, 1),
        CU_AD_FORMAT_SIGNED_INT16 => (Channel::Signed, 2),
        CU_AD_FORMAT_SIGNED_INT32 => (Channel::Signed, 4),
        CU_AD_FORMAT_HALF => (Channel::Float, 2),
        CU_AD_FORMAT_FLOAT => (Channel::Float, 4),
        _ => return Err(unsupported(&format!("texels of format {format:#x}"))),
    };
    if !matches!(channels, 1 | 2 | 4) {
        return Err(Error::invalid_value(format!("a texel cannot have {channels} channels")));
    }
    Ok(TexelFormat { channel, channel_bytes, channels })
}

/// Makes an array of each shape, or none.
pub fn create_all(
    context: &'static Context,
    shapes: impl IntoIterator<Item = CUDA_ARRAY3D_DESCRIPTOR>,
) -> Result<Vec<CUarray>> {
    let arrays = shapes.into_iter().map(|shape| Array::new(context, shape)).collect::<Result<Vec<_>>>()?;
    Ok(arrays.into_iter().map(|array| CUarray(ARRAYS.insert(array))).collect())
}

/// The shapes of a mipmap's levels, of which there are fewer than `count` if they reach one texel.
pub fn level_shapes(first: CUDA_ARRAY3D_DESCRIPTOR, count: u32) -> Vec<CUDA_ARRAY3D_DESCRIPTOR> {
    let is_volume = first.Flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP) == 0;
    let longest = first.Width.max(first.Height).max(if is_volume { first.Depth } else { 1 }).max(1);
    let shape = |level: u32| {
        let halved = |length: usize| (length >> level).max(length.min(1));
        let depth = if is_volume { halved(first.Depth) } else { first.Depth };
        CUDA_ARRAY3D_DESCRIPTOR { Width: halved(first.Width), Height: halved(first.Height), Depth: depth, ..first }
    };
    (0..count.clamp(1, 1 + longest.ilog2())).map(shape).collect()
}

impl Array {
    pub fn new(context: &'static Context, shape: CUDA_ARRAY3D_DESCRIPTOR) -> Result<Self> {
        check_shape(&shape)?;
        if shape.Format == CU_AD_FORMAT_NV12 {
            let luma = CUDA_ARRAY3D_DESCRIPTOR { Format: CU_AD_FORMAT_UNSIGNED_INT8, NumChannels: 1, ..shape };
            let (width, height) = (shape.Width.div_ceil(2), shape.Height.div_ceil(2));
            let chroma = CUDA_ARRAY3D_DESCRIPTOR { Width: width, Height: height, NumChannels: 2, ..luma };
            return Ok(Array { context, shape, contents: Contents::Planes(create_all(context, [luma, chroma])?) });
        }
        let format = texel_format(shape.Format, shape.NumChannels)?;
        let size = [shape.Width, shape.Height, shape.Depth].map(|length| length.max(1) as u32);
        let row_pitch = u64::from(size[0] * format.bytes()).next_multiple_of(ROW_ALIGNMENT);
        let (driver, bytes) = (driver()?, row_pitch * u64::from(size[1]) * u64::from(size[2]));
        let _allocating = context.allocating.lock();
        driver.make_room(context, || bytes)?;
        let address = driver.memory.allocate(context.device, bytes)?;
        Ok(Array { context, shape, contents: Contents::Texels(format, Level { address, size, row_pitch }) })
    }

    pub fn texels(&self) -> Result<(TexelFormat, Level)> {
        match self.contents {
            Contents::Texels(format, level) => Ok((format, level)),
            Contents::Planes(_) => Err(unsupported("the use of all of an array's planes at once")),
        }
    }

    pub fn planes(&self) -> &[CUarray] {
        match &self.contents {
            Contents::Texels(..) => &[],
            Contents::Planes(planes) => planes,
        }
    }

    pub fn get(handle: CUarray) -> Result<Arc<Array>> {
        let array = ARRAYS.get(handle.0)?;
        array.context.check()?;
        Ok(array)
    }
}

impl Drop for Array {
    fn drop(&mut self) {
        self.planes().iter().for_each(|plane| drop(ARRAYS.remove(plane.0)));
        if let (Ok((_, level)), Ok(driver)) = (self.texels(), driver()) {
            let _ = driver.memory.free(level.address);
        }
    }
}

fn check_shape(shape: &CUDA_ARRAY3D_DESCRIPTOR) -> Result {
    let &CUDA_ARRAY3D_DESCRIPTOR { Width: width, Height: height, Depth: depth, Flags: flags, .. } = shape;
    if flags & (CUDA_ARRAY3D_SPARSE | CUDA_ARRAY3D_DEFERRED_MAPPING) != 0 {
        return Err(unsupported("arrays without memory of their own"));
    }
    let known = [CUDA_ARRAY3D_LAYERED, CUDA_ARRAY3D_CUBEMAP, CUDA_ARRAY3D_TEXTURE_GATHER, CUDA_ARRAY3D_SURFACE_LDST];
    check_flags(flags, known.iter().sum::<u32>() | CUDA_ARRAY3D_VIDEO_ENCODE_DECODE)?;
    if shape.Format == CU_AD_FORMAT_NV12 && flags & CUDA_ARRAY3D_VIDEO_ENCODE_DECODE == 0 {
        return Err(Error::invalid_value("an array of planes must be for video"));
    }
    let [layered, cube, gather, surface] = known.map(|flag| flags & flag != 0);
    let limit = |attribute| texture_limit(attribute) as usize;
    let (side, layers) = (
        limit(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH),
        limit(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS),
    );
    let fits = match (height, depth) {
        _ if gather => height > 0 && depth == 0 && !layered && !cube && width.max(height) <= side,
        _ if cube => {
            width == height
                && width <= side
                && (6..=if layered { layers } else { 6 }).contains(&depth)
                && depth % 6 == 0
        }
        _ if layered => width.max(height) <= side && (1..=layers).contains(&depth),
        (0, 0) if surface => width <= limit(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH),
        (_, 0) => {
            width <= limit(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH)
                && height <= limit(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT)
        }
        _ => height > 0 && width.max(height).max(depth) <= limit(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH),
    };
    if width == 0 || !fits {
        let detail = format!("an array with flags {flags:#x} cannot be {width} x {height} x {depth}");
        return Err(Error::invalid_value(detail));
    }
    Ok(())
}

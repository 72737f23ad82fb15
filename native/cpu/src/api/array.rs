use super::*;
use crate::array::{ARRAYS, Array, MIPMAPS, create_all, level_shapes};
use crate::transfer::{End, Extent, Rows};

pub unsafe fn cuArray3DCreate_v2(array: Out<CUarray>, shape: *const CUDA_ARRAY3D_DESCRIPTOR) -> Result {
    // SAFETY: the caller passes a descriptor.
    let (context, shape) = (healthy_context()?, unsafe { read("the array's descriptor", shape) }?);
    array.set_with(|| Ok(CUarray(ARRAYS.insert(Array::new(context, shape)?))))
}

pub fn cuArray3DGetDescriptor_v2(shape: Out<CUDA_ARRAY3D_DESCRIPTOR>, array: CUarray) -> Result {
    shape.set(Array::get(array)?.shape)
}

pub fn cuArrayGetPlane(plane: Out<CUarray>, array: CUarray, index: c_uint) -> Result {
    plane.set(part("plane", Array::get(array)?.planes(), index)?)
}

pub fn cuArrayDestroy(array: CUarray) -> Result {
    let array = ARRAYS.remove(array.0)?;
    array.context.wait_until_idle();
    array.context.check()
}

pub unsafe fn cuMipmappedArrayCreate(
    array: Out<CUmipmappedArray>,
    shape: *const CUDA_ARRAY3D_DESCRIPTOR,
    levels: c_uint,
) -> Result {
    // SAFETY: the caller passes a descriptor.
    let (context, shape) = (healthy_context()?, unsafe { read("the array's descriptor", shape) }?);
    array.set_with(|| Ok(CUmipmappedArray(MIPMAPS.insert(create_all(context, level_shapes(shape, levels))?))))
}

pub fn cuMipmappedArrayGetLevel(level: Out<CUarray>, array: CUmipmappedArray, index: c_uint) -> Result {
    level.set(part("level", &MIPMAPS.get(array.0)?, index)?)
}

pub fn cuMipmappedArrayDestroy(array: CUmipmappedArray) -> Result {
    // Every level goes, even after a fault.
    let destroyed: Vec<_> = MIPMAPS.remove(array.0)?.iter().map(|&level| cuArrayDestroy(level)).collect();
    destroyed.into_iter().collect()
}

fn part(kind: &str, parts: &[CUarray], index: c_uint) -> Result<CUarray> {
    parts.get(index as usize).copied().ok_or_else(|| Error::invalid_value(format!("the array has no {kind} {index}")))
}

/// The end of a copy that starts at a byte, row and slice of an array.
pub(super) fn array_end(array: CUarray, origin: [usize; 3], extent: Extent) -> Result<End> {
    let (format, level) = Array::get(array)?.texels()?;
    let (texel, [width, height, depth], origin) =
        (u64::from(format.bytes()), level.size.map(u64::from), origin.map(|at| at as u64));
    let whole = [width * texel, height, depth];
    let inside = (0..3).all(|axis| origin[axis].saturating_add(extent[axis]) <= whole[axis]);
    if !inside || !origin[0].is_multiple_of(texel) || !extent[0].is_multiple_of(texel) {
        let detail = format!("{extent:?} bytes at {origin:?} are not whole texels of an array of {whole:?}");
        return Err(Error::invalid_value(detail));
    }
    let address = level.at(origin[0], origin[1], origin[2]);
    End::known(Rows { address, row_pitch: level.row_pitch, layer_pitch: level.slice_pitch() }, extent)
}

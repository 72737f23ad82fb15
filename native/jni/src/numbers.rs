//! Java's numbers, and its arrays of them, which carry lists and structs both ways.

use cuda4j_driver::Error;
use jni::Env;
use jni::objects::{JIntArray, JLongArray};
use jni::sys::{jint, jlong};

use crate::boundary::Result;

/// A count that is small enough for the driver's own arithmetic on it not to wrap.
pub fn size(count: jlong) -> cuda4j_driver::Result<usize> {
    match count {
        0..0x100_0000_0000_0000 => Ok(count as usize),
        _ => Err(Error::invalid(format_args!("{count} is not a size"))),
    }
}

pub fn ints(env: &Env, array: &JIntArray) -> Result<Vec<jint>> {
    let mut values = vec![0; array.len(env)?];
    array.get_region(env, 0, &mut values)?;
    Ok(values)
}

pub fn new_ints<'local>(env: &mut Env<'local>, values: &[jint]) -> Result<JIntArray<'local>> {
    let array = JIntArray::new(env, values.len())?;
    array.set_region(env, 0, values)?;
    Ok(array)
}

pub fn longs(env: &Env, array: &JLongArray) -> Result<Vec<u64>> {
    let mut values = vec![0; array.len(env)?];
    array.get_region(env, 0, bytemuck::cast_slice_mut(&mut values))?;
    Ok(values)
}

pub fn new_longs<'local>(env: &mut Env<'local>, values: &[u64]) -> Result<JLongArray<'local>> {
    let array = JLongArray::new(env, values.len())?;
    array.set_region(env, 0, bytemuck::cast_slice(values))?;
    Ok(array)
}

pub fn first_words<const N: usize>(env: &Env, array: &JIntArray) -> Result<[u32; N]> {
    let mut words = [0; N];
    array.get_region(env, 0, &mut words)?;
    Ok(words.map(|word| word as u32))
}

pub fn first_longs<const N: usize>(env: &Env, array: &JLongArray) -> Result<[jlong; N]> {
    let mut longs = [0; N];
    array.get_region(env, 0, &mut longs)?;
    Ok(longs)
}

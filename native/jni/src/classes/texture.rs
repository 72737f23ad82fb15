//! `com.ibm.cuda.texture.NativeTextures`

use cuda4j_abi::*;
use cuda4j_driver::Device;
use cuda4j_driver::texture::{Source, Surface, Texture};
use jni::Env;
use jni::objects::JIntArray;
use jni::sys::{jint, jlong};

use super::array::part;
use crate::boundary::Result;
use crate::handles::Handles;
use crate::numbers::{first_words, size};

pub static TEXTURES: Handles<Texture> = Handles::new("texture");
pub static SURFACES: Handles<Surface> = Handles::new("surface");

/// Java lists the fields in the struct's order.
fn sampler(env: &Env, sampler: &JIntArray) -> Result<CUDA_TEXTURE_DESC> {
    let [x, y, z, filter, flags, anisotropy, level_filter, floats @ ..] = first_words::<14>(env, sampler)?;
    let [bias, least, most, border @ ..] = floats.map(f32::from_bits);
    Ok(CUDA_TEXTURE_DESC {
        addressMode: [x, y, z],
        filterMode: filter,
        flags,
        maxAnisotropy: anisotropy,
        mipmapFilterMode: level_filter,
        mipmapLevelBias: bias,
        minMipmapLevelClamp: least,
        maxMipmapLevelClamp: most,
        borderColor: border,
        ..Default::default()
    })
}

/// Java lists the fields in the struct's order.
fn view(env: &Env, view: &JIntArray) -> Result<CUDA_RESOURCE_VIEW_DESC> {
    let [format, width, height, depth, first_level, last_level, first_layer, last_layer] = first_words(env, view)?;
    Ok(CUDA_RESOURCE_VIEW_DESC {
        format,
        width: width as usize,
        height: height as usize,
        depth: depth as usize,
        firstMipmapLevel: first_level,
        lastMipmapLevel: last_level,
        firstLayer: first_layer,
        lastLayer: last_layer,
        ..Default::default()
    })
}

natives! { texture_NativeTextures, Runtime;
    fn ofArray(env, device: jint, array: jlong, index: jint, how: JIntArray<'local>, seen: JIntArray<'local>) -> jlong {
        let view = (!seen.is_null()).then(|| view(env, &seen)).transpose()?;
        let source = Source::Array(part(array, index)?);
        Ok(TEXTURES.add(Texture::new(Device::get(device)?, source, sampler(env, &how)?, view.as_ref())?))
    }

    fn ofMemory(
        env, device: jint, address: jlong, format: jint, channels: jint, width: jlong, height: jlong, pitch: jlong,
        how: JIntArray<'local>,
    ) -> jlong {
        let shape = CUDA_ARRAY_DESCRIPTOR {
            Width: size(width)?, Height: size(height)?, Format: format as u32, NumChannels: channels as u32,
        };
        let source = Source::Memory { address: address as u64, shape, pitch: size(pitch)? };
        Ok(TEXTURES.add(Texture::new(Device::get(device)?, source, sampler(env, &how)?, None)?))
    }

    fn textureValue(_, texture: jlong) -> jlong {
        Ok(TEXTURES.get(texture)?.raw() as jlong)
    }

    fn destroyTexture(_, _device: jint, texture: jlong) {
        Ok(TEXTURES.close(texture)?)
    }

    fn widestLinear(_, device: jint, format: jint, channels: jint) -> jlong {
        Ok(Device::get(device)?.widest_linear_texture(format as u32, channels as u32)? as jlong)
    }

    fn createSurface(_, array: jlong, index: jint) -> jlong {
        Ok(SURFACES.add(Surface::new(part(array, index)?)?))
    }

    fn surfaceValue(_, surface: jlong) -> jlong {
        Ok(SURFACES.get(surface)?.raw() as jlong)
    }

    fn destroySurface(_, _device: jint, surface: jlong) {
        Ok(SURFACES.close(surface)?)
    }
}

//! `com.ibm.cuda.texture.GraphicsResource`

use cuda4j_abi::*;
use cuda4j_driver::Device;
use cuda4j_driver::texture::{GraphicsMapping, GraphicsResource};
use jni::objects::JLongArray;
use jni::sys::{jboolean, jint, jlong};

use super::array::ARRAYS;
use super::stream::shared_stream;
use crate::enums::choose;
use crate::handles::Handles;

static RESOURCES: Handles<GraphicsResource> = Handles::new("graphics resource");
static MAPPINGS: Handles<GraphicsMapping> = Handles::new("mapping of a graphics resource");

const ACCESSES: [CUgraphicsMapResourceFlags; 3] = [
    CU_GRAPHICS_MAP_RESOURCE_FLAGS_NONE,
    CU_GRAPHICS_MAP_RESOURCE_FLAGS_READ_ONLY,
    CU_GRAPHICS_MAP_RESOURCE_FLAGS_WRITE_DISCARD,
];

natives! { texture_GraphicsResource, Runtime;
    fn runsCurrentContext(_, device: jint) -> jboolean {
        Ok(Device::get(device)?.runs_current_gl_context())
    }

    fn registerBuffer(_, device: jint, name: jint) -> jlong {
        Ok(RESOURCES.add(GraphicsResource::gl_buffer(Device::get(device)?, name as u32)?))
    }

    fn registerImage(_, device: jint, name: jint, target: jint) -> jlong {
        Ok(RESOURCES.add(GraphicsResource::gl_image(Device::get(device)?, name as u32, target as u32)?))
    }

    fn unregister(_, _device: jint, resource: jlong) {
        Ok(RESOURCES.close(resource)?)
    }

    fn take(_, device: jint, stream: jlong, resource: jlong, access: jint) -> jlong {
        let access = choose("an access", access, &ACCESSES)?;
        Ok(MAPPINGS.add(RESOURCES.get(resource)?.map(shared_stream(device, stream)?, access)?))
    }

    fn unmap(_, mapping: jlong) {
        Ok(MAPPINGS.close(mapping)?)
    }

    fn mappedMemory(env, mapping: jlong, length: JLongArray<'local>) -> jlong {
        let (address, bytes) = MAPPINGS.get(mapping)?.memory()?;
        length.set_region(env, 0, &[bytes as jlong])?;
        Ok(address as jlong)
    }

    fn mappedArray(_, mapping: jlong, layer: jint, level: jint) -> jlong {
        Ok(ARRAYS.add(MAPPINGS.get(mapping)?.array((layer >= 0).then_some([layer as u32, level as u32]))?))
    }
}

//! `com.ibm.cuda.Occupancy`

use jni::objects::{JIntArray, JLongArray};
use jni::sys::{jint, jlong};

use super::function::FUNCTIONS;
use crate::launch::{attributes, new_ints, shape, unsigned_ints};

natives! { Occupancy, Driver;
    fn blocksPerMultiprocessor(_, function: jlong, x: jint, y: jint, z: jint, shared_bytes: jint) -> jint {
        Ok(FUNCTIONS.get(function)?.blocks_per_multiprocessor(shape([1; 3], [x, y, z], shared_bytes))?)
    }

    fn bestFill(env, function: jlong, shared_bytes: JIntArray<'local>) -> JIntArray<'local> {
        let (blocks, threads) = FUNCTIONS.get(function)?.best_fill(&unsigned_ints(env, &shared_bytes)?)?;
        new_ints(env, &[blocks, threads])
    }

    fn availableSharedBytes(_, function: jlong, threads: jint, blocks: jint) -> jint {
        Ok(FUNCTIONS.get(function)?.available_shared_bytes(threads, blocks)? as jint)
    }

    fn largestCluster(_, function: jlong, x: jint, y: jint, z: jint, shared_bytes: jint) -> jint {
        Ok(FUNCTIONS.get(function)?.largest_cluster(shape([1; 3], [x, y, z], shared_bytes))?)
    }

    fn residentClusters(
        env, function: jlong, grid_x: jint, grid_y: jint, grid_z: jint, block_x: jint, block_y: jint, block_z: jint,
        shared_bytes: jint, options: JLongArray<'local>,
    ) -> jint {
        let shape = shape([grid_x, grid_y, grid_z], [block_x, block_y, block_z], shared_bytes);
        Ok(FUNCTIONS.get(function)?.resident_clusters(shape, &attributes(env, &options)?)?)
    }
}

//! How a kernel is to be launched.

use cuda4j_abi::*;
use smallvec::SmallVec;

use crate::Result;
use crate::features::require_launch_attribute;

/// How many threads a launch has, and how much dynamic shared memory.
#[derive(Clone, Copy)]
pub struct LaunchShape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
}

/// What a launch can ask for beyond its shape.
#[derive(Clone, Copy, PartialEq)]
pub enum LaunchAttribute {
    Cooperative,
    Cluster([u32; 3]),
    PreferredCluster([u32; 3]),
    ClusterScheduling(u32),
    Priority(i32),
    ProgrammaticDependency,
    MemorySyncDomain(u32),
    SharedCarveoutPercent(u32),
    /// Only a hint to the cache: nothing follows the address.
    PersistingAccess {
        address: CUdeviceptr,
        bytes: u64,
        hit_ratio: f32,
    },
}

impl LaunchAttribute {
    /// The value is a union, written here as little-endian words.
    pub(crate) fn raw(self) -> CUlaunchAttribute {
        let pair = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
        let number = |value: u32| [value.into(), 0, 0, 0];
        let extent = |[x, y, z]: [u32; 3]| [pair(x, y), z.into(), 0, 0];
        let (id, words) = match self {
            Self::Cooperative => (CU_LAUNCH_ATTRIBUTE_COOPERATIVE, number(1)),
            Self::Cluster(size) => (CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, extent(size)),
            Self::PreferredCluster(size) => (CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION, extent(size)),
            Self::ClusterScheduling(policy) => {
                (CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE, number(policy))
            }
            Self::Priority(priority) => (CU_LAUNCH_ATTRIBUTE_PRIORITY, number(priority.cast_unsigned())),
            Self::ProgrammaticDependency => (CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, number(1)),
            Self::MemorySyncDomain(domain) => (CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN, number(domain)),
            Self::SharedCarveoutPercent(share) => (CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, number(share)),
            Self::PersistingAccess { address, bytes, hit_ratio } => {
                const { assert!(std::mem::offset_of!(CUaccessPolicyWindow, missProp) == 24) };
                let hits = pair(hit_ratio.to_bits(), CU_ACCESS_PROPERTY_PERSISTING);
                (CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW, [address, bytes, hits, CU_ACCESS_PROPERTY_STREAMING.into()])
            }
        };
        let mut raw = CUlaunchAttribute { id, ..Default::default() };
        raw.value[..words.len()].copy_from_slice(&words);
        raw
    }

    /// The size of a cluster, if `attributes` give one.
    pub(crate) fn cluster_in(attributes: &[Self]) -> Option<[u32; 3]> {
        attributes.iter().find_map(|attribute| if let Self::Cluster(size) = attribute { Some(*size) } else { None })
    }
}

impl LaunchShape {
    /// The threads in a block, or a number over every limit.
    pub(crate) fn threads(self) -> i32 {
        volume(self.block).try_into().unwrap_or(i32::MAX)
    }

    /// Gives `call` the launch as the driver takes it.
    pub(crate) fn with_config<T>(
        self,
        attributes: &[LaunchAttribute],
        stream: CUstream,
        call: impl FnOnce(&CUlaunchConfig) -> Result<T>,
    ) -> Result<T> {
        let mut attributes: SmallVec<[_; 8]> = attributes.iter().map(|attribute| attribute.raw()).collect();
        attributes.iter().try_for_each(|attribute| require_launch_attribute(attribute.id))?;
        call(&CUlaunchConfig {
            gridDimX: self.grid[0],
            gridDimY: self.grid[1],
            gridDimZ: self.grid[2],
            blockDimX: self.block[0],
            blockDimY: self.block[1],
            blockDimZ: self.block[2],
            sharedMemBytes: self.shared_bytes,
            hStream: stream,
            numAttrs: attributes.len() as c_uint,
            attrs: attributes.as_mut_ptr(),
        })
    }
}

pub(crate) fn volume(extent: [u32; 3]) -> u64 {
    extent.into_iter().map(u64::from).fold(1, u64::saturating_mul)
}

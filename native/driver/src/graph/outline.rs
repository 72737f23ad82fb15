//! A graph's nodes and edges as plain data.

use std::collections::HashMap;

use cuda4j_abi::*;

use super::Graph;
use super::action::{Action, dependencies, nodes};
use crate::sys::{Table, answer, owned_text};
use crate::{Parameter, Result};

/// One node of a graph.
#[derive(Default)]
pub struct Outline {
    pub kind: CUgraphNodeType,
    /// The symbol of the kernel, for a launch.
    pub kernel: String,
    /// The places of the nodes that it waits for, each with whether it may start before that one has ended.
    pub after: Vec<(usize, bool)>,
    pub parameters: Vec<(String, u64)>,
    pub children: Vec<Outline>,
}

impl Graph {
    pub fn outline(&self) -> Result<Vec<Outline>> {
        // SAFETY: the graph is alive and locked.
        self.with_raw(|driver, graph| unsafe { outline(driver, graph) }).map_err(|error| error.during("read a graph"))
    }
}

/// # Safety
/// The graph is alive and locked.
unsafe fn outline(driver: &Table, graph: CUgraph) -> Result<Vec<Outline>> {
    // SAFETY: the caller's promise, which covers the graph's nodes.
    unsafe {
        let nodes = nodes(driver, graph)?;
        let places: HashMap<_, _> = nodes.iter().copied().zip(0..).collect();
        let describe = |&node| {
            let (kind, action) = Action::of(driver, node)?;
            let after = dependencies(driver, node)?.iter().map(|(node, early)| (places[node], *early)).collect();
            let mut outline = Outline { kind, after, ..Default::default() };
            outline.add_action(driver, node, action).map(|()| outline)
        };
        nodes.iter().map(describe).collect()
    }
}

macro_rules! add {
    ($outline:ident; $($name:literal = $value:expr),* $(,)?) => {
        $outline.parameters.extend([$((format!($name), $value as u64)),*])
    };
}

impl Outline {
    /// # Safety
    /// `action` is the node's, and its graph is alive and locked.
    unsafe fn add_action(&mut self, driver: &Table, node: CUgraphNode, action: Action) -> Result<()> {
        match action {
            // SAFETY: the caller's promise.
            Action::Launch(launch) => unsafe { self.add_launch(driver, node, &launch) }?,
            Action::Copy(copy) => {
                let place = |kind, host: usize, device, array: CUarray| match kind {
                    CU_MEMORYTYPE_HOST => host as u64,
                    CU_MEMORYTYPE_ARRAY => array.0 as u64,
                    _ => device,
                };
                add!(self;
                    "source" = place(copy.srcMemoryType, copy.srcHost.addr(), copy.srcDevice, copy.srcArray),
                    "target" = place(copy.dstMemoryType, copy.dstHost.addr(), copy.dstDevice, copy.dstArray),
                    "sourcePitch" = copy.srcPitch, "targetPitch" = copy.dstPitch,
                    "widthBytes" = copy.WidthInBytes, "height" = copy.Height, "depth" = copy.Depth,
                );
            }
            Action::Fill(fill) => add!(self;
                "target" = fill.dst, "targetPitch" = fill.pitch, "value" = fill.value,
                "elementBytes" = fill.elementSize, "width" = fill.width, "height" = fill.height,
            ),
            Action::Host(call) => add!(self; "function" = call.r#fn.addr(), "data" = call.userData.addr()),
            // SAFETY: a child belongs to its node.
            Action::Child(child) => self.children = unsafe { outline(driver, child) }?,
            Action::Event(event) => add!(self; "event" = event.0),
            Action::Signal(CUDA_EXT_SEM_SIGNAL_NODE_PARAMS { extSemArray, paramsArray, numExtSems })
            | Action::Await(CUDA_EXT_SEM_WAIT_NODE_PARAMS { extSemArray, paramsArray, numExtSems }) => {
                add!(self; "count" = numExtSems);
                if numExtSems > 0 {
                    // SAFETY: both lists have a first entry, and a signal's or a wait's starts with its value.
                    let (semaphore, value) = unsafe { (*extSemArray, *paramsArray.cast::<u64>()) };
                    add!(self; "semaphore" = semaphore, "value" = value);
                }
            }
            Action::Allocate(memory) => add!(self; "address" = memory.dptr, "bytes" = memory.bytesize),
            Action::Free(address) => add!(self; "address" = address),
            Action::Memory(batch) => {
                add!(self; "count" = batch.count);
                for index in 0..batch.count as usize {
                    // SAFETY: the list is as long as the driver says.
                    let step = unsafe { *batch.paramArray.add(index) };
                    add!(self;
                        "operation{index}" = step.operation, "address{index}" = step.waitValue__address,
                        "value{index}" = step.waitValue__value64, "flags{index}" = step.waitValue__flags,
                    );
                }
            }
            Action::Other => {}
        }
        Ok(())
    }

    /// # Safety
    /// `launch` is the node's, and its graph is alive and locked.
    unsafe fn add_launch(&mut self, driver: &Table, node: CUgraphNode, launch: &CUDA_KERNEL_NODE_PARAMS) -> Result<()> {
        // SAFETY: the caller's promise, and one value is written.
        let attribute = |id| answer(|value| unsafe { driver.cuGraphKernelNodeGetAttribute(node, id, value) });
        let [cluster_xy, cluster_z, ..] = attribute(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)?;
        let [window, window_bytes, ..] = attribute(CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW)?;
        add!(self;
            "gridDimX" = launch.gridDimX, "gridDimY" = launch.gridDimY, "gridDimZ" = launch.gridDimZ,
            "blockDimX" = launch.blockDimX, "blockDimY" = launch.blockDimY, "blockDimZ" = launch.blockDimZ,
            "clusterDimX" = cluster_xy as u32, "clusterDimY" = cluster_xy >> 32, "clusterDimZ" = cluster_z as u32,
            "sharedMemBytes" = launch.sharedMemBytes,
            "priority" = attribute(CU_LAUNCH_ATTRIBUTE_PRIORITY)?[0] as i32,
            "cooperative" = attribute(CU_LAUNCH_ATTRIBUTE_COOPERATIVE)?[0] as u32,
            "persistingAddress" = window, "persistingBytes" = window_bytes,
        );
        // SAFETY: the graph's owner keeps the kernel alive, and the node has a value for each of its parameters.
        unsafe {
            self.kernel = owned_text(answer(|name| driver.cuFuncGetName(name, launch.func))?).unwrap_or_default();
            let parameters = Parameter::list(|index, at, size| driver.cuFuncGetParamInfo(launch.func, index, at, size))?;
            for (index, parameter) in parameters.into_iter().flatten().enumerate() {
                let mut value = 0u64;
                if parameter.bytes <= size_of_val(&value) && !launch.kernelParams.is_null() {
                    (&raw mut value).cast::<u8>().copy_from((*launch.kernelParams.add(index)).cast(), parameter.bytes);
                    add!(self; "argument{index}" = value);
                }
            }
        }
        Ok(())
    }
}

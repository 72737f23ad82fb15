//! The corner cases of captures, graphs and pools.

use super::*;

const RELAXED: CUstreamCaptureMode = CU_STREAM_CAPTURE_MODE_RELAXED;

fn stream(d: &Driver, flags: CUstream_flags) -> CUstream {
    made(|stream| d.cuStreamCreateWithPriority(stream, flags, 0))
}

/// What `call` answers during a capture of a blocking stream, and what ending the capture then answers.
fn captured(d: &Driver, call: impl FnOnce(CUstream) -> CUresult) -> [CUresult; 2] {
    let stream = stream(d, CU_STREAM_DEFAULT);
    d.cuStreamBeginCapture_v2(stream, RELAXED);
    [call(stream), status(|graph| d.cuStreamEndCapture(stream, graph))]
}

pub fn captures(d: &'static Driver) {
    let cell = made(|address| d.cuMemAlloc_v2(address, 4096));
    let managed = made(|address| d.cuMemAllocManaged(address, 4096, CU_MEM_ATTACH_GLOBAL));
    let [done, fresh] = [0; 2].map(|flags| made(|event| d.cuEventCreate(event, flags)));
    let other = stream(d, CU_STREAM_NON_BLOCKING);
    d.cuEventRecord(done, other);
    d.cuCtxSynchronize();

    expect!([done, fresh].map(|event| captured(d, |s| d.cuStreamWaitEvent(s, event, 0))), [[905, 901], [0, 0]]);
    expect!([captured(d, |s| d.cuStreamSynchronize(s)), captured(d, |s| d.cuStreamQuery(s))], [[900, 901]; 2]);
    expect!(captured(d, |_| d.cuCtxSynchronize()), [900, 901]);
    expect!(captured(d, |s| d.cuMemPrefetchAsync(managed, 4096, 0, s)), [900, 901]);
    expect!(captured(d, |s| d.call_back(s, drop)), [900, 901]);
    expect!(captured(d, |_| d.cuMemsetD8Async(cell, 0, 1, CUstream(0))), [906, 901]);
    expect!(captured(d, |s| d.cuMemsetD32Async(cell + 2, 0, 1, s)), [1, 0]);
    expect!(captured(d, |s| d.cuMemFreeAsync(cell, s)), [1, 0]);
    expect!(captured(d, |s| d.cuStreamBeginCapture_v2(s, RELAXED)), [401, 0]);
    expect!(captured(d, |_| d.cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 2048)), [0, 0]);

    let fork = |s| d.cuEventRecord(fresh, s) + d.cuStreamWaitEvent(other, fresh, 0);
    expect!(captured(d, |s| fork(s) + d.cuEventQuery(fresh)), [907, 901]);
    expect!(captured(d, |s| fork(s) + status(|graph| d.cuStreamEndCapture(other, graph))), [903, 901]);
    expect!(captured(d, |s| fork(s) + d.cuMemsetD8Async(cell, 0, 1, other)), [0, 904]);
    expect!(captured(d, fork), [0, 0]);
    expect!([d.cuEventQuery(fresh), d.cuEventSynchronize(fresh), d.cuStreamWaitEvent(other, fresh, 0)], [1; 3]);

    expect!([d.cuEventRecordWithFlags(fresh, other, 1), d.cuStreamWaitEvent(other, done, 1)], [401; 2]);
    expect!(status(|graph| d.cuStreamEndCapture(other, graph)), 401);
    expect!(d.cuStreamBeginCapture_v2(CUstream(0), RELAXED), 900);
}

pub fn conditionals(d: &'static Driver) {
    let (ctx, graph) = (d.enter(), made(|graph| d.cuGraphCreate(graph, 0)));
    let handle = made(|handle| d.cuGraphConditionalHandleCreate(handle, graph, ctx, 1, CU_GRAPH_COND_ASSIGN_DEFAULT));
    let instantiate = || status(|executable| d.cuGraphInstantiateWithFlags(executable, graph, 0));
    expect!(instantiate(), 1);
    let conditional = CUDA_CONDITIONAL_NODE_PARAMS { handle, size: 1, ctx, ..Default::default() };
    let mut parameters =
        CUgraphNodeParams { r#type: CU_GRAPH_NODE_TYPE_CONDITIONAL, conditional, ..Default::default() };
    made(|node| d.cuGraphAddNode(node, graph, ptr::null(), 0, &mut parameters));
    expect!([instantiate(), instantiate()], [0, 801]);
}

pub fn registration(d: &'static Driver) {
    let pinned = made(|address| d.cuMemHostAlloc(address, 4096, 0));
    let managed = made(|address| d.cuMemAllocManaged(address, 4096, CU_MEM_ATTACH_GLOBAL)) as *mut c_void;
    expect!([pinned, managed].map(|address| d.cuMemHostRegister_v2(address, 4096, 0)), [1, 1]);
    expect!([pinned, [0u8; 64].as_mut_ptr().cast()].map(|address| d.cuMemHostUnregister(address)), [1, 713]);
}

pub fn pools(d: &'static Driver) {
    const MIB: u64 = 1 << 20;
    let location = CUmemLocation { r#type: CU_MEM_LOCATION_TYPE_DEVICE, id: 0 };
    let properties = CUmemPoolProps { allocType: CU_MEM_ALLOCATION_TYPE_PINNED, location, ..Default::default() };
    let (pool, stream) = (made(|pool| d.cuMemPoolCreate(pool, &properties)), stream(d, CU_STREAM_NON_BLOCKING));
    let reserved_and_used = || {
        [CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, CU_MEMPOOL_ATTR_USED_MEM_CURRENT]
            .map(|attribute| made(|value: *mut u64| d.cuMemPoolGetAttribute(pool, attribute, value.cast())))
    };
    d.cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, ptr::from_mut(&mut (40 * MIB)).cast());
    let small = made(|address| d.cuMemAllocFromPoolAsync(address, 100, pool, stream));
    expect!(reserved_and_used(), [32 * MIB, 100]);
    let large = made(|address| d.cuMemAllocFromPoolAsync(address, 100 << 20, pool, stream));
    expect!([d.cuMemFreeAsync(large, stream), d.cuMemFreeAsync(large, stream)], [0, 1]);
    expect!(reserved_and_used(), [128 * MIB, 100]);
    d.cuMemFreeAsync(small, stream);
    d.cuStreamSynchronize(stream);
    expect!(reserved_and_used(), [32 * MIB, 0]);
    d.cuMemPoolTrimTo(pool, 1);
    expect!(reserved_and_used(), [32 * MIB, 0]);
}

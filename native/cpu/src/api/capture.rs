use super::graph::nodes;
use super::*;
use crate::stream::Blocking;

pub fn cuStreamBeginCapture_v2(stream: CUstream, mode: CUstreamCaptureMode) -> Result {
    begin(stream, None, &[], mode)
}

pub unsafe fn cuStreamBeginCaptureToGraph(
    stream: CUstream,
    graph: CUgraph,
    after: *const CUgraphNode,
    edges: *const CUgraphEdgeData,
    after_count: usize,
    mode: CUstreamCaptureMode,
) -> Result {
    if !edges.is_null() {
        return Err(Error::new(CUDA_ERROR_NOT_SUPPORTED, "the CPU device has only plain edges"));
    }
    // SAFETY: the caller passes `after_count` nodes.
    begin(stream, Some(graph), &unsafe { nodes(after, after_count) }?, mode)
}

fn begin(stream: CUstream, graph: Option<CUgraph>, after: &[CUgraphNode], mode: CUstreamCaptureMode) -> Result {
    let stream = driver()?.stream(stream)?;
    check_enum("capture mode", mode, CU_STREAM_CAPTURE_MODE_RELAXED)?;
    if mode != CU_STREAM_CAPTURE_MODE_RELAXED {
        return Err(Error::new(CUDA_ERROR_NOT_SUPPORTED, "the CPU device captures only in relaxed mode"));
    }
    stream.begin_capture(driver()?, graph, after)
}

pub fn cuStreamGetCaptureInfo_v2(
    stream: CUstream,
    status: Out<CUstreamCaptureStatus>,
    id: Out<u64>,
    graph: Out<CUgraph>,
    last: Out<*const CUgraphNode>,
    last_count: Out<usize>,
) -> Result {
    let stream = driver()?.stream(stream)?;
    if stream.blocking == Blocking::Legacy && stream.context.captures.block_legacy_stream() {
        return Err(Error::new(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, "a blocking stream is being captured"));
    }
    let member = stream.member();
    let Some(position) = member.as_ref().map(|member| &member.position) else {
        return status.set(CU_STREAM_CAPTURE_STATUS_NONE);
    };
    if position.capture.check().is_err() {
        return status.set(CU_STREAM_CAPTURE_STATUS_INVALIDATED);
    }
    id.set_if_wanted(position.capture.id);
    graph.set_if_wanted(position.capture.handle);
    last.set_if_wanted(position.last.as_ptr());
    last_count.set_if_wanted(position.last.len());
    status.set(CU_STREAM_CAPTURE_STATUS_ACTIVE)
}

pub fn cuStreamEndCapture(stream: CUstream, graph: Out<CUgraph>) -> Result {
    let outcome = driver()?.stream_even_after_fault(stream)?.end_capture(driver()?);
    graph.set_if_wanted(outcome.clone().unwrap_or_default());
    outcome.map(drop)
}

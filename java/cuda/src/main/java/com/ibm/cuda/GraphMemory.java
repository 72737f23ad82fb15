package com.ibm.cuda;

import com.ibm.cuda.internal.Allocation;
import com.ibm.cuda.internal.Capture;
import com.ibm.cuda.internal.NativeHandle;
import com.ibm.cuda.internal.StreamState;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

/**
 * The allocations of a graph that is being built. Each step comes after those that are open when it
 * is added, and each is freed after all those steps, so no order that the user leaves out can make
 * a step see freed memory.
 */
final class GraphMemory implements Allocation.Tracker {
  /** A closed buffer is not released while a texture has it, and later steps may use that. */
  private record Open(Allocation allocation, List<Integer> steps, AtomicBoolean released) {}

  private final List<Open> open = new ArrayList<>();
  private final List<Integer> frees = new ArrayList<>();

  CudaBuffer allocate(int deviceId, long graph, long bytes) throws CudaException {
    if (bytes <= 0) {
      throw new IllegalArgumentException("a graph cannot allocate " + bytes + " bytes");
    }
    freeReleased(graph);
    long[] address = {0};
    // Following the earlier frees lets the driver reuse their memory.
    int step = NativeGraph.addAllocation(graph, bytes, toArray(frees), address);
    AtomicBoolean released = new AtomicBoolean();
    NativeHandle handle =
        new NativeHandle("buffer", deviceId, address[0], (device, value) -> released.set(true))
            .unlisted();
    Allocation allocation =
        new Allocation(deviceId, CudaBuffer.Kind.DEVICE, address[0], 0, handle, this);
    open.add(new Open(allocation, new ArrayList<>(List.of(step)), released));
    return CudaBuffer.owning(allocation, bytes);
  }

  /** The steps that the next one must follow. */
  IntStream prerequisites(long graph) throws CudaException {
    freeReleased(graph);
    return open.stream().mapToInt(memory -> memory.steps().get(0));
  }

  void added(int step) {
    open.forEach(memory -> memory.steps().add(step));
  }

  void closeBuffers() throws CudaException {
    for (Open memory : open) {
      memory.allocation().handle().close();
    }
  }

  /** Follows the last step. */
  void freeAll(long graph) throws CudaException {
    closeBuffers();
    open.forEach(memory -> memory.released().set(true));
    freeReleased(graph);
  }

  private void freeReleased(long graph) throws CudaException {
    for (Open memory : List.copyOf(open)) {
      if (memory.released().get()) {
        frees.add(
            NativeGraph.addFree(graph, memory.allocation().address(), toArray(memory.steps())));
        open.remove(memory);
      }
    }
  }

  @Override
  public void usedIn(StreamState stream) {
    throw outsideItsGraph();
  }

  @Override
  public void capturedBy(Capture capture, NativeHandle handle) {
    if (!equals(capture.ownMemory())) {
      throw outsideItsGraph();
    }
  }

  private static IllegalStateException outsideItsGraph() {
    return new IllegalStateException("a graph's own buffer can be used only by that graph's nodes");
  }

  private static int[] toArray(List<Integer> steps) {
    return steps.stream().mapToInt(Integer::intValue).toArray();
  }
}

package com.ibm.cuda;

import com.ibm.cuda.CudaGraphBuilder.KernelNode;
import com.ibm.cuda.CudaKernel.Parameters;
import com.ibm.cuda.internal.Allocation;
import com.ibm.cuda.internal.Capture;
import com.ibm.cuda.internal.Holdings;
import com.ibm.cuda.internal.NativeHandle;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Work that is described once and launched many times, for far less than queuing it piece by piece.
 * {@link #capture} makes one from ordinary stream code, and a {@link CudaGraphBuilder} from nodes.
 *
 * <p>A graph keeps the buffers, modules and events that it uses until it is closed, even if they
 * are closed first. Its launches run one after another, whichever streams they are in.
 */
public final class CudaGraph implements AutoCloseable {
  /** Code that queues work in a stream. */
  @FunctionalInterface
  public interface Work {
    /**
     * Queues the work.
     *
     * @param stream where to queue it; it must not be waited for, or kept
     * @throws CudaException if the work is refused
     */
    void queueIn(CudaStream stream) throws CudaException;
  }

  private final CudaDevice device;
  private final NativeHandle executable;
  private final boolean captured;

  /** Guards the fields below. Nothing is released under it, since that may wait for the device. */
  private final ReentrantLock lock = new ReentrantLock();

  private NativeHandle description;
  private Holdings holdings;
  private final Map<KernelNode, Holdings> kernels;
  private List<Allocation.Tracker> pooled = List.of();
  private @Nullable CudaStream streamForUpdates;

  /** On success, takes ownership of the description and of all the holdings. */
  CudaGraph(
      CudaDevice device,
      NativeHandle description,
      Holdings holdings,
      @Nullable Map<KernelNode, Holdings> kernels)
      throws CudaException {
    this.device = device;
    this.description = description.unlisted();
    this.holdings = holdings;
    this.captured = kernels == null;
    this.kernels = kernels == null ? Map.of() : new HashMap<>(kernels);
    findPooled();
    try (NativeHandle.Use graph = description.use()) {
      executable =
          new NativeHandle(
              "graph", device.getDeviceId(), NativeGraph.instantiate(graph.value()), this::release);
    }
  }

  /**
   * Makes a graph of what some code queues, without running any of it.
   *
   * <p>Only work in the given stream is captured, and in streams that {@link CudaStream#waitFor
   * wait for} an event recorded in it; it must wait for those in turn before the code returns.
   * Anything else, such as a buffer's own copies and fills, happens at once. If the code throws,
   * the capture ends and the exception is passed on.
   *
   * @param device where the graph will run
   * @param work the code
   * @return the graph
   * @throws CudaException if the work is refused or cannot be captured
   */
  public static CudaGraph capture(CudaDevice device, Work work) throws CudaException {
    Objects.requireNonNull(work, "work");
    try (Draft draft = new Draft(device);
        CudaStream stream = NativeGraph.streamForCapture(device)) {
      draft.capture(stream, work);
      CudaGraph graph = new CudaGraph(device, draft.description, draft.holdings, null);
      draft.taken = true;
      return graph;
    }
  }

  /**
   * Queues the whole graph, and returns without waiting for it.
   *
   * @param stream a stream of the graph's device
   * @throws CudaException if the launch is refused
   */
  public void launch(CudaStream stream) throws CudaException {
    // What the graph holds is released after a wait for its own device, and no other.
    stream.checkOn(device, "graph");
    stream.state.refuseInCapture("launch a graph, rather than add it as a builder's child,");
    try (NativeHandle.Use graph = executable.use();
        NativeHandle.Use queue = stream.state.handle.use()) {
      lock.lock();
      try {
        for (Allocation.Tracker memory : pooled) {
          memory.usedIn(stream.state);
        }
        NativeGraph.launch(stream.state.deviceId, queue.value(), graph.value());
      } finally {
        lock.unlock();
      }
    }
  }

  /**
   * Gives a captured graph new arguments, by capturing the same operations again. This costs much
   * less than a new graph. Launches that are already queued keep the old arguments.
   *
   * @param work code that queues the same kinds of operation, in the same order, as the original
   *     did
   * @throws IllegalStateException if the graph was made by a builder
   * @throws CudaException if the work has another shape; the graph is then unchanged
   */
  public void update(Work work) throws CudaException {
    Objects.requireNonNull(work, "work");
    if (!captured) {
      throw new IllegalStateException("a graph from a builder is updated node by node");
    }
    try (NativeHandle.Use graph = executable.use();
        Draft draft = new Draft(device);
        CudaStream stream = NativeGraph.streamForCapture(device)) {
      draft.capture(stream, work);
      lock.lock();
      try (NativeHandle.Use like = draft.description.use()) {
        NativeGraph.update(graph.value(), like.value());
        description = draft.exchange(description);
        holdings = draft.exchange(holdings);
        findPooled();
      } finally {
        lock.unlock();
      }
    }
  }

  /**
   * Gives one kernel node a new grid and new arguments. Launches that are already queued keep the
   * old ones.
   *
   * @param node a node from this graph's builder, outside any conditional
   * @param grid the shape of the launch; its stream is ignored
   * @param parameters the arguments, checked as for any launch
   * @throws IllegalArgumentException if the node is not such a one
   * @throws CudaException if the launch is refused; the graph is then unchanged
   */
  public void update(KernelNode node, CudaGrid grid, Parameters parameters) throws CudaException {
    Objects.requireNonNull(node, "node");
    try (NativeHandle.Use graph = executable.use();
        Draft draft = new Draft(device)) {
      lock.lock();
      try (NativeHandle.Use like = draft.description.use()) {
        Holdings earlier = kernels.get(node);
        if (earlier == null) {
          throw new IllegalArgumentException(
              "the node is not one of this graph's, or is inside a conditional");
        }
        if (streamForUpdates == null) {
          streamForUpdates = NativeGraph.streamForCapture(device);
        }
        int step =
            draft.capture(
                streamForUpdates,
                stream -> node.kernel.launch(grid.withStream(stream), parameters));
        NativeGraph.updateKernel(graph.value(), node.step, like.value(), step);
        kernels.put(node, draft.exchange(earlier));
        findPooled();
      } finally {
        lock.unlock();
      }
    }
  }

  /**
   * Describes the graph in Graphviz's DOT language.
   *
   * @return the text
   * @throws CudaException if the driver cannot describe it
   * @throws IOException if the temporary file that the driver writes cannot be made or read
   */
  public String toDot() throws CudaException, IOException {
    Path file = Files.createTempFile("cuda4j-", ".dot");
    try {
      describeTo(
          null,
          graph -> {
            NativeGraph.writeDot(graph, file.toString());
            return 0;
          });
      return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    } finally {
      Files.deleteIfExists(file);
    }
  }

  /**
   * Releases the graph, and so what only it kept alive. Launches that are already queued still run.
   *
   * @throws CudaException if it cannot be released
   */
  @Override
  public void close() throws CudaException {
    executable.close();
  }

  interface Reader {
    int read(long description) throws CudaException;
  }

  /**
   * Lends the graph's description. Whoever copies it passes holdings, which then keep what this
   * graph does.
   */
  int describeTo(@Nullable Holdings copier, Reader reader) throws CudaException {
    NativeHandle.Use open = executable.use();
    try (open) {
      lock.lock();
      try (NativeHandle.Use graph = description.use()) {
        if (copier != null) {
          copier.keepAll(holdings);
          kernels.values().forEach(copier::keepAll);
        }
        return reader.read(graph.value());
      } finally {
        lock.unlock();
      }
    }
  }

  private void findPooled() {
    Holdings all = new Holdings();
    holdings.trackers().forEach(all::follow);
    kernels.values().forEach(kernel -> kernel.trackers().forEach(all::follow));
    pooled = all.trackers();
  }

  /** No other call is running by now. */
  private void release(int deviceId, long graph) throws CudaException {
    NativeGraph.destroyExecutable(deviceId, graph);
    description.close();
    if (streamForUpdates != null) {
      streamForUpdates.close();
    }
    holdings.release();
    kernels.values().forEach(Holdings::release);
  }

  /** A fresh capture. Closing it releases whatever it then has, unless a graph has taken that. */
  private static final class Draft implements AutoCloseable {
    NativeHandle description;
    Holdings holdings = new Holdings();
    boolean taken;

    Draft(CudaDevice device) throws CudaException {
      description = NativeGraph.empty(device.getDeviceId()).unlisted();
    }

    int capture(CudaStream stream, Work work) throws CudaException {
      return NativeGraph.capture(description, stream, null, new Capture(holdings, null), work);
    }

    NativeHandle exchange(NativeHandle old) {
      NativeHandle fresh = description;
      description = old;
      return fresh;
    }

    Holdings exchange(Holdings old) {
      Holdings fresh = holdings;
      holdings = old;
      return fresh;
    }

    @Override
    public void close() throws CudaException {
      if (!taken) {
        description.close();
        holdings.release();
      }
    }
  }
}

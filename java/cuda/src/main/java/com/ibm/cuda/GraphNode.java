package com.ibm.cuda;

import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * A node of a graph, as {@link CudaGraph#getNodes} read it from the driver. Memory is named as by
 * {@link CudaBuffer#getAddress}, and events as by {@link CudaEvent#getNativeHandle}.
 *
 * @param operation what it does
 * @param dependencies what it waits for; a root has none
 */
public record GraphNode(Operation operation, List<Dependency> dependencies) {
  /**
   * An edge.
   *
   * @param node the index of the earlier node, in the list that has this one
   * @param programmatic whether the later node may start before that one has ended, by {@link
   *     CudaGrid#withProgrammaticDependency}
   */
  public record Dependency(int node, boolean programmatic) {}

  /** What a node does: one of this class's records, or {@link Opaque}. More may be added. */
  public interface Operation {}

  /**
   * A kernel's launch.
   *
   * @param symbol the kernel's name in its module
   * @param gridDim the blocks in the grid
   * @param blockDim the threads in a block
   * @param clusterDim the blocks in a cluster
   * @param sharedMemBytes the dynamic shared memory of a block
   * @param priority lower is more urgent
   * @param cooperative whether its blocks can wait for each other
   */
  public record Launch(
      String symbol,
      Dim3 gridDim,
      Dim3 blockDim,
      Dim3 clusterDim,
      int sharedMemBytes,
      int priority,
      boolean cooperative)
      implements Operation {}

  /**
   * A copy.
   *
   * @param source the address, or the array's handle, that it reads
   * @param target the same, that it writes
   * @param widthBytes the bytes in a row
   * @param height the rows in a slice
   * @param depth the slices
   */
  public record Copy(long source, long target, long widthBytes, long height, long depth)
      implements Operation {}

  /**
   * A fill.
   *
   * @param target the address that it writes
   * @param value the pattern
   * @param elementBytes the pattern's size
   * @param width the elements in a row
   * @param height the rows
   */
  public record Fill(long target, int value, int elementBytes, long width, long height)
      implements Operation {}

  /**
   * Another graph.
   *
   * @param nodes its nodes
   */
  public record Child(List<GraphNode> nodes) implements Operation {}

  /**
   * A record of an event.
   *
   * @param event its handle
   */
  public record EventRecord(long event) implements Operation {}

  /**
   * A wait for an event.
   *
   * @param event its handle
   */
  public record EventWait(long event) implements Operation {}

  /**
   * Signals to another API's semaphores.
   *
   * @param values what each is set to
   */
  public record SemaphoreSignal(List<Long> values) implements Operation {}

  /**
   * Waits for another API's semaphores.
   *
   * @param values what each must reach
   */
  public record SemaphoreWait(List<Long> values) implements Operation {}

  /**
   * The start of an allocation.
   *
   * @param address where it is
   * @param byteCount its size
   */
  public record Allocate(long address, long byteCount) implements Operation {}

  /**
   * The end of an allocation.
   *
   * @param address where it is
   */
  public record Free(long address) implements Operation {}

  /**
   * A batch of {@link com.ibm.cuda.control.MemoryOperation}s.
   *
   * @param addresses those of its writes and waits, in order
   */
  public record MemoryOperations(List<Long> addresses) implements Operation {}

  /** The operations that have nothing more to show. */
  public enum Opaque implements Operation {
    /** A host function. */
    HOST,
    /** Only a place in the order. */
    EMPTY,
    /** A body that runs if, or while, a condition is set. The driver does not show the body. */
    CONDITIONAL,
    /** A kind that is newer than cuda4j. */
    UNKNOWN
  }

  // The values of CUgraphNodeType.
  private static final int KERNEL = 0;
  private static final int MEMCPY = 1;
  private static final int MEMSET = 2;
  private static final int HOST = 3;
  private static final int GRAPH = 4;
  private static final int EMPTY = 5;
  private static final int WAIT_EVENT = 6;
  private static final int EVENT_RECORD = 7;
  private static final int EXT_SEMAS_SIGNAL = 8;
  private static final int EXT_SEMAS_WAIT = 9;
  private static final int MEM_ALLOC = 10;
  private static final int MEM_FREE = 11;
  private static final int BATCH_MEM_OP = 12;
  private static final int CONDITIONAL = 13;

  /** Reads what the native library wrote, where each list starts with its length. */
  static List<GraphNode> read(LongBuffer words) {
    long count = words.get();
    return Stream.generate(() -> readNode(words)).limit(count).toList();
  }

  private static GraphNode readNode(LongBuffer words) {
    int type = (int) words.get();
    List<Dependency> dependencies =
        Arrays.stream(readList(words))
            .mapToObj(edge -> new Dependency((int) (edge / 2), edge % 2 != 0))
            .toList();
    int[] symbol = Arrays.stream(readList(words)).mapToInt(letter -> (int) letter).toArray();
    long[] numbers = readList(words);
    Operation operation =
        operation(type, new String(symbol, 0, symbol.length), numbers, read(words));
    return new GraphNode(operation, dependencies);
  }

  private static long[] readList(LongBuffer words) {
    long[] list = new long[(int) words.get()];
    words.get(list);
    return list;
  }

  private static Operation operation(int type, String symbol, long[] n, List<GraphNode> children) {
    return switch (type) {
      case KERNEL ->
          new Launch(symbol, dim(n, 0), dim(n, 3), dim(n, 6), (int) n[9], (int) n[10], n[11] != 0);
      case MEMCPY -> new Copy(n[0], n[1], n[2], n[3], n[4]);
      case MEMSET -> new Fill(n[0], (int) n[1], (int) n[2], n[3], n[4]);
      case HOST -> Opaque.HOST;
      case GRAPH -> new Child(children);
      case EMPTY -> Opaque.EMPTY;
      case WAIT_EVENT -> new EventWait(n[0]);
      case EVENT_RECORD -> new EventRecord(n[0]);
      case EXT_SEMAS_SIGNAL -> new SemaphoreSignal(Arrays.stream(n).boxed().toList());
      case EXT_SEMAS_WAIT -> new SemaphoreWait(Arrays.stream(n).boxed().toList());
      case MEM_ALLOC -> new Allocate(n[0], n[1]);
      case MEM_FREE -> new Free(n[0]);
      case BATCH_MEM_OP -> new MemoryOperations(Arrays.stream(n).boxed().toList());
      case CONDITIONAL -> Opaque.CONDITIONAL;
      default -> Opaque.UNKNOWN;
    };
  }

  private static Dim3 dim(long[] numbers, int first) {
    return new Dim3((int) numbers[first], (int) numbers[first + 1], (int) numbers[first + 2]);
  }
}

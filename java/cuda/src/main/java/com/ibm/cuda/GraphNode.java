package com.ibm.cuda;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A node of a graph, as {@link CudaGraph#getNodes} read it from the driver.
 *
 * @param kind what it does
 * @param kernel the symbol of the kernel that it launches, or else empty
 * @param parameters its numbers, under the names that each {@link Kind} lists
 * @param dependencies what it waits for; a root has none
 * @param children the nodes of the graph that a {@link Kind#CHILD} runs, in that graph's order
 */
public record GraphNode(
    Kind kind,
    String kernel,
    Map<String, Long> parameters,
    List<Dependency> dependencies,
    List<GraphNode> children) {
  /** What a node does. */
  public enum Kind {
    /**
     * A launch: {@code gridDimX} to {@code Z}, the same of {@code blockDim} and {@code clusterDim},
     * {@code sharedMemBytes}, {@code priority}, {@code cooperative}, {@code persistingAddress},
     * {@code persistingBytes}, and the bits of {@code argument0} onwards, where they fit a {@code
     * long}.
     */
    KERNEL(0),
    /**
     * A copy: {@code source}, {@code target}, {@code sourcePitch}, {@code targetPitch}, {@code
     * widthBytes}, {@code height} and {@code depth}.
     */
    COPY(1),
    /**
     * A fill: {@code target}, {@code targetPitch}, {@code value}, {@code elementBytes}, {@code
     * width} and {@code height}.
     */
    FILL(2),
    /** A host function: the addresses {@code function} and {@code data}. */
    HOST(3),
    /** Another graph. */
    CHILD(4),
    /** Only a place in the order. */
    EMPTY(5),
    /** A wait for the event whose native handle is {@code event}. */
    WAIT_FOR_EVENT(6),
    /** A record of the event whose native handle is {@code event}. */
    RECORD_EVENT(7),
    /** Signals: their {@code count}, and the first one's {@code semaphore} and {@code value}. */
    SIGNAL_SEMAPHORES(8),
    /** Waits: their {@code count}, and the first one's {@code semaphore} and {@code value}. */
    WAIT_FOR_SEMAPHORES(9),
    /** An allocation: {@code address} and {@code bytes}. */
    ALLOCATE(10),
    /** The end of the allocation at {@code address}. */
    FREE(11),
    /**
     * Memory operations: their {@code count}, then {@code operation0}, {@code address0}, {@code
     * value0} and {@code flags0} onwards, in the driver's numbering.
     */
    MEMORY_OPERATIONS(12),
    /** A body that runs if, or while, a condition is set. The driver does not show the body. */
    CONDITIONAL(13),
    /** A kind that is newer than cuda4j. */
    OTHER(-1);

    private final int code;

    Kind(int code) {
      this.code = code;
    }
  }

  /**
   * An edge.
   *
   * @param node the place of the earlier node, in the list that has this one
   * @param programmatic whether the later node may start before that one has ended, by {@link
   *     CudaGrid#withProgrammaticDependency}
   */
  public record Dependency(int node, boolean programmatic) {}

  /** The native library calls this. Each edge is twice its node's place, plus 1 if programmatic. */
  static GraphNode of(
      int code, String kernel, String[] names, long[] values, long[] edges, Object[] children) {
    Map<String, Long> parameters = new LinkedHashMap<>();
    for (int index = 0; index < names.length; index++) {
      parameters.put(names[index], values[index]);
    }
    List<Dependency> dependencies = new ArrayList<>();
    for (long edge : edges) {
      dependencies.add(new Dependency((int) (edge / 2), edge % 2 != 0));
    }
    return new GraphNode(
        Arrays.stream(Kind.values()).filter(kind -> kind.code == code).findAny().orElse(Kind.OTHER),
        kernel,
        Collections.unmodifiableMap(parameters),
        List.copyOf(dependencies),
        listOf(children));
  }

  static List<GraphNode> listOf(Object[] nodes) {
    return Arrays.stream(nodes).map(GraphNode.class::cast).toList();
  }
}

package com.ibm.cuda.profiling;

import com.ibm.cuda.Dim3;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.stream.Collectors;

/** One thing that took time: a driver call, a task on a device, or a {@link CudaRange}. */
public abstract sealed class TraceRecord {
  /** What a record is about. */
  public enum Kind {
    /** A {@link Task} that ran a kernel. */
    KERNEL,
    /** A {@link Task} that copied memory. */
    COPY,
    /** A {@link Task} that filled memory. */
    FILL,
    /** A {@link Task} that ran a whole graph. With CUPTI, its nodes have records instead. */
    GRAPH,
    /** A {@link Call}. */
    CALL,
    /** A {@link Range}. */
    RANGE
  }

  /** A call of a driver function. */
  public static final class Call extends TraceRecord {
    private final long threadId;
    private final String threadName;

    Call(Json.Members event, long threadId, String threadName) {
      super(Kind.CALL, event);
      this.threadId = threadId;
      this.threadName = threadName;
    }

    /** {@return the number by which {@link Task#getCallId} names this call} */
    public long getId() {
      return details.whole("id").orElse(0);
    }

    /**
     * Gives the parameters by name, in order. A number is a {@code Long} or a {@code Double}; a
     * constant, an address or a handle is a {@code String}; a struct is a {@code Map} and an array
     * a {@code List}. A result has its value after the call, and is left out if the call failed.
     *
     * @return the parameters
     */
    public Map<String, Object> getParameters() {
      return Collections.unmodifiableMap(details.members("parameters").map());
    }

    /** {@return the driver's name for the outcome, such as {@code CUDA_SUCCESS}} */
    public String getStatus() {
      return details.text("status").orElse("");
    }

    /** {@return the name of the kernel, if this is a launch} */
    public Optional<String> getKernel() {
      return details.text("kernel");
    }

    /** {@return the identifier of the calling thread} */
    public long getThreadId() {
      return threadId;
    }

    /** {@return the name of the calling thread} */
    public String getThreadName() {
      return threadName;
    }

    /** {@return the call as one line, with its parameters and status} */
    @Override
    public String toString() {
      return getParameters().entrySet().stream()
          .map(Object::toString)
          .collect(Collectors.joining(", ", getName() + "(", ") = " + getStatus()));
    }
  }

  /** A kernel, copy, fill or graph, at the time when it ran on its device. */
  public static final class Task extends TraceRecord {
    Task(Kind kind, Json.Members event) {
      super(kind, event);
    }

    /** {@return the number of its device} */
    public int getDeviceId() {
      return (int) details.whole("device").orElse(0);
    }

    /** {@return the {@link Call#getId} of the call that queued it, unless another library did} */
    public OptionalLong getCallId() {
      return details.whole("call");
    }

    /**
     * {@return the native handle of its stream, or 0 for the default stream; nothing if only
     * another library has used the stream}
     */
    public OptionalLong getStream() {
      return details.text("stream").filter(text -> text.matches("0x\\p{XDigit}{1,16}")).stream()
          .mapToLong(text -> Long.parseUnsignedLong(text.substring(2), 16))
          .findAny();
    }

    /** {@return the size of a copy or fill, and otherwise 0} */
    public long getBytes() {
      return details.whole("bytes").orElse(0);
    }

    /** {@return the blocks in a kernel's grid} */
    public Optional<Dim3> getGrid() {
      return extent("grid");
    }

    /** {@return the threads in each of a kernel's blocks} */
    public Optional<Dim3> getBlock() {
      return extent("block");
    }

    /**
     * Gives the most of the device's threads that a kernel could keep busy, as limited by its
     * registers, its shared memory and the sizes of its blocks and grid.
     *
     * @return a share from 0 to 1; nothing for a graph's or another library's kernel
     */
    public OptionalDouble getOccupancy() {
      OptionalDouble whenFull = details.number("occupancy");
      return whenFull.isEmpty()
          ? whenFull
          : OptionalDouble.of(whenFull.getAsDouble() * Math.min(1, waves()));
    }

    /** How many times the grid fills the device. */
    double waves() {
      return getGrid().map(grid -> (double) grid.x * grid.y * grid.z).orElse(1.0)
          / Math.max(1, details.whole("residentBlocks").orElse(1));
    }

    private Optional<Dim3> extent(String name) {
      return details.map().get(name) instanceof List<?> sizes
              && sizes.size() == 3
              && sizes.get(0) instanceof Long x
              && sizes.get(1) instanceof Long y
              && sizes.get(2) instanceof Long z
          ? Optional.of(new Dim3(x.intValue(), y.intValue(), z.intValue()))
          : Optional.empty();
    }
  }

  /** A {@link CudaRange} that has been closed. */
  public static final class Range extends TraceRecord {
    private final String threadName;

    Range(Json.Members event, String threadName) {
      super(Kind.RANGE, event);
      this.threadName = threadName;
    }

    /** {@return the name of the thread that closed it} */
    public String getThreadName() {
      return threadName;
    }
  }

  final Json.Members details;
  private final Kind kind;
  private final String name;
  private final long startNanos;
  private final long durationNanos;

  private TraceRecord(Kind kind, Json.Members event) {
    this.kind = kind;
    this.name = event.text("name").orElse("");
    this.startNanos = Math.round(event.number("ts").orElse(0) * 1000);
    this.durationNanos = Math.round(event.number("dur").orElse(0) * 1000);
    this.details = event.members("args");
  }

  /** {@return what the record is about} */
  public Kind getKind() {
    return kind;
  }

  /** {@return the name of the driver function, kernel or range, or the direction of the copy} */
  public String getName() {
    return name;
  }

  /** {@return when it started, on a clock that all of one process's records share} */
  public long getStartNanos() {
    return startNanos;
  }

  /** {@return how long it took} */
  public long getDurationNanos() {
    return durationNanos;
  }

  /** {@return its name and duration} */
  @Override
  public String toString() {
    return name + ", " + Table.duration((double) durationNanos);
  }
}

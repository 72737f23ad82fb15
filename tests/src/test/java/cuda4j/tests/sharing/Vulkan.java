package cuda4j.tests.sharing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.ibm.cuda.CudaException;
import com.ibm.cuda.vmm.Descriptor;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.UUID;

/**
 * Enough of Vulkan to export a buffer and a semaphore. A struct is written as its fields in order,
 * with an {@code int} for 32 bits and a {@code long} for a pointer, a handle or 64 bits.
 */
final class Vulkan implements AutoCloseable {
  record Buffer(long handle, long memory) {}

  // VkStructureType
  private static final int APPLICATION = 0;
  private static final int INSTANCE = 1;
  private static final int QUEUE = 2;
  private static final int DEVICE = 3;
  private static final int SUBMIT = 4;
  private static final int MEMORY = 5;
  private static final int SEMAPHORE = 9;
  private static final int BUFFER = 12;
  private static final int COMMAND_POOL = 39;
  private static final int COMMAND_BUFFER = 40;
  private static final int BEGIN_COMMANDS = 42;
  private static final int PROPERTIES = 1000059001;
  private static final int ID_PROPERTIES = 1000071004;
  private static final int EXTERNAL_BUFFER = 1000072000;
  private static final int EXPORT_MEMORY = 1000072002;
  private static final int MEMORY_FD = 1000074002;
  private static final int EXPORT_SEMAPHORE = 1000077000;
  private static final int SEMAPHORE_FD = 1000079001;
  private static final int TIMELINE_FEATURES = 1000207000;
  private static final int SEMAPHORE_TYPE = 1000207002;
  private static final int SIGNAL = 1000207005;

  private static final int VERSION_1_2 = (1 << 22) | (2 << 12);
  private static final int OPAQUE_FD = 1;
  private static final int DEVICE_LOCAL = 1;
  private static final int TRANSFER_TARGET = 2;
  private static final long NULL = 0;

  /** Room for any of these structs, and for any answer. */
  private static final int STRUCT_BYTES = 1024;

  private final Arena arena = Arena.ofShared();
  private final Deque<Runnable> cleanups = new ArrayDeque<>();
  private final long answer = struct();
  private final long lookUp;
  private final long instance;
  private final long adapter;
  private final long device;

  /** Opens the device that has a UUID, or aborts the test. */
  Vulkan(UUID uuid) {
    lookUp = findLoader();
    long application = struct(APPLICATION, NULL, NULL, 0, NULL, 0, VERSION_1_2);
    long create = invoke(lookUp, NULL, text("vkCreateInstance"));
    int status = (int) invoke(create, struct(INSTANCE, NULL, 0, application), NULL, answer);
    assumeTrue(status == 0, "Vulkan has no driver: " + status);
    instance = read(answer).getLong();
    cleanups.push(() -> call("vkDestroyInstance", instance, NULL));

    adapter = findAdapter(uuid);
    long features = struct(TIMELINE_FEATURES, NULL, 1);
    long queue = struct(QUEUE, NULL, 0, 0, 1, struct(Float.floatToIntBits(1)));
    long names = struct(text("VK_KHR_external_memory_fd"), text("VK_KHR_external_semaphore_fd"));
    long description = struct(DEVICE, features, 0, 1, queue, 0, NULL, 2, names);
    check("vkCreateDevice", adapter, description, NULL, answer);
    device = read(answer).getLong();
    cleanups.push(() -> call("vkDestroyDevice", device, NULL));
  }

  Buffer newBuffer(long bytes) {
    long external = struct(EXTERNAL_BUFFER, NULL, OPAQUE_FD);
    long buffer =
        make("vkCreateBuffer", "vkDestroyBuffer", BUFFER, external, 0, bytes, TRANSFER_TARGET);
    call("vkGetBufferMemoryRequirements", device, buffer, answer);
    int allowed = read(answer).getInt(16);
    call("vkGetPhysicalDeviceMemoryProperties", adapter, answer);
    int type = 0;
    while (((allowed >> type) & 1) == 0 || read(answer).getInt(4 + 8 * type) != DEVICE_LOCAL) {
      type++;
    }
    long export = struct(EXPORT_MEMORY, NULL, OPAQUE_FD);
    long memory = make("vkAllocateMemory", "vkFreeMemory", MEMORY, export, bytes, type);
    check("vkBindBufferMemory", device, buffer, memory, 0L);
    return new Buffer(buffer, memory);
  }

  long newSemaphore(boolean timeline) {
    long type = struct(SEMAPHORE_TYPE, struct(EXPORT_SEMAPHORE, NULL, OPAQUE_FD), timeline ? 1 : 0);
    return make("vkCreateSemaphore", "vkDestroySemaphore", SEMAPHORE, type);
  }

  Descriptor export(Buffer buffer) throws CudaException {
    check("vkGetMemoryFdKHR", device, struct(MEMORY_FD, NULL, buffer.memory(), OPAQUE_FD), answer);
    return Descriptor.unsafeAdopt(read(answer).getInt());
  }

  Descriptor export(long semaphore) throws CudaException {
    check("vkGetSemaphoreFdKHR", device, struct(SEMAPHORE_FD, NULL, semaphore, OPAQUE_FD), answer);
    return Descriptor.unsafeAdopt(read(answer).getInt());
  }

  /** Queues both, and does not wait. */
  void fillThenSignal(Buffer buffer, long value, long semaphore) {
    long pool = make("vkCreateCommandPool", "vkDestroyCommandPool", COMMAND_POOL);
    check("vkAllocateCommandBuffers", device, struct(COMMAND_BUFFER, NULL, pool, 0, 1), answer);
    long commands = read(answer).getLong();
    check("vkBeginCommandBuffer", commands, struct(BEGIN_COMMANDS));
    call("vkCmdFillBuffer", commands, buffer.handle(), 0L, -1L, value);
    check("vkEndCommandBuffer", commands);
    call("vkGetDeviceQueue", device, 0L, 0L, answer);
    long work = struct(SUBMIT, NULL, 0, NULL, NULL, 1, struct(commands), 1, struct(semaphore));
    check("vkQueueSubmit", read(answer).getLong(), 1L, work, NULL);
  }

  void signal(long timeline, long value) {
    check("vkSignalSemaphore", device, struct(SIGNAL, NULL, timeline, value));
  }

  long valueOf(long timeline) {
    check("vkGetSemaphoreCounterValue", device, timeline, answer);
    return read(answer).getLong();
  }

  @Override
  public void close() {
    check("vkDeviceWaitIdle", device);
    cleanups.forEach(Runnable::run);
    arena.close();
  }

  private static long findLoader() {
    try {
      var library = SymbolLookup.libraryLookup("libvulkan.so.1", Arena.global());
      return library.find("vkGetInstanceProcAddr").orElseThrow().address();
    } catch (IllegalArgumentException absent) {
      return abort("Vulkan is not installed");
    }
  }

  private long findAdapter(UUID uuid) {
    long count = struct(STRUCT_BYTES / Long.BYTES);
    check("vkEnumeratePhysicalDevices", instance, count, answer);
    for (int i = 0; i < read(count).getInt(); i++) {
      long candidate = read(answer).getLong(i * Long.BYTES);
      long identity = struct(ID_PROPERTIES);
      call("vkGetPhysicalDeviceProperties2", candidate, struct(PROPERTIES, identity));
      ByteBuffer bytes = read(identity).order(ByteOrder.BIG_ENDIAN);
      if (uuid.equals(new UUID(bytes.getLong(16), bytes.getLong(24)))) {
        return candidate;
      }
    }
    return abort("Vulkan does not know the device " + uuid);
  }

  private long make(String create, String destroy, Object... description) {
    check(create, device, struct(description), NULL, answer);
    long handle = read(answer).getLong();
    cleanups.push(() -> call(destroy, device, handle, NULL));
    return handle;
  }

  /** Fields that are left out are 0. */
  private long struct(Object... fields) {
    long address = arena.allocate(STRUCT_BYTES, Long.BYTES).address();
    ByteBuffer bytes = read(address);
    for (Object field : fields) {
      if (field instanceof Long wide) {
        bytes.position((bytes.position() + 7) & -8).putLong(wide);
      } else {
        bytes.putInt((Integer) field);
      }
    }
    return address;
  }

  private long text(String text) {
    long address = struct();
    read(address).put(text.getBytes(StandardCharsets.US_ASCII));
    return address;
  }

  private ByteBuffer read(long struct) {
    var memory = MemorySegment.ofAddress(struct).reinterpret(STRUCT_BYTES, arena, null);
    return memory.asByteBuffer().order(ByteOrder.nativeOrder());
  }

  private void check(String function, Object... arguments) {
    assertEquals(0, call(function, arguments), function);
  }

  private int call(String function, Object... arguments) {
    long address = invoke(lookUp, instance, text(function));
    assertNotEquals(NULL, address, function);
    return (int) invoke(address, arguments);
  }

  /** Every argument is a {@code long}, and travels in a register whatever its C type. */
  private static long invoke(long function, Object... arguments) {
    var layouts = new MemoryLayout[arguments.length];
    Arrays.fill(layouts, ValueLayout.JAVA_LONG);
    // Naming JAVA_LONG here would make Java 17 load its type when it looks for tests.
    var signature = FunctionDescriptor.of(layouts[0], layouts);
    var handle = Linker.nativeLinker().downcallHandle(MemorySegment.ofAddress(function), signature);
    try {
      return (Long) handle.invokeWithArguments(arguments);
    } catch (Throwable thrown) {
      throw new AssertionError(thrown);
    }
  }
}

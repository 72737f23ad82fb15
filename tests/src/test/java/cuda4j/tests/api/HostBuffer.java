package cuda4j.tests.api;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.ibm.cuda.Cuda;
import java.nio.Buffer;
import java.nio.ByteBuffer;

/** The ways in which an NIO buffer can hold its elements. */
enum HostBuffer {
  ARRAY,
  ARRAY_SLICE,
  HEAP_LITTLE_ENDIAN,
  HEAP_BIG_ENDIAN,
  DIRECT_LITTLE_ENDIAN,
  DIRECT_BIG_ENDIAN,
  DIRECT_MISALIGNED,
  PINNED;

  Buffer allocate(Element element, int count) throws Exception {
    int bytes = count * element.size;
    return switch (this) {
      case ARRAY -> element.wrap(element.newArray(count));
      case ARRAY_SLICE -> element.wrap(element.newArray(count + 7)).slice(5, count);
      case HEAP_LITTLE_ENDIAN -> element.view(ByteBuffer.allocate(bytes).order(LITTLE_ENDIAN));
      case HEAP_BIG_ENDIAN -> element.view(ByteBuffer.allocate(bytes).order(BIG_ENDIAN));
      case DIRECT_LITTLE_ENDIAN ->
          element.view(ByteBuffer.allocateDirect(bytes).order(LITTLE_ENDIAN));
      case DIRECT_BIG_ENDIAN -> element.view(ByteBuffer.allocateDirect(bytes).order(BIG_ENDIAN));
      case DIRECT_MISALIGNED ->
          element.view(ByteBuffer.allocateDirect(bytes + 1).slice(1, bytes).order(LITTLE_ENDIAN));
      case PINNED -> element.view(Cuda.allocatePinnedHostBuffer(bytes));
    };
  }
}

package cuda4j.tests.api;

import com.ibm.cuda.CudaBuffer;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** The seven element types, so that one test reaches every overload of a copy. */
enum Element {
  BYTE(1, byte[].class, ByteBuffer.class),
  CHAR(2, char[].class, CharBuffer.class),
  SHORT(2, short[].class, ShortBuffer.class),
  INT(4, int[].class, IntBuffer.class),
  FLOAT(4, float[].class, FloatBuffer.class),
  LONG(8, long[].class, LongBuffer.class),
  DOUBLE(8, double[].class, DoubleBuffer.class);

  final int size;
  private final Class<?> arrayType;
  private final Class<?> bufferType;

  Element(int size, Class<?> arrayType, Class<?> bufferType) {
    this.size = size;
    this.arrayType = arrayType;
    this.bufferType = bufferType;
  }

  Object newArray(int length) {
    return Array.newInstance(arrayType.getComponentType(), length);
  }

  Object decode(byte[] littleEndian) throws Exception {
    return values(view(ByteBuffer.wrap(littleEndian).order(ByteOrder.LITTLE_ENDIAN)));
  }

  byte[] encode(Object array) throws Exception {
    var bytes = ByteBuffer.allocate(Array.getLength(array) * size);
    put(view(bytes.order(ByteOrder.LITTLE_ENDIAN)), array);
    return bytes.array();
  }

  Buffer view(ByteBuffer bytes) {
    return switch (this) {
      case BYTE -> bytes;
      case CHAR -> bytes.asCharBuffer();
      case SHORT -> bytes.asShortBuffer();
      case INT -> bytes.asIntBuffer();
      case FLOAT -> bytes.asFloatBuffer();
      case LONG -> bytes.asLongBuffer();
      case DOUBLE -> bytes.asDoubleBuffer();
    };
  }

  Buffer wrap(Object array) throws Exception {
    return (Buffer) call(bufferType.getMethod("wrap", arrayType), null, array);
  }

  Buffer readOnly(Buffer buffer) throws Exception {
    return (Buffer) call(bufferType.getMethod("asReadOnlyBuffer"), buffer);
  }

  /** Every element, whatever the position and limit. */
  Object values(Buffer buffer) throws Exception {
    Object array = newArray(buffer.capacity());
    call(bufferType.getMethod("get", arrayType), buffer.duplicate().clear(), array);
    return array;
  }

  void put(Buffer buffer, Object array) throws Exception {
    call(bufferType.getMethod("put", int.class, arrayType), buffer, 0, array);
  }

  /** Calls {@code copyFrom} or {@code copyTo} with a whole array. */
  void copyArray(String method, CudaBuffer buffer, Object array) throws Exception {
    call(CudaBuffer.class.getMethod(method, arrayType), buffer, array);
  }

  void copyRange(String method, CudaBuffer buffer, Object array, int from, int to)
      throws Exception {
    Method copy = CudaBuffer.class.getMethod(method, arrayType, int.class, int.class);
    call(copy, buffer, array, from, to);
  }

  void copyNio(String method, CudaBuffer buffer, Buffer host) throws Exception {
    call(CudaBuffer.class.getMethod(method, bufferType), buffer, host);
  }

  private static Object call(Method method, Object target, Object... arguments) throws Exception {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof Exception cause ? cause : e;
    }
  }
}

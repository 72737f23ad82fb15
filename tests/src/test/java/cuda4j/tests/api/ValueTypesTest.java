package cuda4j.tests.api;

import static cuda4j.tests.api.BufferTest.assertOutOfBounds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaError;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaJitOptions;
import com.ibm.cuda.CudaKernel.Parameters;
import com.ibm.cuda.CudaStream;
import com.ibm.cuda.Dim3;
import com.ibm.cuda.junit.DeviceTest;
import cuda4j.tests.support.CudaAssertions;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The classes that only hold values. */
class ValueTypesTest {
  static void assertNoResults(CudaJitOptions options) {
    assertEquals("", options.getInfoLogBuffer());
    assertEquals("", options.getErrorLogBuffer());
    assertEquals(0, options.getThreadsPerBlock());
    assertEquals(0, options.getWallTime());
  }

  @Test
  void dimensionsDefaultToOneAndCompareByIdentity() {
    assertEquals(List.of(-2, 1, 1), axes(new Dim3(-2)));
    assertEquals(List.of(2, 0, 1), axes(new Dim3(2, 0)));
    assertEquals(List.of(2, 3, 4), axes(new Dim3(2, 3, 4)));
    assertNotEquals(new Dim3(1), new Dim3(1));
  }

  @Test
  void gridsCopyTheirDimensionsAndValidateNothing() {
    var blocks = new Dim3(2, 3, 4);
    var threads = new Dim3(5, 6, 7);
    var grid = new CudaGrid(blocks, threads);
    assertGrid(List.of(2, 3, 4, 5, 6, 7, 8), null, new CudaGrid(blocks, threads, 8));
    blocks.x = 9;
    threads.z = 9;
    assertGrid(List.of(2, 3, 4, 5, 6, 7, 0), null, grid);
    assertGrid(List.of(0, 1, 1, -5, 1, 1, 0), null, new CudaGrid(0, -5));
    assertGrid(List.of(2, 1, 1, 5, 1, 1, 8), null, new CudaGrid(2, 5, 8));
    assertGrid(List.of(2, 1, 1, 5, 1, 1, 8), null, new CudaGrid(2, 5, 8, null));
    assertThrows(NullPointerException.class, () -> new CudaGrid(blocks, null));
  }

  @Test
  @DeviceTest
  void gridsKeepTheirStream(CudaDevice device) throws Exception {
    try (var stream = new CudaStream(device)) {
      var blocks = new Dim3(2, 3, 4);
      var threads = new Dim3(5, 6, 7);
      assertGrid(List.of(2, 3, 4, 5, 6, 7, 0), stream, new CudaGrid(blocks, threads, stream));
      assertGrid(List.of(2, 3, 4, 5, 6, 7, 8), stream, new CudaGrid(blocks, threads, 8, stream));
      assertGrid(List.of(2, 1, 1, 5, 1, 1, 0), stream, new CudaGrid(2, 5, stream));
      assertGrid(List.of(2, 1, 1, 5, 1, 1, 8), stream, new CudaGrid(2, 5, 8, stream));
    }
  }

  @Test
  void devicesCompareById() {
    assertEquals(-7, new CudaDevice(-7).getDeviceId());
    assertEquals(-7, new CudaDevice(-7).hashCode());
    assertEquals(new CudaDevice(3), new CudaDevice(3));
    assertNotEquals(new CudaDevice(3), new CudaDevice(4));
    assertNotEquals(new CudaDevice(3), new Object());
  }

  @Test
  void parametersHaveUpTo64UnsetSlotsOrAnyNumberOfValues() {
    assertThrows(IllegalArgumentException.class, () -> new Parameters(-1));
    assertThrows(IllegalArgumentException.class, () -> new Parameters(65));
    assertThrows(IllegalArgumentException.class, () -> new Parameters(1, "1"));
    assertThrows(NullPointerException.class, () -> new Parameters((Parameters) null));
    var most = new Parameters(64);
    for (int i = 0; i < 64; i++) {
      assertSame(most, most.add(i));
    }
    assertFull(most);
    var many = new Parameters(new Object[100]);
    assertSame(many, many.set(99, 1));
    assertFull(many);
    assertOutOfBounds(100, () -> many.set(100, 1));
    assertOutOfBounds(-1, () -> many.set(-1, 1f));
  }

  @Test
  void copiesOfParametersAreIndependentAndKeepTheirGaps() {
    Parameters original = new Parameters(3).set(1, 1);
    for (Parameters parameters : List.of(original.clone(), new Parameters(original), original)) {
      assertFull(parameters.add(0).add(2));
    }
  }

  @Test
  void newOptionsHaveNoResultsAndCheckOnlyForANullTarget() {
    var options = new CudaJitOptions();
    assertNoResults(options);
    assertSame(options, options.setOptimizationLevel(-1).setInfoLogBufferSize(-1));
    assertThrows(NullPointerException.class, () -> options.setTarget(null));
  }

  @Test
  void anExceptionMadeFromACodeDescribesIt() {
    var exception = new CudaException(CudaError.NoDevice);
    assertEquals(38, exception.code);
    assertEquals(0, exception.getDriverCode());
    assertFalse(exception.isFatal());
    CudaAssertions.assertMentions(exception.getMessage(), "device");
    CudaAssertions.assertMentions(new CudaException(-500).getMessage(), "not found");
    CudaAssertions.assertMentions(new CudaException(123_456).getMessage(), 123_456);
    CudaAssertions.assertMentions(
        new CudaException(Integer.MIN_VALUE).getMessage(), Integer.MIN_VALUE);
  }

  @Test
  void anExceptionSurvivesSerialization() throws Exception {
    assertEquals(
        6037047583818305980L, ObjectStreamClass.lookup(CudaException.class).getSerialVersionUID());
    CudaException thrown = assertThrows(CudaException.class, new CudaDevice(-1)::synchronize);
    var bytes = new ByteArrayOutputStream();
    try (var out = new ObjectOutputStream(bytes)) {
      out.writeObject(thrown);
    }
    try (var in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
      var copy = (CudaException) in.readObject();
      assertEquals(thrown.code, copy.code);
      assertEquals(thrown.getDriverCode(), copy.getDriverCode());
      assertEquals(thrown.getMessage(), copy.getMessage());
    }
  }

  private static void assertFull(Parameters parameters) {
    assertNull(assertThrows(IndexOutOfBoundsException.class, () -> parameters.add(0)).getMessage());
  }

  private static List<Integer> axes(Dim3 size) {
    return List.of(size.x, size.y, size.z);
  }

  private static void assertGrid(List<Integer> sizes, CudaStream stream, CudaGrid grid) {
    assertEquals(
        sizes,
        List.of(
            grid.gridDimX,
            grid.gridDimY,
            grid.gridDimZ,
            grid.blockDimX,
            grid.blockDimY,
            grid.blockDimZ,
            grid.sharedMemBytes));
    assertSame(stream, grid.stream);
  }
}

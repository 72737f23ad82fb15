package com.ibm.cuda;

import static com.ibm.cuda.DropIn.DEVICE;
import static com.ibm.cuda.DropIn.PTX;
import static com.ibm.cuda.DropIn.assertCode;
import static com.ibm.cuda.DropIn.launch;
import static com.ibm.cuda.DropIn.ptx;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.concurrent.atomic.AtomicInteger;

/** Calls every original native the way that OpenJ9's classes do. */
final class ProperUse {
  private ProperUse() {}

  static void run() throws Exception {
    long memory = CudaBuffer.allocate(DEVICE, 64);
    device();
    arrays(memory);
    directBuffers(memory);
    streamsAndEvents();
    modules(memory);
    linker(memory);
    CudaBuffer.release(DEVICE, memory);
    assertEquals(0, CudaBuffer.allocate(DEVICE, 0));
  }

  private static void device() throws CudaException {
    assertTrue(Cuda.getDeviceCount() > 0);
    assertEquals(Cuda.getDriverVersion(), Cuda.getRuntimeVersion());
    assertFalse(Cuda.getErrorMessage(-218).isBlank());
    assertFalse(CudaDevice.getName(DEVICE).isBlank());
    assertEquals(32, CudaDevice.getAttribute(DEVICE, 10));
    assertTrue(CudaDevice.getFreeMemory(DEVICE) < CudaDevice.getTotalMemory(DEVICE));
    assertTrue(
        CudaDevice.getGreatestStreamPriority(DEVICE) < CudaDevice.getLeastStreamPriority(DEVICE));
    CudaDevice.setLimit(DEVICE, 4, 2048);
    assertEquals(2048, CudaDevice.getLimit(DEVICE, 4));
    assertEquals(2048, CudaDevice.getLimit(DEVICE, 0));
    // "No preference" is 2 on the way in and 0 on the way out.
    CudaDevice.setCacheConfig(DEVICE, 2);
    assertEquals(0, CudaDevice.getCacheConfig(DEVICE));
    CudaDevice.setSharedMemConfig(DEVICE, 1);
    assertEquals(1, CudaDevice.getSharedMemConfig(DEVICE));
    assertFalse(CudaDevice.canAccessPeer(DEVICE, DEVICE));
    assertThrows(CudaException.class, () -> CudaDevice.enablePeerAccess(DEVICE, DEVICE));
    assertCode(10, () -> CudaDevice.disablePeerAccess(DEVICE, -1));
  }

  private static void arrays(long memory) throws CudaException {
    byte[] bytes = {0, 1, 2};
    CudaBuffer.copyFromHostByte(DEVICE, memory, bytes, 2, 3);
    CudaBuffer.copyToHostByte(DEVICE, memory, bytes, 1, 2);
    assertArrayEquals(new byte[] {0, 2, 2}, bytes);
    char[] chars = {'a', 'b', 'c'};
    CudaBuffer.copyFromHostChar(DEVICE, memory, chars, 2, 3);
    CudaBuffer.copyToHostChar(DEVICE, memory, chars, 1, 2);
    assertArrayEquals(new char[] {'a', 'c', 'c'}, chars);
    short[] shorts = {0, 1, -3};
    CudaBuffer.copyFromHostShort(DEVICE, memory, shorts, 2, 3);
    CudaBuffer.copyToHostShort(DEVICE, memory, shorts, 1, 2);
    assertArrayEquals(new short[] {0, -3, -3}, shorts);
    int[] ints = {0, 1, -4};
    CudaBuffer.copyFromHostInt(DEVICE, memory, ints, 2, 3);
    CudaBuffer.copyToHostInt(DEVICE, memory, ints, 1, 2);
    assertArrayEquals(new int[] {0, -4, -4}, ints);
    long[] longs = {0, 1, -5};
    CudaBuffer.copyFromHostLong(DEVICE, memory, longs, 2, 3);
    CudaBuffer.copyToHostLong(DEVICE, memory, longs, 1, 2);
    assertArrayEquals(new long[] {0, -5, -5}, longs);
    float[] floats = {0, 1, 0.6f};
    CudaBuffer.copyFromHostFloat(DEVICE, memory, floats, 2, 3);
    CudaBuffer.copyToHostFloat(DEVICE, memory, floats, 1, 2);
    assertArrayEquals(new float[] {0, 0.6f, 0.6f}, floats);
    double[] doubles = {0, 1, 0.7};
    CudaBuffer.copyFromHostDouble(DEVICE, memory, doubles, 2, 3);
    CudaBuffer.copyToHostDouble(DEVICE, memory, doubles, 1, 2);
    assertArrayEquals(new double[] {0, 0.7, 0.7}, doubles);

    CudaBuffer.fill(DEVICE, memory + 8, 4, 0x0102_0304, 1);
    CudaBuffer.fill(DEVICE, memory + 8, 2, 0x7777_0506, 1);
    CudaBuffer.fill(DEVICE, memory + 8, 1, 0x7777_7708, 1);
    CudaBuffer.copyFromDevice(DEVICE, memory, DEVICE, memory + 8, 4);
    assertEquals(0x0102_0508, read(memory));
  }

  private static void directBuffers(long memory) throws CudaException {
    IntBuffer staged =
        CudaBuffer.allocateDirectBuffer(12).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer();
    CudaBuffer.copyFromHostDirect(DEVICE, memory, staged.put(new int[] {1, 2, 3}), 4, 12);
    CudaBuffer.freeDirectBuffer(staged);
    CudaBuffer.freeDirectBuffer(CudaBuffer.allocateDirectBuffer(0));

    long address = Cuda.allocatePinnedBuffer(16);
    ByteBuffer pinned = Cuda.wrapDirectBuffer(address, 16).order(ByteOrder.LITTLE_ENDIAN);
    CudaBuffer.copyToHostDirect(DEVICE, memory, pinned, 8, 16);
    assertEquals((3L << 32) | 2, pinned.getLong(8));
    Cuda.Cleaner.releasePinnedBuffer(address);
  }

  private static void streamsAndEvents() throws CudaException {
    long plain = CudaStream.create(DEVICE);
    long urgent = CudaStream.createWithPriority(DEVICE, 1, -1);
    assertEquals(1, CudaStream.getFlags(DEVICE, urgent));
    assertEquals(-1, CudaStream.getPriority(DEVICE, urgent));
    long earlier = CudaEvent.create(DEVICE, 0);
    long later = CudaEvent.create(DEVICE, 1);
    var calls = new AtomicInteger();
    CudaEvent.record(DEVICE, 0, earlier);
    CudaDevice.addCallback(
        DEVICE,
        0,
        () -> {
          calls.incrementAndGet();
          throw new IllegalStateException("thrown on purpose");
        });
    CudaDevice.addCallback(DEVICE, plain, calls::incrementAndGet);
    CudaEvent.record(DEVICE, plain, later);
    CudaStream.waitFor(DEVICE, urgent, later);
    CudaStream.synchronize(DEVICE, urgent);
    assertEquals(2, calls.get());
    CudaEvent.synchronize(later);
    CudaDevice.synchronize(DEVICE);
    assertEquals(0, CudaEvent.query(later));
    assertEquals(0, CudaStream.query(DEVICE, plain));
    assertTrue(CudaEvent.elapsedTimeSince(later, earlier) > 0);
    CudaEvent.destroy(DEVICE, earlier);
    CudaEvent.destroy(DEVICE, later);
    CudaStream.destroy(DEVICE, plain);
    CudaStream.destroy(DEVICE, urgent);
  }

  private static void modules(long memory) throws Exception {
    long module = CudaModule.load(DEVICE, ptx("kernels"), 0);
    long put = CudaModule.getFunction(DEVICE, module, "put_u32");
    CudaFunction.setCacheConfig(DEVICE, put, 1);
    CudaFunction.setSharedMemConfig(DEVICE, put, 1);
    assertEquals(1024, CudaFunction.getAttribute(DEVICE, put, 0));
    launch(put, 0, memory, -9);
    assertEquals(-9, read(memory));
    // These arguments carry no types, so a float is its bits, sign-extended.
    int bits = Float.floatToRawIntBits(-1.5f);
    launch(CudaModule.getFunction(DEVICE, module, "put_f32"), 0, memory, bits, 77);
    assertEquals(bits, read(memory));
    assertEquals(40, read(CudaModule.getGlobal(DEVICE, module, "counter")));
    assertCode(-500, () -> CudaModule.getFunction(DEVICE, module, "absent"));
    CudaModule.unload(DEVICE, module);

    long references = CudaModule.load(DEVICE, ptx("references"), 0);
    assertNotEquals(0, CudaModule.getTexture(DEVICE, references, "picture"));
    assertNotEquals(0, CudaModule.getSurface(DEVICE, references, "canvas"));
    CudaModule.unload(DEVICE, references);

    long options = CudaJitOptions.create(new int[] {2, 1, 4, 4096, 6, 4096});
    assertCode(-218, () -> CudaModule.load(DEVICE, ptx("broken"), options));
    assertTrue(CudaJitOptions.getErrorLogBuffer(options).contains("frobnicate"));
    CudaJitOptions.destroy(options);
  }

  private static void linker(long memory) throws Exception {
    long options = CudaJitOptions.create(new int[] {2, 1, 4, 4096, 6, 4096, 12, 1});
    long linker = CudaLinker.create(DEVICE, options);
    CudaLinker.add(DEVICE, linker, PTX, ptx("caller"), "caller", 0);
    // Any setter does this, while the driver still has the logs' addresses.
    CudaJitOptions.destroy(options);
    CudaLinker.add(DEVICE, linker, PTX, ptx("callee"), null, 0);
    long module = CudaModule.load(DEVICE, CudaLinker.complete(DEVICE, linker), 0);
    CudaLinker.destroy(DEVICE, linker);
    launch(CudaModule.getFunction(DEVICE, module, "put_tripled"), 0, memory, 14);
    assertEquals(42, read(memory));
    CudaModule.unload(DEVICE, module);
  }

  private static int read(long address) throws CudaException {
    int[] value = new int[1];
    CudaBuffer.copyToHostInt(DEVICE, address, value, 0, 1);
    return value[0];
  }
}

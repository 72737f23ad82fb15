package com.ibm.cuda;

import static com.ibm.cuda.DropIn.DEVICE;
import static com.ibm.cuda.DropIn.INVALID_VALUE;
import static com.ibm.cuda.DropIn.PTX;
import static com.ibm.cuda.DropIn.assertCode;
import static com.ibm.cuda.DropIn.launch;
import static com.ibm.cuda.DropIn.ptx;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.function.Executable;

/** Stale handles, bad ranges and bad codes give exceptions, and leave the device working. */
final class Misuse {
  private final long memory = CudaBuffer.allocate(DEVICE, 64);
  private final long stream = CudaStream.create(DEVICE);
  private final long event = CudaEvent.create(DEVICE, 0);
  private final long options = CudaJitOptions.create(new int[0]);
  private final long linker = CudaLinker.create(DEVICE, 0);
  private final long module = CudaModule.load(DEVICE, ptx("kernels"), 0);
  private final long function = CudaModule.getFunction(DEVICE, module, "put_u32");

  private Misuse() throws Exception {}

  static void run() throws Exception {
    var live = new Misuse();
    var stale = new Misuse();
    stale.destroy();
    for (long handle : new long[] {stale.stream, live.event, -1, 0x1234_5678_9abcL}) {
      live.asStream(handle);
    }
    for (long handle : new long[] {stale.event, live.stream, 0, -1}) {
      live.asEvent(handle);
    }
    for (long handle : new long[] {stale.module, stale.function, stale.linker, live.event, 0, -1}) {
      live.asCode(handle);
    }
    for (long handle : new long[] {stale.options, live.module, -1}) {
      live.asOptions(handle);
    }
    for (long address : new long[] {stale.memory, live.memory + 60, 8}) {
      live.asAddress(address);
    }
    live.badRanges();
    live.badCodes();
    live.nulls();
    live.destroy();
    ProperUse.run();
  }

  private void destroy() throws CudaException {
    CudaBuffer.release(DEVICE, memory);
    CudaStream.destroy(DEVICE, stream);
    CudaEvent.destroy(DEVICE, event);
    CudaJitOptions.destroy(options);
    CudaLinker.destroy(DEVICE, linker);
    CudaModule.unload(DEVICE, module);
  }

  private void asStream(long bad) {
    assertNotEquals(0, CudaStream.query(DEVICE, bad));
    assertAllThrow(
        CudaException.class,
        () -> CudaStream.getFlags(DEVICE, bad),
        () -> CudaStream.getPriority(DEVICE, bad),
        () -> CudaStream.synchronize(DEVICE, bad),
        () -> CudaStream.waitFor(DEVICE, bad, event),
        () -> CudaStream.destroy(DEVICE, bad),
        () -> CudaEvent.record(DEVICE, bad, event),
        () -> CudaDevice.addCallback(DEVICE, bad, () -> {}),
        () -> launch(function, bad, memory, 1));
  }

  private void asEvent(long bad) {
    assertNotEquals(0, CudaEvent.query(bad));
    assertAllThrow(
        CudaException.class,
        () -> CudaEvent.record(DEVICE, stream, bad),
        () -> CudaEvent.synchronize(bad),
        () -> CudaEvent.elapsedTimeSince(bad, event),
        () -> CudaEvent.elapsedTimeSince(event, bad),
        () -> CudaEvent.destroy(DEVICE, bad),
        () -> CudaStream.waitFor(DEVICE, stream, bad));
  }

  private void asCode(long bad) {
    assertAllThrow(
        CudaException.class,
        () -> CudaModule.getFunction(DEVICE, bad, "nothing"),
        () -> CudaModule.getGlobal(DEVICE, bad, "counter"),
        () -> CudaModule.getSurface(DEVICE, bad, "canvas"),
        () -> CudaModule.getTexture(DEVICE, bad, "picture"),
        () -> CudaModule.unload(DEVICE, bad),
        () -> CudaFunction.getAttribute(DEVICE, bad, 0),
        () -> CudaFunction.setCacheConfig(DEVICE, bad, 0),
        () -> CudaFunction.setSharedMemConfig(DEVICE, bad, 0),
        () -> launch(bad, 0, memory, 1),
        () -> CudaLinker.add(DEVICE, bad, PTX, ptx("callee"), null, 0),
        () -> CudaLinker.complete(DEVICE, bad),
        () -> CudaLinker.destroy(DEVICE, bad));
  }

  private void asOptions(long bad) {
    CudaJitOptions.destroy(bad);
    assertAllThrow(
        CudaException.class,
        () -> CudaModule.load(DEVICE, ptx("kernels"), bad),
        () -> CudaLinker.create(DEVICE, bad),
        () -> CudaLinker.add(DEVICE, linker, PTX, ptx("callee"), null, bad));
  }

  private void asAddress(long bad) {
    byte[] large = new byte[8 << 20];
    assertAllThrow(
        CudaException.class,
        () -> CudaBuffer.release(DEVICE, bad),
        () -> CudaBuffer.copyFromHostByte(DEVICE, bad, large, 0, large.length),
        () -> CudaBuffer.copyToHostByte(DEVICE, bad, large, 0, large.length),
        () -> CudaBuffer.copyFromHostByte(DEVICE, bad, large, 0, 64),
        () -> CudaBuffer.copyToHostByte(DEVICE, bad, large, 0, 64),
        () -> CudaBuffer.copyFromDevice(DEVICE, memory, DEVICE, bad, 32),
        () -> CudaBuffer.fill(DEVICE, bad, 4, 0, 1 << 20),
        () -> Cuda.Cleaner.releasePinnedBuffer(bad));
  }

  private void badRanges() {
    ByteBuffer direct = ByteBuffer.allocateDirect(8);
    for (int[] range : new int[][] {{-1, 1}, {2, 1}, {0, 9}, {9, 10}, {1, Integer.MIN_VALUE}}) {
      int from = range[0];
      int to = range[1];
      assertAllThrow(
          Exception.class,
          () -> CudaBuffer.copyFromHostByte(DEVICE, memory, new byte[8], from, to),
          () -> CudaBuffer.copyToHostInt(DEVICE, memory, new int[8], from, to),
          () -> CudaBuffer.copyFromHostDirect(DEVICE, memory, direct, from, to),
          () -> CudaBuffer.copyToHostDirect(DEVICE, memory, direct.asIntBuffer(), from, to));
    }
    assertAllThrow(
        Exception.class,
        () -> CudaBuffer.allocateDirectBuffer(-1),
        () -> CudaBuffer.allocateDirectBuffer(1L << 40),
        () -> CudaBuffer.freeDirectBuffer(direct),
        () -> Cuda.allocatePinnedBuffer(-1),
        () -> Cuda.wrapDirectBuffer(8, -1));
    ByteBuffer heap = ByteBuffer.allocate(8);
    assertCode(63, () -> CudaBuffer.copyFromHostDirect(DEVICE, memory, heap, 0, 8));
    assertCode(63, () -> CudaBuffer.copyToHostDirect(DEVICE, memory, heap, 0, 8));
  }

  private void badCodes() throws CudaException {
    long badFallback = CudaJitOptions.create(new int[] {10, 3});
    long badCacheMode = CudaJitOptions.create(new int[] {14, 4});
    for (Executable call :
        List.<Executable>of(
            () -> CudaBuffer.fill(DEVICE, memory, 8, 0, 1),
            () -> CudaDevice.getLimit(DEVICE, 5),
            () -> CudaDevice.setLimit(DEVICE, -1, 0),
            () -> CudaDevice.setCacheConfig(DEVICE, 4),
            () -> CudaDevice.setSharedMemConfig(DEVICE, 3),
            () -> CudaFunction.setCacheConfig(DEVICE, function, -1),
            () -> CudaFunction.setSharedMemConfig(DEVICE, function, 3),
            () -> CudaLinker.add(DEVICE, linker, 5, ptx("callee"), null, 0),
            () -> CudaModule.load(DEVICE, ptx("callee"), badFallback),
            () -> CudaLinker.create(DEVICE, badCacheMode),
            () -> launch(function, 0, memory))) {
      assertCode(INVALID_VALUE, call);
    }
  }

  private void nulls() {
    assertAllThrow(
        NullPointerException.class,
        () -> CudaModule.getFunction(DEVICE, module, null),
        () -> CudaModule.getGlobal(DEVICE, module, null),
        () -> CudaModule.getSurface(DEVICE, module, null),
        () -> CudaModule.getTexture(DEVICE, module, null),
        () -> CudaModule.load(DEVICE, null, 0),
        () -> CudaLinker.add(DEVICE, linker, PTX, null, null, 0),
        () -> CudaJitOptions.create(null),
        () -> CudaDevice.addCallback(DEVICE, 0, null),
        () -> CudaBuffer.copyFromHostInt(DEVICE, memory, null, 0, 1),
        () -> CudaBuffer.copyToHostDirect(DEVICE, memory, null, 0, 1),
        () -> CudaBuffer.freeDirectBuffer(null),
        () -> launch(function, 0, (long[]) null));
  }

  private static void assertAllThrow(Class<? extends Exception> type, Executable... calls) {
    for (int i = 0; i < calls.length; i++) {
      assertThrows(type, calls[i], "call " + i);
    }
  }
}

package cuda4j.tests.api;

import static com.ibm.cuda.CudaJitInputType.PTX;
import static cuda4j.tests.api.RoundTrip.MIB;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.ibm.cuda.Cuda;
import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaEvent;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaKernel.Parameters;
import com.ibm.cuda.CudaLinker;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.CudaStream;
import cuda4j.tests.support.ChildJvm;
import cuda4j.tests.support.Gate;
import cuda4j.tests.support.Threads;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;

/** Objects that cross threads, are closed while in use, or are never closed. */
class LifetimeTest extends OnDevice {
  private interface Use<T> {
    void accept(T resource) throws Exception;
  }

  @Test
  void everyStepWorksAsAThreadsFirstCall() throws Exception {
    var buffer = new AtomicReference<CudaBuffer>();
    var event = new AtomicReference<CudaEvent>();
    var put = new AtomicReference<CudaKernel>();
    Threads.onNewThread(() -> buffer.set(new CudaBuffer(device, 8)));
    Threads.onNewThread(() -> event.set(new CudaEvent(device)));
    Threads.onNewThread(() -> put.set(kernel("put_u32")));
    Threads.onNewThread(() -> buffer.get().copyFrom(new int[] {1, 2}));
    Threads.onNewThread(() -> put.get().launch(ONE_THREAD, buffer.get(), 3));
    Threads.onNewThread(() -> event.get().record(device));
    Threads.onNewThread(() -> event.get().synchronize());
    Threads.onNewThread(() -> assertEquals(0, event.get().query()));
    Threads.onNewThread(() -> assertEquals(0, event.get().elapsedTimeSince(event.get())));
    Threads.onNewThread(() -> assertEquals(8, Cuda.allocatePinnedHostBuffer(8).capacity()));
    Threads.onNewThread(() -> assertArrayEquals(new int[] {3, 2}, ints(buffer.get(), 2)));
    Threads.onNewThread(() -> buffer.get().close());
    Threads.onNewThread(() -> event.get().close());
    Threads.onNewThread(module()::unload);
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_21, disabledReason = "needs virtual threads")
  void virtualThreadsWorkAcrossCarriers() throws Exception {
    var threads =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    CudaKernel count = kernel("count");
    Callable<Integer> task =
        () -> {
          try (var buffer = new CudaBuffer(device, 4)) {
            Thread.sleep(1);
            count.launch(ONE_THREAD, buffer);
            Thread.sleep(1);
            return firstInt(buffer);
          }
        };
    int sum = 0;
    for (var result : threads.invokeAll(Collections.nCopies(50, task))) {
      sum += result.get() - 40;
    }
    threads.shutdown();
    assertEquals(50 * 51 / 2, sum);
  }

  @Test
  void threadsShareAKernelAndItsParameters() throws Exception {
    CudaKernel shape = kernel("shape");
    var parameters = new Parameters(out);
    Threads.together(
        4,
        unused -> {
          for (int i = 0; i < 100; i++) {
            shape.launch(ONE_THREAD, parameters);
            shape.launch(ONE_THREAD, out);
          }
        });
    assertEquals(800, firstInt(out));
  }

  @Test
  void queuedWorkKeepsItsMemoryAndModuleAlive() throws Exception {
    CudaKernel saxpy = kernel("saxpy");
    CudaStream stream = own(new CudaStream(device, CudaStream.FLAG_NON_BLOCKING, 0));
    CudaBuffer x = zeroed(4);
    x.fillFloat(21, 1);
    device.synchronize();
    try (Gate gate = Gate.on(stream)) {
      saxpy.launch(new CudaGrid(1, 1, stream), 1, 2f, x, out);
      gate.openAfter(100);
      x.close();
      module().unload();
      own(new CudaBuffer(device, 4)).copyFrom(new float[] {-1});
      stream.synchronize();
    }
    assertEquals(42, Float.intBitsToFloat(firstInt(out)));
  }

  @Test
  void aQueuedCopyKeepsItsSourceAlive() throws Exception {
    CudaBuffer source = zeroed(64);
    source.fillInt(7, 16);
    try (Gate gate = Gate.on(device)) {
      gate.openAfter(100);
      out.copyFrom(source, 0, 64);
      source.close();
      own(new CudaBuffer(device, 64)).fillInt(-1, 16);
    }
    assertEquals(7, firstInt(out));
  }

  @Test
  void closingABufferRacesSafelyWithCopies() throws Exception {
    race(() -> zeroed(4), buffer -> assertEquals(0, firstInt(buffer)));
    race(() -> zeroed(8), buffer -> buffer.atOffset(4).fillInt(1, 1));
    race(() -> zeroed(4), buffer -> out.copyFrom(buffer, 0, 4));
    byte[] large = new byte[2 * MIB];
    race(() -> zeroed(large.length), buffer -> buffer.copyFrom(large));
  }

  @Test
  void closingRacesSafelyWithLaunches() throws Exception {
    CudaKernel put = kernel("put_u32");
    race(() -> zeroed(4), buffer -> put.launch(ONE_THREAD, buffer, 1));
    race(() -> zeroed(4), buffer -> put.launch(ONE_THREAD, new Parameters(buffer, 1)));
    race(() -> new CudaStream(device), stream -> put.launch(new CudaGrid(1, 1, stream), out, 1));
    race(() -> Ptx.load(device), loaded -> new CudaKernel(loaded, "count").launch(ONE_THREAD, out));
  }

  @Test
  void closingRacesSafelyWithWaitsAndLinks() throws Exception {
    race(() -> new CudaStream(device), CudaStream::synchronize);
    race(
        () -> new CudaEvent(device),
        event -> {
          event.record(device);
          event.synchronize();
        });
    String empty = ".version 6.4\n.target sm_52\n.address_size 64\n";
    race(() -> new CudaLinker(device), linker -> linker.add(PTX, Ptx.bytes(empty), null));
  }

  @Test
  void theJvmExitsCleanlyWithEverythingOpenAndWorkUnderWay() throws Exception {
    ChildJvm.Result result =
        new ChildJvm()
            .checkJni(false)
            .run(
                () -> {
                  var device = new CudaDevice(0);
                  CudaModule module = Ptx.load(device);
                  var buffer = new CudaBuffer(device, 8 * MIB);
                  var grid = new CudaGrid(1, 1, new CudaStream(device));
                  var pinned = Cuda.allocatePinnedHostBuffer(MIB);
                  var busy = new CountDownLatch(2);
                  var unused =
                      Threads.start(
                          () -> {
                            while (true) {
                              buffer.copyFrom(new byte[8 * MIB]);
                              buffer.copyTo(pinned.clear());
                              new CudaKernel(module, "count").launch(grid, buffer);
                              device.addCallback(busy::countDown);
                            }
                          });
                  busy.await();
                });
    assertEquals("", result.output());
  }

  /** Two threads use a resource until it is refused, while two others close it. */
  private <T extends AutoCloseable> void race(Callable<T> create, Use<T> use) throws Exception {
    for (int round = 0; round < 10; round++) {
      T resource = create.call();
      var used = new CountDownLatch(2);
      Threads.together(
          4,
          thread -> {
            if (thread >= 2) {
              used.await();
              resource.close();
              return;
            }
            assertThrows(
                IllegalStateException.class,
                () -> {
                  while (true) {
                    try {
                      use.accept(resource);
                    } finally {
                      used.countDown();
                    }
                  }
                });
          });
    }
    device.synchronize();
  }
}

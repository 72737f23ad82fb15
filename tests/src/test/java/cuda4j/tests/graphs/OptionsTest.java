package cuda4j.tests.graphs;

import static com.ibm.cuda.CudaGraph.Option.DEVICE_LAUNCH;
import static com.ibm.cuda.CudaGraph.Option.NODE_PRIORITIES;
import static cuda4j.tests.support.CudaAssertions.assertClosed;
import static cuda4j.tests.support.CudaAssertions.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGraph;
import com.ibm.cuda.CudaGraphBuilder;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaKernel.Parameters;
import com.ibm.cuda.DeviceFeature;
import com.ibm.cuda.compiler.CompileOptions;
import com.ibm.cuda.compiler.CudaCompiler;
import com.ibm.cuda.compiler.CudaSource;
import com.ibm.cuda.junit.NeedsDevice;
import com.ibm.cuda.junit.NeedsGpu;
import com.ibm.cuda.junit.NeedsToolkit;
import cuda4j.tests.support.OnStreams;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** The choices that hold for a graph's whole life. */
class OptionsTest extends OnStreams {
  @Test
  void aGraphWithPrioritiesGivesTheSameResult() throws Exception {
    CudaGraph graph =
        own(
            CudaGraph.capture(
                device, queue -> adder.add(queue, out, 5), NODE_PRIORITIES, NODE_PRIORITIES));
    graph.launch(stream);
    assertAll(5, out);
    assertThat(graph.getOptions()).containsExactly(NODE_PRIORITIES);
    graph.close();
    assertClosed(graph::getNativeHandle);
  }

  @Test
  void aKernelCannotLaunchAHostFunction() throws Exception {
    var builder = own(new CudaGraphBuilder(device));
    builder.host(() -> {}, builder.fillInt(out, 1));
    assertRefused(CudaException.class, () -> builder.build(DEVICE_LAUNCH), DEVICE_LAUNCH);
  }

  @Test
  @NeedsToolkit
  @NeedsGpu("launches graphs from kernels")
  @NeedsDevice(features = DeviceFeature.GRAPH_NODES)
  void aKernelDecidesWhetherToLaunchAGraph() throws Exception {
    CudaKernel fire = kernel("fire");
    CudaBuffer wanted = filled(0);
    CudaGraph original =
        own(CudaGraph.capture(device, queue -> adder.add(queue, out, 7), DEVICE_LAUNCH));
    CudaGraph inner = own(original.copy());
    inner.upload(stream);
    long handle = inner.getNativeHandle();
    CudaGraph outer =
        own(
            CudaGraph.capture(
                device, queue -> fire.launch(new CudaGrid(1, 1, queue), handle, wanted)));

    outer.launch(stream);
    assertAll(0, out);
    stream.fillInt(wanted, 1);
    outer.launch(stream);
    assertAll(7, out);
  }

  @Test
  @NeedsToolkit
  @NeedsGpu("schedules blocks by priority")
  void anUrgentKernelOvertakesOneThatIsAheadOfIt() throws Exception {
    CudaKernel queueUp = kernel("queue_up");
    CudaGrid full = queueUp.residentGrid();
    int blocks = 50 * full.gridDimX;
    CudaBuffer bulkTickets = own(new CudaBuffer(device, (long) Integer.BYTES * blocks));
    CudaBuffer urgentTickets = own(new CudaBuffer(device, (long) Integer.BYTES * blocks));
    var grid = new CudaGrid(blocks, full.blockDimX);
    long cycles = 200_000;
    var builder = own(new CudaGraphBuilder(device));
    builder.kernel(queueUp, grid, new Parameters(out, bulkTickets, cycles));
    builder.kernel(
        queueUp,
        grid.withPriority(device.getGreatestStreamPriority()),
        new Parameters(out, urgentTickets, cycles));
    own(builder.build(NODE_PRIORITIES)).launch(stream);
    stream.synchronize();

    assertThat(sum(urgentTickets, blocks)).isLessThan(sum(bulkTickets, blocks));
  }

  private static long sum(CudaBuffer tickets, int count) throws CudaException {
    int[] values = new int[count];
    tickets.copyTo(values);
    return Arrays.stream(values).asLongStream().sum();
  }

  private CudaKernel kernel(String name) throws Exception {
    CudaSource source = CudaSource.ofResource(getClass(), "options.cu");
    CompileOptions options = CompileOptions.defaults().withDeviceRuntime(true);
    return new CudaKernel(own(CudaCompiler.load(device, source, options)), name);
  }
}

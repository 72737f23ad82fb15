package cuda4j.tests.vmm;

import static cuda4j.tests.support.Adder.BYTES;
import static cuda4j.tests.support.CudaAssertions.assertCode;
import static cuda4j.tests.support.CudaAssertions.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.ibm.cuda.Cuda;
import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaError;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.CudaStream;
import com.ibm.cuda.DeviceFeature;
import com.ibm.cuda.MemoryAccess;
import com.ibm.cuda.junit.DeviceTest;
import com.ibm.cuda.junit.NeedsDevice;
import com.ibm.cuda.junit.NeedsGpu;
import com.ibm.cuda.query.PeerLink;
import com.ibm.cuda.vmm.AddressRange;
import com.ibm.cuda.vmm.GrowableBuffer;
import com.ibm.cuda.vmm.Multicast;
import com.ibm.cuda.vmm.PhysicalMemory;
import cuda4j.tests.support.Adder;
import cuda4j.tests.support.ChildJvm;
import cuda4j.tests.support.OnStreams;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Peers' rights, links and multicast. */
@DeviceTest
class SeveralDevicesTest {
  @Test
  @NeedsDevice(features = DeviceFeature.VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED)
  void aPeerHasTheRightsThatItIsGiven(CudaDevice device) throws Exception {
    assumeTrue(
        device.isCpu() || (Cuda.getDeviceCount() > 1 && new CudaDevice(1).canAccessPeer(device)),
        "needs a second GPU that is a peer");
    new ChildJvm().setting("cpu.devices", "2").run(SeveralDevicesTest::shareWithPeer);
  }

  private static void shareWithPeer() throws Exception {
    var owner = new CudaDevice(0);
    var peer = new CudaDevice(1);
    assertTrue(PeerLink.between(peer, owner).access());
    assertNotEquals(owner.getUuid(), peer.getUuid());
    assertEquals(peer, CudaDevice.forPciBusId(peer.getPciBusId()));

    Adder adder = Adder.load(peer);
    CudaStream stream = peer.getDefaultStream();
    CudaBuffer grown = new GrowableBuffer(owner, BYTES, peer).growTo(BYTES);
    stream.fillInt(grown, 1);
    adder.add(stream, grown, 2);
    peer.synchronize();
    OnStreams.assertAll(3, grown);

    long granule = PhysicalMemory.getGranularity(owner);
    var range = new AddressRange(owner, granule);
    CudaBuffer mapped = range.map(0, PhysicalMemory.behind(grown));
    assertEquals(MemoryAccess.NONE, range.getAccess(0, peer));
    range.setAccess(0, granule, peer, MemoryAccess.READ);
    var out = new CudaBuffer(peer, BYTES);
    adder.sum(stream, out, mapped, 4);
    range.setAccess(0, granule, peer, MemoryAccess.NONE);
    OnStreams.assertAll(7, out);

    adder.sum(stream, out, mapped, 4);
    assertTrue(assertThrows(CudaException.class, peer::synchronize).isFatal());
  }

  @Test
  void aLinkNeedsTwoDevices(CudaDevice device) {
    assertCode(CudaError.InvalidDevice, () -> PeerLink.between(device, device), "link");
    assertCode(CudaError.InvalidDevice, () -> PeerLink.between(device, new CudaDevice(99)), 99);
  }

  @Test
  @NeedsDevice(features = DeviceFeature.VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED)
  void multicastNeedsItsFeatureAndAReplicaOnEachDevice(CudaDevice device) throws Exception {
    long granule = PhysicalMemory.getGranularity(device);
    DeviceFeature feature = DeviceFeature.MULTICAST_SUPPORTED;
    if (device.has(feature)) {
      assertEquals(0, Multicast.getGranularity(device, 2) % granule);
    } else {
      assertCode(CudaError.NotSupported, () -> Multicast.getGranularity(device, 2), feature);
    }
    var illegal = IllegalArgumentException.class;
    assertRefused(illegal, () -> Multicast.getGranularity(device, 1), "two devices");
    try (var first = new PhysicalMemory(device, granule);
        var second = new PhysicalMemory(device, granule)) {
      assertRefused(illegal, () -> Multicast.map(first), "two or more");
      assertRefused(illegal, () -> Multicast.map(first, second), "another device");
    }
  }

  @Test
  @NeedsGpu("multicast")
  void aMulticastStoreReachesEveryReplica(CudaDevice device) throws Exception {
    assumeTrue(
        Cuda.getDeviceCount() > 1 && device.has(DeviceFeature.MULTICAST_SUPPORTED),
        "needs two GPUs on an NVSwitch");
    String ptx =
        """
        .version 8.1
        .target sm_90
        .address_size 64
        .visible .entry store(.param .u64 target) {
          .reg .u64 %to;
          .reg .u32 %value;
          ld.param.u64 %to, [target];
          mov.u32 %value, 42;
          multimem.st.relaxed.sys.global.u32 [%to], %value;
          ret;
        }
        """;
    var module = new CudaModule(device, ptx.getBytes(StandardCharsets.US_ASCII));
    long bytes = Multicast.getGranularity(device, 2);
    try (module;
        var here = new PhysicalMemory(device, bytes);
        var there = new PhysicalMemory(new CudaDevice(1), bytes);
        CudaBuffer both = Multicast.map(here, there)) {
      new CudaKernel(module, "store").launch(new CudaGrid(1, 1), both);
      device.synchronize();
      for (PhysicalMemory replica : List.of(here, there)) {
        try (var range = new AddressRange(replica.getDevice(), bytes);
            CudaBuffer mapped = range.map(0, replica)) {
          OnStreams.assertAll(42, mapped.slice(0, Integer.BYTES));
        }
      }
    }
  }
}

package com.ibm.cuda.profiling;

import com.ibm.cuda.internal.Ledger;
import com.ibm.cuda.internal.Management;
import com.ibm.cuda.internal.NativeTrace;

/**
 * Totals of memory, for code and for JMX. The bean registers itself within two seconds of JMX being
 * started, once a kernel has been launched.
 */
public final class CudaMemory implements CudaMemoryMXBean {
  /** The bean's name in the platform's MBean server. */
  public static final String OBJECT_NAME = "com.ibm.cuda:type=Memory";

  private static final CudaMemory INSTANCE = new CudaMemory();

  private CudaMemory() {}

  /** {@return the totals, which are worked out each time that they are read and need no JMX} */
  public static CudaMemory get() {
    return INSTANCE;
  }

  /**
   * Registers the bean now, starting JMX if need be. Doing so twice is harmless.
   *
   * @return false if the runtime has no {@code java.management} module
   */
  public static boolean register() {
    return Management.register();
  }

  @Override
  public long getLiveBytes() {
    return Ledger.total(Ledger.Memory.DEVICE)
        + Ledger.total(Ledger.Memory.POOLED)
        + Ledger.total(Ledger.Memory.MANAGED);
  }

  @Override
  public long getPooledBytes() {
    return NativeTrace.poolReservedBytes();
  }

  @Override
  public long getPinnedBytes() {
    return NativeTrace.pinnedBytes();
  }

  @Override
  public int getResourceCount() {
    return LiveResource.all().size();
  }

  @Override
  public int getLeakCount() {
    return (int) LiveResource.all().stream().filter(LiveResource::isCollected).count();
  }
}

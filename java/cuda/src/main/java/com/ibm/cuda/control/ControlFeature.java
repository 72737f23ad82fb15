package com.ibm.cuda.control;

import com.ibm.cuda.Cuda;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;

/** The controls that need a GPU, each with a recent enough driver. */
public enum ControlFeature {
  /** {@link CudaPartition}, from CUDA 12.5. */
  PARTITIONS(12050),
  /** The attributes of {@link StreamControl}, and its stream ids, from CUDA 12.0. */
  STREAM_ATTRIBUTES(12000),
  /** {@link StreamControl#queue}, from CUDA 11.7. */
  MEMORY_OPERATIONS(11070),
  /** {@link DeviceControl}, all of which works from CUDA 12.4. */
  DEVICE_CONTROL(12040),
  /**
   * Reading, editing and disabling a graph's nodes, and copying and uploading it, from CUDA 12.3.
   */
  GRAPH_NODES(12030),
  /** {@link BudgetWatch}, from CUDA 12.4, on the systems that have budgets. */
  BUDGET_WATCH(12040),
  /** {@link CoreDumps}, from CUDA 12.5. */
  CORE_DUMPS(12050),
  /** {@link DriverFunctions#find}, from CUDA 12.0. */
  FUNCTION_ADDRESSES(12000);

  private static final int CUDA_ERROR_NOT_SUPPORTED = 801;

  private final int since;

  ControlFeature(int since) {
    this.since = since;
  }

  /**
   * Asks before trying.
   *
   * @param device the device
   * @return whether the device and its driver have the feature
   * @throws CudaException if there is no driver
   */
  public boolean isSupportedBy(CudaDevice device) throws CudaException {
    return !device.isCpu()
        && Cuda.getDriverVersion() >= since
        && (this != BUDGET_WATCH || hasBudget(device));
  }

  /** The driver has no attribute for this. */
  private static boolean hasBudget(CudaDevice device) throws CudaException {
    try {
      new BudgetWatch(device, excess -> {}).close();
      return true;
    } catch (CudaException refusal) {
      if (refusal.getDriverCode() != CUDA_ERROR_NOT_SUPPORTED) {
        throw refusal;
      }
      return false;
    }
  }
}

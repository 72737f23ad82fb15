package cuda4j.benchmarks;

import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;

/** Device 0 through JCuda's driver API. */
final class JCudaDevice {
  private JCudaDevice() {}

  /** Makes the device current on this thread, and allocates memory that is all zero. */
  static CUdeviceptr allocate(long bytes) {
    var device = new CUdevice();
    var context = new CUcontext();
    var address = new CUdeviceptr();
    JCudaDriver.setExceptionsEnabled(true);
    JCudaDriver.cuInit(0);
    JCudaDriver.cuDeviceGet(device, 0);
    JCudaDriver.cuDevicePrimaryCtxRetain(context, device);
    JCudaDriver.cuCtxSetCurrent(context);
    JCudaDriver.cuMemAlloc(address, bytes);
    JCudaDriver.cuMemsetD8(address, (byte) 0, bytes);
    return address;
  }
}

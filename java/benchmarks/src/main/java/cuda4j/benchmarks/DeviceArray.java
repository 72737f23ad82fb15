package cuda4j.benchmarks;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;

/** Floats on device 0, at first zero. Each copy ends by waiting for the device. */
interface DeviceArray {
  void copyFrom(float[] host) throws CudaException;

  void copyTo(float[] host) throws CudaException;

  void free() throws CudaException;

  /** Through cuda4j. */
  final class Cuda4j implements DeviceArray {
    final CudaDevice device = new CudaDevice(0);
    final CudaBuffer buffer;

    Cuda4j(int length) throws CudaException {
      buffer = new CudaBuffer(device, (long) length * Float.BYTES);
      buffer.fillFloat(0, length);
    }

    @Override
    public void copyFrom(float[] host) throws CudaException {
      buffer.copyFrom(host);
      device.synchronize();
    }

    @Override
    public void copyTo(float[] host) throws CudaException {
      buffer.copyTo(host);
      device.synchronize();
    }

    @Override
    public void free() throws CudaException {
      buffer.close();
    }
  }

  /** Through JCuda's driver API, on the thread that made it. */
  final class JCuda implements DeviceArray {
    final CUdeviceptr address = new CUdeviceptr();

    JCuda(int length) {
      var device = new CUdevice();
      var context = new CUcontext();
      JCudaDriver.setExceptionsEnabled(true);
      JCudaDriver.cuInit(0);
      JCudaDriver.cuDeviceGet(device, 0);
      JCudaDriver.cuDevicePrimaryCtxRetain(context, device);
      JCudaDriver.cuCtxSetCurrent(context);
      JCudaDriver.cuMemAlloc(address, (long) length * Sizeof.FLOAT);
      JCudaDriver.cuMemsetD32(address, 0, length);
    }

    @Override
    public void copyFrom(float[] host) {
      JCudaDriver.cuMemcpyHtoD(address, Pointer.to(host), (long) host.length * Sizeof.FLOAT);
      JCudaDriver.cuCtxSynchronize();
    }

    @Override
    public void copyTo(float[] host) {
      JCudaDriver.cuMemcpyDtoH(Pointer.to(host), address, (long) host.length * Sizeof.FLOAT);
      JCudaDriver.cuCtxSynchronize();
    }

    @Override
    public void free() {
      JCudaDriver.cuMemFree(address);
    }
  }
}

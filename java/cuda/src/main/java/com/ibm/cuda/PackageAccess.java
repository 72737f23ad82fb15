package com.ibm.cuda;

import com.ibm.cuda.internal.Access;
import com.ibm.cuda.internal.Allocation;
import com.ibm.cuda.internal.ModuleSource;
import com.ibm.cuda.internal.NativeHandle;
import com.ibm.cuda.internal.StreamState;

/** This package's side of {@link Access}. */
final class PackageAccess extends Access {
  @Override
  public StreamState state(CudaStream stream) {
    return stream.state;
  }

  @Override
  public CudaStream stream(int deviceId, long stream) {
    return new CudaStream(deviceId, stream);
  }

  @Override
  public Allocation allocation(CudaBuffer buffer) {
    buffer.checkOpen();
    return buffer.allocation;
  }

  @Override
  public NativeHandle handle(CudaEvent event) {
    return event.handle;
  }

  @Override
  public CudaBuffer uncounted(Allocation allocation, long length) {
    return CudaBuffer.uncounted(allocation, length);
  }

  @Override
  public CudaEvent event(CudaDevice device, long event) {
    return new CudaEvent(event, device);
  }

  @Override
  public CudaBuffer viewing(Allocation allocation, long length) {
    return CudaBuffer.viewing(allocation, length);
  }

  @Override
  public void attach(CudaModule module, ModuleSource source) {
    module.source = source;
  }

  @Override
  public CudaException refusal(int code, String explanation) {
    return new CudaException(code, explanation);
  }
}

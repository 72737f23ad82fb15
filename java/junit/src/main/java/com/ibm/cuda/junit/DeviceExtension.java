package com.ibm.cuda.junit;

import com.ibm.cuda.Cuda;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaStream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ExtensionContext.Store;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Gives a test its device and stream, and looks at what it has left behind. */
final class DeviceExtension
    implements ExecutionCondition, ParameterResolver, AfterEachCallback, AfterAllCallback {
  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    return DeviceHealth.whyLost()
        .map(ConditionEvaluationResult::disabled)
        .orElseGet(() -> ConditionEvaluationResult.enabled(null));
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    return type == CudaDevice.class || type == CudaStream.class;
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == CudaDevice.class
        ? DeviceChoice.get()
        : streamOf(context);
  }

  private static synchronized CudaStream streamOf(ExtensionContext context) {
    CudaStream stream = storeOf(context).get(CudaStream.class, CudaStream.class);
    if (stream == null) {
      try {
        stream = new CudaStream(DeviceChoice.get());
      } catch (CudaException failure) {
        throw new ParameterResolutionException(failure.getMessage(), failure);
      }
      storeOf(context).put(CudaStream.class, stream);
    }
    return stream;
  }

  @Override
  public void afterAll(ExtensionContext context) throws CudaException, InterruptedException {
    afterEach(context);
  }

  @Override
  public void afterEach(ExtensionContext context) throws CudaException, InterruptedException {
    if (Cuda.getDeviceCount() == 0) {
      return;
    }
    try (CudaStream stream = storeOf(context).remove(CudaStream.class, CudaStream.class)) {
      DeviceHealth.check(DeviceChoice.get(), nameOf(context));
    }
  }

  /** A test sees its class's store too, unless each has a namespace of its own. */
  private static Store storeOf(ExtensionContext context) {
    return context.getStore(Namespace.create(DeviceExtension.class, context.getUniqueId()));
  }

  private static String nameOf(ExtensionContext context) {
    return context.getRequiredTestClass().getSimpleName()
        + context.getTestMethod().map(method -> "." + method.getName()).orElse("");
  }
}

package com.ibm.cuda.junit;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaStream;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Gives a test its device and stream, and looks at what it has left behind. */
final class DeviceExtension
    implements ExecutionCondition, ParameterResolver, BeforeEachCallback, BeforeAllCallback {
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
    try {
      return parameter.getParameter().getType() == CudaDevice.class
          ? DeviceChoice.get()
          : TestScope.of(context).stream();
    } catch (CudaException failure) {
      throw new ParameterResolutionException(failure.getMessage(), failure);
    }
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    TestScope.of(context);
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    TestScope.of(context);
  }
}

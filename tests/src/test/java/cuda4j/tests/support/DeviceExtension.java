package cuda4j.tests.support;

import static org.junit.jupiter.api.extension.ConditionEvaluationResult.disabled;
import static org.junit.jupiter.api.extension.ConditionEvaluationResult.enabled;

import com.ibm.cuda.Cuda;
import com.ibm.cuda.CudaDevice;
import java.util.Optional;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.AnnotationSupport;

/** Gives {@link DeviceTest} and {@link NeedsGpu} their meaning. */
final class DeviceExtension implements ExecutionCondition, ParameterResolver {
  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    Optional<String> unavailable = Cuda.getUnavailableReason();
    if (unavailable.isPresent()) {
      return disabled("no device: " + unavailable.get());
    }
    return AnnotationSupport.findAnnotation(context.getElement(), NeedsGpu.class)
        .filter(unused -> new CudaDevice(0).isCpu())
        .map(needs -> disabled("needs a GPU, and this is the CPU device", needs.value()))
        .orElseGet(() -> enabled("a suitable device is present"));
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == CudaDevice.class;
  }

  @Override
  public CudaDevice resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return new CudaDevice(0);
  }
}

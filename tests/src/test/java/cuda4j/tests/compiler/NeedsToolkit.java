package cuda4j.tests.compiler;

import com.ibm.cuda.compiler.CudaToolkit;
import com.ibm.cuda.compiler.MissingToolkitException;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Skips tests, with the library's reason, where there is no NVRTC. */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Inherited
@ExtendWith(NeedsToolkit.Condition.class)
public @interface NeedsToolkit {
  /** Looks for the toolkit. */
  final class Condition implements ExecutionCondition {
    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
      try {
        return ConditionEvaluationResult.enabled(CudaToolkit.find().toString());
      } catch (MissingToolkitException e) {
        return ConditionEvaluationResult.disabled(e.getMessage());
      }
    }
  }
}

package com.ibm.cuda.junit;

import com.ibm.cuda.junit.internal.TestSettings;
import java.util.Optional;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Skips a test whose needs are not met, or fails it if the run demands that they are. */
abstract class Needs implements ExecutionCondition, BeforeAllCallback, BeforeEachCallback {
  /** Says what the class or method needs and does not have. */
  abstract Optional<String> unmet(ExtensionContext context);

  /** Gives the setting that forbids skipping, if one does. */
  Optional<String> demand() {
    return TestSettings.isOn("junit.strict")
        ? Optional.of("cuda4j.junit.strict=true")
        : Optional.empty();
  }

  @Override
  public final ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    return (demand().isPresent() ? Optional.<String>empty() : unmet(context))
        .map(ConditionEvaluationResult::disabled)
        .orElseGet(() -> ConditionEvaluationResult.enabled(null));
  }

  @Override
  public final void beforeAll(ExtensionContext context) {
    beforeEach(context);
  }

  @Override
  public final void beforeEach(ExtensionContext context) {
    Optional<String> demand = demand();
    Optional<String> unmet = demand.flatMap(unused -> unmet(context));
    if (unmet.isPresent()) {
      throw new AssertionError(demand.get() + " forbids skipping: " + unmet.get());
    }
  }
}

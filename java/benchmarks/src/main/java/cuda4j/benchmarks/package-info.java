/** JMH benchmarks, each beside its baseline. */
@NullMarked
package cuda4j.benchmarks;

import org.jspecify.annotations.NullMarked;

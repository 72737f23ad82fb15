/** What tracing costs, and how right its times are. */
@org.jspecify.annotations.NullMarked
package cuda4j.benchmarks.tracing;

/** Turns measured figures into tables, a chart and the pages that hold them. */
@NullMarked
package cuda4j.benchmarks.report;

import org.jspecify.annotations.NullMarked;

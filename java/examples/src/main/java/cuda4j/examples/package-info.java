/** Programs to copy from. Start with {@link cuda4j.examples.Edges}. */
@NullMarked
package cuda4j.examples;

import org.jspecify.annotations.NullMarked;

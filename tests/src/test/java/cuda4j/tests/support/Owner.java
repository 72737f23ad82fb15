package cuda4j.tests.support;

import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.jupiter.api.AfterEach;

/** A test that closes what it owns when it ends, newest first. */
public abstract class Owner {
  private final Deque<AutoCloseable> owned = new ArrayDeque<>();

  /** Takes ownership of a resource, and returns it. */
  protected final <T extends AutoCloseable> T own(T resource) {
    owned.push(resource);
    return resource;
  }

  @AfterEach
  protected final void closeOwned() throws Exception {
    while (!owned.isEmpty()) {
      owned.pop().close();
    }
  }
}

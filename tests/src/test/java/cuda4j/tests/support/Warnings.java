package cuda4j.tests.support;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/** Collects what the library logs while it is open, and keeps that off the console. */
public final class Warnings extends Handler implements AutoCloseable {
  private final Logger logger = Logger.getLogger("com.ibm.cuda");
  private final List<String> messages = new CopyOnWriteArrayList<>();

  private Warnings() {}

  /** Starts collecting. */
  public static Warnings collect() {
    var warnings = new Warnings();
    warnings.logger.addHandler(warnings);
    warnings.logger.setUseParentHandlers(false);
    return warnings;
  }

  /** The messages so far that contain a text, each with its stack trace if it had one. */
  public List<String> containing(String text) {
    return messages.stream().filter(message -> message.contains(text)).toList();
  }

  @Override
  public void publish(LogRecord entry) {
    messages.add(new SimpleFormatter().format(entry));
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    logger.removeHandler(this);
    logger.setUseParentHandlers(true);
  }
}

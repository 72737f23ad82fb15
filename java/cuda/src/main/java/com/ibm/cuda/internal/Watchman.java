package com.ibm.cuda.internal;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The thread that reports what is collected unclosed. It frees nothing: a kernel, a table of
 * pointers or another library may still hold the address.
 */
final class Watchman implements Runnable {
  private final boolean reports = Settings.isOn("leaks.report", true);
  private final Map<List<Object>, Long> leaksByOrigin = new HashMap<>();

  private Watchman() {}

  static void start() {
    Thread thread = new Thread(null, new Watchman(), "cuda4j-watchman", 0, false);
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void run() {
    try {
      while (true) {
        if (Ledger.COLLECTED.remove() instanceof Ledger.Entry entry && !entry.closed) {
          if (reports) {
            report(entry);
          }
          entry.collected = true;
        }
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }

  /** A leak in a loop is reported the first time, the tenth, the hundredth and so on. */
  private void report(Ledger.Entry entry) {
    List<StackTraceElement> site = entry.site();
    long count = leaksByOrigin.merge(List.of(entry.kind(), site), 1L, Long::sum);
    if (!Long.toString(count).matches("10*")) {
      return;
    }
    StringBuilder message = new StringBuilder("leak: ").append(entry.kind());
    if (entry.bytes > 0) {
      message.append(" of ").append(entry.bytes).append(" bytes");
    }
    message.append(" on device ").append(entry.deviceId);
    message.append(" was collected without being closed, and stays allocated");
    message.append(count > 1 ? " (" + count + " like it so far)" : "");
    message.append(". Thread \"").append(entry.threadName).append("\" made it");
    message.append(site.isEmpty() ? ". Set cuda4j.leaks.sites=true to see where." : ":");
    site.forEach(frame -> message.append("\n\tat ").append(frame));
    Log.warn(message.toString(), null);
  }
}

package com.ibm.cuda.internal;

import java.lang.ref.Reference;

/**
 * The thread that reports what is collected unclosed. It frees nothing: a kernel, a table of
 * pointers or another library may still hold the address.
 *
 * <p>It also looks for JFR and JMX, once the program is past its start.
 */
final class Watchman implements Runnable {
  private static final long LOOK_MILLISECONDS = 1000;

  /** How long a program that launches nothing counts as starting. */
  private static final long START_NANOSECONDS = 30_000_000_000L;

  private final boolean reports = Settings.isOn("leaks.report", true);
  private boolean hasFoundTools;

  private Watchman() {}

  static void start() {
    Thread thread = new Thread(null, new Watchman(), "cuda4j-watchman", 0, false);
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void run() {
    try {
      LeakReports leaks = new LeakReports();
      long started = System.nanoTime();
      boolean hasStarted = false;
      while (true) {
        Reference<?> collected = Ledger.COLLECTED.remove(hasFoundTools ? 0 : LOOK_MILLISECONDS);
        if (collected == null && hasStarted) {
          lookForTools();
        } else if (collected == null) {
          // The first look is a whole period later, clear of the first kernel's result.
          hasStarted = Flight.hasLaunched || System.nanoTime() - started > START_NANOSECONDS;
        } else if (collected instanceof Ledger.Entry entry && !entry.closed) {
          if (reports) {
            leaks.report(entry);
          }
          entry.collected = true;
        }
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }

  private void lookForTools() {
    try {
      boolean isJfrSettled = Flight.look();
      hasFoundTools = Management.look() && isJfrSettled;
    } catch (SecurityException withheld) {
      hasFoundTools = true;
    }
  }
}

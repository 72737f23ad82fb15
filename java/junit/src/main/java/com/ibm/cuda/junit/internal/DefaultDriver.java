package com.ibm.cuda.junit.internal;

import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.LauncherSessionListener;

/** Lets tests fall back to the CPU device. The driver is chosen once, so this precedes them all. */
public final class DefaultDriver implements LauncherSessionListener {
  /** For the service loader. */
  public DefaultDriver() {}

  @Override
  public void launcherSessionOpened(LauncherSession session) {
    if (TestSettings.get("driver").isEmpty()) {
      System.setProperty("cuda4j.driver", "auto");
    }
  }
}

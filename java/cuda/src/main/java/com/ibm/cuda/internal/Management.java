package com.ibm.cuda.internal;

import com.ibm.cuda.profiling.CudaMemory;
import java.lang.management.ManagementFactory;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;

/** Registers the MXBean. Starting JMX takes long, so that is left to the program or its tools. */
public final class Management {
  /** All that names JMX's classes. */
  private static final class Jmx {
    static boolean isInUse() {
      return !MBeanServerFactory.findMBeanServer(null).isEmpty();
    }

    static void register() {
      try {
        ManagementFactory.getPlatformMBeanServer()
            .registerMBean(CudaMemory.get(), new ObjectName(CudaMemory.OBJECT_NAME));
      } catch (InstanceAlreadyExistsException registered) {
        return;
      } catch (JMException failure) {
        Log.warn("cannot register " + CudaMemory.OBJECT_NAME, failure);
      }
    }
  }

  private Management() {}

  /** {@return whether the runtime has JMX, in which case the bean is now registered} */
  public static boolean register() {
    if (hasJmx()) {
      Jmx.register();
    }
    return hasJmx();
  }

  /** Registers the bean if something has started JMX. True if there is no need to look again. */
  static boolean look() {
    return !hasJmx() || (Jmx.isInUse() && register());
  }

  private static boolean hasJmx() {
    return ModuleLayer.boot().findModule("java.management").isPresent();
  }
}

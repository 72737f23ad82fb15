package com.ibm.cuda.compiler;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import org.jspecify.annotations.Nullable;

/** A GPU architecture, such as {@code sm_90} or {@code sm_90a}. */
public final class Architecture {
  /** The name without its prefix, such as {@code 90a}. */
  final String suffix;

  Architecture(String suffix) {
    this.suffix = suffix;
  }

  /**
   * Returns the architecture with a name. {@code compute_90} means the same as {@code sm_90}, since
   * a {@link CodeFormat} chooses between PTX and machine code.
   *
   * @param name such as {@code sm_80} or {@code sm_90a}
   * @return the architecture
   * @throws IllegalArgumentException if the name does not have that form
   */
  public static Architecture of(String name) {
    if (!name.matches("(sm|compute)_[1-9][0-9]{1,2}[af]?")) {
      throw new IllegalArgumentException(
          "'" + name + "' is not an architecture; write one such as sm_80 or sm_90a");
    }
    return new Architecture(name.substring(name.indexOf('_') + 1));
  }

  /**
   * Returns a device's architecture.
   *
   * @param device the device
   * @return the architecture of its compute capability
   * @throws CudaException if the device cannot be queried
   */
  public static Architecture of(CudaDevice device) throws CudaException {
    int major = device.getAttribute(CudaDevice.ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    int minor = device.getAttribute(CudaDevice.ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    return new Architecture(Integer.toString(major * 10 + minor));
  }

  /**
   * Returns the compute capability as one number.
   *
   * @return 90 for {@code sm_90} and for {@code sm_90a}
   */
  public int getCapability() {
    int last = suffix.length() - 1;
    return Integer.parseInt(
        suffix, 0, Character.isDigit(suffix.charAt(last)) ? last + 1 : last, 10);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Architecture that && suffix.equals(that.suffix);
  }

  @Override
  public int hashCode() {
    return suffix.hashCode();
  }

  /** Returns the name, such as {@code sm_90a}. */
  @Override
  public String toString() {
    return "sm_" + suffix;
  }
}

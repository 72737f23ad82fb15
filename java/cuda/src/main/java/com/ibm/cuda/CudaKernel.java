package com.ibm.cuda;

import com.ibm.cuda.CudaDevice.CacheConfig;
import com.ibm.cuda.CudaDevice.SharedMemConfig;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Launches a kernel, after checking the arguments against its parameters.
 *
 * <p>A launch is refused if it has too few arguments, a {@code double} for a {@code float} or the
 * reverse, an integer that does not fit, or a closed buffer. An integer of another width is
 * accepted if its value fits, and surplus arguments are ignored with one warning. The driver
 * reports only the sizes of parameters, so an {@code int} for a {@code float} passes as its bits.
 * Drivers before CUDA 12.4 report nothing, and missing arguments are then 0.
 */
public class CudaKernel {
  /**
   * Arguments that can be reused, and changed between launches, without allocating. One thread at a
   * time may change them.
   */
  public static final class Parameters implements Cloneable {
    private static final int MOST_UNSET = 64;

    private final Arguments arguments;

    /**
     * Makes room for arguments that are set later.
     *
     * @param count how many, from 0 to 64
     * @throws IllegalArgumentException if the count is out of range
     */
    public Parameters(int count) {
      if (count < 0 || count > MOST_UNSET) {
        throw new IllegalArgumentException(
            "the count must be from 0 to " + MOST_UNSET + ", but is " + count);
      }
      arguments = new Arguments(count);
    }

    /**
     * Sets all the arguments.
     *
     * @param values values of the types that {@link CudaKernel#launch(CudaGrid, Object...)} takes
     * @throws IllegalArgumentException if one is of another type
     */
    public Parameters(@Nullable Object... values) {
      arguments = Arguments.of(values);
    }

    /**
     * Makes an independent copy.
     *
     * @param that the arguments to copy
     */
    public Parameters(Parameters that) {
      arguments = new Arguments(that.arguments);
    }

    /** {@return an independent copy} */
    @Override
    public Parameters clone() {
      return new Parameters(this);
    }

    /**
     * Sets the first argument that is unset.
     *
     * @param value its value
     * @return these arguments
     * @throws IndexOutOfBoundsException if all are set
     */
    public Parameters add(byte value) {
      return set(next(), value);
    }

    /**
     * Sets the first argument that is unset.
     *
     * @param value its value
     * @return these arguments
     * @throws IndexOutOfBoundsException if all are set
     */
    public Parameters add(char value) {
      return set(next(), value);
    }

    /**
     * Sets the first argument that is unset.
     *
     * @param value a buffer, which must be open now and at each launch, or null for a null pointer
     * @return these arguments
     * @throws IndexOutOfBoundsException if all are set
     */
    public Parameters add(@Nullable CudaBuffer value) {
      return set(next(), value);
    }

    /**
     * Sets the first argument that is unset.
     *
     * @param value its value
     * @return these arguments
     * @throws IndexOutOfBoundsException if all are set
     */
    public Parameters add(double value) {
      return set(next(), value);
    }

    /**
     * Sets the first argument that is unset.
     *
     * @param value its value
     * @return these arguments
     * @throws IndexOutOfBoundsException if all are set
     */
    public Parameters add(float value) {
      return set(next(), value);
    }

    /**
     * Sets the first argument that is unset.
     *
     * @param value its value
     * @return these arguments
     * @throws IndexOutOfBoundsException if all are set
     */
    public Parameters add(int value) {
      return set(next(), value);
    }

    /**
     * Sets the first argument that is unset.
     *
     * @param value its value
     * @return these arguments
     * @throws IndexOutOfBoundsException if all are set
     */
    public Parameters add(long value) {
      return set(next(), value);
    }

    /**
     * Sets the first argument that is unset.
     *
     * @param value its value
     * @return these arguments
     * @throws IndexOutOfBoundsException if all are set
     */
    public Parameters add(short value) {
      return set(next(), value);
    }

    /**
     * Sets or replaces an argument.
     *
     * @param index its place, from 0
     * @param value its value
     * @return these arguments
     * @throws IndexOutOfBoundsException if there is no such place
     */
    public Parameters set(int index, byte value) {
      arguments.setInteger(index, value);
      return this;
    }

    /**
     * Sets or replaces an argument.
     *
     * @param index its place, from 0
     * @param value its value
     * @return these arguments
     * @throws IndexOutOfBoundsException if there is no such place
     */
    public Parameters set(int index, char value) {
      arguments.setInteger(index, value);
      return this;
    }

    /**
     * Sets or replaces an argument.
     *
     * @param index its place, from 0
     * @param value a buffer, which must be open now and at each launch, or null for a null pointer
     * @return these arguments
     * @throws IndexOutOfBoundsException if there is no such place
     */
    public Parameters set(int index, @Nullable CudaBuffer value) {
      arguments.setBuffer(index, value);
      return this;
    }

    /**
     * Sets or replaces an argument.
     *
     * @param index its place, from 0
     * @param value its value
     * @return these arguments
     * @throws IndexOutOfBoundsException if there is no such place
     */
    public Parameters set(int index, double value) {
      arguments.setDouble(index, value);
      return this;
    }

    /**
     * Sets or replaces an argument.
     *
     * @param index its place, from 0
     * @param value its value
     * @return these arguments
     * @throws IndexOutOfBoundsException if there is no such place
     */
    public Parameters set(int index, float value) {
      arguments.setFloat(index, value);
      return this;
    }

    /**
     * Sets or replaces an argument.
     *
     * @param index its place, from 0
     * @param value its value
     * @return these arguments
     * @throws IndexOutOfBoundsException if there is no such place
     */
    public Parameters set(int index, int value) {
      arguments.setInteger(index, value);
      return this;
    }

    /**
     * Sets or replaces an argument.
     *
     * @param index its place, from 0
     * @param value its value
     * @return these arguments
     * @throws IndexOutOfBoundsException if there is no such place
     */
    public Parameters set(int index, long value) {
      arguments.setInteger(index, value);
      return this;
    }

    /**
     * Sets or replaces an argument.
     *
     * @param index its place, from 0
     * @param value its value
     * @return these arguments
     * @throws IndexOutOfBoundsException if there is no such place
     */
    public Parameters set(int index, short value) {
      arguments.setInteger(index, value);
      return this;
    }

    private int next() {
      int index = arguments.firstUnset();
      if (index < 0) {
        throw new IndexOutOfBoundsException();
      }
      return index;
    }
  }

  private final CudaFunction function;

  /**
   * Wraps a function.
   *
   * @param module the function's module
   * @param function the function
   * @throws IllegalArgumentException if they are on different devices
   */
  public CudaKernel(CudaModule module, CudaFunction function) {
    if (function.deviceId != module.deviceId) {
      throw new IllegalArgumentException(
          "the function is on device "
              + function.deviceId
              + " and the module on device "
              + module.deviceId);
    }
    this.function = function;
  }

  /**
   * Finds a kernel as {@link CudaModule#getFunction} does.
   *
   * @param module where to look
   * @param functionName the kernel's name
   * @throws CudaException if there is none
   */
  public CudaKernel(CudaModule module, String functionName) throws CudaException {
    this(module, module.getFunction(functionName));
  }

  /**
   * Does the same as {@link CudaFunction#getAttribute}.
   *
   * @param attribute one of {@link CudaFunction}'s {@code ATTRIBUTE_} constants
   * @return its value
   * @throws CudaException if the attribute is unknown
   */
  public final int getAttribute(int attribute) throws CudaException {
    return function.getAttribute(attribute);
  }

  /**
   * Queues the kernel, and returns without waiting for it.
   *
   * @param grid its shape and stream
   * @param parameters each a {@link CudaBuffer}, null, or a boxed {@code byte}, {@code char},
   *     {@code short}, {@code int}, {@code long}, {@code float} or {@code double}
   * @throws IllegalArgumentException if an argument is of another type
   * @throws IllegalStateException if the module, the stream or a buffer is closed
   * @throws CudaException if the arguments or the grid do not suit the kernel; the message names
   *     the parameter or the limit
   */
  public final void launch(CudaGrid grid, @Nullable Object... parameters) throws CudaException {
    Arguments arguments = Arguments.of(parameters);
    function.launch(Objects.requireNonNull(grid, "grid"), arguments);
  }

  /**
   * Queues the kernel, and returns without waiting for it or allocating anything.
   *
   * @param grid its shape and stream
   * @param parameters the arguments, which may be changed as soon as this returns
   * @throws IllegalArgumentException if an argument is unset
   * @throws IllegalStateException if the module, the stream or a buffer is closed
   * @throws CudaException if the arguments or the grid do not suit the kernel; the message names
   *     the parameter or the limit
   */
  public final void launch(CudaGrid grid, Parameters parameters) throws CudaException {
    int unset = parameters.arguments.firstUnset();
    if (unset >= 0) {
      throw new IllegalArgumentException("parameter " + unset + " is not set");
    }
    function.launch(Objects.requireNonNull(grid, "grid"), parameters.arguments);
  }

  /**
   * Does the same as {@link CudaFunction#setCacheConfig}.
   *
   * @param config the preference
   * @throws CudaException if the device cannot be used
   */
  public final void setCacheConfig(CacheConfig config) throws CudaException {
    function.setCacheConfig(config);
  }

  /**
   * Does the same as {@link CudaFunction#setSharedMemConfig}.
   *
   * @param config the preference
   * @throws CudaException if the device cannot be used
   */
  public final void setSharedMemConfig(SharedMemConfig config) throws CudaException {
    function.setSharedMemConfig(config);
  }
}

package com.ibm.cuda;

/** A size in three dimensions: of a grid in blocks, or of a block in threads. */
public final class Dim3 {
  /** The width. */
  public int x;

  /** The height. */
  public int y;

  /** The depth. */
  public int z;

  /**
   * Makes a size whose height and depth are 1.
   *
   * @param x the width
   */
  public Dim3(int x) {
    this(x, 1, 1);
  }

  /**
   * Makes a size whose depth is 1.
   *
   * @param x the width
   * @param y the height
   */
  public Dim3(int x, int y) {
    this(x, y, 1);
  }

  /**
   * Makes a size.
   *
   * @param x the width
   * @param y the height
   * @param z the depth
   */
  public Dim3(int x, int y, int z) {
    this.x = x;
    this.y = y;
    this.z = z;
  }
}

/** Arrays, and the textures and surfaces through which kernels sample and write them. */
@NullMarked
package com.ibm.cuda.texture;

import org.jspecify.annotations.NullMarked;

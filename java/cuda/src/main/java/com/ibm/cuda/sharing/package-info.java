/**
 * Sharing with other processes (start at {@link com.ibm.cuda.sharing.Export}), with graphics APIs,
 * and with other hardware. It needs Linux.
 */
@NullMarked
package com.ibm.cuda.sharing;

import org.jspecify.annotations.NullMarked;

/** What the driver knows about an address, a device, or the link between two devices. */
@NullMarked
package com.ibm.cuda.query;

import org.jspecify.annotations.NullMarked;

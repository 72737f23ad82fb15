/** What the module's packages share. It is not exported, and may change in any release. */
@NullMarked
package com.ibm.cuda.internal;

import org.jspecify.annotations.NullMarked;

/** The command-line tool. It uses only cuda4j's public API, and is not one itself. */
@NullMarked
package com.ibm.cuda.cli;

import org.jspecify.annotations.NullMarked;

/**
 * Stand-ins for OpenJ9's classes: the original 81 natives and the one constructor that the library
 * may rely on. {@code DropIn} drives them in a JVM that has none of cuda4j's own classes.
 */
package com.ibm.cuda;

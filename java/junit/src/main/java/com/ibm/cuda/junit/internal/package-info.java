/** What JUnit's service loader must be able to reach. It is not for users. */
@org.jspecify.annotations.NullMarked
package com.ibm.cuda.junit.internal;

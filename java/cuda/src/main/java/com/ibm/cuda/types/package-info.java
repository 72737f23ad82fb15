/**
 * Values that kernels take and Java lacks, and the annotations that make a record match a struct.
 * Each value is a record, and is passed as any other record is.
 */
@org.jspecify.annotations.NullMarked
package com.ibm.cuda.types;

/**
 * Sparse arrays of HALF, FLOAT and DOUBLE, beside ND4J's dense ones. {@link io.nd4rs.sparse.Sparse} makes, reads and
 * writes them, and {@link io.nd4rs.sparse.SparseBlas} has their BLAS.
 *
 * <p>An index out of range, or a shape or type that does not match, gets an {@link
 * org.nd4j.linalg.exception.ND4JIllegalStateException}, and nothing changes. Types are never promoted.
 */
package io.nd4rs.sparse;

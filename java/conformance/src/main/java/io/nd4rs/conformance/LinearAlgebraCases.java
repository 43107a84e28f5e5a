package io.nd4rs.conformance;

/** BLAS, LAPACK and what rests on them. */
final class LinearAlgebraCases {
    private LinearAlgebraCases() {}

    static void addTo(Suite suite) {}
}

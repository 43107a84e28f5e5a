package io.nd4rs.conformance;

/** Indexing, joining, sorting and the other ways in which elements move. */
final class MovementCases {
    private MovementCases() {}

    static void addTo(Suite suite) {}
}

package io.nd4rs.conformance;

/** Workspaces under each policy. */
final class WorkspaceCases {
    private WorkspaceCases() {}

    static void addTo(Suite suite) {}
}

package io.nd4rs.internal.unbuilt;

/** The one wording for whatever this backend lacks. */
public final class Unbuilt {
    private Unbuilt() {}

    public static UnsupportedOperationException feature(String name) {
        return new UnsupportedOperationException("nd4j-rust does not implement " + name);
    }
}

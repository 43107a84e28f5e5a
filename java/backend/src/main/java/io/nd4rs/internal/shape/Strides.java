package io.nd4rs.internal.shape;

/** ND4J's conventions for strides and orders. */
public final class Strides {
    private Strides() {}

    /** As {@code Nd4j.getStrides}, which overflows past 2^31 elements. An empty array's strides are all 0. */
    public static long[] dense(long[] shape, char order) {
        int rank = shape.length;
        for (long side : shape) {
            if (side == 0) {
                return new long[rank];
            }
        }
        if (rank == 2 && (shape[0] == 1 || shape[1] == 1)) {
            return new long[] {1, 1};
        }
        long[] strides = new long[rank];
        long step = 1;
        for (int i = 0; i < rank; i++) {
            int axis = order == 'f' ? i : rank - 1 - i;
            strides[axis] = step;
            step *= shape[axis];
        }
        return strides;
    }

    /** Returns the one stride that steps through all elements in this order, or 0 if there is none. */
    public static long elementWise(long[] shape, long[] strides, char order) {
        int rank = shape.length;
        if (rank != strides.length) {
            throw new IllegalArgumentException(
                    "A shape of rank " + rank + " cannot have " + strides.length + " strides");
        }
        if (rank == 1) {
            return strides[0];
        }
        long innermost = 1;
        long covered = 1;
        for (int i = 0; i < rank; i++) {
            int axis = order == 'f' ? i : rank - 1 - i;
            if (shape[axis] == 1) {
                continue;
            }
            if (covered == 1) {
                innermost = strides[axis];
            } else if (strides[axis] != innermost * covered) {
                return 0;
            }
            covered *= shape[axis];
        }
        return innermost;
    }
}

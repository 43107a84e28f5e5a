package io.nd4rs.onnx;

import java.util.OptionalInt;
import java.util.function.Supplier;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.shade.guava.base.Suppliers;

/** A value of the file in the new graph, and what is true of it in every run. */
final class Value {
    static final int ANY_RANK = -1;

    private final Supplier<SDVariable> variable;

    /** Null unless it is the same in all runs, and training leaves it alone. */
    final INDArray constant;

    /** Null unless it is a constant, a weight, or a list whose length is known. */
    final long[] shape;

    final int rank;

    /** Whether its elements are sides of arrays, and constants other than 0. So it has a 0 only if an array is empty. */
    final boolean listsSides;

    private Value(Supplier<SDVariable> variable, INDArray constant, long[] shape, int rank, boolean listsSides) {
        this.variable = variable;
        this.constant = constant;
        this.shape = shape;
        this.rank = rank;
        this.listsSides = listsSides;
    }

    /** It joins the graph only if some op reads it. Most end up in an op's arguments instead. */
    static Value constant(INDArray array, Supplier<SDVariable> variable) {
        boolean listsSides = array.isZ() && array.rank() <= 1 && (array.isEmpty() || array.all());
        return new Value(Suppliers.memoize(variable::get), array, array.shape(), array.rank(), listsSides);
    }

    static Value weights(SDVariable variable) {
        long[] shape = variable.getArr().shape();
        return new Value(() -> variable, null, shape, shape.length, false);
    }

    static Value varying(SDVariable variable, int rank, boolean listsSides) {
        return new Value(() -> variable, null, rank == 0 ? new long[0] : null, rank, listsSides);
    }

    static Value list(SDVariable variable, int length, boolean listsSides) {
        return new Value(() -> variable, null, new long[] {length}, 1, listsSides);
    }

    /** How many elements it has if it is a list or a scalar, and that is known. */
    OptionalInt length() {
        return shape == null || rank > 1 ? OptionalInt.empty() : OptionalInt.of(rank == 0 ? 1 : (int) shape[0]);
    }

    SDVariable variable() {
        return variable.get();
    }
}

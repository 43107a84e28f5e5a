package io.nd4rs.conformance;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.iter.NdIndexIterator;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * Makes a case's arrays. The values come from one seed and every type holds them exactly, so both backends and all
 * layouts start from the same numbers.
 */
final class Operands {
    /** The shape of an operand unless a case names another. Its rows are longer than a SIMD register. */
    private static final long[] USUAL_SHAPE = {3, 11};

    final DataType type;

    private final Layout[] layouts;
    private final Random random = new Random(1);
    private final List<Object> owners = new ArrayList<>();

    /** Operands take the layouts in turn. */
    Operands(DataType type, Layout... layouts) {
        this.type = type;
        this.layouts = layouts.clone();
    }

    /** Returns values that are not zero: eighths up to 4 either way, or integers up to 8. */
    INDArray any(long... shape) {
        return make(layout().adapt(shape.length == 0 ? USUAL_SHAPE : shape), type.isSigned());
    }

    INDArray positive(long... shape) {
        return make(layout().adapt(shape.length == 0 ? USUAL_SHAPE : shape), false);
    }

    /** As {@link #any}, for an operand whose shape must stay as it is even where the others are scalar or empty. */
    INDArray exactly(long... shape) {
        return make(shape, type.isSigned());
    }

    private Layout layout() {
        return layouts[owners.size() % layouts.length];
    }

    private INDArray make(long[] shape, boolean signed) {
        INDArray[] made = layout().allocate(type, shape);
        owners.add(made[1]);
        for (long[] index : indicesOf(made[0])) {
            double size = type.isFPType() ? (1 + random.nextInt(32)) / 8.0 : 1 + random.nextInt(8);
            boolean coin = random.nextBoolean();
            double value = type == DataType.BOOL ? (coin ? 1 : 0) : signed && coin ? -size : size;
            if (index.length == 0) {
                made[0].putScalar(0, value);
            } else {
                made[0].putScalar(index, value);
            }
        }
        return made[0];
    }

    /** Returns the arrays that own the operands' memory, in which a stray write would show. */
    List<Object> owners() {
        return owners;
    }

    /** Returns every index of an array, in row-major order. */
    static List<long[]> indicesOf(INDArray array) {
        List<long[]> indices = new ArrayList<>();
        if (array.rank() == 0 && !array.isEmpty()) {
            indices.add(new long[0]);
        } else if (!array.isEmpty()) {
            new NdIndexIterator('c', array.shape()).forEachRemaining(indices::add);
        }
        return indices;
    }
}

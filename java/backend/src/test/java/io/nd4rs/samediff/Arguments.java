package io.nd4rs.samediff;

import java.util.Arrays;
import java.util.List;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** What a case passes to a method, besides plain Java values. Each is made anew for each graph, from the same seed. */
final class Arguments {
    /** Becomes a value that belongs to one graph. */
    interface Made {
        Object in(Scene scene);
    }

    /** Stands for each of several arguments in turn. */
    static final class Choice {
        final List<Object> options;

        Choice(Object... options) {
            this.options = Arrays.asList(options);
        }
    }

    static final Choice FLAG = oneOf(false, true);

    /** A null that is not taken for an array of arguments. */
    static final Made NONE = labelled("null", scene -> null);

    private Arguments() {}

    static Choice oneOf(Object... options) {
        return new Choice(options);
    }

    static Made labelled(String label, Made made) {
        return new Made() {
            @Override
            public Object in(Scene scene) {
                return made.in(scene);
            }

            @Override
            public String toString() {
                return label;
            }
        };
    }

    /** A variable that is differentiated, as are the next four. */
    static Made between(double least, double most, long... shape) {
        return labelled(
                "x" + Arrays.toString(shape),
                scene -> scene.variable(shape, random -> least + (most - least) * random.nextDouble()));
    }

    static Made any(long... shape) {
        return between(-2, 2, shape);
    }

    static Made positive(long... shape) {
        return between(0.1, 0.9, shape);
    }

    /** Has only three values, so that many tie, within it and with others. */
    static Made tied(long... shape) {
        return labelled("tied" + Arrays.toString(shape), scene -> scene.tied(shape));
    }

    static Made withZeros(long... shape) {
        return labelled(
                "zeros" + Arrays.toString(shape),
                scene -> scene.variable(shape, random -> random.nextInt(3) == 0 ? 0 : 0.5 + random.nextDouble()));
    }

    /** Symmetric and positive definite, however its variable moves. */
    static Made definite(long... shape) {
        return labelled("definite" + Arrays.toString(shape), scene -> {
            SDVariable root = scene.get(any(shape));
            INDArray identity = Nd4j.eye(shape[shape.length - 1]).castTo(DataType.DOUBLE);
            return scene.graph.mmul(root, root, true, false, false).add(scene.graph.constant(identity));
        });
    }

    static Made constant(INDArray array) {
        return labelled(
                array.dataType()
                        + Arrays.toString(array.shape())
                        + Arrays.toString(
                                array.castTo(DataType.DOUBLE).dup().data().asDouble()),
                scene -> scene.graph.constant(array.dup()));
    }

    static Made ints(int... values) {
        return constant(Nd4j.createFromArray(values));
    }

    static Made longs(long... values) {
        return constant(Nd4j.createFromArray(values));
    }

    static Made intRows(int columns, int... values) {
        return constant(Nd4j.createFromArray(values).reshape(-1, columns));
    }

    static Made scalar(int value) {
        return constant(Nd4j.scalar(value));
    }

    static Made several(Made... variables) {
        return labelled(
                Arrays.toString(variables),
                scene -> Arrays.stream(variables).map(scene::get).toArray(SDVariable[]::new));
    }

    static int[] axes(int... values) {
        return values;
    }

    static long[] sizes(long... values) {
        return values;
    }
}

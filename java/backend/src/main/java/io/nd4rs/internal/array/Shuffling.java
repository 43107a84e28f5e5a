package io.nd4rs.internal.array;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.shade.guava.primitives.Ints;

/** ND4J's shuffle, in which each sub-array with an even number trades places with a random odd one. */
final class Shuffling {
    private Shuffling() {}

    /** Moves the sub-arrays of all arrays alike. They span the axes of one list, or of a list for each array. */
    static void shuffle(List<INDArray> arrays, Random random, List<int[]> dimensions) {
        if (arrays == null || arrays.isEmpty() || dimensions == null) {
            throw new IllegalArgumentException("A shuffle needs arrays, and the dimensions of what moves");
        } else if (dimensions.size() != 1 && dimensions.size() != arrays.size()) {
            throw new IllegalStateException(
                    dimensions.size() + " lists of dimensions do not pair with " + arrays.size() + " arrays");
        }
        int[][] axes = new int[arrays.size()][];
        Arrays.setAll(axes, i -> arrays.get(i).rank() < 2 ? new int[0] : dimensions.get(i % dimensions.size()));
        long count = subArrayCount(arrays.get(0), axes[0]);
        for (int i = 1; i < axes.length; i++) {
            if (subArrayCount(arrays.get(i), axes[i]) != count) {
                throw new ND4JIllegalStateException("Arrays of " + count + " and "
                        + subArrayCount(arrays.get(i), axes[i]) + " sub-arrays cannot be shuffled alike");
            }
        }
        if (count < 2) {
            return;
        }
        INDArray pairs = Nd4j.createFromArray(pairs(random, Math.toIntExact(count)));
        // An autoencoder's features are its labels too, and a second swap would undo the first.
        Set<INDArray> done = Collections.newSetFromMap(new IdentityHashMap<>());
        for (int i = 0; i < axes.length; i++) {
            INDArray array = arrays.get(i);
            if (done.add(array)) {
                OpCall.of(OpTable.named("swap"), array, pairs).axes(axes[i]).into(array);
            }
        }
    }

    private static long subArrayCount(INDArray array, int[] spanned) {
        long[] shape = array.shape();
        for (int axis : spanned) {
            if (axis < -shape.length || axis >= shape.length) {
                throw new IllegalArgumentException("Shape " + Arrays.toString(array.shape()) + " has no axis " + axis);
            }
            shape[Math.floorMod(axis, shape.length)] = 1;
        }
        return Arrays.stream(shape).reduce(1, (product, size) -> product * size);
    }

    /**
     * Draws what {@code ArrayUtil.buildInterleavedVector} does, whose time is quadratic. Of an odd count, the last
     * takes the part of a random even one.
     */
    private static int[] pairs(Random random, int count) {
        int[] partners = new int[count / 2];
        Arrays.setAll(partners, i -> 2 * i + 1);
        Collections.shuffle(Ints.asList(partners), random);
        int[] pairs = new int[2 * partners.length];
        Arrays.setAll(pairs, i -> i % 2 == 0 ? i : partners[i / 2]);
        if (count % 2 != 0) {
            pairs[2 * random.nextInt(partners.length)] = count - 1;
        }
        return pairs;
    }
}

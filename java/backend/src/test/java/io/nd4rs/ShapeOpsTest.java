package io.nd4rs;

import static io.nd4rs.MovementTest.assertValues;
import static io.nd4rs.MovementTest.counting;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.transforms.custom.TopK;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** The custom ops that move elements, where nd4j-native is wrong or has no answer. */
@Tag("anyDevice")
class ShapeOpsTest {

    private static DynamicCustomOp op(String name, long[] ints, INDArray... inputs) {
        DynamicCustomOp op = DynamicCustomOp.builder(name).addInputs(inputs).build();
        op.addIArgument(ints);
        return op;
    }

    private static INDArray run(String name, long[] ints, INDArray... inputs) {
        return Nd4j.exec(op(name, ints, inputs))[0];
    }

    private static long[] ints(long... values) {
        return values;
    }

    private static INDArray longs(long... values) {
        return Nd4j.createFromArray(values);
    }

    private static INDArray doubles(double... values) {
        return Nd4j.createFromArray(values);
    }

    private static void assertRefused(DynamicCustomOp op, String phrase) {
        String message = assertThrows(ND4JIllegalStateException.class, () -> Nd4j.exec(op))
                .getMessage();
        assertTrue(message.contains(phrase), message);
    }

    @Test
    void anIndexOutsideItsAxisChangesNothing() {
        for (String name : List.of("scatter_add", "scatter_upd", "scatter_nd_update")) {
            INDArray parent = counting(5, 2);
            INDArray view = parent.get(interval(1, 4), all());
            for (int row : new int[] {3, -7, -1, 1_000_000_000, 2}) {
                INDArray rows = Nd4j.createFromArray(0, row);
                DynamicCustomOp op = op(
                        name,
                        ints(),
                        view,
                        name.contains("nd") ? rows.reshape(2, 1) : rows,
                        Nd4j.ones(DataType.DOUBLE, 2, 2));
                op.addOutputArgument(view);
                if (row == 2) {
                    Nd4j.exec(op);
                    assertEquals(name.endsWith("add") ? 8 : 1, parent.getDouble(3, 1));
                } else {
                    assertRefused(op, "index " + row);
                    assertRefused(op("gather_nd", ints(), view, rows.reshape(2, 1)), "index " + row);
                    assertRefused(op("gather", ints(), view, rows), "index " + row);
                    assertEquals(counting(5, 2), parent);
                }
            }
        }
    }

    @Test
    void impossibleArgumentsAreNamed() {
        assertRefused(op("cumsum", ints(0, 0, 2), counting(2, 3)), "axis 2");
        assertRefused(op("cumsum", ints(0, 0, -5), counting(2, 3)), "axis -5");
        assertRefused(op("split", ints(0, 0), counting(4)), "0 equal parts");
        assertRefused(op("tile", ints(), counting(4), longs((1L << 62) + 1)), "too many elements");
        assertRefused(op("reshape", ints((1L << 62) + 1, 4), counting(4)), "too many elements");
        assertRefused(op("pad", ints(1), counting(2), longs(2, 0)), "no image");
        assertRefused(op("segment_sum", ints(), counting(2), longs(1, 0)), "not in order");
        assertRefused(op("invert_permutation", ints(), longs(1, 1)), "twice");
    }

    /** Whatever the arguments, an op answers or refuses. A panic would arrive as a plain IllegalStateException. */
    @Test
    void arbitraryArgumentsNeverReachAKernelUnchecked() {
        String names =
                "assign assign_bp bitcast reshape reshapeas flatten_2d squeeze expand_dims permute tile tile_bp tile_to_shape"
                        + " tile_to_shape_bp broadcast_to repeat meshgrid slice slice_bp strided_slice strided_slice_bp reverse reverse_bp"
                        + " reverse_sequence roll pad mirror_pad diag diag_part matrix_diag matrix_diag_part matrix_set_diag matrix_band_part triu"
                        + " triu_bp tri eye space_to_depth depth_to_space space_to_batch batch_to_space space_to_batch_nd batch_to_space_nd concat"
                        + " concat_bp stack unstack split split_v tear fill onehot sequence_mask lin_space evaluate_reduction_shape gather gather_nd"
                        + " embedding_lookup scatter_add scatter_nd scatter_nd_sub scatter_update where_np Where select choose dynamic_partition"
                        + " dynamic_partition_bp dynamic_stitch invert_permutation segment_mean segment_max_bp unsorted_segment_min"
                        + " unsorted_segment_prod_bp nth_element top_k in_top_k unique listdiff cumsum cumprod_bp mergeavg mergemaxindex mergemax_bp";
        Random random = new Random(5);
        List<DataType> types = List.of(DataType.INT32, DataType.FLOAT, DataType.INT8, DataType.BOOL);
        INDArray[] arrays = new INDArray[60];
        Arrays.setAll(arrays, i -> {
            long[] shape = random.longs(i % 5, i % 4 == 0 ? 0 : 1, 4).toArray();
            INDArray array = Nd4j.create(types.get(random.nextInt(i % 3 + 2)), shape, i % 2 == 0 ? 'c' : 'f');
            LongStream.range(0, array.length()).forEach(at -> array.putScalar(at, random.nextInt(2)));
            return array;
        });
        int answered = 0;
        for (String name : names.split(" ", 0)) {
            for (int round = 0; round < 400; round++) {
                INDArray[] inputs = random.ints(random.nextInt(3) + 1, 0, arrays.length)
                        .mapToObj(i -> arrays[i])
                        .toArray(INDArray[]::new);
                if (round % 4 == 0) {
                    Arrays.fill(inputs, inputs[0]);
                }
                try {
                    Nd4j.exec(op(
                            name,
                            random.longs(random.nextInt(round % 8 == 1 ? 12 : 4), -1, 3)
                                    .toArray(),
                            inputs));
                    answered++;
                } catch (ND4JIllegalStateException refused) {
                    // The builder itself counts the inputs.
                    String message = refused.getMessage();
                    assertTrue(message.startsWith("Op " + name) || message.startsWith("CustomOp [" + name), message);
                }
            }
        }
        assertTrue(answered > 3000, "Only " + answered + " calls were valid");
    }

    @Test
    void anOutputMayBeAnInput() {
        for (DynamicCustomOp op : List.of(
                op("reverse", ints(0, 1), counting(3, 3)),
                op("transpose", ints(), counting(3, 3)),
                op("roll", ints(4), counting(3, 3)),
                op("cumsum", ints(1, 1, 0), counting(3, 3)),
                op("gather", ints(1, 2, 0, 1), counting(3, 3)),
                op("matrix_band_part", ints(0, 1), counting(3, 3)))) {
            INDArray expected = Nd4j.exec(op)[0];
            op.setOutputArgument(0, op.getInputArgument(0));
            assertEquals(expected, Nd4j.exec(op)[0], op.opName());
        }
    }

    @Test
    void productGradientsSurviveZeros() {
        INDArray x = doubles(2, 0, 3);
        INDArray gradient = doubles(1, 10, 100);
        assertValues(run("cumprod_bp", ints(0, 0, 0), x, gradient), 1, 620, 0);
        assertValues(run("cumprod_bp", ints(1, 0, 0), x, gradient), 10, 200, 0);
        assertValues(run("cumprod_bp", ints(0, 1, 0), x, gradient), 0, 36, 100);
        assertValues(
                run("segment_prod_bp", ints(), doubles(2, 0, 3, 4, 5), longs(0, 0, 0, 1, 1), doubles(1, 10)),
                0,
                6,
                0,
                50,
                40);
    }

    @Test
    void topKTakesTheArgumentsThatItsClassSends() {
        INDArray[] sorted = Nd4j.exec(new TopK(doubles(1, 5, 3, 7), 3, true));
        assertValues(sorted[0], 7, 5, 3);
        assertValues(sorted[1], 3, 1, 2);
        assertValues(Nd4j.exec(new TopK(doubles(1, 5, 3, 7), 2, false))[0], 5, 7);
    }

    @Test
    void topKOtherwiseTakesItsCountFirst() {
        DynamicCustomOp op = op("top_k", ints(2, 0), doubles(1, 5, 3, 7));
        op.addBArgument(false);
        assertValues(Nd4j.exec(op)[0], 5, 7);
    }

    @Test
    void oneNumberStandsForASoftmaxsWholeGradient() {
        for (String name : List.of("softmax_bp", "log_softmax_bp")) {
            INDArray x = counting(2, 3);
            assertEquals(run(name, ints(1), x, x.like().assign(2)), run(name, ints(1), x, Nd4j.scalar(2.0)));
        }
    }

    @Test
    void emptyResultsKeepTheirOtherAxes() {
        INDArray none = Nd4j.zeros(DataType.BOOL, 2, 3);
        assertArrayEquals(ints(0, 2), run("Where", ints(), none).shape());
        assertArrayEquals(
                ints(0, 4),
                run("squeeze", ints(), Nd4j.create(DataType.FLOAT, 0, 1, 4)).shape());
        assertEquals(2, Nd4j.where(none, null, null).length);
        assertArrayEquals(ints(0), run("listdiff", ints(), longs(1), longs(1)).shape());
        assertArrayEquals(
                ints(2, 0),
                run("strided_slice", ints(0, 0, 0, 0, 0, 0, 2, 2, 2, 1, 1), counting(2, 3))
                        .shape());
    }

    @Test
    void theSmallestTriangleHasItsElement() {
        assertValues(Nd4j.tri(1), 1);
    }

    @Test
    void slicesFollowPython() {
        assertValues(run("strided_slice", ints(1, 0, 1, 0, 0, 0, 0, -2), counting(5)), 4, 2, 0);
        assertValues(run("strided_slice", new long[5], counting(5), longs(-100), longs(-1), longs(3)), 0, 3);
        assertValues(Nd4j.exec(op("split_v", ints(0), counting(5), longs(1, -1, 2)))[1], 1, 2);
        assertValues(run("roll", ints(-1, 1), counting(2, 3)), 1, 2, 0, 4, 5, 3);
    }
}

package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.FiniteDifferences.any;
import static io.nd4rs.conformance.FiniteDifferences.joined;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Spoils a sound call of each layer and image op in one place at a time. The shape function must refuse it by name, or
 * else the op must run.
 */
class SpoiledCallsTest {
    private static final long[] ODD_INTS = {Long.MIN_VALUE, -1, 0, 1, 2, 9, Integer.MAX_VALUE, Long.MAX_VALUE};
    private static final double[] ODD_VALUES = {Double.NaN, -1e30, 0, 1e30};
    private static final double[] FLOATS = {0.5, 0.25, 0.75};

    /** A spoiled call may be sound but enormous. */
    private static final double MOST_ELEMENTS = 1e5;

    private final List<DynamicTest> tests = new ArrayList<>();

    @TestFactory
    List<DynamicTest> slidingOps() {
        Sliding line = Sliding.variety(1, Sliding.VALID).get(2);
        Sliding plane = Sliding.variety(2, Sliding.SAME).get(3);
        Sliding volume = Sliding.variety(3, Sliding.VALID).get(2);
        INDArray images = any(plane.images(2, 2));
        INDArray volumes = any(volume.images(1, 2));
        INDArray weights = any(plane.weights(2, 2));
        addWithGradient("conv1d", line.convolution(), any(line.images(2, 2)), any(line.weights(2, 3)), any(3));
        for (String op : List.of("conv2d", "deconv2d", "depthwise_conv2d")) {
            addWithGradient(op, plane.convolution(), images, weights);
        }
        for (String op : List.of("conv3dnew", "deconv3d")) {
            addWithGradient(op, volume.convolution(), volumes, any(volume.weights(2, 2)), any(2));
        }
        INDArray mixing = any(plane.pointwiseWeights(4, 2));
        INDArray y = custom("conv2d", plane.convolution(), floats(), images, weights)[0];
        add("sconv2d", plane.convolution(), images, weights, mixing, any(2));
        add("sconv2d_bp", plane.convolution(), images, y, weights, mixing, any(2));
        add("deconv2d_tf", plane.convolution(), Nd4j.createFromArray(images.shape()), weights, y);
        add("pointwise_conv2d", plane.formats(), images, any(plane.pointwiseWeights(2, 3)));
        addWithGradient("im2col", plane.window(), images);
        addWithGradient("avgpool2d", plane.pooling(0), images);
        addWithGradient("maxpool3dnew", volume.pooling(0), volumes);
        addWithGradient("upsampling2d", ints(2, 2, 0), images);
        addWithGradient("upsampling3d", ints(2, 1, 2, 1), volumes);
        add("max_pool_with_argmax", plane.pooling(0), images);
        add("extract_image_patches", ints(2, 2, 1, 1, 1, 1, 1), images);
        add("dilation2d", ints(1, 1, 2, 1, 1, 1, 1, 2, 1), images, any(2, 2, 2));
        return tests;
    }

    @TestFactory
    List<DynamicTest> layerOps() {
        INDArray x = any(2, 2, 2, 3);
        addWithGradient("crelu", ints(), x);
        addWithGradient("log_softmax", ints(1), x);
        addWithGradient("standardize", ints(1), x);
        addWithGradient("lrn", ints(1), x);
        addWithGradient("biasadd", ints(), x, any(3));
        addWithGradient("xw_plus_b", ints(0), any(2, 3), any(3, 4), any(4));
        addWithGradient("batchnorm", ints(1, 1, 3), x, any(3), any(3), any(3), any(3));
        add("fused_batch_norm", ints(0, 1), x, any(3), any(3));
        add("relu_layer", ints(), any(2, 3), any(3, 4), any(4));
        return tests;
    }

    @TestFactory
    List<DynamicTest> imageOps() {
        INDArray images = any(2, 3, 4, 3);
        INDArray size = Nd4j.createFromArray(5, 2);
        for (String op : List.of("rgb_to_grs", "rgb_to_yiq", "hsv_to_rgb", "adjust_hue", "adjust_contrast_v2")) {
            add(op, ints(3), images);
        }
        for (String op : List.of("resize_bilinear", "resize_nearest_neighbor", "resize_area", "resize_images")) {
            add(op, ints(5, 2), images);
        }
        add("resize_bicubic", ints(), images, size);
        add("image_resize", ints(5, 1, 0), images, size);
        add("crop_and_resize", ints(0), images, any(2, 4), Nd4j.createFromArray(0, 1), size);
        add("draw_bounding_boxes", ints(), images, any(2, 2, 4), any(2, 3));
        add("non_max_suppression_v3", ints(2), any(3, 4), any(3));
        add("non_max_suppression_overlaps", ints(2), any(3, 3), any(3));
        return tests;
    }

    private void addWithGradient(String op, long[] ints, INDArray... inputs) {
        add(op, ints, inputs);
        add(op + "_bp", ints, joined(inputs, custom(op, ints, FLOATS, inputs)));
    }

    private void add(String op, long[] ints, INDArray... inputs) {
        tests.add(DynamicTest.dynamicTest(op, () -> {
            checkOtherOutputs(op, ints, inputs);
            for (int i = 0; i < ints.length; i++) {
                attempt(op, Arrays.copyOf(ints, i), inputs);
                for (long odd : ODD_INTS) {
                    long[] spoiled = ints.clone();
                    spoiled[i] = odd;
                    attempt(op, spoiled, inputs);
                }
            }
            attempt(op, ints, joined(inputs, inputs[0]));
            for (int i = 0; i < inputs.length; i++) {
                if (i > 0) {
                    attempt(op, ints, Arrays.copyOf(inputs, i));
                }
                for (INDArray odd : variantsOf(inputs[i])) {
                    INDArray[] spoiled = inputs.clone();
                    spoiled[i] = odd;
                    attempt(op, ints, spoiled);
                }
            }
        }));
    }

    private static List<INDArray> variantsOf(INDArray array) {
        DataType type = array.dataType();
        List<INDArray> variants = new ArrayList<>(
                List.of(Nd4j.scalar(type, 1), Nd4j.empty(type), array.ravel(), Nd4j.expandDims(array, 0)));
        Stream.of(DataType.BOOL, DataType.INT32, DataType.FLOAT16).forEach(other -> variants.add(array.castTo(other)));
        Arrays.stream(ODD_VALUES).forEach(value -> variants.add(array.like().assign(value)));
        for (int axis = 0; axis < array.rank(); axis++) {
            for (long size : ints(0, 1, array.size(axis) + 1)) {
                long[] shape = array.shape().clone();
                shape[axis] = size;
                variants.add(Nd4j.create(type, shape));
            }
        }
        return variants;
    }

    private static DynamicCustomOp call(String op, long[] ints, INDArray[] inputs) {
        DynamicCustomOp call = new DynamicCustomOp(op, inputs, new INDArray[0]);
        call.addIArgument(ints);
        call.addTArgument(FLOATS);
        return call;
    }

    private static void attempt(String op, long[] ints, INDArray[] inputs) {
        DynamicCustomOp call = call(op, ints, inputs);
        List<LongShapeDescriptor> shapes;
        try {
            shapes = Nd4j.getExecutioner().calculateOutputShape(call);
        } catch (RuntimeException refusal) {
            String message = refusal.getMessage() + " with " + Arrays.toString(ints);
            assertTrue(message.contains("Op " + op), message);
            assertFalse(message.contains("internal error"), message);
            return;
        }
        if (shapes.stream().allMatch(shape -> elements(shape.getShape()) <= MOST_ELEMENTS)) {
            Nd4j.exec(call);
        }
    }

    private static double elements(long[] shape) {
        return Arrays.stream(shape).asDoubleStream().reduce(1, (a, b) -> a * b);
    }

    /** Outputs that are FLOAT, have gaps and start as rubbish must get the same values. */
    private static void checkOtherOutputs(String op, long[] ints, INDArray[] inputs) {
        INDArray[] expected = Stream.of(Nd4j.exec(call(op, ints, inputs)))
                .map(output -> output.castTo(DataType.FLOAT))
                .toArray(INDArray[]::new);
        DynamicCustomOp call = call(op, ints, inputs);
        for (INDArray model : expected) {
            call.addOutputArgument(Layout.STRIDED.allocate(DataType.FLOAT, model.shape())[0].assign(Double.NaN));
        }
        assertNull(Outcome.of(Nd4j.exec(call), List.of()).differenceFrom(Outcome.of(expected, List.of()), 1e-5));
    }
}

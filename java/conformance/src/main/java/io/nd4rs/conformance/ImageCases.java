package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.flagged;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.Suite.REALS;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Colours, sizes and bounding boxes. ImageOpsTest has what nd4j-native gets wrong. */
final class ImageCases {
    private static final List<DataType> FLOAT = List.of(DataType.FLOAT);

    /** Larger, smaller, and one of each. */
    private static final int[][] SIZES = {{8, 11}, {4, 4}, {4, 9}};

    private ImageCases() {}

    static void addTo(Suite suite) {
        suite.differs("adjust_contrast_v2 .*", KnownDifference.AS_DENSE);
        suite.differs("(resize_(bi|area|images)|image_resize).* \\[(F.*|STRIDED|OFFSET)]", KnownDifference.AS_DENSE);
        colours(suite);
        sizes(suite);
        boxes(suite);
    }

    private static void colours(Suite suite) {
        for (long[] axis : new long[][] {{}, {1}}) {
            String along = " along " + Arrays.toString(axis);
            for (String op :
                    List.of("rgb_to_grs", "rgb_to_hsv", "rgb_to_yiq", "rgb_to_yuv", "yiq_to_rgb", "yuv_to_rgb")) {
                suite.arrayOp(op + along, FLOAT, in -> custom(op, axis, floats(), in.positive(4, 3, 5, 3)));
            }
            suite.arrayOp(
                    "hsv_to_rgb" + along,
                    REALS,
                    in -> custom(
                            "hsv_to_rgb",
                            axis,
                            floats(),
                            in.positive(4, 3, 5, 3).divi(4)));
            for (String op : List.of("adjust_hue", "adjust_saturation")) {
                suite.arrayOp(
                        op + along,
                        FLOAT,
                        in -> List.of(
                                custom(op, axis, floats(op.endsWith("hue") ? -0.3 : 1.5), in.positive(4, 3, 5, 3)),
                                custom(op, axis, floats(), in.positive(4, 3, 5, 3), Nd4j.scalar(in.type, 0.625))));
            }
        }
        for (String op : List.of("adjust_contrast", "adjust_contrast_v2")) {
            suite.arrayOp(
                    op,
                    REALS,
                    in -> List.of(
                            custom(op, ints(), floats(1.5), in.any(2, 3, 4, 2)),
                            custom(op, in.any(3, 4, 3), Nd4j.scalar(in.type, 0.25))));
        }
    }

    private static void sizes(Suite suite) {
        for (boolean[] flags : new boolean[][] {{false, false}, {true, false}, {false, true}}) {
            for (String op : List.of("resize_bilinear", "resize_nearest_neighbor", "resize_bicubic", "resize_area")) {
                resizing(suite, op, ints(), floats(), flags);
            }
        }
        for (long method : ints(0, 1, 3)) {
            resizing(suite, "resize_images", ints(method), floats(), false);
            resizing(suite, "resize_images", ints(method), floats(), true, true);
        }
        for (long method = 0; method < 8; method++) {
            resizing(suite, "image_resize", ints(method), floats(), false, false);
            resizing(suite, "image_resize", ints(method), floats(), false, true);
        }
        for (long grid = 0; grid < 3; grid++) {
            resizing(suite, "image_resize", ints(2, grid), floats(-0.75), false, false, grid == 0);
            for (long rounding = 0; rounding < 4; rounding++) {
                resizing(suite, "image_resize", ints(1, grid, rounding), floats());
            }
        }
        for (String op : List.of("resize_bilinear", "resize_nearest_neighbor", "resize_area")) {
            suite.arrayOp(
                    op + " of one image",
                    List.of(op.endsWith("area") ? DataType.FLOAT : DataType.DOUBLE, DataType.INT32, DataType.UINT8),
                    in -> custom(op, ints(4, 7), floats(), in.any(3, 5, 3)));
        }
        for (long method = 0; method < 2; method++) {
            long[] ints = {method};
            suite.arrayOp("crop_and_resize by " + method, REALS, in -> {
                INDArray images = in.any(2, 5, 9, 2);
                double[][] edges = {{0, 0, 1, 1}, {0.75, 0.125, 0.25, 0.5}, {-0.25, 0.5, 0.5, 1.5}};
                INDArray boxes = Nd4j.createFromArray(edges).castTo(in.type);
                INDArray owners = Nd4j.createFromArray(1, 0, 1);
                return List.of(
                        custom("crop_and_resize", ints, floats(-7), images, boxes, owners, Nd4j.createFromArray(3, 5)),
                        custom("crop_and_resize", ints, floats(), images, boxes, owners, Nd4j.createFromArray(1, 2)));
            });
        }
    }

    private static void resizing(Suite suite, String op, long[] ints, double[] floats, boolean... flags) {
        suite.arrayOp(op + " " + Arrays.toString(ints) + Arrays.toString(flags), FLOAT, in -> {
            INDArray images = in.any(2, 6, 7, 2);
            List<Object> results = new ArrayList<>();
            for (int[] size : SIZES) {
                results.add(flagged(op, ints, floats, flags, images, Nd4j.createFromArray(size)));
            }
            return results;
        });
    }

    private static void boxes(Suite suite) {
        suite.arrayOp("draw_bounding_boxes", FLOAT, in -> {
            INDArray boxes = in.positive(2, 12, 4).subi(0.75).divi(2.5);
            return List.of(
                    custom("draw_bounding_boxes", in.any(2, 6, 7, 3), boxes, in.any(5, 3)),
                    custom("draw_bounding_boxes", in.any(2, 6, 7, 1), boxes, in.any(2, 4)));
        });
        for (String op : List.of("non_max_suppression", "non_max_suppression_v3")) {
            suite.arrayOp(op + " of 12 boxes", REALS, in -> {
                // No box is flat: nd4j-native would keep such a one again and again.
                INDArray boxes = in.positive(12, 4)
                        .addi(Nd4j.createFromArray(0, 0, 0.0625, 0.0625).castTo(in.type));
                INDArray scores = distinctScores(in.type);
                INDArray[] withSettings = {
                    boxes, scores, Nd4j.scalar(3), Nd4j.scalar(in.type, 0.2), Nd4j.scalar(in.type, 2.5)
                };
                return List.of(
                        custom(op, ints(5), floats(0.1), boxes, scores),
                        custom(op, ints(20), floats(1, 6), boxes, scores),
                        custom(op, withSettings));
            });
        }
        suite.arrayOp("non_max_suppression_overlaps", REALS, in -> {
            INDArray overlaps = in.positive(12, 12).divi(7).addi(Nd4j.eye(12).castTo(in.type));
            return custom("non_max_suppression_overlaps", ints(9), floats(0.5, 0), overlaps, distinctScores(in.type));
        });
    }

    private static INDArray distinctScores(DataType type) {
        return Nd4j.createFromArray(3, 9, 1, 12, 7, 5, 11, 2, 8, 4, 10, 6).castTo(type);
    }
}

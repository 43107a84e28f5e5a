package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.Calls.flagged;
import static io.nd4rs.conformance.Calls.floats;
import static io.nd4rs.conformance.Calls.ints;
import static io.nd4rs.conformance.FiniteDifferences.any;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** The image ops' values where nd4j-native has no right ones to compare with. */
class ImageOpsTest {
    private static INDArray size(int height, int width) {
        return Nd4j.createFromArray(height, width);
    }

    @Test
    void aHueWrapsAround() {
        INDArray hsv = Nd4j.createFromArray(new float[][] {{1.5f, 1, 2}, {-1 / 3f, 1, 2}});
        assertEquals(Nd4j.createFromArray(new float[][] {{0, 2, 2}, {0, 0, 2}}), custom("hsv_to_rgb", hsv)[0]);
    }

    @Test
    void resizeImagesHasTheCubicMethod() {
        INDArray images = any(1, 4, 5, 2);
        assertEquals(
                custom("resize_bicubic", images, size(7, 6))[0],
                custom("resize_images", ints(7, 6, 2), floats(), images)[0]);
    }

    @Test
    void keepingTheShapeResizesToTheWidthThatFits() {
        INDArray image = any(4, 6, 2);
        INDArray kept = flagged("image_resize", ints(), floats(), new boolean[] {true}, image, size(2, 9))[0];
        assertArrayEquals(ints(2, 3, 2), kept.shape());
        assertEquals(custom("image_resize", image.reshape(1, 4, 6, 2), size(2, 3))[0].slice(0), kept);
    }

    @Test
    void nearestPixelsKeepEveryBit() {
        INDArray image = Nd4j.createFromArray(Long.MAX_VALUE - 1, -3).reshape(1, 2, 1);
        assertArrayEquals(
                ints(Long.MAX_VALUE - 1, Long.MAX_VALUE - 1, -3, -3),
                custom("resize_nearest_neighbor", image, size(1, 4))[0].data().asLong());
    }

    @Test
    void anImageOfIntegersIsCroppedByFractions() {
        INDArray image = Nd4j.createFromArray(0, 10, 20, 30, 40).reshape(1, 1, 5, 1);
        INDArray box = Nd4j.createFromArray(new float[][] {{0, 0.25f, 1, 0.5f}});
        assertEquals(
                Nd4j.createFromArray(10, 15, 20).reshape(1, 1, 3, 1),
                custom("crop_and_resize", image, box, Nd4j.createFromArray(0), size(1, 3))[0]);
    }

    @Test
    void suppressionGivesEachKeptBoxOnceAndNothingElse() {
        INDArray boxes = Nd4j.createFromArray(new float[][] {{0, 0, 1, 1}, {0, 0.1f, 1, 1}, {5, 5, 5, 5}});
        INDArray scores = Nd4j.createFromArray(1f, 3, 2);
        for (String op : new String[] {"non_max_suppression", "non_max_suppression_v3"}) {
            assertEquals(Nd4j.createFromArray(1, 2), custom(op, ints(3), floats(), boxes, scores)[0], op);
        }
        INDArray overlaps = Nd4j.valueArrayOf(ints(3, 3), 0.6f);
        assertEquals(
                Nd4j.createFromArray(1, 2, 0),
                custom("non_max_suppression_overlaps", ints(3), floats(0.7), overlaps, scores)[0]);
    }

    @Test
    void boxesTakeTheUsualColoursIfNoneAreGiven() {
        INDArray boxes = Nd4j.createFromArray(0f, 0, 0, 0, 0, 1, 0, 1).reshape(1, 2, 4);
        assertEquals(
                Nd4j.createFromArray(1f, 1, 0, 0, 0, 1).reshape(1, 1, 2, 3),
                custom("draw_bounding_boxes", Nd4j.zeros(1, 1, 2, 3), boxes, Nd4j.create(DataType.FLOAT, 0, 3))[0]);
    }
}

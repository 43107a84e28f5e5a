package io.nd4rs.internal.samediff;

import static io.nd4rs.internal.samediff.Tensors.join;
import static io.nd4rs.internal.samediff.Tensors.moveAxis;
import static io.nd4rs.internal.samediff.Tensors.part;
import static io.nd4rs.internal.samediff.Tensors.product;
import static io.nd4rs.internal.samediff.Tensors.reshape;
import static io.nd4rs.internal.samediff.Tensors.rows;
import static io.nd4rs.internal.samediff.Tensors.scatterSum;
import static io.nd4rs.internal.samediff.Tensors.transposed;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Ops that are linear in an image. Running one on an identity matrix gives its weights, whatever its options are. */
final class ImageRules {
    private static final int NEAREST = 1;
    private static final int CHANNELS = 3;

    private ImageRules() {}

    static void addTo(Rules rules) {
        rules.each("rgb_to_grs rgb_to_yiq rgb_to_yuv yiq_to_rgb yuv_to_rgb", ImageRules::mixed);
        rules.each("adjust_contrast adjust_contrast_v2", ImageRules::contrast, null);
        rules.each("resize_bilinear resize_bicubic resize_area", ImageRules::resized);
        rules.each("image_resize", pass -> pass.intAt(0, 0) == NEAREST ? MovementRules.traced(pass) : resized(pass));
        rules.each("crop_and_resize", ImageRules::cropped, null);
    }

    private static INDArray identity(INDArray model, long size) {
        return MatrixRules.band(Nd4j.ones(model.dataType(), size, size), 0, 0);
    }

    private static INDArray mixed(Pass pass) {
        int axis = pass.intAt(0, -1);
        INDArray weights =
                Call.of(pass.op().opName(), identity(pass.x(), CHANNELS)).first();
        return along(pass.dy(), axis, transposed(weights));
    }

    /** Multiplies each lane along an axis by a matrix. */
    private static INDArray along(INDArray array, int axis, INDArray matrix) {
        INDArray lanes = moveAxis(array, axis, -1);
        long[] shape = lanes.shape().clone();
        shape[shape.length - 1] = matrix.size(1);
        return moveAxis(reshape(product(rows(lanes), matrix.castTo(array.dataType())), shape), -1, axis);
    }

    /** Scaling about the mean is its own transpose. */
    private static INDArray contrast(Pass pass) {
        INDArray[] operands = pass.inputs();
        operands[0] = pass.dy();
        return pass.forward(operands)[0];
    }

    /** Returns an image one pixel wide, with a channel for each row that is 1 in that row. */
    private static INDArray probe(INDArray model, long height) {
        return reshape(identity(model, height), 1, height, 1, height);
    }

    /** Returns, from what became of a probe, a matrix with each new row's weights. */
    private static INDArray weightsIn(INDArray image) {
        return reshape(part(image, 2, 0, 1), image.size(1), image.size(3));
    }

    private static INDArray resized(Pass pass) {
        INDArray gradient = pass.dy().castTo(pass.x().dataType());
        for (int axis = -3; axis <= -2; axis++) {
            INDArray size = Nd4j.createFromArray(gradient.size(axis), 1);
            gradient = along(
                    gradient,
                    axis,
                    weightsIn(pass.forward(probe(gradient, pass.x().size(axis)), size)[0]));
        }
        return gradient;
    }

    /** A box is [top, left, bottom, right]. */
    private static INDArray cropped(Pass pass) {
        INDArray[] crops = new INDArray[Math.toIntExact(pass.dy().size(0))];
        for (int box = 0; box < crops.length; box++) {
            crops[box] = part(pass.dy(), 0, box, 1);
            for (int axis = 1; axis <= 2; axis++) {
                double[][] edges = {
                    {pass.x(1).getDouble(box, axis - 1), 0, pass.x(1).getDouble(box, axis + 1), 0}
                };
                INDArray probe = probe(pass.dy(), pass.x().size(axis));
                INDArray size = Nd4j.createFromArray(pass.dy().size(axis), 1);
                Call crop =
                        Call.of("crop_and_resize", probe, Nd4j.createFromArray(edges), Nd4j.createFromArray(0), size);
                crops[box] = along(
                        crops[box], axis, weightsIn(crop.ints(pass.intAt(0, 0)).first()));
            }
        }
        return crops.length == 0
                ? null
                : scatterSum(join(0, crops), pass.x(2), pass.x().shape());
    }
}

package io.nd4rs.internal.samediff;

import static io.nd4rs.internal.samediff.Rules.ZERO;
import static io.nd4rs.internal.samediff.Tensors.axisOf;
import static io.nd4rs.internal.samediff.Tensors.counting;
import static io.nd4rs.internal.samediff.Tensors.moveAxis;
import static io.nd4rs.internal.samediff.Tensors.part;
import static io.nd4rs.internal.samediff.Tensors.reshape;
import static io.nd4rs.internal.samediff.Tensors.rows;
import static io.nd4rs.internal.samediff.Tensors.scatterSum;
import static io.nd4rs.internal.samediff.Tensors.withLastAxis;
import static io.nd4rs.internal.samediff.Tensors.zeros;

import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Ops that only move, repeat or drop elements. */
final class MovementRules {
    private MovementRules() {}

    static void addTo(Rules rules) {
        rules.each("expand_dims squeeze set_shape reshapeas flatten_2d", Pass::dy);
        rules.each("gather", MovementRules::gathered);
        rules.each(
                "gather_nd embedding_lookup repeat reverse reverse_sequence roll tile triu matrix_band_part create_view"
                        + " diag diag_part matrix_diag matrix_diag_part broadcast_to mirror_pad extract_image_patches"
                        + " batch_to_space batch_to_space_nd space_to_batch space_to_batch_nd depth_to_space"
                        + " space_to_depth dynamic_partition split_v resize_nearest_neighbor",
                MovementRules::traced);
        rules.every("flatten meshgrid matrix_set_diag dynamic_stitch", MovementRules::traced);
        rules.each(
                "pad scatter_update scatter_upd scatter_nd_update", MovementRules::traced, ZERO, MovementRules::traced);
        rules.each("Where where_np select", ZERO, MovementRules::traced, MovementRules::traced);
        rules.each("compat_sparse_to_dense", ZERO, ZERO, MovementRules::traced, MovementRules::traced);
        rules.each("top_k", MovementRules::pickedFromRows);
        rules.each("listdiff", pass -> scatterSum(pass.dy(), pass.y(1), pass.x().length()));
    }

    /** The axis is a third input or the first integer argument. The indices are a second input or the other integers. */
    private static INDArray gathered(Pass pass) {
        INDArray table = pass.x();
        int axis = axisOf(table, pass.inputCount() > 2 ? pass.x(2).getInt(0) : pass.intAt(0, 0));
        INDArray indices = pass.inputCount() > 1 ? pass.x(1) : Nd4j.createFromArray(pass.intsFrom(1));
        long[] picked = table.shape().clone();
        picked[axis] = indices.length();
        if (pass.dy().isEmpty()) {
            return null;
        }
        INDArray slices = moveAxis(reshape(pass.dy(), picked), axis, 0);
        return moveAxis(scatterSum(slices, indices, moveAxis(table, axis, 0).shape()), 0, axis);
    }

    /**
     * Runs the op on the numbers 1, 2, 3… in place of an input, to learn where each element of the outputs came from. A run
     * on zeros shows which came from elsewhere, as padding does. Their gradients go to a place 0, which is dropped.
     */
    static INDArray traced(Pass pass) {
        INDArray x = pass.x();
        INDArray[] operands = Arrays.stream(pass.inputs())
                .map(input -> input.isR() ? input.castTo(DataType.DOUBLE) : input)
                .toArray(INDArray[]::new);
        operands[pass.input()] = reshape(counting(DataType.DOUBLE, x.length()).addi(1), x.shape());
        INDArray[] numbered = pass.forward(operands);
        operands[pass.input()] = Nd4j.zeros(DataType.DOUBLE, x.shape());
        INDArray[] blank = pass.forward(operands);
        INDArray sums = zeros(x, x.length() + 1);
        for (int output = 0; output < pass.outputCount(); output++) {
            if (!numbered[output].isEmpty()) {
                INDArray isOwn = blank[output].eq(0);
                INDArray sources = Call.of(
                                "select",
                                isOwn,
                                numbered[output],
                                blank[output].ulike().assign(0))
                        .first();
                sums.addi(scatterSum(pass.dy(output).castTo(x.dataType()), sources, x.length() + 1));
            }
        }
        return part(sums, 0, 1, x.length());
    }

    /** The second output has each result's place in its row. */
    private static INDArray pickedFromRows(Pass pass) {
        INDArray places = rows(pass.y(1)).castTo(DataType.INT64);
        INDArray starts = withLastAxis(
                counting(DataType.INT64, places.size(0)).muli(pass.x().size(-1)));
        return scatterSum(pass.dy(), places.add(starts), pass.x().length());
    }
}

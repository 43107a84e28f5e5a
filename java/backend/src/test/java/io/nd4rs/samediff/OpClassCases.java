package io.nd4rs.samediff;

import static io.nd4rs.samediff.Arguments.any;
import static io.nd4rs.samediff.Arguments.between;
import static io.nd4rs.samediff.Arguments.constant;
import static io.nd4rs.samediff.Arguments.intRows;
import static io.nd4rs.samediff.Arguments.ints;
import static io.nd4rs.samediff.Arguments.longs;
import static io.nd4rs.samediff.Arguments.positive;
import static io.nd4rs.samediff.Arguments.scalar;
import static io.nd4rs.samediff.Arguments.several;
import static io.nd4rs.samediff.Arguments.sizes;
import static io.nd4rs.samediff.Arguments.tied;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** Control flow, and the ops that only an importer or a constructor can put in a graph. */
final class OpClassCases {
    private OpClassCases() {}

    /** Stands for any custom op until the graph is copied, which gives it the op's own class. */
    private static final class Named extends DynamicCustomOp {
        private final int outputs;

        Named(String name, SameDiff graph, SDVariable[] inputs, int outputs) {
            super(name);
            this.outputs = outputs;
            setSameDiff(graph);
            setOwnName("node");
            graph.addArgsFor(inputs, this);
        }

        @Override
        public int getNumOutputs() {
            return outputs;
        }

        @Override
        public List<DataType> calculateOutputDataTypes(List<DataType> inputs) {
            return Collections.nCopies(outputs, DataType.DOUBLE);
        }

        @Override
        public Map<String, Object> propertiesForFunction() {
            return Map.of();
        }
    }

    private static void add(
            Sweep sweep, String names, int outputs, long[] ints, double[] floats, Arguments.Made... inputs) {
        for (String name : names.split(" ", 0)) {
            sweep.add(name, scene -> {
                Named op = new Named(
                        name, scene.graph, (SDVariable[]) several(inputs).in(scene), outputs);
                op.addIArgument(ints);
                op.addTArgument(floats);
                return op.outputVariables();
            });
        }
    }

    private static void add(Sweep sweep, String names, int outputs, long[] ints, Arguments.Made... inputs) {
        add(sweep, names, outputs, ints, new double[0], inputs);
    }

    private static void add(Sweep sweep, String names, Arguments.Made... inputs) {
        add(sweep, names, 1, sizes(), inputs);
    }

    static void addTo(Sweep sweep) {
        controlFlow(sweep);
        add(sweep, "sru", 2, sizes(), any(2, 3, 4), any(9, 3), any(6), any(2, 3), any(2, 3));
        add(sweep, "sruCell", 2, sizes(), any(2, 3), any(2, 3), any(3, 9), any(6));
        add(sweep, "ctc_loss", 1, sizes(0), intRows(2, 1, 2, 2, 2), between(-3, 2, 2, 5, 4), ints(2, 2), ints(5, 4));
        add(sweep, "softmax_cross_entropy_loss_with_logits", 1, sizes(0), any(3, 3), positive(3, 3));
        add(sweep, "dilation2d", 1, sizes(1, 1, 1, 2, 1, 1, 2, 1, 1), any(2, 4, 4, 2), any(2, 2, 2));
        add(sweep, "dilation2d", 1, sizes(0, 1, 1, 1, 1, 1, 1, 1, 1), tied(2, 4, 4, 2), tied(2, 2, 2));
        add(sweep, "moments", 2, sizes(), any(3, 3), ints(0));
        add(sweep, "clipbynorm", 1, sizes(), new double[] {1}, any(3, 3), between(1.5, 2.5), ints(0));
        add(
                sweep,
                "compat_sparse_to_dense",
                constant(Nd4j.createFromArray(new long[][] {{0, 1}, {1, 2}})),
                longs(2, 3),
                any(2),
                any());
        add(sweep, "divide_no_nan truncatediv realdiv", any(2, 3), any(3));
        add(sweep, "divide_no_nan", any(3), constant(Nd4j.createFromArray(2.0, 0.0, -1.0)));
        add(sweep, "tanh_bp mergesum", any(2, 3), any(2, 3));
        add(sweep, "identity_n", 2, sizes(), any(2), any(3));
        add(sweep, "thresholdedrelu", 1, sizes(), new double[] {0.5}, any(3, 4));
        add(sweep, "flatten_2d roll", 1, sizes(1), any(2, 3, 2));
        add(sweep, "mirror_pad", 1, sizes(0), any(3, 3), intRows(2, 1, 2, 0, 1));
        add(sweep, "broadcast_to", any(3), longs(2, 3));
        add(sweep, "matrix_diag matrix_diag_part log_matrix_determinant rgb_to_grs", any(2, 3, 3));
        add(sweep, "select", constant(Nd4j.createFromArray(true, false, true)), any(3), any(3));
        add(sweep, "scatter_nd", intRows(1, 2, 0, 2), any(3, 2), longs(4, 2));
        add(sweep, "scatter_nd_add scatter_nd_sub scatter_nd_update", any(4, 2), intRows(1, 2, 0, 2), any(3, 2));
        add(sweep, "space_to_batch_nd", any(1, 3, 4, 1), ints(2, 2), intRows(2, 1, 0, 0, 0));
        add(sweep, "batch_to_space_nd", any(4, 2, 2, 1), ints(2, 2), intRows(2, 1, 0, 0, 0));
        add(sweep, "resize_nearest_neighbor resize_area", any(1, 3, 4, 2), ints(5, 3));
    }

    private static void controlFlow(Sweep sweep) {
        for (boolean isTrue : List.of(false, true)) {
            sweep.add("ifCond", scene -> {
                SDVariable x = scene.get(any(2, 2));
                SDVariable w = scene.get(any(2, 2));
                SDVariable result = scene.graph.ifCond(
                        graph -> x.sum().gt(isTrue ? -100 : 100), graph -> x.mmul(w), graph -> graph.math.sin(x));
                return new SDVariable[] {result};
            });
        }
        sweep.add("whileLoop", scene -> {
            SDVariable[] start = {scene.get(scalar(2)), scene.get(any(2))};
            SDVariable[] end = scene.graph.whileLoop(start, (graph, state) -> state[0].gt(0), (graph, state) ->
                    new SDVariable[] {state[0].sub(1), state[1].mul(state[1])});
            return new SDVariable[] {end[1]};
        });
    }
}

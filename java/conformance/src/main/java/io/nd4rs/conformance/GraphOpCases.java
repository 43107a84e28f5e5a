package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.MovementCases.MOVED;
import static io.nd4rs.conformance.MovementCases.ONE_TYPE;
import static io.nd4rs.conformance.MovementCases.longs;

import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.compat.CompatStringSplit;
import org.nd4j.linalg.api.ops.impl.shape.tensorops.TensorArray;
import org.nd4j.linalg.api.ops.util.PrintAffinity;
import org.nd4j.linalg.api.ops.util.PrintVariable;
import org.nd4j.linalg.factory.Nd4j;

/** Lists, strings, views by name, and printing. */
final class GraphOpCases {
    private GraphOpCases() {}

    static void addTo(Suite suite) {
        suite.arrayOp("graph: lists", ONE_TYPE, in -> lists(in.any(), in.any()));
        suite.program("graph: compat_string_split", 0, () -> {
            INDArray[] split = Nd4j.exec(new CompatStringSplit(Nd4j.create("one two", "3"), Nd4j.create(" ")));
            return List.of(
                    split[0],
                    LongStream.range(0, split[1].length())
                            .mapToObj(split[1]::getString)
                            .toArray());
        });
        suite.arrayOp(
                "graph: compat_sparse_to_dense",
                MOVED,
                in -> custom(
                        "compat_sparse_to_dense",
                        longs(0, 1, 2, 3, 1, 0),
                        longs(3, 4),
                        in.any(3).dup(),
                        Nd4j.scalar(in.type, 7)));
        suite.program(
                "graph: print",
                0,
                () -> List.of(
                        Nd4j.exec(new PrintVariable(longs(1, 2), "printed by a test"))[0].shapeInfoToString(),
                        Nd4j.exec(new PrintAffinity(longs(1, 2)))[0].dataType()));
        suite.program("graph: expose", 0, () -> custom("expose", longs(1, 2), Nd4j.scalar(3f)));
        suite.program("graph: set_shape", 0, () -> custom("set_shape", longs(1, 2), longs(2, 1)));
        suite.program("graph: create_view", 0, () -> custom("create_view", longs(4, 5, 6), longs(1, 2, 1, 1, 3, 1, 0)));
        suite.program("graph: split_string", 0, () -> custom("split_string", Nd4j.create("a b"), Nd4j.create(" ")));
        suite.expect("graph: set_shape .*", in -> longs(1, 2).reshape(2, 1));
        suite.expect("graph: create_view .*", in -> longs(5, 6));
        suite.expect("graph: split_string .*", in -> Nd4j.create("a", "b"));
    }

    /** SameDiff keeps the list itself, but builds and saves the graph with the backend's descriptions of the ops. */
    private static Object lists(INDArray first, INDArray second) {
        SameDiff graph = SameDiff.create();
        TensorArray list = graph.tensorArray(DataType.FLOAT);
        SDVariable written =
                list.write(list.write(list.getVar(), 0, graph.var(first.dup())), 1, graph.var(second.dup()));
        SDVariable stacked = list.stack(written);
        return List.of(graph.output(Map.of(), stacked.name()).get(stacked.name()), list.opHash());
    }
}

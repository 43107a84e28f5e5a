package io.nd4rs;

import static io.nd4rs.NamedOps.doubles;
import static io.nd4rs.NamedOps.longs;
import static io.nd4rs.NamedOps.op;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.shape.CreateView;
import org.nd4j.linalg.api.ops.util.PrintVariable;
import org.nd4j.linalg.factory.Nd4j;

/** Strings, views by name, printing and lists, where nd4j-native is wrong or has no answer. */
class GraphOpsTest {
    @Test
    void splittingKeepsEmptyPiecesAndTakesTheDelimiterLiterally() {
        INDArray strings = Nd4j.create("a.caf\u00e9", ".").reshape(2, 1);
        INDArray pieces = Nd4j.create("a", "caf\u00e9", "", "");
        op("split_string", strings, Nd4j.scalar(".")).gives(pieces);
        op("compat_string_split", strings, Nd4j.scalar(".")).gives(longs(0, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0, 1), pieces);
        op("split_string", strings, Nd4j.scalar("")).isRefused("empty delimiter");
        op("split_string", longs(1), longs(1)).isRefused("must be strings");
    }

    @Test
    void piecesSpreadIntoADenseArray() {
        INDArray[] split = op("compat_string_split", Nd4j.create("a b", "c"), Nd4j.scalar(" "))
                .run();
        op("compat_sparse_to_dense", split[0], longs(2, 2), split[1], Nd4j.scalar("-"))
                .gives(Nd4j.create("a", "b", "c", "-").reshape(2, 2));
        op("compat_sparse_to_dense", longs(2), longs(2), doubles(1), doubles(0)).isRefused("index 2 is outside");
    }

    @Test
    void createViewAgreesWithSameDiffsOwnIndexing() {
        INDArray x = Nd4j.arange(120).reshape(2, 3, 5, 4);
        INDArray[] indices = {longs(2, 0, 1, 1), longs(0, 1, 1, 2, 1), longs(3, 1, 10, 1), longs(1, 2, 1, 0, 4, 2, 1)};
        op("create_view", x, indices[0], indices[1], indices[2], indices[3]).gives(CreateView.createFrom(x, indices));
        op("create_view", x, indices[1]).isRefused("index 2 is outside");
        op("create_view", x, longs(1, 2, 1, 0, 1, 0, 1)).isRefused("step of 0");
        op("create_view", doubles(1), indices[0], indices[0]).isRefused("too many indices");
    }

    @Test
    void setShapeAndExposeCopy() {
        op("set_shape", doubles(1, 2, 3, 4), longs(2, 2))
                .gives(doubles(1, 2, 3, 4).reshape(2, 2));
        op("set_shape", doubles(1, 2, 3), longs(2, 2)).isRefused("does not have the 3 elements");
        op("expose", doubles(1, 2), longs(3)).gives(doubles(1, 2), longs(3));
    }

    @Test
    void printingReachesTheStandardOutput() throws Exception {
        String output = ChildJvm.run(Printing.class);
        assertTrue(output.contains("the row: DOUBLE[2] [1.5, -2.0]"), output);
    }

    static final class Printing {
        public static void main(String[] args) {
            Nd4j.exec(new PrintVariable(doubles(1.5, -2), "the row"));
        }
    }

    @Test
    void aListOpOutsideAGraphSaysWhereItRuns() {
        op("size_list", longs(1)).isRefused("only inside a SameDiff graph");
    }
}

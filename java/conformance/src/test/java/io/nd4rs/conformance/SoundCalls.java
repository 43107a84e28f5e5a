package io.nd4rs.conformance;

import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import io.nd4rs.internal.jni.Native;
import io.nd4rs.sparse.Sparse;
import io.nd4rs.sparse.SparseArray;
import io.nd4rs.sparse.SparseBlas;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Makes the calls that `rust/tools/hostile` spoils. A library with the feature `samples` records them. */
public final class SoundCalls {
    private SoundCalls() {}

    public static void main(String[] args) {
        new Suite().cases().forEach(Case::run);
        callSparseOps();
        callOwnDenseOps();
        System.exit(0);
    }

    /** These have no case, or none that is small. */
    private static void callOwnDenseOps() {
        INDArray values = Nd4j.eye(3).castTo(DataType.FLOAT);
        INDArray places = Nd4j.createFromArray(new long[][] {{1, 2}, {0, 1}, {1, 0}});
        call("flexible_cut", values).floats(0.5).intoNew();
        call("encode_float16", values.ravel()).types(DataType.FLOAT16).intoNew();
        call("decode_float8", values.ravel().castTo(DataType.UINT8))
                .types(DataType.FLOAT)
                .intoNew();
        call("getrs", values).ints(1, 2, 3).intoNew();
        call("getrs", values, values.dup()).ints(1, 2, 3).intoNew();
        call("sort_coordinates", places, Nd4j.ones(3)).intoNew();
        call("integer_median", places).intoNew();
        call("fingerprint", values, places).intoNew();
        call("batchnorm_training", Nd4j.ones(2, 3, 17), Nd4j.ones(3))
                .ints(1, 0, 1)
                .floats(0.1)
                .intoNew();
        call(
                        "batchnorm_training_bp",
                        Nd4j.ones(2, 3, 17),
                        Nd4j.ones(3),
                        Nd4j.ones(3),
                        Nd4j.ones(3),
                        Nd4j.ones(2, 3, 17))
                .ints(1, 0, 1)
                .floats(0.1)
                .intoNew();
        call("ravel", places).ints(2, 3, 3, 1).floats(0).intoNew();
        callLstmOps();
        for (int poissonOrGamma : new int[] {15, 16}) {
            OpCall.of(OpTable.legacy(Native.FAMILY_RANDOM, poissonOrGamma))
                    .floats(2, 3)
                    .into(values);
        }
    }

    /** Two examples, one feature, two units and four steps, with sigmoid gates. */
    private static void callLstmOps() {
        INDArray x = Nd4j.ones(2, 1, 4);
        INDArray weights = Nd4j.ones(1, 8);
        INDArray recurrent = Nd4j.ones(2, 8);
        INDArray mask = Nd4j.ones(2, 4);
        OpCall forward = call("dl4j_lstm", x, weights, recurrent, Nd4j.ones(8), Nd4j.eye(2), Nd4j.eye(2), mask)
                .ints(2, 0);
        forward.intoNew();
        INDArray[] results = forward.flags(true).intoNew();
        call("dl4j_lstm_bp", results[3], results[4], results[5], x, weights, recurrent, results[0], mask)
                .ints(2, 0, 4)
                .intoNew();
    }

    private static OpCall call(String op, INDArray... inputs) {
        return OpCall.of(OpTable.named(op), inputs);
    }

    /** The hostile calls hold a matrix of this shape under each of the first handles. */
    private static void callSparseOps() {
        INDArray dense = Nd4j.ones(DataType.FLOAT, 4, 4);
        SparseArray coo = Sparse.createSparseCOO(dense);
        SparseArray csr = coo.toCsr();
        Sparse.createSparseCOO(coo.getValues(), coo.getIndices(), 4, 4);
        Sparse.createSparseCSR(csr.getValues(), csr.getColumnIndices(), csr.getRowPointers(), 4, 4);
        for (SparseArray sparse : List.of(coo, csr)) {
            sparse.toDense();
            sparse.mmul(dense);
            sparse.mul(dense);
            sparse.sum(0);
            SparseBlas.axpy(2, sparse, dense);
            SparseBlas.dot(sparse, dense);
            SparseBlas.rot(sparse, dense, 0.6, 0.8);
            SparseBlas.gather(dense, sparse);
            SparseBlas.scatter(sparse, dense);
        }
    }
}

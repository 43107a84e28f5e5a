package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** A call of a custom op by its name. */
final class NamedOps {
    private final DynamicCustomOp op;

    private NamedOps(DynamicCustomOp op) {
        this.op = op;
    }

    static NamedOps op(String name, INDArray... inputs) {
        return new NamedOps(DynamicCustomOp.builder(name).addInputs(inputs).build());
    }

    static INDArray longs(long... values) {
        return Nd4j.createFromArray(values);
    }

    static INDArray doubles(double... values) {
        return Nd4j.createFromArray(values);
    }

    NamedOps ints(long... values) {
        op.addIArgument(values);
        return this;
    }

    NamedOps floats(double... values) {
        op.addTArgument(values);
        return this;
    }

    INDArray[] run() {
        return Nd4j.exec(op);
    }

    void gives(INDArray... expected) {
        INDArray[] outputs = run();
        assertEquals(expected.length, outputs.length, op.opName());
        for (int i = 0; i < outputs.length; i++) {
            assertEquals(expected[i], outputs[i], op.opName() + ", output " + i);
        }
    }

    void isRefused(String cause) {
        Refusals.assertRefused(cause, this::run);
    }
}

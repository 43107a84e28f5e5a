package io.nd4rs.internal.samediff;

import java.util.List;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** A call of a custom op by its name. Unlike ND4J's op classes, it sends exactly what it is given. */
final class Call {
    private final DynamicCustomOp op;

    private Call(DynamicCustomOp op) {
        this.op = op;
    }

    static Call of(String name, INDArray... inputs) {
        return new Call(new DynamicCustomOp(name, inputs, null));
    }

    Call ints(long... values) {
        op.addIArgument(values);
        return this;
    }

    Call ints(int[] values) {
        op.addIArgument(values);
        return this;
    }

    Call floats(double... values) {
        op.addTArgument(values);
        return this;
    }

    Call flags(boolean... values) {
        op.addBArgument(values);
        return this;
    }

    INDArray[] all() {
        return Nd4j.exec(op);
    }

    INDArray first() {
        return all()[0];
    }

    INDArray[] into(List<INDArray> outputs) {
        outputs.forEach(op::addOutputArgument);
        return all();
    }

    INDArray into(INDArray output) {
        op.addOutputArgument(output);
        return first();
    }
}

package io.nd4rs.internal.exec;

import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.OpContext;

/** A node of a graph that has no row in Rust, and does its work by running other ops. */
public abstract class ComposedOp extends DynamicCustomOp {
    protected ComposedOp(String name, SameDiff graph, SDVariable[] inputs) {
        // The constructors that take a graph would name the node after opName().
        super(name);
        setSameDiff(graph);
        setOwnName(graph.getOpName(name));
        graph.addArgsFor(inputs, this);
    }

    /** Fills the context's outputs from its inputs. */
    public abstract void run(OpContext context);
}

package io.nd4rs.internal.exec;

import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.OpContext;

/** A node of a graph that has no row in Rust, and does its work by running other ops or a model. */
public abstract class ComposedOp extends DynamicCustomOp {
    /** For a node that SameDiff reads back, and connects itself. */
    protected ComposedOp(String name) {
        super(name);
    }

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

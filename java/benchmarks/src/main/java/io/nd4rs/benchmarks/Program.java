package io.nd4rs.benchmarks;

import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/** A whole program. One call is one step of it, and its job is a fixed number of steps from a fixed seed. */
final class Program implements Supplier<Object> {
    private final int steps;
    private final IntConsumer step;
    private final DoubleSupplier loss;
    private int taken;

    /** A step is given its number. The loss is what the backends must agree on after the job. */
    Program(int steps, IntConsumer step, DoubleSupplier loss) {
        this.steps = steps;
        this.step = step;
        this.loss = loss;
    }

    static List<Work> all() {
        return List.of(
                new Work(Group.PROGRAM, "MLP", Networks::mlp),
                new Work(Group.PROGRAM, "LeNet", Networks::leNet),
                new Work(Group.PROGRAM, "residual-block", Networks::residualBlock),
                new Work(Group.PROGRAM, "LSTM-training", Networks::lstmTraining),
                new Work(Group.PROGRAM, "LSTM-batch-1", Networks::lstmInference),
                new Work(Group.PROGRAM, "transformer", Networks::transformer),
                new Work(Group.PROGRAM, "Word2Vec", WordVectors::program),
                new Work(Group.PROGRAM, "shared-gradients", Networks::sharedGradients),
                new Work(Group.PROGRAM, "CSV-analytics", Analytics::program));
    }

    @Override
    public Object get() {
        step.accept(taken++);
        return this;
    }

    /** Returns the loss. */
    double runJob() {
        while (taken < steps) {
            get();
        }
        return loss.getAsDouble();
    }
}

package io.nd4rs.internal.samediff;

import io.nd4rs.internal.exec.GraphCall;
import io.nd4rs.internal.samediff.Schedule.Step;
import java.util.Arrays;
import java.util.List;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.factory.Nd4j;

/** One run of a schedule. It is one segment, unless an op needs its inputs in Java: then the segment before that runs first. */
final class Evaluation {
    private final Engine engine;
    private final List<Step> steps;
    private Segment segment = new Segment();

    /** The ops before this place have run, and what only they read has been freed. */
    private int done;

    private Evaluation(Engine engine, List<Step> steps) {
        this.engine = engine;
        this.steps = steps;
    }

    /** Gives an array to each value that the caller keeps. */
    static void run(Engine engine, Schedule schedule) {
        Evaluation evaluation = new Evaluation(engine, schedule.steps);
        for (int place = 0; place < schedule.steps.size(); place++) {
            evaluation.take(place);
        }
        evaluation.runUpTo(schedule.steps.size());
    }

    private void take(int place) {
        Step step = steps.get(place);
        DifferentialFunction op = step.node.getOp();
        if (!GraphCall.isOneCall(op)) {
            runUpTo(place);
            runInJava(step);
            return;
        }
        for (int i = 0; i < step.inputs.length; i++) {
            Value input = step.inputs[i];
            if (input.isResult() && GraphCall.reads(op, i, step.inputs.length)) {
                if (input.array == null) {
                    runUpTo(place);
                }
                // The op may keep it.
                input.lastReader = Value.CALLER;
            }
        }
        GraphCall call = GraphCall.of(op, arraysOf(step.inputs), typesOf(step.inputs), typesOf(step.results));
        if (call == null) {
            throw new Declined(step.node.getName(), "is no plain call");
        }
        segment.add(call, step);
    }

    private static INDArray[] arraysOf(Value[] values) {
        INDArray[] arrays = new INDArray[values.length];
        Arrays.setAll(arrays, i -> values[i].array);
        return arrays;
    }

    private static DataType[] typesOf(Value[] values) {
        DataType[] types = new DataType[values.length];
        Arrays.setAll(types, i -> values[i].type);
        return types;
    }

    private void runUpTo(int next) {
        segment.run(engine, next);
        segment = new Segment();
        for (; done < next; done++) {
            freeUnread(steps.get(done).inputs, next);
            freeUnread(steps.get(done).results, next);
        }
    }

    private static void freeUnread(Value[] values, int next) {
        for (Value value : values) {
            if (value.isResult() && value.array != null && value.lastReader < next) {
                if (value.array.closeable()) {
                    value.array.close();
                }
                value.array = null;
            }
        }
    }

    /** For an op that works out its own shapes, or is composed of others. */
    private static void runInJava(Step step) {
        if (!(step.node.getOp() instanceof DynamicCustomOp)) {
            throw new Declined(step.node.getName(), "has shapes of its own");
        }
        DynamicCustomOp op = (DynamicCustomOp) step.node.getOp();
        OpContext context = Nd4j.getExecutioner().buildContext();
        context.setArgs(arraysOf(step.inputs), op.iArgs(), op.dArgs(), op.tArgs(), op.bArgs());
        List<LongShapeDescriptor> shapes = op.calculateOutputShape(context);
        if (shapes.size() != step.results.length || shapes.stream().anyMatch(it -> it.isEmpty() && it.rank() == 0)) {
            throw new Declined(step.node.getName(), "lacks a result, or has one with no shape");
        }
        for (int i = 0; i < step.results.length; i++) {
            context.setOutputArray(
                    i,
                    Nd4j.createUninitializedDetached(
                            step.results[i].type, shapes.get(i).getShape()));
        }
        Nd4j.exec(op, context);
        for (int i = 0; i < step.results.length; i++) {
            step.results[i].array = context.getOutputArray(i);
        }
    }
}

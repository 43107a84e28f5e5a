package io.nd4rs.samediff;

import static io.nd4rs.samediff.BothWays.assertAgree;
import static io.nd4rs.samediff.BothWays.valuesOf;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import io.nd4rs.ChildJvm;
import io.nd4rs.internal.jni.Native;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.bytedeco.javacpp.FloatPointer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BaseReduceOp;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.impl.transforms.custom.SoftMax;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.SubOp;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Sgd;

/** The engine sees each change to a graph and to its weights, which here are large enough to be laid out in panels. */
class EngineChangesTest {
    private static final int SIDE = 96;

    private final SameDiff graph = SameDiff.create();
    private final SDVariable x = graph.placeHolder("x", DataType.FLOAT, -1, SIDE);
    private final SDVariable weights = graph.var("weights", newWeights());
    private final SDVariable bias = graph.var("bias", Nd4j.randn(DataType.FLOAT, SIDE));
    private final SDVariable scale = graph.constant("scale", 0.5f);
    private final SDVariable sum = x.mmul(weights).add("sum", bias);
    private final SDVariable shifted = new SoftMax(graph, new SDVariable[] {sum.mul(scale)})
            .outputVariable()
            .rename("shares")
            .add(sum.mean("mean", true, 1))
            .add("y", 1.0);

    private Map<String, INDArray> inputs = Map.of("x", Nd4j.randn(DataType.FLOAT, 20, SIDE));

    @BeforeAll
    static void seed() {
        Nd4j.getRandom().setSeed(1);
    }

    private static INDArray newWeights() {
        return Nd4j.randn(DataType.FLOAT, SIDE, SIDE).divi(8);
    }

    private INDArray output() {
        return assertAgree(graph, inputs, "y").get("y");
    }

    /** Panels must serve a number of runs, or the next are long in coming. */
    private INDArray settledOutput() {
        for (int run = 0; run < 20; run++) {
            graph.output(inputs, "y");
        }
        return output();
    }

    private void assertSeen(Runnable... changes) {
        for (Runnable change : changes) {
            INDArray before = settledOutput();
            change.run();
            assertNotEquals(before, output());
        }
        settledOutput();
    }

    @Test
    @Tag("anyDevice")
    void writesInPlaceAreSeen() {
        INDArray array = weights.getArr();
        INDArray view = array.get(all(), interval(3, 9));
        assertSeen(
                () -> array.assign(newWeights()),
                () -> array.muli(-1),
                () -> array.putScalar(5, 7, 9),
                () -> array.data().put(11, 9f),
                () -> view.addi(1),
                () -> view.putScalar(1, 1, -9),
                () -> Nd4j.getBlasWrapper().level1().axpy(array.length(), 1, newWeights(), array),
                () -> Nd4j.gemm(newWeights(), newWeights(), array, false, false, 1, 1),
                () -> Nd4j.rand(array),
                () -> bias.getArr().muli(2),
                () -> scale.getArr().assign(2));
    }

    @Test
    void writesThroughPointersAreSeen() {
        settledOutput();
        FloatPointer pointer = new FloatPointer(weights.getArr().data().addressPointer());
        assertSeen(() -> pointer.put(3, 9f), () -> pointer.put(4, 9f));
    }

    @Test
    void writesThroughNioAreSeen() {
        FloatBuffer elements = weights.getArr().data().asNioFloat();
        assertSeen(() -> elements.put(3, 9f), () -> elements.put(4, 9f));
    }

    @Test
    @Tag("anyDevice")
    void otherArraysAreSeen() {
        assertSeen(
                () -> weights.setArray(newWeights()),
                () -> graph.associateArrayWithVariable(newWeights().dup('f'), weights),
                () -> graph.assignArray(newWeights(), weights),
                () -> weights.getArr().setData(newWeights().data()),
                () -> weights.getArr().transposei(),
                () -> scale.setArray(Nd4j.scalar(3f)),
                () -> {
                    weights.setArray(Nd4j.randn(DataType.FLOAT, SIDE, SIDE + 5));
                    bias.setArray(Nd4j.randn(DataType.FLOAT, SIDE + 5));
                });
    }

    @Test
    @Tag("anyDevice")
    void trainingIsSeen() {
        graph.setLossVariables(graph.math.square(shifted).sum());
        graph.setTrainingConfig(TrainingConfig.builder()
                .updater(new Sgd(0.5))
                .dataSetFeatureMapping("x")
                .markLabelsUnused()
                .build());
        Runnable step = () -> graph.fit(new DataSet(inputs.get("x"), null));
        assertSeen(step, step);
    }

    @Test
    void changesToOpsAreSeen() {
        assertSeen(
                () -> ((ScalarOp) graph.getVariableOutputOp("y")).setScalar(Nd4j.scalar(3f)),
                () -> ((BaseReduceOp) graph.getVariableOutputOp("mean")).setDimensions(0),
                () -> ((DynamicCustomOp) graph.getVariableOutputOp("shares")).addIArgument(0),
                () -> graph.replaceArgFor(1, bias.mul(3), graph.getVariableOutputOp("sum")),
                () -> {
                    SubOp difference = new SubOp();
                    difference.setSameDiff(graph);
                    difference.setOwnName(graph.getVariableOutputOp("sum").getOwnName());
                    graph.getOps().get(difference.getOwnName()).setOp(difference);
                });
    }

    @Test
    void namesAndKindsOfVariablesMayChange() {
        assertSeen(
                () -> graph.math.tanh("y", shifted.rename("earlier")),
                () -> {
                    weights.rename("retired");
                    graph.var("weights", newWeights());
                    weights.getArr().muli(2);
                },
                () -> weights.convertToConstant().getArr().muli(-1),
                () -> weights.convertToVariable().getArr().muli(-1),
                () -> scale.convertToVariable().getArr().assign(4),
                () -> {
                    x.rename("features");
                    inputs = Map.of("features", inputs.get("x").neg());
                });
    }

    @Test
    void typesMayChange() {
        // SameDiff works out the new types in an order that is right only for an op on the converted variables
        // themselves.
        shifted.rename("earlier");
        x.mmul("y", weights);
        settledOutput();
        graph.convertDataTypes(Map.of("x", DataType.DOUBLE, "weights", DataType.DOUBLE, "bias", DataType.DOUBLE));
        assertEquals(DataType.DOUBLE, settledOutput().dataType());
    }

    @Test
    @EnabledOnOs(architectures = {"amd64", "x86_64"})
    void panelsChangeNoBit() {
        for (int rows : List.of(1, 7, 15, 16, 17, 32, 33, 100, 300)) {
            for (int depth : List.of(40, 700, 4095, 5000)) {
                SameDiff fresh = SameDiff.create();
                SDVariable given = fresh.constant(Nd4j.randn(DataType.FLOAT, rows, depth));
                given.mmul("plain", fresh.var(Nd4j.randn(DataType.FLOAT, depth, 210)));
                fresh.mmul("turned", given, fresh.var(Nd4j.randn(DataType.FLOAT, 210, depth)), false, true, false);
                Map<String, INDArray> first = fresh.output(Map.of(), "plain", "turned");
                Map<String, INDArray> second = fresh.output(Map.of(), "plain", "turned");
                first.forEach((name, result) -> assertArrayEquals(
                        valuesOf(result), valuesOf(second.get(name)), name + " " + rows + " x " + depth));
            }
        }
    }

    /** Prints the bytes in use at each stage, in units of the weights' size. */
    public static final class Footprint {
        private static final int WIDE = 1024;
        private static final List<String> REPORT = new ArrayList<>();

        private Footprint() {}

        private static void note(String stage, long start) throws InterruptedException {
            for (int i = 0; i < 3; i++) {
                Nd4j.getMemoryManager().invokeGc();
                Thread.sleep(30);
            }
            REPORT.add(stage + " " + Math.round((Native.memoryPressure() - start) / (4.0 * WIDE * WIDE)));
        }

        private static void use() throws InterruptedException {
            SameDiff graph = SameDiff.create();
            SDVariable weights = graph.var(Nd4j.rand(DataType.FLOAT, WIDE, WIDE));
            SDVariable y = graph.placeHolder("x", DataType.FLOAT, -1, WIDE).mmul(weights);
            String[] outputs = {y.name(), y.add(1).name()};
            Map<String, INDArray> many = Map.of("x", Nd4j.rand(DataType.FLOAT, 20, WIDE));
            Nd4j.getMemoryManager().invokeGc();
            Thread.sleep(100);
            long start = Native.memoryPressure();
            for (int i = 0; i < 3; i++) {
                y.eval(Map.of("x", Nd4j.rand(DataType.FLOAT, 1, WIDE)));
            }
            note("one row", start);
            for (int i = 0; i < 3; i++) {
                weights.getArr().muli(1);
                y.eval(many);
            }
            note("changing", start);
            for (String output : outputs) {
                Thread other = new Thread(() -> List.of(1, 2, 3).forEach(i -> graph.output(many, output)));
                other.start();
                other.join();
            }
            note("steady", start);
            assertEquals(3, graph.getSessions().size());
        }

        public static void main(String[] args) throws InterruptedException {
            Nd4j.zeros(1);
            long start = Native.memoryPressure();
            use();
            note("collected", start);
            System.out.println(REPORT);
        }
    }

    @Test
    void steadyWeightsAreCopiedOnceUntilTheGraphIsCollected() throws Exception {
        String output = ChildJvm.run(Footprint.class);
        assertTrue(output.contains("[one row 0, changing 0, steady 1, collected 0]"), output);
    }
}

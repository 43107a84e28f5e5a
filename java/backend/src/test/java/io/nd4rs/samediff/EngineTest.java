package io.nd4rs.samediff;

import static io.nd4rs.samediff.BothWays.assertAgree;
import static io.nd4rs.samediff.BothWays.assertClose;
import static io.nd4rs.samediff.BothWays.bySession;
import static io.nd4rs.samediff.BothWays.valuesOf;
import static io.nd4rs.samediff.BothWays.withEngineRuns;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.ChildJvm;
import io.nd4rs.internal.samediff.Engine;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.listeners.At;
import org.nd4j.autodiff.listeners.BaseListener;
import org.nd4j.autodiff.listeners.Listener;
import org.nd4j.autodiff.listeners.Operation;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.internal.SameDiffOp;
import org.nd4j.enums.WeightsFormat;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.executioner.OpExecutioner;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.PaddingMode;
import org.nd4j.linalg.exception.ND4JOpProfilerException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.profiler.ProfilerConfig;

/** The engine gives what SameDiff's own session gives, and leaves that what it cannot honour. */
class EngineTest {
    private final SameDiff graph = SameDiff.create();
    private final SDVariable x = graph.placeHolder("x", DataType.FLOAT, -1, 3);
    private final SDVariable weights = graph.var("weights", Nd4j.rand(DataType.FLOAT, 3, 4));
    private final SDVariable bias = graph.var("bias", Nd4j.rand(DataType.FLOAT, 4));
    private final Map<String, INDArray> inputs = Map.of("x", Nd4j.rand(DataType.FLOAT, 2, 3));

    @Test
    @Tag("anyDevice")
    void randomGraphsAgreeWithTheSession() {
        for (int seed = 0; seed < 150; seed++) {
            RandomGraph made = new RandomGraph(seed);
            // The third run has panels, if the first two had the rows for them.
            for (int run = 0; run < 3; run++) {
                assertDoesNotThrow(() -> assertAgree(made.graph, made.newInputs(), made.outputs), "seed " + seed);
            }
        }
    }

    @Test
    @Tag("anyDevice")
    void convolutionsAgreeWithTheSession() {
        Random random = new Random(1);
        for (int trial = 0; trial < 150; trial++) {
            int[] it = random.ints(8, 1, 4).toArray();
            Conv2DConfig config = Conv2DConfig.builder()
                    .kH(it[0])
                    .kW(it[1])
                    .sH(it[2])
                    .sW(it[3])
                    .pH(it[4] - 1)
                    .pW(it[5] - 1)
                    .dH(it[6])
                    .dW(it[7])
                    .paddingMode(random.nextBoolean() ? PaddingMode.VALID : PaddingMode.SAME)
                    .weightsFormat(List.of(WeightsFormat.values()).get(random.nextInt(3)))
                    .dataFormat(random.nextInt(4) == 0 ? "NHWC" : "NCHW")
                    .build();
            long[] shape = Map.of(
                            WeightsFormat.YXIO, new long[] {it[0], it[1], 7, 5},
                            WeightsFormat.OIYX, new long[] {5, 7, it[0], it[1]},
                            WeightsFormat.OYXI, new long[] {5, it[0], it[1], 7})
                    .get(config.getWeightsFormat());
            SameDiff layer = SameDiff.create();
            SDVariable images = layer.constant(Nd4j.randn(DataType.FLOAT, 2, 7, 8 + random.nextInt(3), 7));
            SDVariable kernel = layer.var(Nd4j.randn(DataType.FLOAT, shape));
            SDVariable biased = layer.cnn.conv2d(images, kernel, layer.var(Nd4j.randn(DataType.FLOAT, 5)), config);
            layer.nn.relu("y", biased.add(layer.cnn.conv2d(images.neg(), kernel.mul(2), config)), 0);
            assertDoesNotThrow(() -> assertAgree(layer, Map.of(), "y"), config.toString());
        }
    }

    @Test
    void everyWayToAskUsesTheEngine() {
        SDVariable y = x.mmul(weights).rename("y");
        INDArray expected = inputs.get("x").mmul(weights.getArr());
        x.setArray(inputs.get("x"));
        List<INDArray> results = withEngineRuns(
                5,
                () -> List.of(
                        y.eval(inputs),
                        y.eval(),
                        graph.outputSingle(inputs, "y"),
                        graph.output(inputs, List.of("y")).get("y"),
                        graph.batchOutput().inputs(inputs).output(y).outputSingle()));
        results.forEach(result -> assertClose(expected, result, "y"));
    }

    @Test
    @Tag("anyDevice")
    void fusedStepsKeepWhatIsNotFinite() {
        SDVariable product = x.mmul(weights);
        String[] outputs = {
            graph.nn.relu(x.mmul(weights).add(bias), 0).name(),
            graph.nn.gelu(x.mmul(weights)).name(),
            graph.nn
                    .softmax(graph.expandDims(product, 0).mmul(graph.expandDims(graph.transpose(product), 0)), -1)
                    .mmul(graph.expandDims(product, 0))
                    .name()
        };
        for (float odd : new float[] {Float.NaN, Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY}) {
            assertAgree(graph, Map.of("x", Nd4j.createFromArray(new float[][] {{1, odd, 2}, {1, 2, 3}})), outputs);
        }
    }

    @Test
    @Tag("anyDevice")
    void resultsShareNoMemory() {
        SDVariable sum = x.add(1).rename("sum");
        sum.reshape(-1).rename("flat");
        sum.permute(1, 0).rename("turned");
        x.reshape(-1).rename("input");
        weights.reshape(-1).rename("copy");
        String[] outputs = {"sum", "flat", "turned", "input", "copy"};
        Map<String, INDArray> large = Map.of("x", Nd4j.rand(DataType.FLOAT, 1000, 3));
        try (MemoryWorkspace workspace = Nd4j.getWorkspaceManager().getAndActivateWorkspace("engine")) {
            Map<String, INDArray> first = assertAgree(graph, large, outputs);
            Map<String, INDArray> second = assertAgree(graph, large, outputs);
            for (String output : outputs) {
                assertTrue(workspace.isScopeActive() && !first.get(output).isAttached(), output);
                assertEquals('c', first.get(output).ordering());
                assertEquals(second.get(output), first.get(output), output);
                first.get(output).assign(-1).close();
            }
            assertEquals(second, assertAgree(graph, large, outputs));
        }
    }

    @Test
    @Tag("anyDevice")
    void anOpThatNeedsItsInputsInJavaSplitsTheRun() {
        SDVariable hidden = x.mmul(weights);
        SDVariable counts = graph.constant(Nd4j.createFromArray(1L, 0L)).add(1);
        graph.repeat("repeated", hidden, counts, 0).add("y", hidden.sum());
        assertArrayEquals(
                new long[] {3, 4}, assertAgree(graph, inputs, "y").get("y").shape());
    }

    @Test
    void aChainMayBeDeeperThanTheStack() {
        SDVariable y = x;
        for (int i = 0; i < 3000; i++) {
            y = y.add("sum " + i, 1.0);
        }
        String last = y.name();
        INDArray zeros = Nd4j.zeros(DataType.FLOAT, 1, 3);
        assertEquals(zeros.add(3000), withEngineRuns(1, () -> graph.outputSingle(Map.of("x", zeros), last)));
    }

    @Test
    void aResultThatWasNotAskedForCanBeReadAfterwards() {
        SDVariable product = x.mmul(weights);
        SDVariable y = graph.nn.relu(product.add(bias), 0);
        for (INDArray given : List.of(inputs.get("x"), inputs.get("x").mul(2))) {
            INDArray result = y.eval(Map.of("x", given));
            assertEquals(result, withEngineRuns(0, y::getArr));
            assertClose(given.mmul(weights.getArr()), product.getArr(), "product");
        }
    }

    private void assertFailsAsTheSessionDoes(Map<String, INDArray> given, String output) {
        Exception expected = assertThrows(RuntimeException.class, () -> bySession(graph, given, output));
        Exception actual = assertThrows(RuntimeException.class, () -> graph.output(given, output));
        assertEquals(expected.toString(), actual.toString());
    }

    @Test
    void errorsAreThoseOfTheSession() {
        graph.nn.linear("y", x, weights, bias);
        graph.nn.linear("short bias", x, weights, graph.var(Nd4j.ones(DataType.FLOAT, 1)));
        graph.nn.biasAdd("broadcast", x.mmul(weights), graph.var(Nd4j.ones(DataType.FLOAT, 1)), false);
        x.reshape(-1, 4).rename("uneven");
        x.permute(0, 0).rename("twice");
        SDVariable image = graph.constant(Nd4j.ones(DataType.FLOAT, 1, 1, 2, 2));
        SDVariable kernel = graph.var(Nd4j.ones(DataType.FLOAT, 3, 3, 1, 1));
        graph.cnn.conv2d(
                "no window", image, kernel, Conv2DConfig.builder().kH(3).kW(3).build());
        for (String output : List.of("no window", "short bias", "broadcast", "uneven", "twice", "absent")) {
            assertFailsAsTheSessionDoes(inputs, output);
        }
        INDArray closed = Nd4j.rand(DataType.FLOAT, 200, 3);
        closed.close();
        INDArray leaked;
        try (MemoryWorkspace workspace = Nd4j.getWorkspaceManager().getAndActivateWorkspace("leaked")) {
            leaked = Nd4j.rand(DataType.FLOAT, 2, 3);
            assertEquals(workspace, leaked.data().getParentWorkspace());
        }
        for (INDArray wrong : List.of(Nd4j.ones(2, 4), Nd4j.ones(2, 2, 3), Nd4j.ones(3), closed, leaked)) {
            assertFailsAsTheSessionDoes(Map.of("x", wrong), "y");
        }
        assertFailsAsTheSessionDoes(Map.of(), "y");
        Map<String, INDArray> spare = Map.of("x", inputs.get("x"), "unknown", Nd4j.ones(1));
        assertThrows(IllegalStateException.class, () -> graph.output(spare, List.<Listener>of(), "y"));
        assertAgree(graph, inputs, "y");
    }

    private void assertLeftToTheSession(Map<String, INDArray> given, String output) {
        Nd4j.getRandom().setSeed(5);
        INDArray expected = bySession(graph, given, output).get(output).getTensorValue();
        long next = Nd4j.getRandom().nextLong();
        Nd4j.getRandom().setSeed(5);
        assertClose(expected, withEngineRuns(0, () -> graph.outputSingle(given, output)), output);
        assertEquals(next, Nd4j.getRandom().nextLong());
    }

    @Test
    void randomOpsAndControlFlowAreLeftToTheSession() {
        graph.nn.dropout(x.mmul(weights), 0.5).add("noisy", graph.nn.dropout(bias, 0.5));
        assertLeftToTheSession(inputs, "noisy");
        SDVariable chosen = graph.ifCond(it -> x.sum().gt(0), it -> x.add(1), it -> x.sub(1));
        assertLeftToTheSession(inputs, chosen.name());
    }

    @Test
    @Tag("anyDevice")
    void emptyArraysAgreeWithTheSession() {
        graph.where(x.gt(5)).castTo(DataType.FLOAT).rename("nowhere").sum("total");
        graph.concat("joined", 0, graph.stridedSlice(x.shape(), new long[] {1}, new long[] {1}, 1), x.shape());
        assertAgree(graph, inputs, "nowhere", "total", "joined");
        for (int seed = 0; seed < 150; seed++) {
            RandomGraph made = new RandomGraph(seed);
            Map<String, INDArray> none = Map.of("x", made.emptyInput());
            try {
                bySession(made.graph, none, made.outputs);
            } catch (RuntimeException refusal) {
                assertThrows(refusal.getClass(), () -> made.graph.output(none, made.outputs), "seed " + seed);
                continue;
            }
            assertDoesNotThrow(() -> assertAgree(made.graph, none, made.outputs), "seed " + seed);
        }
    }

    @Test
    void anArrayWithNoShapeIsLeftToTheSession() {
        graph.constant(Nd4j.empty(DataType.FLOAT)).add("y", bias);
        assertLeftToTheSession(inputs, "y");
    }

    @Test
    void aListenerSeesEveryOp() {
        graph.nn.relu("y", x.mmul(weights).add(bias), 0);
        List<String> seen = new ArrayList<>();
        graph.setListeners(new BaseListener() {
            @Override
            public boolean isActive(Operation operation) {
                return true;
            }

            @Override
            public void preOpExecution(SameDiff graph, At at, SameDiffOp op, OpContext context) {
                seen.add(op.getOp().opName());
            }
        });
        assertLeftToTheSession(inputs, "y");
        assertEquals(List.of("matmul", "add", "relu"), seen);
    }

    @Test
    void theSessionKeepsAConvertedPlaceholderThatAnIdentityShares() {
        graph.math.tanh(graph.math.tanh(graph.identity(x).add(1))).add("y", x);
        graph.enableDebugMode();
        assertLeftToTheSession(Map.of("x", inputs.get("x").castTo(DataType.DOUBLE)), "y");
    }

    @Test
    void theProfilerSeesANanOnTheWay() {
        graph.math.isNaN("y", graph.math.sqrt(x.neg()));
        OpExecutioner executioner = Nd4j.getExecutioner();
        executioner.setProfilingConfig(
                ProfilerConfig.builder().checkForNAN(true).build());
        try {
            assertThrows(ND4JOpProfilerException.class, () -> graph.output(inputs, "y"));
        } finally {
            executioner.setProfilingConfig(
                    ProfilerConfig.builder().checkWorkspaces(true).build());
        }
    }

    @Test
    @Tag("anyDevice")
    void threadsShareAGraph() throws Exception {
        SDVariable wide = graph.var(Nd4j.randn(DataType.FLOAT, 4, 100));
        SDVariable square = graph.var(Nd4j.randn(DataType.FLOAT, 100, 100).divi(10));
        graph.math.tanh("y", graph.nn.linear(x, weights, bias).mmul(wide).mmul(square));
        List<Callable<Void>> tasks = new ArrayList<>();
        for (int task = 0; task < 8; task++) {
            Map<String, INDArray> own = Map.of("x", Nd4j.rand(DataType.FLOAT, 12 + task, 3));
            INDArray expected = bySession(graph, own, "y").get("y").getTensorValue();
            tasks.add(() -> {
                for (int call = 0; call < 20; call++) {
                    assertClose(expected, graph.outputSingle(own, "y"), "y");
                }
                return null;
            });
        }
        ExecutorService pool = Executors.newFixedThreadPool(4);
        long before = Engine.runs();
        try {
            for (Future<Void> task : pool.invokeAll(tasks)) {
                task.get();
            }
        } finally {
            pool.shutdown();
        }
        assertEquals(8 * 20, Engine.runs() - before);
    }

    public static final class Evaluate {
        private Evaluate() {}

        public static void main(String[] args) {
            INDArray sum = SameDiff.create().constant(Nd4j.ones(2)).sum().eval();
            System.out.println("sum " + valuesOf(sum)[0] + ", runs " + Engine.runs() + ";");
        }
    }

    @Test
    void aSettingTurnsTheEngineOff() throws Exception {
        String output = ChildJvm.run(Evaluate.class, "-Dnd4rs.samediff=session");
        assertTrue(output.contains("sum 2.0, runs 0;"), output);
        assertFalse(output.contains("is not a setting"), output);
    }
}

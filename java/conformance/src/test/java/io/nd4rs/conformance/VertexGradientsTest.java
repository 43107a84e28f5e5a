package io.nd4rs.conformance;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.deeplearning4j.gradientcheck.GradientCheckUtil;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration.GraphBuilder;
import org.deeplearning4j.nn.conf.WorkspaceMode;
import org.deeplearning4j.nn.conf.graph.ElementWiseVertex;
import org.deeplearning4j.nn.conf.graph.GraphVertex;
import org.deeplearning4j.nn.conf.graph.L2NormalizeVertex;
import org.deeplearning4j.nn.conf.graph.L2Vertex;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.conf.graph.PreprocessorVertex;
import org.deeplearning4j.nn.conf.graph.ReshapeVertex;
import org.deeplearning4j.nn.conf.graph.ScaleVertex;
import org.deeplearning4j.nn.conf.graph.ShiftVertex;
import org.deeplearning4j.nn.conf.graph.StackVertex;
import org.deeplearning4j.nn.conf.graph.SubsetVertex;
import org.deeplearning4j.nn.conf.graph.UnstackVertex;
import org.deeplearning4j.nn.conf.graph.rnn.DuplicateToTimeSeriesVertex;
import org.deeplearning4j.nn.conf.graph.rnn.LastTimeStepVertex;
import org.deeplearning4j.nn.conf.graph.rnn.ReverseTimeSeriesVertex;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.recurrent.SimpleRnn;
import org.deeplearning4j.nn.conf.preprocessor.CnnToFeedForwardPreProcessor;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.ExtendWith;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.NoOp;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** DL4J's own check of its graph vertices, each between layers that have parameters. */
@ExtendWith(DefaultsToDouble.class)
class VertexGradientsTest {
    private static final int ROWS = 3;
    private static final int WIDTH = 4;

    /** Joins "a" and "b", which are rows, or the masked "sequence", into "joined". Returns the width of that. */
    private interface Wiring {
        int addTo(GraphBuilder graph);
    }

    private final List<DynamicTest> tests = new ArrayList<>();

    @TestFactory
    Stream<DynamicTest> everyVertex() {
        for (ElementWiseVertex.Op op : ElementWiseVertex.Op.values()) {
            addOne(() -> new ElementWiseVertex(op), WIDTH, "a", "b");
        }
        addOne(MergeVertex::new, 2 * WIDTH, "a", "b");
        addOne(L2Vertex::new, 1, "a", "b");
        addOne(L2NormalizeVertex::new, WIDTH, "a");
        addOne(() -> new ScaleVertex(3), WIDTH, "a");
        addOne(() -> new ShiftVertex(0.5), WIDTH, "a");
        addOne(() -> new SubsetVertex(1, 2), 2, "a");
        addOne(() -> new LastTimeStepVertex("steps"), WIDTH, "sequence");
        add("stack and unstack", graph -> {
            graph.addVertex("stacked", new StackVertex(), "a", "b")
                    .addVertex("first", new UnstackVertex(0, 2), "stacked")
                    .addVertex("second", new UnstackVertex(1, 2), "stacked")
                    .addVertex("joined", new MergeVertex(), "second", "first");
            return 2 * WIDTH;
        });
        add("reshape and preprocess", graph -> {
            graph.addVertex("images", new ReshapeVertex(-1, 1, 2, 2), "a")
                    .addVertex("joined", new PreprocessorVertex(new CnnToFeedForwardPreProcessor(2, 2, 1)), "images");
            return WIDTH;
        });
        addPooled(() -> new DuplicateToTimeSeriesVertex("steps"), "a");
        addPooled(() -> new ReverseTimeSeriesVertex("steps"), "sequence");
        return tests.stream();
    }

    private void addOne(Supplier<GraphVertex> vertex, int width, String... inputs) {
        add(vertex.get().toString(), graph -> {
            graph.addVertex("joined", vertex.get(), inputs);
            return width;
        });
    }

    private void addPooled(Supplier<GraphVertex> vertex, String input) {
        add(vertex.get().toString(), graph -> {
            graph.addVertex("series", vertex.get(), input)
                    .addLayer("read", recurrent(), "series")
                    .addLayer("joined", new GlobalPoolingLayer.Builder(PoolingType.AVG).build(), "read");
            return WIDTH;
        });
    }

    private void add(String name, Wiring wiring) {
        for (WorkspaceMode mode : WorkspaceMode.values()) {
            tests.add(DynamicTest.dynamicTest(name + ", workspaces " + mode, () -> check(wiring, mode)));
        }
    }

    private static SimpleRnn recurrent() {
        return new SimpleRnn.Builder().nIn(WIDTH).nOut(WIDTH).build();
    }

    private static DenseLayer dense() {
        return new DenseLayer.Builder().nIn(WIDTH).nOut(WIDTH).build();
    }

    private static void check(Wiring wiring, WorkspaceMode mode) {
        GraphBuilder builder = TrainingCases.settings()
                .dataType(Nd4j.dataType())
                .updater(new NoOp())
                .trainingWorkspaceMode(mode)
                .inferenceWorkspaceMode(mode)
                .graphBuilder()
                .addInputs("rows", "steps")
                .addLayer("a", dense(), "rows")
                .addLayer("b", dense(), "rows")
                .addLayer("sequence", recurrent(), "steps")
                .addVertex("last", new LastTimeStepVertex("steps"), "sequence");
        int width = wiring.addTo(builder) + 3 * WIDTH;
        ComputationGraph graph = new ComputationGraph(builder.addLayer(
                        "out",
                        new OutputLayer.Builder(LossFunction.MSE)
                                .nIn(width)
                                .nOut(2)
                                .build(),
                        "joined",
                        "a",
                        "b",
                        "last")
                .setOutputs("out")
                .build());
        graph.init();
        INDArray stepMask = Nd4j.createFromArray(new double[][] {{1, 1, 1}, {1, 1, 0}, {1, 0, 0}});
        assertTrue(GradientCheckUtil.checkGradients(new GradientCheckUtil.GraphConfig()
                .net(graph)
                .inputs(new INDArray[] {Nd4j.randn(ROWS, WIDTH), Nd4j.randn(new long[] {ROWS, WIDTH, 3})})
                .inputMask(new INDArray[] {null, stepMask})
                .labels(new INDArray[] {Nd4j.rand(ROWS, 2)})
                .maxRelError(1e-5)));
    }
}

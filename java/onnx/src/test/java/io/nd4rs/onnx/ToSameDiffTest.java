package io.nd4rs.onnx;

import static io.nd4rs.onnx.GraphWriter.FLOAT;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import onnx.Onnx.ModelProto;
import onnx.Onnx.TensorProto;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.autodiff.samediff.VariableType;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.MultiDataSet;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.samediff.frameworkimport.onnx.importer.OnnxFrameworkImporter;
import org.nd4j.shade.guava.base.Throwables;

@Tag("anyDevice")
class ToSameDiffTest {
    private final GraphWriter writer = new GraphWriter();

    private static SameDiff converted(byte[] file) {
        try (OnnxModel model = OnnxModel.load(file)) {
            return model.toSameDiff();
        }
    }

    private static Set<String> trainedIn(SameDiff graph) {
        return graph.variables().stream()
                .filter(variable -> variable.getVariableType() == VariableType.VARIABLE)
                .map(SDVariable::name)
                .collect(Collectors.toSet());
    }

    private static INDArray floats(long... shape) {
        return SmallNetwork.scattered(9, shape).castTo(DataType.FLOAT).subi(4);
    }

    private static void assertNear(INDArray expected, INDArray found, double share) {
        assertArrayEquals(expected.shape(), found.shape());
        double error = found.sub(expected).amaxNumber().doubleValue();
        assertTrue(error <= share * expected.amaxNumber().doubleValue(), "It is off by " + error);
    }

    /** Returns the graph, which agrees with the model both as it is and after saving. */
    private static SameDiff assertAgrees(byte[] file, Map<String, INDArray> inputs) {
        try (OnnxModel model = OnnxModel.load(file)) {
            SameDiff graph = model.toSameDiff();
            INDArray expected = model.run(inputs).get("y");
            assertNear(expected, graph.outputSingle(inputs, "y"), 1e-5);
            assertNear(expected, reloaded(graph).outputSingle(inputs, "y"), 1e-5);
            return graph;
        }
    }

    private static void assertHasTheFilesWeights(byte[] file, SameDiff graph, double share) throws IOException {
        for (TensorProto tensor : ModelProto.parseFrom(file).getGraph().getInitializerList()) {
            if (tensor.getDataType() == FLOAT) {
                float[] values = new float[tensor.getRawData().size() / Float.BYTES];
                tensor.getRawData()
                        .asReadOnlyByteBuffer()
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .asFloatBuffer()
                        .get(values);
                long[] shape =
                        tensor.getDimsList().stream().mapToLong(side -> side).toArray();
                assertNear(
                        Nd4j.createFromArray(values).reshape(shape), graph.getArrForVarName(tensor.getName()), share);
            }
        }
    }

    static SameDiff reloaded(SameDiff graph) {
        try {
            return SameDiff.fromFlatBuffers(graph.asFlatBuffers(false));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aNetworkKeepsItsWeightsAndServesAnySize(SmallNetwork network) throws IOException {
        byte[] file = writer.finish(network.write(writer));
        SameDiff graph = assertAgrees(file, network.inputs());
        assertEquals(List.of("y"), graph.outputs());
        assertHasTheFilesWeights(file, graph, network == SmallNetwork.RESNET ? 0x1p-23 : 0);
        Map<String, INDArray> others = new HashMap<>();
        network.inputs().forEach((name, array) -> {
            assertTrue(Arrays.stream(graph.getVariable(name).placeholderShape()).allMatch(side -> side == -1));
            INDArray longer = Nd4j.concat(array.rank() - 1, array, array);
            others.put(name, Nd4j.concat(0, longer, longer));
        });
        try (OnnxModel model = OnnxModel.load(file)) {
            assertNear(model.run(others).get("y"), graph.outputSingle(others, "y"), 1e-5);
        }
    }

    @ParameterizedTest
    @EnumSource
    void fittingMovesEveryWeightAndNothingElse(SmallNetwork network) {
        try (OnnxModel model = OnnxModel.load(writer.finish(network.write(writer)))) {
            Map<String, INDArray> inputs = network.inputs();
            INDArray before = model.run(inputs).get("y");
            SameDiff graph = model.toSameDiff();
            SDVariable gaps = graph.getVariable("y")
                    .sub(graph.constant(floats(before.shape()).divi(4)));
            graph.setLossVariables(graph.mean("loss", graph.math.square(gaps)));
            List<String> names = List.copyOf(inputs.keySet());
            graph.setTrainingConfig(TrainingConfig.builder()
                    .updater(new Adam(0.01))
                    .dataSetFeatureMapping(names)
                    .markLabelsUnused()
                    .build());
            double firstLoss = graph.outputSingle(inputs, "loss").getDouble(0);
            for (int step = 0; step < 40; step++) {
                graph.fit(new MultiDataSet(names.stream().map(inputs::get).toArray(INDArray[]::new), null));
            }
            assertTrue(graph.outputSingle(inputs, "loss").getDouble(0) < firstLoss / 2);
            SameDiff fresh = model.toSameDiff();
            // A convolution, a gain and a shift 8 times, and one layer; or two tables and 16 arrays twice.
            assertEquals(
                    network == SmallNetwork.RESNET ? 26 : 34, trainedIn(fresh).size());
            for (SDVariable variable : fresh.variables()) {
                if (variable.isConstant() || trainedIn(fresh).contains(variable.name())) {
                    double change = variable.getArr()
                            .castTo(DataType.DOUBLE)
                            .distance1(graph.getArrForVarName(variable.name()).castTo(DataType.DOUBLE));
                    assertEquals(variable.isConstant(), change == 0, variable.name());
                }
            }
            assertEquals(0, before.distance1(model.run(inputs).get("y")));
            assertNear(graph.outputSingle(inputs, "y"), reloaded(graph).outputSingle(inputs, "y"), 0);
        }
    }

    @Test
    void tiedWeightsStayOneVariable() throws IOException {
        writer.willName("table", "square");
        String table = writer.weights(-1, 1, 70, 5);
        String square = writer.weights(-1, 1, 70, 70);
        String hidden = writer.node("MatMul", writer.input("x", FLOAT, 2), writer.node("Transpose", table));
        hidden = writer.node("Gemm", Map.of("transB", 1), hidden, writer.node("Transpose", square));
        byte[] file = writer.finish(writer.node("MatMul", hidden, table));
        SameDiff graph = assertAgrees(file, Map.of("x", floats(3, 5)));
        assertEquals(Set.of("table", "square"), trainedIn(graph));
        assertHasTheFilesWeights(file, graph, 0);
    }

    /** Loading scales them by the gain, which cannot be undone if that is 0. */
    @Test
    void weightsBeforeADeadNormAreKept() throws IOException {
        String x = writer.node("Conv", writer.input("x", FLOAT, 4), writer.weights(-1, 1, 4, 2, 1, 1));
        String some = writer.weights(1, 2, 4);
        byte[] file = writer.finish(writer.node("BatchNormalization", x, writer.weights(0, 0, 4), some, some, some));
        assertHasTheFilesWeights(file, assertAgrees(file, Map.of("x", floats(1, 2, 3, 3))), 0);
    }

    @Test
    void factorsMasksAndFrequenciesAreNotTrained() {
        writer.willName("weights", "bias");
        String weights = writer.weights(-1, 1, 3, 1);
        String bias = writer.weights(-1, 1, 1);
        String x = writer.node("Add", writer.node("MatMul", writer.input("x", FLOAT, 2), weights), bias);
        x = writer.node("Mul", writer.node("Mul", x, writer.scalar(2)), writer.weights(1, 2, 1));
        x = writer.node("Add", x, writer.weights(-1e9, -1e9, 2, 2));
        x = writer.node("Cos", writer.node("Mul", x, writer.weights(1, 2, 2)));
        assertEquals(Set.of("weights", "bias"), trainedIn(converted(writer.finish(x))));
    }

    @Test
    void valuesKeepNamesThatSameDiffHasUsesFor() {
        List<String> names = List.of("sd_var", "add", "add/add", "dense/kernel:0", "add_1", "multiply", "add:1");
        writer.willName(names.toArray(new String[0]));
        String shift = writer.weights(-1, 1, 3);
        String x = writer.node("Add", writer.node("Add", writer.input("input:0", FLOAT, 2), shift), shift);
        x = writer.node("MatMul", x, writer.weights(-1, 1, 3, 3));
        x = writer.node("Add", writer.node("Gelu", x), x);
        Map<String, INDArray> inputs = Map.of("input:0", floats(2, 3));
        SameDiff graph = assertAgrees(writer.finish(x), inputs);
        assertEquals(Set.copyOf(names), Set.copyOf(graph.output(inputs, names).keySet()));
        graph.setLossVariables(graph.getVariable("y").sum());
        assertEquals(
                trainedIn(graph),
                graph.calculateGradients(inputs, trainedIn(graph)).keySet());
    }

    @Test
    void aZeroInAShapeThatVariesCopiesTheSide() {
        String x = writer.input("x", FLOAT, 3);
        String shape =
                writer.node("Concat", Map.of("axis", 0), writer.list(0), writer.input("rest", GraphWriter.LONG, 1));
        assertAgrees(
                writer.finish(writer.node("Reshape", x, shape)),
                Map.of("x", floats(2, 3, 4), "rest", Nd4j.createFromArray(0L, 2, -1)));
    }

    @Test
    void aGradientThroughAnOperatorWithNoSpellingNamesIt() {
        writer.willName("before", "after");
        String before = writer.weights(-1, 1, 3);
        String after = writer.weights(-1, 1, 3);
        String x = writer.node("Hardmax", writer.node("Mul", writer.input("x", FLOAT, 2), before));
        Map<String, INDArray> inputs = Map.of("x", floats(2, 3));
        SameDiff graph = assertAgrees(writer.finish(writer.node("Mul", x, after)), inputs);
        graph.setLossVariables(graph.getVariable("y").sum());
        assertEquals(
                2,
                graph.calculateGradients(inputs, after).get(after).sumNumber().intValue());
        Throwable error = Throwables.getRootCause(
                assertThrows(RuntimeException.class, () -> graph.calculateGradients(inputs, before)));
        assertTrue(
                error instanceof UnsupportedOperationException
                        && error.getMessage().contains("Hardmax"),
                error::toString);
    }

    @Test
    void allThatCannotBeConvertedIsNamedAtOnce() {
        String x = writer.node("Cast", Map.of("to", 17), writer.input("x"));
        OnnxModel model = OnnxModel.load(writer.finish(x));
        String message = assertThrows(UnsupportedOperationException.class, model::toSameDiff)
                .getMessage();
        assertTrue(message.contains("the input 'x'") && message.contains("Cast with ONNX's type 17"), message);
        model.close();
        assertThrows(ND4JIllegalStateException.class, model::toSameDiff);
    }

    @Test
    void theOldImportersEntryPointNeedsNoExamples(@TempDir Path folder) throws IOException {
        Path file = Files.write(folder.resolve("bert.onnx"), writer.finish(SmallNetwork.BERT.write(writer)));
        OnnxFrameworkImporter importer = new OnnxFrameworkImporter();
        INDArray one = Nd4j.ones(DataType.INT64, 1, 1);
        assertEquals(Map.of("ids", one, "mask", one), importer.suggestDynamicVariables(file.toString()));
        SameDiff graph = importer.runImport(file.toString(), Map.of(), true);
        try (OnnxModel model = OnnxModel.load(file)) {
            Files.delete(file);
            Map<String, INDArray> inputs = SmallNetwork.BERT.inputs();
            assertNear(model.run(inputs).get("y"), graph.outputSingle(inputs, "y"), 1e-5);
            assertEquals(trainedIn(graph), trainedIn(model.toSameDiff()));
        }
    }
}

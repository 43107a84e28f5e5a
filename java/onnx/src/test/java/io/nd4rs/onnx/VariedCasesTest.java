package io.nd4rs.onnx;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.ArrayFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import onnx.Onnx.AttributeProto;
import onnx.Onnx.GraphProto;
import onnx.Onnx.ModelProto;
import onnx.Onnx.TensorProto;
import onnx.Onnx.TensorShapeProto;
import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.shade.protobuf.ByteString;
import org.nd4j.shade.protobuf.TextFormat;

/** Whatever the engine makes of ONNX's cases with other sizes, axes, indices and opsets, their SameDiff graphs make too. */
class VariedCasesTest {
    private static final Path CASES = Path.of(System.getProperty("onnx.cases"));
    private static final int ROUNDS = 6;

    private final Random random = new Random(1);
    private final List<String> faults = new ArrayList<>();
    private int compared;

    @Test
    void theGraphAgreesWithTheEngine() throws IOException {
        Nd4j.getRandom().setSeed(1);
        for (String line : Files.readAllLines(CASES.resolve("cases.tsv"))) {
            String name = line.substring(0, line.indexOf('\t'));
            ModelProto file = ModelProto.parseFrom(Files.readAllBytes(CASES.resolve(name + ".fixed.onnx")));
            GraphProto graph = file.getGraph();
            // A varied loop may rightly run for ever.
            if (graph.getNodeCount() == 1 && graph.getInputCount() > 0 && !name.contains("loop")) {
                INDArray given = ArrayFiles.readSafetensors(CASES.resolve(name + ".inputs.safetensors"))
                        .get(graph.getInput(0).getName());
                for (int round = 0; round < ROUNDS && given.dataType() == DataType.FLOAT; round++) {
                    compare(name, file.toBuilder(), given.shape().clone());
                }
            }
        }
        System.out.println(compared + " were compared");
        assertEquals("", String.join("\n", faults));
        assertTrue(compared > 300 * ROUNDS, "only " + compared + " were compared");
    }

    private void compare(String name, ModelProto.Builder file, long[] shape) {
        vary(file, shape);
        INDArray x = Nd4j.create(DataType.FLOAT, shape);
        Map<String, INDArray> inputs = Map.of(
                file.getGraph().getInput(0).getName(),
                x.isEmpty() ? x : Nd4j.rand(x).subi(0.3).muli(4));
        OnnxModel model;
        Map<String, INDArray> expected;
        try {
            model = OnnxModel.load(file.build().toByteArray());
            expected = model.run(inputs);
        } catch (ND4JIllegalStateException | UnsupportedOperationException refused) {
            return;
        }
        try (model) {
            SameDiff graph = model.toSameDiff();
            graph.output(inputs, graph.outputs())
                    .forEach((output, found) -> ConformanceTest.assertNear(expected.get(output), found, 1e-3, 1e-4));
            compared++;
        } catch (AssertionError | RuntimeException e) {
            // The manual names this limit of ND4J's pooling.
            if (!String.valueOf(e.getMessage()).contains("does not fit a padded side")) {
                faults.add(name + ": " + e + " for " + Arrays.toString(shape) + " in "
                        + TextFormat.shortDebugString(file.getGraph().getNode(0)));
            }
        }
    }

    private void vary(ModelProto.Builder file, long[] shape) {
        GraphProto.Builder graph = file.getGraphBuilder();
        graph.getInputBuilder(0)
                .getTypeBuilder()
                .getTensorTypeBuilder()
                .getShapeBuilder()
                .getDimBuilderList()
                .forEach(TensorShapeProto.Dimension.Builder::clear);
        if (shape.length > 0 && random.nextBoolean()) {
            shape[random.nextInt(shape.length)] = random.nextInt(7);
        }
        if (random.nextInt(4) == 0) {
            file.getOpsetImportBuilder(0).setVersion(11);
        }
        for (AttributeProto.Builder attribute : graph.getNodeBuilder(0).getAttributeBuilderList()) {
            if (attribute.getType() == AttributeProto.AttributeType.INT && random.nextInt(3) == 0) {
                attribute.setI(smallNumber());
            } else if (attribute.getIntsCount() > 0 && random.nextInt(3) == 0) {
                attribute.setInts(random.nextInt(attribute.getIntsCount()), smallNumber());
            }
        }
        for (TensorProto.Builder tensor : graph.getInitializerBuilderList()) {
            ByteBuffer bytes =
                    ByteBuffer.wrap(tensor.getRawData().toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
            if (tensor.getDataType() == GraphWriter.LONG && bytes.hasRemaining() && random.nextBoolean()) {
                bytes.asLongBuffer().put(random.nextInt(bytes.capacity() / Long.BYTES), smallNumber());
                tensor.setRawData(ByteString.copyFrom(bytes));
            }
        }
    }

    private int smallNumber() {
        return random.nextInt(9) - 4;
    }
}

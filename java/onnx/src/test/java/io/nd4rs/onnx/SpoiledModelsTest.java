package io.nd4rs.onnx;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.ArrayFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** ONNX's cases with spoiled attributes, sizes and indices get a result or a clear refusal, and never a panic. */
class SpoiledModelsTest {
    private static final Path CASES = Path.of(System.getProperty("onnx.cases"));
    private static final int ROUNDS = 40;
    private static final long[] ODD_NUMBERS = {
        -3, -2, -1, 0, 1, 2, 3, 5, Integer.MIN_VALUE, 1L << 40, Long.MIN_VALUE, Long.MAX_VALUE
    };

    private final Random random = new Random(1);
    private final Set<String> panics = new TreeSet<>();
    private int results;

    @Test
    void noneMeetsAPanic() throws IOException {
        for (String line : Files.readAllLines(CASES.resolve("cases.tsv"))) {
            String name = line.substring(0, line.indexOf('\t'));
            // A spoiled loop may rightly run for ever.
            if (!name.contains("expanded") && !name.contains("loop")) {
                byte[] file = Files.readAllBytes(CASES.resolve(name + ".untyped.onnx"));
                Map<String, INDArray> inputs = ArrayFiles.readSafetensors(CASES.resolve(name + ".inputs.safetensors"));
                for (int round = 0; round < ROUNDS; round++) {
                    attempt(name, round % 2 == 0 ? spoiled(file) : file, spoiled(inputs, round % 2));
                }
            }
        }
        assertEquals("", String.join("\n", panics));
        assertTrue(results > 1000, "only " + results + " ran");
    }

    private void attempt(String name, byte[] file, Map<String, INDArray> inputs) {
        try (OnnxModel model = OnnxModel.load(file)) {
            model.run(inputs).values().forEach(INDArray::close);
            results++;
        } catch (RuntimeException | OutOfMemoryError e) {
            boolean isRefusal = e instanceof ND4JIllegalStateException
                    || e instanceof IllegalArgumentException
                    || e instanceof UnsupportedOperationException
                    || e instanceof OutOfMemoryError;
            if (!isRefusal) {
                panics.add(name + ": " + e);
            }
        }
    }

    /** Changes one small number, which is most often a field's value. */
    private byte[] spoiled(byte[] file) {
        byte[] copy = file.clone();
        for (int tries = 0; tries < 1000; tries++) {
            int place = 1 + random.nextInt(file.length - 1);
            boolean followsVarintKey = file[place - 1] > 0 && file[place - 1] % 8 == 0;
            if (followsVarintKey && file[place] >= 0 && file[place] < 16) {
                copy[place] = (byte) random.nextInt(12);
                break;
            }
        }
        return copy;
    }

    private Map<String, INDArray> spoiled(Map<String, INDArray> inputs, int changes) {
        Map<String, INDArray> copy = new LinkedHashMap<>(inputs);
        if (changes > 0 && !inputs.isEmpty()) {
            String name = inputs.keySet().toArray(new String[0])[random.nextInt(inputs.size())];
            copy.put(name, spoiled(inputs.get(name)));
        }
        return copy;
    }

    private INDArray spoiled(INDArray array) {
        long[] shape = array.shape();
        if (!array.isEmpty() && !array.dataType().isFPType() && random.nextBoolean()) {
            long[] values = array.castTo(DataType.INT64).reshape(array.length()).toLongVector();
            values[random.nextInt(values.length)] = ODD_NUMBERS[random.nextInt(ODD_NUMBERS.length)];
            return Nd4j.createFromArray(values).reshape(shape).castTo(array.dataType());
        }
        if (shape.length == 0 || random.nextInt(3) == 0) {
            shape = random.longs(random.nextInt(6), 1, 4).toArray();
        } else {
            shape[random.nextInt(shape.length)] = random.nextInt(4);
        }
        return Nd4j.zeros(random.nextInt(8) == 0 ? DataType.INT32 : array.dataType(), shape);
    }
}

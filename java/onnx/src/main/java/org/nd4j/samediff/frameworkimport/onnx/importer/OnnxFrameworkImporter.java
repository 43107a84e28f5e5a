package org.nd4j.samediff.frameworkimport.onnx.importer;

import io.nd4rs.onnx.OnnxModel;
import io.nd4rs.onnx.Port;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** The entry point of {@code samediff-import-onnx}, as a facade over {@link OnnxModel}. That artifact must not be present too. */
public final class OnnxFrameworkImporter {
    public OnnxFrameworkImporter() {}

    /**
     * Returns {@link OnnxModel#toSameDiff()} of a file. The original needs example inputs to learn shapes from. This graph is
     * right for any, so the last two arguments change nothing.
     */
    public SameDiff runImport(
            String fileName, Map<String, ? extends INDArray> dynamicVariables, boolean suggestDynamicVariables) {
        try (OnnxModel model = OnnxModel.load(Path.of(fileName))) {
            return model.toSameDiff();
        }
    }

    /**
     * Returns ones for each input, with a side of 1 wherever that may vary.
     *
     * @throws IllegalArgumentException if the file does not give an input's type and rank
     */
    public Map<String, INDArray> suggestDynamicVariables(String fileName) {
        Map<String, INDArray> examples = new LinkedHashMap<>();
        try (OnnxModel model = OnnxModel.load(Path.of(fileName))) {
            for (Port input : model.inputs()) {
                if (input.shape().isEmpty() || input.dataType() == DataType.UNKNOWN) {
                    throw new IllegalArgumentException(
                            "The file gives no type or no shape for the input '" + input.name() + "'");
                }
                long[] shape = Arrays.stream(input.shape().get())
                        .map(side -> side < 0 ? 1 : side)
                        .toArray();
                examples.put(input.name(), Nd4j.ones(input.dataType(), shape));
            }
        }
        return examples;
    }
}

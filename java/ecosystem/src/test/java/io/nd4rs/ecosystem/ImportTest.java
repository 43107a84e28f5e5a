package io.nd4rs.ecosystem;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.io.File;
import java.net.URISyntaxException;
import java.util.Map;
import org.deeplearning4j.nn.modelimport.keras.KerasModelImport;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.samediff.frameworkimport.onnx.importer.OnnxFrameworkImporter;

/** The models and their outputs come from {@code make_models.py}. */
@Tag("slow")
class ImportTest {
    private static File resource(String name) throws URISyntaxException {
        return new File(ImportTest.class.getResource(name).toURI());
    }

    private static void assertMatches(INDArray expected, INDArray found) {
        assertArrayEquals(expected.shape(), found.shape());
        assertArrayEquals(expected.ravel().toFloatVector(), found.ravel('c').toFloatVector(), 1e-6f);
    }

    @Test
    void aKerasModelOfConvolutionLstmAndDenseLayersGivesKerassOutputs() throws Exception {
        MultiLayerNetwork network = KerasModelImport.importKerasSequentialModelAndWeights(
                resource("keras.h5").getPath(), false);
        Map<String, INDArray> recorded = Nd4j.createFromNpzFile(resource("keras.npz"));
        assertMatches(recorded.get("output"), network.output(recorded.get("input")));
    }

    @Test
    void anOnnxCnnGivesOnnxruntimesOutputs() throws Exception {
        Map<String, INDArray> recorded = Nd4j.createFromNpzFile(resource("cnn.npz"));
        Map<String, INDArray> inputs = Map.of("input", recorded.get("input"));
        SameDiff graph =
                new OnnxFrameworkImporter().runImport(resource("cnn.onnx").getPath(), inputs, false);
        assertMatches(recorded.get("output"), graph.outputSingle(inputs, "output"));
    }
}

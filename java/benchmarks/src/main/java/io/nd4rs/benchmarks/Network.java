package io.nd4rs.benchmarks;

import java.util.Map;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.api.NeuralNetwork;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

/** What a race needs of a real-size network, whether DL4J or SameDiff runs it. */
interface Network {
    /** In the order of the layers. A key is a layer's name, an underscore, and DL4J's name for the parameter. */
    Map<String, INDArray> weights();

    /** What is trained, and any running statistics. */
    long parameterCount();

    /** Gives probabilities. */
    INDArray output(DataSet batch);

    void fit(DataSet batch);

    /** That of the last batch that was fitted, before its update. */
    double loss();

    static Network of(Model model) {
        return new Network() {
            @Override
            public Map<String, INDArray> weights() {
                return model.paramTable();
            }

            @Override
            public long parameterCount() {
                return model.numParams();
            }

            @Override
            public INDArray output(DataSet batch) {
                return model instanceof ComputationGraph
                        ? ((ComputationGraph) model).outputSingle(batch.getFeatures())
                        : ((MultiLayerNetwork) model).output(batch.getFeatures());
            }

            @Override
            public void fit(DataSet batch) {
                ((NeuralNetwork) model).fit(batch);
            }

            @Override
            public double loss() {
                return model.score();
            }
        };
    }
}

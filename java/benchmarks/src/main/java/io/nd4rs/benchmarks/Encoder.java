package io.nd4rs.benchmarks;

import java.util.LinkedHashMap;
import java.util.Map;
import org.nd4j.autodiff.listeners.At;
import org.nd4j.autodiff.listeners.BaseListener;
import org.nd4j.autodiff.listeners.Loss;
import org.nd4j.autodiff.listeners.Operation;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.MultiDataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

/** A classifier of texts with MiniLM's sizes, written with SameDiff's ordinary ops. Its table of tokens is frozen. */
final class Encoder implements Network {
    static final int VOCABULARY = 30_522;
    static final int LENGTH = 128;
    static final int CLASSES = 10;

    private static final int LAYERS = 6;
    private static final int WIDTH = 384;
    private static final int HEADS = 12;
    private static final int HIDDEN = 4 * WIDTH;

    private static final String TOKENS = "tokens";
    private static final String LABELS = "labels";
    private static final String PROBABILITIES = "probabilities";

    private final SameDiff graph = SameDiff.create();
    private final Map<String, SDVariable> weights = new LinkedHashMap<>();
    private double loss;

    Encoder() {
        Nd4j.getRandom().setSeed(1);
        SDVariable table = note(graph.constant("table_W", Nd4j.randn(DataType.FLOAT, VOCABULARY, WIDTH)));
        SDVariable places = variable("places_W", Nd4j.randn(DataType.FLOAT, LENGTH, WIDTH));
        SDVariable x = graph.gather(table, graph.placeHolder(TOKENS, DataType.INT64, -1, LENGTH), 0)
                .add(places)
                .reshape(-1, WIDTH);
        for (int layer = 0; layer < LAYERS; layer++) {
            x = normalised(x.add(attention(x)));
            x = normalised(x.add(linear(gelu(linear(x, WIDTH, HIDDEN)), HIDDEN, WIDTH)));
        }
        SDVariable logits = linear(x.reshape(-1, LENGTH, WIDTH).mean(1), WIDTH, CLASSES);
        graph.nn.softmax(PROBABILITIES, logits, -1);
        graph.loss.softmaxCrossEntropy(graph.placeHolder(LABELS, DataType.FLOAT, -1, CLASSES), logits, null);
        graph.setTrainingConfig(TrainingConfig.builder()
                .updater(new Adam(1e-4))
                .dataSetFeatureMapping(TOKENS)
                .dataSetLabelMapping(LABELS)
                .build());
        graph.addListeners(new LossListener());
    }

    private SDVariable attention(SDVariable x) {
        SDVariable queries = heads(x).permute(0, 2, 1, 3);
        SDVariable keys = heads(x).permute(0, 2, 3, 1);
        SDVariable values = heads(x).permute(0, 2, 1, 3);
        SDVariable scores = graph.mmul(queries, keys).div(Math.sqrt((double) WIDTH / HEADS));
        SDVariable mixed = graph.mmul(graph.nn.softmax(scores, -1), values);
        return linear(mixed.permute(0, 2, 1, 3).reshape(-1, WIDTH), WIDTH, WIDTH);
    }

    private SDVariable heads(SDVariable x) {
        return linear(x, WIDTH, WIDTH).reshape(-1, LENGTH, HEADS, WIDTH / HEADS);
    }

    /** The exact one, as BERT has. ND4J's own two are approximations. */
    private SDVariable gelu(SDVariable x) {
        return x.mul(0.5).mul(graph.math.erf(x.div(Math.sqrt(2))).add(1.0));
    }

    private SDVariable linear(SDVariable x, int inputs, int outputs) {
        String layer = "linear" + weights.size();
        INDArray start = Nd4j.randn(DataType.FLOAT, inputs, outputs).divi(Math.sqrt(inputs));
        return graph.nn.linear(x, variable(layer + "_W", start), variable(layer + "_b", noise(outputs)));
    }

    private SDVariable normalised(SDVariable x) {
        String layer = "norm" + weights.size();
        SDVariable gain = variable(layer + "_gamma", noise(WIDTH).addi(1));
        return graph.nn.layerNorm(x, gain, variable(layer + "_beta", noise(WIDTH)), false, 1);
    }

    /** With plain ones and zeros, the comparison with PyTorch would not notice a gain or a bias that is left out. */
    private static INDArray noise(int length) {
        return Nd4j.randn(DataType.FLOAT, length).muli(0.1);
    }

    private SDVariable variable(String name, INDArray start) {
        return note(graph.var(name, start));
    }

    private SDVariable note(SDVariable variable) {
        weights.put(variable.name(), variable);
        return variable;
    }

    @Override
    public Map<String, INDArray> weights() {
        Map<String, INDArray> arrays = new LinkedHashMap<>();
        weights.forEach((name, variable) -> arrays.put(name, variable.getArr()));
        return arrays;
    }

    @Override
    public long parameterCount() {
        return weights.values().stream()
                .filter(variable -> !variable.isConstant())
                .mapToLong(variable -> variable.getArr().length())
                .sum();
    }

    @Override
    public INDArray output(DataSet batch) {
        return graph.outputSingle(Map.of(TOKENS, batch.getFeatures()), PROBABILITIES);
    }

    @Override
    public void fit(DataSet batch) {
        graph.fit(batch);
    }

    @Override
    public double loss() {
        return loss;
    }

    /** The history of a fit to one batch has no loss. */
    private final class LossListener extends BaseListener {
        @Override
        public boolean isActive(Operation operation) {
            return operation == Operation.TRAINING;
        }

        @Override
        public void iterationDone(SameDiff trained, At at, MultiDataSet batch, Loss last) {
            loss = last.totalLoss();
        }
    }
}

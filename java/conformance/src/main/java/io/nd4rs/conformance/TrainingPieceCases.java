package io.nd4rs.conformance;

import static io.nd4rs.conformance.Suite.REALS;
import static io.nd4rs.conformance.TrainingCases.CLASSES;
import static io.nd4rs.conformance.TrainingCases.EXAMPLES;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.PReLULayer;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.conf.layers.recurrent.SimpleRnn;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.activations.impl.ActivationIdentity;
import org.nd4j.linalg.activations.impl.ActivationSigmoid;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.GradientUpdater;
import org.nd4j.linalg.learning.config.AMSGrad;
import org.nd4j.linalg.learning.config.AdaBelief;
import org.nd4j.linalg.learning.config.AdaDelta;
import org.nd4j.linalg.learning.config.AdaGrad;
import org.nd4j.linalg.learning.config.AdaMax;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.learning.config.IUpdater;
import org.nd4j.linalg.learning.config.Nadam;
import org.nd4j.linalg.learning.config.Nesterovs;
import org.nd4j.linalg.learning.config.NoOp;
import org.nd4j.linalg.learning.config.RmsProp;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.linalg.lossfunctions.ILossFunction;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;
import org.nd4j.linalg.lossfunctions.impl.LossBinaryXENT;
import org.nd4j.linalg.lossfunctions.impl.LossFMeasure;
import org.nd4j.linalg.lossfunctions.impl.LossL1;
import org.nd4j.linalg.lossfunctions.impl.LossL2;
import org.nd4j.linalg.lossfunctions.impl.LossMAE;
import org.nd4j.linalg.lossfunctions.impl.LossMCXENT;
import org.nd4j.linalg.lossfunctions.impl.LossMSE;
import org.nd4j.linalg.lossfunctions.impl.LossMSLE;
import org.nd4j.linalg.lossfunctions.impl.LossMixtureDensity;
import org.nd4j.linalg.lossfunctions.impl.LossMultiLabel;
import org.nd4j.linalg.lossfunctions.impl.LossNegativeLogLikelihood;

/** Every updater and loss of nd4j-api, and the layers that are built from them and from small ops. */
final class TrainingPieceCases {
    private static final int STEPS = 5;
    /** For the losses that make FLOAT arrays of their own. */
    private static final List<DataType> SINGLE = List.of(DataType.FLOAT);

    private TrainingPieceCases() {}

    static void addTo(Suite suite) {
        for (IUpdater updater : List.of(
                new Sgd(0.1),
                new Nesterovs(0.1, 0.9),
                new AdaGrad(0.1),
                new RmsProp(0.01),
                new AdaDelta(),
                new Adam(0.01),
                new Nadam(0.01),
                new AdaMax(0.01),
                new AMSGrad(0.01),
                new NoOp())) {
            suite.program(
                    "MLP with " + updater.getClass().getSimpleName(),
                    1e-4,
                    () -> mlp(updater, new DenseLayer.Builder().nOut(6).build()));
        }
        suite.program("AdaBelief", 1e-5, TrainingPieceCases::adaBelief);
        for (Activation activation : Activation.values()) {
            suite.program(
                    "MLP with " + activation,
                    1e-4,
                    () -> mlp(
                            new Sgd(0.1),
                            new DenseLayer.Builder()
                                    .nOut(6)
                                    .activation(activation)
                                    .build()));
        }
        suite.expect(
                "MLP with RRELU .*",
                in -> mlp(
                        new Sgd(0.1),
                        new DenseLayer.Builder()
                                .nOut(6)
                                .activation(new IntendedRRelu())
                                .build()));
        suite.program(
                "MLP with PReLU",
                1e-4,
                () -> mlp(new Sgd(0.1), new PReLULayer.Builder().inputShape(5).build()));
        suite.program("LSTM", 1e-4, () -> recurrent(new LSTM.Builder().nOut(6).build(), false));
        suite.program(
                "LSTM with masks",
                1e-4,
                () -> recurrent(new LSTM.Builder().nOut(6).build(), true));
        suite.program(
                "SimpleRnn",
                1e-4,
                () -> recurrent(new SimpleRnn.Builder().nOut(6).build(), true));
        losses(suite);
    }

    private static Object mlp(IUpdater updater, Layer hidden) {
        return TrainingCases.trained(
                TrainingCases.settings()
                        .updater(updater)
                        .list(hidden, TrainingCases.softmaxOutput())
                        .setInputType(InputType.feedForward(5))
                        .build(),
                new DataSet(Nd4j.randn(EXAMPLES, 5), TrainingCases.oneHot(EXAMPLES, CLASSES)));
    }

    /** AdaBelief fails in its own Java when DL4J gives it a flat state, so this one gets its state by name. */
    private static Object adaBelief() {
        Map<String, INDArray> state = Map.of("M", Nd4j.zeros(1, 7), "S", Nd4j.zeros(1, 7));
        GradientUpdater<?> updater = new AdaBelief(0.01).instantiate(state, true);
        List<INDArray> steps = new ArrayList<>();
        for (int step = 0; step < STEPS; step++) {
            steps.add(Nd4j.randn(1, 7));
            updater.applyUpdater(steps.get(step), step, 0);
        }
        return steps;
    }

    private static Object recurrent(Layer layer, boolean isMasked) {
        Layer output = new RnnOutputLayer.Builder(LossFunction.MCXENT)
                .nOut(CLASSES)
                .activation(Activation.SOFTMAX)
                .build();
        INDArray labels = TrainingCases.oneHot(EXAMPLES * STEPS, CLASSES)
                .reshape(EXAMPLES, STEPS, CLASSES)
                .permute(0, 2, 1);
        INDArray mask = isMasked ? Nd4j.rand(EXAMPLES, STEPS).gt(0.2).castTo(DataType.FLOAT) : null;
        return TrainingCases.trained(
                TrainingCases.settings()
                        .list(layer, output)
                        .setInputType(InputType.recurrent(4))
                        .build(),
                new DataSet(Nd4j.randn(new long[] {EXAMPLES, 4, STEPS}), labels, mask, mask));
    }

    /** The losses that DL4J's enum does not name, and the weighted forms of those that it does. */
    private static void losses(Suite suite) {
        Map<String, Function<INDArray, ILossFunction>> losses = new LinkedHashMap<>();
        losses.put("XENT", LossBinaryXENT::new);
        losses.put("MCXENT", LossMCXENT::new);
        losses.put("NLL", LossNegativeLogLikelihood::new);
        losses.put("L1", LossL1::new);
        losses.put("L2", LossL2::new);
        losses.put("MAE", LossMAE::new);
        losses.put("MSE", LossMSE::new);
        losses.put("MSLE", LossMSLE::new);
        losses.put("multi-label", weights -> new LossMultiLabel());
        losses.put("F-measure", weights -> new LossFMeasure(2));
        losses.forEach((name, loss) -> suite.arrayOp(
                "loss " + name,
                name.equals("F-measure") ? SINGLE : REALS,
                in -> scored(
                        loss.apply(in.positive(1, 2).dup()),
                        new ActivationSigmoid(),
                        TrainingCases.oneHot(EXAMPLES, 2).castTo(in.type),
                        in.any(EXAMPLES, 2))));
        suite.arrayOp(
                "loss of a mixture",
                SINGLE,
                in -> scored(
                        LossMixtureDensity.builder().gaussians(2).labelWidth(2).build(),
                        new ActivationIdentity(),
                        in.any(EXAMPLES, 2),
                        in.positive(EXAMPLES, 8).divi(4)));
    }

    private static Object scored(ILossFunction loss, IActivation activation, INDArray labels, INDArray outputs) {
        return List.of(
                loss.computeScore(labels, outputs, activation, null, true),
                loss.computeGradient(labels, outputs, activation, null));
    }
}

package io.nd4rs.ecosystem;

import java.util.List;
import java.util.concurrent.Phaser;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.optimize.api.BaseTrainingListener;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * Holds {@code ParallelWrapper}'s workers together. Its first worker trains the original network, and left alone may change
 * it before the second has made its copy.
 */
final class InStep extends BaseTrainingListener {
    private final Phaser workers;

    InStep(int count) {
        workers = new Phaser(count);
    }

    @Override
    public void onForwardPass(Model model, List<INDArray> activations) {
        workers.arriveAndAwaitAdvance();
    }
}

package io.nd4rs.internal.dl4j;

import io.nd4rs.internal.exec.Caller;
import io.nd4rs.internal.exec.OpCall;
import io.nd4rs.internal.exec.OpTable;
import java.util.Map;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.gradient.DefaultGradient;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.layers.normalization.BatchNormalizationHelper;
import org.deeplearning4j.nn.params.BatchNormalizationParamInitializer;
import org.deeplearning4j.nn.workspace.ArrayType;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Runs batch norm without the centred and the normalised copy of the batch that DL4J keeps. Like DL4J, backprop goes by the
 * mean and variance that the forward pass used. DL4J updates the running ones itself, from {@link #getMeanCache} and
 * {@link #getVarCache}.
 *
 * <p>Whoever ran the forward pass must run the backward one, since the other holds what an earlier batch left.
 */
public class RustBatchNormalizationHelper extends RustHelper implements BatchNormalizationHelper {
    private static final long serialVersionUID = 1;

    /** Who ran the last forward pass, and with which statistics. */
    private enum Forward {
        BY_DL4J,
        WITH_BATCH_STATISTICS,
        WITH_RUNNING_STATISTICS
    }

    private Forward last = Forward.BY_DL4J;

    /** Outside any workspace. The variance is the biased one. */
    private INDArray mean;

    private INDArray variance;

    protected RustBatchNormalizationHelper() {}

    /** DL4J's own forward pass ignores a locked gamma unless beta is set too, and its backprop does not. */
    @Override
    public boolean checkSupported(double epsilon, boolean isLocked) {
        return !isLocked;
    }

    @Override
    public INDArray preOutput(
            INDArray x,
            boolean training,
            long[] shape,
            INDArray gamma,
            INDArray beta,
            INDArray runningMean,
            INDArray runningVariance,
            double decay,
            double epsilon,
            CNN2DFormat format,
            LayerWorkspaceMgr workspaces) {
        last = Forward.BY_DL4J;
        // DL4J passes a matrix as [examples, channels, 1, 1], whatever the format.
        if (!accepts(x) || x.size(channelAxis(format)) != runningMean.length() || !Caller.isBatchNormActivation()) {
            return null;
        }
        try {
            if (mean == null) {
                mean = Nd4j.createUninitializedDetached(x.dataType(), runningMean.shape());
                variance = Nd4j.createUninitializedDetached(x.dataType(), runningMean.shape());
            }
            INDArray output =
                    workspaces.createUninitialized(ArrayType.ACTIVATIONS, x.dataType(), x.shape(), x.ordering());
            if (training) {
                call("batchnorm_training", epsilon, format, x, gamma, beta).into(output, mean, variance);
            } else {
                mean.assign(runningMean);
                variance.assign(runningVariance);
                call("batchnorm", epsilon, format, x, mean, variance, gamma, beta)
                        .into(output);
            }
            last = training ? Forward.WITH_BATCH_STATISTICS : Forward.WITH_RUNNING_STATISTICS;
            return output;
        } catch (OutOfMemoryError e) {
            mean = null;
            throw passedOnByDl4j(e);
        }
    }

    @Override
    public Pair<Gradient, INDArray> backpropGradient(
            INDArray x,
            INDArray outputGradient,
            long[] shape,
            INDArray gamma,
            INDArray beta,
            INDArray gammaGradient,
            INDArray betaGradient,
            double epsilon,
            CNN2DFormat format,
            LayerWorkspaceMgr workspaces) {
        if (last == Forward.BY_DL4J || x.rank() != 4) {
            return null;
        }
        try {
            INDArray inputGradient = workspaces.createUninitialized(
                    ArrayType.ACTIVATION_GRAD, x.dataType(), x.shape(), outputGradient.ordering());
            call("batchnorm_training_bp", epsilon, format, x, mean, variance, gamma, beta, outputGradient)
                    .into(inputGradient, gammaGradient, betaGradient);
            if (last == Forward.WITH_RUNNING_STATISTICS) {
                // The running statistics move towards the batch's, even after a pass that did not use those.
                takeStatisticsOf(x, format);
            }
            Gradient gradient = new DefaultGradient();
            gradient.setGradientFor(BatchNormalizationParamInitializer.GAMMA, gammaGradient);
            gradient.setGradientFor(BatchNormalizationParamInitializer.BETA, betaGradient);
            return new Pair<>(gradient, inputGradient);
        } catch (OutOfMemoryError e) {
            throw passedOnByDl4j(e);
        }
    }

    @Override
    public INDArray getMeanCache(DataType type) {
        return mean;
    }

    @Override
    public INDArray getVarCache(DataType type) {
        return variance;
    }

    @Override
    public Map<String, Long> helperMemoryUse() {
        return mean == null
                ? Map.of()
                : Map.of("statistics", 2 * mean.length() * mean.dataType().width());
    }

    private void takeStatisticsOf(INDArray x, CNN2DFormat format) {
        OpCall.of(OpTable.named("moments"), x)
                .ints(format == CNN2DFormat.NCHW ? new long[] {0, 2, 3} : new long[] {0, 1, 2})
                .into(mean, variance);
    }

    /** The two ones say that there is a gamma and a beta. */
    private static OpCall call(String op, double epsilon, CNN2DFormat format, INDArray... inputs) {
        return OpCall.of(OpTable.named(op), inputs)
                .ints(1, 1, channelAxis(format))
                .floats(epsilon);
    }

    private static int channelAxis(CNN2DFormat format) {
        return format == CNN2DFormat.NCHW ? 1 : 3;
    }

    /** DL4J takes any error without these words for a fault of the helper, which it then gives up for good. */
    private static OutOfMemoryError passedOnByDl4j(OutOfMemoryError cause) {
        OutOfMemoryError error = new OutOfMemoryError("Failed to allocate for batch norm: " + cause.getMessage());
        error.initCause(cause);
        return error;
    }
}

package io.nd4rs.internal.samediff;

import java.util.List;
import java.util.Map;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.imports.converters.ImportClassMapping;
import org.nd4j.linalg.api.ops.impl.image.ResizeBilinear;
import org.nd4j.linalg.api.ops.impl.layers.convolution.Col2Im;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.LSTMLayer;
import org.nd4j.linalg.api.ops.impl.loss.CtcLoss;
import org.nd4j.linalg.api.ops.impl.shape.CreateView;
import org.nd4j.linalg.api.ops.impl.transforms.custom.LogSoftMax;
import org.nd4j.linalg.api.ops.impl.transforms.custom.Svd;
import org.nd4j.linalg.api.ops.impl.transforms.gradient.LeakyReLUDerivative;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.Set;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.CopyOp;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.FModOp;
import org.nd4j.linalg.api.ops.impl.transforms.same.Max;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Mish;

/** Subclasses for the ops whose own classes do not survive being copied or loaded. Files hold only names, so they do not change. */
public final class OpClasses {
    private OpClasses() {}

    static synchronized void register() {
        List<DifferentialFunction> prototypes = List.of(
                new CreateView(),
                new CtcLoss(),
                new LoadableLstmLayer(),
                new LoadableLogSoftMax(),
                new LoadableResizeBilinear(),
                new LoadableCol2Im(),
                new LoadableSvd(),
                new LegacySettings.VariancePrototype());
        for (DifferentialFunction op : prototypes) {
            ImportClassMapping.getOpNameMapping().put(op.opName(), op);
        }
        for (DifferentialFunction op :
                List.of(new CopyOp(), new FModOp(), new LeakyReLUDerivative(), new Max(), new Mish(), new Set())) {
            ImportClassMapping.getOpNameMapping().put(op.opName(), new Unnumbered(op.opName()));
        }
    }

    /** The superclass looks its inputs up before a loaded graph has connected them, and needs them only for its own gradient. */
    public static final class LoadableLstmLayer extends LSTMLayer {
        @Override
        public void configureWithSameDiff(SameDiff graph) {
            setSameDiff(graph);
        }
    }

    /** The superclass throws on a property that only repeats an argument. So do those of the next two. */
    public static final class LoadableLogSoftMax extends LogSoftMax {
        @Override
        public void setPropertiesForFunction(Map<String, Object> properties) {}
    }

    public static final class LoadableResizeBilinear extends ResizeBilinear {
        @Override
        public void setPropertiesForFunction(Map<String, Object> properties) {}
    }

    public static final class LoadableCol2Im extends Col2Im {
        @Override
        public void setPropertiesForFunction(Map<String, Object> properties) {}

        @Override
        public Map<String, Object> propertiesForFunction() {
            return Map.of();
        }
    }

    /** The superclass forgets whether it has singular vectors. */
    public static final class LoadableSvd extends Svd {
        @Override
        public void setPropertiesForFunction(Map<String, Object> properties) {}

        @Override
        public int getNumOutputs() {
            return numIArguments() > 1 && getIArgument(1) != 0 ? 3 : 1;
        }
    }

    /** Stands for a legacy op that SameDiff cannot write, or reads back as another op. Its error then names the op. */
    private static final class Unnumbered extends CopyOp {
        private final String name;

        Unnumbered(String name) {
            this.name = name;
        }

        @Override
        public String opName() {
            return name;
        }

        @Override
        public int opNum() {
            throw new UnsupportedOperationException(
                    "SameDiff cannot save or differentiate a graph with the op " + name);
        }
    }
}

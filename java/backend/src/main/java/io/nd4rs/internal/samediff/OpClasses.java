package io.nd4rs.internal.samediff;

import io.nd4rs.internal.exec.Nd4jRelease;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.imports.converters.ImportClassMapping;
import org.nd4j.linalg.api.ops.impl.image.ResizeBilinear;
import org.nd4j.linalg.api.ops.impl.layers.convolution.Col2Im;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.PaddingMode;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.LSTMLayer;
import org.nd4j.linalg.api.ops.impl.loss.CtcLoss;
import org.nd4j.linalg.api.ops.impl.shape.CreateView;
import org.nd4j.linalg.api.ops.impl.shape.Repeat;
import org.nd4j.linalg.api.ops.impl.transforms.custom.LogSoftMax;
import org.nd4j.linalg.api.ops.impl.transforms.custom.Svd;
import org.nd4j.linalg.api.ops.impl.transforms.gradient.LeakyReLUDerivative;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.Set;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.CopyOp;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.FModOp;
import org.nd4j.linalg.api.ops.impl.transforms.same.Max;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Mish;

/** Tells SameDiff how to read back the ops whose own classes fail at that, in loading or in copying. Files do not change. */
public final class OpClasses {
    private OpClasses() {}

    static synchronized void register() {
        List<DifferentialFunction> prototypes = List.of(
                new CtcLoss(),
                new OnnxOperator(),
                new LstmLayerReader(),
                new LogSoftMaxReader(),
                new ResizeBilinearReader(),
                new Col2ImReader(),
                new SvdReader(),
                new RepeatReader(),
                new LegacySettings.VariancePrototype());
        for (DifferentialFunction op : prototypes) {
            ImportClassMapping.getOpNameMapping().put(op.opName(), op);
        }
        if (Nd4jRelease.M2_1.isReached()) {
            CreateView view = new CreateView();
            ImportClassMapping.getOpNameMapping().put(view.opName(), view);
        }
        for (DifferentialFunction op :
                List.of(new CopyOp(), new FModOp(), new LeakyReLUDerivative(), new Max(), new Mish(), new Set())) {
            ImportClassMapping.getOpNameMapping().put(op.opName(), new Unnumbered(op.opName()));
        }
    }

    /** Puts an op of the reader's superclass in its place, since {@code OpValidation} wants a loaded op to keep its class. */
    private static void handOver(DifferentialFunction reader, DifferentialFunction heir, SameDiff graph) {
        for (Field field : FieldUtils.getAllFieldsList(heir.getClass())) {
            if (!Modifier.isStatic(field.getModifiers())) {
                Originals.copyField(field, reader, heir);
            }
        }
        graph.getOps().get(reader.getOwnName()).setOp(heir);
    }

    /** The superclass looks its inputs up before a loaded graph has connected them, and needs them only for its own gradient. */
    public static final class LstmLayerReader extends LSTMLayer {
        @Override
        public void configureWithSameDiff(SameDiff graph) {
            handOver(this, new LSTMLayer(), graph);
        }
    }

    /** The superclass throws on a property that only repeats an argument. So does that of the next class. */
    public static final class LogSoftMaxReader extends LogSoftMax {
        @Override
        public void setPropertiesForFunction(Map<String, Object> properties) {}

        @Override
        public void configureWithSameDiff(SameDiff graph) {
            handOver(this, new LogSoftMax(), graph);
        }
    }

    public static final class ResizeBilinearReader extends ResizeBilinear {
        @Override
        public void setPropertiesForFunction(Map<String, Object> properties) {}

        @Override
        public void configureWithSameDiff(SameDiff graph) {
            handOver(this, new ResizeBilinear(), graph);
        }
    }

    /** The superclass writes its padding mode as a name, and reads it as a number. */
    public static final class Col2ImReader extends Col2Im {
        @Override
        public void setPropertiesForFunction(Map<String, Object> properties) {
            Map<String, Object> readable = new HashMap<>(properties);
            readable.computeIfPresent("paddingMode", (key, name) -> PaddingMode.valueOf(name.toString()).index);
            super.setPropertiesForFunction(readable);
        }

        @Override
        public void configureWithSameDiff(SameDiff graph) {
            handOver(this, new Col2Im(), graph);
        }
    }

    /** The superclass forgets whether it has singular vectors, and so how many outputs. */
    public static final class SvdReader extends Svd {
        @Override
        public void setPropertiesForFunction(Map<String, Object> properties) {}

        @Override
        public void configureWithSameDiff(SameDiff graph) {
            setValueFor(FieldUtils.getField(Svd.class, "computeUv", true), numIArguments() > 1 && getIArgument(1) != 0);
            handOver(this, new Svd(), graph);
        }
    }

    /** A file lacks the superclass's axis. Clearing the mark tells the repair of this op that the field's 0 means nothing. */
    public static final class RepeatReader extends Repeat {
        @Override
        public void configureWithSameDiff(SameDiff graph) {
            setOwnNameSetWithDefault(false);
            handOver(this, new Repeat(), graph);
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

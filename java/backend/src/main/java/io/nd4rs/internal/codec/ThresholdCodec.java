package io.nd4rs.internal.codec;

import io.nd4rs.internal.buffer.RustBuffer;
import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.compression.CompressionType;
import org.nd4j.linalg.exception.ND4JIllegalStateException;

/** The codecs whose payload is a threshold message. They differ in how they choose the threshold. */
public abstract class ThresholdCodec extends Codec {
    /** Shared by all threads, as the codec is. */
    private volatile double setting;

    private final double settingBound;

    private ThresholdCodec(String name, double setting, double settingBound) {
        super(name, CompressionType.LOSSY);
        this.setting = setting;
        this.settingBound = settingBound;
    }

    /** THRESHOLD: the setting is the threshold. */
    public static final class Fixed extends ThresholdCodec {
        public Fixed() {
            super("THRESHOLD", 1e-3, Float.MAX_VALUE);
        }

        @Override
        INDArray message(INDArray values, double threshold) {
            return Messages.thresholdEncode(values, threshold, 0, Integer.MAX_VALUE, null);
        }
    }

    /** FTHRESHOLD: the setting is how far below the largest magnitude the threshold lies, as a fraction of it. */
    public static final class Flexible extends ThresholdCodec {
        public Flexible() {
            super("FTHRESHOLD", 0.1, 1);
        }

        @Override
        INDArray message(INDArray values, double fraction) {
            return flexibleMessage(values, fraction, Integer.MAX_VALUE);
        }
    }

    static INDArray flexibleMessage(INDArray values, double fraction, int mostEntries) {
        float cut = Messages.flexibleCut(values, fraction);
        // A cut of 0 would list every element, and add nothing to any.
        return Messages.thresholdEncode(values, cut, 0, cut > 0 ? mostEntries : 0, null);
    }

    abstract INDArray message(INDArray values, double currentSetting);

    /** Takes one number, of which the sign is ignored. */
    @Override
    public final void configure(Object... settings) {
        boolean isNumber = settings != null && settings.length > 0 && settings[0] instanceof Number;
        double magnitude = isNumber ? Math.abs(((Number) settings[0]).doubleValue()) : Double.NaN;
        if (Double.isNaN(magnitude) || magnitude >= settingBound) {
            throw new ND4JIllegalStateException(
                    getDescriptor() + " needs a number below " + settingBound + ", not " + Arrays.toString(settings));
        }
        setting = magnitude;
    }

    @Override
    final boolean leavesResidual() {
        return true;
    }

    @Override
    final boolean decodes(String codec) {
        return isOne(codec);
    }

    static boolean isOne(String codec) {
        return "THRESHOLD".equals(codec) || "FTHRESHOLD".equals(codec);
    }

    @Override
    final DataBuffer encode(RustBuffer source) {
        return message(Payloads.asVector(source), setting).data();
    }

    @Override
    final RustBuffer decode(DataBuffer compressed, DataType type) {
        RustBuffer words = Payloads.of(compressed, DataType.INT32);
        if (words.length() < Messages.HEADER_WORDS || words.getInt(1) != compressed.length()) {
            throw new ND4JIllegalStateException(
                    "The payload is not a threshold message for " + compressed.length() + " elements");
        }
        RustBuffer restored = RustBuffer.allocate(type, compressed.length(), true, null);
        Messages.thresholdDecode(Payloads.asVector(words), Payloads.asVector(restored));
        return restored;
    }
}

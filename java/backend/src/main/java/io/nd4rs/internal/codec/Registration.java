package io.nd4rs.internal.codec;

import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import org.nd4j.linalg.compression.BasicNDArrayCompressor;
import org.nd4j.linalg.compression.NDArrayCompressor;
import org.slf4j.LoggerFactory;

/**
 * Puts this backend's codecs in place of ND4J's own. Of the services with one name, ND4J keeps the last on the class
 * path, and nd4j-native-api's NOOP loses data. ND4J offers no way to choose, so this reaches into its map.
 */
public final class Registration {
    private Registration() {}

    /** Leaves alone any codec that is the program's own. */
    public static void replaceUpstreamCodecs() {
        try {
            Field field = BasicNDArrayCompressor.class.getDeclaredField("codecs");
            field.setAccessible(true);
            @SuppressWarnings("unchecked")
            Map<String, NDArrayCompressor> codecs =
                    (Map<String, NDArrayCompressor>) field.get(BasicNDArrayCompressor.getInstance());
            for (Codec ours : ourCodecs()) {
                codecs.merge(ours.getDescriptor(), ours, (loaded, unused) -> isUpstream(loaded) ? ours : loaded);
            }
        } catch (ReflectiveOperationException | RuntimeException e) {
            LoggerFactory.getLogger(Registration.class)
                    .warn("Where two codecs have one name, the last on the class path will be used", e);
        }
    }

    /** ND4J's default is FLOAT16, which rounds, and turns 70,000 into infinity. */
    public static void makeDefaultLossless() {
        BasicNDArrayCompressor compressor = BasicNDArrayCompressor.getInstance();
        if (compressor.getDefaultCompression().equals("FLOAT16")) {
            compressor.setDefaultCompression("GZIP");
        }
    }

    private static boolean isUpstream(NDArrayCompressor codec) {
        return codec.getClass().getName().startsWith("org.nd4j.");
    }

    /** The same as in META-INF/services, of which a carelessly merged jar may have kept only another library's. */
    private static List<Codec> ourCodecs() {
        return List.of(
                new GzipCodec(),
                new RawCodec(),
                new ThresholdCodec.Fixed(),
                new ThresholdCodec.Flexible(),
                new NarrowingCodec.Float16(),
                new NarrowingCodec.Float8(),
                new NarrowingCodec.Int16(),
                new NarrowingCodec.Int8(),
                new NarrowingCodec.Uint8());
    }
}

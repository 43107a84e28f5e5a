package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.bytedeco.javacpp.BytePointer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.common.util.SerializationUtils;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.compression.BasicNDArrayCompressor;
import org.nd4j.linalg.compression.CompressedDataBuffer;
import org.nd4j.linalg.compression.CompressionDescriptor;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.serde.binary.BinarySerde;

class CompressorTest {
    static final List<String> CODECS =
            List.of("GZIP", "NOOP", "THRESHOLD", "FTHRESHOLD", "FLOAT16", "FLOAT8", "INT16", "INT8", "UINT8");

    private static final List<DataType> REALS =
            List.of(DataType.FLOAT16, DataType.BFLOAT16, DataType.FLOAT, DataType.DOUBLE);

    private final BasicNDArrayCompressor compressor = Nd4j.getCompressor();

    @BeforeEach
    void chooseSettingsThatLoseNothingOfThePattern() {
        compressor.getCompressor("THRESHOLD").configure(3);
        compressor.getCompressor("FTHRESHOLD").configure(0);
    }

    @AfterEach
    void restoreTheDefaultSettings() {
        compressor.getCompressor("THRESHOLD").configure(1e-3);
        compressor.getCompressor("FTHRESHOLD").configure(0.1);
    }

    private static INDArray pattern(DataType type) {
        return Nd4j.createFromArray(new double[][] {{3, 0, 3}, {3, 0, 0}}).castTo(type);
    }

    private static ByteBuffer payload(INDArray compressed) {
        return compressed.data().addressPointer().asByteBuffer().order(ByteOrder.nativeOrder());
    }

    private static INDArray writtenAndRead(INDArray array) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Nd4j.write(bytes, array);
        return Nd4j.read(new ByteArrayInputStream(bytes.toByteArray()));
    }

    private static INDArray throughBinarySerde(INDArray array) {
        return BinarySerde.toArray(BinarySerde.toByteBuffer(array));
    }

    private void assertRestores(INDArray expected, INDArray compressed) {
        assertTrue(compressed.isCompressed());
        INDArray restored = compressor.decompress(compressed);
        assertEquals(expected.dataType(), restored.dataType());
        assertArrayEquals(expected.shape(), restored.shape());
        assertArrayEquals(
                expected.dup('c').data().asDouble(), restored.dup('c').data().asDouble());
    }

    @ParameterizedTest
    @FieldSource("CODECS")
    void everyTypeAndLayoutSurvivesEveryWayOfCopying(String codec) throws IOException {
        for (DataType type : REALS) {
            INDArray strided = Nd4j.ones(type, 2, 6).get(all(), interval(0, 2, 6));
            INDArray shifted = Nd4j.ones(type, 4, 3).get(interval(1, 3), all());
            for (INDArray array : List.of(
                    pattern(type),
                    pattern(type).dup('f'),
                    strided.assign(pattern(type)),
                    shifted.assign(pattern(type)),
                    Nd4j.scalar(type, 3))) {
                INDArray expected = array.dup();
                INDArray compressed = compressor.compress(array, codec);
                assertRestores(expected, compressed.dup(compressed.ordering()));
                assertRestores(expected, writtenAndRead(throughBinarySerde(compressed)));
                assertRestores(expected, throughBinarySerde(writtenAndRead(compressed)));
                assertEquals(expected, SerializationUtils.deserialize(SerializationUtils.toByteArray(compressed)));
                assertRestores(expected, compressed);
                assertEquals(codec.endsWith("THRESHOLD") ? Nd4j.zeros(type, expected.shape()) : expected, array);
            }
        }
    }

    @ParameterizedTest
    @FieldSource("CODECS")
    void anArrayIsCompressedInPlaceUntilItIsUsed(String codec) {
        INDArray array = pattern(DataType.DOUBLE);
        compressor.compressi(array, "GZIP");
        compressor.compressi(array, codec);
        assertRestores(pattern(DataType.DOUBLE), array);
        assertEquals(9, array.sumNumber().doubleValue());
        assertFalse(array.isCompressed());
        assertThrows(UnsupportedOperationException.class, () -> compressor.compressi(array.getRow(0), codec));
        assertRestores(
                Nd4j.createFromArray(new float[][] {{0, 3}}),
                compressor.getCompressor(codec).compress(new float[] {0, 3}));
        assertTrue(compressor.compress(Nd4j.empty(DataType.FLOAT), codec).isEmpty());
    }

    @ParameterizedTest
    @FieldSource("CODECS")
    void onlyTheLosslessCodecsTakeIntegers(String codec) {
        for (DataType type : List.of(DataType.INT64, DataType.UINT8, DataType.BOOL)) {
            if (Set.of("GZIP", "NOOP").contains(codec)) {
                assertRestores(pattern(type), throughBinarySerde(compressor.compress(pattern(type), codec)));
            } else {
                assertThrows(ND4JIllegalStateException.class, () -> compressor.compress(pattern(type), codec));
            }
        }
    }

    @ParameterizedTest
    @FieldSource("CODECS")
    void aShortPayloadOrAFalseLengthIsRefused(String codec) {
        DataBuffer good = compressor.compress(pattern(DataType.FLOAT).data(), codec);
        CompressionDescriptor descriptor = ((CompressedDataBuffer) good).getCompressionDescriptor();
        for (long kept : new long[] {descriptor.getCompressedLength() - 1, descriptor.getCompressedLength() - 4, 0}) {
            DataBuffer cut =
                    new CompressedDataBuffer(new BytePointer(good.addressPointer()).capacity(kept), descriptor);
            assertThrows(ND4JIllegalStateException.class, () -> compressor.decompress(cut, DataType.FLOAT));
        }
        for (long claimed : new long[] {5, 7, -1, 1L << 40}) {
            descriptor.setNumberOfElements(claimed);
            DataBuffer mislabelled = new CompressedDataBuffer(good.addressPointer(), descriptor);
            assertThrows(ND4JIllegalStateException.class, () -> compressor.decompress(mislabelled, DataType.FLOAT));
        }
    }

    @Test
    void gzipTestsItsChecksumAndLeavesTheArrayCompressed() {
        INDArray compressed = compressor.compress(pattern(DataType.FLOAT), "GZIP");
        ByteBuffer payload = payload(compressed);
        payload.putInt(payload.limit() - 8, ~payload.getInt(payload.limit() - 8));
        assertThrows(ND4JIllegalStateException.class, () -> compressor.decompressi(compressed));
        assertTrue(compressed.isCompressed());
    }

    private float[] through(String codec, float... values) {
        return compressor
                .decompress(compressor.compress(Nd4j.createFromArray(values), codec))
                .toFloatVector();
    }

    @Test
    void narrowingSaturates() {
        float infinity = Float.POSITIVE_INFINITY;
        float[] values = {-1.9f, 300, -1e6f, infinity, Float.NaN};
        assertArrayEquals(new float[] {-1, 127, -128, 127, 0}, through("INT8", values));
        assertArrayEquals(new float[] {0, 255, 0, 255, 0}, through("UINT8", values));
        assertArrayEquals(new float[] {-1, 300, -32768, 32767, 0}, through("INT16", values));
        assertArrayEquals(new float[] {-1.875f, 15.5f, -15.5f, infinity, Float.NaN}, through("FLOAT8", values));
    }

    @Test
    void float16IsIeeeBinary16() {
        INDArray compressed = compressor.compress(Nd4j.createFromArray(1f, 65519f, 65520f, Float.NaN), "FLOAT16");
        short[] codes = new short[4];
        payload(compressed).asShortBuffer().get(codes);
        assertArrayEquals(new short[] {0x3C00, 0x7BFF, 0x7C00, 0x7FFF}, codes);
    }

    @Test
    void theDefaultLosesNothingOfAnyType() {
        double[] values = {70_000, 0.1, -1e300, Double.MIN_VALUE, Double.NaN};
        assertRestores(Nd4j.createFromArray(values).reshape(1, -1), compressor.compress(values));
        for (DataType type : List.of(DataType.FLOAT, DataType.DOUBLE, DataType.BFLOAT16, DataType.BOOL)) {
            INDArray array = Nd4j.createFromArray(values).castTo(type);
            INDArray expected = array.dup();
            assertRestores(expected, compressor.compress(array));
            compressor.compressi(array);
            assertRestores(expected, array);
        }
        long[] wide = {Long.MAX_VALUE, (1L << 53) + 1};
        assertArrayEquals(
                wide,
                compressor
                        .decompress(
                                compressor.compress(Nd4j.createFromArray(wide).data()), DataType.INT64)
                        .asLong());
    }

    @ParameterizedTest
    @ValueSource(strings = {"GZIP", "NOOP", "FLOAT16", "FLOAT8", "INT16", "INT8", "UINT8"})
    void whatIsCompressedStaysAsItIs(String codec) {
        float[] values = {70_000, 0.1f, -5.5f, 4};
        INDArray array = Nd4j.createFromArray(values);
        INDArray sharer = array.reshape(2, 2);
        compressor.compress(array, codec);
        compressor.compress(array.data(), codec);
        compressor.compress(sharer.getColumn(0), codec);
        compressor.compressi(Nd4j.create(array.data()), codec);
        assertArrayEquals(values, sharer.data().asFloat());
    }

    @Test
    void theFlexibleThresholdStoresItsCut() {
        compressor.getCompressor("FTHRESHOLD").configure(0.25);
        INDArray values = Nd4j.createFromArray(5.5f, -8f, 6f, 1f);
        INDArray compressed = compressor.compress(values, "FTHRESHOLD");
        int[] words = new int[payload(compressed).limit() / Integer.BYTES];
        payload(compressed).asIntBuffer().get(words);
        assertArrayEquals(new int[] {2, 4, Float.floatToIntBits(6), 0, -2, 3}, words);
        assertArrayEquals(new float[] {5.5f, -2, 0, 1}, values.toFloatVector());
        assertEquals(
                16, payload(compressor.compress(Nd4j.zeros(9), "FTHRESHOLD")).limit());
        for (Object setting : List.of(1, Double.NaN, "0.1")) {
            assertThrows(
                    ND4JIllegalStateException.class,
                    () -> compressor.getCompressor("FTHRESHOLD").configure(setting));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"first", "last", "absent"})
    void ourCodecsWinWhereverNd4jNativeApiIs(String place) throws Exception {
        List<String> entries = List.of(System.getProperty("java.class.path").split(File.pathSeparator, 0));
        String rival = entries.stream()
                .filter(entry -> entry.contains("nd4j-native-api"))
                .findFirst()
                .orElseThrow();
        String rest =
                entries.stream().filter(entry -> !entry.equals(rival)).collect(Collectors.joining(File.pathSeparator));
        String classPath = String.join(
                File.pathSeparator,
                place.equals("first")
                        ? List.of(rival, rest)
                        : place.equals("last") ? List.of(rest, rival) : List.of(rest));
        String output = ChildJvm.runOn(classPath, ListCodecs.class);
        CODECS.forEach(codec -> assertTrue(output.contains("[" + codec + " io.nd4rs.internal.codec 3.0]"), output));
    }

    static final class ListCodecs {
        /** Asks for the codecs before ND4J has a backend, as a program may. */
        public static void main(String[] args) {
            BasicNDArrayCompressor compressor = BasicNDArrayCompressor.getInstance();
            compressor.getCompressor("THRESHOLD").configure(3);
            compressor.getCompressor("FTHRESHOLD").configure(0);
            for (String codec : compressor.getAvailableCompressors()) {
                double value = compressor
                        .compress(Nd4j.createFromArray(3.0), codec)
                        .dup()
                        .getDouble(0);
                String home = compressor.getCompressor(codec).getClass().getPackageName();
                System.out.println("[" + codec + " " + home + " " + value + "]");
            }
        }
    }
}

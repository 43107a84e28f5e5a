package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.DataTypeEx;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.NDArrayFactory;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.NativeOps;
import org.nd4j.nativeblas.NativeOpsHolder;

/** {@code convertDataEx} and {@code NativeOps.convertTypes}. */
@SuppressWarnings("EnumOrdinal") // NativeOps names a format by its ordinal.
class ConvertDataTest {
    private static final float[] VALUES = {1.09375f, -2.5f, 300, 0.09375f};

    private final NDArrayFactory factory = Nd4j.getNDArrayFactory();
    private final NativeOps nativeOps = NativeOpsHolder.getInstance().getDeviceNativeOps();

    @ParameterizedTest
    @EnumSource(names = {"FLOAT8", "INT8", "UINT8", "FLOAT16", "INT16"})
    void everyWayGivesTheCodecsBytes(DataTypeEx format) {
        INDArray byCodec = Nd4j.getCompressor().compress(Nd4j.createFromArray(VALUES), format.name());
        INDArray array = factory.convertDataEx(DataTypeEx.FLOAT, Nd4j.createFromArray(VALUES), format);
        assertTrue(array.isCompressed());
        assertEquals(
                byCodec.data().pointer().asByteBuffer(), array.data().pointer().asByteBuffer());

        BytePointer bytes = new BytePointer(byCodec.data().pointer().capacity());
        nativeOps.convertTypes(null, DataTypeEx.FLOAT.ordinal(), new FloatPointer(VALUES), 4, format.ordinal(), bytes);
        assertEquals(byCodec.data().pointer().asByteBuffer(), bytes.asByteBuffer());

        double[] expected = Nd4j.getCompressor().decompress(byCodec).toDoubleVector();
        DataBuffer target = Nd4j.createBuffer(DataType.DOUBLE, 4, true);
        factory.convertDataEx(format, bytes, DataTypeEx.DOUBLE, target);
        assertArrayEquals(expected, target.asDouble());
        factory.convertDataEx(format, array, DataTypeEx.DOUBLE);
        assertFalse(array.isCompressed());
        assertEquals(DataType.DOUBLE, array.dataType());
        assertArrayEquals(expected, array.toDoubleVector());
    }

    @Test
    void oneNarrowFormatBecomesAnother() {
        DataBuffer wide = factory.convertDataEx(DataTypeEx.FLOAT, Nd4j.createBuffer(VALUES), DataTypeEx.UINT16);
        DataBuffer narrow = factory.convertDataEx(DataTypeEx.UINT16, wide, DataTypeEx.INT8);
        assertArrayEquals(
                new float[] {1, 0, 127, 0},
                Nd4j.getCompressor().decompress(narrow, DataType.FLOAT).asFloat());
    }

    @Test
    void aThresholdTargetTakesItsSettingsFromItsHeader() {
        FloatPointer source = new FloatPointer(VALUES);
        IntPointer words = new IntPointer(4, 4, Float.floatToIntBits(2), 0, 0, 0, 0, 0);
        factory.convertDataEx(DataTypeEx.FLOAT, source, DataTypeEx.THRESHOLD, words, 4);
        assertEquals(List.of(2, -2, 3), List.of(words.get(0), words.get(4), words.get(5)));
        assertEquals(298, source.get(2));

        DoublePointer sums = new DoublePointer(1.0, 1.0, 1.0, 1.0);
        factory.convertDataEx(DataTypeEx.THRESHOLD, words, DataTypeEx.DOUBLE, sums, 4);
        assertEquals(List.of(1.0, -1.0, 3.0), List.of(sums.get(0), sums.get(1), sums.get(2)));

        factory.convertDataEx(
                DataTypeEx.FLOAT, source, DataTypeEx.FTHRESHOLD, words.put(2, Float.floatToIntBits(0.5f)), 4);
        assertEquals(List.of(1, Float.floatToIntBits(149), 3), List.of(words.get(0), words.get(2), words.get(4)));
    }

    @Test
    void aWrongTypeOrLengthIsRefused() {
        DataBuffer floats = Nd4j.createBuffer(VALUES);
        DataBuffer halves = factory.convertDataEx(DataTypeEx.FLOAT, floats, DataTypeEx.FLOAT16);
        FloatPointer target = new FloatPointer(7f, 7f, 7f);
        int single = DataTypeEx.FLOAT.ordinal();
        List<Executable> calls = List.of(
                () -> factory.convertDataEx(DataTypeEx.DOUBLE, floats, DataTypeEx.INT8),
                () -> factory.convertDataEx(DataTypeEx.INT16, halves, DataTypeEx.FLOAT),
                () -> factory.convertDataEx(DataTypeEx.FLOAT16, halves, DataTypeEx.FLOAT, Nd4j.createBuffer(5)),
                () -> factory.convertDataEx(DataTypeEx.FLOAT16, halves, DataTypeEx.FLOAT, Nd4j.createBuffer(3)),
                () -> factory.convertDataEx(DataTypeEx.FLOAT16, halves.pointer(), DataTypeEx.FLOAT, target, 4),
                () -> factory.convertDataEx(
                        DataTypeEx.THRESHOLD, new IntPointer(9, 3, 0, 0), DataTypeEx.FLOAT, target, 3),
                () -> factory.convertDataEx(
                        DataTypeEx.FLOAT, target, DataTypeEx.THRESHOLD, new IntPointer(0, 9, 0, 0), 3),
                () -> nativeOps.convertTypes(null, single, null, 3, single, target),
                () -> nativeOps.convertTypes(null, single, floats.pointer(), -1, single, target),
                () -> nativeOps.convertTypes(null, 99, floats.pointer(), 3, single, target));
        calls.forEach(call -> assertThrows(ND4JIllegalStateException.class, call));
        assertEquals(7, target.get(0));
    }
}

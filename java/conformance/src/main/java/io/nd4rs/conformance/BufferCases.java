package io.nd4rs.conformance;

import com.google.flatbuffers.FlatBufferBuilder;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.nd4j.arrow.ArrowSerde;
import org.nd4j.arrow.DataBufferStruct;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.Axpy;
import org.nd4j.linalg.factory.Nd4j;

/** Buffers, and what reads them directly: NIO, Arrow, FlatBuffers and the descriptions of sub-arrays. */
final class BufferCases {
    private static final List<DataType> ARROW_TYPES =
            List.of(DataType.FLOAT, DataType.DOUBLE, DataType.INT32, DataType.INT64);

    private BufferCases() {}

    static void addTo(Suite suite) {
        for (DataType type : Suite.ALL_TYPES) {
            suite.program("buffer of " + type, 0, () -> contents(counting(type)));
            suite.program("view of a buffer of " + type, 0, () -> throughView(counting(type)));
            suite.program("reallocated buffer of " + type, 0, () -> reallocated(counting(type)));
        }
        suite.op(
                "DataBufferStruct",
                ARROW_TYPES,
                in -> struct(in.exactly(3, 5).dup('c').data()));
        suite.op("ArrowSerde", ARROW_TYPES, in -> roundTrip(in.exactly(3, 5)));
        suite.op(
                "extraArgsBuff",
                Suite.REALS,
                in -> extraArguments(new Axpy(in.exactly(2), in.exactly(2), in.exactly(2), 0.25)));
        for (int[] axes : new int[][] {{0}, {2}, {0, 2}}) {
            suite.op(
                    "sub-arrays along " + Arrays.toString(axes),
                    List.of(DataType.FLOAT),
                    in -> subArrays(in.exactly(2, 3, 4), axes));
        }
        suite.program("strings", 0, () -> strings(Nd4j.create("ab", "", "cde")));
    }

    private static DataBuffer counting(DataType type) {
        DataBuffer buffer = Nd4j.getDataBufferFactory().create(type, 6, true);
        for (int i = 0; i < buffer.length(); i++) {
            buffer.put(i, type == DataType.BOOL ? i % 2 : i);
        }
        return buffer;
    }

    private static String text(ByteBuffer bytes) {
        return StandardCharsets.US_ASCII
                .decode(Base64.getEncoder().encode(bytes))
                .toString();
    }

    private static Object contents(DataBuffer buffer) {
        return List.of(
                buffer.dataType() + " " + buffer.length() + " " + buffer.getElementSize(),
                Arrays.toString(buffer.asDouble()),
                Arrays.toString(buffer.asLong()),
                Arrays.toString(buffer.getFloatsAt(1, 3)),
                text(buffer.asNio()));
    }

    private static Object throughView(DataBuffer buffer) {
        DataBuffer view = Nd4j.createBuffer(buffer, 2, 3);
        view.put(0, 1);
        return List.of(
                view.offset() + " " + view.length() + " " + view.underlyingLength(),
                Arrays.toString(view.asInt()),
                Arrays.toString(buffer.asInt()));
    }

    /** nd4j-native leaves the added elements unset. */
    private static Object reallocated(DataBuffer buffer) {
        return buffer.reallocate(9).length() + Arrays.toString(Arrays.copyOf(buffer.asDouble(), 6));
    }

    private static Object struct(DataBuffer buffer) {
        FlatBufferBuilder builder = new FlatBufferBuilder();
        int offset = DataBufferStruct.createDataBufferStruct(builder, buffer);
        builder.finish(offset);
        return offset + text(builder.dataBuffer());
    }

    private static Object roundTrip(INDArray array) {
        INDArray dense = array.dup(array.ordering());
        INDArray back = ArrowSerde.fromTensor(ArrowSerde.toTensor(dense));
        if (!back.equals(dense)) {
            throw new IllegalStateException("Arrow changed " + dense + " into " + back);
        }
        return back;
    }

    private static Object extraArguments(Op op) {
        Buffer nio = op.extraArgsBuff();
        return List.of(
                nio instanceof FloatBuffer ? ((FloatBuffer) nio).get(0) + "f" : ((DoubleBuffer) nio).get(0) + "d",
                Arrays.toString(op.extraArgsDataBuff(op.x().dataType()).asDouble()));
    }

    private static Object subArrays(INDArray array, int[] axes) {
        Pair<DataBuffer, DataBuffer> described =
                Nd4j.getExecutioner().getTADManager().getTADOnlyShapeInfo(array, axes.clone());
        return Arrays.toString(Arrays.copyOf(described.getFirst().asLong(), 2 * axes.length + 1))
                + Arrays.toString(described.getSecond().asLong());
    }

    private static Object strings(INDArray array) {
        FlatBufferBuilder builder = new FlatBufferBuilder();
        builder.finish(array.toFlatArray(builder));
        return List.of(array.toString(), text(ByteBuffer.wrap(array.data().asBytes())), text(builder.dataBuffer()));
    }
}

package io.nd4rs.internal.files;

import io.nd4rs.internal.buffer.RegionBuffer;
import io.nd4rs.internal.exec.NativeArrays;
import io.nd4rs.internal.shape.InternedShape;
import io.nd4rs.internal.shape.ShapeCache;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.nd4j.common.primitives.Triple;
import org.nd4j.linalg.api.buffer.BaseDataBuffer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.api.shape.options.ArrayOptionsHelper;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** A reader of ND4J's own binary format, and the checks of saved shape information that nd4j-api leaves out. */
public final class SavedArrays {
    private SavedArrays() {}

    /** Reads what {@code Nd4j.write} wrote: a buffer of shape information, and then perhaps one of elements. */
    public static INDArray binary(Path file) throws IOException {
        long size = Files.size(file);
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
            long[] information = checked(buffer(in, size).asLong());
            if (Shape.isEmpty(information)) {
                return empty(information, ArrayOptionsHelper.dataType(information));
            }
            DataBuffer data = buffer(in, size);
            return data == null ? Nd4j.readBinary(file.toFile()) : over(data, information);
        } catch (EOFException | RuntimeException e) {
            boolean isCutShort = e instanceof EOFException || e.getCause() instanceof IOException;
            String cause = isCutShort ? "it is truncated, or not ND4J's" : e.getMessage();
            throw new ND4JIllegalStateException("Cannot read " + file + ": " + cause, e);
        }
    }

    /** Returns null for a compressed buffer, whose only reader is ND4J's. */
    private static DataBuffer buffer(DataInputStream in, long fileSize) throws IOException {
        Triple<DataBuffer.AllocationMode, Long, DataType> header = BaseDataBuffer.readHeader(in);
        long length = header.getSecond();
        DataType type = header.getThird();
        if (length < 0 || length > fileSize / Math.max(type.width(), 1)) {
            throw new ND4JIllegalStateException(
                    "it is truncated: it promises " + length + " " + type + "s in " + fileSize + " bytes");
        }
        if (type == DataType.COMPRESSED) {
            String codec = in.readUTF();
            // ND4J allocates by this second copy of the length.
            if (in.readLong() != length) {
                throw new ND4JIllegalStateException("its two lengths of the " + codec + " payload differ");
            }
            return null;
        }
        DataBuffer buffer = RegionBuffer.allocateAny(type, 0, false, null);
        buffer.read(in, header.getFirst(), length, type);
        return buffer;
    }

    static long[] checked(long[] information) {
        if (information.length == 0 || information[0] < 0 || information.length != 2 * information[0] + 4) {
            throw new ND4JIllegalStateException("The shape information does not have the length that its rank needs");
        }
        return information;
    }

    static INDArray empty(long[] information, DataType type) {
        long[] sides = Shape.shape(information);
        return Arrays.stream(sides).noneMatch(side -> side == 0)
                ? Nd4j.empty(type)
                : NativeArrays.allocate(ShapeCache.dense(type, sides, Shape.order(information)), false, null);
    }

    static INDArray over(DataBuffer data, long[] information) {
        long[] sides = Shape.shape(information);
        InternedShape shape =
                ShapeCache.strided(data.dataType(), sides, Shape.stride(information), Shape.order(information));
        long count = RegionBuffer.own(data).elementCount();
        if (shape.span() != count) {
            throw new ND4JIllegalStateException(
                    "Shape " + Arrays.toString(sides) + " needs " + shape.span() + " elements, but there are " + count);
        }
        return NativeArrays.over(data, shape);
    }
}

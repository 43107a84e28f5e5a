package io.nd4rs.internal.buffer;

import io.nd4rs.internal.memory.Region;
import org.bytedeco.javacpp.BooleanPointer;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.ShortPointer;
import org.bytedeco.javacpp.indexer.Bfloat16Indexer;
import org.bytedeco.javacpp.indexer.BooleanIndexer;
import org.bytedeco.javacpp.indexer.ByteIndexer;
import org.bytedeco.javacpp.indexer.DoubleIndexer;
import org.bytedeco.javacpp.indexer.FloatIndexer;
import org.bytedeco.javacpp.indexer.HalfIndexer;
import org.bytedeco.javacpp.indexer.Indexer;
import org.bytedeco.javacpp.indexer.IntIndexer;
import org.bytedeco.javacpp.indexer.LongIndexer;
import org.bytedeco.javacpp.indexer.ShortIndexer;
import org.bytedeco.javacpp.indexer.UByteIndexer;
import org.bytedeco.javacpp.indexer.UIntIndexer;
import org.bytedeco.javacpp.indexer.UShortIndexer;
import org.nd4j.linalg.api.buffer.DataType;

/** JavaCPP's views of a buffer. They are made on demand, so a program that asks for none never loads JavaCPP. */
final class Pointers {
    private Pointers() {}

    /** Returns a pointer of the type's own class to {@code length} elements, from element {@code first} of a region. */
    static Pointer typed(DataType type, Region region, long first, long length) {
        Pointer anchor = region.lend(first * Elements.width(type), length);
        switch (type) {
            case DOUBLE:
                return new DoublePointer(anchor);
            case FLOAT:
                return new FloatPointer(anchor);
            case LONG:
            case UINT64:
                return new LongPointer(anchor);
            case INT:
            case UINT32:
                return new IntPointer(anchor);
            case BOOL:
                return new BooleanPointer(anchor);
            default:
                return type.width() == Short.BYTES ? new ShortPointer(anchor) : new BytePointer(anchor);
        }
    }

    /** Returns the bytes from a pointer's position to its capacity, or the greatest long if that is unknown. */
    static long bytesLeft(Pointer pointer) {
        // ND4J's own pointer classes count their capacity in whatever unit their maker had in mind.
        boolean countsElements = pointer.getClass() != Pointer.class
                && pointer.getClass().getPackageName().equals(Pointer.class.getPackageName());
        return countsElements && pointer.capacity() > 0
                ? (pointer.capacity() - pointer.position()) * pointer.sizeof()
                : Long.MAX_VALUE;
    }

    static Indexer indexer(DataType type, Pointer typed) {
        try {
            return newIndexer(type, typed);
        } catch (ExceptionInInitializerError | NoClassDefFoundError e) {
            throw new UnsupportedOperationException(
                    "JavaCPP's indexers cannot start. They need sun.misc.Unsafe, as SameDiff does. If this JVM denies it,"
                            + " run with --sun-misc-unsafe-memory-access=allow",
                    e);
        }
    }

    private static Indexer newIndexer(DataType type, Pointer typed) {
        switch (type) {
            case DOUBLE:
                return DoubleIndexer.create((DoublePointer) typed);
            case FLOAT:
                return FloatIndexer.create((FloatPointer) typed);
            case HALF:
                return HalfIndexer.create((ShortPointer) typed);
            case BFLOAT16:
                return Bfloat16Indexer.create((ShortPointer) typed);
            case LONG:
            case UINT64:
                return LongIndexer.create((LongPointer) typed);
            case INT:
                return IntIndexer.create((IntPointer) typed);
            case UINT32:
                return UIntIndexer.create((IntPointer) typed);
            case SHORT:
                return ShortIndexer.create((ShortPointer) typed);
            case UINT16:
                return UShortIndexer.create((ShortPointer) typed);
            case UBYTE:
                return UByteIndexer.create((BytePointer) typed);
            case BOOL:
                return BooleanIndexer.create((BooleanPointer) typed);
            default:
                return ByteIndexer.create((BytePointer) typed);
        }
    }
}

package io.nd4rs.internal.codec;

import io.nd4rs.internal.buffer.RustBuffer;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.DataTypeEx;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.compression.CompressedDataBuffer;
import org.nd4j.linalg.compression.CompressionDescriptor;
import org.nd4j.linalg.compression.CompressionType;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** {@code convertDataEx} and {@code NativeOps.convertTypes}: from any format of {@link DataTypeEx} to any other. */
public final class Conversions {
    private Conversions() {}

    /** Converts the array itself, which is compressed afterwards unless {@code to} is FLOAT or DOUBLE. */
    public static INDArray convert(DataTypeEx from, INDArray array, DataTypeEx to) {
        if (array.isView()) {
            throw new UnsupportedOperationException("A view cannot be converted in place; dup it first");
        }
        if (!array.isEmpty()) {
            DataBuffer converted = convert(from, array.data(), to);
            array.setData(converted);
            array.markAsCompressed(converted instanceof CompressedDataBuffer);
        }
        return array;
    }

    /** Returns a new buffer, which is compressed unless {@code to} is FLOAT or DOUBLE. */
    public static DataBuffer convert(DataTypeEx from, DataBuffer source, DataTypeEx to) {
        RustBuffer contents = contents(source, from);
        if (isMessage(to)) {
            return Nd4j.getCompressor().compress(values(from, contents, source.length()), to.name());
        }
        RustBuffer target = RustBuffer.allocate(Narrowing.storedAs(to), source.length(), isMessage(from), null);
        convert(from, contents, to, target, source.length());
        if (isPlain(to)) {
            return target;
        }
        CompressionDescriptor descriptor = source instanceof CompressedDataBuffer
                ? ((CompressedDataBuffer) source).getCompressionDescriptor().clone()
                : new CompressionDescriptor(source);
        descriptor.setCompressionAlgorithm(to.name());
        descriptor.setCompressionType(CompressionType.LOSSY);
        return Payloads.wrap(target, descriptor);
    }

    public static void convert(DataTypeEx from, DataBuffer source, DataTypeEx to, DataBuffer target) {
        // A plain buffer that holds a message has the length of the message, and not of what that stands for.
        long length = isMessage(to) && !(target instanceof CompressedDataBuffer) ? source.length() : target.length();
        convert(from, contents(source, from), to, contents(target, to), length);
    }

    public static void convert(DataTypeEx from, Pointer source, DataTypeEx to, DataBuffer target) {
        convert(from, contents(source, from, target.length()), to, contents(target, to), target.length());
    }

    public static void convert(DataTypeEx from, Pointer source, DataTypeEx to, Pointer target, long length) {
        convert(from, contents(source, from, length), to, contents(target, to, length), length);
    }

    /** Returns the format that {@code NativeOps.convertTypes} knows by this number. */
    public static DataTypeEx format(int number) {
        DataTypeEx[] formats = DataTypeEx.values();
        if (number < 0 || number >= formats.length) {
            throw new ND4JIllegalStateException("No DataTypeEx has the number " + number);
        }
        return formats[number];
    }

    private static boolean isPlain(DataTypeEx format) {
        return format == DataTypeEx.FLOAT || format == DataTypeEx.DOUBLE;
    }

    private static boolean isMessage(DataTypeEx format) {
        return format == DataTypeEx.THRESHOLD || format == DataTypeEx.FTHRESHOLD;
    }

    private static RustBuffer contents(DataBuffer buffer, DataTypeEx format) {
        DataType stored = Narrowing.storedAs(format);
        if (buffer instanceof CompressedDataBuffer) {
            String codec =
                    ((CompressedDataBuffer) buffer).getCompressionDescriptor().getCompressionAlgorithm();
            if (!format.name().equals(codec) && !(isMessage(format) && ThresholdCodec.isOne(codec))) {
                throw new ND4JIllegalStateException("The buffer holds " + codec + ", not " + format);
            }
            return isMessage(format) ? Payloads.of(buffer, stored) : Payloads.perElement(buffer, stored);
        }
        if (buffer.dataType() != stored) {
            throw new ND4JIllegalStateException("The buffer holds " + buffer.dataType() + ", not " + format);
        }
        return RustBuffer.of(buffer);
    }

    /** A message's own header says how long it is. */
    private static RustBuffer contents(Pointer pointer, DataTypeEx format, long length) {
        DataType stored = Narrowing.storedAs(format);
        if (!isMessage(format)) {
            return Payloads.at(pointer, stored, length);
        }
        long count = Payloads.at(pointer, stored, Messages.HEADER_WORDS).getInt(0);
        return Payloads.at(pointer, stored, Messages.HEADER_WORDS + Math.max(0, count));
    }

    private static void convert(DataTypeEx from, RustBuffer source, DataTypeEx to, RustBuffer target, long length) {
        if (!isMessage(from) && source.length() != length) {
            throw new ND4JIllegalStateException(source.length() + " elements cannot become " + length);
        }
        if (isMessage(to)) {
            fillMessage(values(from, source, length), to, target);
        } else if (isPlain(to) || (isMessage(from) && to == DataTypeEx.FLOAT16)) {
            decodeInto(from, source, target);
        } else {
            Narrowing.narrow(values(from, source, length), to, target);
        }
    }

    /** Returns the source if it is floating, and else what it stands for as floats. */
    private static RustBuffer values(DataTypeEx from, RustBuffer source, long length) {
        if (source.dataType().isFPType()) {
            return source;
        }
        RustBuffer values = RustBuffer.allocate(DataType.FLOAT, length, isMessage(from), null);
        decodeInto(from, source, values);
        return values;
    }

    /** A message is added to the floating target; any other format replaces its elements. */
    private static void decodeInto(DataTypeEx from, RustBuffer source, RustBuffer target) {
        if (isMessage(from)) {
            Messages.thresholdDecode(Payloads.asVector(source), Payloads.asVector(target));
        } else {
            Narrowing.widen(source, from, target);
        }
    }

    /** The caller has written a header, with the room for entries as its count, and a threshold or a fraction. */
    private static void fillMessage(RustBuffer source, DataTypeEx to, RustBuffer words) {
        long room = words.length() - Messages.HEADER_WORDS;
        if (room < 0 || words.getInt(0) < 0 || words.getInt(0) > room || words.getInt(1) != source.length()) {
            throw new ND4JIllegalStateException("The target must start with a header for " + source.length()
                    + " elements, whose count is the entries that it has room for");
        }
        INDArray values = Payloads.asVector(source);
        float setting = Float.intBitsToFloat(words.getInt(2));
        INDArray message = to == DataTypeEx.THRESHOLD
                ? Messages.thresholdEncode(values, setting, 0, words.getInt(0), null)
                : ThresholdCodec.flexibleMessage(values, setting, words.getInt(0));
        words.copyFrom(RustBuffer.of(message.data()));
    }
}

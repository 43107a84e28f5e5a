package io.nd4rs.internal.codec;

import java.nio.ByteBuffer;
import java.util.Map;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.compression.CompressedDataBuffer;
import org.nd4j.linalg.compression.CompressionDescriptor;
import org.nd4j.linalg.compression.NDArrayCompressor;
import org.nd4j.linalg.factory.Nd4j;

/**
 * A descriptor that survives both of nd4j-api's formats. BinarySerde stores the codec as a constant of an enum that
 * misspells UINT8 and lacks the threshold codecs; {@code Nd4j.write} drops the element size and the kind of compression.
 */
public final class Descriptor extends CompressionDescriptor {
    private static final long serialVersionUID = 1;

    /** The two threshold codecs have one format, so either can decode the other's payload. */
    private static final Map<String, String> STORED_AS =
            Map.of("UINT8", "UNIT8", "THRESHOLD", "CUSTOM", "FTHRESHOLD", "CUSTOM");

    private static final Map<String, String> READ_AS = Map.of("UNIT8", "UINT8", "CUSTOM", "THRESHOLD");

    Descriptor(CompressionDescriptor original) {
        setCompressionType(original.getCompressionType());
        setCompressionAlgorithm(original.getCompressionAlgorithm());
        setOriginalLength(original.getOriginalLength());
        setCompressedLength(original.getCompressedLength());
        setNumberOfElements(original.getNumberOfElements());
        setOriginalElementSize(original.getOriginalElementSize());
        setOriginalDataType(original.getOriginalDataType());
    }

    /**
     * Gives a buffer back what reading it from a stream lost, and returns the type of its elements, which is {@code
     * otherwise} if the descriptor names none.
     */
    public static DataType restore(CompressedDataBuffer buffer, DataType otherwise) {
        Descriptor descriptor = new Descriptor(buffer.getCompressionDescriptor());
        String name = String.valueOf(descriptor.getCompressionAlgorithm());
        // A program's own codec may really be called CUSTOM.
        if (READ_AS.containsKey(name) && Nd4j.getCompressor().getCompressor(name) == null) {
            descriptor.setCompressionAlgorithm(READ_AS.get(name));
        }
        NDArrayCompressor codec = Nd4j.getCompressor().getCompressor(name);
        if (descriptor.getCompressionType() == null && codec != null) {
            descriptor.setCompressionType(codec.getCompressionType());
        }
        if (descriptor.getOriginalDataType() == null) {
            descriptor.setOriginalDataType(otherwise);
        }
        if (descriptor.getOriginalElementSize() == 0 && descriptor.getNumberOfElements() > 0) {
            descriptor.setOriginalElementSize(descriptor.getOriginalLength() / descriptor.getNumberOfElements());
        }
        buffer.setCompressionDescriptor(descriptor);
        return descriptor.getOriginalDataType();
    }

    @Override
    public ByteBuffer toByteBuffer() {
        CompressionDescriptor stored = super.clone();
        stored.setCompressionAlgorithm(STORED_AS.getOrDefault(getCompressionAlgorithm(), getCompressionAlgorithm()));
        return stored.toByteBuffer();
    }

    @Override
    public Descriptor clone() {
        return new Descriptor(this);
    }
}

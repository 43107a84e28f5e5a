package io.nd4rs.onnx;

import java.util.Arrays;
import java.util.Optional;
import org.nd4j.linalg.api.buffer.DataType;

/** What a model declares of one of its inputs or outputs. */
public final class Port {
    private final String name;
    private final String description;

    /** The type, the rank and the sides, each of which may be -1. */
    private final long[] form;

    Port(String text, long[] form) {
        int end = text.lastIndexOf('\0');
        name = text.substring(0, end);
        description = text.substring(end + 1);
        this.form = form;
    }

    public String name() {
        return name;
    }

    /** It is {@code UNKNOWN} if the file does not say. */
    public DataType dataType() {
        return form[0] < 0 ? DataType.UNKNOWN : DataType.fromInt((int) form[0]);
    }

    /** A side that may vary is -1. There is no shape if the file does not even give the rank. */
    public Optional<long[]> shape() {
        return form[1] < 0 ? Optional.empty() : Optional.of(Arrays.copyOfRange(form, 2, form.length));
    }

    /** As in {@code input_ids: LONG[batch, 128]}. */
    @Override
    public String toString() {
        return name + ": " + description;
    }
}

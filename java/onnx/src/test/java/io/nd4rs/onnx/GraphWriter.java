package io.nd4rs.onnx;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.stream.IntStream;

/** Writes small ONNX files, for tests that have none at hand. Fields have the numbers of {@code onnx.proto}. */
final class GraphWriter {
    static final long FLOAT = 1;
    static final long LONG = 7;
    private static final int OPSET = 20;
    private static final int INT_ATTRIBUTE = 2;
    private static final int INTS_ATTRIBUTE = 7;

    private final Message graph = new Message();
    private final Random random = new Random(1);
    private final Queue<String> wantedNames = new ArrayDeque<>();
    private int values;
    private long weightBytes;

    /** It takes any type and shape. */
    String input(String name) {
        graph.put(11, new Message().put(1, name));
        return name;
    }

    /** Each of its sides may vary. */
    String input(String name, long type, int rank) {
        Message shape = new Message();
        IntStream.range(0, rank).forEach(axis -> shape.put(1, new Message().put(2, "side" + axis)));
        Message tensor = new Message().put(1, type).put(2, shape);
        graph.put(11, new Message().put(1, name).put(2, new Message().put(1, tensor)));
        return name;
    }

    /** The next values get these names. */
    void willName(String... names) {
        wantedNames.addAll(List.of(names));
    }

    /** Seeded FLOATs, spread evenly between two bounds. */
    String weights(double low, double high, long... shape) {
        ByteBuffer bytes = littleEndian(Float.BYTES * (int) Arrays.stream(shape).reduce(1, Math::multiplyExact));
        while (bytes.hasRemaining()) {
            bytes.putFloat((float) (low + (high - low) * random.nextDouble()));
        }
        weightBytes += bytes.capacity();
        return constant(FLOAT, shape, bytes);
    }

    long weightBytes() {
        return weightBytes;
    }

    String scalar(float value) {
        return constant(FLOAT, new long[0], littleEndian(Float.BYTES).putFloat(value));
    }

    String index(long value) {
        return constant(LONG, new long[0], littleEndian(Long.BYTES).putLong(value));
    }

    String list(long... items) {
        ByteBuffer bytes = littleEndian(Long.BYTES * items.length);
        Arrays.stream(items).forEach(bytes::putLong);
        return constant(LONG, new long[] {items.length}, bytes);
    }

    String node(String operator, String... inputs) {
        return node(operator, Map.of(), inputs);
    }

    /** An attribute is an integer or a list of them. Returns the name of the one output. */
    String node(String operator, Map<String, ?> attributes, String... inputs) {
        String output = newName();
        Message node = new Message().put(2, output).put(4, operator);
        Arrays.stream(inputs).forEach(input -> node.put(1, input));
        attributes.forEach((name, value) -> {
            Message attribute = new Message().put(1, name);
            if (value instanceof List) {
                ((List<?>) value).forEach(item -> attribute.put(8, ((Number) item).longValue()));
                node.put(5, attribute.put(20, INTS_ATTRIBUTE));
            } else {
                node.put(5, attribute.put(3, ((Number) value).longValue()).put(20, INT_ATTRIBUTE));
            }
        });
        graph.put(1, node);
        return output;
    }

    /** Returns the file, whose one output is named "y". */
    byte[] finish(String result) {
        graph.put(1, new Message().put(1, result).put(2, "y").put(4, "Identity"));
        graph.put(12, new Message().put(1, "y"));
        return new Message()
                .put(7, graph)
                .put(8, new Message().put(2, OPSET))
                .bytes
                .toByteArray();
    }

    private String constant(long type, long[] shape, ByteBuffer bytes) {
        String name = newName();
        byte[] content = new byte[bytes.capacity()];
        bytes.rewind().get(content);
        Message tensor = new Message().put(2, type).put(8, name).put(9, content);
        Arrays.stream(shape).forEach(side -> tensor.put(1, side));
        graph.put(5, tensor);
        return name;
    }

    private String newName() {
        return wantedNames.isEmpty() ? "value" + values++ : wantedNames.remove();
    }

    private static ByteBuffer littleEndian(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static final class Message {
        final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

        Message put(int field, long number) {
            writeVarint((long) field << 3);
            writeVarint(number);
            return this;
        }

        Message put(int field, byte[] content) {
            writeVarint(((long) field << 3) | 2);
            writeVarint(content.length);
            bytes.writeBytes(content);
            return this;
        }

        Message put(int field, String text) {
            return put(field, text.getBytes(StandardCharsets.UTF_8));
        }

        Message put(int field, Message inner) {
            return put(field, inner.bytes.toByteArray());
        }

        private void writeVarint(long number) {
            long rest = number;
            while (rest >>> 7 != 0) {
                bytes.write((int) rest | 0x80);
                rest >>>= 7;
            }
            bytes.write((int) rest);
        }
    }
}

package io.nd4rs.conformance;

import com.google.flatbuffers.FlatBufferBuilder;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.blas.params.MMulTranspose;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.DataTypeEx;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.rng.distribution.Distribution;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.indexing.conditions.Condition;
import org.nd4j.linalg.indexing.conditions.Conditions;

/** Ways to make up a method's arguments from their types. Between them they suit nearly all of ND4J's methods. */
@SuppressWarnings("ImmutableEnumChecker") // The functions have no state, and only copies of the array leave.
enum MadeUpArguments {
    MATRICES(in -> in.any(3, 3), in -> in.any(3, 3), 1, 1),
    MATRICES_AND_A_SHAPE(in -> in.positive(3, 3), in -> in.positive(3, 3), 3, 3, 3),
    MATRIX_AND_ROWS(in -> in.any(3, 3), in -> in.any(1, 3), 0, 1, 0),
    MATRIX_AND_COLUMNS(in -> in.any(3, 3), in -> in.any(3, 1), 1, 0),
    MATRIX_AND_INDICES(in -> in.any(3, 3), in -> Nd4j.createFromArray(new int[][] {{2, 0}}), 1, 1, 1),
    COLUMNS(in -> in.any(2, 1), in -> in.any(2, 1), 0, 3, 3),
    VECTORS(in -> in.any(3), in -> in.any(3), 0, 0),
    BOOLEANS(in -> in.any(3, 3).gt(0), in -> in.any(3, 3).gt(0), 1, 1),
    SCALARS(in -> Nd4j.scalar(2f), in -> Nd4j.scalar(1f), 0);

    private final Function<Operands, INDArray> firstArray;
    private final Function<Operands, INDArray> laterArrays;
    private final int integer;
    private final int[] integers;

    MadeUpArguments(
            Function<Operands, INDArray> firstArray,
            Function<Operands, INDArray> laterArrays,
            int integer,
            int... integers) {
        this.firstArray = firstArray;
        this.laterArrays = laterArrays;
        this.integer = integer;
        this.integers = integers;
    }

    Maker maker(Operands in) {
        return new Maker(in);
    }

    /** Makes the arguments of one call, in turn. A type that it does not know gets null. */
    final class Maker {
        private final Operands in;
        private final Map<Class<?>, Supplier<Object>> simple = new HashMap<>();
        private int arrays;

        private Maker(Operands in) {
            this.in = in;
            simple.put(int.class, () -> integer);
            simple.put(Integer.class, () -> integer);
            simple.put(long.class, () -> (long) integer);
            simple.put(Long.class, () -> (long) integer);
            simple.put(short.class, () -> (short) 1);
            simple.put(Short.class, () -> (short) 1);
            simple.put(byte.class, () -> (byte) 1);
            simple.put(Byte.class, () -> (byte) 1);
            simple.put(double.class, () -> 0.5);
            simple.put(Double.class, () -> 0.5);
            simple.put(float.class, () -> 0.5f);
            simple.put(Float.class, () -> 0.5f);
            simple.put(Number.class, () -> 2);
            simple.put(boolean.class, () -> integer % 2 == 0);
            simple.put(Boolean.class, () -> true);
            simple.put(char.class, () -> integer % 2 == 0 ? 'c' : 'f');
            simple.put(Character.class, () -> 'c');
            simple.put(int[].class, integers::clone);
            simple.put(long[].class, () -> IntStream.of(integers).asLongStream().toArray());
            simple.put(INDArray.class, () -> (arrays++ == 0 ? firstArray : laterArrays).apply(in));
            simple.put(Object.class, () -> make(INDArray.class));
            simple.put(DataType.class, () -> DataType.FLOAT);
            simple.put(DataBuffer.class, () -> in.any(64).data());
            simple.put(DataTypeEx.class, () -> DataTypeEx.FLOAT);
            simple.put(Pointer.class, () -> in.any(64).data().addressPointer());
            simple.put(Condition.class, () -> Conditions.greaterThan(1));
            simple.put(INDArrayIndex.class, () -> integer == 0 ? NDArrayIndex.indices(1, 0) : NDArrayIndex.all());
            simple.put(java.util.Random.class, () -> new java.util.Random(1));
            simple.put(org.nd4j.linalg.api.rng.Random.class, Nd4j::getRandom);
            simple.put(Distribution.class, () -> Nd4j.getDistributions().createUniform(1, 2));
            simple.put(MMulTranspose.class, MMulTranspose::allFalse);
            simple.put(LongShapeDescriptor.class, () -> LongShapeDescriptor.fromShape(new long[] {3}, in.type));
            simple.put(OutputStream.class, ByteArrayOutputStream::new);
            simple.put(DataOutputStream.class, () -> new DataOutputStream(new ByteArrayOutputStream()));
            simple.put(InputStream.class, () -> new ByteArrayInputStream(written()));
            simple.put(DataInputStream.class, () -> new DataInputStream(new ByteArrayInputStream(written())));
            simple.put(ByteBuffer.class, () -> ByteBuffer.allocateDirect(256));
            simple.put(FlatBufferBuilder.class, FlatBufferBuilder::new);
            // Files are made in the working folder, which is a temporary one.
            simple.put(String.class, () -> "walked");
            simple.put(File.class, () -> new File("walked"));
        }

        private byte[] written() {
            try {
                return Nd4j.toByteArray(in.any(3));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        Object make(Type type) {
            if (type instanceof ParameterizedType) {
                Type element = ((ParameterizedType) type).getActualTypeArguments()[0];
                return Stream.generate(() -> make(element))
                        .limit(element == String.class ? 9 : 2)
                        .collect(Collectors.toList());
            }
            Class<?> kind = type instanceof Class ? (Class<?>) type : Number.class;
            if (simple.containsKey(kind)) {
                return simple.get(kind).get();
            } else if (kind.isEnum()) {
                return kind.getEnumConstants()[integer % kind.getEnumConstants().length];
            }
            return kind.isArray() ? array(kind.getComponentType()) : null;
        }

        /** Nine numbers fill the shapes that the other arguments may name. */
        private Object array(Class<?> component) {
            Object array = Array.newInstance(component, component.isPrimitive() ? 9 : 2);
            for (int i = 0; i < Array.getLength(array); i++) {
                Array.set(array, i, make(component));
            }
            return array;
        }
    }
}

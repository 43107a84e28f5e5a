package io.nd4rs.conformance;

import com.google.flatbuffers.FlatBufferBuilder;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Array;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.indexer.Indexer;
import org.nd4j.common.primitives.Pair;
import org.nd4j.graph.FlatArray;
import org.nd4j.linalg.api.blas.params.MMulTranspose;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.DataTypeEx;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.impl.transforms.custom.SoftMax;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Tanh;
import org.nd4j.linalg.api.rng.distribution.Distribution;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.indexing.conditions.Condition;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.string.NDArrayStrings;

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
    SCALARS(in -> Nd4j.scalar(2f), in -> Nd4j.scalar(1f), 0),
    CUBES(in -> in.any(2, 2, 3), in -> in.any(2, 2, 3), 1, 0, 2),
    HYPERCUBES(in -> in.any(1, 2, 2, 3), in -> in.any(1, 2, 2, 3), 0, 3),
    INTEGERS(
            in -> in.any(3, 3).mul(8).castTo(DataType.INT32),
            in -> in.positive(3, 3).add(1).castTo(DataType.INT32),
            1,
            1),
    // Not Nd4j.empty() itself, which is one shared object that a call could spoil for the later ones.
    EMPTIES(in -> Nd4j.factory().empty(in.type), in -> Nd4j.factory().empty(in.type), 0),
    MATRIX_AND_EMPTIES(in -> in.any(3, 3), in -> Nd4j.factory().empty(in.type), 0, 0),
    MISFITS(in -> in.any(2, 3), in -> in.any(4, 5), 7, 7, 7),
    FAR_INDICES(in -> in.any(3), in -> in.any(3), 7, 7);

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

    Maker maker(String method, Operands in) {
        return new Maker(method, in);
    }

    /** Makes the arguments of one call, in turn. A type that it does not know gets null. */
    final class Maker {
        private final String method;
        private final Operands in;
        private final Map<Class<?>, Supplier<Object>> simple = new HashMap<>();
        private int arrays;
        private int conversions;
        private boolean hasSource;
        private int reals;
        private DataBuffer pointedAt;

        private Maker(String method, Operands in) {
            this.method = method;
            this.in = in;
            simple.put(int.class, () -> integer);
            simple.put(Integer.class, () -> integer);
            simple.put(long.class, () -> (long) integer);
            simple.put(Long.class, () -> (long) integer);
            simple.put(short.class, () -> (short) 1);
            simple.put(Short.class, () -> (short) 1);
            simple.put(byte.class, () -> (byte) 1);
            simple.put(Byte.class, () -> (byte) 1);
            simple.put(double.class, () -> (double) real());
            simple.put(Double.class, () -> 0.5);
            simple.put(float.class, this::real);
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
            simple.put(DataTypeEx.class, () -> conversions++ == 0 ? DataTypeEx.FLOAT : DataTypeEx.FLOAT16);
            simple.put(Pointer.class, () -> {
                pointedAt = in.any(64).data();
                return pointedAt.addressPointer();
            });
            simple.put(
                    Condition.class,
                    () -> MadeUpArguments.this == BOOLEANS ? Conditions.equals(1) : Conditions.greaterThan(1));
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
            simple.put(Op.class, () -> new Tanh(in.any(3)));
            simple.put(CustomOp.class, () -> new SoftMax(in.any(3), in.any(3)));
            simple.put(OpContext.class, this::context);
            simple.put(Charset.class, () -> StandardCharsets.UTF_8);
            simple.put(NDArrayStrings.class, NDArrayStrings::new);
            simple.put(FlatArray.class, this::flatArray);
            simple.put(Indexer.class, () -> pointedAt.indexer());
            simple.put(String.class, () -> method.equals("readNumpy") && hasSource ? " " : file().getName());
            simple.put(File.class, this::file);
            if (method.matches("fromByteArray|.*Npy.*")) {
                simple.put(byte[].class, this::written);
                simple.put(Pointer.class, () -> new BytePointer(written()));
            }
        }

        /** A second one differs from the first, as the ends of a range must. Integer arrays get whole ones. */
        private float real() {
            return (MadeUpArguments.this == INTEGERS ? 2 : 0.5f) + reals++ % 2;
        }

        private OpContext context() {
            OpContext context = Nd4j.getExecutioner().buildContext();
            context.setInputArrays(in.any(3));
            context.setOutputArrays(in.any(3));
            return context;
        }

        private FlatArray flatArray() {
            FlatBufferBuilder builder = new FlatBufferBuilder();
            builder.finish(in.any(3).toFlatArray(builder));
            return FlatArray.getRootAsFlatArray(builder.dataBuffer());
        }

        private File file() {
            hasSource = true;
            return MadeUpArguments.this == MISFITS ? MadeUpFile.missing() : MadeUpFile.holding(written());
        }

        private byte[] written() {
            hasSource = true;
            return MadeUpFile.bytesFor(method, in.any(2, 3));
        }

        Object make(Type type) {
            if (type instanceof GenericArrayType) {
                return new Iterator<?>[] {List.of(make(INDArray.class)).iterator()};
            } else if (type instanceof ParameterizedType && ((ParameterizedType) type).getRawType() == Pair.class) {
                INDArray model = in.any(2, 3);
                return Pair.of(model.shapeInfoDataBuffer(), model.shapeInfoJava());
            } else if (type instanceof ParameterizedType) {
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

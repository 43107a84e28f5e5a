package io.nd4rs.conformance;

import java.io.ByteArrayOutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.factory.NDArrayFactory;
import org.nd4j.linalg.factory.Nd4j;

/** One call of a method, with made-up arguments. An array that receives the call counts as the first of them. */
final class ApiCall {
    private static final List<Class<?>> PLAIN =
            List.of(Number.class, Boolean.class, Character.class, String.class, Enum.class, LongShapeDescriptor.class);

    private final Method method;
    private final Operands in;
    private final List<Object> arguments = new ArrayList<>();

    ApiCall(Method method, MadeUpArguments choice, Operands in) {
        this.method = method;
        this.in = in;
        MadeUpArguments.Maker maker = choice.maker(method.getName(), in);
        if (!Modifier.isStatic(method.getModifiers())) {
            boolean isFactorys = method.getDeclaringClass() == NDArrayFactory.class;
            arguments.add(isFactorys ? Nd4j.factory() : maker.make(INDArray.class));
        }
        Stream.of(method.getGenericParameterTypes()).map(maker::make).forEach(arguments::add);
    }

    /** Returns the argument at a place among those of a type. */
    <T> T argument(Class<T> type, int place) {
        return type.cast(arguments.stream().filter(type::isInstance).toArray()[place]);
    }

    INDArray array(int place) {
        return argument(INDArray.class, place);
    }

    /** Changes every argument of a type. */
    <T> ApiCall with(Class<T> type, UnaryOperator<T> change) {
        arguments.replaceAll(argument -> changed(argument, type, change));
        return this;
    }

    /** Changes a value if it has a type, or else those of its elements that do. */
    static <T> Object changed(Object value, Class<T> type, UnaryOperator<T> change) {
        if (value instanceof Object[]) {
            Object[] elements = ((Object[]) value).clone();
            Arrays.setAll(elements, i -> changed(elements[i], type, change));
            return elements;
        } else if (value instanceof List) {
            return Arrays.asList((Object[]) changed(((List<?>) value).toArray(), type, change));
        }
        return type.isInstance(value) ? change.apply(type.cast(value)) : value;
    }

    /** Returns the result. The arguments join the case's operands, since the method may have written to them. */
    Object invoke() {
        int receivers = Modifier.isStatic(method.getModifiers()) ? 0 : 1;
        Object receiver = receivers == 0 ? null : arguments.get(0);
        Object[] parameters = arguments.stream().skip(receivers).toArray();
        try {
            Object result = method.invoke(receiver, parameters);
            // nd4j-native sorts a list of axes in place.
            arguments.stream().filter(argument -> !(argument instanceof int[])).forEach(in.owners()::add);
            in.owners().replaceAll(ApiCall::comparable);
            return comparable(result);
        } catch (InvocationTargetException e) {
            throw new UndeclaredThrowableException(e.getCause());
        } catch (IllegalAccessException e) {
            throw new LinkageError("A public method was out of reach", e);
        }
    }

    /** Returns what a {@link Snapshot} can hold of a value. */
    private static Object comparable(Object value) {
        if (value instanceof INDArray) {
            return ((INDArray) value).wasClosed() ? "a closed array" : value;
        } else if (value instanceof DataBuffer) {
            DataBuffer buffer = (DataBuffer) value;
            DoubleStream elements = LongStream.range(0, buffer.length()).mapToDouble(buffer::getDouble);
            return List.of(buffer.dataType(), elements.toArray());
        } else if (value instanceof Object[]) {
            return Stream.of((Object[]) value).map(ApiCall::comparable).toArray();
        } else if (value instanceof Collection) {
            return comparable(((Collection<?>) value).toArray());
        } else if (value instanceof Map) {
            return comparable(new TreeMap<>((Map<?, ?>) value).values());
        } else if (value instanceof ByteArrayOutputStream) {
            return ((ByteArrayOutputStream) value).toByteArray();
        } else if (value == null) {
            return "null";
        }
        boolean isPlain = value.getClass().isArray() || PLAIN.stream().anyMatch(type -> type.isInstance(value));
        return isPlain ? value : "an object of the backend's own";
    }
}

package io.nd4rs.conformance;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Broadcast;
import org.nd4j.linalg.factory.NDArrayFactory;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.BooleanIndexing;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Calls every public method of ND4J's array API, found by reflection, with several made-up lists of arguments. */
final class ApiWalk {
    private static final List<Class<?>> CLASSES = List.of(
            INDArray.class, Nd4j.class, Transforms.class, BooleanIndexing.class, Broadcast.class, NDArrayFactory.class);
    /** These change the whole JVM's backend or defaults, which would spoil the calls after them. */
    private static final Pattern GLOBAL = Pattern.compile("(Nd4j|NDArrayFactory)\\.(set|init|enableFallbackMode).*");

    private ApiWalk() {}

    static List<Case> cases() {
        Map<String, Method> methods = new TreeMap<>();
        for (Class<?> owner : CLASSES) {
            for (Method method : owner.getMethods()) {
                String parameters = Stream.of(method.getParameterTypes())
                        .map(Class::getTypeName)
                        .collect(Collectors.joining(","))
                        .replaceAll("(java|org)[a-z0-9.]+\\.(?!Random)", "");
                String name = owner.getSimpleName() + "." + method.getName() + "(" + parameters + ")";
                if (method.getDeclaringClass() != Object.class
                        && !GLOBAL.matcher(name).matches()) {
                    methods.put(name, method);
                }
            }
        }
        List<Case> cases = new ArrayList<>();
        methods.forEach((name, method) -> {
            for (MadeUpArguments choice : MadeUpArguments.values()) {
                cases.add(new Case(
                        name + " with " + choice,
                        DataType.FLOAT,
                        new Layout[] {Layout.C},
                        1e-5,
                        in -> call(method, choice, in)));
            }
        });
        return cases;
    }

    private static Object call(Method method, MadeUpArguments choice, Operands in) {
        MadeUpArguments.Maker maker = choice.maker(in);
        Object receiver = Modifier.isStatic(method.getModifiers())
                ? null
                : method.getDeclaringClass() == NDArrayFactory.class ? Nd4j.factory() : maker.make(INDArray.class);
        Object[] arguments =
                Stream.of(method.getGenericParameterTypes()).map(maker::make).toArray();
        try {
            Object result = method.invoke(receiver, arguments);
            boolean isComparable = result instanceof Number
                    || result instanceof Boolean
                    || result instanceof INDArray[]
                    || (result instanceof INDArray && !((INDArray) result).isS());
            return isComparable ? result : "done";
        } catch (InvocationTargetException e) {
            throw new IllegalStateException(String.valueOf(e.getCause()), e);
        } catch (IllegalAccessException e) {
            throw new LinkageError("A public method was out of reach", e);
        }
    }
}

package io.nd4rs.conformance;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.factory.ops.NDBase;
import org.nd4j.linalg.factory.ops.NDLinalg;

/** Calls each method of {@code NDBase}, {@code Nd4j.math()} and their kin with each sample that suits it, and its twin in SameDiff. */
final class NamespaceWalk {
    private static final Map<Object, Function<SameDiff, Object>> TWINS = Map.of(
            new NDBase(),
            graph -> graph,
            Nd4j.bitwise(),
            SameDiff::bitwise,
            Nd4j.cnn(),
            SameDiff::cnn,
            Nd4j.image(),
            SameDiff::image,
            new NDLinalg(),
            SameDiff::linalg,
            Nd4j.loss(),
            SameDiff::loss,
            Nd4j.math(),
            SameDiff::math,
            Nd4j.nn(),
            SameDiff::nn,
            Nd4j.random(),
            SameDiff::random,
            Nd4j.rnn(),
            SameDiff::rnn);

    private NamespaceWalk() {}

    /** One method with one sample. */
    static final class Call {
        final Case direct;
        final Case inGraph;

        /** Null if the sample has none. */
        final Case reference;

        private Call(String subject, Object namespace, Method method, Sample sample) {
            direct = Sample.caseOf(
                    subject + " directly", in -> values(in, invoke(namespace, method, directPool(sample, in))));
            inGraph = Sample.caseOf(
                    subject + " in a graph", in -> values(in, evaluate(namespace, method, sample.values.apply(in))));
            reference = sample.reference == null
                    ? null
                    : Sample.caseOf(
                            subject + " by reference",
                            in -> values(in, sample.reference.apply(directPool(sample, in))));
        }
    }

    /** Returns the calls of every method, by its signature. A method that no sample suits has none. */
    static Map<String, List<Call>> calls() {
        List<Sample> samples = Sample.all();
        Map<String, List<Call>> calls = new TreeMap<>();
        for (Object namespace : TWINS.keySet()) {
            for (Method method : namespace.getClass().getDeclaredMethods()) {
                if (!Modifier.isPublic(method.getModifiers())) {
                    continue;
                }
                String owner = namespace.getClass().getSimpleName().substring("ND".length());
                String signature = owner + "." + method.getName() + Sample.parameters(method);
                List<Call> own = new ArrayList<>();
                for (Sample sample : samples) {
                    if (sample.suits(signature) && fills(sample, method)) {
                        own.add(new Call(signature + " " + own.size(), namespace, method, sample));
                    }
                }
                calls.put(signature, own);
            }
        }
        return calls;
    }

    static List<Case> cases() {
        return calls().values().stream()
                .flatMap(List::stream)
                .flatMap(call ->
                        call.reference == null ? Stream.of(call.direct, call.inGraph) : Stream.of(call.reference))
                .collect(Collectors.toList());
    }

    /**
     * Returns the results as DOUBLEs, since a method and its twin often differ in type. The results themselves join the
     * operands, which are compared only with those of the same call.
     */
    private static List<INDArray> values(Operands in, Object results) {
        List<INDArray> arrays =
                results instanceof INDArray ? List.of((INDArray) results) : List.of((INDArray[]) results);
        in.owners().addAll(arrays);
        return arrays.stream().map(array -> array.castTo(DataType.DOUBLE)).collect(Collectors.toList());
    }

    private static Pool directPool(Sample sample, Operands in) {
        return new Pool(sample.values.apply(in), array -> null);
    }

    private static boolean fills(Sample sample, Method method) {
        Pool pool = directPool(sample, Sample.operands());
        return Stream.of(method.getParameterTypes())
                .allMatch(type -> pool.take(type).isPresent());
    }

    private static Object evaluate(Object namespace, Method method, List<Object> values) {
        SameDiff graph = SameDiff.create();
        Object twins = TWINS.get(namespace).apply(graph);
        Class<?>[] types = Stream.of(method.getParameterTypes())
                .map(type -> type == INDArray.class
                        ? SDVariable.class
                        : type == INDArray[].class ? SDVariable[].class : type)
                .toArray(Class<?>[]::new);
        Object result;
        try {
            Method twin = twins.getClass().getMethod(method.getName(), types);
            result = invoke(twins, twin, new Pool(values, array -> variable(graph, array, method.getName())));
        } catch (NoSuchMethodException e) {
            throw new LinkageError("A namespace method has no twin", e);
        }
        List<String> names = (result instanceof SDVariable
                        ? Stream.of((SDVariable) result)
                        : Stream.of((SDVariable[]) result))
                .map(SDVariable::name)
                .collect(Collectors.toList());
        Map<String, INDArray> outputs = graph.output(Map.of(), names);
        return names.stream().map(outputs::get).filter(Objects::nonNull).toArray(INDArray[]::new);
    }

    /** The session runs two methods itself, and finds their operands, or indices, only if other ops computed them. */
    private static SDVariable variable(SameDiff graph, INDArray array, String method) {
        SDVariable constant = graph.constant(array.dup());
        return method.equals("assign") || (method.equals("createView") && array.isZ()) ? constant.add(0) : constant;
    }

    private static Object invoke(Object namespace, Method method, Pool pool) {
        Object[] arguments = Stream.of(method.getParameterTypes())
                .map(type -> pool.take(type).orElseThrow())
                .toArray();
        try {
            return method.invoke(namespace, arguments);
        } catch (InvocationTargetException e) {
            throw new UndeclaredThrowableException(e.getCause());
        } catch (IllegalAccessException e) {
            throw new LinkageError("A public method was out of reach", e);
        }
    }
}

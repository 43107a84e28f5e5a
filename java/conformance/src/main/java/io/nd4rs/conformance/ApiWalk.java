package io.nd4rs.conformance;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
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
        return cases(name -> Optional.of(ApiCall::invoke));
    }

    /** Returns the calls that nd4j-native survives, with a reference in place of each one that it gets wrong. */
    static List<Case> casesForPeer() {
        WalkDifferences differences = new WalkDifferences();
        return cases(name -> Optional.ofNullable(differences.ruleFor(name).peersWork));
    }

    private static List<Case> cases(Function<String, Optional<Function<ApiCall, Object>>> workByName) {
        List<Case> cases = new ArrayList<>();
        methods().forEach((signature, method) -> {
            for (MadeUpArguments choice : MadeUpArguments.values()) {
                String name = signature + " with " + choice;
                workByName
                        .apply(name)
                        .ifPresent(work -> cases.add(new Case(
                                name,
                                DataType.FLOAT,
                                new Layout[] {Layout.C},
                                1e-5,
                                in -> work.apply(new ApiCall(method, choice, in)))));
            }
        });
        return cases;
    }

    private static Map<String, Method> methods() {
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
        return methods;
    }
}

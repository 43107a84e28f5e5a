package io.nd4rs.samediff;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.ClassUtils;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.ops.SDCNN;
import org.nd4j.autodiff.samediff.ops.SDImage;
import org.nd4j.autodiff.samediff.ops.SDLinalg;
import org.nd4j.autodiff.samediff.ops.SDLoss;
import org.nd4j.autodiff.samediff.ops.SDMath;
import org.nd4j.autodiff.samediff.ops.SDNN;
import org.nd4j.autodiff.samediff.ops.SDRNN;
import org.nd4j.shade.guava.collect.Lists;

/** Collects trials, and the methods that they call. */
final class Sweep {
    final List<Trial> trials = new ArrayList<>();
    final Set<Method> called = new HashSet<>();

    /** The methods of one class. */
    final class Namespace {
        private final String prefix;
        private final Class<?> type;
        private final Function<SameDiff, Object> instance;

        private Namespace(String prefix, Class<?> type, Function<SameDiff, Object> instance) {
            this.prefix = prefix;
            this.type = type;
            this.instance = instance;
        }

        /** Adds a trial for each of the names, which spaces part, with each combination of the choices among the arguments. */
        void call(String names, Object... arguments) {
            List<List<Object>> choices = Arrays.stream(arguments)
                    .map(argument -> argument instanceof Arguments.Choice
                            ? ((Arguments.Choice) argument).options
                            : List.of(argument))
                    .collect(Collectors.toList());
            for (String name : names.split(" ", 0)) {
                for (List<Object> chosen : Lists.cartesianProduct(choices)) {
                    String label = prefix + name + Arrays.deepToString(chosen.toArray());
                    trials.add(
                            new Trial(prefix + name, label, (scene, isNamed) -> invoke(scene, name, chosen, isNamed)));
                }
            }
        }

        private SDVariable[] invoke(Scene scene, String name, List<Object> chosen, boolean isNamed) {
            Object[] values = chosen.stream()
                    .map(value -> value instanceof Arguments.Made ? ((Arguments.Made) value).in(scene) : value)
                    .toArray();
            Object receiver = type == SDVariable.class ? values[0] : instance.apply(scene.graph);
            Object[] plain = type == SDVariable.class ? ArrayUtils.remove(values, 0) : values;
            Method method =
                    find(name, plain).orElseThrow(() -> new NoSuchMethodError("No " + name + " takes " + chosen));
            Object[] named = ArrayUtils.insert(
                    0, plain, new Object[] {method.getReturnType().isArray() ? null : "result"});
            Optional<Method> twin = find(name, named).filter(found -> takesNames(found));
            called.add(method);
            twin.ifPresent(called::add);
            try {
                Object result = isNamed && twin.isPresent()
                        ? twin.get().invoke(receiver, named)
                        : method.invoke(receiver, plain);
                return result instanceof SDVariable ? new SDVariable[] {(SDVariable) result} : (SDVariable[]) result;
            } catch (InvocationTargetException e) {
                throw new IllegalStateException(e.getCause());
            } catch (IllegalAccessException e) {
                throw new AssertionError(e);
            }
        }

        private Optional<Method> find(String name, Object[] values) {
            return methods(type).stream()
                    .filter(method -> method.getName().equals(name) && accepts(method.getParameterTypes(), values))
                    .findFirst();
        }
    }

    private static final Map<Class<?>, List<Method>> METHODS = new HashMap<>();

    final Namespace base = new Namespace("", SameDiff.class, graph -> graph);
    final Namespace math = new Namespace("math.", SDMath.class, SameDiff::math);
    final Namespace nn = new Namespace("nn.", SDNN.class, SameDiff::nn);
    final Namespace cnn = new Namespace("cnn.", SDCNN.class, SameDiff::cnn);
    final Namespace rnn = new Namespace("rnn.", SDRNN.class, SameDiff::rnn);
    final Namespace loss = new Namespace("loss.", SDLoss.class, SameDiff::loss);
    final Namespace linalg = new Namespace("linalg.", SDLinalg.class, SameDiff::linalg);
    final Namespace image = new Namespace("image.", SDImage.class, SameDiff::image);

    /** The first argument is the receiver. */
    final Namespace variable = new Namespace("SDVariable.", SDVariable.class, graph -> null);

    static Sweep ofAllCases() {
        Sweep all = new Sweep();
        ArithmeticCases.addTo(all);
        MovementCases.addTo(all);
        AlgebraCases.addTo(all);
        LayerCases.addTo(all);
        ImageCases.addTo(all);
        RecurrenceCases.addTo(all);
        OpClassCases.addTo(all);
        return all;
    }

    /** Returns the public methods that give variables. */
    static List<Method> methods(Class<?> type) {
        return METHODS.computeIfAbsent(type, key -> Arrays.stream(type.getMethods())
                .filter(method ->
                        method.getReturnType() == SDVariable.class || method.getReturnType() == SDVariable[].class)
                .collect(Collectors.toList()));
    }

    private static boolean takesNames(Method method) {
        Class<?> first = method.getParameterTypes()[0];
        return first == String.class || first == String[].class;
    }

    private static boolean accepts(Class<?>[] types, Object[] values) {
        return types.length == values.length
                && IntStream.range(0, types.length)
                        .allMatch(i -> values[i] == null
                                ? !types[i].isPrimitive()
                                : ClassUtils.primitiveToWrapper(types[i]).isInstance(values[i]));
    }

    /** Adds a trial of what reflection cannot call: control flow, or an op class that no namespace offers. */
    void add(String name, Function<Scene, SDVariable[]> builder) {
        trials.add(new Trial(name, name, (scene, isNamed) -> builder.apply(scene)));
    }
}

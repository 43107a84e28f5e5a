package io.nd4rs.conformance;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.lang.reflect.UndeclaredThrowableException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Runs every op object that a public constructor of nd4j-api makes from arrays. The arrays that a constructor takes beyond
 * its sample's are outputs, like the results of one that takes none.
 */
final class ConstructorWalk {
    /**
     * nd4j-native runs nothing for the first two kinds, and SameDiff runs the lists and branches itself. The draws, the
     * codecs, the embeddings, strings and printing have cases of their own, which make arguments that fit together.
     */
    private static final String LEFT_OUT =
            ".*\\.(grid|meta|random|compression|nlp)\\..*|.*\\.(TensorArray|Barnes|Print|CompatString)\\w*|.*\\.(DynamicCustomOp|Merge|Switch|MaxOut)";

    /** For parameters that a sample has no value for. Any other is null. */
    private static final Map<Class<?>, Supplier<Object>> USUAL = Map.of(
            boolean.class, () -> false,
            char.class, () -> 'c',
            int.class, () -> 1,
            long.class, () -> 1L,
            double.class, () -> 0.5,
            Number.class, () -> 0.5,
            int[].class, () -> new int[0],
            long[].class, () -> new long[0],
            List.class, ArrayList::new,
            DataType.class, () -> DataType.DOUBLE);

    private ConstructorWalk() {}

    static List<Case> cases() {
        List<Sample> samples = Sample.all();
        List<Case> cases = new ArrayList<>();
        for (Class<?> type : opClasses()) {
            List<Constructor<?>> constructors = Stream.of(type.getConstructors())
                    .filter(ConstructorWalk::takesArrays)
                    .sorted(Comparator.<Constructor<?>>comparingLong(ConstructorWalk::countArrays)
                            .thenComparing(Constructor::getParameterCount)
                            .thenComparing(Sample::parameters))
                    .collect(Collectors.toList());
            String folder = type.getPackageName().replaceAll(".*\\.", "");
            for (Constructor<?> constructor : constructors) {
                String signature = folder + "." + type.getSimpleName() + Sample.parameters(constructor);
                Function<Operands, List<Object>> values = valuesFor(signature, samples);
                String subject =
                        type.getName().replaceFirst(".*\\.ops\\.(impl\\.)?", "") + Sample.parameters(constructor);
                cases.add(Sample.caseOf(
                        subject,
                        in -> run(
                                constructor, values.apply(in), () -> usualResults(constructor, constructors, values))));
            }
        }
        return cases;
    }

    private static Function<Operands, List<Object>> valuesFor(String signature, List<Sample> samples) {
        return samples.stream()
                .filter(sample -> sample.suits(signature))
                .map(sample -> sample.values)
                .findFirst()
                .orElse(in -> List.of(in.positive(3, 4), in.positive(3, 4)));
    }

    private static List<Class<?>> opClasses() {
        URI jar = URI.create(
                Op.class.getProtectionDomain().getCodeSource().getLocation().toString());
        try (ZipFile entries = new ZipFile(new File(jar))) {
            return entries.stream()
                    .map(ZipEntry::getName)
                    .filter(name -> name.matches("org/nd4j/linalg/api/ops/[\\w/]+\\.class"))
                    .sorted()
                    .map(name -> Class.forName(
                            Op.class.getModule(), name.replace(".class", "").replace('/', '.')))
                    .filter(type -> Op.class.isAssignableFrom(type) || CustomOp.class.isAssignableFrom(type))
                    .filter(type -> !type.getName().matches(LEFT_OUT))
                    .filter(type -> !Modifier.isAbstract(type.getModifiers()))
                    .collect(Collectors.toList());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static long countArrays(Constructor<?> constructor) {
        return Stream.of(constructor.getParameterTypes())
                .filter(type -> type == INDArray.class || type == INDArray[].class)
                .count();
    }

    private static boolean takesArrays(Constructor<?> constructor) {
        return countArrays(constructor) > 0
                && !List.of(constructor.getParameterTypes()).contains(SameDiff.class);
    }

    private static List<Class<?>> settingsOf(Constructor<?> constructor) {
        return Stream.of(constructor.getParameterTypes())
                .filter(type -> type != INDArray.class && type != INDArray[].class)
                .collect(Collectors.toList());
    }

    /** Returns the results of a sibling that takes no outputs, with the same settings if there is one; or else the first input. */
    private static INDArray[] usualResults(
            Constructor<?> of, List<Constructor<?>> siblings, Function<Operands, List<Object>> values) {
        List<Constructor<?>> candidates = new ArrayList<>(siblings);
        candidates.sort(Comparator.comparing(sibling -> !settingsOf(sibling).equals(settingsOf(of))));
        for (Constructor<?> sibling : candidates) {
            try {
                return run(sibling, values.apply(Sample.operands()), () -> {
                    throw new IllegalStateException("This constructor takes outputs too");
                });
            } catch (RuntimeException unfit) {
                // The next one may serve.
            }
        }
        return new INDArray[] {Sample.array(new Pool(values.apply(Sample.operands()), array -> null))};
    }

    private static INDArray[] run(Constructor<?> constructor, List<Object> values, Supplier<INDArray[]> usualResults) {
        Pool pool = new Pool(values, array -> null);
        List<Object> arguments = new ArrayList<>();
        int outputs = 0;
        for (Class<?> type : constructor.getParameterTypes()) {
            Object argument = pool.take(type).orElse(null);
            if (argument == null && type == INDArray.class) {
                INDArray[] results = usualResults.get();
                argument = results[Math.min(outputs++, results.length - 1)].like();
            } else if (argument == null && type == INDArray[].class) {
                INDArray[] inputs = Stream.generate(
                                () -> pool.take(INDArray.class).orElse(null))
                        .takeWhile(Objects::nonNull)
                        .toArray(INDArray[]::new);
                argument = inputs.length > 0
                        ? inputs
                        : Stream.of(usualResults.get()).map(INDArray::like).toArray(INDArray[]::new);
            } else if (argument == null && type.isEnum() && type != DataType.class) {
                argument = type.getEnumConstants()[0];
            } else if (argument == null && USUAL.containsKey(type)) {
                argument = USUAL.get(type).get();
            }
            arguments.add(argument);
        }
        try {
            Object op = constructor.newInstance(arguments.toArray());
            return op instanceof CustomOp ? Nd4j.exec((CustomOp) op) : new INDArray[] {Nd4j.exec((Op) op)};
        } catch (InvocationTargetException e) {
            throw new UndeclaredThrowableException(e.getCause());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("A public constructor was out of reach", e);
        }
    }
}

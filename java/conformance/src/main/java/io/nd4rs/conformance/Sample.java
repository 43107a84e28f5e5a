package io.nd4rs.conformance;

import java.lang.reflect.Executable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Arguments that suit some namespace methods and op constructors, as the values of a {@link Pool}. */
final class Sample {
    private static final Layout[] DENSE = {Layout.C};

    /** nd4j-native has some constants of DOUBLE functions only as floats. */
    private static final double TOLERANCE = 1e-6;

    final Function<Operands, List<Object>> values;

    private final Pattern signatures;

    /** What the methods mean, in ops that nd4j-native gets right. It is null where that backend's own result will do. */
    Function<Pool, Object> reference;

    private Sample(String names, Function<Operands, List<Object>> values) {
        this.signatures = Pattern.compile("(?i)(\\w+\\.)?(" + names + ")(\\(.*)?");
        this.values = values;
    }

    static List<Sample> all() {
        Table table = new Table();
        ClassSamples.addTo(table);
        MathSamples.addTo(table);
        ShapeSamples.addTo(table);
        LayerSamples.addTo(table);
        return table.samples;
    }

    void means(Function<Pool, Object> work) {
        reference = work;
    }

    boolean suits(String signature) {
        return signatures.matcher(signature).matches();
    }

    static Operands operands() {
        return new Operands(DataType.DOUBLE, DENSE);
    }

    static Case caseOf(String subject, Function<Operands, Object> work) {
        return new Case(subject, DataType.DOUBLE, DENSE, TOLERANCE, work);
    }

    /** Returns the types of the parameters in brackets, with "A" for INDArray. */
    static String parameters(Executable executable) {
        return Stream.of(executable.getParameterTypes())
                .map(type -> type.getSimpleName().replace("INDArray", "A"))
                .collect(Collectors.joining(",", "(", ")"));
    }

    static int[] axes(int... values) {
        return values;
    }

    static INDArray indices(int... values) {
        return Nd4j.createFromArray(values);
    }

    static INDArray[] arrays(INDArray... arrays) {
        return arrays;
    }

    static INDArray array(Pool pool) {
        return (INDArray) pool.take(INDArray.class).orElseThrow();
    }

    static final class Table {
        private final List<Sample> samples = new ArrayList<>();

        /**
         * The names are a pattern, in which case does not count. It may give a namespace, as in {@code Loss.l2Loss}, and the
         * start of a list of parameters.
         */
        Sample add(String names, Function<Operands, List<Object>> values) {
            Sample sample = new Sample(names, values);
            samples.add(sample);
            return sample;
        }
    }
}

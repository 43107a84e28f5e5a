package io.nd4rs.benchmarks;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What is timed. Each kind is written against nd4j-api alone, so the very same code runs on both backends. */
final class Work {
    final Group group;

    /** Starts with the group's. PyTorch's worker knows its side of the work by this too. */
    final String label;

    /** Makes the operands, and returns one call of the work. */
    final Supplier<Supplier<?>> setUp;

    /** What the machine cannot do this work faster than, as `nd4rs-limits` names it, or null. */
    final String limit;

    Work(Group group, String name, Supplier<Supplier<?>> setUp) {
        this(group, name, null, setUp);
    }

    Work(Group group, String name, String limit, Supplier<Supplier<?>> setUp) {
        this.group = group;
        this.label = group.label + " " + name;
        this.limit = limit;
        this.setUp = setUp;
    }

    static List<Work> all() {
        return Stream.of(
                        SmallWork.all(),
                        LargeWork.all(),
                        BlasWork.all(),
                        Program.all(),
                        RealModel.allWork(),
                        List.of(FirstOp.WORK),
                        ThreadWork.all(),
                        CodecWork.all(),
                        EmbeddingWork.all())
                .flatMap(List::stream)
                .collect(Collectors.toList());
    }

    static Work labelled(String label) {
        return all().stream()
                .filter(work -> work.label.equals(label))
                .findFirst()
                .orElseThrow();
    }
}

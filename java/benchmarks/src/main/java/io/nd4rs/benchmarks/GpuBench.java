package io.nd4rs.benchmarks;

import io.nd4rs.Nd4jRust;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Times the CUDA path beside PyTorch on the same card, turn about. Every call waits for the GPU. Streaming work is
 * compared with PyTorch's copy of as many bytes as the work must read and write, and the rest with PyTorch's own.
 */
final class GpuBench {
    /** A card's times are steady, so a round needs only a few calls. */
    private static final int ROUND_MILLIS = 25;

    /** The JIT needs some thousand calls. */
    private static final int WARM_UP_MILLIS = 1000;

    private static final int PROGRAM_ROUND_MILLIS = 200;
    private static final int PROGRAM_WARM_UP_MILLIS = 5000;

    private GpuBench() {}

    /** Runs the work whose labels hold any of the arguments, or all of it. */
    public static void main(String[] filters) throws IOException {
        if (Nd4jRust.gpuCount() == 0) {
            throw new IllegalStateException("This benchmark needs -Dnd4rs.device=cuda");
        }
        System.out.println(Nd4jRust.banner());
        Table.printHeading("PyTorch");
        Map<Boolean, List<GpuWork>> byPrecision = GpuWork.all().stream()
                .filter(work -> filters.length == 0 || Stream.of(filters).anyMatch(work.label::contains))
                .collect(Collectors.partitioningBy(work -> work.usesTf32));
        for (Map.Entry<Boolean, List<GpuWork>> group : byPrecision.entrySet()) {
            if (!group.getValue().isEmpty()) {
                raceAll(group.getValue(), group.getKey());
            }
        }
    }

    private static void raceAll(List<GpuWork> works, boolean usesTf32) throws IOException {
        List<String> torch = new ArrayList<>(List.of("python3", System.getProperty("torch.worker"), "" + usesTf32));
        works.forEach(work -> torch.addAll(work.rivals));
        ProcessBuilder java = new ProcessBuilder(
                Contender.JAVA,
                "-Dnd4rs.device=cuda",
                "-Dnd4rs.tf32=" + usesTf32,
                "-cp",
                System.getProperty("java.class.path"),
                OurWorker.class.getName());
        try (Contender ours = new Contender("nd4j-rust", false, java);
                Contender rival = new Contender("PyTorch", false, new ProcessBuilder(torch))) {
            for (GpuWork work : works) {
                race(work, ours, rival);
            }
        }
    }

    private static void race(GpuWork work, Contender ours, Contender rival) throws IOException {
        boolean isProgram = work.label.contains("training");
        int round = isProgram ? PROGRAM_ROUND_MILLIS : ROUND_MILLIS;
        warmUp(ours, work.label, isProgram ? PROGRAM_WARM_UP_MILLIS : WARM_UP_MILLIS);
        String best = null;
        double leastNanos = Double.POSITIVE_INFINITY;
        for (String way : work.rivals) {
            double nanos = warmUp(rival, way, 2 * round);
            if (nanos < leastNanos) {
                best = way;
                leastNanos = nanos;
            }
        }
        if (work.rivals.indexOf(best) != work.rivals.size() - 1) {
            warmUp(rival, best, 2 * round);
        }
        Map<Contender, double[]> times = Race.run(List.of(ours, rival), runner -> runner.medianAtOnce(round));
        Table.printRow(work.label, work.target, times.get(ours), times.get(rival), best);
    }

    /** Sets the work up, and returns nanoseconds a call. The first call, which loads kernels, does not count. */
    private static double warmUp(Contender contender, String label, int millis) throws IOException {
        if (!contender.takes(label)) {
            throw new IllegalStateException(contender.name + " lacks " + label);
        }
        contender.medianAtOnce(1);
        return contender.medianAtOnce(millis);
    }

    static final class OurWorker {
        private OurWorker() {}

        public static void main(String[] args) throws IOException {
            Worker.serve(null, OurWorker::setUp);
        }

        private static Supplier<?> setUp(String label) {
            GpuWork work = GpuWork.all().stream()
                    .filter(next -> next.label.equals(label))
                    .findFirst()
                    .orElseThrow();
            Supplier<?> call = work.setUp.get();
            return () -> {
                Object result = call.get();
                Nd4jRust.synchronize();
                return result;
            };
        }
    }
}

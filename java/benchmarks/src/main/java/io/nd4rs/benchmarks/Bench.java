package io.nd4rs.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Times this backend against its peers. Arguments pick the kinds of work whose labels contain them, and {@code --torch}
 * adds PyTorch and NumPy's OpenBLAS. The models always race PyTorch.
 */
public final class Bench {
    private Bench() {}

    public static void main(String[] args) throws IOException {
        List<String> filters = new ArrayList<>(List.of(args));
        boolean withTorch = filters.remove("--torch");
        List<Work> chosen = new ArrayList<>(Work.all());
        chosen.removeIf(work -> !filters.isEmpty() && filters.stream().noneMatch(work.label::contains));
        List<SparseBench> sparse = SparseBench.matching(filters.toArray(new String[0]));
        List<ServiceBench> services = ServiceBench.matching(filters.toArray(new String[0]));
        List<String> sweeps = SweepBench.matching(filters.toArray(new String[0]));
        List<String> pretrained = OnnxBench.matching(filters);
        List<NarrowProductBench> narrow = NarrowProductBench.matching(filters);
        if (Stream.of(chosen, sparse, services, sweeps, pretrained, narrow).allMatch(List::isEmpty)) {
            System.err.println("No work matches. Give a part of one of these labels:");
            Work.all().forEach(work -> System.err.println("  " + work.label));
            SparseBench.matching().forEach(work -> System.err.println("  " + work.label));
            ServiceBench.matching().forEach(work -> System.err.println("  " + work.label));
            SweepBench.matching().forEach(label -> System.err.println("  " + label));
            OnnxBench.matching(List.of("onnx")).forEach(label -> System.err.println("  " + label));
            NarrowProductBench.matching(List.of()).forEach(work -> System.err.println("  " + work.label));
            System.exit(2);
        }
        if (!WordVectors.TEXTS.isDirectory() && chosen.removeIf(work -> work.label.equals("program Word2Vec"))) {
            System.out.println("Word2Vec is left out, because its texts are not in " + WordVectors.TEXTS);
        }
        System.out.printf(
                "%s, %d processors, JDK %s; median of %d rounds%n%n",
                processor(),
                Runtime.getRuntime().availableProcessors(),
                Runtime.version().feature(),
                Race.ROUNDS);
        Table.printHeading("peer");
        for (Group group : Group.values()) {
            List<Work> ofGroup =
                    chosen.stream().filter(work -> work.group == group).collect(Collectors.toList());
            if (!ofGroup.isEmpty()) {
                new GroupRace(group, withTorch).run(ofGroup);
            }
        }
        for (NarrowProductBench product : narrow) {
            product.run();
        }
        OnnxBench.run(pretrained);
        SweepBench.run(sweeps);
        for (ServiceBench service : services) {
            service.run();
        }
        SparseBench.run(sparse);
    }

    private static String processor() throws IOException {
        Path cpuInfo = Path.of("/proc/cpuinfo");
        List<String> lines = Files.exists(cpuInfo) ? Files.readAllLines(cpuInfo) : List.of();
        return lines.stream()
                .filter(line -> line.startsWith("model name"))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse(System.getProperty("os.arch"));
    }
}

package io.nd4rs.benchmarks;

import io.nd4rs.ArrayFiles;
import io.nd4rs.sparse.Sparse;
import io.nd4rs.sparse.SparseArray;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.commons.io.FileUtils;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Times a CSR matrix of 10 million entries times a dense operand, against EJML and SciPy. All three read the operands
 * from one folder, and each peer checks its product against ours.
 */
enum SparseBench {
    SQUARE_VECTOR("sparse square FLOAT x vector", DataType.FLOAT, 100_000, 1),
    SQUARE_MATRIX("sparse square FLOAT x 64 columns", DataType.FLOAT, 100_000, 64),
    WIDE_VECTOR("sparse wide DOUBLE x vector", DataType.DOUBLE, 1_000_000, 1),
    WIDE_MATRIX("sparse wide DOUBLE x 64 columns", DataType.DOUBLE, 1_000_000, 64);

    static final String MATRIX = "matrix.npz";
    static final String OPERAND = "operand.npy";
    static final String PRODUCT = "product.npy";

    private static final int ROWS = 100_000;
    private static final int ENTRIES = 10_000_000;
    private static final double TARGET = 1.5;

    final String label;

    private final DataType type;
    private final int columns;
    private final int width;

    SparseBench(String label, DataType type, int columns, int width) {
        this.label = label;
        this.type = type;
        this.columns = columns;
        this.width = width;
    }

    static List<SparseBench> matching(String... filters) {
        List<SparseBench> chosen = new ArrayList<>(List.of(values()));
        chosen.removeIf(work -> filters.length > 0 && Arrays.stream(filters).noneMatch(work.label::contains));
        return chosen;
    }

    static void run(List<SparseBench> chosen) throws IOException {
        if (chosen.isEmpty()) {
            return;
        }
        boolean hasScipy = Files.isExecutable(Path.of(System.getProperty("python")));
        if (!hasScipy) {
            System.out.println("SciPy is left out. `./dev bench sparse` installs it, if micromamba is on PATH.");
        }
        Table.printHeading("peer");
        for (SparseBench work : chosen) {
            Path folder = Files.createTempDirectory("nd4rs-bench");
            List<Contender> contenders = new ArrayList<>();
            try {
                work.writeOperands(folder);
                contenders.add(inJvm("nd4j-rust", SparseBench.class, folder));
                contenders.add(inJvm("EJML", EjmlWorker.class, folder));
                if (hasScipy) {
                    contenders.add(
                            start("SciPy", folder, System.getProperty("python"), System.getProperty("scipy.worker")));
                }
                double[][] times = Race.from(contenders);
                for (int peer = 1; peer < times.length; peer++) {
                    Table.printRow(work.label, TARGET, times[0], times[peer], contenders.get(peer).name);
                }
            } finally {
                contenders.forEach(Contender::close);
                FileUtils.deleteDirectory(folder.toFile());
            }
        }
    }

    private static Contender inJvm(String name, Class<?> main, Path folder) throws IOException {
        return start(name, folder, Contender.JAVA, "-cp", System.getProperty("java.class.path"), main.getName());
    }

    private static Contender start(String name, Path folder, String... command) throws IOException {
        return new Contender(name, false, new ProcessBuilder(command).directory(folder.toFile()));
    }

    /** The entries lie anywhere, so rows differ in length and no cache can guess their columns. */
    private void writeOperands(Path folder) throws IOException {
        long[] places = new Random(1)
                .longs(ENTRIES, 0, (long) ROWS * columns - ENTRIES)
                .sorted()
                .toArray();
        // Moving each place on by its rank makes them all differ.
        Arrays.setAll(places, k -> places[k] + k);
        long[] coordinates = new long[2 * ENTRIES];
        Arrays.setAll(coordinates, i -> i % 2 == 0 ? places[i / 2] / columns : places[i / 2] % columns);
        Nd4j.getRandom().setSeed(1);
        try (INDArray indices = Nd4j.create(coordinates, new long[] {ENTRIES, 2}, DataType.INT64);
                INDArray operand = width == 1 ? Nd4j.rand(type, columns) : Nd4j.rand(type, columns, width);
                SparseArray coo = Sparse.createSparseCOO(Nd4j.rand(type, ENTRIES), indices, ROWS, columns);
                SparseArray matrix = coo.toCsr()) {
            Sparse.writeNpz(matrix, folder.resolve(MATRIX));
            ArrayFiles.writeNpy(operand, folder.resolve(OPERAND));
            ArrayFiles.writeNpy(matrix.mmul(operand), folder.resolve(PRODUCT));
        }
    }

    static INDArray readDense(String name) {
        return Nd4j.readNpy(Path.of(name).toFile());
    }

    /** Our own worker, which runs in the folder of operands. */
    public static void main(String[] args) throws IOException {
        SparseArray matrix = Sparse.readNpz(Path.of(MATRIX));
        INDArray operand = readDense(OPERAND);
        Worker.serve(() -> matrix.mmul(operand));
    }
}

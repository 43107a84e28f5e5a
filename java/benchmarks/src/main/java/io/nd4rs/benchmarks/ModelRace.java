package io.nd4rs.benchmarks;

import io.nd4rs.ArrayFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.io.FileUtils;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

/**
 * Races one real-size model against eager PyTorch, which starts from our weights and data and must give our outputs.
 * Each side, and each of PyTorch's layouts, has a fresh process, so that the peak memory is its own.
 */
final class ModelRace implements AutoCloseable {
    private static final Group GROUP = Group.MODELS;
    private static final String PYTHON = System.getProperty("torch.python");

    /** Of the outputs' range. Rounding is far below it, and a layer that differs far above. */
    private static final double OUTPUT_TOLERANCE = 1e-3;

    private final RealModel model;
    private final Path folder = Files.createTempDirectory("nd4rs-bench");
    private final List<Contender> all = new ArrayList<>();

    /** PyTorch's processes, and the layout of each. */
    private final Map<Contender, String> layouts = new LinkedHashMap<>();

    private ModelRace(RealModel model) throws IOException {
        this.model = model;
    }

    static void run(List<Work> chosen) throws IOException {
        if (!Files.isExecutable(Path.of(PYTHON))) {
            System.out.println("The models are left out. `./dev bench models` installs PyTorch, which they need.");
            return;
        }
        ModelTable table = new ModelTable();
        for (Work work : chosen) {
            try (ModelRace race = new ModelRace(RealModel.of(work))) {
                race.runInto(table);
            }
        }
        table.print();
    }

    private void runInto(ModelTable table) throws IOException {
        long parameters = export(model, folder);
        Contender ours = start("nd4j-rust", Field.jvm(System.getProperty("java.class.path"), Worker.class));
        // A text has one good layout: PyTorch's LSTM would only copy another into it.
        for (String layout : model.takesImages() ? List.of("contiguous", "channels_last") : List.of("contiguous")) {
            layouts.put(start("PyTorch, " + layout, torch(layout)), layout);
        }
        ours.takes(model.work.label);
        double difference = 0;
        for (Contender torch : layouts.keySet()) {
            difference = Math.max(difference, differenceOf(torch, parameters));
        }
        Map<Contender, Double> losses = new LinkedHashMap<>();
        if (model.trains) {
            for (Contender contender : all) {
                losses.put(contender, contender.ask("job")[0]);
            }
        }

        List<Contender> torches = new ArrayList<>(layouts.keySet());
        List<Contender> runners = Race.warmedUp(torches, GROUP);
        runners.addAll(Race.warmedUp(List.of(ours), GROUP));
        Map<Contender, double[]> times = Race.run(runners, runner -> runner.ask("median " + GROUP.roundMillis())[0]);
        Contender torch = Race.fastest(torches, times);
        ModelTable.Side ourSide = new ModelTable.Side(times.get(ours), ours.ask("memory"));
        ModelTable.Side theirSide = new ModelTable.Side(times.get(torch), torch.ask("memory"));

        Table.printRow(model.work.label, model.target(), ourSide.times, theirSide.times, torch.name);
        Table.printNote(false, "%,d parameters each; outputs differ by %.0e of their range", parameters, difference);
        if (model.trains) {
            Table.printLoss(losses.get(ours), losses.get(torch));
            Table.printMemory("peak memory", ourSide.peakBytes, theirSide.peakBytes);
            Table.printMemory("growth over the idle runtime", ourSide.grownBytes, theirSide.grownBytes);
        }
        table.add(model, ourSide, theirSide, layouts.get(torch));
    }

    /** Writes what torch_model_worker.py reads, and returns the number of parameters with the running statistics. */
    static long export(RealModel model, Path folder) {
        Network network = model.newNetwork();
        List<DataSet> batches = model.newBatches();
        ArrayFiles.writeNpz(network.weights(), folder.resolve("weights.npz"), false);
        ArrayFiles.writeNpz(byNumber(batches, DataSet::getFeatures), folder.resolve("features.npz"), false);
        ArrayFiles.writeNpz(byNumber(batches, DataSet::getLabels), folder.resolve("labels.npz"), false);
        ArrayFiles.writeNpy(network.output(batches.get(0)), folder.resolve("output.npy"));
        return network.parameterCount();
    }

    private static Map<String, INDArray> byNumber(List<DataSet> batches, Function<DataSet, INDArray> part) {
        Map<String, INDArray> arrays = new LinkedHashMap<>();
        batches.forEach(batch -> arrays.put(Integer.toString(arrays.size()), part.apply(batch)));
        return arrays;
    }

    private ProcessBuilder torch(String layout) {
        // Ours takes a thread for each processor, where PyTorch's default is one for each core.
        String threads = Integer.toString(Runtime.getRuntime().availableProcessors());
        String worker = System.getProperty("torch.model.worker");
        String steps = Integer.toString(RealModel.JOB_STEPS);
        return new ProcessBuilder(PYTHON, worker, model.architecture(), model.mode(), layout, threads, steps)
                .directory(folder.toFile());
    }

    private Contender start(String name, ProcessBuilder builder) throws IOException {
        Contender contender = new Contender(name, false, builder);
        all.add(contender);
        return contender;
    }

    /** Returns how far its outputs are from ours. A race of different networks would mean nothing, so that throws. */
    private double differenceOf(Contender torch, long parameters) throws IOException {
        double[] reply = torch.ask("compare");
        long theirParameters = (long) reply[0];
        double difference = reply[1];
        if (theirParameters == parameters && difference <= OUTPUT_TOLERANCE) {
            return difference;
        }
        throw new IllegalStateException(model.title() + " differs in " + torch.name + ": it has " + theirParameters
                + " parameters for our " + parameters + ", and outputs off by " + difference + " of their range");
    }

    @Override
    public void close() throws IOException {
        all.forEach(Contender::close);
        FileUtils.deleteDirectory(folder.toFile());
    }
}

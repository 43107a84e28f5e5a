package io.nd4rs.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Races the work of one group, and prints the results. Of a peer's builds and thread counts, the fastest counts. */
final class GroupRace {
    private static final String NATIVE = "nd4j-native";
    private static final double SHARE_OF_LIMIT = 0.85;
    private static final long PROFILE_MILLIS = 3000;

    private final Group group;
    private final boolean withTorch;
    private final List<Double> overNative = new ArrayList<>();
    private final List<Double> overTorch = new ArrayList<>();

    GroupRace(Group group, boolean withTorch) {
        this.group = group;
        this.withTorch = withTorch;
    }

    void run(List<Work> chosen) throws IOException {
        if (group == Group.STARTUP) {
            raceFirstOps();
        } else if (group == Group.THREADS) {
            raceOneThread(chosen);
        } else if (group == Group.MODELS) {
            ModelRace.run(chosen);
        } else if (group == Group.PROGRAM) {
            // A program gets fresh processes, so that the peak memory is its own.
            for (Work work : chosen) {
                raceInOneField(List.of(work));
            }
        } else {
            raceInOneField(chosen);
        }
        if (chosen.size() > 1) {
            Table.printMean(group, group.target, overNative, NATIVE);
            Table.printMean(group, group.targetAgainstTorch, overTorch, "PyTorch");
        }
        System.out.println();
    }

    private void raceInOneField(List<Work> chosen) throws IOException {
        try (Field field = new Field(withTorch)) {
            for (Work work : chosen) {
                race(work, field);
            }
        }
    }

    private void race(Work work, Field field) throws IOException {
        List<Contender> natives = thoseThatTake(work, field.natives);
        List<Contender> torches = thoseThatTake(work, field.torches);
        List<Contender> openBlases = thoseThatTake(work, field.openBlases);
        List<Contender> runners = thoseThatTake(work, List.of(field.ours));
        Map<Contender, double[]> jobs = new LinkedHashMap<>();
        if (group == Group.PROGRAM) {
            for (Contender contender : natives) {
                jobs.put(contender, contender.ask("job"));
            }
            jobs.put(field.ours, field.ours.ask("job"));
        }
        runners.addAll(Race.warmedUp(natives, group));
        runners.addAll(Race.warmedUp(torches, group));
        runners.addAll(Race.warmedUp(openBlases, group));
        Race.warmedUp(List.of(field.ours), group);
        if (work.limit != null && field.limits.takes(work.limit)) {
            runners.add(field.limits);
        }

        Map<Contender, double[]> times = Race.run(runners, contender -> contender.time(group.roundMillis()));
        double[] ours = times.get(field.ours);
        Contender peer = Race.fastest(natives, times);
        overNative.add(Table.printRow(work.label, group.floor, ours, times.get(peer), peer.name));
        if (!torches.isEmpty()) {
            Contender torch = Race.fastest(torches, times);
            overTorch.add(Table.printRow("", Double.NaN, ours, times.get(torch), torch.name));
        }
        if (!openBlases.isEmpty()) {
            Contender openBlas = Race.fastest(openBlases, times);
            Table.printRow("", group.floor, ours, times.get(openBlas), openBlas.name);
        }
        if (work.limit != null) {
            String limit = work.limit.startsWith("copy") ? "a copy of as many bytes" : "a bare loop of as many FMAs";
            Table.printRow("", SHARE_OF_LIMIT, ours, times.get(field.limits), limit);
        }
        if (group == Group.PROGRAM) {
            printProgram(jobs.get(field.ours), jobs.get(peer), field.ours.ask("profile " + PROFILE_MILLIS));
        }
    }

    private static List<Contender> thoseThatTake(Work work, List<Contender> contenders) throws IOException {
        List<Contender> takers = new ArrayList<>();
        for (Contender contender : contenders) {
            if (contender.takes(work.label)) {
                takers.add(contender);
            }
        }
        return takers;
    }

    private static void printProgram(double[] ourJob, double[] peerJob, double[] shares) {
        Table.printLoss(ourJob[0], peerJob[0]);
        Table.printMemory("peak memory", ourJob[1], peerJob[1]);
        Table.printNote(
                false,
                "%.0f%% in Rust, %.0f%% in our Java, %.0f%% in nd4j-api and DL4J",
                100 * shares[0],
                100 * shares[1],
                100 * shares[2]);
    }

    private void raceOneThread(List<Work> chosen) throws IOException {
        String classPath = System.getProperty("java.class.path");
        try (Contender ours = new Contender("nd4j-rust", false, Field.jvm(classPath, Worker.class));
                Contender alone = new Contender("nd4j-rust", true, Field.jvm(classPath, Worker.class))) {
            for (Work work : chosen) {
                List<Contender> runners = thoseThatTake(work, List.of(ours, alone));
                Race.warmedUp(runners, group);
                Map<Contender, double[]> times = Race.run(runners, contender -> contender.time(group.roundMillis()));
                Table.printRow(work.label, group.floor, times.get(ours), times.get(alone), alone.name);
            }
        }
    }

    private void raceFirstOps() throws IOException {
        Map<String, String> classPaths = Field.nativeBuilds();
        List<String> natives = new ArrayList<>(classPaths.keySet());
        classPaths.put("nd4j-rust", System.getProperty("java.class.path"));
        Race.Turn<String> firstOp = name -> {
            try (Contender fresh = new Contender(name, false, Field.jvm(classPaths.get(name), FirstOp.class))) {
                return fresh.reply()[0];
            }
        };
        // A first run of each fills its caches on disk.
        for (String name : classPaths.keySet()) {
            firstOp.take(name);
        }
        Map<String, double[]> times = Race.run(new ArrayList<>(classPaths.keySet()), firstOp);
        String peer = Race.fastest(natives, times);
        Table.printRow(FirstOp.WORK.label, group.target, times.get("nd4j-rust"), times.get(peer), peer);
    }
}

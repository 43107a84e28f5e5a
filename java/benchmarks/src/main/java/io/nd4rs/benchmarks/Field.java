package io.nd4rs.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The processes that take part in races. Each JVM has default flags. The build names them in system properties. */
final class Field implements AutoCloseable {
    /** Each such property holds the class path of one build of nd4j-native. */
    private static final String PEER_PROPERTY = "peer.";

    private final List<Contender> all = new ArrayList<>();

    final Contender ours = add("nd4j-rust", false, jvm(System.getProperty("java.class.path"), Worker.class));
    final Contender limits = add("limits", false, new ProcessBuilder(System.getProperty("limits")));
    final List<Contender> natives = new ArrayList<>();
    final List<Contender> torches = new ArrayList<>();
    final List<Contender> openBlases = new ArrayList<>();

    Field(boolean withTorch) throws IOException {
        for (boolean oneThread : new boolean[] {false, true}) {
            for (Map.Entry<String, String> build : nativeBuilds().entrySet()) {
                natives.add(add(build.getKey(), oneThread, jvm(build.getValue(), Worker.class)));
            }
            if (withTorch) {
                String python = System.getProperty("torch.python");
                torches.add(add("PyTorch", oneThread, new ProcessBuilder(python, System.getProperty("torch.worker"))));
                // NumPy is installed with PyTorch.
                String openBlas = System.getProperty("openblas.worker");
                openBlases.add(add("OpenBLAS", oneThread, new ProcessBuilder(python, openBlas)));
            }
        }
    }

    /** Returns class paths by name. */
    static Map<String, String> nativeBuilds() {
        Map<String, String> builds = new TreeMap<>();
        System.getProperties().stringPropertyNames().stream()
                .filter(property -> property.startsWith(PEER_PROPERTY))
                .forEach(property -> builds.put(
                        "nd4j-native " + property.substring(PEER_PROPERTY.length()), System.getProperty(property)));
        return builds;
    }

    static ProcessBuilder jvm(String classPath, Class<?> main) {
        return new ProcessBuilder(Contender.JAVA, "-cp", classPath, main.getName());
    }

    private Contender add(String name, boolean oneThread, ProcessBuilder builder) throws IOException {
        Contender contender = new Contender(name, oneThread, builder);
        all.add(contender);
        return contender;
    }

    @Override
    public void close() {
        all.forEach(Contender::close);
    }
}

package io.nd4rs.internal.jni;

/** How many threads one op may use. */
public final class Threads {

    /** How users of nd4j-native limit its threads. */
    private static final String VARIABLE = "OMP_NUM_THREADS";

    private Threads() {}

    /** Returns the property, else the variable, else the number of processors that the JVM may use. */
    static int configured() {
        String property = System.getProperty(Settings.THREADS);
        if (property != null) {
            return parse(Settings.THREADS, property);
        }
        String variable = System.getenv(VARIABLE);
        return variable == null || variable.isBlank()
                ? Runtime.getRuntime().availableProcessors()
                : parse(VARIABLE, variable);
    }

    public static void set(int count) {
        Native.setThreads(checked("The number of threads", count));
    }

    private static int parse(String name, String text) {
        try {
            return checked(name, Integer.parseInt(text.strip()));
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException(name + " must be a whole number, but is \"" + text + "\"", e);
        }
    }

    private static int checked(String name, int count) {
        if (count < 1) {
            throw new IllegalArgumentException(name + " must be at least 1, but is " + count);
        }
        // More threads than processors only slow the kernels down.
        return Math.min(count, Runtime.getRuntime().availableProcessors());
    }
}

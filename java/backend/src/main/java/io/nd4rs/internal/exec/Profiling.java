package io.nd4rs.internal.exec;

import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.profiler.OpProfiler;
import org.nd4j.linalg.profiler.ProfilerConfig;

/** What ND4J's profiler asks of each op. */
public final class Profiling {
    private static final OpProfiler PROFILER = OpProfiler.getInstance();

    private Profiling() {}

    /** Returns whether anything wants to see op objects, which the array class otherwise does without. */
    public static boolean wantsOps() {
        ProfilerConfig config = PROFILER.getConfig();
        return config != null
                && (config.isStackTrace()
                        || config.isCheckElapsedTime()
                        || config.isCheckForNAN()
                        || config.isCheckForINF()
                        || config.isNotOptimalTAD()
                        || config.isNativeStatistics()
                        || Nd4j.getExecutioner().isVerbose());
    }

    static boolean checksWorkspaces() {
        ProfilerConfig config = PROFILER.getConfig();
        return config != null && config.isCheckWorkspaces();
    }
}

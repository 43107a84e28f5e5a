package io.nd4rs;

import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.runtime.BuildInfo;

/** Facts about the running backend. A program needs none of this to use it. */
public final class Nd4jRust {
    private Nd4jRust() {}

    /** Returns one line with the version, the instruction set and the number of threads. */
    public static String banner() {
        int threads = Native.threads();
        return "nd4j-rust " + BuildInfo.version() + " on the CPU, " + Native.simdLevel() + ", " + threads
                + (threads == 1 ? " thread" : " threads");
    }
}

package io.nd4rs.internal.profile;

import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.jni.Settings;
import io.nd4rs.internal.samediff.SameDiffHooks;
import java.util.concurrent.atomic.AtomicBoolean;

/** Switches the profile on. Otherwise none of its other classes is loaded, and an op only reads one flag. */
public final class Profiler {
    private static final AtomicBoolean HAS_STARTED = new AtomicBoolean();

    private Profiler() {}

    /** No class initialiser of ours may call this: the flight recorder's thread would wait for it with a lock held. */
    public static void startIfAsked() {
        String choice = System.getProperty(Settings.PROFILE, "false").strip();
        if (choice.isEmpty() || choice.equalsIgnoreCase("true")) {
            start();
        } else if (!choice.equalsIgnoreCase("false")) {
            throw new IllegalArgumentException(Settings.PROFILE + " must be true or false, but is \"" + choice + "\"");
        }
    }

    private static void start() {
        if (HAS_STARTED.getAndSet(true)) {
            return;
        }
        Native.countCalls(true);
        // The profile is by op, and the engine fuses those.
        SameDiffHooks.turnEngineOff();
        Profile profile = new Profile();
        // The logging framework may have shut down by then.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.err.print(profile.getTable()), "nd4rs-profile"));
        // A runtime made by jlink may lack either module.
        if (ModuleLayer.boot().findModule("java.management").isPresent()) {
            ProfileBean.register(profile);
        }
        if (ModuleLayer.boot().findModule("jdk.jfr").isPresent()) {
            ProfileEvents.register(profile);
        }
    }
}

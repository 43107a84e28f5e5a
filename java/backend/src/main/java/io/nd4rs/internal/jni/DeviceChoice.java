package io.nd4rs.internal.jni;

import java.util.Locale;
import org.slf4j.LoggerFactory;

/** Whether ops run on the CPU or on NVIDIA GPUs. */
final class DeviceChoice {
    private static final String VARIABLE = "ND4RS_DEVICE";

    private DeviceChoice() {}

    /** Attaches the GPUs if the property, or else the variable, asks for them. */
    static void apply() {
        String setting = System.getProperty(Settings.DEVICE) != null ? Settings.DEVICE : VARIABLE;
        String choice = System.getProperty(Settings.DEVICE, System.getenv().getOrDefault(VARIABLE, ""));
        switch (choice.strip().toLowerCase(Locale.ROOT)) {
            case "":
            case "cpu":
                break;
            case "cuda":
                requireGpus(setting);
                break;
            case "auto":
                preferGpus();
                break;
            default:
                throw new IllegalArgumentException(setting + " must be cpu, cuda or auto, but is \"" + choice + "\"");
        }
    }

    /** An error passes through class initialisers as it is, where an exception would be wrapped again and again. */
    private static void requireGpus(String setting) {
        String missing = Native.attachGpus();
        if (!missing.isEmpty()) {
            throw new UnsatisfiedLinkError(setting + " is cuda, but " + missing + ". With auto, the CPU takes over.");
        }
    }

    private static void preferGpus() {
        String missing = Native.attachGpus();
        if (!missing.isEmpty()) {
            LoggerFactory.getLogger(DeviceChoice.class).warn("Using the CPU, because {}", missing);
        }
    }
}

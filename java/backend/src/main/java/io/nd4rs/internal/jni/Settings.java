package io.nd4rs.internal.jni;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** The names of our system properties. */
public final class Settings {
    public static final String CONVOLUTION = "nd4rs.convolution";
    public static final String CUDNN = "nd4rs.cudnn";
    public static final String DEVICE = "nd4rs.device";
    public static final String LIBRARY = "nd4rs.library";
    public static final String MAX_BYTES = "nd4rs.maxBytes";
    public static final String PROFILE = "nd4rs.profile";
    public static final String RANDOM = "nd4rs.random";
    public static final String SAMEDIFF = "nd4rs.samediff";
    public static final String TF32 = "nd4rs.tf32";
    public static final String THREADS = "nd4rs.threads";
    public static final String TMPDIR = "nd4rs.tmpdir";

    public static final List<String> ALL =
            List.of(CONVOLUTION, CUDNN, DEVICE, LIBRARY, MAX_BYTES, PROFILE, RANDOM, SAMEDIFF, TF32, THREADS, TMPDIR);

    private static final String PREFIX = "nd4rs.";

    private Settings() {}

    /** Returns whether a property that has two values has the one that is not its default. */
    public static boolean isOther(String property, String usual, String other) {
        String value = System.getProperty(property, usual).strip();
        if (!value.equalsIgnoreCase(usual) && !value.equalsIgnoreCase(other)) {
            throw new IllegalArgumentException(
                    property + " must be " + usual + " or " + other + ", but is \"" + value + "\"");
        }
        return value.equalsIgnoreCase(other);
    }

    /** Returns a sentence for each property that has our prefix and is none of ours. */
    public static List<String> mistyped() {
        return System.getProperties().stringPropertyNames().stream()
                .filter(name -> name.regionMatches(true, 0, PREFIX, 0, PREFIX.length()) && !ALL.contains(name))
                .sorted()
                .map(name -> name + " is not a setting, and is ignored. Did you mean " + nearest(name) + "?")
                .collect(Collectors.toList());
    }

    // Its successor is in commons-text, which nd4j-api does not bring.
    @SuppressWarnings("deprecation")
    private static String nearest(String name) {
        return ALL.stream()
                .min(Comparator.comparingInt(known -> StringUtils.getLevenshteinDistance(
                        known.toLowerCase(Locale.ROOT), name.toLowerCase(Locale.ROOT))))
                .orElseThrow();
    }
}

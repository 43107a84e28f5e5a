package io.nd4rs.internal.jni;

/** Which algorithm turns a generator's state into numbers. */
final class GeneratorChoice {
    private static final String COMPATIBLE = "nd4j";
    private static final String PHILOX = "philox";

    private GeneratorChoice() {}

    /** Returns whether the property asks for Philox, and not for nd4j-native's numbers. */
    static boolean isPhilox() {
        String name = System.getProperty(Settings.RANDOM, COMPATIBLE).strip();
        if (!name.equalsIgnoreCase(COMPATIBLE) && !name.equalsIgnoreCase(PHILOX)) {
            throw new IllegalArgumentException(
                    Settings.RANDOM + " must be " + COMPATIBLE + " or " + PHILOX + ", but is \"" + name + "\"");
        }
        return name.equalsIgnoreCase(PHILOX);
    }
}

package io.nd4rs.internal.random;

/** Which algorithm turns a generator's state into numbers. */
public final class GeneratorChoice {
    private static final String PROPERTY = "nd4rs.random";
    private static final String COMPATIBLE = "nd4j";
    private static final String PHILOX = "philox";

    private GeneratorChoice() {}

    /** Returns whether the property asks for Philox, and not for nd4j-native's numbers. */
    public static boolean isPhilox() {
        String name = System.getProperty(PROPERTY, COMPATIBLE).strip();
        if (!name.equalsIgnoreCase(COMPATIBLE) && !name.equalsIgnoreCase(PHILOX)) {
            throw new IllegalArgumentException(
                    PROPERTY + " must be " + COMPATIBLE + " or " + PHILOX + ", but is \"" + name + "\"");
        }
        return name.equalsIgnoreCase(PHILOX);
    }
}

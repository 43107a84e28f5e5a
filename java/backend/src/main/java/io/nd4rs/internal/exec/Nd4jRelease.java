package io.nd4rs.internal.exec;

/**
 * The releases of nd4j-api that this backend runs on, from the newest. It is compiled against the first, so a use of what
 * a later one in this list lacks must be guarded. Each is known by a class that came with it, since a merged jar may have
 * lost its version number.
 */
public enum Nd4jRelease {
    M2_1("1.0.0-M2.1", "org/nd4j/linalg/api/ops/impl/shape/CreateView.class"),
    M2("1.0.0-M2", "org/nd4j/autodiff/samediff/InferenceFactory.class"),
    M1_1("1.0.0-M1.1", "org/nd4j/linalg/api/ops/impl/loss/CtcLoss.class"),
    BETA7("1.0.0-beta7", null);

    public static final Nd4jRelease FOUND = find();

    public final String version;

    private final String newClass;

    Nd4jRelease(String version, String newClass) {
        this.version = version;
        this.newClass = newClass;
    }

    private static Nd4jRelease find() {
        for (Nd4jRelease release : values()) {
            if (release != BETA7 && Nd4jRelease.class.getClassLoader().getResource(release.newClass) != null) {
                return release;
            }
        }
        return BETA7;
    }

    /** Returns whether the class path has this release or a newer one. */
    public boolean isReached() {
        return FOUND.compareTo(this) <= 0;
    }
}

package io.nd4rs.benchmarks;

/** Kinds of work that are judged together, by the geometric mean of their speed-ups. NaN stands for no target. */
enum Group {
    SMALL("small", 50, 15, 5),
    LARGE("large", 8, 1, 1.5),
    BLAS("blas", 1.5, 0.95, 1),
    PROGRAM("program", 7.5, 1.3, Double.NaN),
    MODELS("models", Double.NaN, 1.1, 1.5),
    STARTUP("startup", 1.5, 1.5, Double.NaN),
    THREADS("threads", 1, 0.95, Double.NaN),
    CODEC("codec", 4, 1.2, Double.NaN),
    EMBEDDING("embedding", 1, 1, Double.NaN);

    final String label;
    final double target;

    /** The least speed-up over the peer that any one kind of work may have. */
    final double floor;

    final double targetAgainstTorch;

    Group(String label, double target, double floor, double targetAgainstTorch) {
        this.label = label;
        this.target = target;
        this.floor = floor;
        this.targetAgainstTorch = targetAgainstTorch;
    }

    /** A program has far more Java to compile than an op has. */
    long warmUpMillis() {
        return this == PROGRAM || this == MODELS ? 4000 : 800;
    }

    /** On a busy machine a thread keeps a good or a bad core for about 0.1 s, which a round has to average out. */
    long roundMillis() {
        return this == PROGRAM || this == MODELS || this == THREADS ? 800 : 150;
    }
}

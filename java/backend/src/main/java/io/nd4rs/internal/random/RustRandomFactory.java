package io.nd4rs.internal.random;

import io.nd4rs.internal.memory.PerThread;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.factory.RandomFactory;

/** ND4J's factory, except that it does not seed by the clock, which gives generators made together the same numbers. */
final class RustRandomFactory extends RandomFactory {
    /** The base class's would hold on to our class loader. */
    private static final ThreadLocal<Random> GENERATORS = new PerThread<>(RustRandom::new);

    RustRandomFactory() {
        super(RustRandom.class);
    }

    @Override
    public Random getRandom() {
        return GENERATORS.get();
    }

    @Override
    public Random getNewRandomInstance() {
        return new RustRandom();
    }
}

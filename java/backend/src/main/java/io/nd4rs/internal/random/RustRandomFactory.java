package io.nd4rs.internal.random;

import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.factory.RandomFactory;

/** ND4J's factory, except that it does not seed by the clock, which gives generators made together the same numbers. */
final class RustRandomFactory extends RandomFactory {
    RustRandomFactory() {
        super(RustRandom.class);
    }

    @Override
    public Random getNewRandomInstance() {
        return new RustRandom();
    }
}

package io.nd4rs.internal.random;

import io.nd4rs.internal.memory.PerThread;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.factory.RandomFactory;

/** Keeps each thread's generator where, unlike in the base class, it does not hold on to our class loader. */
public final class ThreadGenerators extends RandomFactory {
    private final ThreadLocal<Random> generators = new PerThread<>(RustRandom::new);

    private ThreadGenerators() {
        super(RustRandom.class);
    }

    /** Replaces the factory that ND4J has just made, unless the user has named another class of generator. */
    public static void install() {
        RandomFactory made = Nd4j.getRandomFactory();
        if (made != null
                && made.getClass() == RandomFactory.class
                && made.getNewRandomInstance(0) instanceof RustRandom) {
            Nd4j.randomFactory = new ThreadGenerators();
        }
    }

    @Override
    public Random getRandom() {
        return generators.get();
    }
}

package io.nd4rs;

import static io.nd4rs.RandomOpsTest.custom;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.custom.RandomCrop;
import org.nd4j.linalg.api.ops.random.custom.DistributionUniform;
import org.nd4j.linalg.api.ops.random.custom.RandomBernoulli;
import org.nd4j.linalg.api.ops.random.custom.RandomGamma;
import org.nd4j.linalg.api.ops.random.custom.RandomNormal;
import org.nd4j.linalg.api.ops.random.custom.RandomPoisson;
import org.nd4j.linalg.api.ops.random.custom.RandomShuffle;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.api.rng.distribution.Distribution;
import org.nd4j.linalg.factory.Nd4j;

/** How either generator is seeded and advanced, and its own methods. */
class GeneratorTest {
    private final Random random = Nd4j.getRandom();
    private final INDArray shape = Nd4j.createFromArray(100);
    private final INDArray values = Nd4j.linspace(1.0, 1000.0, 1000, DataType.FLOAT);

    private void assertFollowsTheSeed(Supplier<Object> draw) {
        random.setSeed(7);
        List<Object> first = List.of(draw.get(), draw.get());
        assertNotEquals(first.get(0), first.get(1));
        random.setSeed(7);
        assertEquals(first, List.of(draw.get(), draw.get()));
        random.setSeed(8);
        assertNotEquals(first.get(0), draw.get());
    }

    @Test
    void everyDrawRepeatsWithTheSeedAndDiffersFromCallToCall() {
        Stream.<Supplier<Object>>of(
                        random::nextInt,
                        random::nextLong,
                        random::nextFloat,
                        random::nextDouble,
                        () -> random.nextInt(new int[] {5}),
                        () -> random.nextGaussian(new long[] {5}),
                        () -> Nd4j.randomExponential(2, 100),
                        () -> Nd4j.exec(new DistributionUniform(shape, Nd4j.create(100), 0, 1))[0],
                        () -> Nd4j.exec(new RandomBernoulli(shape, Nd4j.create(100), 0.5))[0],
                        () -> Nd4j.exec(new RandomGamma(shape, Nd4j.scalar(2f), null))[0],
                        () -> Nd4j.exec(new RandomPoisson(shape, Nd4j.scalar(2f)))[0],
                        () -> Nd4j.exec(new RandomShuffle(values))[0],
                        () -> Nd4j.exec(new RandomCrop(values, shape))[0],
                        () -> custom("random_multinomial", new long[0], new double[0], Nd4j.ones(5, 1), shape))
                .forEach(this::assertFollowsTheSeed);
    }

    @Test
    void soDoesEachEvaluationOfAGraph() {
        SameDiff graph = SameDiff.create();
        SDVariable sides = graph.constant(shape);
        Stream.of(
                        graph.random().uniform(0, 1, DataType.FLOAT, 100),
                        graph.random().bernoulli(0.5, DataType.FLOAT, 100),
                        graph.random().normal(0, 1, DataType.DOUBLE, 100),
                        graph.random().binomial(5, 0.5, DataType.DOUBLE, 100),
                        graph.random().exponential(2, DataType.FLOAT, 100),
                        graph.nn().dropout(graph.constant(values), 0.5),
                        new DistributionUniform(graph, sides, 0, 1).outputVariable(),
                        new RandomNormal(graph, sides, 0, 1).outputVariable(),
                        new RandomBernoulli(graph, sides, 0.5).outputVariable())
                .forEach(node -> assertFollowsTheSeed(() -> node.eval().dup()));
    }

    @Test
    void anOpWithItsOwnSeedOrStateLeavesTheThreadsGeneratorAlone() throws Exception {
        long node = random.nodeState();
        INDArray shuffled = Nd4j.exec(new RandomShuffle(values, 3, 4))[0];
        assertEquals(shuffled, Nd4j.exec(new RandomShuffle(values, 3, 4))[0]);
        assertNotEquals(shuffled, Nd4j.exec(new RandomShuffle(values, 3, 5))[0]);
        OpContext context = Nd4j.getExecutioner().buildContext();
        context.setInputArray(0, values);
        context.setRngStates(3, 4);
        assertEquals(shuffled, Nd4j.exec(new RandomShuffle(), context)[0]);
        assertNotEquals(shuffled, Nd4j.exec(new RandomShuffle(), context)[0]);
        assertEquals(node, random.nodeState());
    }

    @Test
    void theSeedOpsReachTheThreadsGenerator() {
        INDArray expected = Nd4j.rand(Nd4j.getRandomFactory().getNewRandomInstance(1L << 40 | 5), 9);
        Nd4j.rand(1);
        custom("set_seed", new long[0], new double[0], Nd4j.scalar(1L << 40 | 5));
        assertEquals(1L << 40 | 5, random.getSeed());
        assertEquals(
                1L << 40 | 5,
                custom("get_seed", new long[0], new double[0], shape).getLong(0));
        assertEquals(expected, Nd4j.rand(new long[] {9}));
    }

    @Test
    void generatorsMadeTogetherDifferAndAnArrayOfSeedsRepeats() {
        assertEquals(
                50,
                Stream.generate(() -> {
                            random.reSeed();
                            return random.getSeed();
                        })
                        .limit(50)
                        .distinct()
                        .count());
        random.setSeed(new int[] {1, 2});
        long first = random.nextLong();
        random.setSeed(new int[] {1, 2});
        assertEquals(first, random.nextLong());
    }

    @Test
    void seedingForgetsAllThatCameBefore() {
        Supplier<Object> draws = () -> List.of(random.nextGaussian(), Nd4j.rand(4), random.nextLong());
        for (long seed : new long[] {0, 42, -1, Long.MIN_VALUE}) {
            random.setSeed(seed);
            Object first = draws.get();
            random.setSeed(seed);
            assertEquals(first, draws.get());
            custom("set_seed", new long[] {seed}, new double[0], shape);
            assertEquals(first, draws.get());
        }
    }

    @Test
    void newGeneratorsDifferAndAGivenOneAdvances() {
        Stream<Long> firsts = Stream.generate(
                () -> Nd4j.getRandomFactory().getNewRandomInstance().nextLong());
        assertEquals(1000, firsts.limit(1000).distinct().count());
        assertFollowsTheSeed(() -> Nd4j.factory().rand(2, 3, -1, 1, random));
    }

    @Test
    void noDoubleComesTwice() {
        for (long seed : new long[] {42, -42}) {
            random.setSeed(seed);
            double[] array = Nd4j.rand(DataType.DOUBLE, 100_000).toDoubleVector();
            DoubleStream scalars = DoubleStream.generate(random::nextDouble).limit(100_000);
            assertEquals(
                    200_000,
                    DoubleStream.concat(DoubleStream.of(array), scalars)
                            .distinct()
                            .count());
        }
    }

    /** Whatever their order, the threads' draws are those that one thread would have made. */
    @Test
    void threadsThatShareAGeneratorNeverDrawAlike() throws Exception {
        Distribution shared = Nd4j.getDistributions().createNormal(0, 1);
        for (Supplier<Object> draw : List.<Supplier<Object>>of(
                () -> shared.sample(new long[] {2000}).sumNumber(), shared::sample, random::nextDouble)) {
            Supplier<Set<Object>> many = () -> Stream.generate(draw).limit(300).collect(Collectors.toSet());
            random.setSeed(-5);
            Set<Object> alone = Stream.generate(draw).limit(600).collect(Collectors.toSet());
            random.setSeed(-5);
            CompletableFuture<Set<Object>> others = CompletableFuture.supplyAsync(many);
            Set<Object> together = new HashSet<>(many.get());
            together.addAll(others.get());
            assertEquals(600, together.size());
            assertEquals(alone, together);
        }
        // Custom ops on the owner's thread must not put back an earlier state.
        CompletableFuture<Long> distinct = CompletableFuture.supplyAsync(
                () -> Stream.generate(shared::sample).limit(20_000).distinct().count());
        while (!distinct.isDone()) {
            Nd4j.randomExponential(1, 2000);
            Nd4j.concat(0, values, values);
        }
        assertEquals(20_000, distinct.get());
    }

    @Test
    void integersAndBytesCoverTheirRanges() {
        random.setSeed(1);
        INDArray dice = random.nextInt(6, new int[] {20, 30});
        assertEquals(DataType.INT32, dice.dataType());
        assertArrayEquals(new long[] {20, 30}, dice.shape());
        assertArrayEquals(
                new int[] {0, 1, 2, 3, 4, 5},
                IntStream.of(dice.data().asInt()).distinct().sorted().toArray());
        INDArray any = random.nextInt(new long[] {1000});
        assertTrue(any.minNumber().intValue() >= 0 && any.maxNumber().intValue() > 2_100_000_000);
        byte[] bytes = new byte[5001];
        random.nextBytes(bytes);
        assertEquals(
                256,
                IntStream.range(0, bytes.length).map(i -> bytes[i]).distinct().count());
        random.nextBytes(new byte[0]);
        assertTrue(IntStream.generate(() -> random.nextInt(-2_000_000_000, 2_000_000_000))
                .limit(100)
                .anyMatch(value -> value > 1_000_000_000));
        assertThrows(IllegalArgumentException.class, () -> random.nextInt(0, new int[] {3}));
        assertThrows(IllegalArgumentException.class, () -> random.nextInt(5, 5));
    }

    @Test
    void theNumberOfThreadsChangesNoDraw() {
        Supplier<Object> draws = () -> {
            random.setSeed(3);
            return List.of(
                    Nd4j.rand(200_001),
                    Nd4j.getDistributions().createTruncatedNormal(0, 1).sample(new long[] {200_001}),
                    Nd4j.randomBinomial(7, 0.5, 200_001),
                    Nd4j.exec(new RandomGamma(shape, values, null))[0]);
        };
        int threads = Nd4j.getEnvironment().maxThreads();
        Object expected = draws.get();
        try {
            Nd4j.getEnvironment().setMaxThreads(1);
            assertEquals(expected, draws.get());
        } finally {
            Nd4j.getEnvironment().setMaxThreads(threads);
        }
    }
}

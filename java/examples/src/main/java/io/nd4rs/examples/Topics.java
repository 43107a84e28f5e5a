package io.nd4rs.examples;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Made-up sentences that each keep to one topic, so that an example of text needs no download. */
public final class Topics {
    public static final List<List<String>> WORDS = List.of(
            List.of("cat", "dog", "horse", "sheep", "goat", "rabbit", "fox", "mouse"),
            List.of("bread", "cheese", "soup", "apple", "rice", "butter", "honey", "salt"),
            List.of("rain", "snow", "wind", "cloud", "storm", "frost", "fog", "thunder"),
            List.of("train", "ship", "bus", "tram", "lorry", "ferry", "bicycle", "taxi"));

    private static final List<String> COMMON = List.of("the", "a", "and", "of", "with");
    private static final int SENTENCE_LENGTH = 10;

    private Topics() {}

    /** Sentence {@code i} is about topic {@code i % WORDS.size()}. A quarter of the words belong to no topic. */
    public static List<String> sentences(int count, long seed) {
        Random random = new Random(seed);
        return IntStream.range(0, count)
                .mapToObj(i -> IntStream.range(0, SENTENCE_LENGTH)
                        .mapToObj(place -> random.nextInt(4) == 0 ? COMMON : WORDS.get(i % WORDS.size()))
                        .map(words -> words.get(random.nextInt(words.size())))
                        .collect(Collectors.joining(" ")))
                .collect(Collectors.toList());
    }
}

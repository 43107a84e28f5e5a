package io.nd4rs.examples;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;

/** Prints the lines of a text that are nearest in meaning to a query. */
public final class Search {
    private static final int BATCH = 32;
    private static final int SHOWN = 5;

    private Search() {}

    /** Returns the best lines first, each after its similarity and its number. */
    static List<String> nearest(SentenceEncoder encoder, List<String> lines, String query) {
        INDArray sought = encoder.encode(List.of(query)).transpose();
        // Lines of a like length need little padding.
        List<Integer> places = IntStream.range(0, lines.size())
                .filter(place -> !lines.get(place).isBlank())
                .boxed()
                .sorted(Comparator.comparingInt(place -> lines.get(place).length()))
                .collect(Collectors.toList());
        double[] similarities = new double[lines.size()];
        for (int start = 0; start < places.size(); start += BATCH) {
            List<Integer> batch = places.subList(start, Math.min(places.size(), start + BATCH));
            INDArray cosines = encoder.encode(batch.stream().map(lines::get).collect(Collectors.toList()))
                    .mmul(sought);
            for (int row = 0; row < batch.size(); row++) {
                similarities[batch.get(row)] = cosines.getDouble(row, 0);
            }
        }
        return places.stream()
                .sorted(Comparator.comparingDouble(place -> -similarities[place]))
                .limit(SHOWN)
                .map(place -> String.format(
                        Locale.ROOT,
                        "%5.2f  %d: %s",
                        similarities[place],
                        place + 1,
                        lines.get(place).strip()))
                .collect(Collectors.toList());
    }

    static List<String> linesOf(Path file) throws IOException {
        try {
            return Files.readString(file).replace("\uFEFF", "").lines().collect(Collectors.toList());
        } catch (CharacterCodingException e) {
            throw new IOException(file + " is not in UTF-8: save it so", e);
        } catch (NoSuchFileException e) {
            throw new IOException("There is no file " + file, e);
        }
    }

    static List<String> search(String... args) throws IOException {
        if (args.length != 2 && args.length != 3) {
            throw new IllegalArgumentException("Give a text file and a query in quotes. A folder with model.onnx and "
                    + "vocab.txt may follow; otherwise " + SentenceEncoder.MODEL + " is fetched");
        }
        List<String> lines = linesOf(Path.of(args[0]));
        if (lines.stream().allMatch(String::isBlank)) {
            throw new IllegalArgumentException(args[0] + " has no text");
        }
        Path folder = args.length == 3
                ? Path.of(args[2])
                : HubFiles.folderOf(SentenceEncoder.MODEL, SentenceEncoder.VOCABULARY, SentenceEncoder.WEIGHTS);
        try (SentenceEncoder encoder = new SentenceEncoder(folder)) {
            return nearest(encoder, lines, args[1]);
        }
    }

    public static void main(String[] args) {
        try {
            search(args).forEach(System.out::println);
        } catch (IOException | IllegalArgumentException | ND4JIllegalStateException e) {
            System.err.println(e.getMessage());
            System.exit(1);
        }
    }
}

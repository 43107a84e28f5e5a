package io.nd4rs.examples;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.deeplearning4j.models.word2vec.Word2Vec;
import org.deeplearning4j.text.sentenceiterator.CollectionSentenceIterator;
import org.deeplearning4j.text.tokenization.tokenizerfactory.DefaultTokenizerFactory;

/** Learns word vectors by skip-gram, and prints the words nearest to some. It would run on any ND4J backend. */
public final class TrainWord2Vec {
    private static final String USAGE = "Usage: ./dev word2vec [--args='FILE WORD...']\n"
            + "  FILE   UTF-8 text with a sentence on each line; without it the text is made up\n"
            + "  WORD   a word whose neighbours to print";

    private static final Pattern BETWEEN_WORDS = Pattern.compile("[^\\p{L}\\p{M}\\p{N}]+");
    private static final int LEAST_OCCURRENCES = 5;
    private static final int NEIGHBOURS = 5;

    private TrainWord2Vec() {}

    public static void main(String[] args) {
        if (args.length == 1) {
            System.err.println(USAGE);
            System.exit(args[0].equals("--help") ? 0 : 2);
        }
        try {
            List<String> sentences = args.length == 0 ? Topics.sentences(4000, 1) : read(Path.of(args[0]));
            Word2Vec model = configured(sentences).build();
            model.fit();
            List<String> asked =
                    args.length == 0 ? List.of("cat", "soup") : List.of(args).subList(1, args.length);
            asked.forEach(word -> System.out.println(word + ": " + neighbours(model, word)));
        } catch (IOException e) {
            System.err.println(e.getMessage());
            System.exit(1);
        }
    }

    /** Returns the lines as words in lower case. */
    public static List<String> read(Path file) throws IOException {
        try {
            return Files.readAllLines(file).stream()
                    .map(line -> BETWEEN_WORDS.matcher(line).replaceAll(" ").strip())
                    .map(line -> line.toLowerCase(Locale.ROOT))
                    .collect(Collectors.toList());
        } catch (CharacterCodingException e) {
            throw new IOException(file + " is not UTF-8 text", e);
        } catch (IOException e) {
            throw new IOException("Cannot read " + file + ": " + e, e);
        }
    }

    public static Word2Vec.Builder configured(List<String> sentences) {
        return new Word2Vec.Builder()
                .iterate(new CollectionSentenceIterator(sentences))
                .tokenizerFactory(new DefaultTokenizerFactory())
                .minWordFrequency(LEAST_OCCURRENCES)
                .layerSize(100)
                .windowSize(5)
                .seed(42);
    }

    static String neighbours(Word2Vec model, String word) {
        String known = word.toLowerCase(Locale.ROOT);
        return model.hasWord(known)
                ? String.join(" ", model.wordsNearest(known, NEIGHBOURS))
                : "(the text has it fewer than " + LEAST_OCCURRENCES + " times)";
    }
}

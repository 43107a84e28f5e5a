package io.nd4rs.benchmarks;

import io.nd4rs.examples.TrainWord2Vec;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import org.deeplearning4j.models.embeddings.inmemory.InMemoryLookupTable;
import org.deeplearning4j.models.word2vec.VocabWord;
import org.deeplearning4j.models.word2vec.Word2Vec;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Skip-gram Word2Vec on the licence texts that Debian and Ubuntu install. One step is five epochs from the start. */
final class WordVectors {
    static final File TEXTS = new File("/usr/share/common-licenses");

    private static final int SCORED_LINES = 500;

    private final List<String> lines = new ArrayList<>();
    private Word2Vec model;

    private WordVectors() {
        File[] files = TEXTS.listFiles();
        Arrays.sort(files);
        try {
            for (File file : files) {
                lines.addAll(TrainWord2Vec.read(file.toPath()));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Program program() {
        WordVectors vectors = new WordVectors();
        return new Program(1, step -> vectors.train(), vectors::loss);
    }

    private void train() {
        model = TrainWord2Vec.configured(lines).epochs(5).build();
        model.fit();
    }

    /** Returns the mean surprise at a word, given the one before it. */
    private double loss() {
        DoubleStream.Builder surprises = DoubleStream.builder();
        for (String line : lines.subList(0, SCORED_LINES)) {
            String[] words =
                    Arrays.stream(line.split(" ", -1)).filter(model::hasWord).toArray(String[]::new);
            for (int i = 1; i < words.length; i++) {
                surprises.add(surprise(model.vocab().wordFor(words[i]), model.getWordVectorMatrix(words[i - 1])));
            }
        }
        return surprises.build().average().orElseThrow();
    }

    private double surprise(VocabWord word, INDArray context) {
        INDArray nodes = ((InMemoryLookupTable<?>) model.lookupTable()).getSyn1();
        double surprise = 0;
        for (int depth = 0; depth < word.getCodeLength(); depth++) {
            double logit = nodes.getRow(word.getPoints().get(depth))
                    .mul(context.ravel())
                    .sumNumber()
                    .doubleValue();
            surprise += Math.log1p(Math.exp(word.getCodes().get(depth) == 1 ? logit : -logit));
        }
        return surprise;
    }
}

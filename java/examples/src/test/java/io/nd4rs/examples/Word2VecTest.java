package io.nd4rs.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.deeplearning4j.models.embeddings.learning.impl.elements.CBOW;
import org.deeplearning4j.models.embeddings.learning.impl.elements.SkipGram;
import org.deeplearning4j.models.embeddings.learning.impl.sequence.DBOW;
import org.deeplearning4j.models.embeddings.learning.impl.sequence.DM;
import org.deeplearning4j.models.embeddings.loader.WordVectorSerializer;
import org.deeplearning4j.models.paragraphvectors.ParagraphVectors;
import org.deeplearning4j.models.word2vec.Word2Vec;
import org.deeplearning4j.text.documentiterator.LabelledDocument;
import org.deeplearning4j.text.documentiterator.SimpleLabelAwareIterator;
import org.deeplearning4j.text.tokenization.tokenizerfactory.DefaultTokenizerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class Word2VecTest {
    private static final int TOPICS = Topics.WORDS.size();

    @ParameterizedTest
    @CsvSource({"true, true, 0", "true, false, 5", "false, true, 0", "false, false, 5", "false, true, 3"})
    void aWordsNeighboursShareItsTopic(boolean skipGram, boolean hierarchic, int negatives) throws IOException {
        Word2Vec model = TrainWord2Vec.configured(Topics.sentences(2000, 1))
                .elementsLearningAlgorithm(skipGram ? new SkipGram<>() : new CBOW<>())
                .useHierarchicSoftmax(hierarchic)
                .negativeSample(negatives)
                .learningRate(0.05)
                .build();
        model.fit();
        // DL4J's reader never closes the file, so on Windows a temporary folder could not be cleared.
        File file = File.createTempFile("vectors", ".zip");
        file.deleteOnExit();
        WordVectorSerializer.writeWord2VecModel(model, file);
        Word2Vec restored = WordVectorSerializer.readWord2VecModel(file);

        for (List<String> topic : Topics.WORDS) {
            String neighbours = TrainWord2Vec.neighbours(restored, topic.get(0));
            assertTrue(topic.containsAll(List.of(neighbours.split(" ", 0))), topic.get(0) + ": " + neighbours);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void paragraphVectorsNameTheTopicOfANewText(boolean bagOfWords) {
        List<String> sentences = Topics.sentences(1200, 1);
        List<LabelledDocument> documents = IntStream.range(0, sentences.size())
                .mapToObj(i -> {
                    LabelledDocument document = new LabelledDocument();
                    document.setContent(sentences.get(i));
                    document.addLabel("topic" + i % TOPICS);
                    return document;
                })
                .collect(Collectors.toList());
        ParagraphVectors model = new ParagraphVectors.Builder()
                .iterate(new SimpleLabelAwareIterator(documents))
                .tokenizerFactory(new DefaultTokenizerFactory())
                .sequenceLearningAlgorithm(bagOfWords ? new DBOW<>() : new DM<>())
                .trainWordVectors(true)
                .layerSize(32)
                .workers(1)
                .seed(42)
                .build();
        model.fit();

        for (int topic = 0; topic < TOPICS; topic++) {
            String text = String.join(" ", Topics.WORDS.get(topic));
            assertEquals(
                    List.of("topic" + topic),
                    List.copyOf(model.nearestLabels(model.inferVector(text, 0.05, 0.01, 30), 1)));
        }
    }

    @Test
    void aFileFromAnEditorReadsAsPlainWords(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("text"), "\ufeffThe Caf\u00e9, again.\r\nYes!\r\n");
        assertEquals(List.of("the caf\u00e9 again", "yes"), TrainWord2Vec.read(file));

        Files.writeString(file, "caf\u00e9 au lait", StandardCharsets.ISO_8859_1);
        String message =
                assertThrows(IOException.class, () -> TrainWord2Vec.read(file)).getMessage();
        assertTrue(message.endsWith("is not UTF-8 text"), message);
    }
}

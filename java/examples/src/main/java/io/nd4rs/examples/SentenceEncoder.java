package io.nd4rs.examples;

import io.nd4rs.onnx.OnnxModel;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.deeplearning4j.text.tokenization.tokenizerfactory.BertWordPieceTokenizerFactory;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Gives sentences vectors of length 1 that are near if their meanings are, by all-MiniLM-L6-v2 (Apache-2.0). */
final class SentenceEncoder implements AutoCloseable {
    static final String MODEL = "Xenova/all-MiniLM-L6-v2";
    static final String WEIGHTS = "onnx/model.onnx";
    static final String VOCABULARY = "vocab.txt";

    /** The model was trained on no more, so the rest of a sentence is left out. */
    private static final int MOST_TOKENS = 256;

    private final BertWordPieceTokenizerFactory tokenizers;
    private final Map<String, Integer> vocabulary;
    private final OnnxModel model;

    /** The folder has the vocabulary, and model.onnx either beside it or in a folder named onnx. */
    SentenceEncoder(Path folder) throws IOException {
        tokenizers = new BertWordPieceTokenizerFactory(
                folder.resolve(VOCABULARY).toFile(), true, true, StandardCharsets.UTF_8);
        vocabulary = tokenizers.getVocab();
        model = OnnxModel.load(folder.resolve(Files.exists(folder.resolve(WEIGHTS)) ? WEIGHTS : "model.onnx"));
    }

    private long[] tokensOf(String sentence) {
        List<String> tokens = new ArrayList<>(List.of("[CLS]"));
        for (String word : sentence.split("(?U)\\s+", -1)) {
            try {
                tokens.addAll(tokenizers.create(word).getTokens());
            } catch (IllegalStateException e) {
                // DL4J throws where BERT's own tokenizer gives this.
                tokens.add("[UNK]");
            }
        }
        tokens.subList(Math.min(tokens.size(), MOST_TOKENS - 1), tokens.size()).clear();
        tokens.add("[SEP]");
        return tokens.stream().mapToLong(vocabulary::get).toArray();
    }

    /** The model's inputs. Shorter sentences are padded with token 0, which the mask hides. */
    Map<String, INDArray> inputsFor(List<String> sentences) {
        List<long[]> tokens = sentences.stream().map(this::tokensOf).collect(Collectors.toList());
        int longest = tokens.stream().mapToInt(row -> row.length).max().orElseThrow();
        INDArray ids = Nd4j.createFromArray(
                tokens.stream().map(row -> Arrays.copyOf(row, longest)).toArray(long[][]::new));
        INDArray mask = ids.neq(0).castTo(DataType.INT64);
        return Map.of("input_ids", ids, "attention_mask", mask, "token_type_ids", Nd4j.zerosLike(ids));
    }

    /** Returns a row for each sentence: the direction of the mean of its tokens' vectors. */
    INDArray encode(List<String> sentences) {
        Map<String, INDArray> inputs = inputsFor(sentences);
        INDArray byToken = model.run(inputs).get("last_hidden_state");
        INDArray mask = Nd4j.expandDims(inputs.get("attention_mask").castTo(byToken.dataType()), 2);
        INDArray sums = byToken.muli(mask).sum(1);
        return sums.divi(sums.norm2(true, 1));
    }

    @Override
    public void close() {
        model.close();
    }
}

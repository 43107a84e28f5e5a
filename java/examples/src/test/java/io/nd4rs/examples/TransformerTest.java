package io.nd4rs.examples;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

class TransformerTest {
    @Test
    void itLearnsToReverseSequencesThatItHasNotSeen() {
        SameDiff graph = Transformer.create(1);
        Random random = new Random(1);
        DataSet unseen = Transformer.batch(random);
        double before = Transformer.accuracy(graph, unseen);
        INDArray table = graph.getArrForVarName("embedding").dup();
        for (int step = 0; step < 40; step++) {
            graph.fit(Transformer.batch(random));
        }
        double after = Transformer.accuracy(graph, unseen);
        assertTrue(before < 0.25 && after > 0.95, before + " before, and " + after + " after");
        INDArray moves = graph.getArrForVarName("embedding").sub(table).norm2(1);
        assertTrue(moves.minNumber().doubleValue() > 0.1, "Each digit's row is to have learnt: " + moves);
    }
}

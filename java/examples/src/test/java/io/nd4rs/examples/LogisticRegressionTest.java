package io.nd4rs.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.sparse.Sparse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

class LogisticRegressionTest {
    @TempDir
    Path folder;

    @Test
    void itLearnsFromAFileWhatHoldsForExamplesThatItHasNotSeen() throws IOException {
        Path file = folder.resolve("documents.svm");
        LogisticRegression.writeSample(file, 2000, 200);
        double accuracy = LogisticRegression.run(file);
        assertTrue(accuracy > 0.85, "accuracy " + accuracy);
    }

    @Test
    void theDenseGradientVanishesAtTheResultWhateverTheScaleOfTheFeatures() {
        Nd4j.getRandom().setSeed(1);
        INDArray x = Nd4j.randn(DataType.DOUBLE, 60, 3).muliRowVector(Nd4j.createFromArray(0.5, 1, 10));
        INDArray targets =
                Nd4j.randn(DataType.DOUBLE, 60).addi(x.getColumn(1)).gt(0.5).castTo(DataType.DOUBLE);
        LogisticRegression model = LogisticRegression.train(Sparse.createSparseCSR(x), targets, Nd4j.onesLike(targets));

        INDArray weights = model.weights.reshape(3, 1);
        INDArray errors = Transforms.sigmoid(x.mmul(weights).addi(model.bias)).subi(targets.reshape(60, 1));
        assertEquals(0, x.transpose().mmul(errors).addi(weights).amaxNumber().doubleValue(), 1e-3);
        assertEquals(0, errors.sumNumber().doubleValue(), 1e-3);
    }

    @Test
    void aFileWithoutTwoClassesIsRefused() throws IOException {
        for (String text : new String[] {"1 1:1\n0 2:1", "1 1:1\n".repeat(6), "1 1:1\n2 1:1\n3 1:1\n".repeat(2)}) {
            Path file = Files.writeString(folder.resolve("classes.svm"), text);
            String message = assertThrows(IOException.class, () -> LogisticRegression.run(file))
                    .getMessage();
            assertTrue(message.contains("two different labels"), message);
        }
    }
}

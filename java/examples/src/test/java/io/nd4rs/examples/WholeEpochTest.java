package io.nd4rs.examples;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class WholeEpochTest {
    @Test
    void oneEpochOfFashionMnistReaches84PerCent() throws Exception {
        Path folder = FashionMnistFiles.obtain();
        double accuracy = TrainLeNet.run(LabelledImages.read(folder, "train"), LabelledImages.read(folder, "t10k"));
        assertTrue(accuracy >= 0.84, "accuracy " + accuracy);
    }
}

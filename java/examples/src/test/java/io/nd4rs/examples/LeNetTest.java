package io.nd4rs.examples;

import static org.junit.jupiter.api.Assertions.assertTrue;

import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

class LeNetTest {
    @Test
    void aFewStepsLearnOneBatch() {
        MultiLayerNetwork network = LeNet.create(1);
        DataSet batch = new DataSet(
                Nd4j.rand(DataType.FLOAT, LeNet.CLASSES, 784),
                Nd4j.eye(LeNet.CLASSES).castTo(DataType.FLOAT));
        double before = network.score(batch);
        for (int step = 0; step < 30; step++) {
            network.fit(batch);
        }
        assertTrue(network.score(batch) < before / 2, before + " became " + network.score(batch));
    }
}

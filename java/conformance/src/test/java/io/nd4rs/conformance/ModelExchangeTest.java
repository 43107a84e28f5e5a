package io.nd4rs.conformance;

import static io.nd4rs.conformance.ModelExchange.restored;
import static io.nd4rs.conformance.ModelExchange.started;
import static io.nd4rs.conformance.ModelExchange.trained;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each backend restores the other's model zip, and trains on as if it had never stopped. */
class ModelExchangeTest {
    private static final double TOLERANCE = 1e-4;

    @TempDir
    static Path folder;

    @BeforeAll
    static void exchange() throws Exception {
        ModelExchange.save(started(), folder.resolve(ModelExchange.OURS));
        Peer.run(ModelExchange.class, folder);
    }

    private static String difference(MultiLayerNetwork got, MultiLayerNetwork expected, double tolerance) {
        return state(got).differenceFrom(state(expected), tolerance);
    }

    private static Outcome state(MultiLayerNetwork network) {
        return Outcome.of(
                List.of(
                        network.params().ravel(),
                        network.getUpdater().getStateViewArray().ravel(),
                        network.getLayerWiseConfigurations().getIterationCount(),
                        network.output(ModelExchange.data().getFeatures())),
                List.of());
    }

    @Test
    void thePeerRestoresEveryBit() throws IOException {
        assertNull(difference(restored(folder.resolve(ModelExchange.ECHOED)), started(), 0));
    }

    @Test
    void thePeerResumesOurTraining() throws IOException {
        assertNull(difference(restored(folder.resolve(ModelExchange.RESUMED)), trained(started()), TOLERANCE));
    }

    @Test
    void weResumeThePeersTraining() throws IOException {
        assertNull(difference(trained(restored(folder.resolve(ModelExchange.PEERS))), trained(started()), TOLERANCE));
    }

    @Test
    void losingTheUpdatersStateWouldShow() throws IOException {
        MultiLayerNetwork forgetful = restored(folder.resolve(ModelExchange.PEERS));
        forgetful.getUpdater().getStateViewArray().assign(0);
        assertNotNull(difference(trained(forgetful), trained(started()), TOLERANCE));
    }
}

package io.nd4rs.conformance;

import static org.junit.jupiter.api.Assertions.assertNull;

import java.io.ObjectInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ResNetTest {
    @Test
    void givesThePeersOutputs(@TempDir Path folder) throws Exception {
        Peer.run(ResNetOutputs.class, folder);
        try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(folder.resolve(ResNetOutputs.FILE)))) {
            assertNull(ResNetOutputs.compute().differenceFrom((Outcome) in.readObject(), 1e-4));
        }
    }
}

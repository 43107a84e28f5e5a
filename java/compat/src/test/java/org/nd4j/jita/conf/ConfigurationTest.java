package org.nd4j.jita.conf;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.factory.Nd4j;

class ConfigurationTest {
    private final Configuration configuration = CudaEnvironment.getInstance().getConfiguration();

    @Test
    void aSettingWithoutEffectReadsBackAndSaysSoOnce() {
        assertEquals(Configuration.MemoryModel.IMMEDIATE, configuration.getMemoryModel());
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        PrintStream standard = System.err;
        System.setErr(new PrintStream(log, true, StandardCharsets.UTF_8));
        try {
            configuration
                    .setMemoryModel(Configuration.MemoryModel.IMMEDIATE)
                    .setMaximumDeviceCache(7)
                    .setMemoryModel(Configuration.MemoryModel.DELAYED);
        } finally {
            System.setErr(standard);
        }
        assertEquals(Configuration.MemoryModel.DELAYED, configuration.getMemoryModel());
        assertEquals(7, configuration.getMaximumDeviceCache());
        assertEquals(
                1,
                log.toString(StandardCharsets.UTF_8)
                        .lines()
                        .filter(line -> line.contains("setMemoryModel has no effect"))
                        .count());
    }

    @Test
    void debugModeReachesTheExecutioner() {
        configuration.enableDebug(true);
        assertTrue(Nd4j.getExecutioner().isDebug());
        configuration.enableDebug(false);
        assertFalse(Nd4j.getEnvironment().isDebug());
    }
}

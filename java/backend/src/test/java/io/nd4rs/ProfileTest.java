package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.openmbean.TabularData;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

class ProfileTest {
    private static final String BEAN = "io.nd4rs:type=Profile";

    /** Adds two arrays of 4 MB into a third, 25 times. */
    static final class Adding {
        public static void main(String[] args) throws Exception {
            INDArray x = Nd4j.create(1000, 1000);
            INDArray y = Nd4j.create(1000, 1000);
            INDArray z = Nd4j.create(1000, 1000);
            for (int i = 0; i < 25; i++) {
                x.addi(y, z);
            }
            MBeanServer server = ManagementFactory.getPlatformMBeanServer();
            TabularData calls = (TabularData) server.getAttribute(new ObjectName(BEAN), "CallsByOp");
            assertEquals(25L, calls.get(new Object[] {"add"}).get("value"));
            assertEquals(12.5e6, (Long) server.getAttribute(new ObjectName(BEAN), "PeakBytes"), 0.5e6);
        }
    }

    @Test
    void theTableTheBeanAndTheEventsHaveTheSameFigures(@TempDir Path folder) throws Exception {
        Path recording = folder.resolve("run.jfr");
        String output =
                ChildJvm.run(Adding.class, "-Dnd4rs.profile=true", "-XX:StartFlightRecording=filename=" + recording);
        assertLinesMatch(
                Stream.of(
                        ">> the log >>",
                        "Profile of nd4j-rust .*",
                        "op +ms +share +calls +MB +CPU fallbacks",
                        "add +[\\d.,]+ +[\\d.]+% +25 +300.0 +0",
                        ">> other ops and caches >>",
                        "Cache of shapes: \\d+ requests, [\\d.]+% hits",
                        "Cache of sub-arrays: 0 requests",
                        "Native memory: 12.\\d MB at the peak, .*",
                        "Device transfers: 0 uploads of 0.0 MB, 0 downloads of 0.0 MB"),
                output.lines());

        List<RecordedEvent> events = RecordingFile.readAllEvents(recording);
        RecordedEvent add = last(events, "io.nd4rs.Op", "add");
        assertEquals(25, add.getLong("calls"));
        assertEquals(300_000_000, add.getLong("bytes"));
        assertTrue(add.getDuration("nanos").toNanos() > 0);
        assertTrue(last(events, "io.nd4rs.Cache", "shapes").getLong("hits") >= 2);
        assertEquals(12.5e6, (double) last(events, "io.nd4rs.Memory", null).getLong("peakBytes"), 0.5e6);
    }

    private static RecordedEvent last(List<RecordedEvent> events, String type, String name) {
        return events.stream()
                .filter(event -> event.getEventType().getName().equals(type))
                .filter(event -> name == null || name.equals(event.getString("name")))
                .reduce((earlier, later) -> later)
                .orElseThrow();
    }

    @Test
    void itIsOffUnlessAskedFor() throws Exception {
        Nd4j.ones(3).addi(1);
        assertFalse(ManagementFactory.getPlatformMBeanServer().isRegistered(new ObjectName(BEAN)));
        String output = ChildJvm.fail(Adding.class, "-Dnd4rs.profile=yes");
        assertTrue(output.contains("nd4rs.profile must be true or false"), output);
    }
}

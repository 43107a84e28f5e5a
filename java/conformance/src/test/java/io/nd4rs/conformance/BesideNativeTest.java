package io.nd4rs.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nd4rs.Doctor;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class BesideNativeTest {
    @Test
    void thisBackendWinsOverOneEarlierOnTheClassPathAndTheDoctorSaysSo() throws Exception {
        String both =
                System.getProperty("oracle.classpath") + File.pathSeparator + System.getProperty("java.class.path");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process doctor = new ProcessBuilder(java, "-cp", both, Doctor.class.getName())
                .redirectErrorStream(true)
                .start();
        String report = new String(doctor.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertEquals(0, doctor.waitFor(), report);
        assertTrue(report.contains("nd4j-native is also present"), report);
        assertTrue(report.contains("ND4J picks this backend: passed"), report);
    }
}

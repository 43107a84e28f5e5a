package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertLinesMatch;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.io.TempDir;

class DoctorTest {
    @Test
    void aSoundInstallationIsDescribedAndPasses() throws Exception {
        String report = ChildJvm.run(
                Doctor.class,
                "-Dnd4rs.threads=1",
                "-Dnd4rs.maxBytes=300m",
                "-Dnd4rs.devise=cuda",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=error");
        assertLinesMatch(
                Stream.of(
                        "nd4j-rust +\\d.*",
                        "Platform +\\w+-.+",
                        "Java .*",
                        "ND4J +1.0.0-M2.1",
                        "Settings +nd4rs.maxBytes=300m nd4rs.threads=1",
                        "Warning +nd4rs.devise .* nd4rs.device\\?",
                        "Class path +no conflicts",
                        "SIMD +\\S+",
                        "Threads +1 of \\d+ processors",
                        "Memory +300 MiB for arrays .*",
                        "GPU +none in use; .+",
                        ">> 5 >>",
                        "Self-test +JavaCPP's pointers: passed",
                        "No problem was found."),
                // From JDK 24 the JVM warns of native access.
                report.lines().filter(line -> !line.isEmpty() && !line.startsWith("WARNING: ")));
    }

    @Test
    void aBadSettingAndAFailedSelfTestAreProblems() throws Exception {
        String report = ChildJvm.fail(Doctor.class, "-Dnd4rs.threads=many");
        assertTrue(report.contains("PROBLEM     Library: ") && report.contains("nd4rs.threads must be"), report);
        report = ChildJvm.fail(Doctor.class, "-Dnd4rs.maxBytes=200k");
        assertTrue(report.contains("PROBLEM     matrix products: java.lang.OutOfMemoryError"), report);
    }

    @Test
    @EnabledForJreRange(minVersion = 24)
    void aDeniedUnsafeIsWarnedOfWithItsFlag() throws Exception {
        String report = ChildJvm.run(Doctor.class, "--sun-misc-unsafe-memory-access=deny");
        assertTrue(
                report.matches("(?s).*Warning +JavaCPP's indexers .* --sun-misc-unsafe-memory-access=allow.*"), report);
    }

    @Test
    void deeplearning4jCudaIsWarnedOf(@TempDir Path folder) throws Exception {
        String report = ChildJvm.runOn(HelperLookupTest.classPathWithCudnn(folder), Doctor.class);
        assertTrue(report.contains("deeplearning4j-cuda is present"), report);
    }

    @Test
    void anUnknownVersionOfNd4jIsAProblem(@TempDir Path folder) throws Exception {
        String report = reportWith(folder, "org.nd4j/nd4j-api", "1.0.0-beta6");
        assertTrue(report.matches("(?s).*nd4j-api is 1.0.0-beta6 in \\S+ but must be one of .*1.0.0-beta7.*"), report);
    }

    @Test
    void anOlderDl4jBesideTheNewestNd4jIsAProblem(@TempDir Path folder) throws Exception {
        String report = reportWith(folder, "org.deeplearning4j/deeplearning4j-nn", "1.0.0-M1.1");
        assertTrue(report.matches("(?s).*deeplearning4j-nn is 1.0.0-M1.1 in .* Pin nd4j-api .*"), report);
    }

    private static String reportWith(Path folder, String artifact, String version) throws Exception {
        Path description = Files.createDirectories(folder.resolve("META-INF/maven/" + artifact));
        Files.writeString(description.resolve("pom.properties"), "version=" + version);
        String classPath = System.getProperty("java.class.path") + File.pathSeparator + folder;
        return ChildJvm.outputOf(new ProcessBuilder(ChildJvm.command(classPath, Doctor.class)), 1);
    }
}

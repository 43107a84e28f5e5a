package io.nd4rs.internal.doctor;

import io.nd4rs.internal.dl4j.HelperLookup;
import io.nd4rs.internal.exec.Nd4jRelease;
import io.nd4rs.internal.runtime.BuildInfo;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What on the class path is at odds with this backend. It looks only at resources, and initialises no class. */
final class ClassPathConflicts {
    /** Artifacts that are released together, and work only with each other's version. */
    private static final List<String> FAMILY = List.of(
            "org.nd4j/nd4j-api",
            "org.nd4j/nd4j-common",
            "org.nd4j/nd4j-native-api",
            "org.deeplearning4j/deeplearning4j-nn");

    final List<String> problems = new ArrayList<>();
    final List<String> warnings = new ArrayList<>();

    ClassPathConflicts() {
        checkCopies("nd4j-rust", BuildInfo.RESOURCE);
        checkCopies("nd4j-api", "org/nd4j/linalg/factory/Nd4j.class");
        checkCopies("JavaCPP", "org/bytedeco/javacpp/Pointer.class");
        checkVersions();
        checkOldBackend("nd4j-native", "org/nd4j/linalg/cpu/nativecpu/", "CpuBackend", "DirectShapeInfoProvider");
        checkOldBackend("nd4j-cuda", "org/nd4j/linalg/jcublas/", "JCublasBackend", "CachedShapeInfoProvider");
        checkCudnn();
    }

    private void checkCopies(String artifact, String resource) {
        List<URL> copies = find(resource);
        if (copies.isEmpty()) {
            problems.add(artifact + " is missing from the class path");
        } else if (copies.size() > 1) {
            warnings.add(artifact + " is on the class path " + copies.size() + " times. Keep one of " + copies);
        }
    }

    private void checkVersions() {
        List<String> known =
                Stream.of(Nd4jRelease.values()).map(release -> release.version).collect(Collectors.toList());
        for (String artifact : FAMILY) {
            for (URL source : find("META-INF/maven/" + artifact + "/pom.properties")) {
                String version = versionIn(source);
                String found = artifact.substring(artifact.indexOf('/') + 1) + " is " + version + " in " + source;
                if (!known.contains(version)) {
                    problems.add(found + ", but must be one of " + known);
                } else if (!version.equals(Nd4jRelease.FOUND.version)) {
                    problems.add(found + ", but the classes of nd4j-api are those of " + Nd4jRelease.FOUND.version
                            + ". Pin nd4j-api to the version of DL4J");
                }
            }
        }
    }

    private static String versionIn(URL source) {
        try (InputStream stream = source.openStream()) {
            Properties properties = new Properties();
            properties.load(stream);
            return properties.getProperty("version");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void checkOldBackend(String artifact, String folder, String backendClass, String classInCompatToo) {
        List<URL> backends = find(folder + backendClass + ".class");
        if (backends.isEmpty()) {
            return;
        }
        if (find(folder + classInCompatToo + ".class").size() > backends.size()) {
            problems.add(artifact + " and nd4j-rust-compat have classes of the same names. Remove " + artifact);
        } else {
            warnings.add(artifact + " is also present, and is not needed: " + backends.get(0));
        }
    }

    private void checkCudnn() {
        for (URL source : find(HelperLookup.CUDNN_RESOURCE)) {
            warnings.add("deeplearning4j-cuda is present, so DL4J runs without this backend's helpers: " + source);
        }
    }

    private static List<URL> find(String resource) {
        try {
            return Collections.list(ClassPathConflicts.class.getClassLoader().getResources(resource));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

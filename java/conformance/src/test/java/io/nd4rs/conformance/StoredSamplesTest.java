package io.nd4rs.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** What a release stored keeps opening. Its archive is never made again: a new format version adds another. */
class StoredSamplesTest {
    @TestFactory
    List<DynamicTest> version1Opens(@TempDir Path folder) throws IOException {
        Map<String, StoredSample> samples =
                StoredSamples.all().stream().collect(Collectors.toMap(sample -> sample.name, Function.identity()));
        List<DynamicTest> tests = new ArrayList<>();
        try (ZipInputStream archive = new ZipInputStream(getClass().getResourceAsStream("version-1.zip"))) {
            for (ZipEntry entry = archive.getNextEntry(); entry != null; entry = archive.getNextEntry()) {
                Path file = folder.resolve(entry.getName());
                Files.copy(archive, file);
                StoredSample sample = samples.get(entry.getName());
                tests.add(dynamicTest(
                        entry.getName(),
                        () -> assertEquals(describe(sample.expected), describe(sample.opener.open(file)))));
            }
        }
        assertEquals(212, tests.size());
        return tests;
    }

    private static List<String> describe(List<INDArray> arrays) {
        return arrays.stream()
                .map(array -> array.dataType() + Arrays.toString(array.shape()) + " " + elements(array))
                .collect(Collectors.toList());
    }

    private static Object elements(INDArray array) {
        if (array.dataType() == DataType.UTF8) {
            return LongStream.range(0, array.length())
                    .mapToObj(array::getString)
                    .collect(Collectors.toList());
        }
        return Arrays.toString(array.castTo(DataType.DOUBLE).dup('c').data().asDouble());
    }
}

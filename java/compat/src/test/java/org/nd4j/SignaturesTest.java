package org.nd4j;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.nd4j.jita.allocator.impl.AtomicAllocator;

/** Code that was compiled against the old backends links only if each member has exactly its old descriptor. */
class SignaturesTest {
    private static List<String> members(String... arguments) {
        StringWriter text = new StringWriter();
        String[] all =
                Stream.concat(Stream.of("-protected"), Stream.of(arguments)).toArray(String[]::new);
        assertEquals(
                0,
                ToolProvider.findFirst("javap").orElseThrow().run(new PrintWriter(text), new PrintWriter(text), all),
                text::toString);
        return text.toString()
                .lines()
                .filter(line -> line.endsWith(";"))
                .map(line -> line.replace("synchronized ", "").strip())
                .collect(Collectors.toList());
    }

    @Test
    void everyMemberIsOneOfTheOriginalClass() throws Exception {
        Path classes = Path.of(AtomicAllocator.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        List<String> added = new ArrayList<>();
        try (Stream<Path> files = Files.walk(classes)) {
            files.filter(Files::isRegularFile).sorted().forEach(file -> {
                String name = classes.relativize(file)
                        .toString()
                        .replace(".class", "")
                        .replaceAll("[/\\\\]", ".");
                List<String> original = members("-cp", System.getProperty("originals.classpath"), name);
                members(file.toString()).stream()
                        .filter(member -> !original.contains(member))
                        .forEach(added::add);
            });
        }
        assertEquals(
                List.of(
                        "public org.nd4j.jita.allocator.pointers.PointersPair getPointers();",
                        "public boolean equals(java.lang.Object);",
                        "public int hashCode();"),
                added);
    }
}

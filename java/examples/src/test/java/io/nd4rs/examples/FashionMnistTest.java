package io.nd4rs.examples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.dataset.DataSet;

class FashionMnistTest {
    @TempDir
    Path folder;

    private Path images;
    private Path labels;

    @BeforeEach
    void writeThreeImagesPackedAndTheirLabelsUnpacked() throws IOException {
        images = folder.resolve("train-images-idx3-ubyte.gz");
        labels = folder.resolve("train-labels-idx1-ubyte");
        ByteBuffer content = ByteBuffer.allocate(16 + 3 * 784)
                .putInt(0x803)
                .putInt(3)
                .putInt(28)
                .putInt(28);
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(images))) {
            out.write(content.put(16 + 2 * 784 + 5, (byte) 255).array());
        }
        Files.write(labels, new byte[] {0, 0, 8, 1, 0, 0, 0, 3, 4, 0, 9});
    }

    private void assertRefused(String fault, String remedy) {
        String message = assertThrows(IOException.class, () -> LabelledImages.read(folder, "train"))
                .getMessage();
        assertTrue(message.contains(fault) && message.contains(remedy), message);
    }

    @Test
    void theLastBatchIsShortScaledAndOneHot() throws IOException {
        DataSet batch = LabelledImages.read(folder, "train").batch(1, 64);
        assertArrayEquals(new long[] {2, 784}, batch.getFeatures().shape());
        assertEquals(1, batch.getFeatures().getDouble(1, 5));
        assertEquals(1.0, batch.getFeatures().sumNumber());
        assertArrayEquals(new int[] {0, 9}, batch.getLabels().argMax(1).toIntVector());
    }

    @Test
    void aMissingFileIsNamed() throws IOException {
        Files.delete(images);
        assertRefused("train-images-idx3-ubyte.gz", "--data");
    }

    @Test
    void aFileCutAnywhereIsCalledTruncated() throws IOException {
        for (Path file : new Path[] {images, labels}) {
            byte[] whole = Files.readAllBytes(file);
            for (int length = 0; length < whole.length; length++) {
                Files.write(file, Arrays.copyOf(whole, length));
                assertRefused(file + " is truncated", "Delete it");
            }
            Files.write(file, whole);
        }
    }

    @Test
    void otherContentIsRefused() throws IOException {
        Files.write(labels, new byte[] {0, 0, 8, 1, 0, 0, 0, 3, 4, 0, 10});
        assertRefused("label 10", "Delete it");
        Files.write(labels, new byte[] {0, 0, 8, 1, 0, 0, 0, 2, 4, 0});
        assertRefused("3 images for 2 labels", "Delete it");
        Files.writeString(labels, "<html>Not found</html>");
        assertRefused("header", "Delete it");
    }

    @Test
    void aDownloadIsKeptOnlyWithItsChecksum() throws IOException {
        Path source = Files.writeString(folder.resolve("source"), "abc");
        Path target = folder.resolve("target");
        assertThrows(IOException.class, () -> FashionMnistFiles.download(source.toUri(), "0".repeat(32), target));
        assertFalse(Files.exists(target));
        FashionMnistFiles.download(source.toUri(), "900150983cd24fb0d6963f7d28e17f72", target);
        assertEquals("abc", Files.readString(target));
    }
}

package io.nd4rs.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterCsvTest {
    @Test
    void threeBlobsInAPlaneAreFoundAmongFiveColumns(@TempDir Path folder) throws IOException {
        Random random = new Random(1);
        StringBuilder csv = new StringBuilder("\uFEFFa,b,c,d,e\r\n");
        int[][] blobs = {{0, 0, 30}, {20, 0, 40}, {0, 20, 50}};
        for (int[] blob : blobs) {
            for (int row = 0; row < blob[2]; row++) {
                double x = blob[0] + random.nextGaussian();
                double y = blob[1] + random.nextGaussian();
                csv.append(x + "," + y + "," + (x + y) + "," + (x - y) + "," + (7 + random.nextDouble()) + "\r\n");
            }
        }
        Path file = Files.writeString(folder.resolve("blobs.csv"), csv);

        assertEquals(
                "120 rows of 5 columns have 2 principal components, and form clusters of [30, 50, 40].",
                ClusterCsv.report(file, 3, ","));
        assertThrows(IllegalArgumentException.class, () -> ClusterCsv.report(file, 121, ","));
        Files.writeString(file, csv + "1,2,NaN,4,5");
        assertThrows(IllegalArgumentException.class, () -> ClusterCsv.report(file, 3, ","));
    }
}

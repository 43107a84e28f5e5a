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
        String name = file.toString();

        String expected = "120 rows of 5 columns have 2 principal components, and form clusters of [30, 50, 40].";
        assertEquals(expected, ClusterCsv.report(name, "3"));
        assertEquals(expected, ClusterCsv.report(name, "3", ","));
        assertThrows(IllegalArgumentException.class, () -> ClusterCsv.report(name, "121"));

        String german = csv.substring(1).replace(',', ';').replace('.', ',');
        Files.writeString(file, "Messwerte\r\n\r\n" + german);
        assertEquals(expected, ClusterCsv.report(name, "3"));
        Files.writeString(file, german.replace("a;b", "1;2"));
        assertEquals(expected, ClusterCsv.report(name, "3", ";"));

        Files.writeString(file, csv + "1,2,,4,5");
        assertEquals(
                "Row 121 of the numbers has an empty cell, NaN or an infinity in column 3: remove or fill such rows",
                assertThrows(IllegalArgumentException.class, () -> ClusterCsv.report(name, "3"))
                        .getMessage());
    }
}

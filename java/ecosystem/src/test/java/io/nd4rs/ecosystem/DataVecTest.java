package io.nd4rs.ecosystem;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.awt.image.BufferedImage;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.imageio.ImageIO;
import org.datavec.api.records.reader.impl.csv.CSVRecordReader;
import org.datavec.api.split.FileSplit;
import org.datavec.image.recordreader.ImageRecordReader;
import org.deeplearning4j.datasets.datavec.RecordReaderDataSetIterator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.preprocessor.ImagePreProcessingScaler;
import org.nd4j.linalg.dataset.api.preprocessor.NormalizerMinMaxScaler;
import org.nd4j.linalg.dataset.api.preprocessor.NormalizerStandardize;

@Tag("slow")
class DataVecTest {
    @TempDir
    Path folder;

    @Test
    void aCsvFileIsReadAndNormalised() throws Exception {
        try (CSVRecordReader reader = new CSVRecordReader()) {
            reader.initialize(new FileSplit(Files.writeString(folder.resolve("rows.csv"), "1,10,2\n3,50,0\n")
                    .toFile()));
            DataSet data = new RecordReaderDataSetIterator(reader, 2, 2, 3).next();
            assertArrayEquals(
                    new float[][] {{0, 0, 1}, {1, 0, 0}}, data.getLabels().toFloatMatrix());

            NormalizerStandardize standard = new NormalizerStandardize();
            standard.fit(data);
            standard.transform(data);
            assertArrayEquals(
                    new float[] {-1, -1, 1, 1}, data.getFeatures().ravel().toFloatVector(), 1e-4f);
            standard.revert(data);
            assertArrayEquals(
                    new float[] {1, 10, 3, 50}, data.getFeatures().ravel().toFloatVector(), 1e-4f);

            NormalizerMinMaxScaler range = new NormalizerMinMaxScaler();
            range.fit(data);
            range.transform(data);
            assertArrayEquals(
                    new float[] {0, 0, 1, 1}, data.getFeatures().ravel().toFloatVector(), 1e-6f);
        }
    }

    /** OpenCV writes the pixels through raw pointers, blue first. */
    @Test
    void anImageIsReadPixelForPixel() throws Exception {
        BufferedImage image = new BufferedImage(5, 4, BufferedImage.TYPE_INT_RGB);
        for (int pixel = 0; pixel < 20; pixel++) {
            image.setRGB(pixel % 5, pixel / 5, pixel * 0x0A0603);
        }
        File file = folder.resolve("image.png").toFile();
        ImageIO.write(image, "png", file);
        try (ImageRecordReader reader = new ImageRecordReader(4, 5, 3)) {
            reader.initialize(new FileSplit(file));
            INDArray pixels = new RecordReaderDataSetIterator(reader, 1).next().getFeatures();
            int[] steps = {0x03, 0x06, 0x0A};
            for (int at = 0; at < 60; at++) {
                assertEquals(at % 20 * steps[at / 20], pixels.getInt(0, at / 20, at % 20 / 5, at % 5));
            }
            new ImagePreProcessingScaler().transform(pixels);
            assertEquals(190 / 255.0, pixels.maxNumber().doubleValue(), 1e-6);
        }
    }
}

package io.nd4rs.examples;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** One part of Fashion-MNIST, read from its two IDX files. */
final class LabelledImages {
    private static final int PIXELS = LeNet.SIDE * LeNet.SIDE;

    /** An IDX file of unsigned bytes starts with this, plus its rank. */
    private static final int IDX_OF_BYTES = 0x800;

    private static final String REMEDY = "Delete it and run ./dev run without --data to fetch the files again, "
            + "or get them from https://github.com/zalandoresearch/fashion-mnist.";

    private final INDArray pixels;
    private final byte[] labels;

    private LabelledImages(byte[] pixels, byte[] labels) {
        this.pixels = Nd4j.create(pixels, new long[] {labels.length, PIXELS}, DataType.UINT8);
        this.labels = labels;
    }

    /** Reads the part "train" or "t10k". The message of any exception says what is wrong and what to do. */
    static LabelledImages read(Path folder, String part) throws IOException {
        Path labelFile = find(folder, part + "-labels-idx1-ubyte");
        Path imageFile = find(folder, part + "-images-idx3-ubyte");
        byte[] labels = readIdx(labelFile);
        byte[] pixels = readIdx(imageFile, LeNet.SIDE, LeNet.SIDE);
        if (pixels.length / PIXELS != labels.length) {
            throw unusable(
                    imageFile, "has " + pixels.length / PIXELS + " images for " + labels.length + " labels", null);
        }
        for (byte label : labels) {
            if (label < 0 || label >= LeNet.CLASSES) {
                throw unusable(
                        labelFile, "has the label " + Byte.toUnsignedInt(label) + ", which is not from 0 to 9", null);
            }
        }
        return new LabelledImages(pixels, labels);
    }

    /** The files may be as published, or unpacked. */
    private static Path find(Path folder, String name) throws IOException {
        for (Path file : new Path[] {folder.resolve(name + ".gz"), folder.resolve(name)}) {
            if (Files.isRegularFile(file)) {
                return file;
            }
        }
        throw new IOException(folder + " has neither " + name + ".gz nor " + name + ". Give --data the folder that "
                + "holds Fashion-MNIST's four files, or leave it out to have them fetched.");
    }

    private static byte[] readIdx(Path file, int... itemSides) throws IOException {
        try (InputStream raw = Files.newInputStream(file);
                DataInputStream in =
                        new DataInputStream(file.toString().endsWith(".gz") ? new GZIPInputStream(raw) : raw)) {
            boolean isExpected = in.readInt() == IDX_OF_BYTES + 1 + itemSides.length;
            long bytes = in.readInt();
            for (int side : itemSides) {
                isExpected &= in.readInt() == side;
                bytes *= side;
            }
            if (!isExpected || bytes <= 0 || bytes > Integer.MAX_VALUE) {
                throw new IOException("its header is not Fashion-MNIST's");
            }
            // Reading to the end makes gzip check its checksum.
            byte[] content = in.readAllBytes();
            if (content.length != bytes) {
                throw content.length < bytes
                        ? new EOFException()
                        : new IOException("it is longer than its header says");
            }
            return content;
        } catch (EOFException e) {
            throw unusable(file, "is truncated", e);
        } catch (IOException e) {
            throw unusable(file, "cannot be read: " + e.getMessage(), e);
        }
    }

    private static IOException unusable(Path file, String fault, IOException cause) {
        return new IOException(file + " " + fault + ". " + REMEDY, cause);
    }

    int count() {
        return labels.length;
    }

    /** Returns up to {@code size} images from {@code first}, scaled to [0, 1], with one-hot labels. */
    DataSet batch(int first, int size) {
        int end = Math.min(first + size, count());
        INDArray oneHot = Nd4j.zeros(DataType.FLOAT, end - first, LeNet.CLASSES);
        for (int i = first; i < end; i++) {
            oneHot.putScalar(i - first, labels[i], 1);
        }
        return new DataSet(
                pixels.get(NDArrayIndex.interval(first, end))
                        .castTo(DataType.FLOAT)
                        .divi(255),
                oneHot);
    }
}

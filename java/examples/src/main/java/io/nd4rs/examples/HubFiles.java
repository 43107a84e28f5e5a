package io.nd4rs.examples;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Gets a model's files from Hugging Face, or from the hub in HF_ENDPOINT, into a cache. */
final class HubFiles {
    private static final String HUB = System.getenv().getOrDefault("HF_ENDPOINT", "https://huggingface.co");
    private static final int TIMEOUT_MILLIS = 300_000;

    private HubFiles() {}

    /** Returns the model's folder, after fetching those of these files that it lacks. */
    static Path folderOf(String model, String... files) throws IOException {
        Path folder = Cache.folder("models").resolve(model);
        for (String file : files) {
            if (!Files.exists(folder.resolve(file))) {
                URI source = URI.create(HUB + "/" + model + "/resolve/main/" + file);
                try {
                    fetch(source, folder.resolve(file));
                } catch (IOException e) {
                    throw new IOException("Cannot fetch " + source + ": " + e, e);
                }
            }
        }
        return folder;
    }

    /** A file moves in only when it is whole, so an interrupted fetch leaves no damaged one. */
    static void fetch(URI source, Path target) throws IOException {
        URLConnection connection = source.toURL().openConnection();
        connection.setConnectTimeout(TIMEOUT_MILLIS);
        connection.setReadTimeout(TIMEOUT_MILLIS);
        Path part = Files.createTempFile(Files.createDirectories(target.getParent()), "fetching", null);
        try {
            try (InputStream in = connection.getInputStream();
                    OutputStream out = Files.newOutputStream(part)) {
                copy(
                        in,
                        out,
                        connection.getContentLengthLong(),
                        target.getFileName().toString());
            }
            Files.move(part, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(part);
        }
    }

    /** The length is negative if the server has not told it. */
    private static void copy(InputStream in, OutputStream out, long length, String name) throws IOException {
        ProgressBar bar = new ProgressBar(System.err, length);
        byte[] piece = new byte[1 << 16];
        long done = 0;
        for (int count = in.read(piece); count >= 0; count = in.read(piece)) {
            out.write(piece, 0, count);
            done += count;
            if (length > 0) {
                bar.show(done, name);
            }
        }
        if (done < length) {
            throw new IOException("it ended after " + done + " of " + length + " bytes");
        }
    }
}

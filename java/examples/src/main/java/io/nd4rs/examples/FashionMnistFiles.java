package io.nd4rs.examples;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLConnection;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.FileUtils;

/** Gets Zalando Research's Fashion-MNIST (MIT licence) into a cache: from Debian where apt exists, else from Zalando. */
final class FashionMnistFiles {
    private static final String PACKAGE = "dataset-fashion-mnist";
    private static final String FOLDER_IN_PACKAGE = "usr/share/datasets/fashion-mnist";
    private static final Path APT_GET = Path.of("/usr/bin/apt-get");
    private static final URI PUBLISHER = URI.create("http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/");
    private static final int TIMEOUT_MILLIS = 30_000;

    /** The checksums that the publisher lists. Debian compresses the files anew, and apt checks those itself. */
    private static final Map<String, String> MD5_BY_FILE = Map.of(
            "train-images-idx3-ubyte.gz", "8d4fb7e6c68d591d4c3dfef9ec88bf0d",
            "train-labels-idx1-ubyte.gz", "25c81989df183df01b3e8a0aad5dffbe",
            "t10k-images-idx3-ubyte.gz", "bef4ecab320f06d8554ea6380940ec79",
            "t10k-labels-idx1-ubyte.gz", "bb300cfdad3c16e7a12a480ee83cd310");

    private FashionMnistFiles() {}

    /** Returns the cache's folder, after filling it if need be. */
    static Path obtain() throws IOException, InterruptedException {
        Path cache = Cache.folder("fashion-mnist");
        if (MD5_BY_FILE.keySet().stream().allMatch(name -> Files.exists(cache.resolve(name)))) {
            return cache;
        }
        try {
            // Files move in only when they are whole, so an interrupted fetch leaves no damaged one in the cache.
            Path scratch = Files.createTempDirectory(Files.createDirectories(cache), "fetching");
            try {
                Path fetched = fetch(scratch);
                for (String name : MD5_BY_FILE.keySet()) {
                    Files.move(fetched.resolve(name), cache.resolve(name), StandardCopyOption.ATOMIC_MOVE);
                }
            } finally {
                FileUtils.deleteQuietly(scratch.toFile());
            }
        } catch (IOException e) {
            throw new IOException(
                    "Cannot fetch Fashion-MNIST into " + cache + ": " + e + "\nDownload the four files from "
                            + "https://github.com/zalandoresearch/fashion-mnist and run ./dev run --data DIR.",
                    e);
        }
        return cache;
    }

    private static Path fetch(Path scratch) throws IOException, InterruptedException {
        if (Files.isExecutable(APT_GET)) {
            System.out.println("Fetching Debian's " + PACKAGE + " (31 MB)");
            try {
                return fetchFromDebian(scratch);
            } catch (IOException e) {
                System.out.println(e.getMessage());
            }
        }
        System.out.println("Fetching Fashion-MNIST from " + PUBLISHER.getHost() + " (31 MB)");
        for (Map.Entry<String, String> file : MD5_BY_FILE.entrySet()) {
            download(PUBLISHER.resolve(file.getKey()), file.getValue(), scratch.resolve(file.getKey()));
        }
        return scratch;
    }

    /** Uses package lists of its own, which needs no root and works where the system's lists are stale or absent. */
    private static Path fetchFromDebian(Path scratch) throws IOException, InterruptedException {
        Files.createDirectories(scratch.resolve("lists/partial"));
        List<String> apt = List.of(
                APT_GET.toString(),
                "-qq",
                "-o",
                "Dir::State::Lists=" + scratch.resolve("lists"),
                "-o",
                "Dir::Cache=" + scratch);
        run(scratch, apt, "update");
        run(scratch, apt, "download", PACKAGE);
        for (File archive : FileUtils.listFiles(scratch.toFile(), new String[] {"deb"}, false)) {
            run(scratch, List.of("dpkg-deb"), "--extract", archive.toString(), "unpacked");
        }
        return scratch.resolve("unpacked").resolve(FOLDER_IN_PACKAGE);
    }

    private static void run(Path folder, List<String> program, String... arguments)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(program);
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), Charset.defaultCharset());
        if (process.waitFor() != 0) {
            throw new IOException(program.get(0) + " " + arguments[0] + " failed: " + output.strip());
        }
    }

    /** Writes the target only if what arrives has the checksum. */
    static void download(URI source, String md5, Path target) throws IOException {
        URLConnection connection = source.toURL().openConnection();
        connection.setConnectTimeout(TIMEOUT_MILLIS);
        connection.setReadTimeout(TIMEOUT_MILLIS);
        try (InputStream in = connection.getInputStream()) {
            byte[] content = in.readAllBytes();
            if (!DigestUtils.md5Hex(content).equals(md5)) {
                throw new IOException(source + " does not have the published checksum");
            }
            Files.write(target, content);
        }
    }
}

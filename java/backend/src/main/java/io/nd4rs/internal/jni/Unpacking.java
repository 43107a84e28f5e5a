package io.nd4rs.internal.jni;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/**
 * Puts the library in a file for as long as loading takes. Each load gets a new file in a new private folder, so class
 * loaders and JVMs never share one, and no file that was there before is trusted.
 */
final class Unpacking {
    private static final String PREFIX = "nd4rs-library-";
    private static final int WRITABLE_BY_OTHERS = 0b000_010_010;
    private static final int STICKY = 1 << 9;

    /** A younger folder may be that of a JVM which has yet to load its file. */
    private static final long ABANDONED_AFTER_MILLIS = TimeUnit.MINUTES.toMillis(10);

    private Unpacking() {}

    /** Returns the folder that the setting names, else the temporary one if that is safe, else the user's home. */
    static Path parent() {
        String chosen = System.getProperty(Settings.TMPDIR);
        if (chosen != null) {
            return Path.of(chosen).toAbsolutePath();
        }
        Path temporary = Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath();
        return letsOthersSwapFolders(temporary) ? Path.of(System.getProperty("user.home")) : temporary;
    }

    /** Whoever may write to a folder without the sticky bit may rename ours, and put their own in its place. */
    private static boolean letsOthersSwapFolders(Path folder) {
        if (!folder.getFileSystem().supportedFileAttributeViews().contains("unix")) {
            return false;
        }
        try {
            for (Path step = folder.toRealPath(); step != null; step = step.getParent()) {
                int mode = (Integer) Files.getAttribute(step, "unix:mode");
                if ((mode & WRITABLE_BY_OTHERS) != 0 && (mode & STICKY) == 0) {
                    return true;
                }
            }
            return false;
        } catch (IOException unusable) {
            // Making our folder there fails too, with a message that names the cause.
            return false;
        }
    }

    static void load(InputStream library, Path parent, String fileName) throws IOException {
        Path folder =
                Files.createTempDirectory(Files.isDirectory(parent) ? parent : Files.createDirectories(parent), PREFIX);
        Path file = folder.resolve(fileName);
        try {
            Files.copy(library, file);
            System.load(file.toString());
        } finally {
            if (!delete(folder, fileName)) {
                deleteAbandoned(parent, fileName);
            }
        }
    }

    private static boolean delete(Path folder, String fileName) {
        File file = folder.resolve(fileName).toFile();
        return (file.delete() || !file.exists()) && folder.toFile().delete();
    }

    /** Windows cannot delete a library that is loaded, so there each JVM clears up after those that have ended. */
    static void deleteAbandoned(Path parent, String fileName) throws IOException {
        long before = System.currentTimeMillis() - ABANDONED_AFTER_MILLIS;
        try (DirectoryStream<Path> folders = Files.newDirectoryStream(parent, PREFIX + "*")) {
            for (Path folder : folders) {
                if (Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)
                        && folder.toFile().lastModified() < before) {
                    delete(folder, fileName);
                }
            }
        }
    }
}

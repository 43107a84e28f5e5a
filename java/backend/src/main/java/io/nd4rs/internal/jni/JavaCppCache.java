package io.nd4rs.internal.jni;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.Set;

/**
 * nd4j-api needs JavaCPP's library too, which JavaCPP unpacks under the user's home. Failing that, it takes a temporary
 * folder of a fixed name, whoever made it.
 */
final class JavaCppCache {
    private static final String PROPERTY = "org.bytedeco.javacpp.cachedir";

    private JavaCppCache() {}

    /** Sends JavaCPP to a private folder in {@code parent} if the user chose that, or has no home to write to. */
    static void direct(Path parent) throws IOException {
        boolean isChosen = System.getProperty(PROPERTY, System.getProperty("org.bytedeco.javacpp.cacheDir")) != null;
        if (!isChosen && (System.getProperty(Settings.TMPDIR) != null || !isUsableAtHome())) {
            System.setProperty(PROPERTY, privateFolder(parent).toString());
        }
    }

    private static boolean isUsableAtHome() {
        File cache = new File(System.getProperty("user.home"), ".javacpp/cache");
        return (cache.mkdirs() || cache.isDirectory()) && cache.canWrite();
    }

    static Path privateFolder(Path parent) throws IOException {
        // A container's user may have no name, but what it makes has an owner.
        Path probe = Files.createTempFile(parent, "nd4rs-owner", null);
        UserPrincipal user = Files.getOwner(probe);
        Files.delete(probe);
        Path folder = parent.resolve("nd4rs-javacpp-" + user.getName().replaceAll("\\W", "_"));
        if (!parent.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            return Files.createDirectories(folder);
        }
        Set<PosixFilePermission> ownerOnly = PosixFilePermissions.fromString("rwx------");
        try {
            return Files.createDirectory(folder, PosixFilePermissions.asFileAttribute(ownerOnly));
        } catch (FileAlreadyExistsException e) {
            PosixFileAttributes found =
                    Files.readAttributes(folder, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            if (found.isDirectory()
                    && found.owner().equals(user)
                    && found.permissions().equals(ownerOnly)) {
                return folder;
            }
            throw new IOException(folder + " is not private to this user", e);
        }
    }
}

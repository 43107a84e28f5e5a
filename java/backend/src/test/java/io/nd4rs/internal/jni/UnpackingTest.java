package io.nd4rs.internal.jni;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class UnpackingTest {
    @TempDir
    Path folder;

    @Test
    @EnabledOnOs({OS.LINUX, OS.MAC})
    void aTemporaryFolderInWhichOthersCouldSwapOursIsAvoided() throws IOException {
        Path inner = Files.createDirectory(folder.resolve("inner"));
        Files.setAttribute(inner, "unix:mode", 0755);
        String usual = System.setProperty("java.io.tmpdir", inner.toString());
        try {
            Files.setAttribute(folder, "unix:mode", 01777);
            assertEquals(inner, Unpacking.parent());
            Files.setAttribute(folder, "unix:mode", 0777);
            assertEquals(Path.of(System.getProperty("user.home")), Unpacking.parent());
        } finally {
            System.setProperty("java.io.tmpdir", usual);
        }
    }

    @Test
    @EnabledOnOs({OS.LINUX, OS.MAC})
    void javaCppsFolderIsReusedOnlyWhileItIsPrivate() throws IOException {
        Path cache = JavaCppCache.privateFolder(folder);
        assertEquals(cache, JavaCppCache.privateFolder(folder));
        Files.setAttribute(cache, "unix:mode", 0777);
        assertThrows(IOException.class, () -> JavaCppCache.privateFolder(folder));
        Files.delete(cache);
        Files.createSymbolicLink(cache, Files.createTempDirectory(folder, "elsewhere"));
        assertThrows(IOException.class, () -> JavaCppCache.privateFolder(folder));
    }

    @Test
    void onlyOurOwnOldFoldersAreClearedUp() throws IOException {
        Path old = leave("nd4rs-library-1", 0);
        Path young = leave("nd4rs-library-2", System.currentTimeMillis());
        Path foreign = leave("nd4rs-notes", 0);
        Unpacking.deleteAbandoned(folder, "nd4rs.dll");
        assertFalse(Files.exists(old.getParent()));
        assertTrue(Files.exists(young) && Files.exists(foreign));
    }

    private Path leave(String name, long millis) throws IOException {
        Path file = Files.createFile(Files.createDirectory(folder.resolve(name)).resolve("nd4rs.dll"));
        Files.setLastModifiedTime(file.getParent(), FileTime.fromMillis(millis));
        return file;
    }
}

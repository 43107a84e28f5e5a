package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.jni.Platform;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.bytedeco.javacpp.FloatPointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

class LoadingTest {
    private static final String CLASS_PATH = System.getProperty("java.class.path");
    private static final String LIBRARY = System.mapLibraryName("nd4rs");

    @TempDir
    Path folder;

    public static final class Compute {
        public static void main(String[] args) {
            INDArray threes = Nd4j.ones(300, 300).addi(2);
            assertEquals(270_000, threes.sumNumber().intValue());
            assertEquals(3, new FloatPointer(threes.data().pointer()).get(5));
        }
    }

    private static void assertSays(String output, String... parts) {
        for (String part : parts) {
            assertTrue(output.contains(part), part + " is not in " + output);
        }
    }

    @Test
    @EnabledOnOs({OS.LINUX, OS.MAC})
    void jvmsThatStartAtOnceLeaveNoFiles() throws Exception {
        Path temporary = Files.createDirectory(folder.resolve("tmp"));
        Callable<String> start = () ->
                ChildJvm.run(Compute.class, "-Djava.io.tmpdir=" + temporary, "-Duser.home=" + folder.resolve("home"));
        ExecutorService starters = Executors.newCachedThreadPool();
        for (Future<String> started : starters.invokeAll(Collections.nCopies(4, start))) {
            started.get();
        }
        starters.shutdown();
        assertArrayEquals(new String[0], temporary.toFile().list());
    }

    @Test
    void twoClassLoadersEachGetABackend() throws Exception {
        assertSays(ChildJvm.run(TwoLoaders.class, "-Dnd4rs.profile=true"), "Profile of");
    }

    @Test
    void aJvmThatDeniesNativeAccessIsToldTheFlag() throws Exception {
        assumeTrue(Runtime.version().feature() >= 24);
        String denial = "--illegal-native-access=deny";
        String flag = "--enable-native-access=ALL-UNNAMED";
        assertSays(ChildJvm.fail(Compute.class, denial), "denies native access", flag);
        ChildJvm.run(Compute.class, denial, flag);
    }

    static final class TwoLoaders {
        public static void main(String[] args) throws Exception {
            List<URL> entries = new ArrayList<>();
            for (String entry : CLASS_PATH.split(File.pathSeparator, 0)) {
                entries.add(Path.of(entry).toUri().toURL());
            }
            List<ClassLoader> loaders = List.of(
                    new URLClassLoader(entries.toArray(new URL[0]), ClassLoader.getPlatformClassLoader()),
                    new URLClassLoader(entries.toArray(new URL[0]), ClassLoader.getPlatformClassLoader()));
            for (int turn = 0; turn < 4; turn++) {
                ClassLoader loader = loaders.get(turn % 2);
                Thread.currentThread().setContextClassLoader(loader);
                loader.loadClass(Compute.class.getName())
                        .getMethod("main", String[].class)
                        .invoke(null, (Object) args);
            }
        }
    }

    /** The shell spells the name, because this JVM's own locale may have no such letters. */
    @Test
    @EnabledOnOs(OS.LINUX)
    void pathsMayHaveSpacesAndLettersOutsideAscii() throws Exception {
        String script = "odd=$0/$(printf 'Gr\\303\\274n \\346\\225\\260 #1'); mkdir \"$odd\"; IFS=:; n=0\n"
                + "for entry in $2; do n=$((n+1)); cp -r \"$entry\" \"$odd/$n-${entry##*/}\"; path=$path:$odd/$n-${entry##*/}; done\n"
                + "\"$1\" -Djava.io.tmpdir=\"$odd\" -Duser.home=\"$odd\" -cp \"${path#:}\" \"$3\"; status=$?\n"
                + "rm -r \"$odd\"; exit $status";
        String java = ChildJvm.command(CLASS_PATH, Compute.class).get(0);
        ProcessBuilder shell =
                new ProcessBuilder("sh", "-c", script, folder.toString(), java, CLASS_PATH, Compute.class.getName());
        shell.environment().put("LC_ALL", "C.UTF-8");
        ChildJvm.outputOf(shell, 0);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aReadOnlyOrNoexecFolderIsExplainedAndCanBeAvoided() throws Exception {
        Path mount = Files.createDirectory(folder.resolve("mount"));
        assumeTrue(
                mounted(mount, "ro", List.of("true")).start().waitFor() == 0, "This user cannot mount in a namespace");
        // A service's home is often no better than its temporary folder.
        String[] restricted = {"-Djava.io.tmpdir=" + mount, "-Duser.home=" + mount};
        for (String option : List.of("ro", "noexec")) {
            List<String> command = ChildJvm.command(CLASS_PATH, Compute.class, restricted);
            assertSays(
                    ChildJvm.outputOf(mounted(mount, option, command), 1),
                    "for " + Platform.name(),
                    mount + "/nd4rs-library-",
                    "-Dnd4rs.tmpdir");
            command.add(1, "-Dnd4rs.tmpdir=" + folder.resolve(option));
            ChildJvm.outputOf(mounted(mount, option, command), 0);
        }
    }

    /** Only the command sees the mount. */
    private static ProcessBuilder mounted(Path mount, String option, List<String> command) {
        List<String> words = new ArrayList<>(List.of("unshare", "--map-root-user", "--mount", "sh", "-ec"));
        words.addAll(List.of("mount -t tmpfs -o " + option + " none \"$0\"; exec \"$@\"", mount.toString()));
        words.addAll(command);
        return new ProcessBuilder(words);
    }

    @Test
    void anUnusableFolderIsExplainedAndAnInstalledLibraryNeedsNone() throws Exception {
        Path installed = folder.resolve(LIBRARY);
        try (InputStream library = Native.class.getResourceAsStream(Platform.name() + "/" + LIBRARY)) {
            Files.copy(library, installed);
        }
        String notAFolder = "-Dnd4rs.tmpdir=" + installed;
        assertSays(ChildJvm.fail(Compute.class, notAFolder), installed.toString(), "-Dnd4rs.library");
        ChildJvm.run(
                Compute.class,
                notAFolder,
                "-Dnd4rs.library=" + installed,
                "-Dorg.bytedeco.javacpp.cachedir=" + folder.resolve("javacpp"));
        assertSays(ChildJvm.fail(Compute.class, "-Dnd4rs.library=absent.so"), "nd4rs.library names absent.so");
    }

    @Test
    void aPlatformThatTheJarLacksIsNamed() throws Exception {
        assertSays(
                ChildJvm.fail(Compute.class, "-Dos.arch=riscv64"),
                "-riscv64/" + LIBRARY,
                "io/nd4rs/internal/jni/",
                "publishToMavenLocal");
    }

    @Test
    void aMistypedSettingGetsTheNearestName() throws IOException, InterruptedException {
        String output = ChildJvm.run(Compute.class, "-Dnd4rs.thread=1", "-DND4RS.maxbytes=1", "-Dnd4rs.random=philox");
        assertSays(
                output,
                "nd4rs.thread is not a setting, and is ignored. Did you mean nd4rs.threads?",
                "ND4RS.maxbytes is not a setting, and is ignored. Did you mean nd4rs.maxBytes?");
        assertFalse(output.contains("nd4rs.random is not"), output);
    }
}

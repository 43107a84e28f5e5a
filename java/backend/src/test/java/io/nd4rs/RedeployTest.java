package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

@EnabledOnOs(OS.LINUX)
class RedeployTest {
    private static final long MB = 1 << 20;

    @Test
    void anUndeployedApplicationLeavesNoClassLoaderThreadOrArray() throws Exception {
        ChildJvm.run(Server.class, "-Xms128m", "-Xmx128m", "-XX:+AlwaysPreTouch");
    }

    /** Keeps 200 MB to the end, and leaves garbage, a workspace and a generator with the thread that ran it. */
    public static final class Application implements Runnable {
        private static final List<INDArray> KEPT = new ArrayList<>();

        @Override
        @SuppressWarnings("try")
        public void run() {
            KEPT.add(Nd4j.ones(50 * MB));
            INDArray square = Nd4j.rand(500, 500);
            try (MemoryWorkspace scope = Nd4j.getWorkspaceManager().getAndActivateWorkspace("requests")) {
                assertTrue(square.mmul(square).sumNumber().doubleValue() > 0);
            }
            assertEquals(42.0, Nd4j.ones(3, 7).mul(2).sumNumber());
            // JavaCPP's own thread is the application's to stop.
            Pointer.interruptDeallocatorThread();
        }
    }

    static final class Server {
        public static void main(String[] args) throws Exception {
            ExecutorService pooled = Executors.newSingleThreadExecutor();
            try {
                deployAndUndeploy(pooled);
                long before = Processes.residentBytes();
                deployAndUndeploy(pooled);
                long left = Processes.residentBytes() - before;
                assertTrue(left < 50 * MB, left + " bytes are left");
            } finally {
                // The thread ends after the library has been unloaded, and drops its scratch memory then.
                pooled.shutdown();
            }
        }

        private static void deployAndUndeploy(ExecutorService pooled) throws Exception {
            Reference<ClassLoader> loader = deploy(pooled);
            assertTrue(ourThreads().contains("nd4rs-reclaimer"));
            for (int i = 0; i < 200 && !ourThreads().isEmpty(); i++) {
                System.gc();
                Thread.sleep(200);
            }
            assertNull(loader.get());
            assertEquals(List.of(), ourThreads());
            // The memory goes just after the threads.
            long highest = Processes.peakResidentBytes();
            Processes.await(() -> Processes.residentBytes() < highest - 180 * MB, "the arrays are still resident");
        }

        private static Reference<ClassLoader> deploy(ExecutorService pooled) throws Exception {
            List<URL> entries = new ArrayList<>();
            for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, 0)) {
                entries.add(Path.of(entry).toUri().toURL());
            }
            try (URLClassLoader loader =
                    new URLClassLoader(entries.toArray(new URL[0]), ClassLoader.getPlatformClassLoader())) {
                Runnable application = (Runnable) loader.loadClass(Application.class.getName())
                        .getConstructor()
                        .newInstance();
                pooled.submit(() -> {
                            Thread.currentThread().setContextClassLoader(loader);
                            application.run();
                            Thread.currentThread().setContextClassLoader(null);
                        })
                        .get();
                return new WeakReference<>(loader);
            }
        }

        /** The system's list has Rust's threads too. */
        private static List<String> ourThreads() throws IOException {
            List<String> names = new ArrayList<>();
            for (File task : new File("/proc/self/task").listFiles()) {
                try {
                    names.add(Files.readString(task.toPath().resolve("comm")).strip());
                } catch (IOException e) {
                    assertTrue(
                            e instanceof NoSuchFileException || e.getMessage().contains("No such process"));
                }
            }
            names.removeIf(name -> !name.startsWith("nd4rs"));
            return names;
        }
    }
}

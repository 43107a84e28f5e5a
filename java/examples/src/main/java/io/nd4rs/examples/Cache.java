package io.nd4rs.examples;

import java.nio.file.Path;

/** Where the examples keep what they fetch. */
final class Cache {
    private Cache() {}

    static Path folder(String name) {
        String cacheHome = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
        Path root = cacheHome.isEmpty() ? Path.of(System.getProperty("user.home"), ".cache") : Path.of(cacheHome);
        return root.resolve("nd4j-rust").resolve(name);
    }
}

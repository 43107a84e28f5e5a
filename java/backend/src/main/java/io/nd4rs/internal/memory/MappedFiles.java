package io.nd4rs.internal.memory;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.LearningPolicy;
import org.nd4j.linalg.api.memory.enums.LocationPolicy;

/** Guards the file of a mapped workspace, which ND4J replaces with zeros if it is shorter than the initial size. */
final class MappedFiles {
    private static final int CHUNK_BYTES = 64 << 10;

    private MappedFiles() {}

    /** Lengthens such a file before ND4J sees it, and returns the configuration. */
    static WorkspaceConfiguration prepared(WorkspaceConfiguration configuration) {
        if (configuration.getPolicyLocation() != LocationPolicy.MMAP || configuration.getTempFilePath() == null) {
            return configuration;
        }
        File file = new File(configuration.getTempFilePath());
        long missing = configuration.getInitialSize() - file.length();
        if (file.length() > 0 && missing > 0) {
            // ND4J refuses this too, but only after it has written.
            if (configuration.getPolicyLearning() != LearningPolicy.NONE) {
                throw new IllegalArgumentException("A memory-mapped workspace needs LearningPolicy.NONE");
            }
            appendZeros(file, missing);
        }
        return configuration;
    }

    /** Writes them out, because a store into a hole of a mapped file kills the process if the disk is full. */
    private static void appendZeros(File file, long count) {
        byte[] zeros = new byte[CHUNK_BYTES];
        try (OutputStream out = new FileOutputStream(file, true)) {
            for (long left = count; left > 0; left -= zeros.length) {
                out.write(zeros, 0, (int) Math.min(left, zeros.length));
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot lengthen " + file + " by " + count + " bytes", e);
        }
    }
}

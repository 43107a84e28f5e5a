package io.nd4rs.internal.jni;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Receives what Rust logs. Levels are the {@code log} crate's: 1 for error to 5 for trace. */
final class RustLog {
    private static final Logger LOG = LoggerFactory.getLogger("io.nd4rs.native");

    private RustLog() {}

    /** Returns the most verbose level that SLF4J wants, so that Rust formats nothing beyond it. */
    static int enabledLevel() {
        return LOG.isTraceEnabled() ? 5 : LOG.isDebugEnabled() ? 4 : LOG.isInfoEnabled() ? 3 : 2;
    }

    /** Called from Rust. */
    static void log(int level, String message) {
        switch (level) {
            case 1:
                LOG.error(message);
                break;
            case 2:
                LOG.warn(message);
                break;
            case 3:
                LOG.info(message);
                break;
            case 4:
                LOG.debug(message);
                break;
            default:
                LOG.trace(message);
        }
    }
}

package io.nd4rs.internal.jni;

import java.util.function.ObjIntConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Receives what Rust logs. Levels are the {@code log} crate's: 1 for error to 5 for trace. */
final class RustLog implements ObjIntConsumer<String> {
    private static final Logger LOG = LoggerFactory.getLogger("io.nd4rs.native");

    /** Rust holds it weakly. */
    private static final RustLog INSTANCE = new RustLog();

    private RustLog() {}

    static void install() {
        Native.forwardLog(INSTANCE, enabledLevel());
    }

    /** Returns the most verbose level that SLF4J wants, so that Rust formats nothing beyond it. */
    private static int enabledLevel() {
        return LOG.isTraceEnabled() ? 5 : LOG.isDebugEnabled() ? 4 : LOG.isInfoEnabled() ? 3 : 2;
    }

    @Override
    public void accept(String message, int level) {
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

package io.nd4rs.internal.memory;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.List;
import javax.management.JMException;
import javax.management.JMRuntimeException;
import javax.management.ObjectName;

/** What the JVM's management beans tell of its heap, or a cautious guess where it has none, as on Android. */
final class JavaHeap {
    private static final boolean HAS_BEANS = hasBeans();

    /** Whether a whole collection runs beside the program. Such collectors find dead arrays in no other kind. */
    static final boolean IS_CONCURRENT = HAS_BEANS && Beans.isConcurrent();

    private JavaHeap() {}

    private static boolean hasBeans() {
        try {
            Class.forName("java.lang.management.ManagementFactory");
            return true;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }

    /** Returns the bytes that have survived a collection, which is about what a whole one has to visit. */
    static long survivingBytes() {
        Runtime runtime = Runtime.getRuntime();
        return HAS_BEANS ? Beans.survivingBytes() : runtime.totalMemory() - runtime.freeMemory();
    }

    /** Returns how long all collections so far have stopped the program. */
    static long pauseMillis() {
        return HAS_BEANS ? Beans.pauseMillis() : 0;
    }

    /** Asks as {@code jcmd GC.run} does, which {@code -XX:+DisableExplicitGC} does not stop. */
    static void commandCollection() {
        if (HAS_BEANS) {
            Beans.commandCollection();
        }
    }

    private static final class Beans {
        private static final List<GarbageCollectorMXBean> COLLECTORS = ManagementFactory.getGarbageCollectorMXBeans();
        private static final List<MemoryPoolMXBean> POOLS = ManagementFactory.getMemoryPoolMXBeans();

        static boolean isConcurrent() {
            return COLLECTORS.stream().anyMatch(bean -> bean.getName().matches("(ZGC|Shenandoah).*"));
        }

        static long survivingBytes() {
            long bytes = 0;
            for (MemoryPoolMXBean pool : POOLS) {
                if (pool.getType() == MemoryType.HEAP && !pool.getName().contains("Eden")) {
                    bytes += (IS_CONCURRENT ? pool.getCollectionUsage() : pool.getUsage()).getUsed();
                }
            }
            return bytes;
        }

        /** A concurrent collector has one bean for its pauses, and another for its whole cycles. */
        static long pauseMillis() {
            return COLLECTORS.stream()
                    .filter(bean -> !bean.getName().endsWith("Cycles"))
                    .mapToLong(GarbageCollectorMXBean::getCollectionTime)
                    .sum();
        }

        static void commandCollection() {
            try {
                ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
                ManagementFactory.getPlatformMBeanServer().invoke(commands, "gcRun", null, null);
            } catch (JMException | JMRuntimeException e) {
                // This JVM has no such command, which the caller sees from its witness.
            }
        }
    }
}

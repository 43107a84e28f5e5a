package io.nd4rs.internal.runtime;

import io.nd4rs.internal.array.Arithmetic;
import io.nd4rs.internal.array.Copies;
import io.nd4rs.internal.array.ElementAccess;
import io.nd4rs.internal.array.Offsets;
import io.nd4rs.internal.array.Reduction;
import io.nd4rs.internal.array.RustArrayFactory;
import io.nd4rs.internal.array.RustNDArray;
import io.nd4rs.internal.array.Slicing;
import io.nd4rs.internal.array.Views;
import io.nd4rs.internal.blas.RustBlasWrapper;
import io.nd4rs.internal.buffer.RustBuffer;
import io.nd4rs.internal.buffer.RustBufferFactory;
import io.nd4rs.internal.jni.NativeLibrary;
import io.nd4rs.internal.memory.RustWorkspaceManager;
import io.nd4rs.internal.random.RustRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.ops.BaseScalarOp;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.summarystats.StandardDeviation;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.profiler.OpProfiler;

/**
 * Loads and verifies the large classes that every program needs, on another core, while the library is being unpacked.
 * It runs no initialiser, so it cannot wait for the thread that is starting ND4J.
 */
public final class ClassPrefetch implements Runnable {
    private static final AtomicBoolean HAS_STARTED = new AtomicBoolean();

    private ClassPrefetch() {}

    /** Only the first call does anything. */
    public static void start() {
        boolean canOverlap =
                NativeLibrary.needsUnpacking() && Runtime.getRuntime().availableProcessors() > 1;
        if (canOverlap && !HAS_STARTED.getAndSet(true)) {
            Thread thread = new Thread(new ClassPrefetch(), "nd4rs-prefetch");
            thread.setDaemon(true);
            thread.start();
        }
    }

    @Override
    public void run() {
        try {
            verify(RustArrayFactory.class, RustBufferFactory.class, RustBuffer.class, RustExecutioner.class);
            verify(RustNDArray.class, Shape.class, ArrayUtil.class, RustBlasWrapper.class, RustRandom.class);
            verify(RustMemoryManager.class, RustWorkspaceManager.class, OpProfiler.class);
            verify(ElementAccess.class, Offsets.class, Copies.class, Views.class, Slicing.class);
            verify(Arithmetic.class, Reduction.class);
            verify(BaseScalarOp.class, DynamicCustomOp.class, StandardDeviation.class);
        } catch (LinkageError e) {
            // The thread that needs the class meets the same error, and reports it.
        }
    }

    /** Reflection links a class. */
    @SuppressWarnings("ReturnValueIgnored")
    private static void verify(Class<?>... classes) {
        for (Class<?> type : classes) {
            type.getConstructors();
        }
    }
}

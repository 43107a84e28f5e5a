package io.nd4rs;

import io.nd4rs.internal.array.RustArrayFactory;
import io.nd4rs.internal.array.RustNDArray;
import io.nd4rs.internal.blas.RustBlasWrapper;
import io.nd4rs.internal.buffer.RustAffinityManager;
import io.nd4rs.internal.buffer.RustBufferFactory;
import io.nd4rs.internal.cache.RustConstantHandler;
import io.nd4rs.internal.jni.NativeLibrary;
import io.nd4rs.internal.memory.RustWorkspaceManager;
import io.nd4rs.internal.profile.Profiler;
import io.nd4rs.internal.random.RustDistributions;
import io.nd4rs.internal.random.RustRandom;
import io.nd4rs.internal.runtime.BuildInfo;
import io.nd4rs.internal.runtime.ClassPrefetch;
import io.nd4rs.internal.runtime.RustEnvironment;
import io.nd4rs.internal.runtime.RustExecutioner;
import io.nd4rs.internal.runtime.RustMemoryManager;
import io.nd4rs.internal.runtime.RustNativeOps;
import io.nd4rs.internal.samediff.SameDiffHooks;
import io.nd4rs.internal.shape.RustShapeInfoProvider;
import org.bytedeco.javacpp.BoolPointer;
import org.bytedeco.javacpp.CLongPointer;
import org.bytedeco.javacpp.SizeTPointer;
import org.deeplearning4j.cuda.convolution.CudnnConvolutionHelper;
import org.deeplearning4j.cuda.convolution.subsampling.CudnnSubsamplingHelper;
import org.deeplearning4j.cuda.normalization.CudnnBatchNormalizationHelper;
import org.deeplearning4j.cuda.recurrent.CudnnLSTMHelper;
import org.nd4j.common.config.ND4JSystemProperties;
import org.nd4j.common.io.ClassPathResource;
import org.nd4j.common.io.Resource;
import org.nd4j.linalg.factory.Environment;
import org.nd4j.linalg.factory.Nd4jBackend;
import org.slf4j.LoggerFactory;

/** The service through which ND4J finds this backend. Programs do not call it. */
public final class RustBackend extends Nd4jBackend {
    @Override
    public boolean allowsOrder() {
        return false;
    }

    /** Beats nd4j-native and nd4j-cuda, unless their priority variables are raised. */
    @Override
    public int getPriority() {
        return 101;
    }

    /** Throws an error that says why if the native library cannot load; ND4J would hide a mere {@code false}. */
    @Override
    public boolean isAvailable() {
        ClassPrefetch.start();
        NativeLibrary.load();
        Profiler.startIfAsked();
        SameDiffHooks.install();
        return true;
    }

    @Override
    public boolean canRun() {
        return isAvailable();
    }

    @Override
    public Resource getConfigurationResource() {
        return new ClassPathResource(BuildInfo.RESOURCE, RustBackend.class.getClassLoader());
    }

    @Override
    public Class<?> getNDArrayClass() {
        return RustNDArray.class;
    }

    @Override
    public Environment getEnvironment() {
        return RustEnvironment.INSTANCE;
    }

    @Override
    public String buildInfo() {
        return Nd4jRust.banner();
    }

    @Override
    public void logBackendInit() {
        if (Boolean.parseBoolean(System.getProperty(ND4JSystemProperties.LOG_INITIALIZATION, "true"))) {
            LoggerFactory.getLogger(RustBackend.class).info(buildInfo());
        }
    }

    /**
     * Names the classes that are otherwise found only by name, so that a tool which drops unused ones, as Maven's
     * minimizeJar does, keeps them. Nothing loads this.
     */
    static final class FoundByName {
        static final Class<?>[] CLASSES = {
            Doctor.class,
            RustDistributions.class,
            RustNativeOps.class,
            RustShapeInfoProvider.class,
            RustArrayFactory.class,
            RustBufferFactory.class,
            RustExecutioner.class,
            RustConstantHandler.class,
            RustAffinityManager.class,
            RustMemoryManager.class,
            RustWorkspaceManager.class,
            RustBlasWrapper.class,
            RustRandom.class,
            CudnnConvolutionHelper.class,
            CudnnSubsamplingHelper.class,
            CudnnBatchNormalizationHelper.class,
            CudnnLSTMHelper.class,
            BoolPointer.class,
            CLongPointer.class,
            SizeTPointer.class,
        };

        private FoundByName() {}
    }
}

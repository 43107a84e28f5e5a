package io.nd4rs.internal.samediff;

import io.nd4rs.internal.buffer.RustAffinityManager;
import io.nd4rs.internal.exec.Nd4jRelease;
import io.nd4rs.internal.exec.OpListing;
import io.nd4rs.internal.jni.Settings;
import java.util.Properties;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.context.Nd4jContext;

/** Puts our mends in SameDiff's way, without loading it for a program that has no use for it. */
public final class SameDiffHooks implements OpListing.Observer, Runnable {
    /** Spelled out, since a class literal would load the class. */
    private static final String FACTORY = "io.nd4rs.internal.samediff.WatchingFactory";

    private static volatile boolean isSameDiffInUse;
    private static volatile boolean isEngineOff;

    private SameDiffHooks() {}

    /**
     * Must run before ND4J reads the backend's properties. SameDiff takes its factory from {@link Nd4jContext} as its class
     * starts, and the context copies the system's properties as it is made. So a context that lacks the property which was
     * just set is older than this call, and SameDiff may have read it already.
     */
    public static void install() {
        if (Settings.isOther(Settings.SAMEDIFF, "engine", "session")) {
            turnEngineOff();
        }
        SameDiffHooks hooks = new SameDiffHooks();
        OpListing.observe(hooks);
        RustAffinityManager.observe(hooks);
        String key = SameDiff.INFERENCE_FACTORY_CLASS;
        if (System.getProperty(key) != null) {
            bindFactory();
            return;
        }
        System.setProperty(key, FACTORY);
        Properties context = Nd4jContext.getInstance().getConf();
        System.clearProperty(key);
        if (!FACTORY.equals(context.getProperty(key))) {
            bindFactory();
        }
    }

    /** Before M2 SameDiff takes no factory, and keeps its own gradients. */
    private static void bindFactory() {
        if (Nd4jRelease.M2.isReached()) {
            WatchingFactory.bind();
        }
    }

    /** From now on, graphs run op by op in SameDiff's own session. */
    public static void turnEngineOff() {
        isEngineOff = true;
    }

    static boolean isEngineOff() {
        return isEngineOff;
    }

    static void noteSameDiffInUse() {
        isSameDiffInUse = true;
    }

    /** SameDiff looks each custom op up as a graph gets it, which is the chance to wrap a factory that the program bound. */
    @Override
    public void beforeLookUp() {
        if (isSameDiffInUse) {
            WatchingFactory.bind();
        }
    }

    /** SameDiff counts the devices whenever it reads a weight, as it does just before it copies one into a gradient graph. */
    @Override
    public void run() {
        beforeLookUp();
    }

    /** SameDiff lists the ops once, just before it settles which class stands for each in a copied or loaded graph. */
    @Override
    public void beforeListing() {
        if (Nd4jRelease.M2.isReached()) {
            OpClasses.register();
        }
    }
}

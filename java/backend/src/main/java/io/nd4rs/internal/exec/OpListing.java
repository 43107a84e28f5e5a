package io.nd4rs.internal.exec;

import java.util.Map;
import java.util.Set;
import org.nd4j.linalg.api.ops.CustomOpDescriptor;
import org.nd4j.shade.guava.collect.ForwardingMap;

/** The custom ops as ND4J sees them. Its uses of this map are the only sign that a backend gets of some of SameDiff's steps. */
public final class OpListing extends ForwardingMap<String, CustomOpDescriptor> {
    /** Hears of the map's uses. */
    public interface Observer {
        void beforeLookUp();

        void beforeListing();
    }

    public static final OpListing INSTANCE = new OpListing();

    private static volatile Observer observer;

    private OpListing() {}

    /** The backend calls this as it starts, before there is an executioner. */
    public static void observe(Observer sole) {
        observer = sole;
    }

    @Override
    protected Map<String, CustomOpDescriptor> delegate() {
        return OpTable.customOps();
    }

    @Override
    public CustomOpDescriptor get(Object name) {
        observer.beforeLookUp();
        return super.get(name);
    }

    @Override
    public Set<Entry<String, CustomOpDescriptor>> entrySet() {
        observer.beforeListing();
        return super.entrySet();
    }
}

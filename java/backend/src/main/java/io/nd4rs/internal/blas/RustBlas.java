package io.nd4rs.internal.blas;

import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.jni.Threads;
import org.nd4j.linalg.api.blas.Blas;

/** BLAS is part of the backend here, so it has the backend's threads and no vendor that ND4J knows. */
public final class RustBlas implements Blas {
    @Override
    public void setMaxThreads(int count) {
        Threads.set(count);
    }

    @Override
    public int getMaxThreads() {
        return Native.threads();
    }

    @Override
    @SuppressWarnings("EnumOrdinal") // ND4J defines the id so.
    public int getBlasVendorId() {
        return getBlasVendor().ordinal();
    }

    @Override
    public Vendor getBlasVendor() {
        return Vendor.UNKNOWN;
    }
}

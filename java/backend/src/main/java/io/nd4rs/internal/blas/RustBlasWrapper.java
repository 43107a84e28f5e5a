package io.nd4rs.internal.blas;

import org.nd4j.linalg.factory.BaseBlasWrapper;

/** ND4J's front for BLAS, which takes the levels from the array factory. */
public final class RustBlasWrapper extends BaseBlasWrapper {}

package io.nd4rs.internal.exec;

import java.lang.StackWalker.StackFrame;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Optional;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.eigen.Eigen;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.BooleanIndexing;
import org.nd4j.linalg.ops.transforms.Transforms;

/**
 * Every look at the caller's stack, each with its reason. They are for the few requests that are equal in every argument,
 * but mean one thing from one of upstream's methods and another from the rest. A look costs microseconds, so all else about a
 * call is tested first. Add none while any other sign tells the requests apart.
 */
public final class Caller {
    private static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    /** This class's frames, the backend's and ND4J's own overloads lie between a look and ND4J's public method. */
    private static final int DEPTH = 11;

    private Caller() {}

    /** {@code Nd4j.create} of an int[][][] or an int[][][][] passes its values as a shape, and its shape as strides. */
    public static boolean isCreateFromInts(int rank) {
        return isWithin(Nd4j.class, "create", rank == 3 ? int[][][].class : int[][][][].class);
    }

    /** For A x = λ B x, {@code Eigen} passes B⁻¹A, which is not symmetric, to the solver for symmetric matrices. */
    public static boolean isGeneralisedEigenproblem() {
        return isWithin(Eigen.class, "symmetricGeneralizedEigenvalues", INDArray.class, INDArray.class);
    }

    /** {@code Transforms.unitVec} scales by one over the norm, which may be out of range though the result is not. */
    public static boolean isUnitVec() {
        return isWithin(Transforms.class, "unitVec");
    }

    /**
     * DL4J's line search gives up unless Eps of its old and new parameters is true everywhere. So it works only with the op
     * that Eps's number names, which tests whether x is finite.
     */
    static boolean isLineSearch() {
        return is("org.deeplearning4j.optimize.solvers.BackTrackLineSearch");
    }

    /** DL4J pools a causal convolution's mask in causal mode, and counts on getting "same" mode. */
    static boolean isMaskPooling() {
        return is("org.deeplearning4j.util.ConvolutionUtils");
    }

    /**
     * DL4J takes helpers only from a backend called "CUDA". Others who heard that would go looking for devices. Returns the name
     * of the class that seeks a helper, if one does.
     */
    public static Optional<String> helperSeeker() {
        return WALKER.walk(frames -> {
            Iterator<StackFrame> callers = frames.iterator();
            StackFrame nearest = callers.next();
            while (passesOpsOn(nearest) && callers.hasNext()) {
                nearest = callers.next();
            }
            boolean isLookup = nearest.getClassName().equals("org.deeplearning4j.nn.layers.HelperUtils");
            return isLookup && callers.hasNext() ? Optional.of(callers.next().getClassName()) : Optional.empty();
        });
    }

    /** DL4J asks its helper for a convolution in the same words for backprop, which may need no more than the shape. */
    public static boolean isConvolutionBackprop() {
        return isAbove(2, "org.deeplearning4j.nn.layers.convolution.ConvolutionLayer", "backpropGradient");
    }

    /** After a helper has run, DL4J's batch norm reads the layer's input, which a direct call of its preOutput leaves unset. */
    public static boolean isBatchNormActivation() {
        return isAbove(1, "org.deeplearning4j.nn.layers.normalization.BatchNormalization", "activate");
    }

    /** A network's penalty goes on to read all its parameters, so those may be read early. Another caller may be writing them. */
    public static boolean isPenalty() {
        return frame().filter(frame -> frame.getClassName().startsWith("org.nd4j.linalg.learning.regularization."))
                .isPresent();
    }

    /** SameDiff's cache of arrays closes a program's own array after a cast; see {@link CastPlaceholders}. */
    static boolean isArrayCache() {
        return is("org.nd4j.autodiff.samediff.internal.memory.ArrayCacheMemoryMgr");
    }

    /** {@code ActivationRReLU} passes its slope as a cutoff, and its gradient tests the wrong array; see {@link RandomizedRelu}. */
    static boolean isRandomizedRelu() {
        return is("org.nd4j.linalg.activations.impl.ActivationRReLU");
    }

    /**
     * The generated methods of {@code NDBase}, {@code Nd4j.math()} and their kin pick op constructors whose parameters mean
     * something else, such as an output where they have a second input. A program that calls those constructors means them.
     */
    static boolean isNamespace() {
        return namespaceFrame().isPresent();
    }

    /** As {@link #isNamespace}, for the methods of one name. */
    static boolean isNamespaceMethod(String name) {
        return namespaceFrame()
                .map(StackFrame::getMethodName)
                .filter(name::equals)
                .isPresent();
    }

    /** As {@link #isNamespace}, for an overload that has a parameter of this type after its first. */
    static boolean isNamespaceTaking(Class<?> second) {
        return namespaceFrame()
                .map(StackFrame::getMethodType)
                .filter(type -> type.parameterCount() > 1 && type.parameterType(1) == second)
                .isPresent();
    }

    private static Optional<StackFrame> namespaceFrame() {
        return frame().filter(frame -> frame.getClassName().startsWith("org.nd4j.linalg.factory.ops.ND"));
    }

    /** The class is given by name, because DL4J is optional and a literal would load the others. */
    private static boolean is(String className) {
        return frame().filter(frame -> frame.getClassName().equals(className)).isPresent();
    }

    /** Returns whether this method is so many calls above {@link #frame}. */
    private static boolean isAbove(int calls, String className, String method) {
        return WALKER.walk(frames ->
                        frames.dropWhile(Caller::passesOpsOn).skip(calls).findFirst())
                .filter(frame -> frame.getClassName().equals(className)
                        && frame.getMethodName().equals(method))
                .isPresent();
    }

    /** Returns the nearest frame that does more than pass an op on. */
    private static Optional<StackFrame> frame() {
        return WALKER.walk(frames -> frames.filter(frame -> !passesOpsOn(frame)).findFirst());
    }

    private static boolean passesOpsOn(StackFrame frame) {
        return frame.getClassName().startsWith("io.nd4rs.internal.")
                || frame.getDeclaringClass() == Nd4j.class
                || frame.getDeclaringClass() == BooleanIndexing.class;
    }

    /** Returns whether this method, with these leading parameter types, is among the nearest callers. */
    private static boolean isWithin(Class<?> owner, String method, Class<?>... leading) {
        return WALKER.walk(frames -> frames.limit(DEPTH)
                .filter(frame -> frame.getDeclaringClass() == owner
                        && frame.getMethodName().equals(method))
                .map(frame -> Arrays.copyOf(frame.getMethodType().parameterArray(), leading.length))
                .anyMatch(types -> Arrays.equals(types, leading)));
    }
}

package io.nd4rs.conformance;

import io.nd4rs.internal.exec.Nd4jRelease;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Cases in which the Java of an older release asks for something else than M2.1's, and what judges them there. */
final class ReleaseDifference {
    enum Judge {
        /** That release's nd4j-native. */
        OLDER_PEER,
        /** That release's nd4j-native refuses the case, so only the types and shapes are compared, with M2.1's. */
        FORM
    }

    final String subjects;
    final Judge judge;

    private final Nd4jRelease changedIn;
    private final Pattern cases;

    private ReleaseDifference(Nd4jRelease changedIn, String subjects, String operands, Judge judge) {
        this.changedIn = changedIn;
        this.subjects = "^(" + subjects + ")";
        this.judge = judge;
        cases = Pattern.compile("(" + subjects + ") " + operands);
    }

    private static ReleaseDifference before(Nd4jRelease release, String subjects, Judge judge) {
        return new ReleaseDifference(release, subjects, ".*", judge);
    }

    /** Returns those of the release on the class path. The first that covers a case counts. */
    static List<ReleaseDifference> here() {
        Nd4jRelease m11 = Nd4jRelease.M1_1;
        return Stream.of(
                        // Convolution1DLayer reads its weights in another order, and each of these models starts with
                        // one.
                        before(
                                m11,
                                "training (\\w+ convolution|\\w+ pooling|upsampling|padding|cropping) on sequences",
                                Judge.OLDER_PEER),
                        before(m11, "masked Convolution1DLayer Same of \\d", Judge.OLDER_PEER),
                        before(m11, "masked Convolution1DLayer Causal of \\d", Judge.FORM),
                        // LocallyConnected2D also gives its windows their weights in another order.
                        before(m11, "training locally connected (on|in) \\w+", Judge.OLDER_PEER),
                        // The network's regularisers replace a layer's own.
                        before(m11, "dense layers with regularisers", Judge.FORM),
                        // An integer type wins over a floating-point one.
                        new ReleaseDifference(m11, "add a DOUBLE", "(BYTE|SHORT|INT|LONG) .*", Judge.OLDER_PEER),
                        // The op's constructor refuses the axis.
                        new ReleaseDifference(
                                m11, "argMax and argMin along \\[-1]", "\\w+ \\[SCALAR]", Judge.OLDER_PEER))
                .filter(difference -> !difference.changedIn.isReached())
                .collect(Collectors.toList());
    }

    boolean covers(Case candidate) {
        return cases.matcher(candidate.name()).matches();
    }

    @Override
    public String toString() {
        return cases.pattern();
    }
}

package io.nd4rs.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whatever op object nd4j-native runs, this backend runs too, with the same results. The peer dies several times on the way. */
@Tag("slow")
class ConstructorTest {
    /** nd4j-native answers, but wrongly. The manual lists these, and other tests have their right values. */
    private static final String WRONG_THERE = String.join(
            "|",
            "AdjustContrast\\(A,double,A\\)",
            "(Avg|Max)Pooling3D.*",
            "(MaxPoolWithArgmax|HashCode|CumProdBp|EqualsWithEps|ScalarSetValue|CreateView|Assert|Eps|Not|Qr|TopK)\\(.*",
            "(BroadcastGradientArgs|Binary(Minimal)?RelativeError|PreciseGELU(Derivative)?)\\(.*",
            "(Set|CopyOp|PowPairwise|RemainderOp)\\(A(,A)?\\)",
            "LogSoftMax\\(A,int\\)",
            "WeightedCrossEntropyLoss.*",
            "Moments\\(A,A,A,int\\[]\\)",
            "RectifiedLinearDerivative\\(A,A,A,double\\)");

    /** nd4j-native returns fewer arrays than it wrote. */
    private static final String RETURNS_FEWER =
            "BiasAddGrad\\(A,A,A,A\\)|DotBp\\(A,A,A,A,boolean,int\\[]\\)|LayerNorm\\(A,A,boolean,int\\[]\\)";

    /** Their only constructors of arrays discard one of them, or cannot make a valid call. */
    private static final Set<String> UNUSABLE =
            Set.of("broadcast.BroadcastGradientArgs", "transforms.custom.SpaceToBatch");

    @Test
    void everyConstructorThatWorksThereWorksHere(@TempDir Path folder) throws Exception {
        Map<String, Outcome> peer = Oracle.outcomes(Oracle.Cases.CONSTRUCTORS, folder);
        List<String> faults = new ArrayList<>();
        Set<String> classes = new TreeSet<>();
        Set<String> answered = new TreeSet<>();
        for (Case next : ConstructorWalk.cases()) {
            String type = next.subject.replaceAll("\\(.*", "");
            String constructor = next.subject.replaceFirst(".*\\.", "");
            Outcome ours = next.run();
            classes.add(type);
            if (ours.succeeded()) {
                answered.add(type);
            }
            Outcome expected = peer.get(next.name());
            if (ours.showsOurFault() || (constructor.matches(RETURNS_FEWER) && !ours.succeeded())) {
                faults.add(next.subject + ": " + ours);
            } else if (expected.succeeded() && !constructor.matches(WRONG_THERE + "|" + RETURNS_FEWER)) {
                String difference = ours.differenceFrom(expected, next.tolerance);
                if (difference != null) {
                    faults.add(next.subject + ": " + difference);
                }
            }
        }
        assertEquals("", String.join("\n", faults));
        classes.removeAll(answered);
        assertEquals(UNUSABLE, classes, "The classes that never ran");
    }
}

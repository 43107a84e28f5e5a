package io.nd4rs.internal.random;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.random.impl.GaussianDistribution;
import org.nd4j.linalg.api.rng.distribution.Distribution;
import org.nd4j.linalg.api.rng.distribution.factory.DefaultDistributionFactory;
import org.nd4j.linalg.api.rng.distribution.impl.NormalDistribution;
import org.nd4j.linalg.factory.Nd4j;

/** ND4J's distributions, except for the one whose op forgets its array of means and draws around 0. */
public final class RustDistributions extends DefaultDistributionFactory {
    @Override
    public Distribution createNormal(INDArray means, double deviation) {
        return new NormalDistribution(means, deviation) {
            @Override
            public INDArray sample(INDArray target) {
                GaussianDistribution op = new GaussianDistribution(target, 0.0, deviation);
                // An op takes its own output in this place to mean that there are no means.
                op.setY(means.dup());
                return Nd4j.getExecutioner().exec(op, random);
            }
        };
    }
}

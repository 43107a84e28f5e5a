package io.nd4rs.samediff;

import static io.nd4rs.samediff.Arguments.FLAG;
import static io.nd4rs.samediff.Arguments.any;
import static io.nd4rs.samediff.Arguments.axes;
import static io.nd4rs.samediff.Arguments.between;
import static io.nd4rs.samediff.Arguments.definite;
import static io.nd4rs.samediff.Arguments.oneOf;
import static io.nd4rs.samediff.Arguments.several;

import org.nd4j.linalg.api.blas.params.MMulTranspose;
import org.nd4j.linalg.api.ops.impl.transforms.custom.Svd;

/** Products, solvers and factorisations. */
final class AlgebraCases {
    private AlgebraCases() {}

    static void addTo(Sweep sweep) {
        products(sweep);
        Arguments.Choice square = oneOf(any(3, 3), any(2, 3, 3));
        sweep.math.call("matrixDeterminant matrixInverse trace", square);
        sweep.math.call("matrixDeterminant", between(1, 1, 2, 2));
        sweep.math.call("trace", any(2, 3, 4));
        sweep.linalg.call("matrixDeterminant matrixInverse lu", square);
        sweep.linalg.call("cholesky logdet", oneOf(definite(3, 3), definite(2, 3, 3)));
        sweep.linalg.call("eig", definite(3, 3));
        sweep.linalg.call("solve", any(3, 3), any(3, 2));
        sweep.linalg.call("solve", any(2, 3, 3), any(2, 3, 2), FLAG);
        sweep.linalg.call("triangularSolve", between(1, 2, 2, 3, 3), any(2, 3, 2), FLAG, FLAG);
        sweep.linalg.call("lstsq", oneOf(any(4, 2), any(4, 4), any(4, 6)), any(4, 2), oneOf(0.0, 0.5), FLAG);
        sweep.linalg.call("lstsq", any(2, 4, 3), any(2, 4, 1), 0.1);
        Arguments.Choice oblong = oneOf(any(3, 3), any(4, 2), any(2, 4), any(2, 3, 3));
        sweep.linalg.call("qr", oblong);
        sweep.linalg.call("qr", oblong, FLAG);
        sweep.linalg.call("svd", oblong, FLAG, FLAG);
        sweep.linalg.call("svd", any(3, 2), false, FLAG, 16);
        sweep.add("linalg.svd", scene -> new Svd(scene.graph, scene.get(any(4, 2)), false, true).outputVariables());
        sweep.add("linalg.svd", scene -> new Svd(scene.graph, scene.get(any(2, 2, 3)), false, true).outputVariables());
    }

    private static void products(Sweep sweep) {
        sweep.base.call("mmul", any(3, 3), any(3, 3), FLAG, FLAG, FLAG);
        sweep.base.call("mmul", oneOf(any(2, 3), any(2, 2, 3), any(3)), oneOf(any(3, 4), any(2, 3, 4), any(3)));
        sweep.linalg.call("mmul", any(2, 3, 3), any(2, 3, 3), FLAG, FLAG, FLAG);
        sweep.linalg.call("mmul matmul", any(2, 3), any(3, 4));
        sweep.variable.call("mmul", any(2, 3), any(3, 4));
        sweep.variable.call(
                "mmul",
                any(3, 3),
                "product",
                any(3, 3),
                MMulTranspose.builder().transposeA(true).build());
        sweep.base.call("batchMmul", several(any(3, 3), any(3, 3)), several(any(3, 3), any(3, 3)), FLAG, FLAG);
        sweep.base.call("batchMmul", several(any(2, 3), any(2, 3)), several(any(3, 4), any(3, 4)));
        sweep.base.call("tensorMmul", any(2, 3, 4), any(4, 2, 5), axes(2, 0), axes(0, 1));
        sweep.base.call("tensorMmul", any(2, 3), any(3, 2), axes(1), axes(0));
        sweep.base.call("tensorMmul", any(3, 3, 3), any(3, 3, 3), oneOf(axes(0), axes(2)), oneOf(axes(1), axes(-1)));

        sweep.base.call("tensorMmul", any(3, 3), any(3, 3), axes(1), axes(0), FLAG, FLAG, FLAG);
        sweep.math.call("cross", any(2, 3), any(2, 3));
        sweep.linalg.call("cross", any(3), any(3));
    }
}

package io.nd4rs.conformance;

import static io.nd4rs.conformance.Calls.custom;
import static io.nd4rs.conformance.MovementCases.longs;

import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Integers that a double cannot tell apart, so that any passage through floating point shows. */
final class WideIntegerCases {
    private static final List<DataType> WIDE = List.of(DataType.INT64, DataType.UINT64);

    /** Doubles lie 32 apart here, and a row of such values still sums to a LONG. */
    private static final long BASE = 3L << 56;

    private WideIntegerCases() {}

    private static INDArray wide(Operands in) {
        return in.any().addi(Nd4j.scalar(BASE).castTo(in.type));
    }

    static void addTo(Suite suite) {
        for (String op : List.of("add", "subtract", "maximum", "minimum", "equals", "less", "bitwise_xor")) {
            suite.arrayOp("wide: " + op, WIDE, in -> custom(op, wide(in), wide(in)));
        }
        for (String op : List.of("multiply", "divide", "floordiv", "floormod", "mod")) {
            suite.arrayOp("wide: " + op, WIDE, in -> custom(op, wide(in), in.positive()));
        }
        suite.expect("wide: floormod .*", in -> Plain.zipExactly(wide(in), in.positive(), Math::floorMod));
        suite.arrayOp("wide: scalar arithmetic", WIDE, in -> List.of(wide(in).add(1), wide(in).mul(3)));
        suite.arrayOp("wide: neg and abs", List.of(DataType.INT64), in -> Transforms.abs(wide(in).neg()));
        suite.arrayOp("wide: sum", WIDE, in -> wide(in).sum(1));
        suite.arrayOp("wide: max and min", WIDE, in -> List.of(wide(in).max(1), wide(in).min(0)));
        suite.arrayOp("wide: argMax", WIDE, in -> wide(in).argMax(1));
        suite.arrayOp("wide: sort", WIDE, in -> Nd4j.sort(wide(in).dup('c'), 1, true));
        suite.arrayOp(
                "wide: moves",
                WIDE,
                in -> List.of(
                        wide(in).dup('f'),
                        in.any().assign(wide(in)),
                        Nd4j.concat(1, wide(in), wide(in)),
                        custom("gather", wide(in), longs(2, 0)),
                        wide(in).castTo(DataType.INT64),
                        wide(in).castTo(DataType.UINT64)));
    }
}

package io.nd4rs.onnx;

import static io.nd4rs.onnx.Spellings.ANY;
import static io.nd4rs.onnx.Spellings.NUMBERS;
import static org.nd4j.linalg.api.buffer.DataType.INT64;

import io.nd4rs.internal.files.NativeModel;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.shape.Flatten2D;
import org.nd4j.linalg.api.ops.impl.shape.Squeeze;
import org.nd4j.linalg.factory.Nd4j;

/** Operators that rearrange or repeat, and those that make an array from a few numbers. */
final class ShapeSpellings {
    private ShapeSpellings() {}

    static void addTo(Spellings all) {
        all.add("Shape", ANY, ShapeSpellings::shape);
        all.add("Size", ANY, node -> node.sd.size(node.x(0)));
        all.add("Reshape", ANY, ShapeSpellings::reshaped);
        all.add("Flatten", ANY, node -> matrix(node.x(0), node.attributes.integer("axis", 1)));
        all.add("Unsqueeze", ANY, ShapeSpellings::unsqueezed);
        all.add("Squeeze", ANY, ShapeSpellings::squeezed);
        all.add("Transpose", ANY, ShapeSpellings::transposed);
        all.add(
                "Concat",
                ANY,
                node -> node.sd.concat(
                        node.attributes.integer("axis", 1),
                        node.places().mapToObj(node::x).toArray(SDVariable[]::new)));
        all.add("Expand", ANY, ShapeSpellings::expanded);
        all.add("Tile", ANY, node -> node.sd.tile(node.x(0), node.x(1)));
        all.add("Trilu", NUMBERS, ShapeSpellings::triangle);
        all.add("ConstantOfShape", ANY, ShapeSpellings::filled);
        all.add("Range", type -> type == INT64 || type == DataType.INT32, ShapeSpellings::range);
        all.add("Dropout", ANY, node -> node.item(2, 0).equals(Optional.of(0.0)) ? node.x(0) : null);
    }

    /** The axes before this one make the rows. */
    static SDVariable matrix(SDVariable x, int axis) {
        return new Flatten2D(x.getSameDiff(), x, axis).outputVariable();
    }

    private static SDVariable shape(Node node) {
        int start = node.attributes.integer("start", 0);
        int end = node.attributes.integer("end", Integer.MAX_VALUE);
        SDVariable all = node.sd.shape(node.x(0));
        return start == 0 && end == Integer.MAX_VALUE ? all : SliceSpellings.part(all, 0, start, end);
    }

    /** To ONNX a 0 means the input's side at that place, and to ND4J it is a side. */
    private static SDVariable reshaped(Node node) {
        SameDiff sd = node.sd;
        SDVariable asked = node.x(1);
        if (node.value(1).listsSides || node.attributes.flag("allowzero")) {
            return sd.reshape(node.x(0), asked);
        }
        // The second part only makes the list long enough.
        SDVariable sides = sd.concat(0, sd.shape(node.x(0)), asked);
        SDVariable own = sd.slice(sides, node.longs(0), sd.shape(asked));
        SDVariable isCopied = asked.eq(sd.constant(0L)).castTo(INT64);
        return sd.reshape(node.x(0), asked.add(own.mul(isCopied)));
    }

    /** Axes are added from their own end inwards, so that each lands where the result has it. */
    private static SDVariable unsqueezed(Node node) {
        int[] axes = node.list("axes", 1).map(Node::narrowed).orElse(new int[0]);
        Arrays.sort(axes);
        if (axes.length == 0 || (axes[0] < 0 && axes[axes.length - 1] >= 0)) {
            return null;
        }
        SDVariable result = node.x(0);
        for (int i = 0; i < axes.length; i++) {
            result = node.sd.expandDims(result, axes[axes[0] < 0 ? axes.length - 1 - i : i]);
        }
        return result;
    }

    private static SDVariable squeezed(Node node) {
        // With no axes, both drop all that have one element.
        return node.list("axes", 1)
                .filter(axes -> axes.length > 0 || !(node.has(1) || node.attributes.has("axes")))
                .map(axes -> new Squeeze(node.sd, node.x(0), Node.narrowed(axes)).outputVariable())
                .orElse(null);
    }

    private static SDVariable transposed(Node node) {
        int[] axes = Node.narrowed(node.attributes.integers("perm"));
        if (axes.length == 0) {
            return node.sd.transpose(node.x(0));
        }
        return IntStream.of(axes).allMatch(axis -> axis >= 0) ? node.sd.permute(node.x(0), axes) : null;
    }

    /** The input and the shape broadcast against each other, as factors do. */
    private static SDVariable expanded(Node node) {
        DataType type = node.type(0) == DataType.BOOL ? DataType.INT32 : node.type(0);
        return Node.as(type, node.x(0)).mul(node.sd.fill(node.x(1), type, 1));
    }

    private static SDVariable triangle(Node node) {
        Optional<Double> diagonal = node.item(1, 0).filter(it -> Math.abs(it) < Integer.MAX_VALUE);
        if (diagonal.isEmpty()) {
            return null;
        }
        SameDiff sd = node.sd;
        SDVariable x = node.x(0);
        if (node.attributes.integer("upper", 1) != 0) {
            return sd.linalg.triu(x, diagonal.get().intValue());
        }
        SDVariable above = sd.linalg.triu(sd.onesLike(x), diagonal.get().intValue() + 1);
        return sd.where(sd.zerosLike(x), x, above.castTo(DataType.BOOL));
    }

    /** The value is a factor, since the op's argument would not hold every LONG. */
    private static SDVariable filled(Node node) {
        DataType type = node.resultType() == DataType.BOOL ? DataType.INT32 : node.resultType();
        INDArray value;
        try (NativeModel alone = NativeModel.read(node.file())) {
            value = alone.run(List.of(Nd4j.createFromArray(1L)))
                    .values()
                    .iterator()
                    .next();
        }
        return node.sd
                .fill(node.x(0), type, 1)
                .mul(node.sd.constant(value.castTo(type).reshape()));
    }

    /** ND4J's op refuses a limit that lies behind the start. */
    private static SDVariable range(Node node) {
        double step = node.item(2, 0).orElse(0.0);
        if (step == 0) {
            return null;
        }
        SDVariable start = node.x(0);
        SDVariable limit = step > 0 ? node.sd.math.max(start, node.x(1)) : node.sd.math.min(start, node.x(1));
        return node.sd.range(start, limit, node.x(2), node.type(0));
    }
}

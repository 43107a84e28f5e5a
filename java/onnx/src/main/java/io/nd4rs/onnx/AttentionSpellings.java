package io.nd4rs.onnx;

import static io.nd4rs.onnx.SliceSpellings.part;
import static io.nd4rs.onnx.Spellings.FLOATS;

import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;

/** Attention without a cache or a window, and rotary embeddings. Heads are [example, head, place, feature]. */
final class AttentionSpellings {
    private static final int MASK = 3;
    private static final long END = Long.MAX_VALUE;

    private AttentionSpellings() {}

    static void addTo(Spellings all) {
        all.add("Attention", FLOATS, AttentionSpellings::attention);
        all.add("RotaryEmbedding", FLOATS, AttentionSpellings::rotated);
    }

    /** An input of three axes has its heads side by side in the last, and only then need an attribute count them. */
    private static boolean hasKnownLayout(Node node, int place, String count) {
        return node.rank(place) == 4 || node.rank(place) == 3 || !node.attributes.flag(count);
    }

    private static boolean isFlat(Node node, int place, String count) {
        return node.rank(place) != 4 && node.attributes.flag(count);
    }

    private static SDVariable headsOf(Node node, int place, String count) {
        SameDiff sd = node.sd;
        SDVariable x = node.wide(place);
        if (!isFlat(node, place, count)) {
            return x;
        }
        SDVariable shape = sd.concat(0, sides(x, 0, 2), node.longs(node.attributes.integer(count, 0), -1));
        return sd.permute(sd.reshape(x, shape), 0, 2, 1, 3);
    }

    /** Undoes {@link #headsOf} the first input. */
    private static SDVariable likeFirstInput(Node node, SDVariable heads, String count) {
        SameDiff sd = node.sd;
        return isFlat(node, 0, count)
                ? sd.reshape(sd.permute(heads, 0, 2, 1, 3), sd.concat(0, sides(node.x(0), 0, 2), node.longs(-1)))
                : heads;
    }

    private static SDVariable sides(SDVariable x, long start, long end) {
        return part(x.getSameDiff().shape(x), 0, start, end);
    }

    private static SDVariable attention(Node node) {
        SameDiff sd = node.sd;
        Attributes attributes = node.attributes;
        boolean isPlain = node.places().allMatch(place -> place <= MASK)
                && attributes.integer("left_window_size", -1) < 0
                && attributes.integer("right_window_size", -1) < 0
                && hasKnownLayout(node, 0, "q_num_heads")
                && hasKnownLayout(node, 1, "kv_num_heads")
                && hasKnownLayout(node, 2, "kv_num_heads")
                && !(node.has(MASK) && node.rank(MASK) == 0);
        if (!isPlain) {
            return null;
        }
        SDVariable queries = headsOf(node, 0, "q_num_heads");
        SDVariable keys = headsOf(node, 1, "kv_num_heads");
        SDVariable values = headsOf(node, 2, "kv_num_heads");
        SDVariable scale = !attributes.has("scale")
                ? sd.math.rsqrt(sd.sizeAt(queries, 3).castTo(queries.dataType()))
                : node.number(attributes.real("scale", 1));
        SDVariable scores = product(node, queries.mul(scale), sd.permute(keys, 0, 1, 3, 2));
        double cap = attributes.real("softcap", 0);
        if (cap > 0) {
            scores = sd.math.tanh(scores.div(node.number(cap))).mul(node.number(cap));
        }
        return likeFirstInput(node, product(node, weights(node, scores), values), "q_num_heads");
    }

    /** Several heads on the left may share one on the right, so their rows are stacked. */
    private static SDVariable product(Node node, SDVariable left, SDVariable right) {
        SameDiff sd = node.sd;
        SDVariable stacked = sd.reshape(left, sd.concat(0, sides(right, 0, 2), node.longs(-1), sides(left, 3, 4)));
        return sd.reshape(sd.mmul(stacked, right), sd.concat(0, sides(left, 0, 3), sides(right, 3, 4)));
    }

    /** A query that sees no key gets zeros. */
    private static SDVariable weights(Node node, SDVariable scores) {
        SameDiff sd = node.sd;
        SDVariable biased = scores;
        if (node.attributes.flag("is_causal")) {
            SDVariable isAhead = sd.linalg.triu(sd.fill(sides(scores, 2, 4), scores.dataType(), 1), 1);
            biased = biased.add(sd.math.log(node.number(1).sub(isAhead)));
        }
        if (!node.has(MASK)) {
            return sd.nn.softmax(biased, 3);
        }
        biased = biased.add(bias(node, sides(scores, 3, 4)));
        SDVariable seesAny = sd.max(biased, true, 3).gt(node.number(Double.NEGATIVE_INFINITY));
        double lowest = scores.dataType() == DataType.DOUBLE ? -Double.MAX_VALUE : -Float.MAX_VALUE;
        return sd.nn.softmax(sd.math.max(biased, node.number(lowest)), 3).mul(seesAny.castTo(scores.dataType()));
    }

    /** Keys beyond the mask's end are hidden. Before opset 24, a mask for one key broadcasts instead. */
    private static SDVariable bias(Node node, SDVariable keyCount) {
        SameDiff sd = node.sd;
        SDVariable mask = node.type(MASK) == DataType.BOOL ? sd.math.log(node.wide(MASK)) : node.wide(MASK);
        SDVariable covered = sides(mask, -1, END);
        SDVariable lacking = keyCount.sub(covered);
        if (node.opset() < 24) {
            lacking = lacking.mul(covered.neq(node.longs(1)).castTo(DataType.INT64));
        }
        SDVariable shape = sd.concat(0, sides(mask, 0, -1), lacking);
        return sd.concat(-1, mask, sd.fill(shape, mask.dataType(), Double.NEGATIVE_INFINITY));
    }

    private static SDVariable rotated(Node node) {
        if (!hasKnownLayout(node, 0, "num_heads")) {
            return null;
        }
        SameDiff sd = node.sd;
        SDVariable heads = headsOf(node, 0, "num_heads");
        int width = node.attributes.integer("rotary_embedding_dim", 0);
        SDVariable turned = width > 0 ? part(heads, 3, 0, width) : heads;
        // The two of each pair lie along an axis of their own.
        int axis = node.attributes.flag("interleaved") ? 4 : 3;
        SDVariable pairs =
                sd.reshape(turned, sd.concat(0, sides(heads, 0, 3), axis == 4 ? node.longs(-1, 2) : node.longs(2, -1)));
        SDVariable first = part(pairs, axis, 0, 1);
        SDVariable second = part(pairs, axis, 1, 2);
        SDVariable cosines = byPlace(node, 1, axis);
        SDVariable sines = byPlace(node, 2, axis);
        SDVariable joined = sd.concat(
                axis,
                first.mul(cosines).sub(second.mul(sines)),
                first.mul(sines).add(second.mul(cosines)));
        SDVariable result = sd.reshape(joined, sd.shape(turned));
        return likeFirstInput(node, width > 0 ? sd.concat(3, result, part(heads, 3, width, END)) : result, "num_heads");
    }

    /** A table's rows, shaped to broadcast against one of each pair. */
    private static SDVariable byPlace(Node node, int table, int pairAxis) {
        SameDiff sd = node.sd;
        SDVariable rows = node.wide(table);
        if (node.has(3)) {
            rows = sd.gather(rows, SliceSpellings.fromStart(node, 3, () -> sd.sizeAt(node.x(table), 0)), 0);
        }
        return sd.expandDims(sd.expandDims(rows, -3), pairAxis - 5);
    }
}

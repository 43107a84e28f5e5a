package io.nd4rs.onnx;

import io.nd4rs.ArrayFiles;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Seeded networks with the operators of well-known ones, spelt as exporters do. */
enum SmallNetwork {
    RESNET {
        @Override
        String write(GraphWriter graph) {
            String x = graph.node("Relu", convolution(graph, graph.input("x", GraphWriter.FLOAT, 4), 3, 8, 7, 2));
            x = graph.node(
                    "MaxPool",
                    Map.of("kernel_shape", List.of(3, 3), "strides", List.of(2, 2), "pads", List.of(1, 1, 1, 1)),
                    x);
            for (int stride : new int[] {2, 1}) {
                int channels = stride == 2 ? 8 : 16;
                String inner = graph.node("Relu", convolution(graph, x, channels, 4, 1, 1));
                inner = graph.node("Relu", convolution(graph, inner, 4, 4, 3, stride));
                String shortcut = stride == 2 ? convolution(graph, x, channels, 16, 1, stride) : x;
                x = graph.node("Relu", graph.node("Add", convolution(graph, inner, 4, 16, 1, 1), shortcut));
            }
            x = graph.node("Flatten", graph.node("GlobalAveragePool", x));
            return graph.node("Gemm", Map.of("transB", 1), x, graph.weights(-1, 1, 300, 16), graph.weights(-1, 1, 300));
        }

        @Override
        Map<String, INDArray> inputs() {
            return Map.of("x", scattered(9, 2, 3, 20, 20).castTo(DataType.FLOAT));
        }
    },

    BERT {
        @Override
        String write(GraphWriter graph) {
            String ids = graph.input("ids", GraphWriter.LONG, 2);
            String length = graph.node("Gather", graph.node("Shape", ids), graph.index(1));
            String places = graph.node("Range", graph.index(0), length, graph.index(1));
            String x = graph.node(
                    "Add",
                    graph.node("Gather", graph.weights(-1, 1, WORDS, WIDTH), ids),
                    graph.node("Gather", graph.weights(-1, 1, 64, WIDTH), places));
            String mask = graph.node("Unsqueeze", graph.input("mask", GraphWriter.LONG, 2), graph.list(1, 2));
            String isSeen = graph.node("Cast", Map.of("to", GraphWriter.FLOAT), mask);
            String bias = graph.node("Mul", graph.node("Sub", graph.scalar(1), isSeen), graph.scalar(-1e30f));
            for (int layer = 0; layer < 2; layer++) {
                x = addAndNormalise(graph, x, dense(graph, attention(graph, x, bias), WIDTH, WIDTH));
                String hidden = graph.node("Gelu", dense(graph, x, WIDTH, 4 * WIDTH));
                x = addAndNormalise(graph, x, dense(graph, hidden, 4 * WIDTH, WIDTH));
            }
            return x;
        }

        @Override
        Map<String, INDArray> inputs() {
            return Map.of("ids", scattered(WORDS, 3, 7), "mask", scattered(2, 3, 7));
        }
    };

    private static final int WORDS = 50;
    private static final int WIDTH = 24;
    private static final int HEADS = 3;

    /** Returns the name of the result. */
    abstract String write(GraphWriter graph);

    abstract Map<String, INDArray> inputs();

    /** Saves each network's result, under its name, in a safetensors file. */
    public static void main(String[] arguments) {
        Map<String, INDArray> results = new HashMap<>();
        for (SmallNetwork network : values()) {
            GraphWriter graph = new GraphWriter();
            try (OnnxModel model = OnnxModel.load(graph.finish(network.write(graph)))) {
                results.put(network.name(), model.run(network.inputs()).get("y"));
            }
        }
        ArrayFiles.writeSafetensors(results, Path.of(arguments[0]));
    }

    /** LONGs below a bound, which the host has. */
    static INDArray scattered(int bound, long... shape) {
        long count = LongStream.of(shape).reduce(1, Math::multiplyExact);
        long[] values = LongStream.range(0, count).map(i -> i * i % 101 % bound).toArray();
        return Nd4j.createFromArray(values).reshape(shape);
    }

    /** With its batch norm. */
    private static String convolution(GraphWriter graph, String x, int channels, int filters, int side, int stride) {
        double bound = 2 / Math.sqrt(channels * side * side);
        int pad = side / 2;
        String result = graph.node(
                "Conv",
                Map.of("strides", List.of(stride, stride), "pads", List.of(pad, pad, pad, pad)),
                x,
                graph.weights(-bound, bound, filters, channels, side, side));
        return graph.node(
                "BatchNormalization",
                result,
                graph.weights(0.5, 1.5, filters),
                graph.weights(-1, 1, filters),
                graph.weights(-1, 1, filters),
                graph.weights(0.5, 1.5, filters));
    }

    private static String dense(GraphWriter graph, String x, int inputs, int outputs) {
        double bound = 2 / Math.sqrt(inputs);
        String product = graph.node("MatMul", x, graph.weights(-bound, bound, inputs, outputs));
        return graph.node("Add", graph.weights(-1, 1, outputs), product);
    }

    private static String addAndNormalise(GraphWriter graph, String x, String change) {
        return graph.node(
                "LayerNormalization",
                graph.node("Add", change, x),
                graph.weights(0.5, 1.5, WIDTH),
                graph.weights(-1, 1, WIDTH));
    }

    private static String attention(GraphWriter graph, String x, String bias) {
        String shape = graph.node("Shape", x);
        String outer = graph.node("Slice", shape, graph.list(0), graph.list(2));
        String byHeads = graph.node("Concat", Map.of("axis", 0), outer, graph.list(HEADS, WIDTH / HEADS));
        List<Integer> turn = List.of(0, 2, 1, 3);
        String queries = heads(graph, x, byHeads, turn);
        String keys = heads(graph, x, byHeads, List.of(0, 2, 3, 1));
        String depth = graph.node("Gather", byHeads, graph.index(3));
        String root = graph.node("Sqrt", graph.node("Cast", Map.of("to", GraphWriter.FLOAT), depth));
        String scores = graph.node("MatMul", graph.node("Div", queries, root), keys);
        String weights = graph.node("Softmax", graph.node("Add", scores, bias));
        String mixed = graph.node("MatMul", weights, heads(graph, x, byHeads, turn));
        return graph.node("Reshape", graph.node("Transpose", Map.of("perm", turn), mixed), shape);
    }

    private static String heads(GraphWriter graph, String x, String shape, List<Integer> axes) {
        return graph.node(
                "Transpose", Map.of("perm", axes), graph.node("Reshape", dense(graph, x, WIDTH, WIDTH), shape));
    }
}

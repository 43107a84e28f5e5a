package io.nd4rs.spark;

import java.util.Locale;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.spark.api.RDDTrainingApproach;
import org.deeplearning4j.spark.impl.multilayer.SparkDl4jMultiLayer;
import org.deeplearning4j.spark.impl.paramavg.ParameterAveragingTrainingMaster;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** Learns which points lie near the origin. Each executor trains a copy, and Spark averages their parameters. */
public final class TrainOnSpark {
    /** Two executor processes, with a core and a gigabyte each. */
    static final String LOCAL_CLUSTER = "local-cluster[2,1,1024]";

    private static final int WORKERS = 2;
    private static final int BATCH = 32;
    private static final int BATCHES_BETWEEN_AVERAGES = 16;
    private static final int EPOCHS = 6;

    private TrainOnSpark() {}

    static SparkConf settings(String master, boolean usesKryo) {
        SparkConf settings =
                new SparkConf().setMaster(master).setAppName("nd4j-rust").set("spark.ui.enabled", "false");
        return usesKryo
                ? settings.set("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
                        .set("spark.kryo.registrator", ArrayRegistrator.class.getName())
                : settings;
    }

    private static DataSet points(int count) {
        INDArray points = Nd4j.randn(DataType.FLOAT, count, 2);
        INDArray isNear = points.norm2(true, 1).lt(1.2).castTo(DataType.FLOAT);
        return new DataSet(points, Nd4j.hstack(isNear.rsub(1), isNear));
    }

    private static MultiLayerConfiguration network() {
        return new NeuralNetConfiguration.Builder()
                .seed(1)
                .updater(new Adam(0.02))
                .list(
                        new DenseLayer.Builder()
                                .nOut(16)
                                .activation(Activation.RELU)
                                .build(),
                        new OutputLayer.Builder(LossFunction.MCXENT)
                                .nOut(2)
                                .activation(Activation.SOFTMAX)
                                .build())
                .setInputType(InputType.feedForward(2))
                .build();
    }

    /** Returns the accuracy on new points. */
    static double train(JavaSparkContext spark) {
        Nd4j.getRandom().setSeed(1);
        JavaRDD<DataSet> batches = spark.parallelize(points(64 * BATCH).batchBy(BATCH), WORKERS);
        ParameterAveragingTrainingMaster master = new ParameterAveragingTrainingMaster.Builder(WORKERS, BATCH)
                .batchSizePerWorker(BATCH)
                .averagingFrequency(BATCHES_BETWEEN_AVERAGES)
                .rddTrainingApproach(RDDTrainingApproach.Direct)
                .build();
        SparkDl4jMultiLayer shared = new SparkDl4jMultiLayer(spark, network(), master);
        for (int epoch = 0; epoch < EPOCHS; epoch++) {
            shared.fit(batches);
        }
        MultiLayerNetwork trained = shared.getNetwork();
        DataSet unseen = points(1000);
        Evaluation evaluation = new Evaluation();
        evaluation.eval(unseen.getLabels(), trained.output(unseen.getFeatures()));
        return evaluation.accuracy();
    }

    public static void main(String[] args) {
        try (JavaSparkContext spark = new JavaSparkContext(settings(args.length > 0 ? args[0] : LOCAL_CLUSTER, true))) {
            System.out.printf(Locale.ROOT, "%.1f%% of new points are right.%n", 100 * train(spark));
        }
    }
}

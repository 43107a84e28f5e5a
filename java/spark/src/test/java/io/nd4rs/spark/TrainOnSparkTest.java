package io.nd4rs.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class TrainOnSparkTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Timeout(240)
    void twoExecutorProcessesLearn(boolean usesKryo) {
        SparkConf settings = TrainOnSpark.settings(TrainOnSpark.LOCAL_CLUSTER, usesKryo)
                .set("spark.scheduler.minRegisteredResourcesRatio", "1")
                .set("spark.cores.max", "2")
                .set("spark.executor.extraClassPath", System.getProperty("java.class.path"));
        try (JavaSparkContext spark = new JavaSparkContext(settings)) {
            double accuracy = TrainOnSpark.train(spark);
            assertTrue(accuracy > 0.9, "The accuracy is " + accuracy);

            Set<Long> processes = new HashSet<>(spark.parallelize(Collections.nCopies(8, 0), 8)
                    .map(unused -> ProcessHandle.current().pid())
                    .collect());
            assertEquals(2, processes.size());
            assertFalse(processes.contains(ProcessHandle.current().pid()));
        }
    }
}

package io.github.randomfeatures.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.apache.spark.sql.SparkSession;

/** Configures Spark sessions that use only the local machine. */
final class Sessions {
    private Sessions() {}

    static SparkSession.Builder configureLocal(int coreCount) {
        return SparkSession.builder()
                .master("local[" + coreCount + "]")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.ui.enabled", false)
                .config("spark.sql.shuffle.partitions", coreCount);
    }

    /**
     * Configures an in-process master and two workers. Each worker starts a one-core executor with the current class
     * path.
     */
    static SparkSession.Builder configureCluster(int executorMegabytes, String jvmOptions) throws IOException {
        Path sparkHome = Path.of(
                Objects.requireNonNull(System.getenv("SPARK_HOME"), "SPARK_HOME must name a working directory"));
        Files.createDirectories(sparkHome.resolve("jars"));
        Files.write(sparkHome.resolve("RELEASE"), new byte[0]);
        return configureLocal(2)
                .master("local-cluster[2,1," + executorMegabytes + "]")
                .config("spark.executor.memory", executorMegabytes + "m")
                .config("spark.scheduler.minRegisteredResourcesRatio", 1)
                .config("spark.cores.max", 2)
                // A stalled machine must not look like a lost executor.
                .config("spark.worker.timeout", 600)
                .config("spark.network.timeout", "600s")
                .config("spark.executor.extraClassPath", System.getProperty("java.class.path"))
                .config("spark.executor.extraJavaOptions", jvmOptions);
    }
}

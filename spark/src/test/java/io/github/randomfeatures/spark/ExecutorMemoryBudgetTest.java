package io.github.randomfeatures.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExecutorMemoryBudgetTest {

    @ParameterizedTest
    @CsvSource({
        "yarn, executor.memory=1g, 384",
        "yarn, executor.memory=10g, 1024",
        "yarn, executor.memory=10g executor.memoryOverheadFactor=0.5, 5120",
        "yarn, executor.minMemoryOverhead=4g, 4096",
        "yarn, executor.minMemoryOverhead=200, 200",
        "yarn, executor.minMemoryOverhead=4g executor.memoryOverhead=512, 512",
        "yarn, executor.memory=10g kubernetes.memoryOverheadFactor=0.5, 1024",
        "k8s://cluster, executor.memory=10g kubernetes.memoryOverheadFactor=0.5, 5120",
        "k8s://cluster, executor.memory=10g kubernetes.memoryOverheadFactor=0.5 executor.memoryOverheadFactor=0.2, 2048",
        "local[2], executor.memoryOverhead=2g, 2048"
    })
    void overheadFollowsSparkConfiguration(String master, String properties, long expectedMebibytes) {
        SparkConf conf = new SparkConf(false).setMaster(master);
        for (String property : properties.split(" ", -1)) {
            String[] keyAndValue = property.split("=", -1);
            conf.set("spark." + keyAndValue[0], keyAndValue[1]);
        }

        assertThat(ExecutorMemoryBudget.getOverheadBytes(conf)).hasValue(expectedMebibytes << 20);
    }

    @Test
    void localModeHasNoDefaultOverhead() {
        assertThat(ExecutorMemoryBudget.getOverheadBytes(new SparkConf(false).setMaster("local[2]")))
                .isEmpty();
    }

    @Test
    @DisabledIfEnvironmentVariable(named = "SPARK_LOCAL_DIRS", matches = ".+")
    void partitionsSpillToSparkLocalDirectories(@TempDir Path first, @TempDir Path second) {
        SparkSession spark = Sessions.configureLocal(1)
                .config("spark.local.dir", first + "," + second)
                .getOrCreate();
        try {
            assertThat(List.of(ExecutorMemoryBudget.getSpillDirectory(0), ExecutorMemoryBudget.getSpillDirectory(1)))
                    .extracting(Path::getParent)
                    .containsExactlyInAnyOrder(first, second);
        } finally {
            spark.stop();
        }
    }
}

package io.github.randomfeatures.linalg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.zoo.RandomReluNet;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.openblas.presets.openblas_nolapack.SetNumThreads;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.factory.Nd4j;

/** Sets the thread count in OpenBLAS itself, as OMP_NUM_THREADS and native callers do, bypassing JavaCPP's cache. */
@Isolated
class BlasThreadCountTest {

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void callsRestoreTheCallersThreadCount(int expectedCount) {
        // ND4J sets the thread count when it initialises its BLAS binding.
        Nd4j.ones(2, 2).mmul(Nd4j.ones(2, 2));
        assumeTrue(Loader.addressof("blas_cpu_number") != null, "needs OpenBLAS");
        int originalCount = getThreadCount();
        try {
            setThreadCount(expectedCount);

            assertThat(Parallel.runSingleThreaded(BlasThreadCountTest::getThreadCount))
                    .isEqualTo(1);
            assertThat(getThreadCount()).isEqualTo(expectedCount);

            RandomReluNet.builder().widths(64).build().fit(Synthetic.moons().sample(100, 1));
            assertThat(getThreadCount()).isEqualTo(expectedCount);

            assertThatThrownBy(() -> Parallel.forEach(2, index -> {
                        throw new IllegalStateException();
                    }))
                    .isInstanceOf(IllegalStateException.class);
            assertThat(getThreadCount()).isEqualTo(expectedCount);
        } finally {
            setThreadCount(originalCount);
        }
    }

    private static int getThreadCount() {
        return new IntPointer(Loader.addressof("blas_cpu_number")).get();
    }

    private static void setThreadCount(int threadCount) {
        new SetNumThreads() {}.put(Loader.addressof("openblas_set_num_threads")).call(threadCount);
    }
}

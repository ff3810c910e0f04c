package io.github.randomfeatures.bench;

import io.github.randomfeatures.layer.ConditioningLayer;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.train.Predictor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Compares a shared {@link Predictor} with {@code net.output}, for 20 inputs, 2,048 neurons and 2 classes. */
public final class ServingBenchmark {
    private static final int INPUT_COUNT = 20;
    private static final int WIDTH = 2_048;
    private static final int BATCH_SIZE = 20_000;
    private static final int CALL_COUNT = 1_000_000;
    private static final long NANOSECONDS_PER_TRIAL = 1_000_000_000;

    private ServingBenchmark() {}

    public static void main(String[] args) throws Exception {
        INDArray batch = Nd4j.randn(BATCH_SIZE, INPUT_COUNT);
        MultiLayerNetwork net = createNetwork(batch);
        Predictor predictor = Predictor.of(net);
        double[] row = batch.getRow(0).toDoubleVector();
        INDArray rowArray = batch.getRow(0, true).dup();
        Map<String, Object> record = new HashMap<>();
        IntStream.range(0, INPUT_COUNT).forEach(j -> record.put("column " + (j + 1), row[j]));

        int coreCount = Runtime.getRuntime().availableProcessors();
        System.out.println("call                     threads      rows/s  us / call");
        for (int threadCount :
                IntStream.of(1, coreCount, 4 * coreCount).distinct().toArray()) {
            reportThroughput("Predictor, one array", threadCount, 1, () -> predictor.predict(row));
        }
        reportThroughput("Predictor, one record", 1, 1, () -> predictor.predict(record));
        reportThroughput("Predictor, batch", 1, BATCH_SIZE, () -> predictor.predict(batch));

        // Measured before net.output runs, whose workspaces would hide any growth.
        for (int quarter = 0; quarter <= 4; quarter++) {
            System.out.printf(Locale.ROOT, "after %,9d more calls: %s%n", quarter * CALL_COUNT / 4, readResidentSize());
            IntStream.range(0, quarter < 4 ? CALL_COUNT / 4 : 0).parallel().forEach(i -> predictor.predict(row));
        }

        for (int threadCount : IntStream.of(1, coreCount).distinct().toArray()) {
            reportThroughput(
                    "net.output, one row",
                    threadCount,
                    1,
                    () -> net.output(rowArray).close());
        }
        reportThroughput(
                "net.output, batch", 1, BATCH_SIZE, () -> net.output(batch).close());
    }

    private static MultiLayerNetwork createNetwork(INDArray rows) {
        ConditioningLayer conditioning =
                new ConditioningLayer.Builder().standardise(true).build();
        conditioning.fit(rows);
        MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .list()
                .layer(conditioning)
                .layer(new RandomReluLayer.Builder().nOut(WIDTH).build())
                .layer(new SvmOutputLayer.Builder().nOut(2).build())
                .setInputType(InputType.feedForward(INPUT_COUNT))
                .build());
        net.init();
        return net;
    }

    /** The first trial is the warm-up. */
    private static void reportThroughput(String name, int threadCount, int rowCount, Runnable call)
            throws InterruptedException {
        measureCallsPerSecond(threadCount, call);
        double rate = measureCallsPerSecond(threadCount, call);
        System.out.printf(
                Locale.ROOT,
                "%-24s %7d %,11.0f %10.1f%n",
                name,
                threadCount,
                rowCount * rate,
                1e6 * threadCount / rate);
    }

    private static double measureCallsPerSecond(int threadCount, Runnable call) throws InterruptedException {
        LongAdder callCount = new LongAdder();
        long startNanos = System.nanoTime();
        Thread[] callers = new Thread[threadCount];
        for (int t = 0; t < threadCount; t++) {
            callers[t] = new Thread(() -> {
                while (System.nanoTime() - startNanos < NANOSECONDS_PER_TRIAL) {
                    call.run();
                    callCount.increment();
                }
            });
            callers[t].start();
        }
        for (Thread caller : callers) {
            caller.join();
        }
        return (double) callCount.sum() * 1e9 / (double) (System.nanoTime() - startNanos);
    }

    private static String readResidentSize() throws IOException {
        Path status = Path.of("/proc/self/status");
        try (Stream<String> lines = Files.exists(status) ? Files.lines(status) : Stream.empty()) {
            return lines.filter(line -> line.startsWith("VmRSS")).findFirst().orElse("resident size needs Linux");
        }
    }
}

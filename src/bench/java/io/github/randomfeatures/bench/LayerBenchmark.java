package io.github.randomfeatures.bench;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.layer.ConditioningLayer;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.solver.Loss;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.api.NeuralNetwork;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/**
 * Times {@code net.output} and {@code net.fit} on one batch, and compares them with the required matrix products and
 * with DL4J's built-in layers. An optional argument selects the benchmarks whose names contain it.
 */
public final class LayerBenchmark {
    private static final long WARM_UP_NANOSECONDS = 300_000_000;
    private static final long TRIAL_NANOSECONDS = 400_000_000;

    private record Workload(DataType type, int batchSize, int inputCount, int width, int classCount) {
        DataSet createBatch() {
            int[] labels =
                    IntStream.range(0, batchSize).map(i -> i % classCount).toArray();
            return new DataSet(Nd4j.randn(type, batchSize, inputCount), Labels.oneHot(labels, classCount, type));
        }

        MultiLayerNetwork createLibraryNetwork(Layer outputLayer) {
            ConditioningLayer conditioning = new ConditioningLayer.Builder().build();
            conditioning.fit(Nd4j.randn(10, inputCount));
            return createNetwork(
                    conditioning, new RandomReluLayer.Builder().nOut(width).build(), outputLayer);
        }

        MultiLayerNetwork createBaselineNetwork() {
            DenseLayer dense = new DenseLayer.Builder()
                    .nOut(width)
                    .activation(Activation.RELU)
                    .build();
            return createNetwork(new FrozenLayer(dense), createSoftmaxLayer());
        }

        Layer createSvmLayer(Loss loss) {
            return new SvmOutputLayer.Builder()
                    .nOut(classCount)
                    .loss(loss)
                    .cost(1, 60_000)
                    .build();
        }

        Layer createSoftmaxLayer() {
            return new OutputLayer.Builder(LossFunction.MCXENT)
                    .nOut(classCount)
                    .l2(1e-5)
                    .build();
        }

        private MultiLayerNetwork createNetwork(Layer... layers) {
            MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                    .dataType(type)
                    .updater(new Adam())
                    .list(layers)
                    .setInputType(InputType.feedForward(inputCount))
                    .build());
            net.init();
            return net;
        }

        /**
         * Returns the milliseconds of the products for the features, the scores and, if {@code training}, the output
         * gradient.
         */
        double timeMatrixProducts(boolean training) {
            Precision precision = Precision.forDataType(type);
            Matrix inputRows = NdArrays.asMatrix(createBatch().getFeatures());
            Matrix weights = NdArrays.asMatrix(Nd4j.rand(type, inputCount, width));
            Matrix outputWeights = NdArrays.asMatrix(Nd4j.rand(type, classCount, width));
            try (Matrix features = Matrix.allocate(precision, batchSize, width);
                    Matrix scores = Matrix.allocate(precision, batchSize, classCount);
                    Matrix gradient = Matrix.allocate(precision, classCount, width)) {
                return measureMilliseconds(() -> {
                    Blas.multiply(inputRows, weights, features);
                    Blas.multiplyTransposed(features, outputWeights, scores);
                    if (training) {
                        Blas.gemm(1, scores, true, features, false, 0, gradient);
                    }
                });
            }
        }

        @Override
        public String toString() {
            return type + " " + batchSize + " x " + inputCount + " -> " + width + " -> " + classCount;
        }
    }

    private LayerBenchmark() {}

    public static void main(String[] args) {
        Workload defaultWorkload = new Workload(DataType.FLOAT, 128, 784, 2048, 10);
        Workload doubleWorkload = new Workload(DataType.DOUBLE, 128, 784, 2048, 10);
        Workload manyClasses = new Workload(DataType.FLOAT, 128, 784, 2048, 200);
        Workload table = new Workload(DataType.FLOAT, 128, 20, 2048, 2);
        Map<String, Supplier<double[]>> benchmarks = new LinkedHashMap<>();
        for (Workload workload : List.of(defaultWorkload, doubleWorkload, manyClasses, table)) {
            benchmarks.put(
                    "fit " + workload,
                    () -> timeFit(
                            workload,
                            workload.createLibraryNetwork(workload.createSvmLayer(Loss.SQUARED_HINGE)),
                            workload.createBaselineNetwork()));
        }
        for (Loss loss : List.of(Loss.HINGE, Loss.SQUARED, Loss.LOGISTIC)) {
            benchmarks.put(
                    "fit " + loss,
                    () -> timeFit(
                            defaultWorkload,
                            defaultWorkload.createLibraryNetwork(defaultWorkload.createSvmLayer(loss)),
                            defaultWorkload.createBaselineNetwork()));
        }
        benchmarks.put(
                "fit graph",
                () -> timeFit(
                        defaultWorkload,
                        defaultWorkload
                                .createLibraryNetwork(defaultWorkload.createSvmLayer(Loss.SQUARED_HINGE))
                                .toComputationGraph(),
                        defaultWorkload.createBaselineNetwork().toComputationGraph()));
        benchmarks.put(
                "fit under a softmax layer",
                () -> timeFit(
                        defaultWorkload,
                        defaultWorkload.createLibraryNetwork(defaultWorkload.createSoftmaxLayer()),
                        defaultWorkload.createBaselineNetwork()));
        for (Workload workload : List.of(
                new Workload(DataType.FLOAT, 1, 20, 2048, 2),
                new Workload(DataType.FLOAT, 4096, 20, 2048, 2),
                new Workload(DataType.FLOAT, 1, 784, 8192, 10),
                new Workload(DataType.FLOAT, 1024, 784, 8192, 10),
                new Workload(DataType.DOUBLE, 1024, 784, 2048, 200))) {
            benchmarks.put(
                    "output " + workload,
                    () -> timeOutput(workload, workload.createBatch().getFeatures()));
        }
        Workload text = new Workload(DataType.FLOAT, 256, 20_000, 2048, 2);
        benchmarks.put(
                "output, 0.5% filled " + text,
                () -> timeOutput(
                        text,
                        Nd4j.rand(text.batchSize, text.inputCount).lt(0.005).castTo(text.type)));
        Workload wide = new Workload(DataType.FLOAT, 1, 20_000, 4096, 2);
        benchmarks.put("build and first output " + wide, () -> timeConstruction(wide));
        // The JIT compiler needs several seconds to compile DL4J's training loop.
        MultiLayerNetwork warmUpNet = table.createLibraryNetwork(table.createSvmLayer(Loss.SQUARED_HINGE));
        DataSet batch = table.createBatch();
        measureMedianNanos(() -> warmUpNet.fit(batch), 15 * WARM_UP_NANOSECONDS);
        System.out.printf(Locale.ROOT, "%-54s %10s %10s %10s%n", "median milliseconds", "products", "library", "stock");
        benchmarks.forEach((name, benchmark) -> {
            if (args.length == 0 || name.contains(args[0])) {
                double[] times = benchmark.get();
                System.out.printf(Locale.ROOT, "%-54s %10.3f %10.3f %10.3f%n", name, times[0], times[1], times[2]);
            }
        });
    }

    private static double[] timeFit(Workload workload, NeuralNetwork libraryNet, NeuralNetwork baselineNet) {
        DataSet data = workload.createBatch();
        return new double[] {
            workload.timeMatrixProducts(true),
            measureMilliseconds(() -> libraryNet.fit(data)),
            measureMilliseconds(() -> baselineNet.fit(data))
        };
    }

    private static double[] timeConstruction(Workload workload) {
        INDArray row = workload.createBatch().getFeatures();
        return new double[] {
            Double.NaN,
            measureMedianNanos(
                            () -> workload.createLibraryNetwork(workload.createSvmLayer(Loss.SQUARED_HINGE))
                                    .output(row),
                            0)
                    / 1e6,
            measureMedianNanos(() -> workload.createBaselineNetwork().output(row), 0) / 1e6
        };
    }

    private static double[] timeOutput(Workload workload, INDArray rows) {
        MultiLayerNetwork libraryNet = workload.createLibraryNetwork(workload.createSvmLayer(Loss.SQUARED_HINGE));
        MultiLayerNetwork baselineNet = workload.createBaselineNetwork();
        return new double[] {
            workload.timeMatrixProducts(false),
            measureMilliseconds(() -> libraryNet.output(rows).close()),
            measureMilliseconds(() -> baselineNet.output(rows).close())
        };
    }

    private static double measureMilliseconds(Runnable call) {
        measureMedianNanos(call, WARM_UP_NANOSECONDS);
        return measureMedianNanos(call, TRIAL_NANOSECONDS) / 1e6;
    }

    private static double measureMedianNanos(Runnable call, long nanoseconds) {
        List<Long> times = new ArrayList<>();
        for (long endNanos = System.nanoTime() + nanoseconds; times.size() < 3 || System.nanoTime() < endNanos; ) {
            long startNanos = System.nanoTime();
            call.run();
            times.add(System.nanoTime() - startNanos);
        }
        Collections.sort(times);
        return (double) times.get(times.size() / 2);
    }
}

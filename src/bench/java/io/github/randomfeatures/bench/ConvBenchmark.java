package io.github.randomfeatures.bench;

import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.train.Predictor;
import io.github.randomfeatures.zoo.AutoModel;
import io.github.randomfeatures.zoo.FittedModel;
import io.github.randomfeatures.zoo.RandomConvNet;
import io.github.randomfeatures.zoo.RandomConvNet.Size;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Times {@link RandomConvNet} prediction on random images of several shapes. With an image count as its argument, it
 * times {@link AutoModel} on that number of colour images instead.
 */
public final class ConvBenchmark {
    private static final int CLASS_COUNT = 10;
    private static final long NANOSECONDS_PER_TRIAL = 400_000_000;

    private ConvBenchmark() {}

    public static void main(String[] args) {
        if (args.length > 0) {
            fitColourImages(Integer.parseInt(args[0]));
            return;
        }
        System.out.println("microseconds per image        batch   Predictor, batch   one row   Predictor, one row");
        System.out.println("                         net.output                   net.output");
        measurePrediction(Size.STANDARD, DataType.FLOAT, 10_000, 1, 28, 28);
        measurePrediction(Size.WIDE, DataType.FLOAT, 2_000, 1, 28, 28);
        measurePrediction(Size.STANDARD, DataType.FLOAT, 2_000, 3, 32, 32);
        measurePrediction(Size.STANDARD, DataType.FLOAT, 2_000, 1, 64, 96);
        measurePrediction(Size.STANDARD, DataType.FLOAT, 500, 3, 224, 224);
        measurePrediction(Size.STANDARD, DataType.DOUBLE, 2_000, 1, 28, 28);
    }

    /**
     * Each class is a low-amplitude sinusoid with a class-specific direction and a random phase, plus Gaussian noise.
     */
    private static void fitColourImages(int imageCount) {
        int[] classes = IntStream.range(0, imageCount).map(i -> i % CLASS_COUNT).toArray();
        INDArray images = NdArrays.createArray(
                Precision.FLOAT,
                imageCount,
                3 * 32 * 32,
                rows -> Parallel.forEach(imageCount, i -> {
                    RandomStream random = RandomStream.of(1, i);
                    double[] pixels = random.fillGaussian(new double[rows.getColumnCount()]);
                    double angle = Math.PI * classes[i] / CLASS_COUNT;
                    double phase = random.nextDouble(0, 2 * Math.PI);
                    for (int j = 0; j < pixels.length; j++) {
                        int y = j / 32 % 32;
                        pixels[j] += 0.3 * Math.sin(phase + j % 32 * Math.cos(angle) + y * Math.sin(angle));
                    }
                    rows.writeRow(i, pixels);
                }));
        LabelledData flat =
                LabelledData.classification(new DataSet(images, Labels.oneHot(classes, CLASS_COUNT, DataType.FLOAT)));
        FittedModel model = AutoModel.defaults()
                .estimate(false)
                .fit(new LabelledData(flat.rows(), flat.schema().withImageShape(3, 32, 32)));
        System.out.printf(
                Locale.ROOT,
                "%,d images of 3 x 32 x 32: %,d ms, %d passes%n",
                imageCount,
                model.time().toMillis(),
                model.solution().passes());
    }

    private static void measurePrediction(
            Size size, DataType type, int imageCount, int channels, int height, int width) {
        try (INDArray images = Nd4j.rand(type, imageCount, channels, height, width)) {
            MultiLayerNetwork net = RandomConvNet.builder()
                    .size(size)
                    .dataType(type)
                    .build()
                    .fit(new DataSet(NdArrays.sliceRows(images, 0, CLASS_COUNT), Nd4j.eye(CLASS_COUNT)));
            Predictor predictor = Predictor.of(net);
            INDArray singleImage = NdArrays.sliceRows(images, 0, 1).dup();
            double[] row = singleImage.ravel().toDoubleVector();
            System.out.printf(
                    Locale.ROOT,
                    "%-8s %-6s %-13s %5.0f %18.0f %9.0f %20.0f%n",
                    size,
                    type,
                    Arrays.toString(new int[] {channels, height, width}),
                    measureMicroseconds(() -> net.output(images).close()) / imageCount,
                    measureMicroseconds(() -> predictor.predict(images)) / imageCount,
                    measureMicroseconds(() -> net.output(singleImage).close()),
                    measureMicroseconds(() -> predictor.predict(row)));
        }
    }

    /** The first trial is the warm-up. */
    private static double measureMicroseconds(Runnable call) {
        runTrial(call);
        return runTrial(call);
    }

    private static double runTrial(Runnable call) {
        long startNanos = System.nanoTime();
        int callCount = 0;
        while (System.nanoTime() - startNanos < NANOSECONDS_PER_TRIAL) {
            call.run();
            callCount++;
        }
        return (System.nanoTime() - startNanos) / 1e3 / callCount;
    }
}

package io.github.randomfeatures.bench;

import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.io.DataFiles;
import io.github.randomfeatures.io.ReadOptions;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.train.Metrics;
import io.github.randomfeatures.train.Predictor;
import io.github.randomfeatures.zoo.AutoModel;
import io.github.randomfeatures.zoo.FittedModel;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;

/**
 * Fits and evaluates the default model on each {@code DIRECTORY} of the UCR or UEA archive in one warm JVM, and prints
 * one JSON line for each. {@code generate SERIES_COUNT LENGTH FILE} instead writes noisy waves of four classes.
 */
public final class SeriesBenchmark {
    private static final int CLASS_COUNT = 4;
    private static final int WARM_UP_FIT_COUNT = 8;

    private SeriesBenchmark() {}

    public static void main(String[] args) throws IOException {
        if (args.length == 4 && args[0].equals("generate")) {
            writeWaves(Integer.parseInt(args[1]), Integer.parseInt(args[2]), Path.of(args[3]));
            return;
        }
        Path warmUpFile = Files.createTempFile("waves", ".ts");
        writeWaves(200, 200, warmUpFile);
        LabelledData waves = DataFiles.read(warmUpFile);
        Files.delete(warmUpFile);
        for (int fit = 0; fit < WARM_UP_FIT_COUNT; fit++) {
            Predictor.of(AutoModel.defaults().estimate(false).fit(waves).network())
                    .evaluate(waves);
        }
        Arrays.stream(args).map(Path::of).forEach(SeriesBenchmark::measureSet);
    }

    private static void measureSet(Path directory) {
        LabelledData training = DataFiles.read(directory);
        LabelledData test =
                DataFiles.read(DataFiles.testSplit(directory).orElseThrow(), training.schema(), ReadOptions.defaults());
        long startNanos = System.nanoTime();
        FittedModel model = AutoModel.defaults().estimate(false).fit(training);
        long fittedNanos = System.nanoTime();
        Metrics.Classification metrics =
                (Metrics.Classification) Predictor.of(model.network()).evaluate(test);
        System.out.printf(
                Locale.ROOT,
                "{\"name\": \"%s\", \"accuracy\": %.4f, \"calibration_error\": %.4f, \"fit_s\": %.4f, \"predict_s\": %.4f}%n",
                directory.getFileName(),
                metrics.accuracy(),
                metrics.calibrationError(),
                (fittedNanos - startNanos) / 1e9,
                (System.nanoTime() - fittedNanos) / 1e9);
    }

    private static void writeWaves(int seriesCount, int length, Path file) throws IOException {
        RandomStream random = RandomStream.of(1);
        try (Writer out = Files.newBufferedWriter(file)) {
            out.write("@classLabel true 0 1 2 3\n@data\n");
            for (int series = 0; series < seriesCount; series++) {
                double phase = random.nextDouble(0, 2 * Math.PI);
                double frequency = 0.1 + 0.02 * (series % CLASS_COUNT) + 0.005 * random.nextGaussian();
                for (int step = 0; step < length; step++) {
                    double value = Math.sin(phase + frequency * step) + random.nextGaussian();
                    out.write(Math.rint(1000 * value) / 1000 + (step < length - 1 ? "," : ":"));
                }
                out.write(series % CLASS_COUNT + "\n");
            }
        }
    }
}

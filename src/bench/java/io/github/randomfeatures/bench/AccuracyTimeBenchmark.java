package io.github.randomfeatures.bench;

import io.github.randomfeatures.report.AccuracyTimePlot;
import java.io.IOException;
import java.nio.file.Path;

/** Writes the README's plot. The arguments are a CSV file from {@code benchmarks/conv}, the SVG path and the title. */
public final class AccuracyTimeBenchmark {
    private AccuracyTimeBenchmark() {}

    public static void main(String[] args) throws IOException {
        AccuracyTimePlot.writePlot(Path.of(args[0]), Path.of(args[1]), args[2]);
    }
}

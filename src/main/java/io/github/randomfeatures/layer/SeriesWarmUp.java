package io.github.randomfeatures.layer;

import io.github.randomfeatures.random.RandomStream;
import java.util.ArrayList;
import java.util.List;

/**
 * Has the JIT compiler compile the loops of {@link RandomConv1DLayer}, which in a new JVM takes longer than most fits.
 * It uses no native library, so a program can run it while ND4J loads. It changes no result.
 */
public final class SeriesWarmUp {
    private static final int SERIES_COUNT = 24;
    private static final int LENGTH = 100;
    private static final int BANK_COUNT = 8;
    private static final int KERNEL_COUNT = 32;
    private static final int ROUND_COUNT = 80;

    private SeriesWarmUp() {}

    /** Convolves some generated series on the calling thread. */
    public static void compileLoops() {
        RandomStream random = RandomStream.of(0);
        WindowPooler pooler = new WindowPooler(1);
        for (int round = 0; round < ROUND_COUNT; round++) {
            List<PreparedSeries> series = new ArrayList<>();
            for (int i = 0; i < SERIES_COUNT; i++) {
                series.add(new PreparedSeries(
                        random.fillGaussian(new double[LENGTH + i]), new double[] {0}, new double[] {1}));
            }
            float[][] sums = new float[SERIES_COUNT][KERNEL_COUNT * FittedBank.STATISTIC_COUNT];
            for (int index = round % 2; index < BANK_COUNT; index += 2) {
                KernelBank bank = KernelBank.draw(random, index, BANK_COUNT, KERNEL_COUNT, 1, LENGTH);
                pooler.addSums(
                        FittedBank.create(bank, random.fillGaussian(new double[KERNEL_COUNT])),
                        LENGTH,
                        series,
                        sums,
                        0);
            }
        }
    }
}

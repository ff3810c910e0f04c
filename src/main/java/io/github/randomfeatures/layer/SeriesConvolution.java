package io.github.randomfeatures.layer;

import static io.github.randomfeatures.layer.FittedBank.MAXIMUM;
import static io.github.randomfeatures.layer.FittedBank.MINIMUM;
import static io.github.randomfeatures.layer.FittedBank.PERSISTENCE;
import static io.github.randomfeatures.layer.FittedBank.SIGN;
import static io.github.randomfeatures.layer.FittedBank.STATISTIC_COUNT;

import io.github.randomfeatures.linalg.Parallel;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Computes the statistics of all kernels of a {@link RandomConv1DLayer}: its features before they are standardised. */
final class SeriesConvolution {
    private static final int MAX_CHUNK_VALUE_COUNT = 1 << 18;
    private static final int MAX_CHUNK_SERIES_COUNT = 512;

    private final double[] channelMeans;
    private final double[] channelScales;
    private final int typicalLength;
    private final List<FittedBank> banks;
    private final Queue<WindowPooler> idlePoolers = new ConcurrentLinkedQueue<>();

    SeriesConvolution(double[] channelMeans, double[] channelScales, int typicalLength, List<FittedBank> banks) {

        this.channelMeans = channelMeans;
        this.channelScales = channelScales;
        this.typicalLength = typicalLength;
        this.banks = banks;
    }

    /** Returns how many rows of {@code columnCount} values to pass to {@link #computeStatistics} at once. */
    static int getChunkSize(int columnCount) {
        return Math.max(1, Math.min(MAX_CHUNK_SERIES_COUNT, MAX_CHUNK_VALUE_COUNT / columnCount));
    }

    List<FittedBank> getBanks() {
        return banks;
    }

    int getFeatureCount() {
        return banks.size() * banks.get(0).getFeatureCount();
    }

    PreparedSeries prepare(double[] row) {
        return new PreparedSeries(row, channelMeans, channelScales);
    }

    /** Returns {@link #getFeatureCount} statistics for each flattened series in {@code rows}. */
    float[][] computeStatistics(List<double[]> rows) {
        List<PreparedSeries> series = Parallel.map(rows.size(), i -> prepare(rows.get(i)));
        float[][] statistics = new float[rows.size()][getFeatureCount()];
        Parallel.forEach(rows.isEmpty() ? 0 : banks.size(), bankIndex -> {
            FittedBank bank = banks.get(bankIndex);
            int offset = bankIndex * bank.getFeatureCount();
            WindowPooler idlePooler = idlePoolers.poll();
            WindowPooler pooler = idlePooler == null ? new WindowPooler(channelMeans.length) : idlePooler;
            pooler.addSums(bank, typicalLength, series, statistics, offset);
            idlePoolers.add(pooler);
            for (int i = 0; i < statistics.length; i++) {
                convertSums(bank, series.get(i).getLength(), statistics[i], offset);
            }
        });
        return statistics;
    }

    private static void convertSums(FittedBank bank, int length, float[] sums, int offset) {
        float scale = 1f / bank.bank().getWindowCount(length);
        float maximumScale = scale / bank.typicalResponse();
        for (int i = offset; i < offset + bank.getFeatureCount(); i += STATISTIC_COUNT) {
            sums[i + SIGN] *= scale;
            sums[i + PERSISTENCE] *= scale;
            sums[i + MAXIMUM] = (float) Math.sqrt(sums[i + MAXIMUM] * maximumScale);
            sums[i + MINIMUM] = (float) Math.sqrt(sums[i + MINIMUM] * scale);
        }
    }
}

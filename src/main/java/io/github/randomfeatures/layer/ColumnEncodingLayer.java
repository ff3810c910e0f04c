package io.github.randomfeatures.layer;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Moments;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.jackson.annotation.JsonProperty;

/**
 * Gives each column of a table a variance of 1: as it is, as its rank, or spread over bins. Columns that hold only 0
 * and 1 stay as they are, since scaling would make a rare category outweigh all else.
 *
 * <p>Its constants are drawn from the inputs, without labels. Ranks and bins are insensitive to skew and outliers. Both
 * are continuous, and constant beyond the range that they were fitted on. A {@link ConditioningLayer} should follow.
 */
public final class ColumnEncodingLayer extends FixedLayer {
    private static final long serialVersionUID = 1;
    private static final int RANK_KNOTS = 32;
    private static final int VALUES_PER_TASK = 1 << 15;

    @JsonProperty
    private List<ColumnCurve> curves = List.of();

    private ColumnEncodingLayer() {}

    private ColumnEncodingLayer(List<ColumnCurve> curves) {
        this.curves = List.copyOf(curves);
        nIn = curves.size();
        nOut = curves.stream().mapToInt(ColumnCurve::getOutputCount).sum();
    }

    /** Subtracts each column's mean and divides by its standard deviation. */
    public static ColumnEncodingLayer createStandard(Moments moments) {
        double[] mean = moments.getMeans();
        double[] variance = moments.getVariances();
        return fitCurves(moments, j -> ColumnCurve.createStandard(mean[j], variance[j]));
    }

    /** Replaces each value by its interpolated rank among a sample of the rows. */
    public static ColumnEncodingLayer createRanks(Moments moments, Matrix sample) {
        return fitCurves(moments, j -> ColumnCurve.createRanks(getSortedColumn(sample, j), RANK_KNOTS));
    }

    /**
     * Replaces each column by up to {@code binCount} outputs, each of which rises from 0 to 1 between two quantiles of
     * a sample of the rows. Layers above can then follow sharp changes, as the splits of a tree do.
     */
    public static ColumnEncodingLayer createBins(Moments moments, Matrix sample, int binCount) {
        Checks.requirePositive("bins", binCount);
        return fitCurves(moments, j -> ColumnCurve.createBins(getSortedColumn(sample, j), binCount));
    }

    /** Returns the indices of all columns but those of 0 and 1, whose mean square equals their mean. */
    public static int[] findNumericColumns(Moments moments) {
        double[] mean = moments.getMeans();
        double[] variance = moments.getVariances();
        return IntStream.range(0, mean.length)
                .filter(j -> variance[j] == 0 || Math.abs(variance[j] - mean[j] * (1 - mean[j])) > 1e-9 * variance[j])
                .toArray();
    }

    private static ColumnEncodingLayer fitCurves(Moments moments, IntFunction<ColumnCurve> fit) {
        Checks.require(moments.getRowCount() > 0, "there are no rows to fit column encodings on");
        ColumnCurve[] curves = new ColumnCurve[moments.getMeans().length];
        Arrays.fill(curves, ColumnCurve.IDENTITY);
        int[] numericColumns = findNumericColumns(moments);
        Parallel.forEach(numericColumns.length, q -> curves[numericColumns[q]] = fit.apply(numericColumns[q]));
        return new ColumnEncodingLayer(List.of(curves));
    }

    private static double[] getSortedColumn(Matrix rows, int column) {
        // A product with the number 1 gathers the column in one call.
        try (Matrix one = Matrix.fromRows(rows.getPrecision(), new double[] {1});
                Matrix gathered = Matrix.allocate(rows.getPrecision(), 1, rows.getRowCount())) {
            Blas.multiplyTransposed(one, rows.sliceColumns(column, column + 1), gathered);
            double[] values = gathered.getRow(0);
            Arrays.sort(values);
            return values;
        }
    }

    /**
     * Returns a layer that encodes the inputs at {@code inputIndices} as {@code other} does, and the rest as this does.
     */
    public ColumnEncodingLayer withCurvesOf(ColumnEncodingLayer other, int[] inputIndices) {
        List<ColumnCurve> merged = new ArrayList<>(curves);
        Arrays.stream(inputIndices).forEach(index -> merged.set(index, other.curves.get(index)));
        return new ColumnEncodingLayer(merged);
    }

    /** Returns the number of outputs of each input. The outputs are in the order of the inputs. */
    public int[] widths() {
        return curves.stream().mapToInt(ColumnCurve::getOutputCount).toArray();
    }

    @Override
    FeatureMap createFeatureMap(Precision precision) {
        Checks.require(
                curves.size() == nIn && Arrays.stream(widths()).sum() == nOut,
                "the model is corrupt: the encodings of %s do not match its size",
                describe());
        return new Encoder(curves.toArray(ColumnCurve[]::new), (int) nOut);
    }

    @Override
    @Nullable
    Object[] getSettings() {
        return curves.stream().map(ColumnCurve::getState).toArray();
    }

    private static final class Encoder implements FeatureMap {
        private final ColumnCurve[] curves;
        private final int outputCount;

        Encoder(ColumnCurve[] curves, int outputCount) {
            this.curves = curves;
            this.outputCount = outputCount;
        }

        @Override
        public int getInputCount() {
            return curves.length;
        }

        @Override
        public int getOutputCount() {
            return outputCount;
        }

        @Override
        public void forward(Matrix inputs, Matrix out) {
            Parallel.forEachChunk(
                    inputs.getRowCount(), Math.max(1, VALUES_PER_TASK / curves.length), (startIndex, endIndex) -> {
                        double[] row = new double[curves.length];
                        double[] encoded = new double[outputCount];
                        for (int i = startIndex; i < endIndex; i++) {
                            inputs.readRow(i, row);
                            encode(row, encoded);
                            out.writeRow(i, encoded);
                        }
                    });
        }

        @Override
        public @Nullable ColumnFunction getColumnFunction() {
            if (outputCount > curves.length) {
                return null;
            }
            return (j, x) -> {
                double[] encoded = new double[1];
                curves[j].encode(x, encoded, 0);
                return encoded[0];
            };
        }

        private void encode(double[] row, double[] encoded) {
            for (int j = 0, offset = 0; j < row.length; offset += curves[j].getOutputCount(), j++) {
                curves[j].encode(row[j], encoded, offset);
            }
        }

        @Override
        public void backward(Matrix inputs, Matrix outGradient, Matrix inGradient) {
            for (int i = 0; i < inputs.getRowCount(); i++) {
                double[] row = inputs.getRow(i);
                double[] gradient = outGradient.getRow(i);
                for (int j = 0, offset = 0; j < row.length; offset += curves[j].getOutputCount(), j++) {
                    row[j] = curves[j].computeDerivative(row[j], gradient, offset);
                }
                inGradient.writeRow(i, row);
            }
        }
    }
}

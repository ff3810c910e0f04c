package io.github.randomfeatures.compare;

import io.github.randomfeatures.data.InputKind;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.layer.ConditioningLayer;
import io.github.randomfeatures.layer.LayerInput;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Moments;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.pipeline.Standardisation;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The preprocessing of features and labels that all arms share. It is fitted on the training rows only. */
final class Encoding {
    /**
     * On images, this number of principal components preserves accuracy and makes the dense arms several times faster.
     */
    private static final int COMPONENT_COUNT = 128;

    private static final int MAX_PROJECTED_INPUTS = 4_096;

    private final Schema schema;
    private final long[] originalShape;
    /** Null unless the rows are series. */
    private final @Nullable SeriesPadding padding;

    private final FeatureMap centring;
    private final FeatureMap conditioning;
    private final double[] targetMean;
    private final double[] targetScale;

    /** Fits the preprocessing. {@code originalShape} is the shape of one example in the caller's array. */
    Encoding(Schema schema, long[] originalShape, Matrix features, Matrix labels) {
        this.schema = schema;
        this.originalShape = originalShape;
        Schema.Series series = schema.getSeries();
        padding = series == null ? null : new SeriesPadding(features, series.channels());
        try (Matrix rows = padRows(features)) {
            centring = fitConditioning(rows, 0);
        }
        conditioning = isImages() && schema.inputs() > COMPONENT_COUNT && schema.inputs() <= MAX_PROJECTED_INPUTS
                ? fitConditioning(features, COMPONENT_COUNT)
                : centring;
        Moments moments = Moments.compute(labels.getColumnCount(), List.of(labels));
        targetMean = moments.getMeans();
        targetScale = Arrays.stream(moments.getVariances())
                .map(variance -> variance > 0 ? Math.sqrt(variance) : 1)
                .toArray();
    }

    boolean isImages() {
        return schema.getInputKind() == InputKind.IMAGE;
    }

    boolean isSeries() {
        return padding != null;
    }

    boolean isRegression() {
        return schema.isRegression();
    }

    /** Returns the number of classes or regression targets. */
    int getOutputCount() {
        return targetMean.length;
    }

    /** Returns the shape of one example in the form {@code input}. */
    long[] getExampleShape(InputForm input) {
        return getExampleShape(input, centring.getInputCount());
    }

    /** @param columnCount the width of the original rows, which for series differs between data sets */
    long[] getExampleShape(InputForm input, int columnCount) {
        Schema.Series series = schema.getSeries();
        if (series != null && (input == InputForm.ORIGINAL || input == InputForm.IMAGES)) {
            return new long[] {series.channels(), columnCount / series.channels()};
        }
        return switch (input) {
            case ORIGINAL -> originalShape;
            case IMAGES -> schema.getInputKind().getExampleShape(schema);
            case CENTRED -> new long[] {centring.getOutputCount()};
            case CONDITIONED -> new long[] {conditioning.getOutputCount()};
        };
    }

    /**
     * Returns the conditioned rows in FLOAT. They are computed in the input's precision, so a large offset loses no
     * digits.
     */
    Matrix conditionRows(Matrix rows) {
        try (Matrix paddedRows = padRows(rows);
                Matrix output = conditioning.computeFeatures(paddedRows)) {
            return output.copy(Precision.FLOAT);
        }
    }

    void centreRows(Matrix rows, Matrix output) {
        if (padding != null) {
            // Centring each step would make a convolution depend on the position.
            try (Matrix paddedRows = padding.padRows(rows)) {
                output.assign(paddedRows);
            }
            return;
        }
        centring.forward(rows, output);
        Blas.scale(Math.sqrt(rows.getColumnCount()), output);
    }

    /** Returns the training target for {@code label}: unchanged if it is one-hot, and standardised for regression. */
    double[] encodeTarget(double[] label) {
        double[] target = label.clone();
        if (isRegression()) {
            Arrays.setAll(target, k -> (label[k] - targetMean[k]) / targetScale[k]);
        }
        return target;
    }

    /** Returns the optimal output of a model that ignores the features. */
    double[] computeConstantOutput() {
        return encodeTarget(targetMean);
    }

    /** Returns the squared error in the labels' original units, averaged over the targets. */
    double computeSquaredError(double[] output, double[] target) {
        double sum = 0;
        for (int k = 0; k < target.length; k++) {
            sum += Math.pow((output[k] - target[k]) * targetScale[k], 2);
        }
        return sum / target.length;
    }

    @Override
    public String toString() {
        return (isImages()
                        ? "centred pixels"
                        : isSeries() ? "standardised channels, padded with zeros" : "standardised columns")
                + (conditioning == centring
                        ? ""
                        : ", and for the dense arms " + COMPONENT_COUNT + " principal components");
    }

    /** Returns a view of {@code rows}, or a padded copy if they are series. */
    private Matrix padRows(Matrix rows) {
        return padding == null ? rows.sliceRows(0, rows.getRowCount()) : padding.padRows(rows);
    }

    private FeatureMap fitConditioning(Matrix features, int componentCount) {
        ConditioningLayer layer = new ConditioningLayer.Builder()
                .standardise(Standardisation.isDefaultForComparison(schema))
                .components(componentCount)
                .nIn(features.getColumnCount())
                .build();
        layer.fitConstants(LayerInput.wrap(features));
        return layer.getFeatureMap(features.getPrecision());
    }
}

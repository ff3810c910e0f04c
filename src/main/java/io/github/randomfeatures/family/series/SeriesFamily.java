package io.github.randomfeatures.family.series;

import io.github.randomfeatures.data.InputKind;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.layer.RandomConv1DLayer;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.tuning.Architecture;
import io.github.randomfeatures.tuning.InputScaling;
import io.github.randomfeatures.tuning.ModelFamily;
import io.github.randomfeatures.tuning.TuningOptions;
import io.github.randomfeatures.tuning.TuningSample;
import java.util.BitSet;
import java.util.List;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;

/** One {@link RandomConv1DLayer}. Only the output layer is tuned. */
public enum SeriesFamily implements ModelFamily {
    SERIES;

    /** The features have about unit norm and are nearly always separable, so little regularisation is needed. */
    private static final double RELATIVE_COST = 8;

    /** Several channels get twice the kernels, because each kernel reads only a few, unless there are more series than this. */
    private static final int MAX_WIDE_ROW_COUNT = 10_000;

    public Svm getSolverSettings() {
        return Svm.defaults().relativeCost(RELATIVE_COST);
    }

    @Override
    public boolean supportsInputKind(InputKind kind) {
        return kind == InputKind.SEQUENCE;
    }

    @Override
    public boolean isDefaultFor(Schema schema, TuningOptions options) {
        return supportsInputKind(schema.getInputKind());
    }

    @Override
    public void validateOptions(TuningOptions options) {
        Checks.require(
                !options.requiresDenseLayers() && options.maxBiases().isEmpty(),
                "a net for series has one random layer, and takes no scaling, principal components or maximal bias");
    }

    @Override
    public boolean requiresSearch(Schema schema, TuningOptions options) {
        return options.cost() == null;
    }

    @Override
    public Architecture selectArchitecture(TuningSample sample, TuningOptions options) {
        Schema schema = sample.getSchema();
        RandomConv1DLayer.Builder builder = new RandomConv1DLayer.Builder();
        if (InputKind.SEQUENCE.getExampleShape(schema)[0] > 1
                && sample.getStatistics().getRowCount() <= MAX_WIDE_ROW_COUNT) {
            builder.kernels(2 * RandomConv1DLayer.DEFAULT_KERNEL_COUNT);
        }
        options.widths().forEach(width -> builder.kernels(Math.max(1, width / RandomConv1DLayer.FEATURES_PER_KERNEL)));
        RandomConv1DLayer layer = builder.build();
        MultiLayerNetwork net = new FeaturePipeline(List.of(layer), schema.inputs())
                .createNetwork(InputKind.SEQUENCE.getInputType(schema), schema, options.seed(), sample.getPrecision());
        Architecture.Summary summary = new Architecture.Summary(
                name(), InputScaling.NONE, 0, List.of((int) layer.getNOut()), List.of(), Architecture.NeuronKind.PLAIN);
        return new Architecture(net, summary, getSolverSettings(), requiresSearch(schema, options), null, new BitSet());
    }
}

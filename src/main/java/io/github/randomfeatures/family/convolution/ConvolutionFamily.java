package io.github.randomfeatures.family.convolution;

import io.github.randomfeatures.data.InputKind;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.layer.FilterBank;
import io.github.randomfeatures.layer.RandomConvLayer;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.tuning.Architecture;
import io.github.randomfeatures.tuning.InputScaling;
import io.github.randomfeatures.tuning.ModelFamily;
import io.github.randomfeatures.tuning.TuningOptions;
import io.github.randomfeatures.tuning.TuningSample;
import java.util.BitSet;
import java.util.List;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.shade.guava.collect.Iterables;

/** One {@link RandomConvLayer} with fixed filter banks. Under the squared hinge the cost is fixed too. */
public enum ConvolutionFamily implements ModelFamily {
    CONV(8),
    CONV_WIDE(12);

    public static final double DEFAULT_MAX_BIAS = 0.25;

    private final double relativeCost;

    ConvolutionFamily(double relativeCost) {
        this.relativeCost = relativeCost;
    }

    public Svm getSolverSettings() {
        return Svm.defaults().relativeCost(relativeCost);
    }

    /** @param width the approximate number of features, or 0 for the default */
    public RandomConvLayer createLayer(int width, double maxBias) {
        List<FilterBank> banks = switch (this) {
            case CONV -> List.of(FilterBank.fine(16), FilterBank.coarse(48));
            case CONV_WIDE ->
                List.of(
                        new FilterBank(40, 3, 7, 48, 0.5, 0.25, 0.8),
                        new FilterBank(64, 5, 5, 48, 0.4, 0.75, 1),
                        new FilterBank(64, 3, 4, 19, 0.3, 1, 1),
                        new FilterBank(192, 5, 3, 19, 0.2, 1.5, 1.5));
        };
        double defaultWidth = banks.stream()
                .mapToDouble(bank -> 2.0 * bank.filters() * bank.grid() * bank.grid())
                .sum();
        double factor = width == 0 ? 1 : width / defaultWidth;
        FilterBank[] scaledBanks = banks.stream()
                .map(bank -> bank.withFilters((int) Math.max(1, Math.round(factor * bank.filters()))))
                .toArray(FilterBank[]::new);
        return new RandomConvLayer.Builder(scaledBanks).maxBias(maxBias).build();
    }

    @Override
    public boolean supportsInputKind(InputKind kind) {
        return kind == InputKind.IMAGE;
    }

    @Override
    public boolean isDefaultFor(Schema schema, TuningOptions options) {
        return this == CONV && supportsInputKind(schema.getInputKind()) && !options.requiresDenseLayers();
    }

    @Override
    public void validateOptions(TuningOptions options) {
        Checks.require(
                !options.requiresDenseLayers(),
                "a convolutional net has one random layer, and takes no scaling or principal components");
    }

    @Override
    public boolean requiresSearch(Schema schema, TuningOptions options) {
        return options.cost() == null
                && (schema.isRegression() || (options.loss() != null && options.loss() != Loss.SQUARED_HINGE));
    }

    @Override
    public Architecture selectArchitecture(TuningSample sample, TuningOptions options) {
        Schema schema = sample.getSchema();
        RandomConvLayer layer = createLayer(
                Iterables.getFirst(options.widths(), 0), Iterables.getFirst(options.maxBiases(), DEFAULT_MAX_BIAS));
        MultiLayerNetwork net = new FeaturePipeline(List.of(layer), schema.inputs())
                .createNetwork(InputKind.IMAGE.getInputType(schema), schema, options.seed(), sample.getPrecision());
        Architecture.Summary summary = new Architecture.Summary(
                name(),
                InputScaling.NONE,
                0,
                List.of((int) SvmOutputLayer.of(net).getNIn()),
                List.of(layer.getMaxBias()),
                Architecture.NeuronKind.PLAIN);
        return new Architecture(net, summary, getSolverSettings(), requiresSearch(schema, options), null, new BitSet());
    }
}

package io.github.randomfeatures.train;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.geometry.Radius;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.internal.dl4j.Network;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Moments;
import io.github.randomfeatures.linalg.SparseRows;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.solver.LinearModel;
import io.github.randomfeatures.solver.internal.Scores;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.api.Model;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

/**
 * The distances of a classifier's features from its decision boundary. A row's geometric margin is the least, over the
 * other classes k, of (f<sub>own</sub> − f<sub>k</sub>) / |w<sub>own</sub> − w<sub>k</sub>|. It is negative for an
 * error.
 *
 * @param perClass in the order of the outputs; a class without rows has NaN statistics
 * @param radius the greatest distance of a row's features from their centroid; NaN if the network has diverged
 */
public record Margins(Summary overall, List<Summary> perClass, double radius) {
    /**
     * The margins of some rows. Each percentile is one row's margin.
     *
     * @param insideShare the fraction of the rows with y·f below 1 for some output, whose hinge loss is positive
     * @param errors the number of rows whose margin is not positive
     */
    public record Summary(
            int rows,
            double least,
            double percentile1,
            double percentile10,
            double median,
            double insideShare,
            int errors) {}

    public Margins {
        perClass = List.copyOf(perClass);
    }

    /**
     * Measures any network whose last layer has one linear score for each class, such as a softmax layer. It holds the
     * features of all these rows in memory for a moment, and counts every row once.
     */
    public static Margins of(Model net, DataSet data) {
        if (data.getLabels() == null || data.getLabels().rank() != 3) {
            return compute(net, RowBatch.wrap(data));
        }
        LinearModel model = Readout.installed(net);
        Probe steps = new Probe(data.toMultiDataSet(), Integer.MAX_VALUE);
        Checks.require(
                Arrays.stream(steps.getClassIndices()).allMatch(index -> index < model.weights().length),
                "the labels have more classes than the network's %d outputs",
                model.weights().length);
        try (Matrix features = steps.computeOutputLayerInput(Network.wrap(net))) {
            return summariseScores(
                    Scores.compute(model, features),
                    computeRadius(NdArrays.asArray(features)),
                    steps.getClassIndices(),
                    model);
        }
    }

    /** Equals {@link #of} for rows that may be sparse. */
    public static Margins compute(Model net, RowBatch data) {
        Network network = Network.wrap(net);
        Checks.require(
                !(network.getOutputLayer().conf().getLayer() instanceof SvmOutputLayer outputLayer
                        && outputLayer.regression()),
                "margins are between classes, but the output layer is for regression");
        LinearModel model = Readout.installed(net);
        int[] classes = Labels.getClassIndices(data.requireLabels());
        int classCount = Math.max(2, data.labels().getColumnCount());
        Checks.require(
                classCount == model.weights().length,
                "the labels have %d classes, but the network has %d outputs",
                classCount,
                model.weights().length);
        FeaturePipeline pipeline = FeaturePipeline.tryExtract(net);
        SparseRows sparse = pipeline == null ? null : pipeline.tryComputeSparse(data.inputs(), network.getPrecision());
        if (sparse != null) {
            Moments columns = new Moments(sparse.getColumnCount());
            columns.add(sparse);
            double maxSquaredDistance = Arrays.stream(
                            sparse.subtractRow(columns.getMeans()).computeSquaredNorms())
                    .max()
                    .orElseThrow();
            return summariseScores(Scores.compute(model, sparse), Math.sqrt(maxSquaredDistance), classes, model);
        }
        try (INDArray features = Readout.computeFeatures(network, data)) {
            return summariseScores(
                    Scores.compute(model, NdArrays.asMatrix(features)), computeRadius(features), classes, model);
        }
    }

    private static double computeRadius(INDArray features) {
        try {
            return Radius.aboutCentroid(features);
        } catch (InvalidInputException diverged) {
            return Double.NaN;
        }
    }

    private static Margins summariseScores(double[][] scores, double radius, int[] classes, LinearModel model) {
        double[][] distances = computeWeightDistances(model.weights());
        double[] margins = Vectors.createFilled(classes.length, Double.POSITIVE_INFINITY);
        boolean[] inside = new boolean[classes.length];
        for (int i = 0; i < classes.length; i++) {
            double[] f = scores[i];
            int classIndex = classes[i];
            for (int k = 0; k < f.length; k++) {
                inside[i] |= (k == classIndex ? f[k] : -f[k]) < 1;
                if (k != classIndex) {
                    margins[i] = Math.min(
                            margins[i], f[classIndex] == f[k] ? 0 : (f[classIndex] - f[k]) / distances[classIndex][k]);
                }
            }
        }
        return new Margins(
                summariseRows(IntStream.range(0, classes.length).toArray(), margins, inside),
                IntStream.range(0, distances.length)
                        .mapToObj(k -> summariseRows(Labels.findRowIndices(classes, k), margins, inside))
                        .toList(),
                radius);
    }

    private static double[][] computeWeightDistances(double[][] weights) {
        double[][] distances = new double[weights.length][weights.length];
        for (int j = 0; j < weights.length; j++) {
            for (int k = 0; k < j; k++) {
                distances[j][k] = Vectors.distance(weights[j], weights[k]);
                distances[k][j] = distances[j][k];
            }
        }
        return distances;
    }

    private static Summary summariseRows(int[] rows, double[] margins, boolean[] inside) {
        double[] sorted =
                Arrays.stream(rows).mapToDouble(i -> margins[i]).sorted().toArray();
        return new Summary(
                rows.length,
                getPercentile(sorted, 0),
                getPercentile(sorted, 1),
                getPercentile(sorted, 10),
                getPercentile(sorted, 50),
                Arrays.stream(rows).filter(i -> inside[i]).count() / (double) rows.length,
                (int) Arrays.stream(sorted).filter(margin -> !(margin > 0)).count());
    }

    private static double getPercentile(double[] sorted, int percent) {
        return sorted.length == 0 ? Double.NaN : sorted[(int) ((sorted.length - 1L) * percent / 100)];
    }

    /** Returns whether every row has a positive margin. */
    public boolean separated() {
        return overall.errors == 0;
    }

    /** Returns the minimum margin divided by the radius, which makes it comparable between feature maps. */
    public double leastOverRadius() {
        return overall.least / radius;
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "%s: least margin %.3g (%.3g of the radius), 10th percentile %.3g, median %.3g; %.1f%% inside the margin",
                separated() ? "separated" : overall.errors + " errors in " + overall.rows + " rows",
                overall.least,
                leastOverRadius(),
                overall.percentile10,
                overall.median,
                100 * overall.insideShare);
    }
}

package io.github.randomfeatures.tuning;

import io.github.randomfeatures.Progress;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.linalg.SparseRows;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.solver.LinearModel;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.solver.internal.Scores;
import io.github.randomfeatures.solver.internal.SvmProblem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Fits a linear model to all inputs of a table, and extracts the part of its scores that comes from text. The other
 * inputs take part so that their effect is not noise to the n-grams.
 */
final class TextScores {
    private static final double TOLERANCE = 0.02;
    private static final double INITIAL_COST = 1;
    private static final double MAX_COST = 16;

    /** The cost is chosen on as few partitions as have this many rows. */
    private static final int MIN_VALIDATED_ROW_COUNT = 500;

    /** The text is used if its scores correlate with the residuals of the other inputs by this many standard errors. */
    private static final double MIN_Z_SCORE = 2;

    private final SparseRows inputs;
    private final double[][] targets;
    private final double[] rowWeights;
    private final int[] otherInputs;
    private final Svm settings;
    private final Progress progress;

    /** @param outOfFoldScores for each row and problem, the score of a model that was fitted without the row's partition */
    record Result(LinearModel model, double[][] outOfFoldScores) {}

    /** The scores of the rows of one partition, from all inputs and from the text alone. */
    private record PartitionScores(int[] rows, double[][] totalScores, double[][] textScores) {}

    private record Validation(double cost, List<PartitionScores> partitions) {}

    /** @param inputs rows whose other inputs are scaled to the size of the n-grams */
    TextScores(SparseRows inputs, double[][] targets, double[] rowWeights, Schema schema, TuningOptions options) {
        this.inputs = inputs;
        this.targets = targets;
        this.rowWeights = rowWeights;
        otherInputs = schema.findNonTextInputs();
        settings = Svm.defaults()
                .loss(schema.isRegression() ? Loss.SQUARED : Loss.SQUARED_HINGE)
                .tolerance(TOLERANCE)
                .memory(options.memoryLimit());
        progress = options.progress();
    }

    /** Returns a model and scores that are all 0 if the text does not predict the targets. */
    Result fitModel(int[] partitionIndices) {
        List<int[]> partitions = Arrays.stream(partitionIndices)
                .distinct()
                .map(index -> -index)
                .sorted()
                .mapToObj(negatedIndex -> IntStream.range(0, targets.length)
                        .filter(row -> partitionIndices[row] == -negatedIndex)
                        .toArray())
                .toList();
        double[][] scores = new double[targets.length][targets[0].length];
        if (partitions.size() > 1) {
            Validation best = new CostSearch(INITIAL_COST, MAX_COST, false)
                    .selectBestFit(cost -> validateCost(cost, partitions), this::computeLoss);
            List<PartitionScores> scored = new ArrayList<>(best.partitions);
            while (scored.size() < partitions.size()) {
                progress.update("text scores", scored.size() / (partitions.size() + 1.0));
                scored.add(scorePartition(partitions.get(scored.size()), best.cost));
            }
            if (isPredictive(scored)) {
                for (PartitionScores partition : scored) {
                    for (int index = 0; index < partition.rows.length; index++) {
                        scores[partition.rows[index]] = partition.textScores[index];
                    }
                }
                int[] allRows = IntStream.range(0, targets.length).toArray();
                return new Result(extractTextModel(solve(inputs, allRows, best.cost), inputs), scores);
            }
        }
        return new Result(
                new LinearModel(new double[scores[0].length][inputs.getColumnCount()], new double[scores[0].length]),
                scores);
    }

    private Validation validateCost(double cost, List<int[]> partitions) {
        progress.update("text scores", 0);
        List<PartitionScores> scored = new ArrayList<>();
        for (int rowCount = 0; rowCount < MIN_VALIDATED_ROW_COUNT && scored.size() < partitions.size(); ) {
            int[] rows = partitions.get(scored.size());
            scored.add(scorePartition(rows, cost));
            rowCount += rows.length;
        }
        return new Validation(cost, scored);
    }

    private double computeLoss(Validation validation) {
        double loss = 0;
        for (PartitionScores partition : validation.partitions) {
            for (int index = 0; index < partition.rows.length; index++) {
                int row = partition.rows[index];
                for (int problem = 0; problem < targets[row].length; problem++) {
                    loss += rowWeights[row]
                            * settings.loss().value(targets[row][problem], partition.totalScores[index][problem]);
                }
            }
        }
        return loss;
    }

    /** @param rows ascending indices */
    private PartitionScores scorePartition(int[] rows, double cost) {
        int[] trainingRows = IntStream.range(0, targets.length)
                .filter(row -> Arrays.binarySearch(rows, row) < 0)
                .toArray();
        SparseRows trainingInputs = inputs.selectRows(trainingRows);
        LinearModel model = solve(trainingInputs, trainingRows, cost);
        SparseRows scoredInputs = inputs.selectRows(rows);
        return new PartitionScores(
                rows,
                Scores.compute(model, scoredInputs),
                Scores.compute(extractTextModel(model, trainingInputs), scoredInputs));
    }

    private LinearModel solve(SparseRows trainingInputs, int[] rows, double cost) {
        try (SvmProblem problem = SvmProblem.createSparse(
                trainingInputs,
                Arrays.stream(rows).mapToObj(row -> targets[row]).toArray(double[][]::new),
                Arrays.stream(rows).mapToDouble(row -> rowWeights[row]).toArray(),
                settings.cost(cost))) {
            Solution solution = problem.solve();
            return new LinearModel(solution.weights(), solution.intercepts());
        }
    }

    /**
     * Returns the weights of the n-grams, with intercepts that give a mean score of 0 on {@code trainingInputs}. The
     * fitted intercepts would reveal the mean target of the partition that was left out.
     */
    private LinearModel extractTextModel(LinearModel model, SparseRows trainingInputs) {
        double[] means = trainingInputs.getBackgroundRow().clone();
        for (int row = 0; row < trainingInputs.getRowCount(); row++) {
            trainingInputs.addEntries(1.0 / trainingInputs.getRowCount(), row, means);
        }
        double[][] weights = Arrays.stream(model.weights()).map(double[]::clone).toArray(double[][]::new);
        for (double[] row : weights) {
            Arrays.stream(otherInputs).forEach(inputIndex -> row[inputIndex] = 0);
        }
        return new LinearModel(
                weights,
                Arrays.stream(weights)
                        .mapToDouble(row -> -Vectors.dot(row, means))
                        .toArray());
    }

    private boolean isPredictive(List<PartitionScores> partitions) {
        double sum = 0;
        double sumOfSquares = 0;
        for (PartitionScores partition : partitions) {
            for (int index = 0; index < partition.rows.length; index++) {
                double product = 0;
                for (int problem = 0; problem < targets[0].length; problem++) {
                    double textScore = partition.textScores[index][problem];
                    double otherScore = partition.totalScores[index][problem] - textScore;
                    double prediction =
                            settings.loss() == Loss.SQUARED ? otherScore : Math.max(-1, Math.min(1, otherScore));
                    product += textScore * (targets[partition.rows[index]][problem] - prediction);
                }
                sum += product;
                sumOfSquares += product * product;
            }
        }
        return sum > MIN_Z_SCORE * Math.sqrt(sumOfSquares);
    }
}

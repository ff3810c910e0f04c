package io.github.randomfeatures.compare;

import io.github.randomfeatures.compare.ArmResult.Footprint;
import io.github.randomfeatures.data.DenseInputs;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.RowSource;
import io.github.randomfeatures.data.TargetEncoding;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.solver.LinearModel;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.solver.internal.LocalRows;
import io.github.randomfeatures.solver.internal.Scores;
import io.github.randomfeatures.solver.internal.Solver;
import io.github.randomfeatures.solver.internal.SvmProblem;
import io.github.randomfeatures.training.FeatureRowEncoder;
import io.github.randomfeatures.tuning.CostSearch;
import io.github.randomfeatures.tuning.ValidationScores;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Solves an SVM, or ridge regression, on an arm's features, at the cost that is best on the validation rows. */
final class SvmHead {
    private static final Svm SOLVER = Svm.defaults().tolerance(0.01).maxPasses(1_000);
    private static final double INITIAL_RELATIVE_COST = 2;
    private static final double MAX_RELATIVE_COST = 1e6;
    private static final int BLOCK_ROW_COUNT = 4096;

    private final SvmProblem problem;
    private final RowView validation;
    private final Matrix validationFeatures;
    private final TimeBudget budget;
    private int solveCount;
    private double unconvergedCost = Double.POSITIVE_INFINITY;
    private boolean isCutShort;

    private SvmHead(SvmProblem problem, RowView validation, Matrix validationFeatures, TimeBudget budget) {
        this.problem = problem;
        this.validation = validation;
        this.validationFeatures = validationFeatures;
        this.budget = budget;
    }

    /** @param trainedParameterCount the number of parameters of {@code features} that were trained on these rows */
    static TrialModel fit(FeatureExtractor features, long trainedParameterCount, Split split, TimeBudget budget) {
        Encoding encoding = split.getEncoding();
        TargetEncoding targetEncoding = new TargetEncoding(encoding.getOutputCount(), encoding.isRegression());
        try (Matrix validationFeatures = features.computeFeatures(split.validation());
                SvmProblem problem =
                        createProblem(features, split.train(), validationFeatures.getColumnCount(), targetEncoding)) {
            SvmHead search = new SvmHead(problem, split.validation(), validationFeatures, budget);
            Solution solution = new CostSearch(INITIAL_RELATIVE_COST, MAX_RELATIVE_COST, true)
                    .selectBestFit(search::solveAtCost, search::computeLoss);
            int width = validationFeatures.getColumnCount();
            long outputParameterCount = (width + 1L) * targetEncoding.getProblemCount();
            return new TrialModel(
                    rows -> rows.predictInBlocks(block -> {
                        try (Matrix values = features.computeFeatures(block)) {
                            return computeOutputs(solution, values, encoding);
                        }
                    }),
                    features,
                    ValidationScore.compute(split.validation(), computeOutputs(solution, validationFeatures, encoding)),
                    Footprint.countFloatBytes(
                            trainedParameterCount + outputParameterCount,
                            features.countWeights() + outputParameterCount,
                            (long) split.train().getRowCount() * width),
                    solution.cost(),
                    String.format(Locale.ROOT, "C = %.3g", solution.cost()),
                    search.isCutShort,
                    null);
        }
    }

    private static SvmProblem createProblem(
            FeatureExtractor features, RowView rows, int width, TargetEncoding targetEncoding) {
        Svm svm = SOLVER.loss(targetEncoding.isRegression() ? Loss.SQUARED : Loss.SQUARED_HINGE);
        FeatureRowEncoder encoder =
                new FeatureRowEncoder(new FeaturePipeline(List.of(), width), Precision.FLOAT, targetEncoding);
        LocalRows featureRows = new Solver(svm)
                .allocateRows(width, targetEncoding.getProblemCount(), Precision.FLOAT, rows.getRowCount());
        for (int startIndex = 0; startIndex < rows.getRowCount(); startIndex += BLOCK_ROW_COUNT) {
            RowView block = rows.sliceRows(startIndex, startIndex + BLOCK_ROW_COUNT);
            try (RowBatch batch = new RowBatch(
                    new DenseInputs(features.computeFeatures(block)),
                    Matrix.fromRows(Precision.DOUBLE, block.getTargets()),
                    null)) {
                encoder.addRows(RowSource.wrap(batch), featureRows, rowCount -> {});
            }
        }
        return new SvmProblem(featureRows, svm, featureRows::close);
    }

    /** Returns null once the time budget is spent, and for a cost above one whose solve did not converge. */
    private @Nullable Solution solveAtCost(double relativeCost) {
        isCutShort |= solveCount++ > 0 && budget.getRemainingSeconds() <= 0;
        if (isCutShort || relativeCost > unconvergedCost) {
            return null;
        }
        Solution solution = problem.solve(SOLVER.relativeCost(relativeCost));
        unconvergedCost = solution.converged() ? unconvergedCost : relativeCost;
        return solution;
    }

    private double computeLoss(Solution solution) {
        double[][] outputs = computeOutputs(solution, validationFeatures, validation.getEncoding());
        return validation.getEncoding().isRegression()
                ? ValidationScore.compute(validation, outputs).error()
                : ValidationScores.computeLogLoss(
                        outputs, validation.getClassIndices(), Vectors.createFilled(outputs.length, 1));
    }

    private static double[][] computeOutputs(Solution solution, Matrix features, Encoding encoding) {
        double[][] scores = Scores.compute(new LinearModel(solution.weights(), solution.intercepts()), features);
        return Arrays.stream(scores)
                .map(new TargetEncoding(encoding.getOutputCount(), encoding.isRegression())::toOutputScores)
                .toArray(double[][]::new);
    }
}

package io.github.randomfeatures.data;

import io.github.randomfeatures.linalg.Lapack;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;

/**
 * Fits the slopes of a {@link Calibration}'s link function by damped Gauss-Newton steps on their logarithms.
 *
 * <p>It minimises the cross-entropy plus a smoothness penalty, which keeps the link linear where there are few rows. As
 * in Platt scaling, labels are smoothed so that the slopes stay finite when every row is classified correctly.
 */
final class LinkFit {
    private static final int MAX_STEPS = 60;
    private static final int MAX_HALVINGS = 12;
    private static final int SCORES_PER_TASK = 1 << 14;
    private static final double SMOOTHNESS_PENALTY = 4;
    /** Added to the Hessian's diagonal to bound the step where the loss is flat. */
    private static final double DAMPING = 0.05;
    /** The fit stops when the predicted gain in total log-likelihood is below this value. */
    private static final double MIN_GAIN = 1e-3;

    private final double[][] scores;
    private final int[] classes;
    private final double[] knots;
    private final double[] offsets;
    private final int segmentCount;

    private static final class QuadraticModel {
        double value;
        final double[] gradient;
        final double[][] hessian;

        QuadraticModel(int size) {
            gradient = new double[size];
            hessian = new double[size][size];
        }

        void add(QuadraticModel other) {
            value += other.value;
            Vectors.add(1, other.gradient, gradient);
            for (int j = 0; j < hessian.length; j++) {
                Vectors.add(1, other.hessian[j], hessian[j]);
            }
        }
    }

    LinkFit(double[][] scores, int[] classes, double[] knots, double[] offsets) {
        this.scores = scores;
        this.classes = classes;
        this.knots = knots;
        this.offsets = offsets;
        segmentCount = knots.length + 1;
    }

    /** Returns the link function of each class's score plus the class's offset. */
    static double[] computeLogits(double[] scores, double[] knots, double[] slopes, double[] offsets) {
        double[] logits = offsets.clone();
        for (int k = 0; k < logits.length; k++) {
            for (int segment = 0, coveredCount = countCoveredSegments(knots, scores[k]);
                    segment < coveredCount;
                    segment++) {
                logits[k] += slopes[segment] * computeSegmentLength(knots, segment, scores[k]);
            }
        }
        return logits;
    }

    /** Returns the contribution of {@code score} to {@code segment} of the link function, at unit slope. */
    private static double computeSegmentLength(double[] knots, int segment, double score) {
        double capped = segment < knots.length && knots[segment] < score ? knots[segment] : score;
        return segment > 0 ? capped - knots[segment - 1] : capped;
    }

    /** Returns the number of segments up to the one that contains {@code score}. With many classes, it is usually 1. */
    private static int countCoveredSegments(double[] knots, double score) {
        int coveredCount = 1;
        while (coveredCount <= knots.length && score > knots[coveredCount - 1]) {
            coveredCount++;
        }
        return coveredCount;
    }

    /** Replaces logits by probabilities, and returns the logarithm of the sum of their exponentials. */
    static double applySoftmax(double[] logits) {
        double maxLogit = Double.NEGATIVE_INFINITY;
        for (double logit : logits) {
            maxLogit = Math.max(maxLogit, logit);
        }
        double sum = 0;
        for (int k = 0; k < logits.length; k++) {
            logits[k] = Math.exp(logits[k] - maxLogit);
            sum += logits[k];
        }
        for (int k = 0; k < logits.length; k++) {
            logits[k] /= sum;
        }
        return maxLogit + Math.log(sum);
    }

    double[] fitSlopes() {
        double[] logSlopes = new double[segmentCount];
        Arrays.fill(logSlopes, Math.log(3 / computeMedianScoreRange()));
        QuadraticModel current = evaluateObjective(logSlopes);
        for (int step = 0; step < MAX_STEPS; step++) {
            double[] direction = computeNewtonDirection(current);
            if (Vectors.dot(direction, current.gradient) < MIN_GAIN) {
                break;
            }
            QuadraticModel previous = current;
            double stepLength = Math.min(1, 2 / Vectors.norm(direction));
            for (int halving = 0; halving < MAX_HALVINGS; halving++, stepLength /= 2) {
                double[] trial = logSlopes.clone();
                Vectors.add(-stepLength, direction, trial);
                QuadraticModel candidate = evaluateObjective(trial);
                if (candidate.value < current.value) {
                    logSlopes = trial;
                    current = candidate;
                    break;
                }
            }
            if (current == previous) {
                break;
            }
        }
        return Arrays.stream(logSlopes).map(Math::exp).toArray();
    }

    /** Returns the median difference between a row's highest and lowest score, or 1 if that median is 0. */
    private double computeMedianScoreRange() {
        double[] ranges = new double[scores.length];
        for (int i = 0; i < ranges.length; i++) {
            double low = scores[i][0];
            double high = low;
            for (double score : scores[i]) {
                low = Math.min(low, score);
                high = Math.max(high, score);
            }
            ranges[i] = high - low;
        }
        Arrays.sort(ranges);
        return ranges[ranges.length / 2] > 0 ? ranges[ranges.length / 2] : 1;
    }

    private static double[] computeNewtonDirection(QuadraticModel model) {
        try (Matrix hessian = Matrix.fromRows(Precision.DOUBLE, model.hessian);
                Matrix direction = Matrix.fromRows(Precision.DOUBLE, model.gradient)) {
            if (Lapack.factorCholesky(hessian)) {
                Lapack.solveCholesky(hessian, direction);
            }
            return direction.getRow(0);
        }
    }

    private QuadraticModel evaluateObjective(double[] logSlopes) {
        QuadraticModel sum = new QuadraticModel(segmentCount);
        double[] slopes = Arrays.stream(logSlopes).map(Math::exp).toArray();
        int chunkRowCount = 1 + SCORES_PER_TASK / offsets.length;
        Parallel.map(1 + (scores.length - 1) / chunkRowCount, task -> {
                    QuadraticModel partialSum = new QuadraticModel(segmentCount);
                    for (int i = task * chunkRowCount; i < Math.min(scores.length, (task + 1) * chunkRowCount); i++) {
                        addRow(scores[i], classes[i], slopes, partialSum);
                    }
                    return partialSum;
                })
                .forEach(sum::add);
        for (int j = 0; j < segmentCount; j++) {
            sum.hessian[j][j] += DAMPING;
            if (j > 0) {
                double logSlopeChange = logSlopes[j] - logSlopes[j - 1];
                sum.value += SMOOTHNESS_PENALTY * logSlopeChange * logSlopeChange / 2;
                sum.gradient[j] += SMOOTHNESS_PENALTY * logSlopeChange;
                sum.gradient[j - 1] -= SMOOTHNESS_PENALTY * logSlopeChange;
                sum.hessian[j][j] += SMOOTHNESS_PENALTY;
                sum.hessian[j - 1][j - 1] += SMOOTHNESS_PENALTY;
                sum.hessian[j][j - 1] -= SMOOTHNESS_PENALTY;
            }
        }
        return sum;
    }

    /**
     * Adds one row to {@code sum}. Each term is a segment's contribution to a logit, and also its derivative by the
     * log-slope.
     */
    private void addRow(double[] row, int classIndex, double[] slopes, QuadraticModel sum) {
        double labelSmoothing = 1 / (scores.length + 2.0);
        double otherTarget = labelSmoothing / (row.length - 1);
        double[] probabilities = computeLogits(row, knots, slopes, offsets);
        for (int k = 0; k < row.length; k++) {
            sum.value -= (k == classIndex ? 1 - labelSmoothing : otherTarget) * probabilities[k];
        }
        sum.value += applySoftmax(probabilities);

        // The Hessian is the covariance of the terms under the probabilities. Only its lower triangle is accumulated.
        double[] terms = new double[segmentCount];
        double[] mean = new double[segmentCount];
        for (int k = 0; k < row.length; k++) {
            for (int j = 0, coveredCount = countCoveredSegments(knots, row[k]); j < coveredCount; j++) {
                terms[j] = slopes[j] * computeSegmentLength(knots, j, row[k]);
                mean[j] += probabilities[k] * terms[j];
                sum.gradient[j] += (probabilities[k] - (k == classIndex ? 1 - labelSmoothing : otherTarget)) * terms[j];
                for (int i = 0; i <= j; i++) {
                    sum.hessian[j][i] += probabilities[k] * terms[j] * terms[i];
                }
            }
        }
        for (int j = 0; j < segmentCount; j++) {
            for (int i = 0; i <= j; i++) {
                sum.hessian[j][i] -= mean[j] * mean[i];
            }
        }
    }
}

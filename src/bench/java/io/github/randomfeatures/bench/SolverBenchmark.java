package io.github.randomfeatures.bench;

import de.bwaldvogel.liblinear.SolverType;
import io.github.randomfeatures.data.OneVsRest;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.layer.ReluStack;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Moments;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.solver.LinearModel;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.solver.internal.Scores;
import io.github.randomfeatures.solver.internal.Solver;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Compares the solver with the fastest liblinear-java solver on jobs of many shapes. Both receive the same centred
 * random features of overlapping Gaussian classes. An optional argument selects the jobs whose descriptions contain it.
 */
public final class SolverBenchmark {
    private static final int INPUT_COUNT = 30;

    /** @param imbalanced whether only one row in 1,000 is outside the first class */
    private record Job(
            int rowCount,
            int featureCount,
            int classCount,
            Loss loss,
            double relativeCost,
            Precision precision,
            boolean imbalanced) {
        Job(int rowCount, int featureCount, int classCount, Loss loss, double relativeCost) {
            this(rowCount, featureCount, classCount, loss, relativeCost, Precision.FLOAT, false);
        }

        Job(int rowCount, int featureCount, int classCount) {
            this(rowCount, featureCount, classCount, Loss.SQUARED_HINGE, 5);
        }

        @Override
        public String toString() {
            return String.format(
                    Locale.ROOT,
                    "%d x %d, %d%s classes, %s, %.0f, %s",
                    rowCount,
                    featureCount,
                    classCount,
                    imbalanced ? " rare" : "",
                    loss,
                    relativeCost,
                    precision);
        }
    }

    private static final List<Job> JOBS = List.of(
            new Job(100, 2048, 2),
            new Job(1_000_000, 2, 2),
            new Job(1_000_000, 64, 2),
            new Job(20_000, 512, 2),
            new Job(200_000, 512, 2),
            new Job(2_000, 20_000, 2),
            new Job(4_000, 128, 200),
            new Job(100_000, 512, 2, Loss.SQUARED_HINGE, 5, Precision.FLOAT, true),
            new Job(10_000, 1024, 5),
            new Job(10_000, 1024, 5, Loss.SQUARED_HINGE, 5, Precision.DOUBLE, false),
            new Job(10_000, 1024, 5, Loss.HINGE, 5),
            new Job(10_000, 1024, 5, Loss.LOGISTIC, 50),
            new Job(10_000, 1024, 5, Loss.SQUARED, 5),
            new Job(4_000, 1024, 5, Loss.SQUARED_HINGE, 3000));

    private final Job job;
    private final int[] labels;
    private final double[][] targets;
    private final Matrix features;

    private SolverBenchmark(Job job) {
        this.job = job;
        RandomStream random = RandomStream.of(1);
        double[][] centres = new double[job.classCount][INPUT_COUNT];
        Arrays.stream(centres).forEach(random::fillGaussian);
        labels = new int[job.rowCount];
        Arrays.setAll(
                labels, i -> job.imbalanced && i % 1000 != 0 ? 0 : job.imbalanced ? 1 : random.nextInt(job.classCount));
        targets = Arrays.stream(labels)
                .mapToObj(label -> OneVsRest.encodeTargets(label, job.classCount))
                .toArray(double[][]::new);
        try (Matrix inputs = Matrix.allocate(job.precision, job.rowCount, INPUT_COUNT)) {
            for (int i = 0; i < job.rowCount; i++) {
                double[] row = random.fillGaussian(new double[INPUT_COUNT]);
                Vectors.add(0.4, centres[labels[i]], row);
                inputs.writeRow(i, Vectors.scale(1 / Math.sqrt(INPUT_COUNT), row));
            }
            features = FeaturePipeline.computeFeatures(
                    ReluStack.create(new int[] {job.featureCount}).createLayers(INPUT_COUNT, 1), inputs);
        }
        Moments moments = new Moments(job.featureCount);
        moments.add(features);
        try (Matrix mean = Matrix.fromRows(job.precision, moments.getMeans())) {
            for (int i = 0; i < job.rowCount; i++) {
                Blas.axpy(-1, mean, 0, features, i);
            }
        }
    }

    public static void main(String[] args) {
        System.out.printf(
                Locale.ROOT,
                "%-56s %10s %6s %11s %6s %s%n",
                "job",
                "library, s",
                "passes",
                "baseline, s",
                "ratio",
                "objective ratio");
        for (Job job : JOBS) {
            if (args.length == 0 || job.toString().contains(args[0])) {
                new SolverBenchmark(job).runJob();
            }
        }
    }

    private void runJob() {
        try (features;
                Matrix y = Matrix.fromRows(job.precision, targets)) {
            Svm svm = Svm.defaults().loss(job.loss).relativeCost(job.relativeCost);
            // The first fit warms up the JVM.
            new Solver(svm).solve(features, y, null);
            long startNanos = System.nanoTime();
            Solution solution = new Solver(svm).solve(features, y, null);
            double seconds = (System.nanoTime() - startNanos) / 1e9;

            Checks.require(solution.converged(), "%s", solution.advice());

            Liblinear baseline = new Liblinear(features, labels, job.classCount);
            double minBaselineSeconds = Double.POSITIVE_INFINITY;
            double objective = Double.NaN;
            List<SolverType> methods = Liblinear.getSolverTypes(job.loss);
            // With far more rows than features, the dual solvers take minutes, and the LIBLINEAR guide recommends the
            // primal.
            for (SolverType method : methods.subList(job.rowCount > 50 * job.featureCount ? 1 : 0, methods.size())) {
                startNanos = System.nanoTime();
                LinearModel model = baseline.fit(method, solution.cost());
                double elapsedSeconds = (System.nanoTime() - startNanos) / 1e9;
                if (elapsedSeconds < minBaselineSeconds) {
                    minBaselineSeconds = elapsedSeconds;
                    objective = computeObjective(model, solution.cost());
                }
            }
            System.out.printf(
                    Locale.ROOT,
                    "%-56s %10.3f %6d %11.3f %6.1f %.4f%n",
                    job,
                    seconds,
                    solution.passes(),
                    minBaselineSeconds,
                    minBaselineSeconds / seconds,
                    objective / solution.objective());
        }
    }

    private double computeObjective(LinearModel model, double cost) {
        double total = Arrays.stream(model.weights())
                .mapToDouble(w -> Vectors.dot(w, w) / 2)
                .sum();
        double[][] scores = Scores.compute(model, features);
        for (int i = 0; i < scores.length; i++) {
            for (int k = 0; k < scores[i].length; k++) {
                total += cost * job.loss.value(targets[i][k], scores[i][k]);
            }
        }
        return total;
    }
}

package io.github.randomfeatures.compare;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.Progress;
import io.github.randomfeatures.compare.Arm.Fitter;
import io.github.randomfeatures.compare.TrialSchedule.Job;
import io.github.randomfeatures.compare.TrialSchedule.Purpose;
import io.github.randomfeatures.linalg.Parallel;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.NativeOpsHolder;
import org.nd4j.shade.guava.util.concurrent.Uninterruptibles;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs jobs until all have finished, the time budget expires or the calling thread is interrupted.
 *
 * <p>Each fit is single-threaded, and different fits run concurrently, which makes the arms' times comparable. It is
 * also much faster, because with small batches the idle threads of OpenBLAS and ND4J busy-wait and compete for the
 * cores.
 */
final class TrialRunner {
    private static final Logger LOG = LoggerFactory.getLogger(TrialRunner.class);
    private static final long POLL_MILLIS = 100;
    static final double MAX_FIT_TIME_FRACTION = 0.4;

    final Queue<Trial> trials = new ConcurrentLinkedQueue<>();
    /** The error message of each failed arm, by arm name. */
    final Map<String, String> failures = new ConcurrentHashMap<>();

    private final List<Job> jobs;
    private final Queue<Job> pendingJobs;
    private final TimeBudget budget;
    private final Set<Job> finishedJobs = ConcurrentHashMap.newKeySet();
    /** An arm's later jobs wait for its future, whose value is empty if the first seed did not finish. */
    private final Map<Arm, CompletableFuture<Optional<FirstSeed>>> firstSeedByArm = new ConcurrentHashMap<>();

    private record FirstSeed(Fitter fitter, double seconds) {}

    TrialRunner(List<Job> jobs, TimeBudget budget) {
        this.jobs = jobs;
        this.pendingJobs = new ConcurrentLinkedQueue<>(jobs);
        this.budget = budget;
    }

    /** Runs the jobs, and returns whether the calling thread was interrupted. The interrupt flag remains set. */
    boolean run(int workerCount, Progress progress) {
        CountDownLatch activeWorkers = new CountDownLatch(workerCount);
        List<Thread> threads = Stream.generate(() -> new Thread(() -> runWorker(activeWorkers), "comparison"))
                .limit(workerCount)
                .toList();
        threads.forEach(Thread::start);
        try {
            while (!activeWorkers.await(POLL_MILLIS, TimeUnit.MILLISECONDS) && budget.getRemainingSeconds() > 0) {
                double completedFraction = Math.max(
                        (double) finishedJobs.size() / jobs.size(), budget.getElapsedSeconds() / budget.limitSeconds());
                progress.update("comparing", Math.min(1, completedFraction));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            pendingJobs.clear();
            threads.forEach(Thread::interrupt);
            Uninterruptibles.awaitUninterruptibly(activeWorkers);
        }
        return Thread.currentThread().isInterrupted();
    }

    /** Returns the number of unfinished jobs, excluding those of failed arms. */
    long countUnfinishedJobs() {
        return jobs.stream()
                .filter(job -> !finishedJobs.contains(job)
                        && !failures.containsKey(job.arm().toString()))
                .count();
    }

    private void runWorker(CountDownLatch activeWorkers) {
        try {
            if (Nd4j.getEnvironment().isCPU()) {
                // The OpenMP thread count is thread-local, so the caller's threads are not affected.
                NativeOpsHolder.getInstance().getDeviceNativeOps().setOmpNumThreads(1);
            }
            for (Job job = pendingJobs.poll(); job != null; job = pendingJobs.poll()) {
                if (job.purpose() == Purpose.FIRST_SEED) {
                    runJob(job, job.arm().fitter);
                } else {
                    FirstSeed firstSeed = getFirstSeedFuture(job).join().orElse(null);
                    if (firstSeed != null && firstSeed.seconds() < budget.getRemainingSeconds()) {
                        runJob(job, firstSeed.fitter());
                    }
                }
            }
        } finally {
            activeWorkers.countDown();
        }
    }

    /** Runs {@code job} and records any exception, so that one arm's failure does not affect the others. */
    private void runJob(Job job, Fitter fitter) {
        try {
            Parallel.forEach(1, unusedIndex -> fitAndEvaluate(job, fitter));
        } catch (CancellationException e) {
            LOG.debug("Stopped {}", job.arm());
        } catch (RuntimeException | Error e) {
            LOG.warn("The arm {} failed", job.arm(), e);
            failures.putIfAbsent(
                    job.arm().toString(),
                    e instanceof InvalidInputException ? String.valueOf(e.getMessage()) : e.toString());
        } finally {
            if (job.purpose() == Purpose.FIRST_SEED) {
                getFirstSeedFuture(job).complete(Optional.empty());
            }
            Nd4j.getWorkspaceManager().destroyAllWorkspacesForCurrentThread();
        }
    }

    private CompletableFuture<Optional<FirstSeed>> getFirstSeedFuture(Job job) {
        return firstSeedByArm.computeIfAbsent(job.arm(), arm -> new CompletableFuture<>());
    }

    private void fitAndEvaluate(Job job, Fitter fitter) {
        Arm arm = job.arm();
        // A fifth of the remaining time is reserved for evaluating the model.
        TimeBudget fitBudget = TimeBudget.startTimer(
                Math.min(MAX_FIT_TIME_FRACTION * budget.limitSeconds(), 0.8 * budget.getRemainingSeconds()));
        TrialModel model = fitter.fit(job, fitBudget);
        double seconds = fitBudget.getElapsedSeconds();
        trials.add(Trial.evaluateModel(arm.label, job, model, seconds, model.cutShort()));
        if (arm.isTrained()
                && job.purpose() != Purpose.LEARNING_CURVE
                && model.features() instanceof NetworkAdapter network) {
            TimeBudget svmBudget = TimeBudget.startTimer(fitBudget.limitSeconds() / 4);
            TrialModel svmModel = SvmHead.fit(network, network.countHiddenParameters(), job.split(), svmBudget);
            trials.add(Trial.evaluateModel(
                    arm.label.createSvmLabel(),
                    job,
                    svmModel,
                    seconds + svmBudget.getElapsedSeconds(),
                    model.cutShort() || svmModel.cutShort()));
        }
        if (job.purpose() == Purpose.FIRST_SEED) {
            getFirstSeedFuture(job).complete(Optional.of(new FirstSeed(fitter.reuseHyperparameter(model), seconds)));
        }
        finishedJobs.add(job);
    }
}

package io.github.randomfeatures.linalg;

import io.github.randomfeatures.internal.Checks;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/**
 * Runs parallel loops on all cores. BLAS calls and nested loops inside a task run on the task's thread.
 *
 * <p>Unlike a parallel stream, a loop never returns or throws while one of its tasks is running, so the caller may free
 * native memory immediately afterwards. Interrupting the caller cancels the tasks that have not started.
 */
public final class Parallel {
    private static final int CORE_COUNT = Runtime.getRuntime().availableProcessors();
    private static final ForkJoinPool WORKER_POOL = new ForkJoinPool(Math.max(1, CORE_COUNT - 1));
    private static final ThreadLocal<Boolean> IN_TASK = ThreadLocal.withInitial(() -> false);

    private Parallel() {}

    /** A task on the indices {@code startIndex} (inclusive) to {@code endIndex} (exclusive). */
    @FunctionalInterface
    public interface Range {
        void run(int startIndex, int endIndex);
    }

    /** Returns the number of threads available to a loop that the current thread starts. */
    public static int getThreadCount() {
        return IN_TASK.get() ? 1 : CORE_COUNT;
    }

    /** Runs tasks 0 to {@code taskCount - 1} with dynamic scheduling. */
    public static void forEach(int taskCount, IntConsumer task) {
        if (IN_TASK.get()) {
            for (int i = 0; i < taskCount; i++) {
                task.accept(i);
            }
        } else {
            new Loop(taskCount, task).run();
        }
    }

    /** Returns the results of tasks 0 to {@code taskCount - 1}, in index order. */
    public static <T> List<T> map(int taskCount, IntFunction<T> task) {
        List<T> results = new ArrayList<>(Collections.nCopies(taskCount, null));
        forEach(taskCount, i -> results.set(i, task.apply(i)));
        return results;
    }

    /** Splits [0, size) into ranges of at most {@code chunkSize} indices, independently of the core count. */
    public static void forEachChunk(int size, int chunkSize, Range task) {
        int taskCount = (int) (((long) size + chunkSize - 1) / chunkSize);
        forEach(taskCount, i -> task.run(i * chunkSize, (int) Math.min(size, (i + 1L) * chunkSize)));
    }

    /** Splits [0, size) into one range per thread, and into at most {@code maxPartitionCount} ranges. */
    public static void forEachPartition(int size, long maxPartitionCount, Range task) {
        int partitionCount = (int) Math.max(1, Math.min(maxPartitionCount, getThreadCount()));
        forEachChunk(size, Math.max(1, (size + partitionCount - 1) / partitionCount), task);
    }

    /** Runs {@code task} and its BLAS calls on the current thread. */
    public static <T> T runSingleThreaded(Supplier<T> task) {
        return map(1, i -> task.get()).get(0);
    }

    private static final class Loop {
        private final int taskCount;
        private final IntConsumer task;
        private final Thread caller = Thread.currentThread();
        private final long memoryLimit = MemoryBudget.getJobLimit();
        private final AtomicInteger nextTaskIndex = new AtomicInteger();
        private final NavigableMap<Integer, Throwable> failures = new ConcurrentSkipListMap<>();

        Loop(int taskCount, IntConsumer task) {
            this.taskCount = taskCount;
            this.task = task;
        }

        void run() {
            Checks.throwIfInterrupted();
            Blas.enterSingleThreaded();
            try {
                List<Worker> workers = new ArrayList<>();
                for (int i = 1; i < Math.min(taskCount, CORE_COUNT); i++) {
                    workers.add(new Worker(this::runTasks));
                }
                runTasks();
                workers.forEach(Worker::cancelOrJoin);
            } finally {
                Blas.leaveSingleThreaded();
            }
            // All tasks with lower indices have run, so the failure with the lowest index is deterministic.
            Throwable firstFailure = failures.isEmpty() ? null : failures.get(failures.firstKey());
            if (firstFailure instanceof Error error) {
                throw error;
            } else if (firstFailure != null) {
                throw (RuntimeException) firstFailure;
            }
        }

        private void runTasks() {
            IN_TASK.set(true);
            // Pool threads run only these tasks, so the limit needs no restoring.
            MemoryBudget.setJobLimit(memoryLimit);
            int i = 0;
            try {
                while (failures.isEmpty() && (i = nextTaskIndex.getAndIncrement()) < taskCount) {
                    task.accept(i);
                    if (caller.isInterrupted()) {
                        throw new CancellationException("interrupted");
                    }
                }
            } catch (RuntimeException | Error e) {
                failures.put(i, e);
            } finally {
                IN_TASK.set(false);
            }
        }
    }

    /** Runs tasks of a loop on a pool thread. The caller does not wait for a worker that has not started. */
    private static final class Worker {
        private final AtomicBoolean claimed = new AtomicBoolean();
        private final ForkJoinTask<?> future;

        Worker(Runnable work) {
            future = WORKER_POOL.submit(() -> {
                if (claimed.compareAndSet(false, true)) {
                    work.run();
                }
            });
        }

        void cancelOrJoin() {
            if (!claimed.compareAndSet(false, true)) {
                future.quietlyJoin();
            }
        }
    }
}

package io.github.randomfeatures.linalg;

import com.sun.management.OperatingSystemMXBean;
import io.github.randomfeatures.internal.Checks;
import java.lang.management.ManagementFactory;
import java.util.Locale;
import org.bytedeco.javacpp.Pointer;

/**
 * Rejects work that would exceed a limit on the resident memory of the process, before the memory is allocated.
 *
 * <p>{@link #callWithLimit} sets the limit for a job. It then applies to every {@link #require} call and every large
 * {@link Matrix} of that job, including those in its {@link Parallel} tasks.
 */
public final class MemoryBudget {
    /** The heap bytes that may cache input rows without a check of the available memory. */
    public static final long MAX_CACHE_BYTES =
            Math.min(256L << 20, Runtime.getRuntime().maxMemory() / 8);
    /** The resident bytes per byte of large, short-lived heap arrays, which includes uncollected garbage. */
    public static final int HEAP_OVERHEAD_FACTOR = 2;

    static final long NO_LIMIT = Long.MAX_VALUE;
    /** The maximum reserve for mapped libraries, BLAS buffers and heap growth during a job. */
    private static final long UNTRACKED_BYTES = 512 << 20;
    /** Reading the resident size is a system call, so smaller native allocations are not checked. */
    private static final long MIN_CHECKED_BYTES = 1 << 20;

    private static final ThreadLocal<Long> JOB_LIMIT = ThreadLocal.withInitial(() -> NO_LIMIT);

    private MemoryBudget() {}

    /** A computation that may throw a checked exception. */
    @FunctionalInterface
    public interface Job<T, E extends Exception> {
        T call() throws E;
    }

    /** Returns three quarters of the memory of the machine, or of the container if there is one. */
    public static long getDefaultLimit() {
        return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize() / 4 * 3;
    }

    /** Runs {@code job} with at most {@code limit} bytes resident in the process. An enclosing lower limit stays in force. */
    public static <T, E extends Exception> T callWithLimit(long limit, Job<T, E> job) throws E {
        long enclosingLimit = JOB_LIMIT.get();
        // The default limit leaves a quarter of the memory spare, so it need not abort a job that is under way.
        setJobLimit(limit == getDefaultLimit() ? enclosingLimit : Math.min(limit, enclosingLimit));
        try {
            return job.call();
        } finally {
            setJobLimit(enclosingLimit);
        }
    }

    /** Returns the bytes that a job may plan to allocate if the process may have {@code limit} bytes resident. */
    public static long getAvailableBytes(long limit) {
        Blas.loadNativeLibraries();
        long jobLimit = Math.min(limit, getJobLimit());
        // Above JavaCPP's limit, the next ND4J allocation would fail.
        long effectiveLimit =
                Pointer.maxPhysicalBytes() > 0 ? Math.min(jobLimit, Pointer.maxPhysicalBytes()) : jobLimit;
        return Math.max(0, effectiveLimit - Pointer.physicalBytes() - Math.min(effectiveLimit / 8, UNTRACKED_BYTES));
    }

    /** Rejects {@code bytes} if they exceed the unused part of the job's limit or, outside a job, the default limit. */
    public static void require(double bytes, String jobDescription, String remedy) {
        if (getJobLimit() == NO_LIMIT) {
            require(bytes, getDefaultLimit(), jobDescription, remedy);
        } else {
            Blas.loadNativeLibraries();
            long unusedBytes = Math.max(0, getJobLimit() - Pointer.physicalBytes());
            require(bytes, unusedBytes, jobDescription, "raise the memory limit, or " + remedy);
        }
    }

    /** Rejects {@code bytes} if they exceed {@code budget}, with a message that ends in {@code remedy}. */
    public static void require(double bytes, long budget, String jobDescription, String remedy) {
        if (!(bytes <= budget)) {
            throw Checks.createException(
                    "%s would need %s of memory, but %s is available; %s",
                    jobDescription, formatBytes(bytes), formatBytes((double) budget), remedy);
        }
    }

    static void requireMatrix(long bytes, int rowCount, int columnCount) {
        if (bytes >= MIN_CHECKED_BYTES && getJobLimit() != NO_LIMIT) {
            require((double) bytes, "a matrix of " + rowCount + " x " + columnCount, "use a smaller model");
        }
    }

    static long getJobLimit() {
        return JOB_LIMIT.get();
    }

    static void setJobLimit(long limit) {
        JOB_LIMIT.set(limit);
    }

    public static String formatBytes(double bytes) {
        if (bytes < 1e6) {
            return String.format(Locale.ROOT, "%.0f KB", bytes / 1e3);
        }
        return bytes < 1e9
                ? String.format(Locale.ROOT, "%.0f MB", bytes / 1e6)
                : String.format(Locale.ROOT, "%,.1f GB", bytes / 1e9);
    }
}

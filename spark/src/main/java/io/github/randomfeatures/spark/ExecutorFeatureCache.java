package io.github.randomfeatures.spark;

import io.github.randomfeatures.solver.internal.LocalRows;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Caches the feature rows of one partition on its executor between jobs.
 *
 * <p>The rows are not in Spark's block store, which does not account for native memory and may evict or copy blocks.
 */
final class ExecutorFeatureCache {
    private static final Map<Key, ExecutorFeatureCache> CACHES = new ConcurrentHashMap<>();

    private static volatile FitRegistry.EndedFits endedFits = new FitRegistry.EndedFits(0, Set.of());

    private final Key key;
    private final LocalRows rows;
    /** The number of log steps that have been applied, or -1 after eviction. */
    private int version;
    /** The result of the last step, which a retried task returns again. */
    private byte[] lastStepResult = {};

    record Key(long fitId, int partitionIndex) implements Serializable {}

    /** One entry of a fit's log. */
    @FunctionalInterface
    interface Step extends Serializable {
        /** Returns the bytes to send to the driver, which may be empty. */
        byte[] applyTo(LocalRows rows);
    }

    /** A read-only function of the rows and the result of the last step. */
    @FunctionalInterface
    interface Query extends Serializable {
        byte[] evaluate(LocalRows rows, byte[] lastStepResult);
    }

    /** The entries of a fit's log from {@code startIndex} onwards. */
    record LogSuffix(int startIndex, List<SerializedValue<Step>> steps) implements Serializable {}

    private ExecutorFeatureCache(Key key, LocalRows rows) {
        this.key = key;
        this.rows = rows;
    }

    /** Takes ownership of {@code rows}, to which no step has been applied. */
    static void registerRows(Key key, LocalRows rows) {
        ExecutorFeatureCache previous = CACHES.put(key, new ExecutorFeatureCache(key, rows));
        if (previous != null) {
            previous.evict();
        }
        // A failed fit does not wait for its remaining tasks, so this fit may have ended already.
        evictFits(endedFits);
    }

    /**
     * Applies {@code logSuffix} and evaluates {@code query}. The result is empty if the cache is absent or lacks
     * earlier steps.
     */
    static byte[] runQuery(Key key, LogSuffix logSuffix, Query query) {
        ExecutorFeatureCache cache = CACHES.get(key);
        return cache == null ? new byte[0] : cache.replayAndQuery(logSuffix, query);
    }

    /** Applies {@code logSuffix}, and returns false if the cache is absent or lacks earlier steps. */
    static boolean tryReplayLog(Key key, LogSuffix logSuffix) {
        return runQuery(key, logSuffix, (rows, lastStepResult) -> new byte[1]).length > 0;
    }

    /** Frees this process's caches of {@code fits}, and returns the number of remaining caches. */
    static int evictFits(FitRegistry.EndedFits fits) {
        endedFits = fits;
        CACHES.values().stream().filter(cache -> fits.contains(cache.key.fitId)).forEach(ExecutorFeatureCache::evict);
        return getCacheCount();
    }

    /** Returns the number of caches in this process. */
    static int getCacheCount() {
        return CACHES.size();
    }

    private synchronized byte[] replayAndQuery(LogSuffix logSuffix, Query query) {
        if (version < logSuffix.startIndex) {
            return new byte[0];
        }
        try {
            // A retried task skips the steps that were already applied.
            for (; version < logSuffix.startIndex + logSuffix.steps.size(); version++) {
                lastStepResult =
                        logSuffix.steps.get(version - logSuffix.startIndex).applyToCopy(step -> step.applyTo(rows));
            }
            return query.evaluate(rows, lastStepResult);
        } catch (RuntimeException | Error e) {
            // A partially applied step cannot be rolled back.
            evict();
            throw e;
        }
    }

    private synchronized void evict() {
        CACHES.remove(key, this);
        version = -1;
        rows.close();
    }
}

package io.github.randomfeatures.spark;

import java.io.Serializable;
import java.util.HashSet;
import java.util.Set;

/** Assigns IDs to the fits of a driver, and tracks which of them have ended. */
final class FitRegistry {
    private static final Set<Long> RUNNING_FIT_IDS = new HashSet<>();
    private static long lastFitId;

    private FitRegistry() {}

    /** The set of all ended fits. An executor that missed the end of a fit receives it with the next fit. */
    record EndedFits(long lastFitId, Set<Long> runningFitIds) implements Serializable {
        boolean contains(long fitId) {
            return fitId <= lastFitId && !runningFitIds.contains(fitId);
        }
    }

    static synchronized long beginFit() {
        RUNNING_FIT_IDS.add(++lastFitId);
        return lastFitId;
    }

    static synchronized void endFit(long fitId) {
        RUNNING_FIT_IDS.remove(fitId);
    }

    static synchronized EndedFits getEndedFits() {
        return new EndedFits(lastFitId, Set.copyOf(RUNNING_FIT_IDS));
    }
}

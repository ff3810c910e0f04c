package io.github.randomfeatures;

/** Receives progress updates of a long job. Calls are never concurrent. Interrupt the job's thread to cancel it. */
@FunctionalInterface
public interface Progress {
    /** Ignores all updates. */
    Progress NONE = (stage, fraction) -> {};

    /**
     * Receives one update.
     *
     * @param stage the name of the current stage, such as "features"
     * @param fraction the completed fraction of that stage, from 0 to 1
     */
    void update(String stage, double fraction);
}

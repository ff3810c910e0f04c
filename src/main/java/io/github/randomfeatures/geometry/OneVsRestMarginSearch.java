package io.github.randomfeatures.geometry;

import io.github.randomfeatures.Progress;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs a {@link MarginSearch} for each class, or a single one for two classes. Concurrent searches iterate together and
 * share their passes over the rows.
 */
final class OneVsRestMarginSearch {
    /** With more directions than this, a pass is compute-bound and sharing it saves no further time. */
    private static final int MAX_EXTRA_SEARCH_COUNT = 32;
    /** The worst-case memory allowed for the active searches beyond two per thread. */
    private static final double MAX_EXTRA_SEARCH_BYTES = 4e8;
    /** Up to this row count, the Gram matrix costs about as much as the passes of one search. */
    private static final int GRAM_ROW_COUNT = 2_048;

    private final HardMargin settings;
    private final CentredPointSet pointSet;
    private final int[] classes;
    private final int[] positiveClasses;

    OneVsRestMarginSearch(HardMargin settings, CentredPointSet pointSet, int[] classes) {
        this.settings = settings;
        this.pointSet = pointSet;
        this.classes = classes;
        int[] presentClasses = BinaryClassPartition.findPresentClasses(classes, pointSet.getRowCount());
        positiveClasses = presentClasses.length == 2 ? new int[] {presentClasses[1]} : presentClasses;
    }

    /**
     * Returns the verdict of each problem. If there are few rows and at least twice as many columns, the problems are
     * first solved in the row span, and those solutions warm-start the search on the original rows.
     */
    List<Separability> findVerdicts(List<Separability> previousVerdicts) {
        Checks.require(
                previousVerdicts.isEmpty() || matchesClasses(previousVerdicts),
                "previousVerdicts were computed for other rows or classes; expected %d rows and the positive classes %s",
                classes.length,
                Arrays.toString(positiveClasses));
        if (2L * pointSet.getRowCount() > pointSet.getColumnCount()
                || pointSet.getRowCount() > GRAM_ROW_COUNT * Math.min(4, Math.sqrt(positiveClasses.length))) {
            return runSearches(previousVerdicts);
        }
        long startNanos = System.nanoTime();
        List<Separability> initialVerdicts;
        try (Matrix span = pointSet.projectOntoRowSpan()) {
            initialVerdicts = new OneVsRestMarginSearch(settings, new CentredPointSet(span), classes)
                    .runSearches(previousVerdicts);
        }
        Duration remainingTime = settings.budget.minusNanos((System.nanoTime() - startNanos) / positiveClasses.length);
        HardMargin remainingSettings =
                settings.progress(Progress.NONE).budget(remainingTime.isNegative() ? Duration.ZERO : remainingTime);
        return new OneVsRestMarginSearch(remainingSettings, pointSet, classes).runSearches(initialVerdicts);
    }

    private boolean matchesClasses(List<Separability> verdicts) {
        return Arrays.equals(
                        positiveClasses,
                        verdicts.stream().mapToInt(Separability::positiveClass).toArray())
                && verdicts.stream()
                        .allMatch(verdict -> verdict.hullPoints().hasConvexWeights(classes, verdict.positiveClass()));
    }

    private List<Separability> runSearches(List<Separability> initialVerdicts) {
        Separability[] verdicts = new Separability[positiveClasses.length];
        Map<Integer, MarginSearch> activeSearches = new LinkedHashMap<>();
        try {
            for (int nextIndex = 0; nextIndex < positiveClasses.length || !activeSearches.isEmpty(); ) {
                for (;
                        nextIndex < positiveClasses.length && activeSearches.size() < getMaxActiveSearchCount();
                        nextIndex++) {
                    HullPoints initialPoints = initialVerdicts.isEmpty()
                            ? null
                            : initialVerdicts.get(nextIndex).hullPoints();
                    activeSearches.put(
                            nextIndex,
                            new MarginSearch(settings, pointSet, classes, positiveClasses[nextIndex], initialPoints));
                }
                List<Integer> problemIndices = List.copyOf(activeSearches.keySet());
                List<MarginSearch> searches = List.copyOf(activeSearches.values());
                List<Boolean> needsIteration = runIteration(searches);
                for (int i = 0; i < searches.size(); i++) {
                    if (!needsIteration.get(i)) {
                        verdicts[problemIndices.get(i)] = searches.get(i).createVerdict();
                        searches.get(i).close();
                        activeSearches.remove(problemIndices.get(i));
                    }
                }
                double activeProgress = activeSearches.values().stream()
                        .mapToDouble(MarginSearch::getProgress)
                        .sum();
                settings.progress.update(
                        "hard margin", (nextIndex - activeSearches.size() + activeProgress) / positiveClasses.length);
            }
        } finally {
            activeSearches.values().forEach(MarginSearch::close);
        }
        return List.of(verdicts);
    }

    private List<Boolean> runIteration(List<MarginSearch> searches) {
        long startNanos = System.nanoTime();
        List<CentredPointSet.ApproximateProjections> projections = pointSet.projectRowsApproximately(
                searches.stream().map(MarginSearch::getDirection).toArray(double[][]::new));
        long nanosPerSearch = (System.nanoTime() - startNanos) / searches.size();
        // A single search runs outside a parallel task, so that its matrix products use all cores.
        return searches.size() == 1
                ? List.of(searches.get(0).runIteration(projections.get(0), nanosPerSearch))
                : Parallel.map(searches.size(), i -> searches.get(i).runIteration(projections.get(i), nanosPerSearch));
    }

    private int getMaxActiveSearchCount() {
        double maxMemberCount = Math.min(pointSet.getRowCount(), pointSet.getColumnCount());
        double bytesPerSearch = Double.BYTES
                * (2 * maxMemberCount * (maxMemberCount + pointSet.getColumnCount()) + pointSet.getRowCount());
        return 2 * Parallel.getThreadCount()
                + (int) Math.min(MAX_EXTRA_SEARCH_COUNT, MAX_EXTRA_SEARCH_BYTES / bytesPerSearch);
    }
}

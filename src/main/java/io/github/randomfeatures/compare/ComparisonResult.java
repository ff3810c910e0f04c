package io.github.randomfeatures.compare;

import io.github.randomfeatures.geometry.Estimate;
import io.github.randomfeatures.internal.Checks;
import java.util.List;

/**
 * The result of {@link Comparison#run}.
 *
 * @param arms the arms that finished at least one seed
 * @param differences the paired differences between arms that differ in only one respect
 * @param notes sentences that list the fits that failed, did not finish or were cut short
 * @param interrupted whether the calling thread was interrupted
 */
public record ComparisonResult(
        Metric metric,
        Verdict verdict,
        List<ArmResult> arms,
        List<Difference> differences,
        List<String> notes,
        boolean interrupted,
        double seconds,
        Provenance provenance) {
    /** The name of the arm that always predicts the most frequent class, or the mean target. */
    public static final String CONSTANT = "constant guess";
    /** The name of the arm with no hidden layer. */
    public static final String LINEAR = "linear";

    /** The paired test difference between two arms. A positive {@code advantage} means that {@code first} is better. */
    public record Difference(String first, String second, Estimate advantage) {}

    public ArmResult arm(String name) {
        return arms.stream()
                .filter(arm -> arm.name().equals(name))
                .findFirst()
                .orElseThrow(() -> Checks.createException("no finished arm has the name \"%s\"", name));
    }
}

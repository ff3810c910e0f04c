package io.github.randomfeatures.compare;

import static io.github.randomfeatures.internal.Formats.format;

import io.github.randomfeatures.geometry.Estimate;
import org.jspecify.annotations.Nullable;

/**
 * The conclusion of a comparison. It follows from the confidence interval of one paired difference on the test rows,
 * between the random arm and the learned arm with the best validation scores.
 *
 * @param outcome {@code outcomeWithinBudget}, or INCOMPLETE if that favours random features although a learned arm did
 *     not converge
 * @param outcomeWithinBudget the outcome for the arms as they were fitted, whether or not they converged
 * @param advantage the advantage of the learned arm over the random arm, or null if either is missing
 * @param evidence the scores and the interval within this budget
 * @param atConvergence a statement of whether the result also holds at convergence
 * @param advice the recommended next step
 * @param rerun the settings for another run, or null if more time and steps are not needed
 */
public record Verdict(
        Outcome outcome,
        Outcome outcomeWithinBudget,
        @Nullable String bestRandom,
        @Nullable String bestLearned,
        @Nullable Estimate advantage,
        String headline,
        String evidence,
        String atConvergence,
        String advice,
        @Nullable Rerun rerun) {
    public enum Outcome {
        /** The whole interval favours the learned arm. */
        LEARNED_WINS,
        /** The whole interval favours the random arm. */
        RANDOM_WINS,
        /** The interval contains 0, and learning gains at most one point of accuracy or 2% of the RMSE. */
        RANDOM_SUFFICES,
        /** The interval contains both 0 and a gain above that tolerance. */
        NO_CLEAR_DIFFERENCE,
        /** Neither arm is significantly better than a constant prediction. */
        NOTHING_LEARNED,
        /** No random or no learned arm finished, or random features would be recommended over an unconverged arm. */
        INCOMPLETE
    }

    /**
     * Estimated arguments of {@link Comparison#budget} and {@link Comparison#steps} at which the arms converge.
     *
     * @param steps null for the default
     */
    public record Rerun(long budgetSeconds, @Nullable Integer steps) {}

    /** Creates the verdict for the case that {@code random} or {@code learned} is null. */
    static Verdict createForMissingArm(
            @Nullable ArmResult random, @Nullable ArmResult learned, Convergence convergence) {
        return new Verdict(
                Outcome.INCOMPLETE,
                Outcome.INCOMPLETE,
                random == null ? null : random.name(),
                learned == null ? null : learned.name(),
                null,
                "No verdict yet",
                format("No %s arm finished within this budget.", random == null ? "random" : "learned"),
                "At convergence, the result is unknown.",
                convergence.describeRemedy(),
                convergence.suggestRerun());
    }

    /**
     * Creates the verdict for the best arms {@code random} and {@code learned}.
     *
     * @param advantage the advantage of {@code learned} over {@code random}
     * @param beatsConstant whether either arm is significantly better than a constant prediction
     * @param linearSuffices whether the linear model is within the tolerance of both arms
     */
    static Verdict create(
            Metric metric,
            ArmResult random,
            ArmResult learned,
            Estimate advantage,
            boolean beatsConstant,
            boolean linearSuffices,
            Convergence convergence) {
        double tolerance = metric.computeTolerance(random.score().value());
        Outcome outcomeWithinBudget = classifyInterval(advantage, tolerance, beatsConstant);
        boolean learnedWins = outcomeWithinBudget == Outcome.LEARNED_WINS;
        // More training could overturn any outcome but a learned win, which only a better random arm could overturn.
        String unconvergedArms = convergence.describeUnconvergedArms(learnedWins ? Arm.Kind.RANDOM : Arm.Kind.LEARNED);
        // No amount of training can gain more than the random arm's error rate.
        boolean isNearPerfect = outcomeWithinBudget == Outcome.RANDOM_SUFFICES
                && metric == Metric.ACCURACY
                && 1 - random.score().lower() <= tolerance
                && convergence.hasCompletedAllPlans();
        boolean isSettled = unconvergedArms.isEmpty() || isNearPerfect;
        boolean favoursRandom =
                outcomeWithinBudget == Outcome.RANDOM_WINS || outcomeWithinBudget == Outcome.RANDOM_SUFFICES;
        Outcome outcome = favoursRandom && !isSettled ? Outcome.INCOMPLETE : outcomeWithinBudget;
        boolean isNegligible = advantage.upper() <= tolerance;
        String amount = metric.formatWithUnit(advantage.value());
        String headline = switch (outcome) {
            case LEARNED_WINS -> "Learned features win" + (isNegligible ? " narrowly" : "") + ", by " + amount;
            case RANDOM_WINS -> "Random features suffice: they win, by " + amount;
            case RANDOM_SUFFICES ->
                "Random features suffice: learning gains at most " + metric.formatWithUnit(advantage.upper());
            case NO_CLEAR_DIFFERENCE -> "No clear difference between random and learned features";
            case NOTHING_LEARNED -> "No clear difference: neither kind of features clearly beats a constant guess";
            case INCOMPLETE -> "No verdict yet: the learned features are not ahead, but have not converged";
        };
        String evidence = format(
                "Within this budget, the best random features (%s) reached %s%s on the test rows, and the best learned"
                        + " ones (%s) %s. With 95%% confidence, learning %s.",
                random.name(),
                metric == Metric.RMSE ? "an RMSE of " : "",
                metric.formatScore(random.score().value()),
                learned.name(),
                metric.formatScore(learned.score().value()),
                describeInterval(metric, advantage));
        String atConvergence = "At convergence, the same result is expected, because ";
        if (!isSettled) {
            atConvergence = "At convergence, the result is unknown: " + unconvergedArms + ".";
        } else if (isNearPerfect) {
            atConvergence += "the random arm is within one point of 100%.";
        } else if (learnedWins) {
            atConvergence += "every random arm ran to completion.";
        } else {
            atConvergence +=
                    "every learned arm had stopped improving on the validation rows. A larger network may do better.";
        }
        String advice;
        if (!isSettled && !learnedWins) {
            advice = (beatsConstant ? "" : "Check the label and the columns. ") + convergence.describeRemedy();
        } else {
            advice = linearSuffices && beatsConstant
                    ? "A linear model does about as well as either, so use that."
                    : createAdvice(outcome, isNegligible, random, learned);
            advice += isSettled ? "" : " " + convergence.describeRemedy();
        }
        return new Verdict(
                outcome,
                outcomeWithinBudget,
                random.name(),
                learned.name(),
                advantage,
                headline,
                evidence,
                atConvergence,
                advice,
                isSettled ? null : convergence.suggestRerun());
    }

    static Outcome classifyInterval(Estimate advantage, double tolerance, boolean beatsConstant) {
        if (!beatsConstant) {
            return Outcome.NOTHING_LEARNED;
        } else if (advantage.lower() > 0) {
            return Outcome.LEARNED_WINS;
        } else if (advantage.upper() < 0) {
            return Outcome.RANDOM_WINS;
        }
        return advantage.upper() <= tolerance ? Outcome.RANDOM_SUFFICES : Outcome.NO_CLEAR_DIFFERENCE;
    }

    private static String describeInterval(Metric metric, Estimate advantage) {
        String lower = metric.formatWithUnit(advantage.lower());
        String upper = metric.formatWithUnit(advantage.upper());
        if (advantage.lower() > 0) {
            return format("gains between %s and %s", metric.formatMagnitude(advantage.lower()), upper);
        }
        return advantage.upper() < 0
                ? format("loses between %s and %s", metric.formatMagnitude(advantage.upper()), lower)
                : format("loses at most %s and gains at most %s", metric.formatMagnitude(advantage.lower()), upper);
    }

    private static String createAdvice(Outcome outcome, boolean isNegligible, ArmResult random, ArmResult learned) {
        String fitTimes = format(
                "Fitting took %.1f s with random features and %.1f s with learned ones.",
                random.fitSeconds(), learned.fitSeconds());
        return switch (outcome) {
            case LEARNED_WINS ->
                isNegligible
                        ? "Train a network end to end if so small a gain matters; otherwise use random features. "
                                + fitTimes
                        : "Train a network end to end for this data. " + fitTimes;
            case RANDOM_WINS, RANDOM_SUFFICES ->
                "Use random features: randfeat train fits and saves such a model. " + fitTimes;
            case NOTHING_LEARNED -> "Check the label and the columns, or supply more rows.";
            default ->
                "More test rows or seeds could settle it. Until then, use whichever is more convenient. " + fitTimes;
        };
    }
}

package io.github.randomfeatures.solver;

/**
 * A fitted linear model with a bound on its suboptimality.
 *
 * @param weights indexed by problem, then by feature
 * @param intercepts indexed by problem
 * @param cost the value of C
 * @param objective the sum over all problems of |w|²/2 + C Σ weightᵢ · loss(yᵢ, w·xᵢ + b)
 * @param dualityGap an upper bound, from a feasible dual point, on {@code objective} minus its minimum
 * @param relativeGap {@code dualityGap} divided by {@code objective}
 * @param converged whether {@code relativeGap} is at most the tolerance
 * @param advice the cause of non-convergence and the settings to change; empty if the fit converged
 * @param method the names of the algorithms that ran
 * @param passes the number of passes over the active rows
 */
public record Solution(
        double[][] weights,
        double[] intercepts,
        Loss loss,
        double cost,
        double objective,
        double dualityGap,
        double relativeGap,
        boolean converged,
        String advice,
        String method,
        int passes) {}

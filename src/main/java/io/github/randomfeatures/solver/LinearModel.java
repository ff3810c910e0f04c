package io.github.randomfeatures.solver;

import java.io.Serializable;

/**
 * A linear model that computes the score w·x + b for each of one or more problems.
 *
 * @param weights indexed by problem, then by feature
 */
public record LinearModel(double[][] weights, double[] intercepts) implements Serializable {}

package io.github.randomfeatures.data;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.random.RandomStream;

/** Samples the points of a {@link Synthetic} set. {@link StrictMath} makes them identical on every platform. */
@FunctionalInterface
interface PointSampler {
    double MOON_GAP = 0.18;

    /** Draws the point at {@code index} of a sample. Its class {@code label} is {@code index % 2}. */
    double[] drawPoint(int label, int index, RandomStream random);

    static PointSampler createSpirals(double turns) {
        // Arms of different classes are 0.4 / turns apart radially, and their thickness is at most 40% of that
        // distance.
        double thickness = Math.min(0.08, 0.08 / turns);
        return (label, index, random) -> {
            // Uniform in the squared radius is nearly uniform along the arm.
            double radius = Math.sqrt(random.nextDouble(0.1 * 0.1, 0.9 * 0.9));
            double angle = Math.PI * (2 * turns * (radius - 0.1) / 0.8 + label);
            radius += random.nextDouble(-thickness, thickness);
            return new double[] {radius * StrictMath.cos(angle), radius * StrictMath.sin(angle)};
        };
    }

    static PointSampler createSpheres(int dimension, double gap) {
        return (label, index, random) -> sampleOnSphere(dimension, 1 - label * gap, random);
    }

    static PointSampler createMoons() {
        // Each arc ends half a radius from the other.
        double radius = 0.6;
        return (label, index, random) -> {
            double angle = random.nextDouble(0, Math.PI);
            double sign = label == 0 ? radius : -radius;
            double[] point = sampleInBall(2, (radius / 2 - MOON_GAP) / 2, random);
            point[0] += sign * (StrictMath.cos(angle) - 0.5);
            point[1] += sign * (StrictMath.sin(angle) - 0.25);
            return point;
        };
    }

    static PointSampler createCheckerboard(int cellCount, double gap) {
        Checks.require(cellCount >= 2, "cells must be at least 2, but is %d", cellCount);
        double cellSize = 1.4 / cellCount;
        Checks.require(gap < cellSize, "gap must be less than the side of a cell, %s, but is %s", cellSize, gap);
        return (label, index, random) -> {
            int row;
            int column;
            do {
                row = random.nextInt(cellCount);
                column = random.nextInt(cellCount);
            } while ((row + column) % 2 != label);
            return new double[] {
                column * cellSize - 0.7 + random.nextDouble(gap / 2, cellSize - gap / 2),
                row * cellSize - 0.7 + random.nextDouble(gap / 2, cellSize - gap / 2)
            };
        };
    }

    static PointSampler createBalls(
            int dimension, int componentCount, double radius, double gap, RandomStream layoutRandom) {
        Checks.require(componentCount >= 2, "count must be at least 2, but is %d", componentCount);
        double spacing = 2 * radius + gap;
        Checks.require(
                spacing / 2 + radius <= 1,
                "two balls of radius %s with gap %s do not fit in the unit ball",
                radius,
                gap);
        // The first two balls attain the gap. Ball i has class i % 2.
        double[][] centres = new double[componentCount][];
        centres[0] = sampleOnSphere(dimension, spacing / 2, layoutRandom);
        centres[1] = Vectors.scale(-1, centres[0]);
        int failureCount = 0;
        for (int placedCount = 2; placedCount < componentCount; ) {
            centres[placedCount] = sampleInBall(dimension, 1 - radius, layoutRandom);
            boolean isSeparated = true;
            for (int other = 1 - placedCount % 2; other < placedCount && isSeparated; other += 2) {
                isSeparated = Vectors.distance(centres[placedCount], centres[other]) >= spacing;
            }
            placedCount += isSeparated ? 1 : 0;
            failureCount = isSeparated ? 0 : failureCount + 1;
            Checks.require(
                    failureCount < 10_000,
                    "cannot place %d balls of radius %s with gap %s in the unit ball",
                    componentCount,
                    radius,
                    gap);
        }
        return (label, index, random) -> {
            double[] point = sampleInBall(dimension, radius, random);
            Vectors.add(1, centres[sampleComponent(label, componentCount, random)], point);
            return point;
        };
    }

    static PointSampler createSubspaces(
            int dimension, int componentCount, int rank, double gap, RandomStream layoutRandom) {
        Checks.require(componentCount >= 2, "count must be at least 2, but is %d", componentCount);
        Checks.require(
                (long) componentCount * rank <= dimension,
                "%d orthogonal subspaces of rank %d do not fit in %d dimensions",
                componentCount,
                rank,
                dimension);
        double[][] basis = new double[componentCount * rank][];
        for (int i = 0; i < basis.length; i++) {
            double[] vector = layoutRandom.fillGaussian(new double[dimension]);
            for (int j = 0; j < i; j++) {
                Vectors.add(-Vectors.dot(vector, basis[j]), basis[j], vector);
            }
            basis[i] = Vectors.scale(1 / Vectors.norm(vector), vector);
        }
        return (label, index, random) -> {
            int first = rank * sampleComponent(label, componentCount, random);
            double[] coordinates = sampleOnSphere(rank, random.nextDouble(gap / Math.sqrt(2), 1), random);
            double[] point = new double[dimension];
            for (int j = 0; j < rank; j++) {
                Vectors.add(coordinates[j], basis[first + j], point);
            }
            return point;
        };
    }

    static PointSampler createBulkWithOutliers(int dimension, double gap) {
        return (label, index, random) -> {
            double sign = 2 * label - 1;
            boolean outlier = index / 2 % 25 == 0;
            double[] point = sampleInBall(dimension, outlier ? 0.6 : 0.2, random);
            point[0] = outlier ? sign * gap / 2 : point[0] + sign * 0.75;
            return point;
        };
    }

    static double[] sampleOnSphere(int dimension, double radius, RandomStream random) {
        double[] direction = random.fillGaussian(new double[dimension]);
        return Vectors.scale(radius / Vectors.norm(direction), direction);
    }

    static double[] sampleInBall(int dimension, double radius, RandomStream random) {
        return sampleOnSphere(dimension, radius * StrictMath.pow(random.nextDouble(), 1.0 / dimension), random);
    }

    /** Returns a random index below {@code componentCount} whose parity is {@code label}. */
    private static int sampleComponent(int label, int componentCount, RandomStream random) {
        return label + 2 * random.nextInt((componentCount + 1 - label) / 2);
    }
}

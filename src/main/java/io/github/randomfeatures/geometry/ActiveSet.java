package io.github.randomfeatures.geometry;

import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * The active set of Wolfe's nearest-point method: affinely independent rows with positive weights α that sum to 1 in
 * each class and minimise the norm of w = Σ αᵢ zᵢ. The vector zᵢ is row i, negated for the negative class.
 *
 * <p>The score of row i is ⟨zᵢ, w⟩. All members of a class have the same score, the class score, and w is optimal when
 * no row has a score below its class score. Each step corrects w from the recomputed scores of the members, so rounding
 * errors do not accumulate.
 */
final class ActiveSet implements AutoCloseable {
    private static final class Member {
        final int row;
        /** The row index of this member's vector in {@link #memberVectors}. */
        int slot;

        double weight;
        double score;

        Member(int row, int slot) {
            this.row = row;
            this.slot = slot;
        }
    }

    private final boolean[] isPositive;
    private final boolean[] isMember;
    private final boolean usesGramSchmidt;
    /** The members, in the order of the columns of {@code factor}. */
    private final List<Member> members = new ArrayList<>();

    private final Matrix differenceRow;
    private final double[] difference;
    private final double[] classScores = new double[2];
    private final ActiveSetCholeskyFactor factor;
    private Matrix memberVectors;

    /**
     * @param usesGramSchmidt whether to orthogonalise the vectors; the Cholesky update is faster, but squares their
     *     condition number
     */
    ActiveSet(boolean[] isPositive, int dimension, boolean usesGramSchmidt) {
        this.isPositive = isPositive;
        this.usesGramSchmidt = usesGramSchmidt;
        isMember = new boolean[isPositive.length];
        difference = new double[dimension];
        differenceRow = Matrix.allocateDoubles(1, dimension);
        memberVectors = Matrix.allocateDoubles(0, dimension);
        factor = new ActiveSetCholeskyFactor();
    }

    /** Initialises the members and weights from {@code points}, whose vectors are the rows of {@code source}. */
    void initialise(HullPoints points, Matrix source) {
        int[] rows = points.rows();
        addIndependentRows(rows, source, IntStream.range(0, rows.length).toArray());
        double[] totals = sumByClass(member -> points.weights()[member.slot]);
        double[] weightChanges = new double[rows.length];
        for (Member member : members) {
            member.weight = points.weights()[member.slot] / totals[getClassIndex(member.row)];
            weightChanges[member.slot] = member.weight;
        }
        finishStep(weightChanges);
    }

    int getMemberCount() {
        return members.size();
    }

    /** Returns w. Callers must not modify the array. */
    double[] getDifference() {
        return difference;
    }

    HullPoints getHullPoints() {
        double[] totals = sumByClass(member -> member.weight);
        List<Member> sortedMembers = members.stream()
                .sorted(Comparator.comparingInt(member -> member.row))
                .toList();
        return new HullPoints(
                sortedMembers.stream().mapToInt(member -> member.row).toArray(),
                sortedMembers.stream()
                        .mapToDouble(member -> member.weight / totals[getClassIndex(member.row)])
                        .toArray());
    }

    /** Returns (score − class score) / ‖w‖² for each of {@code rows}, or infinity for a member. */
    double[] computeSlacks(int[] rows, double[] scores) {
        double inverseSquaredNorm = 1 / Vectors.dot(difference, difference);
        double[] slacks = new double[rows.length];
        for (int i = 0; i < rows.length; i++) {
            slacks[i] = isMember[rows[i]]
                    ? Double.POSITIVE_INFINITY
                    : (scores[i] - classScores[getClassIndex(rows[i])]) * inverseSquaredNorm;
        }
        return slacks;
    }

    /** Returns the relative gap between the margin bounds of the problem restricted to the members and {@code rows}. */
    double computeRelativeGap(int[] rows, double[] slacks) {
        double inverseSquaredNorm = 1 / Vectors.dot(difference, difference);
        double[] minSlacks = new double[2];
        for (int i = 0; i < rows.length; i++) {
            minSlacks[getClassIndex(rows[i])] = Math.min(minSlacks[getClassIndex(rows[i])], slacks[i]);
        }
        for (Member member : members) {
            int classIndex = getClassIndex(member.row);
            minSlacks[classIndex] =
                    Math.min(minSlacks[classIndex], (member.score - classScores[classIndex]) * inverseSquaredNorm);
        }
        return -(minSlacks[0] + minSlacks[1]);
    }

    /**
     * Adds {@code rows}, whose vectors are at {@code sourceIndices} in {@code source}, and minimises ‖w‖ over the
     * enlarged set. Returns the number of {@code rows} that remain members.
     */
    int takeStep(int[] rows, Matrix source, int[] sourceIndices) {
        double[] weightChanges = new double[getMemberCount() + rows.length];
        addIndependentRows(rows, source, sourceIndices);
        double[] scoreResiduals = new double[getMemberCount()];
        Arrays.setAll(scoreResiduals, i -> classScores[getClassIndex(members.get(i).row)] - members.get(i).score);
        factor.setScoreResiduals(scoreResiduals);
        double stepLength;
        do {
            double[] weightStep = factor.solveWeightStep();
            stepLength = 1;
            int blockingIndex = -1;
            for (int i = 0; i < weightStep.length; i++) {
                if (members.get(i).weight + stepLength * weightStep[i] < 0) {
                    stepLength = members.get(i).weight / -weightStep[i];
                    blockingIndex = i;
                }
            }
            factor.applyStepLength(stepLength);
            for (int i = weightStep.length - 1; i >= 0; i--) {
                Member member = members.get(i);
                double weightChange =
                        i == blockingIndex ? -member.weight : Math.max(-member.weight, stepLength * weightStep[i]);
                weightChanges[member.slot] += weightChange;
                member.weight += weightChange;
                // All entering rows with a negative step are removed together; at least one entering row remains.
                if (member.weight == 0 && weightStep[i] < 0) {
                    isMember[members.remove(i).row] = false;
                    factor.removeColumn(i);
                }
            }
        } while (stepLength < 1);
        finishStep(weightChanges);
        return (int) Arrays.stream(rows).filter(row -> isMember[row]).count();
    }

    @Override
    public void close() {
        memberVectors.close();
        differenceRow.close();
    }

    /** Adds each of {@code rows} that is affinely independent of the members, with weight 0. */
    private void addIndependentRows(int[] rows, Matrix source, int[] sourceIndices) {
        int previousCount = getMemberCount();
        if (rows.length == 0) {
            return;
        }
        ensureCapacity(previousCount + rows.length);
        List<Member> candidates = new ArrayList<>();
        for (int i = 0; i < rows.length; i++) {
            memberVectors.assignRow(previousCount + i, source, sourceIndices[i]);
            candidates.add(new Member(rows[i], previousCount + i));
        }
        Matrix candidateVectors = memberVectors.sliceRows(previousCount, previousCount + rows.length);
        double[] scores = computeScores(candidateVectors);
        int[] classIndices = Arrays.stream(rows).map(this::getClassIndex).toArray();
        boolean[] isIndependent = usesGramSchmidt
                ? factor.appendVectors(candidateVectors, classIndices)
                : factor.appendProducts(computeInnerProducts(candidates), classIndices);
        for (int i = 0; i < rows.length; i++) {
            if (isIndependent[i]) {
                candidates.get(i).score = scores[i];
                members.add(candidates.get(i));
                isMember[rows[i]] = true;
            }
        }
    }

    /** Returns the inner products of each candidate with the members, in order, followed by the candidates. */
    private double[][] computeInnerProducts(List<Member> candidates) {
        int vectorCount = getMemberCount() + candidates.size();
        double[][] products = Matrices.multiplyTransposed(
                memberVectors.sliceRows(getMemberCount(), vectorCount), memberVectors.sliceRows(0, vectorCount));
        for (double[] row : products) {
            double[] bySlot = row.clone();
            for (int i = 0; i < getMemberCount(); i++) {
                row[i] = bySlot[members.get(i).slot];
            }
        }
        return products;
    }

    /** Applies {@code weightChanges}, indexed by slot, to w, compacts the slots and recomputes the scores. */
    private void finishStep(double[] weightChanges) {
        try (Matrix coefficients = Matrix.fromRows(Precision.DOUBLE, weightChanges)) {
            Blas.gemm(
                    1, coefficients, false, memberVectors.sliceRows(0, weightChanges.length), false, 1, differenceRow);
        }
        differenceRow.readRow(0, difference);
        boolean[] isSlotUsed = new boolean[weightChanges.length];
        members.forEach(member -> isSlotUsed[member.slot] = true);
        int freeSlot = 0;
        for (Member member : members) {
            if (member.slot >= getMemberCount()) {
                while (isSlotUsed[freeSlot]) {
                    freeSlot++;
                }
                memberVectors.assignRow(freeSlot, memberVectors, member.slot);
                member.slot = freeSlot++;
            }
        }
        double[] scores = computeScores(memberVectors.sliceRows(0, getMemberCount()));
        members.forEach(member -> member.score = scores[member.slot]);
        double[] totals = sumByClass(member -> member.weight);
        double[] weightedScores = sumByClass(member -> member.weight * member.score);
        Arrays.setAll(classScores, classIndex -> weightedScores[classIndex] / totals[classIndex]);
    }

    /** Returns the inner product of w with each row of {@code vectors}. */
    double[] computeScores(Matrix vectors) {
        return Matrices.multiplyTransposed(differenceRow, vectors)[0];
    }

    private double[] sumByClass(ToDoubleFunction<Member> term) {
        double[] totals = new double[2];
        for (Member member : members) {
            totals[getClassIndex(member.row)] += term.applyAsDouble(member);
        }
        return totals;
    }

    private void ensureCapacity(int minCapacity) {
        if (minCapacity > memberVectors.getRowCount()) {
            int capacity = Math.max(minCapacity, Math.min(isPositive.length, 32 + 2 * minCapacity));
            double byteCount = (double) Double.BYTES * capacity * difference.length;
            if (byteCount > 1e8) {
                MemoryBudget.require(byteCount, "the support vectors", "use fewer rows or columns");
            }
            Matrix resized = Matrix.allocateDoubles(capacity, difference.length);
            resized.sliceRows(0, getMemberCount()).assign(memberVectors.sliceRows(0, getMemberCount()));
            memberVectors.close();
            memberVectors = resized;
        }
    }

    private int getClassIndex(int row) {
        return isPositive[row] ? 1 : 0;
    }
}

package io.github.randomfeatures.limits;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Lapack;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * A finite set of functions, stored as their values at equally likely points. Instances are immutable.
 *
 * <p>If the points are the whole domain, results are exact. If they are a {@linkplain #asSample() sample}, results are
 * estimates. To give a point a higher probability, repeat it.
 */
public final class HypothesisClass {
    /** The limit on min(hypothesis count, point count). The time to compute eigenvalues is cubic in that number. */
    static final int MAX_GRAM_SIZE = 8_192;

    private static final int MAX_CACHED_GRAM_SIZE = 4_096;
    private static final double NORM_TOLERANCE = 1e-11;

    private final Matrix values;
    private final @Nullable Matrix points;
    private final boolean enumerated;
    private final @Nullable ClosedForm closedForm;
    private final double[] squaredNorms;
    private @Nullable Matrix cachedGram;

    /**
     * The closed-form description of a class whose points are a sample.
     *
     * @param minorant an enumerated class whose Gram matrix is at most the true one in the positive semidefinite order,
     *     so that its lower bounds also hold for this class
     * @param family the whole class, of which the tabulated hypotheses may be a sample
     */
    record ClosedForm(HypothesisClass minorant, FunctionFamily<?> family) {}

    HypothesisClass(Matrix values, @Nullable Matrix points, boolean enumerated, @Nullable ClosedForm closedForm) {
        Checks.require(
                Math.min(values.getRowCount(), values.getColumnCount()) <= MAX_GRAM_SIZE,
                "the class has %,d hypotheses and %,d points, but one of the two counts must be at most %,d",
                values.getRowCount(),
                values.getColumnCount(),
                MAX_GRAM_SIZE);
        Matrices.requireFinite("hypotheses", values);
        this.values = values;
        this.points = points;
        this.enumerated = enumerated;
        this.closedForm = closedForm;
        this.squaredNorms = IntStream.range(0, values.getRowCount())
                .mapToDouble(h -> Blas.dot(values, h, values, h) / values.getColumnCount())
                .toArray();
        Checks.require(
                getMaxSquaredNorm() < 1e200,
                "the mean square of each hypothesis must be below 1e200, but the largest is %s",
                getMaxSquaredNorm());
    }

    /** Creates a class from {@code values}, which has one row for each hypothesis and one column for each point. */
    public static HypothesisClass of(INDArray values) {
        return new HypothesisClass(copyMatrix(values, "values"), null, true, null);
    }

    /** Creates a class from {@code values} (hypotheses by points) and {@code points} (points by coordinates). */
    public static HypothesisClass of(INDArray values, INDArray points) {
        Matrix table = copyMatrix(values, "values");
        Matrix coordinates = copyPoints(points);
        Checks.require(
                table.getColumnCount() == coordinates.getRowCount(),
                "each hypothesis has %d values, but there are %d points",
                table.getColumnCount(),
                coordinates.getRowCount());
        return new HypothesisClass(table, coordinates, true, null);
    }

    /** Creates a class by evaluating each of {@code hypotheses} at each row of {@code points}. */
    public static HypothesisClass of(List<? extends ToDoubleFunction<double[]>> hypotheses, INDArray points) {
        Matrix coordinates = copyPoints(points);
        // The caller's functions need not be thread-safe.
        return new HypothesisClass(
                Parallel.runSingleThreaded(() -> tabulateFunctions(hypotheses, coordinates.toArrays())),
                coordinates,
                true,
                null);
    }

    /** Returns this class with its points declared to be a sample of a larger domain, so that bounds are estimates. */
    public HypothesisClass asSample() {
        return new HypothesisClass(values, points, false, closedForm);
    }

    /** Returns a class in which each hypothesis is divided by its norm. */
    public HypothesisClass normaliseHypotheses() {
        Matrix scaled = values.copy(Precision.DOUBLE);
        RowScaling.scaleRows(scaled, h -> {
            Checks.require(squaredNorms[h] > 0, "hypothesis %d has norm 0 and cannot be normalised", h + 1);
            return 1 / Math.sqrt(squaredNorms[h]);
        });
        return new HypothesisClass(scaled, points, enumerated, null);
    }

    /** Returns the class of the hypotheses at the 0-based {@code indices}. */
    public HypothesisClass selectHypotheses(int... indices) {
        Checks.require(
                indices.length > 0 && Arrays.stream(indices).allMatch(h -> h >= 0 && h < size()),
                "indices must be non-empty and from 0 to %d, but is %s",
                size() - 1,
                Arrays.toString(indices));
        return new HypothesisClass(values.selectRows(indices), points, enumerated, null);
    }

    /** Returns the number of hypotheses. */
    public int size() {
        return values.getRowCount();
    }

    public int getPointCount() {
        return values.getColumnCount();
    }

    /** Returns whether the hypotheses are a sample of a larger class. */
    boolean hasSampledHypotheses() {
        return closedForm != null && closedForm.family().countMembers() > size();
    }

    /** Returns whether the points are the whole domain. */
    boolean isEnumerated() {
        return enumerated;
    }

    /** Returns whether every hypothesis has a mean square of 1, as the SQ and minEV dimensions require. */
    boolean isNormalised() {
        return Arrays.stream(squaredNorms).allMatch(norm -> Math.abs(norm - 1) <= NORM_TOLERANCE);
    }

    /** Returns whether every value is ±1, as every loss except the squared loss requires. */
    boolean isBinary() {
        return IntStream.range(0, size())
                .allMatch(h -> Arrays.stream(values.getRow(h)).allMatch(value -> Math.abs(value) == 1));
    }

    /**
     * Returns a copy of the points, one per row. If no coordinates were specified, a point's coordinates are the bits
     * of its index, encoded as ±1.
     */
    public INDArray points() {
        if (points != null) {
            return NdArrays.toArray(points);
        }
        int bitCount = Math.max(1, Integer.SIZE - Integer.numberOfLeadingZeros(getPointCount() - 1));
        try (Matrix vertices =
                Matrix.fromRows(Precision.DOUBLE, BooleanHypercube.enumerateVertices(bitCount, getPointCount()))) {
            return NdArrays.toArray(vertices);
        }
    }

    /**
     * Returns the numerical rank of the matrix of values. It equals the dimension complexity of Definition 1 only for
     * the squared loss and a complete matrix; {@link RankRelation} lists the other cases.
     */
    public int rank() {
        // Most of the matrix products are too small to benefit from threads.
        return Parallel.runSingleThreaded(() -> {
            try (OrthonormalBasis basis = OrthonormalBasis.orthonormaliseRows(values)) {
                return basis.getRank();
            }
        });
    }

    Matrix getValues() {
        return values;
    }

    @Nullable
    ClosedForm getClosedForm() {
        return closedForm;
    }

    double getSquaredNorm(int hypothesisIndex) {
        return squaredNorms[hypothesisIndex];
    }

    double getMaxSquaredNorm() {
        return Arrays.stream(squaredNorms).max().orElseThrow();
    }

    /**
     * Returns the inner products of hypothesis {@code hypothesisIndex} with every hypothesis, as means over the points.
     */
    synchronized double[] computeInnerProducts(int hypothesisIndex) {
        // Greedy searches request most rows, and one matrix product is far faster than one matrix-vector product per
        // row.
        if (size() <= MAX_CACHED_GRAM_SIZE) {
            if (cachedGram == null) {
                cachedGram = Matrices.multiplyTransposed(1.0 / getPointCount(), values, values);
            }
            return cachedGram.getRow(hypothesisIndex);
        }
        try (Matrix products = Matrix.allocateDoubles(1, size())) {
            Blas.gemm(
                    1.0 / getPointCount(),
                    values.sliceRows(hypothesisIndex, hypothesisIndex + 1),
                    false,
                    values,
                    true,
                    0,
                    products);
            return products.getRow(0);
        }
    }

    /** Creates an enumerated class whose Gram matrix is {@code gram}. The lower triangle is read and overwritten. */
    static HypothesisClass createFromGram(Matrix gram) {
        Matrix values = Lapack.factorGram(gram);
        Blas.scale(Math.sqrt(values.getColumnCount()), values);
        return new HypothesisClass(values, null, true, null);
    }

    static Matrix tabulateFunctions(List<? extends ToDoubleFunction<double[]>> hypotheses, double[][] points) {
        Checks.require(!hypotheses.isEmpty(), "hypotheses must not be empty");
        MemoryBudget.require(3.0 * Double.BYTES * hypotheses.size() * points.length, "the class", "use fewer points");
        Matrix table = Matrix.allocateDoubles(hypotheses.size(), points.length);
        Parallel.forEach(
                table.getRowCount(),
                h -> table.writeRow(
                        h, Arrays.stream(points).mapToDouble(hypotheses.get(h)).toArray()));
        return table;
    }

    private static Matrix copyPoints(INDArray points) {
        Matrix coordinates = copyMatrix(points, "points");
        Matrices.requireFinite("points", coordinates);
        return coordinates;
    }

    private static Matrix copyMatrix(INDArray array, String name) {
        Checks.require(
                array.rank() == 2, "%s must be a matrix, but has shape %s", name, Arrays.toString(array.shape()));
        return NdArrays.asMatrix(array).copy(Precision.DOUBLE);
    }
}

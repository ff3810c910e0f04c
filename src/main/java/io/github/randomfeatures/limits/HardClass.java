package io.github.randomfeatures.limits;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/**
 * A hypothesis class from the paper, which can be {@linkplain #tabulateHypotheses tabulated} for measurement or
 * {@linkplain #sample sampled} as a data set.
 */
public final class HardClass {
    private static final List<String> NAME_FORMATS = List.of(
            "parity:BITS",
            "sparse-parity:BITS,SIZE",
            "one-sparse:BITS",
            "relu:DIMENSION",
            "zigzag:DIMENSION",
            "decision-list:BLOCKS,BITS");
    private static final int MAX_ENUMERATED_BITS = 11;
    private static final int SAMPLED_POINT_COUNT = 8_192;
    private static final int SAMPLED_MEMBER_COUNT = 512;
    private static final int MAX_INPUT_COUNT = 4_096;

    private final String name;
    private final FunctionFamily<?> family;

    private HardClass(String name, FunctionFamily<?> family) {
        this.name = name;
        this.family = family;
    }

    /**
     * Returns the products of every subset of the bits (Example 1). Samples are labelled by the product of all bits.
     */
    public static HardClass parities(int bitCount) {
        return new HardClass("parity:" + bitCount, new Parities(validateInputCount(bitCount), 0, bitCount));
    }

    /** Returns the products of exactly {@code subsetSize} of the {@code bitCount} bits. */
    public static HardClass sparseParities(int bitCount, int subsetSize) {
        Checks.require(
                subsetSize >= 1 && subsetSize <= bitCount,
                "the subset size must be from 1 to the number of bits (%d), but is %d",
                bitCount,
                subsetSize);
        return new HardClass(
                "sparse-parity:" + bitCount + "," + subsetSize,
                new Parities(validateInputCount(bitCount), subsetSize, subsetSize));
    }

    /** Returns the functions that equal one input bit (Theorem 22). */
    public static HardClass oneSparse(int bitCount) {
        return new HardClass("one-sparse:" + bitCount, new Parities(validateInputCount(bitCount), 1, 1));
    }

    /**
     * Returns the neurons [⟨w, x⟩ + b]₊ of a standard normal x, with ‖w‖ = n and |b| ≤ n for n = {@code dimension}
     * (Example 2).
     */
    public static HardClass reluNeurons(int dimension) {
        return new HardClass("relu:" + dimension, RidgeFunctions.createReluNeurons(validateInputCount(dimension)));
    }

    /**
     * Returns the zigzags ψ_a(⟨w, x⟩) of a standard normal x, scaled to norm 1, with ‖w‖ = n and a = 6n² + 1 for n =
     * {@code dimension} (Theorem 21).
     */
    public static HardClass zigzags(int dimension) {
        Checks.require(
                validateInputCount(dimension) <= 64,
                "the dimension of a zigzag must be at most 64, but is %d",
                dimension);
        return new HardClass("zigzag:" + dimension, RidgeFunctions.createZigzags(dimension));
    }

    /**
     * Returns the decision lists of equalities (Theorem 6), which {@link BlockHashing} approximates in a low dimension.
     */
    public static HardClass decisionLists(int blockCount, int bitCount) {
        validateInputCount((long) Checks.requirePositive("the number of blocks", blockCount)
                * Checks.requirePositive("the number of bits in a block", bitCount));
        return new HardClass("decision-list:" + blockCount + "," + bitCount, new DecisionLists(blockCount, bitCount));
    }

    /** Returns the name formats that {@link #named} parses. */
    public static List<String> listNames() {
        return NAME_FORMATS;
    }

    /** Returns whether {@code text} names one of the classes. The sizes after the colon are not validated. */
    public static boolean isName(String text) {
        return NAME_FORMATS.stream()
                .anyMatch(nameFormat -> parseKind(nameFormat).equals(parseKind(text)));
    }

    /** Parses a class name such as {@code parity:10}. Omitted sizes take their defaults. */
    public static HardClass named(String text) {
        return switch (parseKind(text)) {
            case "parity" -> parities(parseSizes(text, 10)[0]);
            case "sparse-parity" -> sparseParities(parseSizes(text, 50, 3)[0], parseSizes(text, 50, 3)[1]);
            case "one-sparse" -> oneSparse(parseSizes(text, 64)[0]);
            case "relu" -> reluNeurons(parseSizes(text, 10)[0]);
            case "zigzag" -> zigzags(parseSizes(text, 4)[0]);
            case "decision-list" -> decisionLists(parseSizes(text, 3, 3)[0], parseSizes(text, 3, 3)[1]);
            default ->
                throw Checks.createException(
                        "unknown class \"%s\"; expected one of %s", text, String.join(", ", NAME_FORMATS));
        };
    }

    public String name() {
        return name;
    }

    /** Returns the number of coordinates of a point. */
    public int inputs() {
        return family.inputCount();
    }

    /** Returns whether the functions are real-valued rather than ±1-valued. */
    public boolean isRegression() {
        return !family.isBoolean();
    }

    /**
     * Evaluates the hypotheses at the points. A class of up to 11 bits is enumerated completely. Otherwise {@code seed}
     * selects 8,192 points and up to 512 members, and lower bounds remain certified because they use closed forms
     * rather than the sampled points.
     */
    public HypothesisClass tabulateHypotheses(long seed) {
        return tabulateFamily(family, seed);
    }

    /**
     * Returns {@code rowCount} random points labelled by one fixed member, with one-hot labels or a regression target.
     * The {@code seed} determines only the points.
     */
    public DataSet sample(int rowCount, long seed) {
        Checks.requirePositive("rowCount", rowCount);
        MemoryBudget.require(3.0 * Double.BYTES * rowCount * (inputs() + 2.0), "the sample", "reduce rowCount");
        double[][] points = samplePoints(family, rowCount, seed);
        double[] values =
                Arrays.stream(points).mapToDouble(createTargetFunction(family)).toArray();
        INDArray labels = isRegression()
                ? Nd4j.createFromArray(values).reshape(rowCount, 1)
                : Labels.oneHot(
                        Arrays.stream(values).mapToInt(y -> y > 0 ? 1 : 0).toArray(), 2, DataType.DOUBLE);
        try (Matrix features = Matrix.fromRows(Precision.DOUBLE, points)) {
            return new DataSet(NdArrays.toArray(features), labels);
        }
    }

    @Override
    public String toString() {
        return name;
    }

    FunctionFamily<?> getFamily() {
        return family;
    }

    private static <M> HypothesisClass tabulateFamily(FunctionFamily<M> family, long seed) {
        int bitCount = family.inputCount();
        boolean enumerated = family.isBoolean() && bitCount <= MAX_ENUMERATED_BITS;
        double[][] points = enumerated
                ? BooleanHypercube.enumerateVertices(bitCount, 1 << bitCount)
                : samplePoints(family, SAMPLED_POINT_COUNT, seed);
        List<M> members =
                family.listMembers(enumerated ? 1 << bitCount : SAMPLED_MEMBER_COUNT, RandomStream.of(seed, 1));
        Matrix values = HypothesisClass.tabulateFunctions(
                members.stream().map(member -> createFunction(family, member)).toList(), points);
        if (enumerated) {
            return new HypothesisClass(values, Matrix.fromRows(Precision.DOUBLE, points), true, null);
        }
        try (Matrix gram = Matrix.allocateDoubles(members.size(), members.size())) {
            Parallel.forEach(
                    members.size(),
                    i -> gram.sliceColumns(0, i + 1)
                            .writeRow(
                                    i,
                                    members.subList(0, i + 1).stream()
                                            .mapToDouble(other -> family.computeInnerProduct(members.get(i), other))
                                            .toArray()));
            var closedForm = new HypothesisClass.ClosedForm(HypothesisClass.createFromGram(gram), family);
            return new HypothesisClass(values, Matrix.fromRows(Precision.DOUBLE, points), false, closedForm);
        }
    }

    private static <M> ToDoubleFunction<double[]> createTargetFunction(FunctionFamily<M> family) {
        return createFunction(family, family.selectTargetMember(RandomStream.of(0)));
    }

    private static <M> ToDoubleFunction<double[]> createFunction(FunctionFamily<M> family, M member) {
        return point -> family.evaluateMember(member, point);
    }

    private static double[][] samplePoints(FunctionFamily<?> family, int count, long seed) {
        RandomStream random = RandomStream.of(seed, 0);
        int inputCount = family.inputCount();
        return Stream.generate(() -> family.isBoolean()
                        ? BooleanHypercube.sampleVertex(inputCount, random)
                        : random.fillGaussian(new double[inputCount]))
                .limit(count)
                .toArray(double[][]::new);
    }

    private static int validateInputCount(long count) {
        Checks.require(
                count >= 1 && count <= MAX_INPUT_COUNT,
                "the number of inputs must be from 1 to %,d, but is %,d",
                MAX_INPUT_COUNT,
                count);
        return (int) count;
    }

    private static String parseKind(String text) {
        return text.split(":", 2)[0];
    }

    private static int[] parseSizes(String text, int... defaults) {
        int[] sizes = defaults.clone();
        String[] tokens = text.split("[:,]", -1);
        for (int i = 1; i < tokens.length; i++) {
            Checks.require(
                    i <= sizes.length && tokens[i].matches("[0-9]{1,9}"),
                    "cannot parse class \"%s\"; expected %s with integer sizes",
                    text,
                    NAME_FORMATS.stream()
                            .filter(nameFormat -> parseKind(nameFormat).equals(tokens[0]))
                            .findFirst()
                            .orElseThrow());
            sizes[i - 1] = Integer.parseInt(tokens[i]);
        }
        return sizes;
    }
}
